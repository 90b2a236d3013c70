// Builds the form of a tree that prediction walks: 16-byte nodes, followed by the lists that some of them point to.

import { orderedKey } from '../core/sort';
import { Records, Span } from '../core/span';
import { TreeArrays } from '../tree/arrays';
import { addressAndLength, MOST_MASKED_CATEGORIES, PackedNode, TESTS_LIST, TESTS_MASK } from './route';

@unmanaged
export class ClassShare {
  share: f64;
  label: i32;
  padding: i32;
}

function testCategories(node: PackedNode, codes: Span<u32>, length: i32, missingChild: i32, extras: usize): usize {
  let mask: u64 = 0;
  for (let index = 0; index < length; index++) mask |= (1 as u64) << codes[index];
  node.test = missingChild === 0 ? mask : ~mask;
  if (node.cellAndFlags & TESTS_MASK) return extras;
  memory.copy(extras, codes.address, length << 2);
  node.test = addressAndLength(extras, length);
  return extras + (length << 2);
}

/** A leaf that gives its whole vote to one class has a length of 0, and that class in place of an address. */
function testClasses(
  node: PackedNode,
  classes: Span<i32>,
  weights: Span<f64>,
  length: i32,
  votesHard: bool,
  extras: usize,
): usize {
  let total: f64 = 0;
  let heaviest = 0;
  for (let index = 0; index < length; index++) {
    total += weights[index];
    if (weights[index] > weights[heaviest]) heaviest = index;
  }
  node.test = classes[heaviest] as u64;
  if (votesHard || length === 1) return extras;
  const shares = changetype<Records<ClassShare>>(extras);
  for (let index = 0; index < length; index++) {
    shares[index].share = weights[index] / total;
    shares[index].label = classes[index];
  }
  node.test = addressAndLength(extras, length);
  return changetype<usize>(shares[length]);
}

/** `categoryCounts` has an entry for each feature, 0 for a numeric one. */
export function packTree(
  tree: TreeArrays,
  categoryCounts: Span<i32>,
  votesHard: bool,
  nodes: Records<PackedNode>,
): void {
  const nodeCount = tree.childCounts.length;
  const valuesPerSplit = i32(tree.values.length === nodeCount);
  let extras = changetype<usize>(nodes[nodeCount]);
  let split = 0;
  let numericSplit = 0;
  let category = 0;
  let entry = 0;
  for (let index = 0; index < nodeCount; index++) {
    const node = nodes[index];
    if (tree.childCounts.items[index] === 0) {
      node.left = changetype<usize>(node);
      node.cellAndFlags = 0;
      if (tree.values.length > 0) {
        node.test = reinterpret<u64>(tree.values.items[index - split + split * valuesPerSplit]);
        continue;
      }
      const length = tree.classCounts.items[index - split];
      extras = testClasses(
        node,
        tree.classes.items.from(entry),
        tree.weights.items.from(entry),
        length,
        votesHard,
        extras,
      );
      entry += length;
      continue;
    }
    const feature = tree.features.items[split];
    const missingChild = tree.missingChildren.items[split];
    node.left = changetype<usize>(nodes[split * 2 + 1]);
    node.cellAndFlags = ((feature + 1) << 3) | missingChild;
    if (categoryCounts[feature] === 0) node.test = orderedKey(tree.thresholds.items[numericSplit++]);
    else {
      const length = tree.categoryCounts.items[split - numericSplit];
      node.cellAndFlags |= categoryCounts[feature] <= MOST_MASKED_CATEGORIES ? TESTS_MASK : TESTS_LIST;
      extras = testCategories(node, tree.categories.items.from(category), length, missingChild, extras);
      category += length;
    }
    split++;
  }
}
