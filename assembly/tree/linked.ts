// A tree as records that can be followed one node at a time, and the rule for which child a value goes to.
// Binary trees predict from the packed form of predict/route.ts, which is this rule made free of branches.

import { Records, Span } from '../core/span';
import { TreeArrays } from './arrays';

/** In place of a child: the row goes down every branch, each with its share of the training weight. */
export const EVERY_CHILD = -1;
/** In place of a child: the row takes a branch that no training row took, and this node answers for it. */
export const NO_CHILD = -2;

@unmanaged
export class LinkedNode {
  threshold: f64;
  weight: f64;
  /** These two count what comes before, so a leaf has them too. An entry is one of the leaves' weights. */
  firstChild: i32;
  firstEntry: i32;
  childCount: i32;
  feature: i32;
  missingChild: i32;
  /** 0 for a numeric split. */
  codeCount: i32;
  codes: Span<u32>;
  padding: i32;
}

@unmanaged
export class LinkedTree {
  arrays: TreeArrays;
  /** Whether a category that did not reach a split has an empty leaf there, or goes the way of a missing value. */
  hasEmptyLeaves: bool;

  /** They follow the record, with one more to end the last node's ranges. */
  @inline
  get nodes(): Records<LinkedNode> {
    return changetype<Records<LinkedNode>>(changetype<usize>(this) + 16);
  }
}

function weighNodes(tree: LinkedTree): void {
  const nodes = tree.nodes;
  for (let index = tree.arrays.childCounts.length - 1; index >= 0; index--) {
    const node = nodes[index];
    let weight: f64 = 0;
    for (let child = 0; child < node.childCount; child++) weight += nodes[node.firstChild + child].weight;
    for (let entry = node.firstEntry; entry < nodes[index + 1].firstEntry; entry++) {
      weight += tree.arrays.weights.items[entry];
    }
    node.weight = weight;
  }
}

/** `arrays` must outlive the result. `categoryCounts` has 0 for each numeric feature. */
export function linkTree(tree: LinkedTree, arrays: TreeArrays, categoryCounts: Span<i32>, hasEmptyLeaves: bool): void {
  const nodeCount = arrays.childCounts.length;
  let codes = arrays.categories.items;
  tree.arrays = arrays;
  tree.hasEmptyLeaves = hasEmptyLeaves;
  for (let index = 0, child = 1, entry = 0, split = 0, numericSplit = 0; index <= nodeCount; index++) {
    const node = tree.nodes[index];
    node.firstChild = child;
    node.firstEntry = entry;
    if (index === nodeCount) break;
    node.childCount = arrays.childCounts.items[index];
    child += node.childCount;
    if (node.childCount === 0) {
      entry += arrays.classCounts.length > 0 ? arrays.classCounts.items[index - split] : 1;
      continue;
    }
    node.feature = arrays.features.items[split];
    node.missingChild = arrays.missingChildren.length > 0 ? arrays.missingChildren.items[split] : EVERY_CHILD;
    node.codeCount = categoryCounts[node.feature] > 0 ? arrays.categoryCounts.items[split - numericSplit] : 0;
    if (node.codeCount === 0) node.threshold = arrays.thresholds.items[numericSplit++];
    node.codes = codes;
    codes = codes.from(node.codeCount);
    split++;
  }
  weighNodes(tree);
}

/** The place of a code among ascending codes, or -1. */
export function findCode(codes: Span<u32>, count: i32, code: u32): i32 {
  let place = 0;
  for (let length = count; length > 1; length -= length >> 1) {
    place += (length >> 1) & -i32(codes[place + (length >> 1)] <= code);
  }
  return codes[place] === code ? place : -1;
}

/** `value` is a number or NaN, or a category's code or 0. */
export function childOf(tree: LinkedTree, node: LinkedNode, value: f64): i32 {
  if (node.codeCount === 0) return isNaN<f64>(value) ? node.missingChild : i32(value > node.threshold);
  const place = findCode(node.codes, node.codeCount, value as i32);
  if (node.missingChild !== EVERY_CHILD) return node.missingChild ^ i32(place >= 0);
  if (place >= 0) return place;
  return value > 0 && tree.hasEmptyLeaves ? NO_CHILD : EVERY_CHILD;
}
