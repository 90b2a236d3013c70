// Sends rows down the trees. Every row meets the trees in order, so sums never depend on how rows are batched.

import { Span } from '../core/span';
import { Batch, walkBatch, warmUp } from './batch';
import { Forest } from './forest';
import { addLeaves, countVotes } from './leaves';
import { placeFourWalkers, placeWalker, WALKERS } from './walk';

function walkAndVote(forest: Forest, batch: Batch, count: i32, totals: Span<f64>): void {
  if (count === 0) return;
  // Where the walkers run on into the next tree's rows, this size wraps round and nothing is read.
  if (!isDefined(COMPACT)) warmUp(batch, batch.rowCells[0], batch.rowCells[count - 1] - batch.rowCells[0], count);
  walkBatch(forest, batch, count);
  addLeaves(forest, batch, count, totals);
}

/** As `sendRows`, where no row is skipped. */
export function sendEveryRow(
  forest: Forest,
  tree: i32,
  batch: Batch,
  waiting: i32,
  rowCount: i32,
  totals: Span<f64>,
): i32 {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0) as i32;
  const totalsPerRow = forest.totalsPerRow;
  const root = changetype<usize>(forest.trees[tree].root);
  warmUp(batch, root, forest.trees[tree].bytes, rowCount);
  for (let row = 0; row < rowCount; ) {
    const end = min(WALKERS, waiting + rowCount - row);
    const walk = batch.walk;
    const rows = batch.rows;
    const rowCells = batch.rowCells;
    const roots = i32x4.splat(root as i32);
    const four = i32x4.add(i32x4(0, 1, 2, 3), i32x4.splat(row));
    let cells = i32x4.add(i32x4.splat(batch.cells as i32), i32x4.mul(four, i32x4.splat(rowBytes)));
    let places = i32x4.add(i32x4.splat(forest.outputOf(tree)), i32x4.mul(four, i32x4.splat(totalsPerRow)));
    let numbers = i32x4.add(i32x4(0, 1, 2, 3), i32x4.splat(waiting));
    for (let index = waiting; index < end; index += 4) {
      placeFourWalkers(walk, index, roots, cells, numbers);
      rows.setVector(index, places);
      rowCells.setVector(index, cells);
      cells = i32x4.add(cells, i32x4.splat(rowBytes * 4));
      places = i32x4.add(places, i32x4.splat(totalsPerRow * 4));
      numbers = i32x4.add(numbers, i32x4.splat(4));
    }
    row += end - waiting;
    waiting = end % WALKERS;
    if (waiting === 0) walkAndVote(forest, batch, WALKERS, totals);
  }
  return waiting;
}

/**
 * Starts a walker down one tree for each row that is not in `inBag`, and walks whenever the list is full. Returns how
 * many are left waiting for those of the next tree.
 */
export function sendRows(
  forest: Forest,
  tree: i32,
  batch: Batch,
  waiting: i32,
  firstRow: i32,
  rowCount: i32,
  inBag: Span<u8>,
  totals: Span<f64>,
): i32 {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  const walk = batch.walk;
  const rows = batch.rows;
  const rowCells = batch.rowCells;
  const totalsPerRow = forest.totalsPerRow;
  const root = forest.trees[tree].root;
  let cells = batch.cells;
  let total = forest.outputOf(tree);
  warmUp(batch, changetype<usize>(root), forest.trees[tree].bytes, rowCount);
  for (let row = firstRow; row < firstRow + rowCount; row++, cells += rowBytes, total += totalsPerRow) {
    placeWalker(walk, waiting, root, cells, waiting);
    rows[waiting] = total;
    rowCells[waiting] = cells;
    waiting += ~((inBag[row >> 3] as i32) >> (row & 7)) & 1;
    if (waiting < WALKERS) continue;
    walkAndVote(forest, batch, waiting, totals);
    waiting = 0;
  }
  return waiting;
}

/** One tree at a time over all the rows, so that the tree stays in the cache. */
export function voteRows(
  forest: Forest,
  batch: Batch,
  firstRow: i32,
  rowCount: i32,
  inBag: Span<Span<u8>>,
  totals: Span<f64>,
): void {
  let waiting = 0;
  batch.skipsRows = inBag.address !== 0;
  if (!batch.skipsRows) countVotes(forest, rowCount, totals);
  for (let tree = 0; tree < forest.treeCount; tree++) {
    waiting =
      inBag.address === 0
        ? sendEveryRow(forest, tree, batch, waiting, rowCount, totals)
        : sendRows(forest, tree, batch, waiting, firstRow, rowCount, inBag[tree], totals);
  }
  walkAndVote(forest, batch, waiting, totals);
}

/** One row's walkers go down many trees at once. */
export function voteRow(forest: Forest, batch: Batch, totals: Span<f64>): void {
  const walk = batch.walk;
  const cells = batch.cells;
  const rows = batch.rows;
  const rowCells = batch.rowCells;
  const trees = forest.trees;
  const firstOutput = forest.outputOf(0);
  const outputCount = forest.treesPerRound;
  batch.skipsRows = false;
  if (!forest.isBoosted) totals[forest.totalsPerRow - 1] = forest.treeCount;
  for (let tree = 0, output = 0; tree < forest.treeCount; ) {
    const count = min(WALKERS, forest.treeCount - tree);
    for (let index = 0; index < count; index++) {
      placeWalker(walk, index, trees[tree++].root, cells, index);
      rows[index] = firstOutput + output;
      rowCells[index] = cells;
      if (++output === outputCount) output = 0;
    }
    walkAndVote(forest, batch, count, totals);
  }
}
