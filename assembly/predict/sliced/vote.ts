// Adds the answers of a bit-sliced forest to the totals of rows. Each row meets the trees in order, as in a walk.

import { Column } from '../../columns/column';
import { Records, Span } from '../../core/span';
import { BATCH_BYTES, fillCells, openBatch } from '../batch';
import { Forest } from '../forest';
import { countVotes } from '../leaves';
import { Block, blockBytes, openBlock, TREES_AT_ONCE } from './block';
import { voteFromExits } from './exits';
import { BLOCK_ROWS, PIECE_LEAVES, PIECE_STEP, SlicedForest, SlicedTree } from './forest';
import { addLeafValues, copyLevels, countBoundaries, maskBoundaries, transposePlanes } from './leaves';
import { maskSparseRows, SparseTests } from './sparse-tests';
import { maskFeature, maskSecondRun } from './tests';

/** Writes a byte for each row of a block. The pieces of a tree must be asked for in order. */
function findLeaves(block: Block, tree: SlicedTree, firstLeaf: i32, count: i32, leaves: usize): void {
  if (tree.forkCount === 0) copyLevels(block, tree);
  else {
    if (firstLeaf === 0) maskBoundaries(block, tree);
    countBoundaries(block, firstLeaf, min(tree.splitCount - firstLeaf, PIECE_LEAVES - 1));
  }
  transposePlanes(block.planes, count, leaves);
}

/** Adds the trees of one output, which start with `firstTree`, to the sums of a block. */
export function sumTrees(forest: Forest, firstTree: i32, block: Block, count: i32, sums: Span<f64>): void {
  let waiting = 0;
  for (let index = firstTree; index < forest.treeCount; index += forest.treesPerRound) {
    const tree = forest.sliced.trees[index];
    for (let leaf = 0, values = tree.values; ; leaf += PIECE_STEP, values = values.from(PIECE_LEAVES)) {
      findLeaves(block, tree, leaf, count, block.leaves + waiting * BLOCK_ROWS);
      block.leafValues[waiting] = values;
      waiting = (waiting + 1) % TREES_AT_ONCE;
      if (waiting === 0) addLeafValues(block, count, sums);
      if (tree.splitCount - leaf < PIECE_LEAVES) break;
    }
  }
  if (waiting === 0) return;
  while (waiting < TREES_AT_ONCE) block.leafValues[waiting++] = block.zeros;
  addLeafValues(block, count, sums);
}

/** Here and below, `columns` are `SparseTests` if `areSparse`. Such rows must not need to walk. */
export function maskTests(
  forest: Forest,
  block: Block,
  columns: Records<Column>,
  areSparse: bool,
  firstRow: i32,
  count: i32,
): void {
  const sliced = forest.sliced;
  for (let index = 0; index < count + 3; index++) block.rows[index] = firstRow + min(index, count - 1);
  let hasMissing = areSparse && maskSparseRows(sliced, block, changetype<SparseTests>(columns), firstRow, count);
  for (let index = 0; !areSparse && index < sliced.featureCount; index++) {
    const tested = sliced.features[index];
    if (maskFeature(block, tested, columns[tested.feature], forest.categoryCounts[tested.feature], count)) {
      hasMissing = true;
    }
  }
  if (hasMissing) maskSecondRun(sliced, block);
  block.offsetMask = hasMissing ? -1 : ~sliced.secondRun;
}

export function sumBlock(forest: Forest, block: Block, count: i32, totals: Span<f64>): void {
  const width = forest.totalsPerRow;
  const sums = block.values.items;
  for (let firstTree = 0; firstTree < forest.treesPerRound; firstTree++) {
    const own = totals.from(forest.outputOf(firstTree));
    for (let row = 0; row < count; row++) sums[row] = own[row * width];
    sumTrees(forest, firstTree, block, count, sums);
    for (let row = 0; row < count; row++) own[row * width] = sums[row];
  }
}

/**
 * A walk takes one tree at a time over all the rows, so that the tree stays in the cache. Where no row walks, it is the
 * rows' totals that should.
 */
function countRowsAtOnce(sliced: SlicedForest, rowCount: i32): i32 {
  return sliced.isWhole ? BLOCK_ROWS : rowCount;
}

/** The room for the exits of some rows from one tree. The odd line keeps those of many trees out of one cache set. */
function exitBytes(rowCount: i32): usize {
  return ((rowCount + 127) & ~127) + 64;
}

export function slicedScratchBytes(forest: Forest, rowCount: i32): f64 {
  const sliced = forest.sliced;
  if (sliced.isSummed) return blockBytes(sliced);
  const batchBytes = (BATCH_BYTES as f64) + (sliced.isWhole ? 0 : (forest.rowBytes(true) as f64) * rowCount);
  return (exitBytes(countRowsAtOnce(sliced, rowCount)) as f64) * forest.treeCount + max(blockBytes(sliced), batchBytes);
}

/** Finds where some rows leave each tree's sliced form, and then takes them on from there. */
function voteByExits(
  forest: Forest,
  columns: Records<Column>,
  areSparse: bool,
  firstRow: i32,
  rowCount: i32,
  totals: Span<f64>,
  exits: usize,
): void {
  const sliced = forest.sliced;
  const stride = exitBytes(rowCount);
  const spare = exits + stride * forest.treeCount;
  const block = openBlock(sliced, spare);
  for (let start = 0; start < rowCount; start += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rowCount - start);
    maskTests(forest, block, columns, areSparse, firstRow + start, count);
    for (let tree = 0; tree < forest.treeCount; tree++)
      findLeaves(block, sliced.trees[tree], 0, count, exits + stride * tree + start);
  }
  const batch = openBatch(spare);
  batch.skipsRows = false;
  if (!sliced.isWhole) fillCells(forest, batch, columns, changetype<Span<i32>>(0), firstRow, rowCount);
  for (let tree = 0; tree < forest.treeCount; tree++)
    voteFromExits(forest, tree, batch, exits + stride * tree, rowCount, totals);
}

export function voteSliced(
  forest: Forest,
  columns: Records<Column>,
  areSparse: bool,
  firstRow: i32,
  rowCount: i32,
  totals: Span<f64>,
  scratch: usize,
): void {
  const sliced = forest.sliced;
  const block = openBlock(sliced, scratch);
  const step = countRowsAtOnce(sliced, rowCount);
  countVotes(forest, rowCount, totals);
  for (let start = 0; start < rowCount; start += step) {
    const count = min(step, rowCount - start);
    const own = totals.from(start * forest.totalsPerRow);
    if (sliced.isSummed) {
      maskTests(forest, block, columns, areSparse, firstRow + start, count);
      sumBlock(forest, block, count, own);
    } else voteByExits(forest, columns, areSparse, firstRow + start, count, own, scratch);
  }
}
