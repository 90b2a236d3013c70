// Adds up the leaves that rows reach. Every row meets the trees in order, so sums never depend on how rows are batched.

import { Column } from '../columns/column';
import { gatherValues, Values } from '../columns/gather';
import { Carver } from '../core/carver';
import { COMPRESSION_BYTES, fillCompressions } from '../core/compress';
import { Records, Span } from '../core/span';
import { ClassShare, PackedTree } from './pack';
import { describeRows, LOWEST_KEY, PackedNode, RowLayout, TESTS_LIST, writeCells } from './route';
import { placeWalker, WALK_BYTES, WALKERS, walkToLeaves } from './walk';

/** Of a tree or of the rows. With more than this for each walker, most of it is never reached. */
const BYTES_WARMED_PER_WALKER: usize = 768;

@unmanaged
export class Forest extends RowLayout {
  trees: Records<PackedTree>;
  treeCount: i32;
  /** 0 for regression. */
  classCount: i32;

  /** For `storeChosen`. The table follows the record. */
  @inline
  get shuffles(): usize {
    return changetype<usize>(this) + 32;
  }

  /** A row's totals are one for each class, or one for regression, and then the count of trees that voted. */
  @inline
  get totalsPerRow(): i32 {
    return max(this.classCount, 1) + 1;
  }
}

@unmanaged
class Batch {
  walk: usize;
  leaves: Span<PackedNode>;
  /** For each walker, its row's number and cells. */
  rows: Span<i32>;
  rowCells: Span<usize>;
  values: Values;
  cells: usize;
  /** That of the forest if a number is missing, and otherwise 0. */
  secondRun: u32;
  touched: i32;
}

export const FOREST_BYTES = 32 + COMPRESSION_BYTES;

export function describeForest(
  forest: Forest,
  trees: Records<PackedTree>,
  treeCount: i32,
  featureCount: i32,
  classCount: i32,
  categoryCounts: Span<i32>,
): void {
  describeRows(forest, featureCount, categoryCounts);
  fillCompressions(changetype<Span<u32>>(forest.shuffles));
  forest.trees = trees;
  forest.treeCount = treeCount;
  forest.classCount = classCount;
}

export function predictionScratchBytes(forest: Forest, rowCount: i32): f64 {
  return 2048 + WALK_BYTES + WALKERS * 20 + (forest.rowBytes(true) as f64) * rowCount;
}

function openBatch(scratch: usize): Batch {
  const carver = changetype<Carver>(scratch);
  carver.end = (scratch as f64) + 64;
  const batch = carver.records<Batch>(1)[0];
  batch.walk = carver.bytes(WALK_BYTES);
  batch.rowCells = carver.span<usize>(WALKERS);
  batch.leaves = carver.span<PackedNode>(WALKERS);
  batch.rows = carver.span<i32>(WALKERS);
  batch.values = carver.records<Values>(1)[0];
  batch.values.items = carver.span<f64>(WALKERS);
  batch.cells = carver.bytes(0);
  batch.secondRun = 0;
  return batch;
}

/**
 * Turns columns into rows of cells, a few rows at a time so that those being written stay in the cache. Gives up, and
 * returns false, on a missing number that the rows have no second run for.
 */
function fillCells(forest: Forest, batch: Batch, columns: Records<Column>, firstRow: i32, rowCount: i32): bool {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  for (let start = 0; start < rowCount; start += WALKERS / 2) {
    const count = min(WALKERS / 2, rowCount - start);
    const cells = batch.cells + (start as usize) * rowBytes;
    for (let index = 0; index < count + 3; index++) batch.rows[index] = firstRow + start + min(index, count - 1);
    for (let index = 0; index < count; index++) store<u64>(cells + (index as usize) * rowBytes, LOWEST_KEY);
    for (let feature = 0; feature < forest.featureCount; feature++) {
      gatherValues(columns[feature], batch.rows, count, batch.values);
      if (batch.values.anyMissing !== 0 && batch.secondRun === 0) return false;
      writeCells(forest, feature, batch.values.items, count, cells, batch.secondRun);
    }
  }
  return true;
}

/** Reading from end to end fills the cache far sooner than the walkers' scattered reads would. */
function warmUp(batch: Batch, start: usize, bytes: usize, walkerCount: i32): void {
  if (bytes / BYTES_WARMED_PER_WALKER >= (walkerCount as usize)) return;
  let bits = 0;
  for (let address = start; address < start + bytes; address += 64) bits |= load<i32>(address);
  // The result is stored only so that the reads are kept.
  batch.touched = bits;
}

function walkAndVote(forest: Forest, batch: Batch, count: i32, totals: Span<f64>): void {
  if (count === 0) return;
  // Where the walkers run on into the next tree's rows, this size wraps round and nothing is read.
  warmUp(batch, batch.rowCells[0], batch.rowCells[count - 1] - batch.rowCells[0], count);
  const offsetMask = ~(TESTS_LIST | (forest.secondRun ^ batch.secondRun));
  walkToLeaves(batch.walk, count, batch.rowCells, batch.leaves, forest.hasMasks, offsetMask, forest.shuffles);
  const totalsPerRow = forest.totalsPerRow;
  const isRegression = forest.classCount === 0;
  for (let index = 0; index < count; index++) {
    const leaf = batch.leaves[index].test;
    const sums = totals.from(batch.rows[index] * totalsPerRow);
    const shareCount = (leaf >> 32) as i32;
    sums[totalsPerRow - 1] += 1;
    if (isRegression) sums[0] += reinterpret<f64>(leaf);
    else if (shareCount === 0) sums[leaf as i32] += 1;
    else {
      const shares = changetype<Records<ClassShare>>(leaf as usize);
      for (let entry = 0; entry < shareCount; entry++) sums[shares[entry].label] += shares[entry].share;
    }
  }
}

/** One tree at a time over all the rows, so that the tree stays in the cache. */
function voteRows(
  forest: Forest,
  batch: Batch,
  firstRow: i32,
  rowCount: i32,
  inBag: Span<Span<u8>>,
  totals: Span<f64>,
): void {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  const walk = batch.walk;
  const rows = batch.rows;
  const rowCells = batch.rowCells;
  const firstCells = batch.cells;
  let count = 0;
  for (let tree = 0; tree < forest.treeCount; tree++) {
    const root = forest.trees[tree].root;
    warmUp(batch, changetype<usize>(root), forest.trees[tree].bytes, rowCount);
    for (let row = 0; row < rowCount; row++) {
      const cells = firstCells + (row as usize) * rowBytes;
      placeWalker(walk, count, root, cells, count);
      rows[count] = row;
      rowCells[count] = cells;
      const place = firstRow + row;
      count += inBag.address === 0 ? 1 : ~((inBag[tree][place >> 3] as i32) >> (place & 7)) & 1;
      if (count < WALKERS) continue;
      walkAndVote(forest, batch, count, totals);
      count = 0;
    }
  }
  walkAndVote(forest, batch, count, totals);
}

/**
 * Adds to `totals`, which start at `firstRow`. With `inBag`, one bit set per tree, a tree skips the rows that it drew.
 */
export function predictRows(
  forest: Forest,
  columns: Records<Column>,
  firstRow: i32,
  rowCount: i32,
  inBag: Span<Span<u8>>,
  totals: Span<f64>,
  scratch: usize,
): void {
  const batch = openBatch(scratch);
  while (!fillCells(forest, batch, columns, firstRow, rowCount)) batch.secondRun = forest.secondRun;
  voteRows(forest, batch, firstRow, rowCount, inBag, totals);
}

/** Sets `totals` for one row, given as one float for each feature. */
export function predictRow(forest: Forest, values: Span<f64>, totals: Span<f64>, scratch: usize): void {
  const batch = openBatch(scratch);
  batch.secondRun = forest.secondRun;
  store<u64>(batch.cells, LOWEST_KEY);
  for (let feature = 0; feature < forest.featureCount; feature++) {
    writeCells(forest, feature, values.from(feature), 1, batch.cells, batch.secondRun);
  }
  for (let index = 0; index < forest.totalsPerRow; index++) totals[index] = 0;
  voteRows(forest, batch, 0, 1, changetype<Span<Span<u8>>>(0), totals);
}
