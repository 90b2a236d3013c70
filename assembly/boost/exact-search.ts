// Searches a node again with unquantized gradients, where rounding may have hidden its best split.
//
// Quantized sums resolve a billionth of the tree's total. Rows far lighter than the others, or with far smaller
// residuals, fall below that, and their node seems to have little to gain. Such a node is in doubt, and is searched in
// float64 once no other leaf is sure to gain more. On most data that never happens.

import { MISSING_BIN } from '../columns/find-bins';
import { firstFloat, floatPair, secondFloat } from '../core/lanes';
import { positionOf, tagKey } from '../core/sort';
import { clearVectors, copyRecord, Span } from '../core/span';
import { Drawn, GrowingTree, NO_SPLIT, rowsOf, Split, ThreadContext, TreeNode } from './growing-tree';
import { cutOrderedBins } from './ordered-bins';
import { FINE_UNITS } from './quantize';
import { beats } from './scan';
import { proposeSubset } from './subset';

/** Whether all of a node's gradients are coarsely quantized, or any of its Hessians. */
export function isCoarse(tree: GrowingTree, index: i32): bool {
  const rows = tree.rowListOf(index);
  const leastGradient = tree.gradientUnit * FINE_UNITS;
  const leastHessian = tree.fineHessian * tree.hessianUnit;
  let largest: f64 = 0;
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) {
    const run = tree.runsOf(index)[shard * 2];
    for (let place = run.start, end = run.end; place < end; place++) {
      const pair = tree.gradientPairOf(rows[place]);
      largest = max(largest, abs(firstFloat(pair)));
      if (!tree.hasCoarseHessians && largest >= leastGradient) return false;
      if (tree.hasCoarseHessians && secondFloat(pair) < leastHessian) return true;
    }
  }
  return largest > 0 && largest < leastGradient;
}

/** Fills a feature's histogram in the thread's scratch. Returns the mean gain of a row by itself. */
function fillExactly(thread: ThreadContext, tree: GrowingTree, index: i32, bins: Span<u8>): f64 {
  const feature = tree.dataset.features[index];
  const rows = tree.rowListOf(tree.filled);
  const pairs = thread.binPairs;
  const sums = thread.binSums;
  let gains: f64 = 0;
  clearVectors(pairs.address, feature.binCount << 4);
  clearVectors(sums.address, feature.binCount << 4);
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) {
    const run = tree.runsOf(tree.filled)[shard * 2];
    for (let place = run.start, end = run.end; place < end; place++) {
      const row = rows[place];
      const bin = bins[row];
      const pair = tree.gradientPairOf(row);
      pairs[bin] = f64x2.add(pairs[bin], pair);
      sums[bin] = i32x4.add(sums[bin], v128.load64_lane(tree.quantizedPairs.addressOf(row), i32x4(0, 0, 1, 0), 0));
      if (feature.isCategorical) gains += (firstFloat(pair) * firstFloat(pair)) / (secondFloat(pair) + 1e-30);
    }
  }
  const units = floatPair(tree.gradientUnit, tree.hessianUnit);
  for (let bin = 0; bin < feature.binCount; bin++) pairs[bin] = f64x2.div(pairs[bin], units);
  return gains / (rowsOf(tree.nodes[tree.filled].sums) * tree.gainUnit);
}

/** Lists the known bins that hold rows in `thread.binOrder`, from a place on. Returns where they end. */
function listKnownBins(thread: ThreadContext, binCount: i32, place: i32): i32 {
  for (let bin = 1; bin < binCount; bin++)
    if (rowsOf(thread.binSums[bin]) > 0) thread.binOrder[place++] = tagKey(0, bin);
  return place;
}

function keepCut(thread: ThreadContext, index: i32, cut: i32, missingChild: i32, best: Split): void {
  const score = thread.candidateScore as f32;
  if (thread.candidate.gain <= 0 || !beats(score, index, best)) return;
  copyRecord<Split>(best, thread.candidate);
  best.score = score;
  best.feature = index;
  best.cut = cut;
  best.missingChild = missingChild;
}

/** As `proposeBinCut`: missing values are tried on the right, on the left, and against all known values. */
function proposeExactCut(thread: ThreadContext, tree: GrowingTree, node: TreeNode, index: i32, best: Split): void {
  const feature = tree.dataset.features[index];
  const anyMissing = i32(rowsOf(thread.binSums[MISSING_BIN]) > 0);
  const order = thread.binOrder;
  for (let missingFirst = 0; missingFirst <= anyMissing; missingFirst++) {
    const knownEnd = listKnownBins(thread, feature.binCount, missingFirst);
    order[missingFirst ? 0 : knownEnd] = tagKey(0, MISSING_BIN);
    const count = knownEnd + anyMissing - missingFirst;
    const leftCount = cutOrderedBins(thread, tree, node, count, tree.booster.directions[index], 0);
    if (leftCount <= missingFirst || leftCount === knownEnd) continue;
    const cut = (positionOf(order[leftCount - 1]) + positionOf(order[leftCount]) - 1) >> 1;
    const isRightLarger = rowsOf(thread.candidate.left) * 2 <= rowsOf(node.sums);
    keepCut(thread, index, cut, anyMissing ? 1 - missingFirst : i32(isRightLarger), best);
  }
  if (!anyMissing) return;
  // All known values are added up in one bin, since this split is free of the feature's direction.
  for (let bin = 2; bin < feature.binCount; bin++) {
    thread.binPairs[1] = f64x2.add(thread.binPairs[1], thread.binPairs[bin]);
    thread.binSums[1] = i32x4.add(thread.binSums[1], thread.binSums[bin]);
  }
  order[0] = tagKey(0, 1);
  order[1] = tagKey(0, MISSING_BIN);
  if (feature.binCount > 1 && cutOrderedBins(thread, tree, node, 2, 0, 0) > 0)
    keepCut(thread, index, feature.binCount - 1, 1, best);
}

export function searchFeatureExactly(
  thread: ThreadContext,
  tree: GrowingTree,
  index: i32,
  bins: Span<u8>,
  best: Split,
): void {
  const node = tree.nodes[tree.filled];
  const chanceGain = min(fillExactly(thread, tree, index, bins), tree.chanceGain);
  if (tree.dataset.features[index].isCategorical) proposeSubset(thread, tree, node, index, chanceGain, 0, best);
  else proposeExactCut(thread, tree, node, index, best);
}

/** Leaves one group's best split of the node in `proposals`. One thread adds up a feature's rows, always in one order. */
export function searchGroupExactly(thread: ThreadContext, tree: GrowingTree, groupIndex: i32): void {
  const group = tree.dataset.groups[groupIndex];
  const best = tree.proposals[groupIndex * 2];
  best.feature = NO_SPLIT;
  best.score = 0;
  for (let bundle = group.firstBundle; bundle < group.firstBundle + group.width; bundle++) {
    for (let index = tree.dataset.bundles[bundle].firstFeature; index >= 0; index = tree.dataset.features[index].next) {
      if ((tree.drawn[index] & Drawn.ForFilled) === 0) continue;
      searchFeatureExactly(thread, tree, index, tree.dataset.features[index].bins, best);
    }
  }
}
