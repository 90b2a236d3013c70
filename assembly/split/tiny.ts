// Splits a node of a few rows with no histogram, and most nodes of a full tree are this small. The sum of every subset
// of each four rows is worked out once. Comparing four keys with a cut then gives the place of their sum in that table.

import { Codes } from '../columns/gather';
import { isOn, Off, On } from '../core/flag';
import { firstLanes, highestFloat, secondLanes } from '../core/lanes';
import { Span } from '../core/span';
import { Scan } from '../impurity/statistics';
import { outbids } from './refine';
import { squaredErrorGain } from './scan-moments';
import { Search } from './search';

export const TINY_ROWS = 16;
export const SUBSET_BYTES = 256;
/** Up to this many rows, `lowerCeiling` is worth its work. */
const CEILING_ROWS = 5;
/** This many bits hold the codes of any categorical feature whose gain is not discounted. */
const CODE_BITS = 6;

function addToFour(source: usize, rowStatistic: v128, target: usize): void {
  v128.store(target, f64x2.add(v128.load(source), rowStatistic));
  v128.store(target, f64x2.add(v128.load(source, 16), rowStatistic), 16);
  v128.store(target, f64x2.add(v128.load(source, 32), rowStatistic), 32);
  v128.store(target, f64x2.add(v128.load(source, 48), rowStatistic), 48);
}

/** Decides whether the node is tiny, once its row statistics are ready. Random cuts use only the ceiling. */
export function prepareTiny(search: Search, cutsAtRandom: bool): void {
  const statistics = search.statistics;
  statistics.isTiny =
    statistics.count <= (cutsAtRandom ? CEILING_ROWS : TINY_ROWS) &&
    statistics.scan === Scan.Moments &&
    !statistics.hasTally &&
    !statistics.is16Bit;
  if (!statistics.isTiny) return;
  const end = statistics.rowStatistics.addressOf(statistics.count);
  for (
    let row = statistics.rowStatistics.address, sums = search.subsetSums;
    row < end;
    row += 64, sums += SUBSET_BYTES
  ) {
    v128.store(sums, f64x2.splat(0));
    v128.store(sums, v128.load(row), 16);
    v128.store(sums, v128.load(row, 16), 32);
    v128.store(sums, f64x2.add(v128.load(row), v128.load(row, 16)), 48);
    addToFour(sums, v128.load(row, 32), sums + 64);
    addToFour(sums, v128.load(row, 48), sums + 128);
    addToFour(sums + 64, v128.load(row, 48), sums + 192);
  }
}

/** Where the first table would have the sum of the rows above `own` or, with `Grouping`, level with it. */
function placeOfSum<Grouping>(table: usize, four: v128, own: v128): usize {
  return table + (i32x4.bitmask(isOn<Grouping>() ? i32x4.eq(four, own) : i32x4.gt_s(four, own)) << 4);
}

/** Two means in fixed point, in the first two words. `scale` brings them within 1 / 4. */
function meanKeys(first: v128, second: v128, scale: v128): v128 {
  const means = f64x2.mul(f64x2.div(secondLanes(first, second), firstLanes(first, second)), scale);
  // Adding 1.5 * 2^20 leaves 32 bits after the point in the low word.
  const fixed = f64x2.add(means, f64x2.splat(1572864));
  return v128.shuffle<u32>(fixed, fixed, 0, 2, 0, 2);
}

/**
 * Gives each row the gain of cutting at its key, or -1, and returns the best. `Grouping` gives it a key instead, which
 * sorts categories by their mean, and by code where means are equal.
 */
function sumSides<Grouping>(search: Search, keys: Span<u32>, results: usize): f64 {
  const statistics = search.statistics;
  const count = statistics.count;
  const table = search.subsetSums;
  const total = f64x2.splat(statistics.weight);
  const least = f64x2.splat(statistics.leastWeight);
  const scale = f64x2.splat(0.25 / statistics.reach);
  const none = f64x2.splat(-1);
  const firstKeys = keys.vector(0);
  const secondKeys = keys.vector(4);
  const thirdKeys = keys.vector(8);
  const fourthKeys = keys.vector(12);
  let best = none;
  let key = keys.address;
  const end = keys.addressOf(count);
  do {
    const own = v128.load32_splat(key);
    const next = v128.load32_splat(key, 4);
    let sum = v128.load(placeOfSum<Grouping>(table, firstKeys, own));
    let nextSum = v128.load(placeOfSum<Grouping>(table, firstKeys, next));
    if (count > 4) {
      sum = f64x2.add(sum, v128.load(placeOfSum<Grouping>(table, secondKeys, own), SUBSET_BYTES));
      nextSum = f64x2.add(nextSum, v128.load(placeOfSum<Grouping>(table, secondKeys, next), SUBSET_BYTES));
      if (count > 8) {
        sum = f64x2.add(sum, v128.load(placeOfSum<Grouping>(table, thirdKeys, own), SUBSET_BYTES * 2));
        nextSum = f64x2.add(nextSum, v128.load(placeOfSum<Grouping>(table, thirdKeys, next), SUBSET_BYTES * 2));
        if (count > 12) {
          sum = f64x2.add(sum, v128.load(placeOfSum<Grouping>(table, fourthKeys, own), SUBSET_BYTES * 3));
          nextSum = f64x2.add(nextSum, v128.load(placeOfSum<Grouping>(table, fourthKeys, next), SUBSET_BYTES * 3));
        }
      }
    }
    if (isOn<Grouping>()) {
      const means = i32x4.shl(i32x4.shr_s(meanKeys(sum, nextSum, scale), CODE_BITS), CODE_BITS);
      v128.store64_lane(results, v128.or(means, v128.load64_zero(key)), 0);
    } else {
      const right = firstLanes(sum, nextSum);
      const deviations = secondLanes(sum, nextSum);
      const left = f64x2.pmax(least, f64x2.sub(total, right));
      const gains = squaredErrorGain(f64x2.mul(deviations, deviations), left, f64x2.pmax(least, right));
      const allowed = v128.bitselect(gains, none, f64x2.gt(right, f64x2.splat(0)));
      v128.store(results, allowed);
      best = f64x2.pmax(best, allowed);
    }
    key += 8;
    results += isOn<Grouping>() ? 8 : 16;
  } while (key < end);
  return highestFloat(best);
}

function bestGainOf(search: Search, keys: Span<u32>): f64 {
  return sumSides<Off>(search, keys, search.tinyGains.address);
}

/** The lowest key whose gain ties with the best. */
function lowestBestKey(search: Search, keys: Span<u32>, gain: f64): i32 {
  const tie = gain - search.statistics.tolerance;
  let lowest = i32.MAX_VALUE;
  for (let index = 0; index < search.statistics.count; index++) {
    lowest = min(lowest, select<i32>(keys[index], i32.MAX_VALUE, search.tinyGains[index] >= tie));
  }
  return lowest;
}

/** Only the winner's cut is located, by `locateTinyCut`. */
export function proposeTinyCut(search: Search, feature: i32, codes: Codes, missingGoesLeft: bool): void {
  // Parting two rows removes the whole cost, but the cost of the log-rank test is only a measure of noise.
  const removesCost = !isDefined(SURVIVAL) && codes.count === 2;
  const gain = removesCost ? search.statistics.cost : bestGainOf(search, codes.items);
  search.offer(feature, gain, 0, 0, i32(missingGoesLeft));
}

export function locateTinyCut(search: Search, codes: Codes): u32 {
  return codes.count === 2 ? codes.lowest : lowestBestKey(search, codes.items, bestGainOf(search, codes.items));
}

/** No split beats the best cut of the target itself, and among very few rows some feature soon matches that. */
export function lowerCeiling(search: Search): void {
  const statistics = search.statistics;
  const count = statistics.count;
  if (count === 2 || count > CEILING_ROWS || !statistics.isTiny) return;
  const keys = search.tinyKeys;
  const rowStatistics = statistics.rowStatistics;
  const scale = f64x2.splat(0.25 / statistics.reach);
  for (let index = 0; index < count; index += 2)
    keys.setVector(index, meanKeys(rowStatistics[index], rowStatistics[index + 1], scale));
  search.ceiling = bestGainOf(search, keys);
}

export function proposeTinySubset(search: Search, feature: i32, codes: Codes): void {
  const keys = search.tinyKeys;
  sumSides<On>(search, codes.items, keys.address);
  const gain = bestGainOf(search, keys);
  if (gain < 0 || !outbids(search, gain)) return;
  const cut = lowestBestKey(search, keys, gain);
  // One entry for each row: the list of the winner may repeat a category.
  let left = 0;
  for (let index = 0, right = codes.count - 1; index < codes.count; index++) {
    const goesLeft = i32((keys[index] as i32) <= cut);
    search.bestCategories[select<i32>(left, right, goesLeft)] = codes.items[index];
    left += goesLeft;
    right -= goesLeft ^ 1;
  }
  search.bestCategoryCount = codes.count;
  search.discount = 0;
  search.accept(feature, gain, left, 0);
}
