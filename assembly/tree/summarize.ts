// Works out the rows, weight, impurity and value of every node from the leaves, which are all that a tree stores.
// Children follow their parents, so one backward pass sees all children before the split.

import { Span } from '../core/span';
import { Criterion, poissonLoss } from '../impurity/criterion';
import { TreeArrays } from './arrays';

function sumUpward(tree: TreeArrays, sums: Span<f64>): void {
  const childCounts = tree.childCounts;
  for (let node = childCounts.length - 1, child = childCounts.length; node >= 0; node--) {
    const end = child;
    child -= childCounts.items[node];
    if (child === end) continue;
    let sum: f64 = 0;
    for (let index = child; index < end; index++) sum += sums[index];
    sums[node] = sum;
  }
}

/** Puts each leaf's weight of one class in `weights`, or of all classes if `label` is negative. */
function findWeights(tree: TreeArrays, label: i32, weights: Span<f64>): void {
  for (let node = 0, leaf = 0, entry = 0; node < tree.childCounts.length; node++) {
    if (tree.childCounts.items[node] !== 0) continue;
    const end = entry + (tree.classCounts.length > 0 ? tree.classCounts.items[leaf++] : 1);
    let weight: f64 = 0;
    for (; entry < end; entry++)
      if (label < 0 || tree.classes.items[entry] === label) weight += tree.weights.items[entry];
    weights[node] = weight;
  }
  sumUpward(tree, weights);
}

function addClassImpurity(criterion: Criterion, impurity: f64, share: f64): f64 {
  if (criterion === Criterion.Gini) return impurity + share * (1 - share);
  if (criterion === Criterion.Error) return min(impurity, 1 - share);
  return impurity - (share * Math.log(share)) / Math.LN2;
}

/** The mean loss that a child's rows add by being predicted at their parent's mean, and not their own. */
function shiftLoss(criterion: Criterion, childMean: f64, mean: f64): f64 {
  const shift = childMean - mean;
  if (criterion === Criterion.SquaredError) return shift * shift;
  return poissonLoss(mean, shift);
}

function summarizeMeans(
  tree: TreeArrays,
  criterion: Criterion,
  weights: Span<f64>,
  impurities: Span<f64>,
  values: Span<f64>,
): void {
  const nodeCount = tree.childCounts.length;
  for (let node = nodeCount - 1, child = nodeCount, stored = tree.values.length; node >= 0; node--) {
    if (tree.childCounts.items[node] === 0 || criterion === Criterion.AbsoluteError) {
      values[node] = tree.values.items[--stored];
      impurities[node] = tree.impurities.items[stored];
      continue;
    }
    child -= 2;
    const leftShare = weights[child] / weights[node];
    const rightShare = weights[child + 1] / weights[node];
    const mean = values[child] * leftShare + values[child + 1] * rightShare;
    values[node] = mean;
    impurities[node] =
      leftShare * (impurities[child] + shiftLoss(criterion, values[child], mean)) +
      rightShare * (impurities[child + 1] + shiftLoss(criterion, values[child + 1], mean));
  }
}

/** A node's value is its heaviest class, the first on a tie. `spare` has two floats for each node. */
function summarizeClasses(
  tree: TreeArrays,
  criterion: Criterion,
  classCount: i32,
  weights: Span<f64>,
  impurities: Span<f64>,
  values: Span<f64>,
  spare: Span<f64>,
): void {
  const nodeCount = tree.childCounts.length;
  const heaviest = spare.from(nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    impurities[node] = criterion === Criterion.Error ? 1 : 0;
    heaviest[node] = 0;
  }
  for (let label = 0; label < classCount; label++) {
    findWeights(tree, label, spare);
    for (let node = 0; node < nodeCount; node++) {
      const share = spare[node] / weights[node];
      if (share > 0) impurities[node] = addClassImpurity(criterion, impurities[node], share);
      if (share <= heaviest[node]) continue;
      heaviest[node] = share;
      values[node] = label;
    }
  }
}

/** `output` has room for six arrays as long as the tree, and receives four: samples, weights, impurities and values. */
export function summarizeTree(tree: TreeArrays, criterion: Criterion, classCount: i32, output: Span<f64>): void {
  const nodeCount = tree.childCounts.length;
  const weights = output.from(nodeCount);
  const impurities = output.from(nodeCount * 2);
  const values = output.from(nodeCount * 3);
  for (let node = 0, leaf = 0; node < nodeCount; node++) {
    if (tree.childCounts.items[node] === 0) output[node] = tree.samples.items[leaf++];
  }
  sumUpward(tree, output);
  findWeights(tree, -1, weights);
  if (classCount === 0) summarizeMeans(tree, criterion, weights, impurities, values);
  else summarizeClasses(tree, criterion, classCount, weights, impurities, values, output.from(nodeCount * 4));
}
