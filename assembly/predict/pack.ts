// Builds the form of a tree that prediction walks: 16-byte nodes, followed by the lists that some of them point to.

import { Records, Span } from '../core/span';
import { TreeArrays } from '../tree/arrays';
import { keyOfNumber, ListTest, MOST_MASKED_CATEGORIES, PackedNode, RowLayout, TESTS_LIST } from './route';

@unmanaged
export class ClassShare {
  share: f64;
  label: i32;
  padding: i32;
}

function testMask(node: PackedNode, codes: Span<u32>, length: i32, missingChild: i32): void {
  let listed: u64 = 0;
  for (let index = 0; index < length; index++) listed |= (1 as u64) << codes[index];
  node.test = missingChild === 0 ? ~listed : listed;
}

/** Returns the end of the list. */
function testList(node: PackedNode, codes: Span<u32>, length: i32, missingChild: i32, list: ListTest): usize {
  list.left = node.left;
  list.cell = node.cell;
  list.missingChild = missingChild;
  list.length = length;
  memory.copy(list.codes.address, codes.address, length << 2);
  node.test = changetype<usize>(list) as u64;
  node.left = changetype<usize>(node);
  node.cell = TESTS_LIST;
  return list.codes.addressOf(length);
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
  node.test = (extras as u64) | ((length as u64) << 32);
  return changetype<usize>(shares[length]);
}

export function packTree(tree: TreeArrays, layout: RowLayout, votesHard: bool, nodes: Records<PackedNode>): void {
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
      node.cell = 0;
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
    node.cell = layout.cellOf(feature);
    if (layout.categoryCounts[feature] === 0) {
      node.test = keyOfNumber(tree.thresholds.items[numericSplit++]);
      node.cell |= layout.secondRun & -missingChild;
    } else {
      const codes = tree.categories.items.from(category);
      const length = tree.categoryCounts.items[split - numericSplit];
      if (layout.categoryCounts[feature] <= MOST_MASKED_CATEGORIES) testMask(node, codes, length, missingChild);
      else extras = testList(node, codes, length, missingChild, changetype<ListTest>(extras));
      category += length;
    }
    split++;
  }
}
