// Proposes one cut of a numeric feature, uniform between the node's lowest and highest value: extra trees.

import { Column } from '../columns/column';
import { Codes, gatherCodes, gatherValues, Values } from '../columns/gather';
import { firstFloat, firstLanes, secondLanes } from '../core/lanes';
import { toFraction, toIndex } from '../core/random';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';

import { scanHistogram } from './scan';
import { squaredErrorGain } from './scan-moments';
import { Proposal, Search } from './search';
import { surveyCodes } from './survey';

function goesLeft(values: v128, threshold: v128, missingGoesLeft: v128): v128 {
  return v128.or(f64x2.le(values, threshold), v128.andnot(missingGoesLeft, f64x2.gt(values, threshold)));
}

/** Code 1 for the left side and 2 for the right. */
export function codeSides(values: Values, count: i32, threshold: f64, missingGoesLeft: i32, codes: Codes): void {
  const items = values.items;
  const sides = codes.items;
  const thresholds = f64x2.splat(threshold);
  const missing = i32x4.splat(-missingGoesLeft);
  for (let index = 0; index < count; index += 4) {
    const front = goesLeft(items.vector(index), thresholds, missing);
    const back = goesLeft(items.vector(index + 2), thresholds, missing);
    sides.setVector(index, i32x4.add(i32x4.splat(2), v128.shuffle<u32>(front, back, 0, 2, 4, 6)));
  }
  codes.count = count;
  codes.lowest = 1;
  codes.highest = 2;
}

/** A 64-bit mask for each of the first two cells at an address. */
function frontIsRight<Cell>(cell: usize, cuts: v128): v128 {
  const isRight = v128.gt<Cell>(v128.load(cell), cuts);
  return isFloat<Cell>() ? isRight : v128.shuffle<u32>(isRight, isRight, 0, 0, 1, 1);
}

function backIsRight<Cell>(cell: usize, cuts: v128): v128 {
  if (isFloat<Cell>()) return v128.gt<Cell>(v128.load(cell, 16), cuts);
  const isRight = v128.gt<Cell>(v128.load(cell), cuts);
  return v128.shuffle<u32>(isRight, isRight, 2, 2, 3, 3);
}

function addChosen(sums: v128, payload: usize, front: v128, back: v128): v128 {
  const first = f64x2.add(
    v128.and(v128.load(payload), firstLanes(front, front)),
    v128.and(v128.load(payload, 16), secondLanes(front, front)),
  );
  const second = f64x2.add(
    v128.and(v128.load(payload, 32), firstLanes(back, back)),
    v128.and(v128.load(payload, 48), secondLanes(back, back)),
  );
  return f64x2.add(sums, f64x2.add(first, second));
}

/** One pair of sums needs no histogram: it stays in a register. `cells` are codes or values, as `cut` is. */
function momentGain<Cell>(statistics: Statistics, cells: Span<Cell>, cut: Cell): f64 {
  const cuts = v128.splat<Cell>(cut);
  let sums = f64x2.splat(0);
  let payload = statistics.payloads.address;
  let cell = cells.address;
  const end = cells.addressOf(statistics.count);
  do {
    // These are the sums of the right side, which gives the same gain.
    const front = frontIsRight<Cell>(cell, cuts);
    const back = backIsRight<Cell>(cell, cuts);
    sums = inline.always(addChosen(sums, payload, front, back));
    cell += 4 * sizeof<Cell>();
    payload += 64;
  } while (cell < end);
  const least = f64x2.splat(statistics.leastWeight);
  const left = f64x2.pmax(least, f64x2.sub(f64x2.splat(statistics.weight), sums));
  return firstFloat(
    squaredErrorGain(f64x2.mul(secondLanes(sums, sums), secondLanes(sums, sums)), left, f64x2.pmax(least, sums)),
  );
}

function gainOfSides(search: Search): f64 {
  surveyCodes(search, search.current);
  return search.current.bestGain;
}

export function interpolate(lowest: f64, highest: f64, fraction: f64): f64 {
  // This form cannot overflow, as the difference of the ends can.
  const threshold = lowest * (1 - fraction) + highest * fraction;
  return threshold >= lowest && threshold < highest ? threshold : lowest;
}

/**
 * Each class is a run of rows, so its weight on the left is the rise of one running sum over that run. A histogram would
 * add neighbours to one cell, each waiting for the last.
 */
function classGain<Cell>(search: Search, cells: Span<Cell>, cut: Cell): f64 {
  const statistics = search.statistics;
  const histogram = search.current;
  const cuts = v128.splat<Cell>(cut);
  const sums = search.runningSums;
  let running = f64x2.splat(0);
  let payload = statistics.payloads.address;
  let sum = sums.address;
  let cell = cells.address;
  const end = cells.addressOf(statistics.count);
  do {
    const front = frontIsRight<Cell>(cell, cuts);
    const back = backIsRight<Cell>(cell, cuts);
    const first = v128.andnot(v128.load(payload), firstLanes(front, front));
    const second = f64x2.add(first, v128.andnot(v128.load(payload, 16), secondLanes(front, front)));
    const third = f64x2.add(second, v128.andnot(v128.load(payload, 32), firstLanes(back, back)));
    const fourth = f64x2.add(third, v128.andnot(v128.load(payload, 48), secondLanes(back, back)));
    v128.store(sum, f64x2.add(running, first));
    v128.store(sum, f64x2.add(running, second), 16);
    v128.store(sum, f64x2.add(running, third), 32);
    running = f64x2.add(running, fourth);
    v128.store(sum, running, 48);
    cell += 4 * sizeof<Cell>();
    payload += 64;
    sum += 64;
  } while (cell < end);
  const left = changetype<Span<v128>>(histogram.bucket(statistics, 0));
  const lastClass = statistics.classCount - 1;
  let before = f64x2.splat(0);
  for (let pair = 0; pair * 2 <= lastClass; pair++) {
    const after = sums[statistics.classEnds[min(pair * 2 + 1, lastClass)] - 1];
    left[pair] = f64x2.sub(after, before);
    before = after;
  }
  histogram.bucketCount = 1;
  histogram.edgeCount = 1;
  scanHistogram(statistics, histogram);
  return histogram.bestGain;
}

function hasShortcut(statistics: Statistics): bool {
  return statistics.scan <= Scan.Error && !statistics.hasLeafMinimum;
}

function shortcutGain<Cell>(search: Search, cells: Span<Cell>, cut: Cell): f64 {
  const statistics = search.statistics;
  return statistics.scan === Scan.Moments
    ? momentGain<Cell>(statistics, cells, cut)
    : classGain<Cell>(search, cells, cut);
}

/** For evenly spaced values, with none missing. The threshold offered is its share of the way to the next value. */
function cutCodes(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const codes = search.current.codes;
  gatherCodes(column, statistics.rows, statistics.count, codes);
  if (codes.lowest === codes.highest) return Proposal.Constant;
  const bits = search.random.next();
  const cut = codes.lowest + toIndex(bits, codes.highest - codes.lowest);
  const items = changetype<Span<i32>>(codes.items);
  let gain: f64;
  if (hasShortcut(statistics)) gain = shortcutGain<i32>(search, items, cut);
  else {
    for (let index = 0; index < statistics.count; index += 4) {
      items.setVector(index, i32x4.neg(i32x4.gt_s(items.vector(index), i32x4.splat(cut))));
    }
    codes.lowest = 0;
    codes.highest = 1;
    gain = gainOfSides(search);
  }
  search.offer(feature, gain, toFraction(bits << 32), cut, 0);
  return Proposal.Made;
}

function cutValues(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const values = search.values;
  gatherValues(column, statistics.rows, statistics.count, values);
  let threshold = Infinity;
  let missingGoesLeft = 0;
  if (values.lowest < values.highest) {
    const bits = search.random.next();
    threshold = interpolate(values.lowest, values.highest, toFraction(bits));
    missingGoesLeft = i32(values.anyMissing !== 0) & (bits as i32);
  } else if (values.lowest > values.highest || values.anyMissing === 0) return Proposal.Constant;
  let gain: f64;
  if (hasShortcut(statistics) && values.anyMissing === 0) gain = shortcutGain<f64>(search, values.items, threshold);
  else {
    codeSides(values, statistics.count, threshold, missingGoesLeft, search.current.codes);
    gain = gainOfSides(search);
  }
  search.offer(feature, gain, threshold, 1, missingGoesLeft);
  return Proposal.Made;
}

export function proposeRandomCut(search: Search, feature: i32, column: Column): Proposal {
  return column.isEvenlySpaced ? cutCodes(search, feature, column) : cutValues(search, feature, column);
}
