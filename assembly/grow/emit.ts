// Writes a grown tree out in breadth-first order, so that the order in which it grew leaves no trace.

import { Carver } from '../core/carver';
import { keyOf, positionOf } from '../core/sort';
import { Span } from '../core/span';
import { Criterion } from '../impurity/criterion';
import { List, TreeArrays } from '../tree/arrays';
import { Grower, HANDED_OVER, LEAF, Node } from './grower';

export function emittedBytes(leaves: f64, leafWeights: f64, categories: f64): f64 {
  return 4096 + leaves * 84 + leafWeights * 12 + categories * 4;
}

function reserve<Element>(list: List<Element>, carver: Carver, length: i32): void {
  list.items = carver.span<Element>(length);
  list.length = 0;
}

function reserveLists(grower: Grower, tree: TreeArrays, carver: Carver): void {
  const nodes = grower.nodeCount;
  const leaves = (nodes + 1) >> 1;
  reserve<i32>(tree.childCounts, carver, nodes);
  reserve<i32>(tree.features, carver, leaves);
  reserve<i32>(tree.missingChildren, carver, leaves);
  reserve<f64>(tree.thresholds, carver, leaves);
  reserve<i32>(tree.categoryCounts, carver, leaves);
  reserve<u32>(tree.categories, carver, grower.categoryCount);
  reserve<i32>(tree.samples, carver, leaves);
  reserve<i32>(tree.classCounts, carver, leaves);
  reserve<i32>(tree.classes, carver, grower.leafWeightCount);
  reserve<f64>(tree.weights, carver, grower.leafWeightCount);
  reserve<f64>(tree.values, carver, nodes);
  reserve<f64>(tree.impurities, carver, nodes);
  reserve<i32>(tree.grafts, carver, grower.handedOverCount);
}

function thresholdOf(grower: Grower, node: Node): f64 {
  if (!node.holdsCodes) return node.threshold;
  const column = grower.plan.columns[node.feature];
  const low = column.valueAt(positionOf(reinterpret<u64>(node.threshold)));
  const high = column.valueAt(keyOf(reinterpret<u64>(node.threshold)));
  const middle = low / 2 + high / 2;
  return middle >= low && middle < high ? middle : low;
}

/** A loop that does nothing else lets its cache misses overlap. */
function resolveThresholds(grower: Grower, tree: TreeArrays, splits: Span<i32>): void {
  for (let index = 0; index < tree.thresholds.length; index++) {
    tree.thresholds.items[index] = thresholdOf(grower, grower.nodes[splits[index]]);
  }
}

function emitSplit(grower: Grower, node: Node, tree: TreeArrays): void {
  tree.childCounts.push(2);
  tree.features.push(node.feature);
  tree.missingChildren.push(node.missingChild);
  if (node.runLength > 0) tree.categoryCounts.push(node.runLength);
  for (let index = 0; index < node.runLength; index++) tree.categories.push(grower.categories[node.runStart + index]);
}

function emitLeaf(grower: Grower, node: Node, tree: TreeArrays): void {
  const hasClasses = grower.plan.classCount > 0;
  tree.childCounts.push(0);
  tree.samples.push(node.link);
  if (hasClasses) tree.classCounts.push(node.runLength);
  for (let index = node.runStart; index < node.runStart + node.runLength; index++) {
    if (hasClasses) tree.classes.push(grower.leafClasses[index]);
    tree.weights.push(grower.leafWeights[index]);
  }
}

/** Spoils the rest of the workspace. */
export function emitTree(grower: Grower): TreeArrays {
  const carver = changetype<Carver>(grower.output);
  carver.end = (grower.output as f64) + 64;
  const tree = changetype<TreeArrays>(carver.bytes(128));
  reserveLists(grower, tree, carver);
  const queue = carver.span<i32>(grower.nodeCount);
  queue[0] = 0;
  for (let head = 0, tail = 1; head < tail; head++) {
    const node = grower.nodes[queue[head]];
    if (node.feature === HANDED_OVER) {
      tree.childCounts.push(1);
      tree.grafts.push(node.link);
      continue;
    }
    if (node.feature === LEAF) emitLeaf(grower, node, tree);
    else {
      emitSplit(grower, node, tree);
      // The part of the queue that has been read keeps the numeric splits.
      queue[tree.thresholds.length] = queue[head];
      tree.thresholds.length += i32(node.runLength === 0);
      queue[tail++] = node.link;
      queue[tail++] = node.link + 1;
    }
    if (grower.plan.criterion === Criterion.AbsoluteError || (node.feature === LEAF && grower.plan.classCount === 0)) {
      tree.values.push(node.value);
      tree.impurities.push(node.impurity);
    }
  }
  resolveThresholds(grower, tree, queue);
  return tree;
}
