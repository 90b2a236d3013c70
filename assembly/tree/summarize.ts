// Works out the rows, weight, impurity and value of every node from the leaves, which are all that a tree stores.
// Children follow their parents, so one backward pass sees all children before the split.

import { openAllocator } from '../core/allocator';
import { larger, smaller } from '../core/lanes';
import { timesLogarithm } from '../core/logarithm';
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

function findWeights(tree: TreeArrays, weights: Span<f64>): void {
  for (let node = 0, leaf = 0, entry = 0; node < tree.childCounts.length; node++) {
    if (tree.childCounts.items[node] !== 0) continue;
    const end = entry + (tree.classCounts.length > 0 ? tree.classCounts.items[leaf++] : 1);
    let weight: f64 = 0;
    for (; entry < end; entry++) weight += tree.weights.items[entry];
    weights[node] = weight;
  }
  sumUpward(tree, weights);
}

function addClassImpurity(criterion: Criterion, impurity: f64, share: f64): f64 {
  if (criterion === Criterion.Gini) return impurity + share * (1 - share);
  if (criterion === Criterion.Error) return min(impurity, 1 - share);
  return impurity - timesLogarithm(share) / Math.LN2;
}

/** The mean loss that a child's rows add by being predicted at their parent's mean, and not their own. */
function shiftLoss(criterion: Criterion, childMean: f64, mean: f64): f64 {
  const shift = childMean - mean;
  if (criterion === Criterion.Poisson) return poissonLoss(mean, shift);
  // Under Gini the means are the shares of one label among several.
  return shift * (criterion === Criterion.Gini ? shift + shift : shift);
}

/** Rounding must not carry a mean past both children's, or pruning could break a monotonic order. */
export function blendMeans(left: f64, leftShare: f64, right: f64, rightShare: f64): f64 {
  return smaller(larger(left * leftShare + right * rightShare, smaller(left, right)), larger(left, right));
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
    const mean = blendMeans(values[child], leftShare, values[child + 1], rightShare);
    values[node] = mean;
    impurities[node] =
      leftShare * (impurities[child] + shiftLoss(criterion, values[child], mean)) +
      rightShare * (impurities[child + 1] + shiftLoss(criterion, values[child + 1], mean));
  }
}

/** Returns the new number of classes in `present`. */
function addToTally(tally: Span<f64>, present: Span<i32>, count: i32, label: i32, weight: f64): i32 {
  present[count] = label;
  const isNew = tally[label] === 0 && weight > 0;
  tally[label] += weight;
  return count + i32(isNew);
}

/**
 * A node's value is its heaviest class, the first on a tie. Each node lists only the classes that it has, in a ring
 * where they wait for its parent. No waiting node is below another, so the ring needs no more entries than the leaves.
 */
function summarizeClasses(
  tree: TreeArrays,
  criterion: Criterion,
  classCount: i32,
  weights: Span<f64>,
  impurities: Span<f64>,
  values: Span<f64>,
  scratch: usize,
): void {
  const nodeCount = tree.childCounts.length;
  const mask = (1 << (32 - clz(tree.classes.length))) - 1;
  const allocator = openAllocator(scratch);
  const ringClasses = allocator.span<i32>(mask + 1);
  const ringWeights = allocator.span<f64>(mask + 1);
  const listEnds = allocator.span<i32>(nodeCount + 1);
  const tally = allocator.span<f64>(classCount);
  const present = allocator.span<i32>(classCount);
  memory.fill(tally.address, 0, classCount << 3);
  listEnds[nodeCount] = 0;
  let leaf = tree.classCounts.length;
  let entry = tree.classes.length;
  for (let node = nodeCount - 1, child = nodeCount; node >= 0; node--) {
    const childCount = tree.childCounts.items[node];
    const entryCount = childCount === 0 ? tree.classCounts.items[--leaf] : 0;
    child -= childCount;
    entry -= entryCount;
    let count = 0;
    for (let index = entry; index < entry + entryCount; index++) {
      count = addToTally(tally, present, count, tree.classes.items[index], tree.weights.items[index]);
    }
    for (let place = listEnds[child]; place-- !== listEnds[child + childCount]; ) {
      count = addToTally(tally, present, count, ringClasses[place & mask], ringWeights[place & mask]);
    }

    let impurity: f64 = criterion === Criterion.Error ? 1 : 0;
    let heaviest: f64 = 0;
    let value = 0;
    for (let index = 0; index < count; index++) {
      const label = present[index];
      const share = tally[label] / weights[node];
      const place = (listEnds[node + 1] + index) & mask;
      ringClasses[place] = label;
      ringWeights[place] = tally[label];
      tally[label] = 0;
      if (share > 0) impurity = addClassImpurity(criterion, impurity, share);
      if (share > heaviest || (share === heaviest && label < value)) value = label;
      heaviest = max(heaviest, share);
    }
    listEnds[node] = listEnds[node + 1] + count;
    impurities[node] = impurity;
    values[node] = value;
  }
}

export function summaryBytes(nodeCount: f64, entryCount: f64, classCount: f64): f64 {
  return 1024 + nodeCount * 36 + entryCount * 24 + classCount * 12;
}

/** The arrays of a summary, which lie end to end, each with a float for every node. Scratch space comes after them. */
export const enum SummaryArray {
  Samples,
  Weights,
  Impurities,
  Values,
  End,
}

export function summarizeTree(tree: TreeArrays, criterion: Criterion, classCount: i32, output: Span<f64>): void {
  const nodeCount = tree.childCounts.length;
  const weights = output.from(nodeCount * SummaryArray.Weights);
  const impurities = output.from(nodeCount * SummaryArray.Impurities);
  const values = output.from(nodeCount * SummaryArray.Values);
  const samples = output.from(nodeCount * SummaryArray.Samples);
  for (let node = 0, leaf = 0; node < nodeCount; node++) {
    if (tree.childCounts.items[node] === 0) samples[node] = tree.samples.items[leaf++];
  }
  sumUpward(tree, samples);
  findWeights(tree, weights);
  if (classCount === 0) summarizeMeans(tree, criterion, weights, impurities, values);
  else
    summarizeClasses(
      tree,
      criterion,
      classCount,
      weights,
      impurities,
      values,
      output.addressOf(nodeCount * SummaryArray.End),
    );
}
