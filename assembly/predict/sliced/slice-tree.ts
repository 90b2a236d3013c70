// The first step from packed trees to bit-sliced ones: numbers each tree's leaves, and lists the distinct tests.

import { sortScratchBytes } from '../../columns/sort-rows';
import { openAllocator } from '../../core/allocator';
import { Records, Span } from '../../core/span';
import { TreeArrays } from '../../tree/arrays';
import { CELL_BYTES } from '../cells';
import { FOREST_BYTES, Forest } from '../forest';
import { cellOfNode, PackedNode } from '../route';
import { listCrown, listWholeTree, NodeList, Traffic } from './crown';
import {
  FIRST_BOUNDARY,
  Fork,
  Level,
  MASK_BYTES,
  MOST_SUMMED_LEAVES,
  PIECE_LEAVES,
  PIECE_STEP,
  SlicedForest,
  SlicedTree,
  TestedFeature,
  WALKS_ON,
} from './forest';
import { MOST_CELLS_PER_THRESHOLD } from './grid';

/** The masks of more tests would not stay in the cache. */
const MOST_TESTS = 0xffff;
const MOST_NODES = MOST_SUMMED_LEAVES * 2 + 2;

@unmanaged
export class Slicer extends NodeList {
  forest: Forest;
  sliced: SlicedForest;
  /** Where the sliced form ends so far. */
  end: usize;
  /** The first split that has each distinct test, and a hash table of their places in this list, from 1. */
  tests: Span<PackedNode>;
  testCount: i32;
  slots: Span<u16>;
  slotShift: u64;
  /** By listed node: its first leaf, and the boundary after it. */
  firstLeaves: Span<i32>;
  ends: Span<i32>;
  /** The fork whose child the node is, or 0 if it starts one. */
  parents: Span<Fork>;
  /** The most splits of a crown, or 0 to take whole trees. */
  crownSplits: i32;
  /** Room for `finishSlicing`. */
  spare: usize;

  /** Takes room in the sliced form. */
  take(bytes: usize): usize {
    const start = this.end;
    this.end += (bytes + 7) & ~7;
    return start;
  }
}

/** An upper bound. `codeCount` is the length of all the lists of categories. */
export function slicedBytes(treeCount: f64, splitCount: f64, codeCount: f64, featureCount: f64): f64 {
  const testBytes = min(splitCount, MOST_TESTS) * (8 + MOST_CELLS_PER_THRESHOLD * 2);
  const featureBytes = featureCount * (offsetof<TestedFeature>() + 16);
  return FOREST_BYTES + 256 + treeCount * 40 + splitCount * 33 + testBytes + codeCount * 4 + featureBytes;
}

export function slicerBytes(splitCount: f64, featureCount: f64, mostNodes: f64): f64 {
  const testCount = min(splitCount, MOST_TESTS);
  return (
    4096 +
    MOST_NODES * 24 +
    mostNodes * offsetof<Traffic>() +
    testCount * 32 +
    sortScratchBytes(testCount as i32) +
    featureCount * 4
  );
}

/** The output starts with a copy of `packed`, which is the one that gets the sliced form. */
export function openSlicer(
  packed: Forest,
  splitCount: i32,
  crownSplits: i32,
  mostNodes: i32,
  output: usize,
  scratch: usize,
): Slicer {
  const forest = changetype<Forest>(output);
  memory.copy(output, changetype<usize>(packed), FOREST_BYTES);
  const allocator = openAllocator(scratch);
  const slicer = allocator.records<Slicer>(1)[0];
  const mostTests = min(splitCount, MOST_TESTS);
  const slotBits = 33 - clz(mostTests);
  slicer.forest = forest;
  slicer.end = output + FOREST_BYTES;
  slicer.tests = allocator.span<PackedNode>(mostTests);
  slicer.testCount = 0;
  slicer.crownSplits = crownSplits;
  slicer.savedSteps = 0;
  slicer.numbers = allocator.span<i32>(MOST_NODES);
  slicer.traffic = allocator.records<Traffic>(mostNodes);
  slicer.slots = allocator.span<u16>(((1 as i32) << slotBits) as f64);
  slicer.slotShift = 64 - slotBits;
  slicer.nodes = allocator.span<PackedNode>(MOST_NODES);
  slicer.leafCounts = allocator.span<i32>(MOST_NODES);
  slicer.firstLeaves = allocator.span<i32>(MOST_NODES);
  slicer.ends = allocator.span<i32>(MOST_NODES);
  slicer.parents = allocator.span<Fork>(MOST_NODES);
  slicer.spare = allocator.bytes(0);
  memory.fill(slicer.slots.address, 0, 2 << slotBits);
  const sliced = changetype<SlicedForest>(slicer.take(offsetof<SlicedForest>()));
  sliced.trees = changetype<Records<SlicedTree>>(slicer.take(forest.treeCount * offsetof<SlicedTree>()));
  sliced.mostLeaves = 1;
  sliced.isWhole = crownSplits === 0;
  sliced.isSummed = sliced.isWhole && forest.hasValues;
  sliced.areAllSymmetric = sliced.isSummed && forest.isBoosted;
  slicer.sliced = sliced;
  return slicer;
}

export function featureOf(forest: Forest, node: PackedNode): i32 {
  return (cellOfNode(node) & ~forest.secondRun) / CELL_BYTES - 1;
}

/** Gives twice the place of a split's test, plus 1 if missing numbers go right. */
function findTest(slicer: Slicer, node: PackedNode): u32 {
  const secondRun = slicer.forest.secondRun;
  const cell = node.cell & ~secondRun;
  const test = node.test;
  const slots = slicer.slots;
  const shift = slicer.slotShift;
  let slot = (((test ^ (test >> 29) ^ cell) * 0x9e3779b97f4a7c15) >> shift) as i32;
  for (; slots[slot] !== 0; slot = (slot + 1) & ((u64.MAX_VALUE >> shift) as i32)) {
    const known = slicer.tests[slots[slot] - 1];
    if (known.test === test && (known.cell & ~secondRun) === cell) break;
  }
  if (slots[slot] === 0) {
    slicer.tests[slicer.testCount++] = node;
    slots[slot] = slicer.testCount as u16;
  }
  return ((slots[slot] as u32) - 1) * 2 + u32(cell !== node.cell);
}

function isSymmetric(forest: Forest, nodes: Span<PackedNode>, splitCount: i32): bool {
  if (splitCount >= PIECE_LEAVES || (splitCount & (splitCount + 1)) !== 0) return false;
  for (let index = 0; index < splitCount; index++) {
    const node = nodes[index];
    // A level starts one before a power of two.
    if ((index & (index + 1)) === 0) {
      if (node.cell === 0 || forest.categoryCounts[featureOf(forest, node)] > 0) return false;
    } else if (node.test !== nodes[index - 1].test || node.cell !== nodes[index - 1].cell) return false;
  }
  return true;
}

function sliceLevels(slicer: Slicer, tree: SlicedTree, leafCount: i32): void {
  tree.levelCount = ctz(leafCount);
  const levels = changetype<Records<Level>>(slicer.take(tree.levelCount * offsetof<Level>()));
  tree.levels = levels;
  for (let level = 0; level < tree.levelCount; level++) {
    const node = slicer.nodes[(1 << level) - 1];
    levels[level].test = findTest(slicer, node);
    levels[level].side = featureOf(slicer.forest, node) * 2 + (levels[level].test & 1);
  }
  for (let leaf = 0; leaf < leafCount; leaf++) {
    tree.values[leaf] = reinterpret<f64>(slicer.nodes[leafCount - 1 + leaf].test);
  }
}

function boundaryBefore(leaf: i32): u16 {
  return ((FIRST_BOUNDARY + leaf) * (MASK_BYTES / 8)) as u16;
}

function sliceSplits(slicer: Slicer, tree: SlicedTree, pieceCount: i32): void {
  const nodes = slicer.nodes;
  const leafCounts = slicer.leafCounts;
  const firstLeaves = slicer.firstLeaves;
  const ends = slicer.ends;
  const parents = slicer.parents;
  const nodeCount = tree.splitCount * 2 + 1;
  for (let node = nodeCount - 1, left = nodeCount - 2; node >= 0; node--) {
    const isSplit = leafCounts[node] === 0;
    leafCounts[node] = select<i32>(leafCounts[left] + leafCounts[left + 1], 1, isSplit);
    left -= i32(isSplit) << 1;
  }
  for (let piece = 1; piece < pieceCount; piece++) tree.values.setVector(piece * PIECE_LEAVES - 1, f64x2.splat(0));
  firstLeaves[0] = 0;
  ends[0] = 0;
  parents[0] = changetype<Fork>(0);
  tree.forks = changetype<Records<Fork>>(slicer.end);
  for (let node = 0, left = 1; node < nodeCount; node++) {
    const first = firstLeaves[node];
    if (leafCounts[node] === 1) {
      const leaf = nodes[node];
      const piece = min((first - 1) / PIECE_STEP, pieceCount - 1);
      if (slicer.sliced.isSummed)
        tree.values[first + piece * (PIECE_LEAVES - PIECE_STEP)] = reinterpret<f64>(leaf.test);
      else changetype<Span<usize>>(tree.values)[first] = changetype<usize>(leaf) + WALKS_ON * u32(leaf.cell !== 0);
      continue;
    }
    const middle = first + leafCounts[left];
    const test = findTest(slicer, nodes[node]);
    const parent = parents[node];
    let fork = changetype<Fork>(0);
    if (changetype<usize>(parent) === 0) {
      fork = tree.forks[tree.forkCount++];
      fork.test = fork.leftTest = fork.rightTest = test;
      fork.first = boundaryBefore(first);
      fork.end = ends[node] as u16;
      fork.middle = boundaryBefore(middle);
      fork.rightMiddle = fork.leftMiddle = boundaryBefore(tree.splitCount + 1);
    } else if (node & 1) {
      parent.leftTest = test;
      parent.leftMiddle = boundaryBefore(middle);
    } else {
      parent.rightTest = test;
      parent.rightMiddle = boundaryBefore(middle);
    }
    firstLeaves[left] = first;
    ends[left] = boundaryBefore(middle);
    parents[left++] = fork;
    firstLeaves[left] = middle;
    ends[left] = ends[node];
    parents[left++] = fork;
  }
  slicer.take(tree.forkCount * offsetof<Fork>());
}

/** Returns false if the forest has too many tests. Each test is left as `findTest` gives it. A crown needs `arrays`. */
export function sliceTree(slicer: Slicer, index: i32, arrays: TreeArrays): bool {
  const sliced = slicer.sliced;
  const tree = sliced.trees[index];
  const root = slicer.forest.trees[index].root;
  const splitCount = sliced.isWhole ? listWholeTree(slicer, root) : listCrown(slicer, root, arrays, slicer.crownSplits);
  if (slicer.testCount + splitCount > MOST_TESTS) return false;
  const pieceCount = max(0, splitCount - 2) / PIECE_STEP + 1;
  const valueCount = splitCount + 1 + (pieceCount - 1) * (PIECE_LEAVES - PIECE_STEP);
  tree.splitCount = splitCount;
  tree.values = changetype<Span<f64>>(slicer.take(valueCount << 3));
  tree.forkCount = 0;
  tree.levelCount = 0;
  if (sliced.isSummed && isSymmetric(slicer.forest, slicer.nodes, splitCount))
    sliceLevels(slicer, tree, splitCount + 1);
  else {
    sliceSplits(slicer, tree, pieceCount);
    sliced.areAllSymmetric = false;
    sliced.mostLeaves = max(sliced.mostLeaves, splitCount + 1);
  }
  return true;
}
