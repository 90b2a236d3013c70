// The rounds of boosting, in the order that objectives/objective.ts describes. While a round has a tree left for every
// thread, each thread grows one alone. Then all work on one tree at a time.

import { randomAt } from '../core/random';
import { Span } from '../core/span';
import { awaitNotice, dismissTeam } from '../core/team';
import { Booster } from './booster';
import { emitTree } from './emit';
import { growTree } from './grow';
import { GrowingTree, ThreadContext } from './growing-tree';
import { finishLeaves } from './leaves';
import { leastAboveZero } from './objectives/statistics';
import { runStep, takeTasks } from './steps';

function startScores(booster: Booster, output: i32, pairs: Span<v128>): void {
  const objective = booster.objective;
  const baseline = objective.startingScore(objective, output, pairs);
  const scores = objective.scoresOf(output);
  booster.baselines[output] = baseline;
  for (let row = 0; row < objective.paddedRows; row++) scores[row] = baseline;
  // Padding has a target of 0, and a residual too large for float32 would be NaN even with no weight.
  for (let row = objective.trainingCount; row < objective.firstValidationRow; row++) scores[row] = 0;
}

/** Returns the validation loss before the first round. `pairs` has 16 bytes for each training row. */
export function beginFit(booster: Booster, hasScores: bool, pairs: Span<v128>): f64 {
  const objective = booster.objective;
  const begin = objective.beginFit;
  for (let output = 0; output < booster.outputCount && !hasScores; output++) startScores(booster, output, pairs);
  booster.leastWeight = leastAboveZero(booster.weights, objective.trainingCount, 1);
  if (begin) begin(objective, pairs);
  return objective.validationLoss(objective);
}

function prepareShard(_thread: ThreadContext, tree: GrowingTree, shard: i32): void {
  const prepare = tree.booster.objective.prepareRows;
  if (prepare) prepare(tree.booster.objective, tree.dataset.shardStart(shard), tree.dataset.shardEnd(shard));
}

function addTree(thread: ThreadContext, output: i32): void {
  const booster = thread.booster;
  const tree = thread.tree;
  tree.output = output;
  tree.serial = (booster.round as u64) * booster.outputCount + output + 1;
  tree.seed = randomAt(booster.seed, tree.serial - 1);
  growTree(thread, tree);
  if (thread.isCancelled) return;
  finishLeaves(thread, tree);
  emitTree(tree, booster.output + output * booster.treeBytes);
}

function addTreeAlone(thread: ThreadContext, _leadersTree: GrowingTree, output: i32): void {
  if (thread.isCancelled) return;
  thread.isAlone = true;
  addTree(thread, output);
  thread.isAlone = false;
}

export function runRound(thread: ThreadContext): void {
  const booster = thread.booster;
  const objective = booster.objective;
  const begin = objective.beginRound;
  objective.round = booster.round;
  if (begin) begin(objective, thread.tree.residualPairs);
  if (objective.prepareRows) {
    const work = (objective.trainingCount as f64) * booster.outputCount * 4;
    runStep(thread, thread.tree, prepareShard, booster.dataset.trainingShards, work);
  }
  const aloneCount = booster.outputCount - (booster.outputCount % thread.size);
  if (aloneCount > 0) runStep(thread, thread.tree, addTreeAlone, aloneCount, Infinity);
  for (let output = aloneCount; output < booster.outputCount; output++) addTree(thread, output);
}

/** Every thread of the team calls this. Trees go to `output`, and each round's validation loss to `losses`. */
export function boostRounds(
  thread: ThreadContext,
  firstRound: i32,
  count: i32,
  output: usize,
  losses: Span<f64>,
): void {
  const booster: Booster = thread.booster;
  if (thread.rank > 0) {
    while (awaitNotice(thread)) takeTasks(thread);
    return;
  }
  for (let index = 0; index < count && !thread.isCancelled; index++) {
    booster.round = firstRound + index;
    booster.output = output + index * booster.outputCount * booster.treeBytes;
    runRound(thread);
    losses[index] = booster.objective.validationLoss(booster.objective);
  }
  dismissTeam(thread);
}
