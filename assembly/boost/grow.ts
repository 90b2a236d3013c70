// Grows one boosted tree leaf-wise: the leaf that gains most is split next.

import { MISSING_BIN } from '../columns/find-bins';
import { Span } from '../core/span';
import { awaitStep } from '../core/team';
import { MOST_BINS } from './dataset';
import { differentiateShard } from './gradients';
import {
  directionOf,
  GrowingTree,
  NO_NODE,
  NO_SPLIT,
  ownScoreOf,
  rowsOf,
  Split,
  smallerSideOf,
  ThreadContext,
  TreeNode,
} from './growing-tree';
import { narrowSets, openAllSets } from './interactions';
import { giveMasks, isLarge, listRows } from './masks';
import { countShares, openMirror } from './mirrors';
import { partitionShard } from './partition';
import { chooseUnits, quantizeShard } from './quantize';
import { canSplit, drawForTree, LEAST_SURE_GAIN, searchNodes, settleDoubt } from './search';
import { asSparse, spreadBins } from './sparse/dataset';
import { orderStep, runStep } from './steps';

function addNode(tree: GrowingTree, sums: v128, depth: i32, lowest: f64, highest: f64): void {
  const node = tree.nodes[tree.nodeCount++];
  node.sums = sums;
  node.depth = depth;
  node.lowest = lowest;
  node.highest = highest;
  node.feature = NO_SPLIT;
  node.gain = 0;
  node.firstChild = 0;
  node.isInDoubt = 0;
  node.isListed = true;
  node.scoreReached = 0;
  node.scoreFloor = tree.booster.isConstrained ? (ownScoreOf(tree, node) as f32) : 0;
}

function markSides(sides: Span<i32>, split: Split, isCategorical: i32): void {
  for (let word = 0; word < MOST_BINS / 32; word++) {
    const leftBins = min(max(split.cut + 1 - word * 32, 0), 32);
    sides[word] = isCategorical ? split.listed[word] ^ -split.missingChild : (((-1 as i64) << leftBins) as i32);
  }
  sides[0] = (sides[0] & ~(1 << MISSING_BIN)) | (split.missingChild << MISSING_BIN);
}

function splitLeaf(thread: ThreadContext, tree: GrowingTree, index: i32): void {
  const node = tree.nodes[index];
  const feature = tree.dataset.features[node.feature];
  const right = i32x4.sub(node.sums, node.left);
  const middle = node.middle;
  const rises = directionOf(tree.booster, node) > 0;
  const falls = directionOf(tree.booster, node) < 0;
  node.firstChild = tree.nodeCount;
  addNode(tree, node.left, node.depth + 1, falls ? middle : node.lowest, rises ? middle : node.highest);
  addNode(tree, right, node.depth + 1, rises ? middle : node.lowest, falls ? middle : node.highest);
  narrowSets(tree, index);

  markSides(tree.sides, node, feature.isCategorical);
  tree.parent = index;
  tree.parentBins = tree.dataset.isSparse
    ? spreadBins(asSparse(tree.dataset), node.feature, thread.spreadBins)
    : feature.bins;
  const hasMask = isLarge(tree, node);
  if (hasMask) giveMasks(tree, node);
  const work = hasMask ? (tree.dataset.rowCount as f64) / 4 : (rowsOf(node.sums) as f64) * 2;
  runStep(thread, tree, partitionShard, tree.dataset.shardCount, work);
}

function searchChildren(thread: ThreadContext, tree: GrowingTree, parent: TreeNode): void {
  const side = smallerSideOf(parent);
  const smaller = parent.firstChild + side;
  const larger = parent.firstChild + (side ^ 1);
  if (!canSplit(tree, larger)) return;
  tree.nodes[larger].histogram = parent.histogram;
  searchNodes(thread, tree, smaller, parent.histogram !== 0 ? larger : NO_NODE);
  if (parent.histogram !== 0) return;
  listRows(tree, larger);
  searchNodes(thread, tree, larger, NO_NODE);
}

/** The leaf that gains most. One that is in doubt counts as gaining all that rounding could hide. */
function bestLeaf(tree: GrowingTree): i32 {
  let best = NO_NODE;
  for (let index = 0, most = 0.0; index < tree.nodeCount; index++) {
    const node = tree.nodes[index];
    const gain = node.isInDoubt ? max(node.gain, LEAST_SURE_GAIN) : node.gain;
    if (node.firstChild !== 0 || gain <= most) continue;
    most = gain;
    best = index;
  }
  return best;
}

function prepareGradients(thread: ThreadContext, tree: GrowingTree): void {
  runStep(thread, tree, differentiateShard, tree.dataset.trainingShards, (tree.dataset.trainingCount as f64) * 4);
  chooseUnits(tree);
  tree.nodes[0].mask = tree.masks;
  runStep(thread, tree, quantizeShard, tree.dataset.shardCount, tree.dataset.rowCount);
  tree.isNew = false;
}

function startRoot(tree: GrowingTree): void {
  const booster = tree.booster;
  tree.nodes[0].mask = tree.masks;
  tree.maskCount = 1;
  let sums = i32x4.splat(0);
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) sums = i32x4.add(sums, tree.shardSums[shard]);
  tree.hasCoarseHessians = i32x4.extract_lane(sums, 3) > 0;
  const objective = booster.objective;
  const reach = objective.longestStep / objective.scoreUnit / booster.learningRate / tree.stepUnit;
  tree.nodeCount = 0;
  tree.histogramCount = 0;
  addNode(tree, i32x4.replace_lane(sums, 3, 0), 0, -reach, reach);
  openAllSets(tree);
  drawForTree(tree);
}

function splitLeaves(thread: ThreadContext, tree: GrowingTree): void {
  const mostNodes = tree.booster.maximumLeaves * 2 - 1;
  if (canSplit(tree, 0)) searchNodes(thread, tree, 0, NO_NODE);
  while (tree.nodeCount < mostNodes && !thread.isCancelled) {
    const index = bestLeaf(tree);
    if (index === NO_NODE) return;
    if (tree.nodes[index].isInDoubt) {
      listRows(tree, index);
      settleDoubt(thread, tree, index);
      continue;
    }
    splitLeaf(thread, tree, index);
    if (tree.nodeCount < mostNodes) searchChildren(thread, tree, tree.nodes[index]);
  }
}

function growShare(thread: ThreadContext, tree: GrowingTree, share: i32): void {
  thread.shares = 1 << share;
  thread.turn = 0;
  thread.isAlone = true;
  splitLeaves(thread, tree);
  thread.isAlone = false;
}

/** The leader has the first share. */
function growMirror(thread: ThreadContext, tree: GrowingTree, piece: i32): void {
  const mirror = openMirror(thread, tree);
  startRoot(mirror);
  growShare(thread, mirror, piece + 1);
}

export function growTree(thread: ThreadContext, tree: GrowingTree): void {
  prepareGradients(thread, tree);
  startRoot(tree);
  tree.shareCount = canSplit(tree, 0) && !thread.isCancelled ? countShares(thread) : 0;
  if (tree.shareCount === 0) {
    splitLeaves(thread, tree);
    return;
  }
  orderStep(thread, tree, growMirror, tree.shareCount - 1, tree.shareCount - 1);
  growShare(thread, tree, 0);
  awaitStep(thread);
}
