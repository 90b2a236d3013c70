// Proposes one cut of a numeric feature, uniform between the node's lowest and highest value: extra trees.

import { Column } from '../columns/column';
import { Codes, gatherCodes, gatherValues, Values } from '../columns/gather';
import { firstFloat, firstLanes, secondLanes } from '../core/lanes';
import { toFraction, toIndex } from '../core/random';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';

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
    const isRight = v128.gt<Cell>(v128.load(cell), cuts);
    const front = isFloat<Cell>() ? isRight : v128.shuffle<u32>(isRight, isRight, 0, 0, 1, 1);
    const back = isFloat<Cell>()
      ? v128.gt<Cell>(v128.load(cell, 16), cuts)
      : v128.shuffle<u32>(isRight, isRight, 2, 2, 3, 3);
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

function sumsInRegister(statistics: Statistics): bool {
  return statistics.scan === Scan.Moments && !statistics.hasLeafMinimum;
}

function gainOfSides(search: Search): f64 {
  surveyCodes(search, search.current);
  return search.current.bestGain;
}

function offer(search: Search, feature: i32, gain: f64, threshold: f64, cut: u32, missingGoesLeft: i32): Proposal {
  if (search.admits(gain)) {
    search.floor = gain;
    search.accept(feature, gain, cut, missingGoesLeft);
    search.threshold = threshold;
  }
  return Proposal.Made;
}

function drawBetween(lowest: f64, highest: f64, bits: u64): f64 {
  const fraction = toFraction(bits);
  // This form cannot overflow, as the difference of the ends can.
  const threshold = lowest * (1 - fraction) + highest * fraction;
  return threshold >= lowest && threshold < highest ? threshold : lowest;
}

/** For whole numbers, with none missing. What is offered as the threshold is its part above the value of the cut. */
function cutCodes(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const codes = search.current.codes;
  gatherCodes(column, statistics.rows, statistics.count, codes);
  if (codes.lowest === codes.highest) return Proposal.Constant;
  const bits = search.random.next();
  const cut = codes.lowest + toIndex(bits, codes.highest - codes.lowest);
  // The low bits place the threshold between two whole numbers, coarsely enough for the sum to be exact.
  const fraction = (((bits as i32) & 0xffff) as f64) / 65536;
  const items = changetype<Span<i32>>(codes.items);
  if (sumsInRegister(statistics))
    return offer(search, feature, momentGain<i32>(statistics, items, cut), fraction, cut, 0);
  for (let index = 0; index < statistics.count; index += 4) {
    items.setVector(index, i32x4.neg(i32x4.gt_s(items.vector(index), i32x4.splat(cut))));
  }
  codes.lowest = 0;
  codes.highest = 1;
  return offer(search, feature, gainOfSides(search), fraction, cut, 0);
}

function cutValues(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const values = search.values;
  gatherValues(column, statistics.rows, statistics.count, values);
  let threshold = Infinity;
  let missingGoesLeft = 0;
  if (values.lowest < values.highest) {
    const bits = search.random.next();
    threshold = drawBetween(values.lowest, values.highest, bits);
    missingGoesLeft = i32(values.anyMissing !== 0) & (bits as i32);
  } else if (values.lowest > values.highest || values.anyMissing === 0) return Proposal.Constant;
  if (sumsInRegister(statistics) && values.anyMissing === 0) {
    return offer(search, feature, momentGain<f64>(statistics, values.items, threshold), threshold, 1, 0);
  }
  codeSides(values, statistics.count, threshold, missingGoesLeft, search.current.codes);
  return offer(search, feature, gainOfSides(search), threshold, 1, missingGoesLeft);
}

export function proposeRandomCut(search: Search, feature: i32, column: Column): Proposal {
  return column.isEvenlySpaced ? cutCodes(search, feature, column) : cutValues(search, feature, column);
}
