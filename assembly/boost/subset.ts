// The best subset of one categorical feature of a boosted node: categories are ordered by their step, and cut.
// Categories with few rows in the node join the missing values, since their place in that order would be noise.

import { MISSING_BIN } from '../columns/find-bins';
import { firstFloat, secondFloat } from '../core/lanes';
import { orderedKey32, positionOf, sortTaggedKeys, tagKey } from '../core/sort';
import { copyRecord } from '../core/span';
import { GrowingTree, ownScoreOf, pairOf, rowsOf, Split, ThreadContext, TreeNode } from './growing-tree';
import { cutOrderedBins, lightnessOf } from './ordered-bins';
import { beats, totalsAt } from './scan';
import { maySubsetReach, scoreToReach } from './screen';

const FEWEST_ROWS = 10;
/** Each category's step is drawn towards the node's, as if by this many more rows. */
const SMOOTHING_ROWS: f64 = 10;

/** Lists the bins that hold rows in `thread.binOrder`, in the order of their steps. Returns their number. */
function orderBins(thread: ThreadContext, tree: GrowingTree, node: TreeNode, binCount: i32): i32 {
  const sums = thread.binSums;
  const pairs = thread.binPairs;
  const fewestRows = min(FEWEST_ROWS, tree.booster.minimumLeafRows);
  let whole = pairs[MISSING_BIN];
  for (let bin = 1; bin < binCount; bin++) {
    whole = f64x2.add(whole, pairs[bin]);
    if (rowsOf(sums[bin]) >= fewestRows) continue;
    sums[MISSING_BIN] = i32x4.add(sums[MISSING_BIN], sums[bin]);
    pairs[MISSING_BIN] = f64x2.add(pairs[MISSING_BIN], pairs[bin]);
    sums[bin] = i32x4.splat(0);
  }
  const wholeHessian = max(secondFloat(whole), tree.leastHessian);
  const mean = firstFloat(whole) / wholeHessian;
  const smoothing = (SMOOTHING_ROWS * wholeHessian) / (rowsOf(node.sums) * lightnessOf(tree, whole, rowsOf(node.sums)));
  let count = 0;
  for (let bin = 0; bin < binCount; bin++) {
    if (rowsOf(sums[bin]) === 0) continue;
    const pair = pairs[bin];
    const rowCount = rowsOf(sums[bin]);
    const hessian = secondFloat(pair);
    const lightness = inline.always(lightnessOf(tree, pair, rowCount));
    const ratio = (firstFloat(pair) - mean * hessian) / (hessian + smoothing * lightness);
    thread.binOrder[count++] = tagKey(orderedKey32(ratio as f32), bin);
  }
  sortTaggedKeys(thread.binOrder, count, thread.spareWords, thread.sortCounters);
  return count;
}

/**
 * Missing values take the side of the missing bin, or the larger side if that bin is empty. Between equal sides they
 * follow the last bin, since a fixed side would always lean to the higher or the lower step.
 */
function sideOfMissing(thread: ThreadContext, count: i32, leftCount: i32, rightExcess: i32): i32 {
  let last = 0;
  for (let place = 0; place < count; place++) {
    if (positionOf(thread.binOrder[place]) === MISSING_BIN) return i32(place >= leftCount);
    if (positionOf(thread.binOrder[place]) > positionOf(thread.binOrder[last])) last = place;
  }
  return i32(rightExcess === 0 ? last >= leftCount : rightExcess > 0);
}

/** Searches the histogram in the thread's scratch. A subset's score is its gain plus `baseScore`. */
export function proposeSubset(
  thread: ThreadContext,
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  chanceGain: f64,
  baseScore: f64,
  best: Split,
): void {
  const count = orderBins(thread, tree, node, tree.dataset.features[index].binCount);
  if (count < 2) return;
  // A free choice among many categories fits noise, so it competes after what chance alone would gain.
  const leftCount = cutOrderedBins(thread, tree, node, count, 0, chanceGain * (count - 2));
  const score = (thread.candidateScore + baseScore) as f32;
  if (leftCount === 0 || !beats(score, index, best)) return;
  copyRecord<Split>(best, thread.candidate);
  best.score = score;
  best.feature = index;
  best.missingChild = sideOfMissing(thread, count, leftCount, rowsOf(node.sums) - rowsOf(best.left) * 2);
  best.lowListed = i32x4.splat(0);
  best.highListed = i32x4.splat(0);
  for (let place = 0; place < count; place++) {
    const bin = positionOf(thread.binOrder[place]);
    best.listed[bin >> 5] |= (i32(place >= leftCount) ^ best.missingChild) << bin;
  }
}

/** Searches a node's kept histogram, whose numeric cuts are scored with the node's own score included. */
export function proposeBinSubset(
  thread: ThreadContext,
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  best: Split,
): void {
  const feature = tree.dataset.features[index];
  const fewestRows = min(FEWEST_ROWS, tree.booster.minimumLeafRows);
  const penalty = tree.chanceGain * tree.booster.leastWeight;
  if (!tree.booster.isConstrained && !maySubsetReach(node, feature, fewestRows, penalty, scoreToReach(node, best)))
    return;
  const totals = node.histogram + feature.offset;
  for (let bin = 0, before = i32x4.splat(0); bin < feature.binCount; bin++) {
    const after = totalsAt(totals, bin);
    thread.binSums[bin] = i32x4.sub(after, before);
    thread.binPairs[bin] = pairOf(i32x4.sub(after, before));
    before = after;
  }
  proposeSubset(thread, tree, node, index, tree.chanceGain, ownScoreOf(tree, node) - node.scoreFloor, best);
}
