// Lists the nodes of a packed tree that get the bit-sliced form: all of a small tree, or the crown of a large one.
// A crown is a tree's busiest splits. They are few, and yet a row takes about half of its steps there.

import { Records, Span } from '../../core/span';
import { TreeArrays } from '../../tree/arrays';
import { ListTest, PackedNode, TESTS_LIST } from '../route';

/** For a smaller share of the training rows, a split costs more in the crown than in a walk. */
const LEAST_SHARE: f32 = 1.0 / 256;
const SHARE_STEP: f32 = 1.125;

@unmanaged
export class Traffic {
  /** The training rows that reached a node. */
  rows: f32;
  /** The number of its first child, or 0 for a leaf. */
  left: i32;
}

/** The listed nodes are in breadth-first order, and each one's `leafCounts` is 1 if it ends the list and otherwise 0. */
@unmanaged
export class NodeList {
  nodes: Span<PackedNode>;
  leafCounts: Span<i32>;
  /** Each listed node's number in its whole tree. */
  numbers: Span<i32>;
  /** For every node of the whole tree. */
  traffic: Records<Traffic>;
  /** The steps of a walk that the trees listed so far take the place of. */
  savedSteps: f32;
}

/** Whether a node is a leaf cannot be predicted, so nothing branches on it. */
function measureTraffic(tree: TreeArrays, traffic: Records<Traffic>): void {
  const childCounts = tree.childCounts.items;
  const samples = tree.samples.items;
  for (let node = tree.childCounts.length - 1, left = node - 1, leaf = node >> 1; node >= 0; node--) {
    const isSplit = -(childCounts[node] >> 1);
    const below = reinterpret<i32>(traffic[left].rows + traffic[left + 1].rows);
    const own = reinterpret<i32>(samples[leaf] as f32);
    store<i32>(changetype<usize>(traffic[node]), (below & isSplit) | (own & ~isSplit));
    traffic[node].left = left & isSplit;
    left += isSplit << 1;
    leaf -= isSplit + 1;
  }
}

function listChildren(node: PackedNode, nodes: Span<PackedNode>, count: i32): void {
  const left = node.cell === TESTS_LIST ? changetype<ListTest>(node.test as usize).left : node.left;
  nodes[count] = changetype<PackedNode>(left);
  nodes[count + 1] = changetype<PackedNode>(left + offsetof<PackedNode>());
}

/** Returns the number of splits. */
export function listWholeTree(list: NodeList, root: PackedNode): i32 {
  const nodes = list.nodes;
  let count = 1;
  nodes[0] = root;
  for (let index = 0; index < count; index++) {
    const isSplit = i32(nodes[index].cell !== 0);
    listChildren(nodes[index], nodes, count);
    list.leafCounts[index] = 1 - isSplit;
    count += isSplit << 1;
  }
  list.savedSteps += max(8, 35 - clz(count >> 1)) as f32;
  return count >> 1;
}

/** Lists the numbers of the splits of over `least` rows and of their children. Stops once it has over `most` splits. */
function listBusySplits(list: NodeList, least: f32, most: i32): i32 {
  const numbers = list.numbers;
  let count = 1;
  numbers[0] = 0;
  for (let index = 0; index < count && count >> 1 <= most; index++) {
    const node = list.traffic[numbers[index]];
    const isBusy = i32(node.left > 0) & i32(node.rows > least);
    numbers[count] = node.left;
    numbers[count + 1] = node.left + 1;
    list.leafCounts[index] = 1 - isBusy;
    count += isBusy << 1;
  }
  return count >> 1;
}

/** Returns the number of splits, which is at most `most`. It reads only the tree's `childCounts` and `samples`. */
export function listCrown(list: NodeList, root: PackedNode, tree: TreeArrays, most: i32): i32 {
  const traffic = list.traffic;
  measureTraffic(tree, traffic);
  // A file may hold counts that are too small or too large for a float32.
  const rows = max<f32>(traffic[0].rows, 1);
  let splitCount = most + 1;
  for (let share = LEAST_SHARE; splitCount > most; share *= SHARE_STEP) {
    splitCount = listBusySplits(list, rows * share, most);
  }
  list.nodes[0] = root;
  for (let index = 0, count = 1; count >> 1 < splitCount; index++) {
    if (list.leafCounts[index] === 1) continue;
    listChildren(list.nodes[index], list.nodes, count);
    list.savedSteps += traffic[list.numbers[index]].rows / rows;
    count += 2;
  }
  return splitCount;
}
