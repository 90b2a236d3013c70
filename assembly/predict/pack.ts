// Builds the form of a tree that prediction walks: 16-byte nodes, followed by the lists that some of them point to.
// Large forests are bound by the speed of memory, so repeated pairs of leaves, a third of a full tree, are shared.

import { Records, Span } from '../core/span';
import { TreeArrays } from '../tree/arrays';
import { keyOfNumber, ListTest, MOST_MASKED_CATEGORIES, PackedNode, RowLayout, TESTS_LIST } from './route';

@unmanaged
export class PackedTree {
  root: PackedNode;
  /** Of its nodes. */
  bytes: usize;
}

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
  if (votesHard) return extras;
  const shares = changetype<Records<ClassShare>>(extras);
  for (let index = 0; index < length; index++) {
    shares[index].share = weights[index] / total;
    shares[index].label = classes[index];
  }
  node.test = (extras as u64) | ((length as u64) << 32);
  return changetype<usize>(shares[length]);
}

/** How far packing has read in each of the tree's arrays. */
@unmanaged
class Packer {
  tree: TreeArrays;
  layout: RowLayout;
  votesHard: bool;
  split: i32;
  numericSplit: i32;
  category: i32;
  leaf: i32;
  entry: i32;
  /** Where the next list goes. */
  extras: usize;
}

function packLeaf(packer: Packer, index: i32, node: PackedNode): void {
  const tree = packer.tree;
  const leaf = packer.leaf++;
  node.left = changetype<usize>(node);
  node.cell = 0;
  if (tree.values.length > 0) {
    node.test = reinterpret<u64>(tree.values.items[tree.values.length === tree.childCounts.length ? index : leaf]);
    return;
  }
  const entry = packer.entry;
  const length = tree.classCounts.items[leaf];
  const classes = tree.classes.items.from(entry);
  if (length === 1) node.test = classes[0] as u64;
  else
    packer.extras = testClasses(node, classes, tree.weights.items.from(entry), length, packer.votesHard, packer.extras);
  packer.entry = entry + length;
}

/** Leaves the link to the children for `link`, and notes the node's address in place of its feature. */
function packSplit(packer: Packer, node: PackedNode): void {
  const tree = packer.tree;
  const layout = packer.layout;
  const split = packer.split++;
  const feature = tree.features.items[split];
  const missingChild = tree.missingChildren.items[split];
  tree.features.items[split] = changetype<i32>(node);
  node.cell = layout.cellOf(feature);
  if (layout.categoryCounts[feature] === 0) {
    node.test = keyOfNumber(tree.thresholds.items[packer.numericSplit++]);
    node.cell |= layout.secondRun & -missingChild;
    return;
  }
  const codes = tree.categories.items.from(packer.category);
  const length = tree.categoryCounts.items[split - packer.numericSplit];
  if (layout.categoryCounts[feature] <= MOST_MASKED_CATEGORIES) testMask(node, codes, length, missingChild);
  else packer.extras = testList(node, codes, length, missingChild, changetype<ListTest>(packer.extras));
  packer.category += length;
}

function packNode(packer: Packer, index: i32, node: PackedNode): void {
  if (packer.tree.childCounts.items[index] === 0) packLeaf(packer, index, node);
  else packSplit(packer, node);
}

function link(parent: PackedNode, children: usize): void {
  if (parent.cell === TESTS_LIST) changetype<ListTest>(parent.test as usize).left = children;
  else parent.left = children;
}

/** A pair of leaves that each hold one of the first this many classes is stored once for the whole tree. */
const SHARED_CLASSES: u64 = 16;
export const PACKING_BYTES = (64 + SHARED_CLASSES * SHARED_CLASSES * 4) as i32;

/** Spoils `tree`. */
export function packTree(
  tree: TreeArrays,
  layout: RowLayout,
  votesHard: bool,
  packed: PackedTree,
  scratch: usize,
): void {
  const nodes = changetype<Records<PackedNode>>(packed.root);
  memory.fill(scratch, 0, PACKING_BYTES as usize);
  const packer = changetype<Packer>(scratch);
  const sharedPairs = changetype<Span<usize>>(scratch + 64);
  const hasClasses = tree.values.length === 0;
  packer.tree = tree;
  packer.layout = layout;
  packer.votesHard = votesHard;
  packer.extras = changetype<usize>(nodes[tree.childCounts.length]);
  packNode(packer, 0, nodes[0]);
  let count = 1;
  for (let split = 0; split < tree.features.length; split++) {
    const left = nodes[count];
    const right = nodes[count + 1];
    let children = changetype<usize>(left);
    packNode(packer, split * 2 + 1, left);
    packNode(packer, split * 2 + 2, right);
    if (hasClasses && (left.cell | right.cell) === 0 && (left.test | right.test) < SHARED_CLASSES) {
      const pair = (left.test * SHARED_CLASSES + right.test) as i32;
      if (sharedPairs[pair] === 0) sharedPairs[pair] = children;
      children = sharedPairs[pair];
    }
    if (children === changetype<usize>(left)) count += 2;
    link(changetype<PackedNode>(tree.features.items[split]), children);
  }
  packed.bytes = changetype<usize>(nodes[count]) - changetype<usize>(nodes);
}
