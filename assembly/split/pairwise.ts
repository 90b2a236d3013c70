// Splits a node of a few rows with no histogram: each row's key is tried as the cut, and the payloads at or below it
// are added up in registers. It is quadratic but has no branches, and most nodes of a full tree are this small.

import { Codes } from '../columns/gather';
import { isOn, Off, On } from '../core/flag';
import { highestFloat, lowestFloat } from '../core/lanes';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { outbids } from './refine';
import { squaredErrorGain } from './scan-moments';
import { Search } from './search';

export const TINY_ROWS = 12;
const CEILING_ROWS = 5;

export function isTiny(statistics: Statistics): bool {
  return (
    statistics.count <= TINY_ROWS && statistics.scan === Scan.Moments && !statistics.hasTally && !statistics.isCounted
  );
}

function convertCodes(codes: Codes, keys: Span<f64>): void {
  for (let index = 0; index < TINY_ROWS; index += 2) {
    keys.setVector(index, f64x2.convert_low_i32x4_s(v128.load64_zero(codes.items.addressOf(index))));
  }
}

/** A key that sorts categories by their mean, and by code where means are equal. `scale` brings means within 2^30. */
function meanKeys(codes: v128, weights: v128, deviations: v128, scale: v128): v128 {
  const rounded = f64x2.nearest(f64x2.mul(f64x2.div(deviations, weights), scale));
  return f64x2.add(f64x2.mul(rounded, f64x2.splat(1048576)), codes);
}

/** -1 where no row is above the cut. */
function cutGains(statistics: Statistics, weights: v128, deviations: v128, isCut: v128): v128 {
  const least = f64x2.splat(statistics.leastWeight);
  const right = f64x2.pmax(least, f64x2.sub(f64x2.splat(statistics.weight), weights));
  const gains = squaredErrorGain(f64x2.mul(deviations, deviations), f64x2.pmax(least, weights), right);
  return v128.bitselect(gains, f64x2.splat(-1), isCut);
}

function matches<Grouping>(other: v128, own: v128): v128 {
  return isOn<Grouping>() ? f64x2.eq(other, own) : f64x2.le(other, own);
}

/**
 * Gives each row the gain of cutting at its key, and returns the best. `Grouping` gives it its category's key instead.
 */
function sumPairs<Grouping>(statistics: Statistics, keys: Span<f64>, results: Span<f64>): f64 {
  const count = statistics.count;
  const end = keys.addressOf(count);
  let best = f64x2.splat(-1);
  for (let index = 0; index < count; index += 4) {
    const front = keys.vector(index);
    const back = keys.vector(index + 2);
    let frontWeights = f64x2.splat(0);
    let frontDeviations = frontWeights;
    let backWeights = frontWeights;
    let backDeviations = frontWeights;
    let highest = front;
    let payload = statistics.payloads.address;
    let key = keys.address;
    do {
      const other = v128.load64_splat(key);
      const weight = v128.load64_splat(payload);
      const deviation = v128.load64_splat(payload, 8);
      const inFront = matches<Grouping>(other, front);
      const inBack = matches<Grouping>(other, back);
      frontWeights = f64x2.add(frontWeights, v128.and(weight, inFront));
      frontDeviations = f64x2.add(frontDeviations, v128.and(deviation, inFront));
      backWeights = f64x2.add(backWeights, v128.and(weight, inBack));
      backDeviations = f64x2.add(backDeviations, v128.and(deviation, inBack));
      highest = f64x2.pmax(highest, other);
      key += 8;
      payload += 16;
    } while (key < end);
    if (isOn<Grouping>()) {
      const scale = f64x2.splat(1073741824 / statistics.reach);
      results.setVector(index, meanKeys(front, frontWeights, frontDeviations, scale));
      results.setVector(index + 2, meanKeys(back, backWeights, backDeviations, scale));
    } else {
      const frontGains = inline.always(cutGains(statistics, frontWeights, frontDeviations, f64x2.lt(front, highest)));
      const backGains = inline.always(cutGains(statistics, backWeights, backDeviations, f64x2.lt(back, highest)));
      results.setVector(index, frontGains);
      results.setVector(index + 2, backGains);
      best = f64x2.pmax(best, f64x2.pmax(frontGains, backGains));
    }
  }
  return highestFloat(best);
}

/** The lowest key whose gain ties with the best. */
function lowestBestKey(search: Search, keys: Span<f64>, gain: f64): f64 {
  const tie = f64x2.splat(gain - search.statistics.tolerance);
  let lowest = f64x2.splat(Infinity);
  for (let index = 0; index < search.statistics.count; index += 2) {
    lowest = f64x2.pmin(
      lowest,
      v128.bitselect(keys.vector(index), lowest, f64x2.ge(search.tinyGains.vector(index), tie)),
    );
  }
  return lowestFloat(lowest);
}

function bestGainOfCodes(search: Search, codes: Codes): f64 {
  convertCodes(codes, search.tinyKeys);
  return sumPairs<Off>(search.statistics, search.tinyKeys, search.tinyGains);
}

/** Only the winner's cut is located, by `locateTinyCut`. */
export function proposeTinyCut(search: Search, feature: i32, codes: Codes, missingGoesLeft: bool): void {
  const gain = codes.count === 2 ? search.statistics.cost : bestGainOfCodes(search, codes);
  search.offer(feature, gain, 0, 0, i32(missingGoesLeft));
}

export function locateTinyCut(search: Search, codes: Codes): u32 {
  return codes.count === 2
    ? codes.lowest
    : (lowestBestKey(search, search.tinyKeys, bestGainOfCodes(search, codes)) as i32);
}

/** No split beats the best cut of the target itself, and among very few rows some feature soon matches that. */
export function lowerCeiling(search: Search): void {
  const statistics = search.statistics;
  const count = statistics.count;
  if (count === 2 || count > CEILING_ROWS || !isTiny(statistics)) return;
  const keys = search.tinyKeys;
  keys.setVector(count, f64x2.splat(Infinity));
  keys.setVector(count + 2, f64x2.splat(Infinity));
  for (let index = 0; index < count; index++) keys[index] = statistics.sampleAt(index).target;
  search.ceiling = sumPairs<Off>(statistics, keys, search.tinyGains);
}

export function proposeTinySubset(search: Search, feature: i32, codes: Codes): void {
  const statistics = search.statistics;
  const keys = search.tinyKeys;
  convertCodes(codes, search.tinyGains);
  sumPairs<On>(statistics, search.tinyGains, keys);
  const gain = sumPairs<Off>(statistics, keys, search.tinyGains);
  if (gain < 0 || !outbids(search, gain)) return;
  const cut = lowestBestKey(search, keys, gain);
  // One entry for each row: the list of the winner may repeat a category.
  let left = 0;
  for (let index = 0, right = codes.count - 1; index < codes.count; index++) {
    const goesLeft = i32(keys[index] <= cut);
    search.bestCategories[select<i32>(left, right, goesLeft)] = codes.items[index];
    left += goesLeft;
    right -= goesLeft ^ 1;
  }
  search.bestCategoryCount = codes.count;
  search.discount = 0;
  search.accept(feature, gain, left, 0);
}
