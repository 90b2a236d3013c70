// Screens a listed column in time for its filled cells. A search would read every row of the node, and most features
// of sparse data are either 0 in all of them or cannot beat the best split so far.

import { Column } from '../columns/column';
import { FilledRows } from '../columns/filled-rows';
import { sortRows } from '../columns/sort-rows';
import { firstFloat, secondFloat } from '../core/lanes';
import { positionOf } from '../core/sort';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { Search } from './search';

/** Finding a row among the filled ones costs as much as looking up this many of those in the node. */
const CELLS_PER_ROW = 8;
/** Far more than the rounding of a gain, here or in a search. */
const SLACK: f64 = 1e-6;

/** Marking a node's columns is put off until this many cells have been looked up for each of its rows. */
const LOOK_UPS_PER_ROW = 128;
const MARK_BITS = 18;
export const MARK_BYTES = 1 << (MARK_BITS - 3);

export const enum Prospect {
  Constant,
  Loses,
  MayWin,
}

@unmanaged
export class ListedScreen {
  hasClasses: bool;
  /** How many cells have been looked up in the node being searched. At 0, the next fields are another node's. */
  lookUps: i64;
  /** A bit for the hash of each column that is filled in one of the node's rows, once `lookUps` is negative. */
  marks: Span<u8>;
  /** The sum of the squares of the classes' shares. */
  squaredShares: f64;
  /** By row. The node's list confirms a position, so those of other nodes need no clearing. */
  positions: Span<u32>;
  /** For each filled cell in the node: its place in the column, its class and its value. */
  places: Span<i32>;
  classes: Span<i32>;
  values: Span<f64>;
  /** The scratch of `sortRows`. */
  words: Span<u64>;
}

function learnNode(screen: ListedScreen, statistics: Statistics): void {
  for (let position = 0; position < statistics.count; position++)
    screen.positions[statistics.rows[position]] = position;
  screen.squaredShares = 0;
  for (let index = 0; screen.hasClasses && index < statistics.classCount; index++) {
    const share = statistics.classWeights[index] / statistics.totalWeight;
    screen.squaredShares += share * share;
  }
}

function markOf(filledRows: usize): u32 {
  return ((filledRows as u32) * 0x9e3779b1) >>> (32 - MARK_BITS);
}

/** In a small node of wide data, thousands of features are drawn for each one that is not constant. */
function markColumns(screen: ListedScreen, statistics: Statistics, byRow: Span<usize>): void {
  const marks = screen.marks;
  memory.fill(marks.address, 0, MARK_BYTES);
  for (let position = 0; position < statistics.count; position++) {
    const row = statistics.rows[position];
    for (let entry = byRow[row], end = byRow[row + 1]; entry < end; entry += 4) {
      const mark = markOf(load<usize>(entry));
      marks[mark >> 3] |= ((1 as u32) << (mark & 7)) as u8;
    }
  }
  screen.lookUps = -1;
}

function listPlaces(screen: ListedScreen, statistics: Statistics, filled: FilledRows): i32 {
  const positions = screen.positions;
  const places = screen.places;
  const rows = statistics.rows;
  const last = statistics.count - 1;
  let count = 0;
  for (let place = 0, end = filled.count; place < end; place++) {
    const row = filled.rows[place];
    places[count] = place;
    count += i32(rows[min<u32>(positions[row], last)] === row);
  }
  return count;
}

/** Turns the places into positions in the node. Returns false if a cell is missing. */
function readCells(screen: ListedScreen, statistics: Statistics, column: Column, count: i32): bool {
  const filled = changetype<FilledRows>(column.filledRows);
  for (let cell = 0, label = 0; cell < count; cell++) {
    const place = screen.places[cell];
    const value = column.valueAtPlace(place);
    if (isNaN<f64>(value)) return false;
    const position = screen.positions[filled.rows[place]] as i32;
    while (screen.hasClasses && position >= statistics.classEnds[label]) label++;
    screen.places[cell] = position;
    screen.classes[cell] = label;
    screen.values[cell] = value;
  }
  return true;
}

/**
 * Whether a cut could gain `least`, of those that part the zeros from the lowest cells if `step` is 1, and otherwise from
 * the highest. Gini is the squared error of each class's presence, so one formula serves for both.
 */
function mayGain(screen: ListedScreen, statistics: Statistics, count: i32, step: i32, least: f64): bool {
  const sums = statistics.running;
  const total = statistics.weight;
  let weight: f64 = 0;
  let squares: f64 = 0;
  let products: f64 = 0;
  let previous: f64 = 0;
  for (let cell = 0; cell < count; cell++) sums[screen.classes[cell]] = 0;
  for (let left = count, rank = step > 0 ? 0 : count - 1; ; left--, rank += step) {
    const cell = positionOf(screen.words[rank]);
    const value = left > 0 ? screen.values[cell] : 0;
    if (weight > 0 && value !== previous) {
      const error = squares * (1 + SLACK) + weight * (weight * screen.squaredShares - 2 * products);
      if (!(error * total < least * weight * (total * (1 - SLACK) - weight))) return true;
    }
    if (value * step >= 0) break;
    previous = value;
    const position = screen.places[cell];
    const label = screen.classes[cell];
    let amount: f64;
    if (screen.hasClasses) {
      amount = statistics.weightAt(position) * statistics.weightScale;
      weight += amount;
      products += (amount * statistics.classWeights[label]) / statistics.totalWeight;
    } else {
      amount = secondFloat(statistics.rowStatistics[position]);
      weight += firstFloat(statistics.rowStatistics[position]);
    }
    squares += amount * (2 * sums[label] + amount);
    sums[label] += amount;
  }
  return false;
}

export function screenListed(screen: ListedScreen, search: Search, column: Column): Prospect {
  const statistics = search.statistics;
  const filled = changetype<FilledRows>(column.filledRows);
  if (screen.lookUps < 0) {
    const mark = markOf(column.filledRows);
    if ((((screen.marks[mark >> 3] as u32) >> (mark & 7)) & 1) === 0) return Prospect.Constant;
  } else {
    if (screen.lookUps === 0) learnNode(screen, statistics);
    screen.lookUps += filled.count + 1;
    if (screen.lookUps / LOOK_UPS_PER_ROW > statistics.count && filled.byRow.address !== 0)
      markColumns(screen, statistics, filled.byRow);
  }
  if (filled.count > statistics.count * CELLS_PER_ROW) return Prospect.MayWin;
  const count = listPlaces(screen, statistics, filled);
  if (count === 0) return Prospect.Constant;
  const least = search.leastAdmitted * (screen.hasClasses ? statistics.gainUnit * statistics.weightScale : 1);
  const isWorthBounding = count * CELLS_PER_ROW < statistics.count && statistics.scan <= Scan.Gini && least > 0;
  if (!isWorthBounding || !readCells(screen, statistics, column, count)) return Prospect.MayWin;
  sortRows<f64>(screen.values, count, screen.words, true);
  for (let step = -1; step <= 1; step += 2) if (mayGain(screen, statistics, count, step, least)) return Prospect.MayWin;
  return Prospect.Loses;
}
