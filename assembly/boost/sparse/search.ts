// Searches the features of a sparse dataset. Most are ruled out from their one slot, four at a time. Any other is
// unpacked into bins and scanned as a dense feature is.

import { MISSING_BIN } from '../../columns/find-bins';
import { Off } from '../../core/flag';
import { firstLanes, secondLanes } from '../../core/lanes';
import { Span } from '../../core/span';
import { searchFeatureExactly } from '../exact-search';
import { Drawn, GrowingTree, NO_NODE, NO_SPLIT, rowsOf, Split, ThreadContext, TreeNode } from '../growing-tree';
import { keepTotals, proposeFeature, proposeFromTotals } from '../histograms';
import { shareScores } from '../screen';
import { runStep } from '../steps';
import { asSparse, KIND_COUNT, Kind, SparseColumn, spreadBins } from './dataset';
import { collectBins, collectSlots, fillSparsePart, labelFilledNode, labelOf } from './fill';

/** Far more than the rounding of float32 in a score or in its bound. */
const SLACK: f32 = 1e-5;
/** Collecting a slot from another thread costs as much as adding this many cells. */
const CELLS_PER_COLLECTED_SLOT: f64 = 4;
/** The pairs of this many rows stay in the second-level cache. */
const CACHED_ROWS = 32768;

function addRareCells(tree: GrowingTree, node: TreeNode, column: SparseColumn, buckets: Span<v128>): void {
  const label = labelOf(node.histogram);
  const labels = tree.rowLabels;
  const quantizedPairs = tree.quantizedPairs;
  const rows = column.rows;
  const bins = column.bins;
  for (let cell = 0, end = column.trainingCount; cell < end; cell++) {
    const row = rows[cell];
    const pair = v128.load64_lane(quantizedPairs.addressOf(row), i32x4(0, 0, 1, 0), 0);
    buckets[bins[cell]] = i32x4.add(buckets[bins[cell]], v128.and(pair, i32x4.splat(-i32(labels[row] === label))));
  }
}

function scoreSide(tree: GrowingTree, sums: v128): f32 {
  const gradient = i32x4.extract_lane(sums, 0) as f32;
  const score = (gradient * gradient) / ((i32x4.extract_lane(sums, 1) as f32) + (tree.quantizedL2 as f32));
  const isAllowed =
    i32(rowsOf(sums) >= tree.booster.minimumLeafRows) & i32(i32x4.extract_lane(sums, 1) >= tree.leastQuantizedHessian);
  return select<f32>(score, 0, isAllowed);
}

/** The highest score, as bits, of a side without the bin of 0. It is never 0, which stands for unknown. */
function scoreBestSide(tree: GrowingTree, buckets: Span<v128>, zeroBin: i32, binCount: i32): i32 {
  const missing = buckets[MISSING_BIN];
  let best = max(reinterpret<i32>(scoreSide(tree, missing)), reinterpret<i32>(f32.MIN_NORMAL_VALUE));
  for (let step = -1; step <= 1; step += 2) {
    let sums = i32x4.splat(0);
    for (let bin = step > 0 ? 1 : binCount - 1; bin !== zeroBin; bin += step) {
      sums = i32x4.add(sums, buckets[bin]);
      best = max(best, reinterpret<i32>(inline.always(scoreSide(tree, sums))));
      if (rowsOf(missing) > 0) best = max(best, reinterpret<i32>(scoreSide(tree, i32x4.add(sums, missing))));
    }
  }
  return best;
}

function proposeSparse(thread: ThreadContext, tree: GrowingTree, child: i32, index: i32, best: Split): void {
  if ((tree.drawn[index] & (Drawn.ForFilled << child)) === 0) return;
  const dataset = asSparse(tree.dataset);
  const nodeIndex = child === 0 ? tree.filled : tree.derived;
  const node = tree.nodes[nodeIndex];
  const column = dataset.columns[index];
  const feature = dataset.features[index];
  const slots = dataset.slotsOf(node.histogram).from(column.firstSlot);
  const buckets = changetype<Span<v128>>(thread.featureBuckets);
  const listed = i32x4.replace_lane(slots[0], 3, 0);
  if (column.kind === Kind.Single) buckets[column.bins[0]] = listed;
  else {
    addRareCells(tree, node, column, buckets);
    slots[0] = i32x4.replace_lane(listed, 3, scoreBestSide(tree, buckets, column.zeroBin, feature.binCount));
  }
  buckets[column.zeroBin] = i32x4.sub(node.sums, listed);
  keepTotals<Off>(buckets.address, feature.binCount, node.histogram + feature.offset, 0);
  proposeFromTotals(thread, tree, nodeIndex, index, best);
}

/** What a bound must reach for a feature to be worth a scan. Constraints only lower a score. */
function leastBound(node: TreeNode, best: Split): v128 {
  const score = max(best.score, node.scoreReached);
  return f32x4.splat(score + node.scoreFloor - (score + abs(node.scoreFloor)) * SLACK);
}

/**
 * One side of any cut is without the bin of 0. In a single feature its sums are the slot's. In a rare one its Hessian is
 * at most the slot's, and its score at most that in the last lane, which together bound its gradient.
 */
function screenSlots(thread: ThreadContext, tree: GrowingTree, child: i32, kind: Kind, group: i32): void {
  const dataset = asSparse(tree.dataset);
  const node = tree.nodes[child === 0 ? tree.filled : tree.derived];
  const best = tree.proposals[group * 2 + child];
  const slots = dataset.slotsOf(node.histogram);
  const gradient = i32x4.splat(i32x4.extract_lane(node.sums, 0));
  const hessian = i32x4.splat(i32x4.extract_lane(node.sums, 1));
  const tooFewRows = i32x4.splat(tree.booster.minimumLeafRows - 1);
  const l2 = f32x4.splat(tree.quantizedL2 as f32);
  const end = dataset.shareStart(kind, group + 1);
  for (let slot = dataset.shareStart(kind, group); slot < end; slot += 4) {
    const backs = v128.shuffle<u32>(slots[slot], slots[slot + 1], 2, 6, 3, 7);
    const laterBacks = v128.shuffle<u32>(slots[slot + 2], slots[slot + 3], 2, 6, 3, 7);
    const hasRows = i32x4.gt_s(firstLanes(backs, laterBacks), tooFewRows);
    if (!v128.any_true(hasRows)) continue;
    const fronts = v128.shuffle<u32>(slots[slot], slots[slot + 1], 0, 4, 1, 5);
    const laterFronts = v128.shuffle<u32>(slots[slot + 2], slots[slot + 3], 0, 4, 1, 5);
    const curvature = f32x4.add(f32x4.convert_i32x4_s(secondLanes(fronts, laterFronts)), l2);
    const otherCurvature = f32x4.add(f32x4.convert_i32x4_s(i32x4.sub(hessian, secondLanes(fronts, laterFronts))), l2);
    let score: v128;
    let other: v128;
    if (kind === Kind.Single) {
      const side = f32x4.convert_i32x4_s(firstLanes(fronts, laterFronts));
      score = f32x4.div(f32x4.mul(side, side), curvature);
      other = f32x4.convert_i32x4_s(i32x4.sub(gradient, firstLanes(fronts, laterFronts)));
    } else {
      // An unknown score becomes NaN, which no comparison rules out.
      score = secondLanes(backs, laterBacks);
      score = v128.or(score, i32x4.eq(score, i32x4.splat(0)));
      other = f32x4.add(f32x4.abs(f32x4.convert_i32x4_s(gradient)), f32x4.sqrt(f32x4.mul(score, curvature)));
    }
    const bound = f32x4.add(score, f32x4.div(f32x4.mul(other, other), otherCurvature));
    let lanes = i32x4.bitmask(v128.andnot(hasRows, f32x4.lt(bound, leastBound(node, best))));
    for (; lanes !== 0 && slot + ctz(lanes) < end; lanes &= lanes - 1)
      proposeSparse(thread, tree, child, dataset.byKind[slot + ctz(lanes)], best);
  }
}

/** As `searchGroup`. The common features come first, and set a high mark for those that can be ruled out. */
function searchSparseGroup(thread: ThreadContext, tree: GrowingTree, group: i32): void {
  const dataset = asSparse(tree.dataset);
  for (let child = 0; child < 2; child++) {
    tree.proposals[group * 2 + child].feature = NO_SPLIT;
    tree.proposals[group * 2 + child].score = 0;
  }
  for (
    let place = dataset.shareStart(Kind.Common, group);
    place < dataset.shareStart(Kind.Common, group + 1);
    place++
  ) {
    const index = dataset.byKind[place];
    collectBins(
      tree,
      dataset.columns[index],
      dataset.features[index].binCount,
      changetype<Span<v128>>(thread.featureBuckets),
    );
    proposeFeature(thread, tree, index, thread.featureBuckets, group);
  }
  for (let kind = Kind.Single; kind <= Kind.Rare; kind++) {
    collectSlots(tree, dataset.shareStart(kind, group), dataset.shareStart(kind, group + 1));
    screenSlots(thread, tree, 0, kind, group);
    if (tree.derived !== NO_NODE) screenSlots(thread, tree, 1, kind, group);
  }
  shareScores(tree, group);
}

export function searchSparseGroups(thread: ThreadContext, tree: GrowingTree): void {
  const dataset = asSparse(tree.dataset);
  const share = (rowsOf(tree.nodes[tree.filled].sums) as f64) / dataset.trainingCount;
  const cells = share * dataset.rowStarts[dataset.trainingCount];
  const threads = thread.isAlone ? 1 : min(thread.size, dataset.shardCount);
  tree.partCount = min<f64>(threads, cells / (dataset.slotCount * CELLS_PER_COLLECTED_SLOT + 2000) + 1) as i32;
  // Going by column reads the rows' pairs out of order, as going by row does the slots.
  const isByColumn = share === 1 && dataset.trainingCount <= max(CACHED_ROWS, dataset.slotCount * 2);
  if (isByColumn) tree.partCount = 0;
  labelFilledNode(tree);
  if (!isByColumn) runStep(thread, tree, fillSparsePart, tree.partCount, Infinity);
  const work = dataset.slotCount * (dataset.hasRare ? 16 : 2) + (isByColumn ? cells : 0);
  runStep(thread, tree, searchSparseGroup, dataset.groupCount, work);
}

/** As `searchGroupExactly`. */
export function searchSparseGroupExactly(thread: ThreadContext, tree: GrowingTree, group: i32): void {
  const dataset = asSparse(tree.dataset);
  const best = tree.proposals[group * 2];
  best.feature = NO_SPLIT;
  best.score = 0;
  for (let kind = 0; kind < KIND_COUNT; kind++) {
    for (let place = dataset.shareStart(kind, group); place < dataset.shareStart(kind, group + 1); place++) {
      const index = dataset.byKind[place];
      if (dataset.columns[index].trainingCount < tree.booster.minimumLeafRows) continue;
      if (tree.drawn[index] & Drawn.ForFilled)
        searchFeatureExactly(thread, tree, index, spreadBins(dataset, index, thread.spreadBins), best);
    }
  }
}
