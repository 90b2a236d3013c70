// Lays out the buffers of a split search, for the growers of binary trees and for those of ID3 and C4.5.

import { FilledRows } from '../columns/filled-rows';
import { Codes, Values } from '../columns/gather';
import { sortScratchBytes } from '../columns/sort-rows';
import { BumpAllocator } from '../core/allocator';
import { COMPRESSION_BYTES } from '../core/compress';
import { Random } from '../core/random';
import { SORT_COUNTER_BYTES } from '../core/sort';
import { Span } from '../core/span';
import { newRecord } from '../core/workspace';
import { classBytes } from '../impurity/classes';
import { Criterion } from '../impurity/criterion';
import { MOMENT_BYTES, Statistics, TALLY_BYTES } from '../impurity/statistics';
import { mostCategoryBytes } from '../split/category-table';
import { Histogram } from '../split/histogram';
import { MOST_16_BIT_WEIGHT } from '../split/int16/rows';
import { ListedScreen, MARK_BYTES } from '../split/listed';
import { RANK_WORDS } from '../split/rank-few';
import { DEEPEST_REFINEMENT } from '../split/refine';
import { Search } from '../split/search';
import { MOST_ENUMERATED } from '../split/subset';
import { histogramBytes, MOST_BUCKETS } from '../split/survey';
import { SUBSET_BYTES, TINY_ROWS } from '../split/tiny';
import { Plan } from './plan';

function layOutHistogram(
  histogram: Histogram,
  records: BumpAllocator,
  buffers: BumpAllocator,
  bucketCount: f64,
  bytes: f64,
): Histogram {
  histogram.codes = newRecord<Codes>(records);
  histogram.below = buffers.bytes(bytes);
  histogram.gains = buffers.span<f64>(bucketCount);
  histogram.bounds = buffers.span<f64>(bucketCount);
  histogram.ranks = buffers.span<u32>(RANK_WORDS);
  return histogram;
}

function layOutStatistics(plan: Plan, records: BumpAllocator, buffers: BumpAllocator): Statistics {
  const statistics = newRecord<Statistics>(records);
  const classCount = plan.classCount;
  statistics.classes = buffers.span<i32>(classCount);
  statistics.classWeights = buffers.span<f64>(classCount);
  statistics.classShares = buffers.span<f64>(classCount);
  statistics.classEnds = buffers.span<i32>(classCount);
  statistics.slots = buffers.span<u32>(plan.rowCount);
  statistics.rowStatistics = buffers.span<v128>(plan.rowCount);
  statistics.running = buffers.span<f64>(classCount);
  statistics.entropyTerms = plan.entropyTerms;
  statistics.classTerms = buffers.span<v128>(classCount + 1);
  statistics.hasWholeWeights = plan.hasWholeWeights;
  statistics.minimumLeafRows = plan.minimumLeafRows;
  statistics.classCounts = buffers.span<u16>(classCount);
  statistics.classSteps = buffers.span<u16>(classCount);
  return statistics;
}

export function layOutSearch(plan: Plan, records: BumpAllocator, buffers: BumpAllocator, mostCategories: i32): Search {
  const search = newRecord<Search>(records);
  const rowCount = plan.rowCount as f64;
  const bucketBytes = (max(MOMENT_BYTES, classBytes(plan.classCount)) + TALLY_BYTES) as f64;
  const bytes = histogramBytes(bucketBytes);
  const categories = max(mostCategories + 1, TINY_ROWS);
  const shuffles = buffers.bytes(COMPRESSION_BYTES);
  search.categoryMarks = buffers.span<u32>(categories);
  // From here on, no buffer carries anything from one node to the next.
  search.statistics = layOutStatistics(plan, records, buffers);
  search.statistics.shuffles = shuffles;
  search.subsetSums = buffers.bytes((TINY_ROWS / 4) * SUBSET_BYTES);
  search.tinyKeys = buffers.span<u32>(TINY_ROWS);
  search.tinyGains = buffers.span<f64>(TINY_ROWS);
  search.random = newRecord<Random>(records);
  search.current = layOutHistogram(newRecord<Histogram>(records), records, buffers, MOST_BUCKETS, bytes);
  search.waiting = layOutHistogram(newRecord<Histogram>(records), records, buffers, MOST_BUCKETS, bytes);
  search.current.codes.items = buffers.span<u32>(rowCount);
  search.waiting.codes.items = buffers.span<u32>(rowCount);
  search.refinements = records.records<Histogram>(DEEPEST_REFINEMENT);
  for (let depth = 0; depth < DEEPEST_REFINEMENT && !plan.cutsAtRandom; depth++) {
    layOutHistogram(search.refinements[depth], records, buffers, MOST_BUCKETS, bytes);
  }
  const subsetLength = plan.cutsAtRandom ? 0 : rowCount + DEEPEST_REFINEMENT * 4;
  search.subsetCodes = buffers.span<u32>(subsetLength);
  search.subsetPositions = buffers.span<i32>(subsetLength);
  search.runningSums = buffers.span<v128>(
    plan.classCount > 0 ? (plan.cutsAtRandom ? rowCount : MOST_16_BIT_WEIGHT / 4 + 1) : 0,
  );
  search.values = newRecord<Values>(records);
  search.values.items = buffers.span<f64>(plan.cutsAtRandom ? rowCount : 0);

  const subsets = 1 << (MOST_ENUMERATED - 1);
  const categoryBuckets = (mostCategories === 0 ? 0 : max(categories, subsets) + 2) as f64;
  // ID3 and C4.5 have a bucket for each category however large that is.
  const enoughBytes = plan.isClassic
    ? Infinity
    : mostCategoryBytes(plan.rowCount, bucketBytes) + (subsets + 2) * bucketBytes;
  const categoryBytes = min(categoryBuckets * bucketBytes, enoughBytes);
  search.byCategory = layOutHistogram(newRecord<Histogram>(records), records, buffers, 0, categoryBytes + bytes);
  search.inOrder = layOutHistogram(
    newRecord<Histogram>(records),
    records,
    buffers,
    categoryBuckets,
    max(categoryBytes, categoryBuckets * 16) + bytes,
  );
  search.presentCategories = buffers.span<u32>(categories);
  search.categoryKeys = buffers.span<u32>(categories);
  search.bestCategories = buffers.span<u32>(categories);
  search.projection = buffers.span<f64>(plan.classCount);

  const sweepLength = plan.criterion === Criterion.AbsoluteError ? rowCount : 0;
  const sortLength = max(plan.isClassic ? rowCount : sweepLength, categories as f64);
  search.words = buffers.span<u64>(sortLength);
  search.spareWords = buffers.span<u64>(sortLength);
  search.sortCounters = buffers.span<i32>(SORT_COUNTER_BYTES / 4);
  search.previous = buffers.span<i32>(sweepLength);
  search.next = buffers.span<i32>(sweepLength);
  search.edgeCosts = buffers.span<f64>(sweepLength);
  return search;
}

export function layOutListedScreen(plan: Plan, records: BumpAllocator, buffers: BumpAllocator): ListedScreen {
  const screen = newRecord<ListedScreen>(records);
  let mostCells = 0;
  for (let feature = 0; feature < plan.featureCount; feature++) {
    const filled = plan.columns[feature].filledRows;
    if (filled !== 0) mostCells = max(mostCells, changetype<FilledRows>(filled).count + 1);
  }
  screen.hasClasses = plan.classCount > 0;
  screen.positions = buffers.span<u32>(mostCells > 0 ? plan.rowCount : 0);
  screen.marks = buffers.span<u8>(MARK_BYTES);
  screen.places = buffers.span<i32>(mostCells);
  screen.classes = buffers.span<i32>(mostCells);
  screen.values = buffers.span<f64>(mostCells);
  screen.words = changetype<Span<u64>>(buffers.bytes(sortScratchBytes(mostCells)));
  return screen;
}

export function mostCategoriesOf(plan: Plan): i32 {
  let most = 0;
  for (let feature = 0; feature < plan.featureCount; feature++) most = max(most, plan.columns[feature].categoryCount);
  return most;
}

export function clearCategoryMarks(plan: Plan, search: Search): void {
  memory.fill(search.categoryMarks.address, 0, (mostCategoriesOf(plan) + 1) << 2);
}
