// The second step from packed trees to bit-sliced ones: puts the tests in order, and judges whether the form pays.

import { orderRowsByValue } from '../../columns/sort-rows';
import { openAllocator } from '../../core/allocator';
import { Records, Span } from '../../core/span';
import { LOWEST_KEY } from '../cells';
import { ListTest, PackedNode, TESTS_LIST } from '../route';
import { BLOCK_ROWS, MASK_BYTES, PIECE_STEP, SlicedTree, TestedFeature } from './forest';
import { countCells, fitGrid } from './grid';
import { featureOf, Slicer } from './slice-tree';
import { FEW_THRESHOLDS } from './tests';

/** Rough costs in cycles: of making one mask, of reading one cell, of one step of a walk, and of adding a packed leaf. */
const MASK_CYCLES = 10;
const CELL_CYCLES = 4;
const STEP_CYCLES = 5;
const LEAF_CYCLES = 10;

/** The inverse of `keyOfNumber`. */
function thresholdOf(node: PackedNode): f64 {
  return reinterpret<f64>(node.test ^ (((node.test as i64) >> 63) >>> 1));
}

/** Returns the end of the codes. */
function listSetBits(bits: u64, firstCode: i32, codes: Span<i32>): Span<i32> {
  for (; bits !== 0; bits &= bits - 1, codes = codes.from(1)) codes[0] = firstCode + (ctz(bits) as i32);
  return codes;
}

/** Appends one entry of `TestedFeature.lists`. */
function listCategories(slicer: Slicer, node: PackedNode, categoryCount: i32): void {
  const entry = changetype<Span<i32>>(slicer.end);
  let end = entry.from(2);
  if (node.cell !== TESTS_LIST) {
    entry[0] = ((node.test as i32) & 1) - 1;
    end = listSetBits(entry[0] ? node.test ^ LOWEST_KEY : ~node.test, 0, end);
  } else {
    const list = changetype<ListTest>(node.test as usize);
    entry[0] = -list.missingChild;
    memory.copy(end.address, list.codes.address, list.length << 2);
    end = end.from(list.length);
    for (let word = 0; list.length === 0 && word <= categoryCount >> 5; word++) {
      end = listSetBits(list.codes[word], word << 5, end);
    }
  }
  entry[1] = ((end.address - entry.address) >> 2) - 2;
  slicer.end = end.address;
}

/** `tests` are the feature's, in order. Returns the cycles that its masks take. */
function describeTests(slicer: Slicer, tested: TestedFeature, tests: Span<i32>, cells: Span<i32>): f64 {
  const count = tested.testCount;
  const categoryCount = slicer.forest.categoryCounts[tested.feature];
  const start = slicer.end;
  tested.lists = changetype<Span<i32>>(categoryCount > 0 ? start : 0);
  if (categoryCount > 0) {
    for (let index = 0; index < count; index++) listCategories(slicer, slicer.tests[tests[index]], categoryCount);
    slicer.sliced.mostCategories = max(slicer.sliced.mostCategories, categoryCount);
    slicer.end = (slicer.end + 7) & ~7;
    return ((count + categoryCount) * MASK_CYCLES + (slicer.end - start)) as f64;
  }
  tested.thresholds = changetype<Span<f64>>(slicer.take(count << 3));
  for (let index = 0; index < count; index++) tested.thresholds[index] = thresholdOf(slicer.tests[tests[index]]);
  if (count > FEW_THRESHOLDS) {
    tested.firstBins = changetype<Span<u16>>(slicer.take(countCells(count) * 2));
    fitGrid(tested, tested.thresholds, count, cells);
  }
  return count * MASK_CYCLES;
}

function maskOf(test: u32, masks: Span<i32>, secondRun: u32): u32 {
  return masks[test >> 1] | (secondRun & -(test & 1));
}

/** `masks` has the offset of each distinct test's. */
function pointAtMasks(tree: SlicedTree, masks: Span<i32>, secondRun: u32): void {
  for (let index = 0; index < tree.forkCount; index++) {
    const fork = tree.forks[index];
    fork.test = maskOf(fork.test, masks, secondRun);
    fork.leftTest = maskOf(fork.leftTest, masks, secondRun);
    fork.rightTest = maskOf(fork.rightTest, masks, secondRun);
  }
  for (let index = 0; index < tree.levelCount; index++) {
    tree.levels[index].test = maskOf(tree.levels[index].test, masks, secondRun);
  }
}

/** Gives the forest its sliced form if that is quicker than a walk, and returns the form's size or else 0. */
export function finishSlicing(slicer: Slicer): usize {
  const forest = slicer.forest;
  const sliced = slicer.sliced;
  const testCount = slicer.testCount;
  const allocator = openAllocator(slicer.spare);
  const nextPlaces = allocator.span<i32>(forest.featureCount);
  const keys = allocator.span<f64>(testCount);
  const byKey = allocator.span<i32>(testCount);
  const ordered = allocator.span<i32>(testCount);
  const spare = allocator.span<u64>(0);

  memory.fill(nextPlaces.address, 0, forest.featureCount << 2);
  sliced.featureCount = 0;
  for (let test = 0; test < testCount; test++) {
    const feature = featureOf(forest, slicer.tests[test]);
    keys[test] = forest.categoryCounts[feature] > 0 ? 0 : thresholdOf(slicer.tests[test]);
    sliced.featureCount += i32(nextPlaces[feature] === 0);
    nextPlaces[feature] += 1;
  }
  sliced.features = changetype<Records<TestedFeature>>(slicer.take(sliced.featureCount * offsetof<TestedFeature>()));
  for (let feature = 0, index = 0, place = 0; feature < forest.featureCount; feature++) {
    if (nextPlaces[feature] === 0) continue;
    const tested = sliced.features[index];
    tested.feature = feature;
    tested.testCount = nextPlaces[feature];
    tested.masks = (place + index++) * MASK_BYTES;
    nextPlaces[feature] = place;
    place += tested.testCount;
  }
  orderRowsByValue(keys, testCount, byKey, spare);
  for (let rank = 0; rank < testCount; rank++) {
    const feature = featureOf(forest, slicer.tests[byKey[rank]]);
    ordered[nextPlaces[feature]] = byKey[rank];
    nextPlaces[feature] += 1;
  }

  const masks = byKey;
  let blockCycles: f64 = 0;
  let rowCycles: f64 = 0;
  sliced.mostCategories = 0;
  for (let index = 0, tests = ordered; index < sliced.featureCount; index++) {
    const tested = sliced.features[index];
    blockCycles += describeTests(slicer, tested, tests, changetype<Span<i32>>(spare));
    for (let test = 0; test < tested.testCount; test++) masks[tests[test]] = tested.masks + (test + 1) * MASK_BYTES;
    tests = tests.from(tested.testCount);
    // Under a crown, a cell is made into masks and then into a key as well.
    rowCycles += CELL_CYCLES + (sliced.isWhole ? 0 : min(tested.testCount, FEW_THRESHOLDS));
  }
  sliced.maskBytes = (testCount + sliced.featureCount) * MASK_BYTES;
  sliced.secondRun = (1 as u32) << (32 - clz(sliced.maskBytes));

  const walkCycles: f64 =
    (sliced.isWhole ? forest.featureCount * CELL_CYCLES : 0) + (slicer.savedSteps as f64) * STEP_CYCLES;
  for (let index = 0; index < forest.treeCount; index++) {
    const tree = sliced.trees[index];
    pointAtMasks(tree, masks, sliced.secondRun);
    blockCycles += (tree.forkCount * 2 + 12) * MASK_CYCLES;
    rowCycles += tree.splitCount / PIECE_STEP + 1;
  }
  if (blockCycles >= (walkCycles - rowCycles) * BLOCK_ROWS) return 0;
  sliced.fewestRows = ((blockCycles / (walkCycles - rowCycles)) as i32) + 2;
  sliced.cyclesPerRow = (rowCycles +
    blockCycles / BLOCK_ROWS +
    (sliced.isSummed ? 0 : forest.treeCount * LEAF_CYCLES)) as i32;
  forest.sliced = sliced;
  return slicer.end - changetype<usize>(forest);
}
