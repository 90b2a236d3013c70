// Lays a grower and all its buffers out in one block. Sizes are for the worst case, since pages that are never touched
// cost nothing. But addresses are few, so the nodes and the local blocks each keep to about `room` bytes.

import { Codes, Values } from '../columns/gather';
import { Carver } from '../core/carver';
import { COMPRESSION_BYTES, fillCompressions } from '../core/compress';
import { Random } from '../core/random';
import { SORT_COUNTER_BYTES } from '../core/sort';
import { Records, Span } from '../core/span';
import { HEAVIEST_COUNTED } from '../counts/rows';
import { classBytes } from '../impurity/classes';
import { Criterion } from '../impurity/criterion';
import { MOMENT_BYTES, Statistics, TALLY_BYTES } from '../impurity/statistics';
import { mostCategoryBytes } from '../split/category-table';
import { Histogram } from '../split/histogram';
import { RANK_WORDS } from '../split/rank-few';
import { DEEPEST_REFINEMENT } from '../split/refine';
import { Search } from '../split/search';
import { MOST_ENUMERATED } from '../split/subset';
import { histogramBytes, MOST_BUCKETS } from '../split/survey';
import { SUBSET_BYTES, TINY_ROWS } from '../split/tiny';
import { emittedBytes } from './emit';
import { openDraws } from './feature-draw';
import { Bud, Grower, INDEPENDENT_ROWS, Node } from './grower';
import { layOutBlocks } from './local-block';
import { Plan } from './plan';

/** The records come first, in this much room, so that a layout can be measured before its buffers exist. */
export const RECORD_BYTES = 16384;
/** Growing the smaller child first keeps the stack within the logarithm of the rows. */
const STACK_LENGTH = 64;
/** Of `room`, for a node and its share of the leaves' weights and the listed categories. */
const BYTES_PER_NODE = 64;

export function newRecord<Item>(records: Carver): Item {
  return records.records<Item>(1)[0];
}

function layOutHistogram(
  histogram: Histogram,
  records: Carver,
  buffers: Carver,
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

function layOutStatistics(plan: Plan, records: Carver, buffers: Carver): Statistics {
  const statistics = newRecord<Statistics>(records);
  const classCount = plan.classCount;
  statistics.classes = buffers.span<i32>(classCount);
  statistics.classWeights = buffers.span<f64>(classCount);
  statistics.classShares = buffers.span<f64>(classCount);
  statistics.classEnds = buffers.span<i32>(classCount);
  statistics.slots = buffers.span<u32>(plan.rowCount);
  statistics.payloads = buffers.span<v128>(plan.rowCount);
  statistics.running = buffers.span<f64>(classCount);
  statistics.entropyTerms = plan.entropyTerms;
  statistics.classTerms = buffers.span<v128>(classCount + 1);
  statistics.hasWholeWeights = plan.hasWholeWeights;
  statistics.minimumLeafRows = plan.minimumLeafRows;
  statistics.classCounts = buffers.span<u16>(classCount);
  statistics.classSteps = buffers.span<u16>(classCount);
  return statistics;
}

export function layOutSearch(plan: Plan, records: Carver, buffers: Carver, mostCategories: i32): Search {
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
    plan.classCount > 0 ? (plan.cutsAtRandom ? rowCount : HEAVIEST_COUNTED / 4 + 1) : 0,
  );
  search.values = newRecord<Values>(records);
  search.values.items = buffers.span<f64>(plan.cutsAtRandom ? rowCount : 0);
  search.keptValues = newRecord<Values>(records);
  search.keptValues.items = buffers.span<f64>(plan.cutsAtRandom ? rowCount : 0);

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

export function mostCategoriesOf(plan: Plan): i32 {
  let most = 0;
  for (let feature = 0; feature < plan.featureCount; feature++) most = max(most, plan.columns[feature].categoryCount);
  return most;
}

/**
 * A split lists the categories of its smaller side, which a row can be on once per halving, or those of the side
 * without missing values, which a row can be on once per feature. An isolation tree lists the larger side.
 */
function mostListedCategories(plan: Plan, mostSplits: f64, mostCategories: i32): f64 {
  if (plan.isolates) return mostSplits * mostCategories;
  let timesPerRow = 32 - clz(plan.rowCount);
  for (let feature = 0; feature < plan.featureCount; feature++)
    timesPerRow += i32(plan.columns[feature].categoryCount > 0);
  return min(mostSplits * mostCategories, (plan.rowCount as f64) * timesPerRow);
}

function mostLeavesOf(plan: Plan): f64 {
  let most = max(1, plan.rowCount / plan.minimumLeafRows);
  if (plan.maximumLeaves > 0) most = min(most, plan.maximumLeaves);
  return plan.maximumDepth < 30 ? min(most, 1 << plan.maximumDepth) : most;
}

/** Clears the records, and gives a carver for them and one for the buffers. */
export function openCarvers(workspace: usize): Records<Carver> {
  memory.fill(workspace, 0, RECORD_BYTES);
  const carvers = changetype<Records<Carver>>(workspace + RECORD_BYTES - 16);
  carvers[0].end = workspace as f64;
  carvers[1].end = (workspace as f64) + RECORD_BYTES;
  return carvers;
}

export function clearCategoryMarks(plan: Plan, search: Search): void {
  memory.fill(search.categoryMarks.address, 0, (mostCategoriesOf(plan) + 1) << 2);
}

/** Writes only to the first `RECORD_BYTES`, and returns the size of the whole. The grower is at the very start. */
export function layOutWorkspace(plan: Plan, workspace: usize, room: i32): f64 {
  const carvers = openCarvers(workspace);
  const records = carvers[0];
  const buffers = carvers[1];
  const grower = newRecord<Grower>(records);
  const rowCount = plan.rowCount as f64;
  const isBestFirst = plan.maximumLeaves > 0;
  grower.plan = plan;
  grower.partSize = isBestFirst ? i32.MAX_VALUE : room / BYTES_PER_NODE;
  const partSize = grower.partSize as f64;
  const mostLeaves = min(mostLeavesOf(plan), ceil(partSize / 2) + 1);
  const mostCategories = mostCategoriesOf(plan);
  const listedCategories = min(mostListedCategories(plan, mostLeaves * 2, mostCategories), partSize + mostCategories);
  // A bounded leaf may be given a class that none of its rows has.
  const leafWeights = min(plan.isMonotonic ? Infinity : rowCount, mostLeaves * max(1, plan.classCount));
  grower.nodes = buffers.records<Node>(mostLeaves * 2);
  grower.categories = buffers.span<u32>(listedCategories);
  grower.leafClasses = buffers.span<i32>(leafWeights);
  grower.leafWeights = buffers.span<f64>(leafWeights);

  grower.buds = buffers.records<Bud>(isBestFirst ? mostLeaves * 2 : STACK_LENGTH);
  grower.heap = buffers.span<i32>(isBestFirst ? mostLeaves : 0);
  grower.handedOver = buffers.records<Bud>((rowCount * 16) / INDEPENDENT_ROWS + STACK_LENGTH);
  grower.rows = buffers.span<i32>(rowCount);
  grower.drawOrder = buffers.span<i32>(plan.featureCount);
  grower.placeInDraw = buffers.span<i32>(plan.featureCount);
  grower.movedFrom = buffers.span<i32>(plan.featureCount);
  grower.drawnBits = buffers.span<u64>((plan.featureCount >> 6) + 1);
  grower.newConstants = buffers.span<i32>(plan.featureCount);
  layOutBlocks(grower, records, buffers, room);

  const searchStart = buffers.end;
  grower.search = layOutSearch(plan, records, buffers, mostCategories);
  grower.output = grower.search.statistics.classes.address;
  const outputStart = searchStart + ((grower.output - grower.search.statistics.shuffles) as f64);
  return max(buffers.end, outputStart + emittedBytes(mostLeaves, leafWeights, listedCategories)) - (workspace as f64);
}

/** Readies a workspace that may hold anything, for any number of trees. */
export function openWorkspace(plan: Plan, workspace: usize, room: i32, cancelFlag: usize): Grower {
  layOutWorkspace(plan, workspace, room);
  const grower = changetype<Grower>(workspace);
  grower.cancelFlag = cancelFlag;
  fillCompressions(changetype<Span<u32>>(grower.search.statistics.shuffles));
  clearCategoryMarks(plan, grower.search);
  openDraws(grower);
  return grower;
}
