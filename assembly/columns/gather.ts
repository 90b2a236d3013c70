// Reads the cells of a list of rows, a vector at a time, and finds their range on the way.
// The list must be padded to a multiple of four with one of its own rows.

import {
  floatPair,
  highestFloat,
  highestSingle,
  highestWord,
  lowestFloat,
  lowestSingle,
  lowestWord,
} from '../core/lanes';
import { Span } from '../core/span';
import { Column } from './column';
import { FilledRows, findPlaces } from './filled-rows';

@unmanaged
export class Codes {
  items: Span<u32>;
  count: i32;
  lowest: u32;
  highest: u32;

  /** No code has its top bit set, and signed comparisons are the quicker. */
  @inline
  get signed(): Span<i32> {
    return changetype<Span<i32>>(this.items);
  }
}

@unmanaged
export class Values {
  /** The range of the values that are not missing. */
  lowest: f64;
  highest: f64;
  items: Span<f64>;
  anyMissing: i32;
}

/** From this many rows on, a loop for the cells' own width is worth the branch that picks it. */
const MANY_ROWS = 24;

/** Reads a whole word for each cell, so that one loop serves every width. The caller masks off the rest. */
export function loadFourWords(cells: usize, width: u32, rows: usize): v128 {
  let words = v128.load32_zero(cells + load<u32>(rows) * width);
  words = v128.load32_lane(cells + load<u32>(rows, 4) * width, words, 1);
  words = v128.load32_lane(cells + load<u32>(rows, 8) * width, words, 2);
  return v128.load32_lane(cells + load<u32>(rows, 12) * width, words, 3);
}

function loadFourCells<Cell>(cells: Span<Cell>, rows: usize): v128 {
  const first = cells.addressOf(load<i32>(rows));
  let words = sizeof<Cell>() === 4 ? v128.load32_zero(first) : v128.load_lane<Cell>(first, i32x4.splat(0), 0);
  words = v128.load_lane<Cell>(cells.addressOf(load<i32>(rows, 4)), words, (4 / sizeof<Cell>()) as u8);
  words = v128.load_lane<Cell>(cells.addressOf(load<i32>(rows, 8)), words, (8 / sizeof<Cell>()) as u8);
  return v128.load_lane<Cell>(cells.addressOf(load<i32>(rows, 12)), words, (12 / sizeof<Cell>()) as u8);
}

/** Takes eight rows at a time, after any odd four. */
function gatherMany<Cell>(address: usize, rows: Span<i32>, count: i32, codes: Codes): void {
  const cells = changetype<Span<Cell>>(address);
  let lowest = i32x4.splat(-1);
  let highest = i32x4.splat(0);
  let target = codes.items.address;
  let source = rows.address;
  const end = rows.addressOf(count);
  if ((count + 3) & 4) {
    lowest = inline.always(loadFourCells<Cell>(cells, source));
    highest = lowest;
    v128.store(target, lowest);
    source += 16;
    target += 16;
  }
  do {
    const front = inline.always(loadFourCells<Cell>(cells, source));
    source += 16;
    const back = inline.always(loadFourCells<Cell>(cells, source));
    v128.store(target, front);
    v128.store(target, back, 16);
    lowest = i32x4.min_u(lowest, i32x4.min_u(front, back));
    highest = i32x4.max_u(highest, i32x4.max_u(front, back));
    source += 16;
    target += 32;
  } while (source < end);
  codes.count = count;
  codes.lowest = lowestWord(lowest);
  codes.highest = highestWord(highest);
}

export function gatherCodes(column: Column, rows: Span<i32>, count: i32, codes: Codes): void {
  gatherWords(column.cells, column.cellBytes, rows, count, codes, column.filledRows);
}

export function gatherWords(
  cells: usize,
  width: u32,
  rows: Span<i32>,
  count: i32,
  codes: Codes,
  filledRows: usize = 0,
): void {
  if (filledRows !== 0) rows = findPlaces(changetype<FilledRows>(filledRows), rows, count, codes.signed);
  if (count >= MANY_ROWS) {
    if (width === 1) gatherMany<u8>(cells, rows, count, codes);
    else if (width === 2) gatherMany<u16>(cells, rows, count, codes);
    else gatherMany<u32>(cells, rows, count, codes);
    return;
  }
  const mask = i32x4.splat(-1 >>> (32 - width * 8));
  let lowest = i32x4.splat(-1);
  let highest = i32x4.splat(0);
  let target = codes.items.address;
  let source = rows.address;
  const end = rows.addressOf(count);
  do {
    const four = v128.and(inline.always(loadFourWords(cells, width, source)), mask);
    v128.store(target, four);
    lowest = i32x4.min_u(lowest, four);
    highest = i32x4.max_u(highest, four);
    source += 16;
    target += 16;
  } while (source < end);
  codes.count = count;
  codes.lowest = lowestWord(lowest);
  codes.highest = highestWord(highest);
}

/** A `Cell` that is a float is the value itself. */
function loadValue<Cell, Value>(cells: usize, table: usize, row: i32): f64 {
  const cell = changetype<Span<Cell>>(cells)[row];
  if (isFloat<Cell>()) return cell as f64;
  return changetype<Span<Value>>(table)[cell as i32] as f64;
}

function gatherValuesOf<Cell, Value>(column: Column, rows: Span<i32>, count: i32, values: Values): void {
  const cells = column.cells;
  const table = column.table;
  let lowest = f64x2.splat(Infinity);
  let highest = f64x2.splat(-Infinity);
  let missing = i32x4.splat(0);
  let target = values.items.address;
  let source = rows.address;
  const end = rows.addressOf(count);
  do {
    const front = floatPair(
      loadValue<Cell, Value>(cells, table, load<i32>(source)),
      loadValue<Cell, Value>(cells, table, load<i32>(source, 4)),
    );
    const back = floatPair(
      loadValue<Cell, Value>(cells, table, load<i32>(source, 8)),
      loadValue<Cell, Value>(cells, table, load<i32>(source, 12)),
    );
    v128.store(target, front);
    v128.store(target, back, 16);
    // pmin and pmax keep their first operand when the second is NaN.
    lowest = f64x2.pmin(f64x2.pmin(lowest, front), back);
    highest = f64x2.pmax(f64x2.pmax(highest, front), back);
    missing = v128.or(missing, v128.or(f64x2.ne(front, front), f64x2.ne(back, back)));
    source += 16;
    target += 32;
  } while (source < end);
  values.lowest = lowestFloat(lowest);
  values.highest = highestFloat(highest);
  values.anyMissing = i64x2.bitmask(missing);
}

function gatherValuesAs<Value>(column: Column, rows: Span<i32>, count: i32, values: Values): void {
  if (column.table === 0) gatherValuesOf<Value, Value>(column, rows, count, values);
  else if (column.cellBytes === 1) gatherValuesOf<u8, Value>(column, rows, count, values);
  else if (column.cellBytes === 2) gatherValuesOf<u16, Value>(column, rows, count, values);
  else gatherValuesOf<u32, Value>(column, rows, count, values);
}

/** A listed column's places go in the later half of the values, which overwrite each only once it has been read. */
function placesOf(column: Column, rows: Span<i32>, count: i32, values: Values): Span<i32> {
  const places = changetype<Span<i32>>(values.items).from((count + 3) & ~3);
  return findPlaces(changetype<FilledRows>(column.filledRows), rows, count, places);
}

export function gatherValues(column: Column, rows: Span<i32>, count: i32, values: Values): void {
  if (column.filledRows !== 0) rows = placesOf(column, rows, count, values);
  if (column.valueBytes === 4) gatherValuesAs<f32>(column, rows, count, values);
  else gatherValuesAs<f64>(column, rows, count, values);
}

/** For a column of float32 values, four to a vector. They take the place of `values.items`. */
export function gatherSingles(column: Column, rows: Span<i32>, count: i32, values: Values): void {
  if (column.filledRows !== 0) rows = placesOf(column, rows, count, values);
  const cells = column.cells;
  let lowest = f32x4.splat(Infinity);
  let highest = f32x4.splat(-Infinity);
  let missing = i32x4.splat(0);
  let target = values.items.address;
  let source = rows.address;
  const end = rows.addressOf(count);
  do {
    const four = inline.always(loadFourWords(cells, 4, source));
    v128.store(target, four);
    lowest = f32x4.pmin(lowest, four);
    highest = f32x4.pmax(highest, four);
    missing = v128.or(missing, f32x4.ne(four, four));
    source += 16;
    target += 16;
  } while (source < end);
  values.lowest = lowestSingle(lowest);
  values.highest = highestSingle(highest);
  values.anyMissing = i32x4.bitmask(missing);
}
