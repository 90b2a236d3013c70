// Proposes one cut of a numeric feature, uniform between the node's lowest and highest value: extra trees.

import { Column } from '../columns/column';
import { Codes, gatherValues, Values } from '../columns/gather';
import { firstFloat, secondFloat } from '../core/lanes';
import { toFraction } from '../core/random';
import { Scan, Statistics } from '../impurity/statistics';
import { outbids } from './refine';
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

/** One pair of sums needs no histogram: it stays in a register. */
function momentGain(statistics: Statistics, values: Values, threshold: f64): f64 {
  const thresholds = f64x2.splat(threshold);
  let sums = f64x2.splat(0);
  let payload = statistics.payloads.address;
  let value = values.items.address;
  const end = values.items.addressOf(statistics.count);
  do {
    sums = f64x2.add(sums, v128.and(v128.load(payload), f64x2.le(v128.load64_splat(value), thresholds)));
    value += 8;
    payload += 16;
  } while (value < end);
  const least = f64x2.splat(statistics.leastWeight);
  const right = f64x2.pmax(least, f64x2.sub(f64x2.splat(statistics.weight), sums));
  return firstFloat(squaredErrorGain(f64x2.splat(secondFloat(sums) * secondFloat(sums)), sums, right));
}

export function proposeRandomCut(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const values = search.values;
  gatherValues(column, statistics.rows, statistics.count, values);
  const lowest = values.lowest;
  const highest = values.highest;
  let threshold = Infinity;
  let missingGoesLeft = 0;
  if (lowest < highest) {
    const bits = search.random.next();
    const fraction = toFraction(bits);
    // This form cannot overflow, as the difference of the ends can.
    threshold = lowest * (1 - fraction) + highest * fraction;
    if (threshold >= highest || threshold < lowest) threshold = lowest;
    missingGoesLeft = i32(values.anyMissing !== 0) & (bits as i32);
  } else if (lowest > highest || values.anyMissing === 0) return Proposal.Constant;

  let gain: f64;
  if (statistics.scan === Scan.Moments && !statistics.hasLeafMinimum && missingGoesLeft === 0) {
    gain = momentGain(statistics, values, threshold);
  } else {
    codeSides(values, statistics.count, threshold, missingGoesLeft, search.current.codes);
    surveyCodes(search, search.current);
    gain = search.current.bestGain;
  }
  if (outbids(search, gain)) {
    search.accept(feature, gain, 1, missingGoesLeft);
    search.threshold = threshold;
  }
  return Proposal.Made;
}
