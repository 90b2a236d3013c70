// Adds up the leaves that rows reach. Every row meets the trees in order, so sums never depend on how rows are batched.

import { Column } from '../columns/column';
import { gatherValues, Values } from '../columns/gather';
import { Carver } from '../core/carver';
import { Records, Span } from '../core/span';
import { ClassShare } from './pack';
import { PackedNode, toCell } from './route';
import { Walker, walkToLeaves } from './walk';

const WALKERS = 256;

@unmanaged
export class Forest {
  roots: Span<PackedNode>;
  treeCount: i32;
  featureCount: i32;
  /** 0 for regression. */
  classCount: i32;
  /** For each feature, 0 if it is numeric. */
  categoryCounts: Span<i32>;

  @inline
  get rowBytes(): usize {
    return ((this.featureCount + 1) as usize) << 3;
  }

  /** A row's totals are one for each class, or one for regression, and then the count of trees that voted. */
  @inline
  get totalsPerRow(): i32 {
    return max(this.classCount, 1) + 1;
  }
}

@unmanaged
class Batch {
  walkers: Records<Walker>;
  leaves: Span<PackedNode>;
  /** The row of each walker. */
  rows: Span<i32>;
  values: Values;
  cells: usize;
  onNumbers: bool;
}

/** Enough for a `Forest`. */
export const FOREST_BYTES = 32;

export function describeForest(
  forest: Forest,
  roots: Span<PackedNode>,
  treeCount: i32,
  featureCount: i32,
  classCount: i32,
  categoryCounts: Span<i32>,
): void {
  forest.roots = roots;
  forest.treeCount = treeCount;
  forest.featureCount = featureCount;
  forest.classCount = classCount;
  forest.categoryCounts = categoryCounts;
}

export function predictionScratchBytes(featureCount: i32, rowCount: i32): f64 {
  return 2048 + WALKERS * 28 + ((featureCount + 1) as f64) * 8 * rowCount;
}

function openBatch(scratch: usize): Batch {
  const carver = changetype<Carver>(scratch);
  carver.end = (scratch as f64) + 64;
  const batch = carver.records<Batch>(1)[0];
  batch.walkers = carver.records<Walker>(WALKERS);
  batch.leaves = carver.span<PackedNode>(WALKERS);
  batch.rows = carver.span<i32>(WALKERS);
  batch.values = carver.records<Values>(1)[0];
  batch.values.items = carver.span<f64>(WALKERS);
  batch.cells = carver.bytes(0);
  batch.onNumbers = true;
  return batch;
}

/** Turns columns into rows of cells, a few rows at a time so that those being written stay in the cache. */
function fillCells(forest: Forest, batch: Batch, columns: Records<Column>, firstRow: i32, rowCount: i32): void {
  const rowBytes = forest.rowBytes;
  const values = batch.values.items;
  for (let start = 0; start < rowCount; start += WALKERS / 2) {
    const count = min(WALKERS / 2, rowCount - start);
    const firstCell = batch.cells + (start as usize) * rowBytes;
    for (let index = 0; index < count + 3; index++) batch.rows[index] = firstRow + start + min(index, count - 1);
    for (let index = 0; index < count; index++) store<u64>(firstCell + (index as usize) * rowBytes, 0);
    for (let feature = 0; feature < forest.featureCount; feature++) {
      const isCategory = forest.categoryCounts[feature] > 0;
      gatherValues(columns[feature], batch.rows, count, batch.values);
      if (isCategory || batch.values.anyMissing !== 0) batch.onNumbers = false;
      let cell = firstCell + ((feature + 1) << 3);
      for (let index = 0; index < count; index++, cell += rowBytes) store<u64>(cell, toCell(values[index], isCategory));
    }
  }
}

function addWalker(batch: Batch, index: i32, root: PackedNode, row: i32, rowBytes: usize): void {
  const walker = batch.walkers[index];
  walker.node = root;
  walker.row = batch.cells + (row as usize) * rowBytes;
  walker.arrival = batch.leaves.addressOf(index);
  batch.rows[index] = row;
}

function walkAndVote(forest: Forest, batch: Batch, count: i32, totals: Span<f64>): void {
  walkToLeaves(batch.walkers, count, batch.onNumbers);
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
  const rowBytes = forest.rowBytes;
  let count = 0;
  for (let tree = 0; tree < forest.treeCount; tree++) {
    const root = forest.roots[tree];
    for (let row = 0; row < rowCount; row++) {
      inline.always(addWalker(batch, count, root, row, rowBytes));
      const place = firstRow + row;
      count += inBag.address === 0 ? 1 : ~((inBag[tree][place >> 3] as i32) >> (place & 7)) & 1;
      if (count < WALKERS) continue;
      walkAndVote(forest, batch, count, totals);
      count = 0;
    }
  }
  walkAndVote(forest, batch, count, totals);
}

/** Adds to `totals`, which start at `firstRow`. With `inBag`, one bit set per tree, a tree skips the rows that it drew. */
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
  fillCells(forest, batch, columns, firstRow, rowCount);
  voteRows(forest, batch, firstRow, rowCount, inBag, totals);
}

/** Sets `totals` for one row, given as one float for each feature. */
export function predictRow(forest: Forest, values: Span<f64>, totals: Span<f64>, scratch: usize): void {
  const batch = openBatch(scratch);
  const cells = changetype<Span<u64>>(batch.cells);
  cells[0] = 0;
  for (let feature = 0; feature < forest.featureCount; feature++) {
    const isCategory = forest.categoryCounts[feature] > 0;
    cells[feature + 1] = toCell(values[feature], isCategory);
    if (isCategory || cells[feature + 1] === 0) batch.onNumbers = false;
  }
  for (let index = 0; index < forest.totalsPerRow; index++) totals[index] = 0;
  voteRows(forest, batch, 0, 1, changetype<Span<Span<u8>>>(0), totals);
}
