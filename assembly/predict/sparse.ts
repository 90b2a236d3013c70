// Takes sparse rows through a forest that is sliced whole, and walks them through any other. The key of 0 is 0, so for a
// walk only the filled cells are written, and then erased.

import { Column } from '../columns/column';
import { SparseRows } from '../columns/sparse-rows';
import { Records, Span } from '../core/span';
import { Batch, openBatch } from './batch';
import { LOWEST_KEY, writeCells } from './cells';
import { Forest } from './forest';
import { predictionScratchBytes, slicedCycles } from './predict';
import { openSparseTests, sparseTestsBytes } from './sliced/sparse-tests';
import { slicedScratchBytes, voteSliced } from './sliced/vote';
import { voteRows } from './vote';

function hasMissing(values: Span<f64>, start: i32, end: i32): bool {
  for (let cell = start; cell < end; cell++) if (isNaN<f64>(values[cell])) return true;
  return false;
}

function writeRows(forest: Forest, batch: Batch, rows: SparseRows, first: i32, end: i32, erases: bool): void {
  for (let row = first, cells = batch.cells; row < end; row++, cells += forest.rowBytes(batch.secondRun !== 0)) {
    store<i64>(cells, erases ? 0 : LOWEST_KEY);
    for (let cell = rows.starts[row], last = rows.starts[row + 1]; cell < last; cell++) {
      const feature = rows.features[cell];
      if (erases) {
        store<i64>(cells + forest.cellOf(feature), 0);
        store<i64>(cells + forest.cellOf(feature) + batch.secondRun, 0);
      } else writeCells(forest, feature, rows.values.from(cell), 1, cells, batch.secondRun);
    }
  }
}

/** For up to `rowCount` rows, of which `batchRows` walk at once. */
export function sparseScratchBytes(forest: Forest, rowCount: i32, batchRows: i32): f64 {
  const walkBytes = predictionScratchBytes(forest, batchRows, true);
  if (slicedCycles(forest, rowCount, false) === 0) return walkBytes;
  return max(walkBytes, (sparseTestsBytes(forest) as f64) + slicedScratchBytes(forest, rowCount));
}

/** As `predictRows`, for a forest of numeric features. */
export function predictSparseRows(
  forest: Forest,
  rows: SparseRows,
  firstRow: i32,
  endRow: i32,
  batchRows: i32,
  totals: Span<f64>,
  scratch: usize,
): void {
  if (slicedCycles(forest, endRow - firstRow, false) !== 0) {
    const tests = changetype<Records<Column>>(openSparseTests(forest, rows, scratch));
    voteSliced(forest, tests, true, firstRow, endRow - firstRow, totals, scratch + sparseTestsBytes(forest));
    return;
  }
  const batch = openBatch(scratch);
  batch.secondRun = hasMissing(rows.values, rows.starts[firstRow], rows.starts[endRow]) ? forest.secondRun : 0;
  memory.fill(batch.cells, 0, forest.rowBytes(batch.secondRun !== 0) * batchRows);
  for (let first = firstRow; first < endRow; first += batchRows) {
    const end = min(first + batchRows, endRow);
    writeRows(forest, batch, rows, first, end, false);
    voteRows(
      forest,
      batch,
      first,
      end - first,
      changetype<Span<Span<u8>>>(0),
      totals.from((first - firstRow) * forest.totalsPerRow),
    );
    writeRows(forest, batch, rows, first, end, true);
  }
}
