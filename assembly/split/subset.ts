// Proposes a subset of a categorical feature's values. Missing counts as one more category.

import { Column } from '../columns/column';
import { Codes, gatherCodes } from '../columns/gather';
import { positionOf, tagKey } from '../core/sort';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { surveyCurrent } from './best-cut';
import { groupCategories, orderCategories, orderCategoriesByRows } from './category-order';
import { addBucket, clearHistogram, fillHistogram, Histogram, NO_GAIN } from './histogram';
import { isTiny, proposeTinySubset } from './pairwise';
import { cutOfBestEdge, outbids, settleWaiting } from './refine';
import { scanHistogram } from './scan';
import { Proposal, Search } from './search';
import { sweepAbsoluteError } from './sweep-absolute';

/** With more than two classes, or zeros under Poisson, every subset is tried up to this many categories. */
export const MOST_ENUMERATED = 8;
/** A feature with more categories than this can fit noise well enough to crowd out real features. */
const MANY_CATEGORIES = 32;

/**
 * Up to `MANY_CATEGORIES` always have a bucket each, and more do if they fit in this. They always fit for a mean or a
 * few classes. With many classes most of such a table would be zeros, and the rows are read in its place.
 */
export function mostCategoryBytes(rowCount: i32): f64 {
  return (min<i32>(max(rowCount, 1024), 1 << 20) as f64) * 64;
}

function hasBucketsFor(statistics: Statistics, count: i32): bool {
  const bytes = (count as f64) * (statistics.bucketBytes as f64);
  return count <= MANY_CATEGORIES || bytes <= mostCategoryBytes(statistics.count);
}

/** Renumbers the codes from 0 in order of appearance, so that the work follows the rows and not the feature. */
function numberCategories(search: Search, codes: Codes): i32 {
  const marks = search.categoryMarks;
  const present = search.presentCategories;
  const items = codes.items;
  let count: u32 = 0;
  for (let index = 0, rowCount = codes.count; index < rowCount; index++) {
    const code = items[index];
    let mark = marks[code];
    if (mark === 0) {
      present[count] = code;
      mark = ++count;
      marks[code] = mark;
    }
    items[index] = mark - 1;
  }
  for (let category = 0; category < (count as i32); category++) marks[present[category]] = 0;
  items.setVector(codes.count, i32x4.splat(0));
  return count;
}

/** Closes the gaps that absent codes left in `byCategory`. */
function dropEmptyBuckets(search: Search, lowest: u32): i32 {
  const bucketBytes = search.statistics.bucketBytes;
  const first = search.byCategory.bucket(search.statistics, 0);
  let count = 0;
  for (let index = 0; index < search.byCategory.bucketCount; index++) {
    let bits = i32x4.splat(0);
    for (let offset: usize = 0; offset < bucketBytes; offset += 16) {
      const sums = v128.load(first + index * bucketBytes + offset);
      v128.store(first + count * bucketBytes + offset, sums);
      bits = v128.or(bits, sums);
    }
    search.presentCategories[count] = lowest + index;
    count += i32(v128.any_true(bits));
  }
  return count;
}

function fillCategories(search: Search, codes: Codes, bucketCount: i32, lowest: u32): void {
  search.byCategory.codes = codes;
  clearHistogram(search.statistics, search.byCategory, bucketCount, true);
  fillHistogram(search.statistics, search.byCategory, codes.items, 0 - lowest, 0);
}

/** Gives `byCategory` a bucket for each category in the node, and returns their number. */
export function sumByCategory(search: Search, codes: Codes): i32 {
  const statistics = search.statistics;
  const span = (codes.highest - codes.lowest + 1) as i32;
  // Scaling down can turn a light category's weight to zero, and its bucket would then pass for an absent one.
  const isDense = span <= codes.count && statistics.scan !== Scan.Absolute && statistics.weightScale >= 1;
  const bucketCount = isDense ? span : numberCategories(search, codes);
  fillCategories(search, codes, bucketCount, isDense ? codes.lowest : 0);
  return isDense ? dropEmptyBuckets(search, codes.lowest) : bucketCount;
}

/**
 * Scores the cuts between `groupCount` groups of the categories in `search.words`. The first `firstGroupSize` form one
 * group. The rest form a group each, or a single one if there are only two groups.
 */
function scoreGroups(search: Search, count: i32, firstGroupSize: i32, groupCount: i32): Histogram {
  const statistics = search.statistics;
  const inOrder = search.inOrder;
  const isAbsolute = statistics.scan === Scan.Absolute;
  if (!isAbsolute) clearHistogram(statistics, inOrder, groupCount, true);
  for (let place = 0; place < count; place++) {
    const category = positionOf(search.words[place]);
    const group = min(max(place - firstGroupSize + 1, 0), groupCount - 1);
    search.orderedCategories[place] = search.presentCategories[category];
    if (isAbsolute) search.categoryMarks[category] = group;
    else addBucket(statistics, inOrder.bucket(statistics, group), search.byCategory.bucket(statistics, category), 1);
  }
  if (isAbsolute) {
    const codes = search.byCategory.codes;
    for (let index = 0; index < codes.count; index++) codes.items[index] = search.categoryMarks[codes.items[index]];
    for (let category = 0; category < count; category++) search.categoryMarks[category] = 0;
    sweepAbsoluteError(search, search.byCategory);
    return search.byCategory;
  }
  scanHistogram(statistics, inOrder);
  return inOrder;
}

/** In Gray code order each subset differs from the last by one category, so a scan of those changes visits them all. */
function groupByBestSubset(search: Search, count: i32): i32 {
  const statistics = search.statistics;
  const inOrder = search.inOrder;
  const subsetCount = (1 << (count - 1)) - 1;
  clearHistogram(statistics, inOrder, subsetCount, false);
  for (let step = 1; step <= subsetCount; step++) {
    const category = ctz(step);
    const sign: f64 = ((step ^ (step >> 1)) >> category) & 1 ? 1 : -1;
    addBucket(statistics, inOrder.bucket(statistics, step - 1), search.byCategory.bucket(statistics, category), sign);
  }
  scanHistogram(statistics, inOrder);
  const best = cutOfBestEdge(inOrder, statistics.tolerance) + 1;
  const subset = best ^ (best >> 1);
  for (let category = 0; category < count; category++)
    search.words[category] = tagKey(~(subset >> category) & 1, category);
  return groupCategories(search, count);
}

/**
 * What a free choice among `count` categories gains on pure noise, beyond what one fixed cut does. Each category adds
 * one degree of freedom, and the node's cost is spread over one for each row.
 */
function chanceGain(statistics: Statistics, count: i32): f64 {
  return (statistics.cost * ((count - 2) as f64)) / ((statistics.count - 1) as f64);
}

/** Offers the first `leftCount` of `orderedCategories` against the rest. */
function offerSubset(
  search: Search,
  feature: i32,
  column: Column,
  count: i32,
  leftCount: i32,
  fullGain: f64,
): Proposal {
  const discount = column.categoryCount > MANY_CATEGORIES ? chanceGain(search.statistics, count) : 0;
  const gain = fullGain - discount;
  if (outbids(search, gain)) {
    search.accept(feature, gain, leftCount, 0);
    search.discount = discount;
    search.bestCategoryCount = count;
    const spare = search.bestCategories;
    search.bestCategories = search.orderedCategories;
    search.orderedCategories = spare;
  }
  return gain < 0 && discount > 0 ? Proposal.Weak : Proposal.Made;
}

/** Takes each row's place in the order of the categories as a number, and searches that with no rival. */
function proposeByRows(search: Search, feature: i32, column: Column, codes: Codes, count: i32): Proposal {
  orderCategoriesByRows(search, count);
  const places = changetype<Span<u32>>(search.spareWords);
  for (let place = 0; place < count; place++) {
    places[positionOf(search.words[place])] = place;
    search.orderedCategories[place] = search.presentCategories[positionOf(search.words[place])];
  }
  for (let index = 0; index < codes.count; index++) codes.items[index] = places[codes.items[index]];
  codes.lowest = 0;
  codes.highest = count - 1;

  settleWaiting(search);
  const rival = search.feature;
  const rivalGain = search.bestGain;
  const rivalCut = search.cut;
  const rivalMissingGoesLeft = search.missingGoesLeft;
  const floor = search.floor;
  search.bestGain = NO_GAIN;
  search.floor = NO_GAIN;
  surveyCurrent(search, feature, false);
  settleWaiting(search);
  const gain = search.bestGain;
  const leftCount = search.cut + 1;
  search.accept(rival, rivalGain, rivalCut, rivalMissingGoesLeft);
  search.floor = floor;
  return offerSubset(search, feature, column, count, leftCount, gain);
}

function proposeByBuckets(search: Search, feature: i32, column: Column, count: i32): Proposal {
  const statistics = search.statistics;
  let firstGroupSize = 1;
  let groupCount = 2;
  const hasNoSureOrder = statistics.countsClasses
    ? statistics.classCount > 2
    : statistics.positiveRows < statistics.count;
  if (hasNoSureOrder && count <= MOST_ENUMERATED) {
    firstGroupSize = groupByBestSubset(search, count);
  } else {
    orderCategories(search, count);
    groupCount = count;
  }
  const scored = scoreGroups(search, count, firstGroupSize, groupCount);
  const leftCount = firstGroupSize + cutOfBestEdge(scored, statistics.tolerance);
  return offerSubset(search, feature, column, count, leftCount, scored.bestGain);
}

export function proposeSubset(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  // The waiting histogram keeps its own codes; these are free.
  const codes = search.current.codes;
  gatherCodes(column, statistics.rows, statistics.count, codes);
  if (codes.lowest === codes.highest) return Proposal.Constant;
  if (isTiny(statistics) && column.categoryCount <= MANY_CATEGORIES) {
    proposeTinySubset(search, feature, codes);
    return Proposal.Made;
  }
  if (hasBucketsFor(statistics, min((codes.highest - codes.lowest + 1) as i32, codes.count))) {
    return proposeByBuckets(search, feature, column, sumByCategory(search, codes));
  }
  const count = numberCategories(search, codes);
  if (!hasBucketsFor(statistics, count)) return proposeByRows(search, feature, column, codes, count);
  fillCategories(search, codes, count, 0);
  return proposeByBuckets(search, feature, column, count);
}
