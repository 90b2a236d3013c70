// What one prediction job works in: its rows as cells, and the walkers that carry them through trees.

import { Column } from '../columns/column';
import { Values } from '../columns/gather';
import { openAllocator } from '../core/allocator';
import { Records, Span } from '../core/span';
import { LOWEST_KEY, writeCells } from './cells';
import { Forest } from './forest';
import { ClassShare } from './pack';
import { readValues } from './read-values';
import { PackedNode, TESTS_LIST } from './route';
import { FIRST_STEPS, WALK_BYTES, WALKERS, walkToLeaves } from './walk';

/** A tree or a run of rows with more bytes than this for each walker is not prefetched: most of it is never read. */
const BYTES_WARMED_PER_WALKER: usize = 768;

/** Trees of fewer nodes than a full one of this depth are likely to be full, and a walk through them is cut short. */
const SHALLOW_DEPTH = 5;

export const BATCH_BYTES = 2048 + WALK_BYTES + WALKERS * 20;

@unmanaged
export class Batch {
  walk: usize;
  leaves: Span<PackedNode>;
  /** For each walker, the place of its row's totals, and its row's cells. */
  rows: Span<i32>;
  rowCells: Span<usize>;
  values: Values;
  /** The shares 0, 1 and 0, spaced as a leaf's are. */
  pureShares: Records<ClassShare>;
  cells: usize;
  /** The forest's `secondRun` if a number is missing in these rows, and otherwise 0. */
  secondRun: u32;
  touched: i32;
  /** Votes must then be counted one by one. */
  skipsRows: bool;
}

export function openBatch(scratch: usize): Batch {
  const allocator = openAllocator(scratch);
  const batch = allocator.records<Batch>(1)[0];
  batch.walk = allocator.bytes(WALK_BYTES);
  batch.rowCells = allocator.span<usize>(WALKERS);
  batch.leaves = allocator.span<PackedNode>(WALKERS);
  batch.rows = allocator.span<i32>(WALKERS);
  if (!isDefined(COMPACT)) {
    batch.values = allocator.records<Values>(1)[0];
    batch.values.items = allocator.span<f64>(WALKERS);
    batch.pureShares = allocator.records<ClassShare>(3);
    for (let index = 0; index < 3; index++) batch.pureShares[index].share = index & 1;
  }
  batch.cells = allocator.bytes(0);
  batch.secondRun = 0;
  return batch;
}

/**
 * Turns columns into rows of cells, a few rows at a time so that those being written stay in the cache. Gives up, and
 * returns false, on a missing number that the rows have no second run for.
 */
function tryToFillCells(
  forest: Forest,
  batch: Batch,
  columns: Records<Column>,
  listed: Span<i32>,
  firstRow: i32,
  rowCount: i32,
): bool {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  for (let start = 0; start < rowCount; start += WALKERS / 2) {
    const count = min(WALKERS / 2, rowCount - start);
    const cells = batch.cells + (start as usize) * rowBytes;
    for (let index = 0; index < count + 3; index++) {
      const place = firstRow + start + min(index, count - 1);
      batch.rows[index] = listed.address === 0 ? place : listed[place];
    }
    for (let index = 0; index < count; index++) store<u64>(cells + (index as usize) * rowBytes, LOWEST_KEY);
    for (let feature = 0; feature < forest.featureCount; feature++) {
      const hasMissing = readValues(columns[feature], batch.rows, count, listed.address === 0, batch.values);
      if (hasMissing && batch.secondRun === 0) return false;
      writeCells(forest, feature, batch.values.items, count, cells, batch.secondRun);
    }
  }
  return true;
}

/** The rows are a range of `listed`, or of the columns if that is 0. */
export function fillCells(
  forest: Forest,
  batch: Batch,
  columns: Records<Column>,
  listed: Span<i32>,
  firstRow: i32,
  rowCount: i32,
): void {
  while (!tryToFillCells(forest, batch, columns, listed, firstRow, rowCount)) batch.secondRun = forest.secondRun;
}

/** Reading from end to end fills the cache far sooner than the walkers' scattered reads would. */
export function warmUp(batch: Batch, start: usize, bytes: usize, walkerCount: i32): void {
  if (bytes / BYTES_WARMED_PER_WALKER >= (walkerCount as usize)) return;
  let bits = 0;
  for (let address = start; address < start + bytes; address += 64) bits |= load<i32>(address);
  // The result is stored only so that the reads are kept.
  batch.touched = bits;
}

/** Clears the flag in a node's cell, and its second run if the rows have none. */
export function offsetMaskOf(forest: Forest, batch: Batch): u32 {
  return ~(TESTS_LIST | (forest.secondRun ^ batch.secondRun));
}

export function walkBatch(forest: Forest, batch: Batch, count: i32): void {
  const offsetMask = offsetMaskOf(forest, batch);
  // The size of a full tree tells its depth.
  const depth = (27 - clz(forest.trees[0].bytes)) as i32;
  const steps = !isDefined(COMPACT) && depth < SHALLOW_DEPTH ? depth : FIRST_STEPS;
  walkToLeaves(batch.walk, count, batch.rowCells, batch.leaves, forest.hasMasks, offsetMask, forest.shuffles, steps);
}
