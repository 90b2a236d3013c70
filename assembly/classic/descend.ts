// Growing, pruning, trying a raised branch and counting the leaves all carry entries down the tree in the same way.
// So they are passes of one loop, and differ only in what they do on entering a node and on leaving it.

import { firstFloat, secondFloat } from '../core/lanes';
import { LEAF } from '../grow/grower';
import { chooseClassicSplit } from './choose';
import { dealEntries, summarizeEntries, sumShares, takeBranchEntries, weighEntries, weighSummary } from './entries';
import { Branch, exists, Frame, Learner, SLACK } from './learner';
import { estimateErrors, upperQuantile } from './pessimism';

const enum Pass {
  /** Each node reports its training errors. */
  Grow,
  /** Each node reports its estimated errors. */
  Prune,
  /** Estimates errors as `Prune` does, but changes nothing. */
  Estimate,
  Count,
}

/** A subtree must save more training errors than the first of these, and more estimated errors than the second. */
const COLLAPSE_SLACK: f64 = 1e-3;
const PRUNE_SLACK: f64 = 0.1 + SLACK;

function mustStop(learner: Learner): bool {
  return learner.hasOverflowed || atomic.load<i32>(learner.cancelFlag) !== 0;
}

function addLeaf(learner: Learner, key: u32, nextSibling: Branch): Branch {
  const node = learner.nodes[learner.nodeCount++];
  if (learner.nodeCount === learner.nodeCapacity) learner.hasOverflowed = true;
  node.feature = LEAF;
  node.key = key;
  node.wholeCount = 0;
  node.firstChild = changetype<Branch>(0);
  node.nextSibling = nextSibling;
  return node;
}

/** Records a leaf's class weights, from entries that have been summarised. */
function countLeaf(learner: Learner, frame: Frame): void {
  const statistics = learner.search.statistics;
  const node = frame.node;
  if (learner.leafWeightCount + statistics.classCount > learner.nodeCapacity) {
    learner.hasOverflowed = true;
    return;
  }
  node.samples = sumShares(learner, frame);
  node.runStart = learner.leafWeightCount;
  node.runLength = statistics.classCount;
  for (let place = 0; place < statistics.classCount; place++) {
    learner.leafClasses[learner.leafWeightCount] = statistics.classes[place];
    learner.leafWeights[learner.leafWeightCount++] = statistics.classWeights[place];
  }
}

function isSplit(node: Branch): bool {
  return exists(node) && node.feature !== LEAF;
}

/** In an estimate, a branch that no row took before has no node. */
export function enterBranch(learner: Learner, pass: Pass, depth: i32): void {
  const frame = learner.frames[depth];
  const node = frame.node;
  frame.total = 0;
  frame.cursor = frame.end;
  // Raising only adds rows. A subtree that got none is as it was, and without this a deep tree would take cubic time.
  if (pass !== Pass.Count && exists(node) && node.wholeCount === frame.end - frame.start) {
    frame.total = node.estimate;
    return;
  }
  if (pass === Pass.Grow || (pass === Pass.Count && !isSplit(node))) summarizeEntries(learner, frame);
  if (pass === Pass.Count) {
    if (!isSplit(node)) countLeaf(learner, frame);
  } else if (pass !== Pass.Estimate || !isSplit(node)) {
    const weights = pass === Pass.Grow ? weighSummary(learner.search.statistics) : weighEntries(learner, frame);
    const errors = firstFloat(weights) - secondFloat(weights);
    if (pass !== Pass.Estimate) {
      node.weight = firstFloat(weights);
      node.errors = errors;
    }
    if (pass === Pass.Grow) chooseClassicSplit(learner, frame, depth);
    // ID3 neither collapses nor prunes, so a leaf is final at once.
    if (!learner.plan.isC45 && !isSplit(node)) countLeaf(learner, frame);
    if (!isSplit(node))
      frame.total = pass === Pass.Grow ? errors : estimateErrors(learner, firstFloat(weights), errors);
  }
  if (!isSplit(node)) return;
  dealEntries(learner, frame);
  frame.link = changetype<usize>(node) + offsetof<Branch>('firstChild');
}

/** Finds the child that the next entries go to, or makes it. */
function nextChild(learner: Learner, pass: Pass, frame: Frame): Branch {
  const key = learner.keys[frame.cursor];
  let child = load<Branch>(frame.link);
  if (!exists(child) || child.key !== key) {
    if (pass === Pass.Estimate) return changetype<Branch>(0);
    child = addLeaf(learner, key, child);
    store<Branch>(frame.link, child);
  }
  frame.link = changetype<usize>(child) + offsetof<Branch>('nextSibling');
  return child;
}

/** A tie goes to the last child. */
function heaviestChild(node: Branch): Branch {
  let heaviest = node.firstChild;
  for (let child = heaviest.nextSibling; exists(child); child = child.nextSibling) {
    if (child.weight >= heaviest.weight - SLACK) heaviest = child;
  }
  return heaviest;
}

/** Keeps a split, makes it a leaf, or raises its heaviest branch into its place. Returns whether it raised. */
function pruneSplit(learner: Learner, depth: i32): bool {
  const frame = learner.frames[depth];
  const node = frame.node;
  const heaviest = heaviestChild(node);
  const asLeaf = estimateErrors(learner, node.weight, node.errors);
  let raised = asLeaf;
  if (isSplit(heaviest)) {
    const trial = learner.frames[depth + 1];
    trial.node = heaviest;
    trial.start = frame.start;
    trial.end = frame.end;
    trial.top = frame.top;
    trial.isWhole = frame.isWhole;
    descend(learner, Pass.Estimate, depth + 1);
    raised = trial.total;
  }
  if (asLeaf <= frame.total + PRUNE_SLACK && asLeaf <= raised + PRUNE_SLACK) {
    node.feature = LEAF;
    frame.total = asLeaf;
    return false;
  }
  if (raised > frame.total + PRUNE_SLACK) return false;
  node.feature = heaviest.feature;
  node.cut = heaviest.cut;
  node.nextCode = heaviest.nextCode;
  node.firstChild = heaviest.firstChild;
  return true;
}

/** Starts from the frame at `firstDepth`, and leaves the result in its `total`. */
function descend(learner: Learner, pass: Pass, firstDepth: i32): void {
  enterBranch(learner, pass, firstDepth);
  for (let depth = firstDepth; depth >= firstDepth && !mustStop(learner); ) {
    const frame = learner.frames[depth];
    if (frame.cursor < frame.end) {
      const child = learner.frames[++depth];
      child.node = nextChild(learner, pass, frame);
      takeBranchEntries(learner, frame, child);
      enterBranch(learner, pass, depth);
      continue;
    }
    const node = frame.node;
    if (pass === Pass.Prune && isSplit(node) && pruneSplit(learner, depth)) {
      enterBranch(learner, pass, depth);
      continue;
    }
    if (pass === Pass.Prune) {
      const count = frame.end - frame.start;
      node.estimate = frame.total;
      node.wholeCount = sumShares(learner, frame) === (count as f64) ? count : 0;
    }
    // A collapsed node still reports the errors of its subtree, as if collapsing had gone from the top down.
    if (pass === Pass.Grow && learner.plan.isC45 && frame.total >= node.errors - COLLAPSE_SLACK) node.feature = LEAF;
    if (depth-- > firstDepth) learner.frames[depth].total += frame.total;
  }
}

/** Makes the first frame the root, with every row whole and in order. */
export function startAtRoot(learner: Learner): Frame {
  const plan = learner.plan;
  const frame = learner.frames[0];
  const samples = learner.search.statistics.samples;
  frame.node = learner.nodeCount === 0 ? addLeaf(learner, 0, changetype<Branch>(0)) : learner.nodes[0];
  frame.start = 0;
  frame.end = 0;
  for (let row = 0; row < plan.rowCount; row++) {
    samples[row].label = plan.targets[row] as i32;
    samples[row].weight = plan.weights.address === 0 ? 1 : plan.weights[row];
    learner.rows[frame.end] = row;
    learner.shares[frame.end] = 1;
    frame.end += i32(plan.weights.address === 0 || plan.weights[row] > 0);
  }
  frame.top = frame.end;
  frame.isWhole = 1;
  for (let feature = 0; feature < plan.featureCount; feature++) learner.candidates[feature].constantDepth = 0;
  return frame;
}

/** Returns false if it was cancelled, or ran out of room. */
export function growClassicTree(learner: Learner): bool {
  const isPruned = learner.plan.confidence > 0;
  if (isPruned) learner.quantile = upperQuantile(learner.plan.confidence);
  const lastPass = learner.plan.isC45 ? Pass.Count : Pass.Grow;
  for (let pass = Pass.Grow; pass <= lastPass && !mustStop(learner); pass++) {
    if (pass === Pass.Estimate || (pass === Pass.Prune && !isPruned)) continue;
    startAtRoot(learner);
    descend(learner, pass, 0);
  }
  return !mustStop(learner);
}
