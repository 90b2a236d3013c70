// Gives a grown tree's leaves their values, and adds those to the scores.

import { firstFloat, floatPair, secondFloat } from '../core/lanes';
import { Span } from '../core/span';
import { directionOf, GrowingTree, pairOf, rowsOf, stepOf, ThreadContext, TreeNode } from './growing-tree';
import { listRows, listShard } from './masks';
import { nearestCopy } from './mirrors';
import { FINE_UNITS } from './quantize';
import { runStep } from './steps';

/** Whether the noise of stochastic rounding, which grows as the root of the rows, shows in a leaf's step. */
function isStepCoarse(node: TreeNode): bool {
  const sizes = f64x2.abs(pairOf(node.sums));
  // A small gradient may only mean a step near 0, so less is asked of it than of the Hessian.
  return min(firstFloat(sizes), secondFloat(sizes) / 64) < FINE_UNITS * sqrt<f64>(rowsOf(node.sums));
}

function newtonValue(tree: GrowingTree, pair: v128, node: TreeNode): f64 {
  return stepOf(tree, pair, node) * tree.stepUnit * tree.booster.objective.scoreUnit;
}

function sumWeights(weights: Span<f64>, rows: Span<i32>, place: i32, end: i32): f64 {
  let sum: f64 = 0;
  for (; place + 4 <= end; place += 4) {
    const four = rows.from(place);
    sum += weights[four[0]] + weights[four[1]] + (weights[four[2]] + weights[four[3]]);
  }
  for (; place < end; place++) sum += weights[rows[place]];
  return sum;
}

/** Weighs a leaf from its rows. It refits the value too, if the objective has its own or the sums are too coarse. */
function measureLeaf(thread: ThreadContext, tree: GrowingTree, index: i32): void {
  const node = tree.nodes[index];
  if (node.firstChild !== 0) return;
  const objective = tree.booster.objective;
  const leafValue = objective.leafValue;
  const isWeighted = tree.booster.isWeighted;
  const sumsGradients = !leafValue && isStepCoarse(node);
  if (!leafValue && !sumsGradients && !isWeighted) return;
  const copy = nearestCopy(thread, tree);
  listRows(copy, index);
  const rows = copy.rowListOf(index);
  const residualPairs = tree.residualPairs.from(node.firstPair);
  let count = 0;
  let weight: f64 = 0;
  let pair = f64x2.splat(0);
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) {
    const run = copy.runsOf(index)[shard * 2];
    const start = run.start;
    const end = run.end;
    weight += isWeighted ? sumWeights(objective.weights, rows, start, end) : ((end - start) as f64);
    for (let place = start; place < end && sumsGradients; place++)
      pair = f64x2.add(pair, tree.gradientPairOf(rows[place]));
    for (let place = start; place < end && leafValue; place++) {
      const row = rows[place];
      residualPairs[count++] = floatPair(
        objective.targets[row] - objective.scores[row],
        isWeighted ? objective.weights[row] : 1,
      );
    }
  }
  node.weight = weight;
  if (leafValue) node.value = leafValue(objective, residualPairs, count, tree.seed);
  if (sumsGradients)
    node.value = newtonValue(tree, f64x2.div(pair, floatPair(tree.gradientUnit, tree.hessianUnit)), node);
}

/** Gives each split the mean value of its leaves and, with `addsGains`, the total gain of the splits from it down. */
function sumUpward(tree: GrowingTree, addsGains: bool): void {
  for (let index = tree.nodeCount - 1; index >= 0; index--) {
    const node = tree.nodes[index];
    if (node.firstChild === 0) {
      node.gain = 0;
      continue;
    }
    const left = tree.nodes[node.firstChild];
    const right = tree.nodes[node.firstChild + 1];
    node.weight = left.weight + right.weight;
    node.value = left.value + (right.value - left.value) * (right.weight / node.weight);
    if (addsGains) node.gain = node.gain * tree.gainUnit + left.gain + right.gain;
  }
}

/** Growing bounded only the Newton steps, so an objective's own leaf values must be made monotonic afresh. */
function enforceDirections(tree: GrowingTree): void {
  sumUpward(tree, false);
  for (let index = 0; index < tree.nodeCount; index++) {
    const node = tree.nodes[index];
    node.value = min(max(node.value, node.lowest), node.highest);
    if (node.firstChild === 0) continue;
    const direction = directionOf(tree.booster, node);
    for (let side = 0; side < 2; side++) {
      const child = tree.nodes[node.firstChild + side];
      const lean = side === 0 ? -direction : direction;
      child.lowest = lean > 0 ? node.value : node.lowest;
      child.highest = lean < 0 ? node.value : node.highest;
    }
  }
}

/** Four rows are read before any score is written, since a load may wait for the address of every earlier store. */
function addValue(scores: Span<f64>, rows: Span<i32>, place: i32, end: i32, value: f64): void {
  for (; place + 4 <= end; place += 4) {
    const four = rows.from(place);
    const first = four[0];
    const second = four[1];
    const third = four[2];
    const fourth = four[3];
    scores[first] += value;
    scores[second] += value;
    scores[third] += value;
    scores[fourth] += value;
  }
  for (; place < end; place++) scores[rows[place]] += value;
}

function scoreShard(thread: ThreadContext, leadersTree: GrowingTree, shard: i32): void {
  const tree = nearestCopy(thread, leadersTree);
  const scores = tree.booster.objective.scoresOf(tree.output);
  const start = tree.dataset.shardStart(shard);
  // The first round's values hold the baseline, as they will when the model predicts.
  if (tree.booster.round === 0) memory.fill(scores.addressOf(start), 0, (tree.dataset.shardEnd(shard) - start) << 3);
  for (let index = 0; index < tree.nodeCount; index++) {
    const node = tree.nodes[index];
    if (node.firstChild !== 0) continue;
    if (!node.isListed) listShard(tree, index, shard);
    for (let side = 0; side < 2; side++) {
      const run = tree.runsOf(index)[shard * 2 + side];
      addValue(scores, tree.rowListOf(index), run.start, run.end, tree.values[index]);
    }
  }
}

export function finishLeaves(thread: ThreadContext, tree: GrowingTree): void {
  const booster = tree.booster;
  const hasOwnValues = booster.objective.leafValue !== null;
  let measuredRows: f64 = 0;
  for (let index = 0, firstPair = 0; index < tree.nodeCount; index++) {
    const node = tree.nodes[index];
    if (node.firstChild !== 0) continue;
    node.value = newtonValue(tree, pairOf(node.sums), node);
    if (hasOwnValues || booster.isWeighted || isStepCoarse(node)) measuredRows += rowsOf(node.sums);
    node.weight = rowsOf(node.sums);
    node.firstPair = firstPair;
    firstPair += rowsOf(node.sums);
  }
  if (measuredRows > 0) runStep(thread, tree, measureLeaf, tree.nodeCount, measuredRows * 4);
  if (booster.isConstrained && hasOwnValues) enforceDirections(tree);
  for (let index = 0; index < tree.nodeCount; index++) {
    const node = tree.nodes[index];
    node.value *= booster.learningRate;
    if (booster.round === 0) node.value += booster.baselines[tree.output];
    tree.values[index] = node.value;
  }
  sumUpward(tree, true);
  runStep(thread, tree, scoreShard, tree.dataset.shardCount, (tree.dataset.rowCount as f64) * 2);
}
