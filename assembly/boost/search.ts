// Finds the best split of a node: draws its features, has the team search them, and takes the best proposal.

import { randomAt, toIndex } from '../core/random';
import { copyRecord } from '../core/span';
import { fillPart } from './buckets';
import { Dataset } from './dataset';
import { isCoarse, searchGroupExactly } from './exact-search';
import { WIDEST_BLOCK } from './feature-blocks';
import {
  Drawn,
  GrowingTree,
  NO_NODE,
  NO_SPLIT,
  ownScoreOf,
  pairOf,
  rowsOf,
  Split,
  ThreadContext,
  TreeNode,
} from './growing-tree';
import { bestProposal, searchGroup, searchWork } from './histograms';
import { maySplitOn } from './interactions';
import { searchShares } from './mirrors';
import { measureSplit } from './ordered-bins';
import { searchSparseGroupExactly, searchSparseGroups } from './sparse/search';
import { runStep } from './steps';

/** Collecting a part's buckets costs as much as adding a few hundred rows. */
const FEWEST_PART_ROWS = 2048;
/** Where the rows stay in the cache, moving a bundle's buckets between cores costs as much as moving this many rows. */
const PART_ROWS_PER_BUNDLE = 300;

/** Rounding alone can make or hide a smaller gain, or a side with a smaller Hessian, in the units of the sums. */
export const LEAST_SURE_GAIN: f64 = 64;
const LEAST_SURE_HESSIAN = 4;

/** The draw for a node passes over the features that interaction constraints forbid there. */
function drawFeatures(tree: GrowingTree, index: i32, among: i32, count: i32, seed: u64, bit: i32): void {
  const order = tree.drawOrder;
  const isRestricted = index !== NO_NODE && tree.booster.setWords > 0;
  for (let place = 0, drawnCount = 0; drawnCount < count && place < among; place++) {
    const other = count === among ? place : place + toIndex(randomAt(seed, place), among - place);
    const feature = order[other];
    order[other] = order[place];
    order[place] = feature;
    if (isRestricted && !maySplitOn(tree, index, feature)) continue;
    tree.drawn[feature] |= bit as u8;
    drawnCount++;
  }
}

export function drawForTree(tree: GrowingTree): void {
  const featureCount = tree.dataset.featureCount;
  for (let feature = 0; feature < featureCount; feature++) {
    tree.drawOrder[feature] = feature;
    tree.drawn[feature] = 0;
  }
  drawFeatures(tree, NO_NODE, featureCount, tree.booster.featuresPerTree, ~tree.seed, Drawn.ForTree);
}

export function canSplit(tree: GrowingTree, index: i32): bool {
  const booster = tree.booster;
  const node = tree.nodes[index];
  const fewestRows = max(booster.minimumSplitRows, booster.minimumLeafRows * 2);
  return node.depth < booster.maximumDepth && rowsOf(node.sums) >= fewestRows;
}

function takeIfGainful(tree: GrowingTree, node: TreeNode, split: Split): void {
  const booster = tree.booster;
  if (split.gain > 0 && split.gain * tree.gainUnit * tree.lossUnit >= booster.minimumGain)
    copyRecord<Split>(node, split);
}

function takeProposal(tree: GrowingTree, index: i32, best: Split): void {
  const node = tree.nodes[index];
  node.isInDoubt = i32(canSplit(tree, index));
  if (best.feature === NO_SPLIT || best.score + node.scoreFloor < ownScoreOf(tree, node) * (1 - 1e-6)) return;
  const right = i32x4.sub(node.sums, best.left);
  measureSplit(tree, node, pairOf(best.left), pairOf(right), tree.quantizedL2, best);
  const lesserHessian = i32x4.extract_lane(i32x4.min_s(best.left, right), 1);
  node.isInDoubt = i32(best.gain < LEAST_SURE_GAIN || lesserHessian < LEAST_SURE_HESSIAN);
  takeIfGainful(tree, node, best);
}

/** Draws the features that a node, and its sibling if it has one, may split on. */
function drawForNodes(tree: GrowingTree, filled: i32, derived: i32): void {
  const booster = tree.booster;
  tree.filled = filled;
  tree.search = (tree.serial << 32) + filled;
  tree.derived = derived;
  // In wide data, marking the features one by one would take longer than searching them.
  if (booster.featuresPerSplit === tree.dataset.featureCount && booster.setWords === 0) {
    const forFilled = canSplit(tree, filled) ? Drawn.ForFilled : 0;
    const forDerived = derived !== NO_NODE && canSplit(tree, derived) ? Drawn.ForDerived : 0;
    memory.fill(tree.drawn.address, (Drawn.ForTree | forFilled | forDerived) as u8, booster.featuresPerSplit);
    return;
  }
  for (let place = 0; place < booster.featuresPerTree; place++) tree.drawn[tree.drawOrder[place]] = Drawn.ForTree as u8;
  for (let child = 0; child < 2; child++) {
    const index = child === 0 ? filled : derived;
    if (index === NO_NODE || !canSplit(tree, index)) continue;
    const seed = randomAt(tree.seed, index);
    drawFeatures(tree, index, booster.featuresPerTree, booster.featuresPerSplit, seed, Drawn.ForFilled << child);
  }
}

/** Keeps a node's split if its rows are quantized finely enough, and otherwise searches it again in float64. */
export function settleDoubt(thread: ThreadContext, tree: GrowingTree, index: i32): void {
  const booster = tree.booster;
  const node = tree.nodes[index];
  node.isInDoubt = 0;
  if (!isCoarse(tree, index)) return;
  drawForNodes(tree, index, NO_NODE);
  tree.isSearchExact = true;
  const work = (rowsOf(node.sums) as f64) * booster.featuresPerSplit * 4 + (tree.dataset.histogramBytes as f64);
  runStep(
    thread,
    tree,
    tree.dataset.isSparse ? searchSparseGroupExactly : searchGroupExactly,
    tree.dataset.groupCount,
    work,
  );
  tree.isSearchExact = false;
  node.feature = NO_SPLIT;
  node.gain = 0;
  const best = bestProposal(tree.proposals, tree.dataset.groupCount, 0);
  if (best.feature !== NO_SPLIT) takeIfGainful(tree, node, best);
}

/** Rows that stay in the cache are added in parts only so that each thread reads just those that it has listed itself. */
function countParts(thread: ThreadContext, dataset: Dataset, rowCount: i32): i32 {
  const threads = thread.isAlone ? 1 : min(thread.size, dataset.shardCount);
  const pays = dataset.staysInCache
    ? threads > 1 && dataset.bundleCount <= WIDEST_BLOCK && rowCount >= PART_ROWS_PER_BUNDLE * dataset.bundleCount
    : dataset.blockCount < dataset.groupCount && rowCount >= FEWEST_PART_ROWS * threads;
  return pays ? threads : 0;
}

function searchGroups(thread: ThreadContext, tree: GrowingTree, rowCount: i32): void {
  const dataset = tree.dataset;
  tree.firstGroup = 0;
  tree.partCount = countParts(thread, dataset, rowCount);
  if (tree.partCount === 0) {
    runStep(thread, tree, searchGroup, dataset.groupCount, searchWork(dataset, rowCount));
    return;
  }
  while (tree.firstGroup < dataset.groupCount) {
    const count = dataset.staysInCache ? dataset.groupCount : dataset.groups[tree.firstGroup].block.groupCount;
    runStep(thread, tree, fillPart, tree.partCount, Infinity);
    runStep(thread, tree, searchGroup, count, (searchWork(dataset, 0) * count) / dataset.groupCount);
    tree.firstGroup += count;
  }
}

/** Finds the best split of a node from its rows, and of its sibling if that holds their parent's histogram. */
export function searchNodes(thread: ThreadContext, tree: GrowingTree, filled: i32, derived: i32): void {
  const node = tree.nodes[filled];
  const isKept = tree.histogramCount < tree.histogramCapacity;
  node.histogram = tree.histograms + tree.histogramCount * tree.dataset.histogramBytes;
  tree.histogramCount += i32(isKept);
  drawForNodes(tree, filled, derived);
  let proposals = tree.proposals;
  if (tree.shareCount > 0) proposals = searchShares(thread, tree);
  else if (tree.dataset.isSparse) searchSparseGroups(thread, tree);
  else searchGroups(thread, tree, rowsOf(node.sums));
  const count = tree.shareCount || tree.dataset.groupCount;
  if (thread.isCancelled) return;
  takeProposal(tree, filled, bestProposal(proposals, count, 0));
  if (derived !== NO_NODE) takeProposal(tree, derived, bestProposal(proposals, count, 1));
  if (!isKept) node.histogram = 0;
}
