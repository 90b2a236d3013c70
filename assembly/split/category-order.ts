// Orders the categories of a node so that a good subset is a prefix. `search.words` receives their buckets in order.
//
// With two classes or a mean, ordering by the mean makes the best subset a prefix. With more classes no order does, so
// categories are ordered along the direction in which their class shares differ most.

import { firstFloat, floatPair, larger, secondFloat } from '../core/lanes';
import { positionOf, sortTaggedKeys, tagKey } from '../core/sort';
import { Span } from '../core/span';
import { Statistics } from '../impurity/statistics';
import { Search } from './search';

const POWER_STEPS = 4;
const KEY_SCALE = 0.49;

function classWeightsOf(search: Search, category: i32): Span<f64> {
  return changetype<Span<f64>>(search.byCategory.bucket(search.statistics, category));
}

/** How far a category's class shares lie from the node's, along `direction`. */
function project(statistics: Statistics, weights: Span<f64>, direction: Span<f64>): f64 {
  let total: f64 = 0;
  let sum: f64 = 0;
  let expected: f64 = 0;
  for (let index = 0; index < statistics.classCount; index++) {
    total += weights[index];
    sum += weights[index] * direction[index];
    expected += statistics.classShares[index] * direction[index];
  }
  return sum / total - expected;
}

/** `project` for every category at once, from the rows. Their codes number the categories from 0. */
function projectRows(search: Search, count: i32, direction: Span<f64>): Span<f64> {
  const statistics = search.statistics;
  const categories = search.current.codes.items;
  const sums = changetype<Span<v128>>(search.byCategory.below);
  const distances = changetype<Span<f64>>(search.spareWords);
  memory.fill(sums.address, 0, count << 4);
  let expected: f64 = 0;
  for (let index = 0, row = 0; index < statistics.classCount; index++) {
    expected += statistics.classShares[index] * direction[index];
    for (; row < statistics.classEnds[index]; row++) {
      const weight = statistics.sampleAt(row).weight;
      sums[categories[row]] = f64x2.add(sums[categories[row]], floatPair(weight, weight * direction[index]));
    }
  }
  for (let category = 0; category < count; category++) {
    distances[category] = secondFloat(sums[category]) / firstFloat(sums[category]) - expected;
  }
  return distances;
}

function stepByRows(search: Search, count: i32, direction: Span<f64>, next: Span<f64>): void {
  const statistics = search.statistics;
  const categories = search.current.codes.items;
  const distances = projectRows(search, count, direction);
  for (let index = 0, row = 0; index < statistics.classCount; index++) {
    for (; row < statistics.classEnds[index]; row++) {
      next[index] += statistics.sampleAt(row).weight * distances[categories[row]];
    }
  }
}

function stepByBuckets(search: Search, count: i32, direction: Span<f64>, next: Span<f64>): void {
  const classCount = search.statistics.classCount;
  for (let category = 0; category < count; category++) {
    const weights = classWeightsOf(search, category);
    const distance = project(search.statistics, weights, direction);
    for (let index = 0; index < classCount; index++) next[index] += weights[index] * distance;
  }
}

/** The first principal component, by power iteration. No entry is above 1 in size. */
function findDirection(search: Search, count: i32, byRows: bool): Span<f64> {
  const statistics = search.statistics;
  const classCount = statistics.classCount;
  const direction = search.projection;
  const next = statistics.running;
  for (let index = 0; index < classCount; index++) direction[index] = 1 / ((index + 1) as f64);
  for (let step = 0; step < POWER_STEPS && classCount > 2; step++) {
    for (let index = 0; index < classCount; index++) next[index] = 0;
    if (byRows) stepByRows(search, count, direction, next);
    else stepByBuckets(search, count, direction, next);
    let largest: f64 = 0;
    for (let index = 0; index < classCount; index++) largest = larger(largest, abs(next[index]));
    if (largest === 0) break;
    for (let index = 0; index < classCount; index++) direction[index] = next[index] / largest;
  }
  return direction;
}

/** For a key inside (-1, 1). Adding 1.5 * 2^21 leaves 32 bits of fixed point in the low word. */
function tagCategory(key: f64, category: i32): u64 {
  return tagKey(reinterpret<i64>(key + 3145729.0) as u32, category);
}

/** As `orderCategories`, for classes and with no buckets. */
export function orderCategoriesByRows(search: Search, count: i32): void {
  const distances = projectRows(search, count, findDirection(search, count, true));
  for (let category = 0; category < count; category++) {
    search.words[category] = tagCategory(distances[category] * KEY_SCALE, category);
  }
  sortTaggedKeys(search.words, count, search.spareWords, search.sortCounters);
}

export function orderCategories(search: Search, count: i32): void {
  const statistics = search.statistics;
  const direction = statistics.countsClasses ? findDirection(search, count, false) : search.projection;
  const scale = KEY_SCALE / (statistics.countsClasses ? 1 : statistics.reach);
  for (let category = 0; category < count; category++) {
    const bucket = search.byCategory.bucket(statistics, category);
    const sums = f64x2.add(v128.load(bucket), v128.load(bucket, 16));
    const key = statistics.countsClasses
      ? project(statistics, classWeightsOf(search, category), direction)
      : secondFloat(sums) / firstFloat(sums);
    search.words[category] = tagCategory(key * scale, category);
  }
  sortTaggedKeys(search.words, count, search.spareWords, search.sortCounters);
}

/** Puts the categories whose key is 0 first, and returns their number. */
export function groupCategories(search: Search, count: i32): i32 {
  const words = search.words;
  let first = 0;
  for (let index = 0; index < count; index++) {
    const word = words[index];
    words[index] = words[first];
    words[first] = word;
    first += i32(word === (positionOf(word) as u64));
  }
  return first;
}
