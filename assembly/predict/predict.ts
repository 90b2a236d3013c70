// Chooses the form of a forest that rows go through: linked, bit-sliced or packed.

import { Column } from '../columns/column';
import { Records, Span } from '../core/span';
import { BATCH_BYTES, fillCells, openBatch } from './batch';
import { LOWEST_KEY, writeCells } from './cells';
import { Forest } from './forest';
import { voteSymmetricRow } from './sliced/one-row';
import { slicedScratchBytes, voteSliced } from './sliced/vote';
import { blendRow, openTrace, traceBytes } from './trace';
import { voteRow, voteRows } from './vote';

/** The bit-sliced form cannot skip rows. */
function isWorthSlicing(forest: Forest, rowCount: i32, skipsRows: bool): bool {
  return !skipsRows && changetype<usize>(forest.sliced) !== 0 && rowCount >= forest.sliced.fewestRows;
}

/** A guess at the processor's cycles for each row, or 0 if these rows will be walked. */
export function slicedCycles(forest: Forest, rowCount: i32, skipsRows: bool): i32 {
  return isWorthSlicing(forest, rowCount, skipsRows) && forest.sliced.isWhole ? forest.sliced.cyclesPerRow : 0;
}

export function predictionScratchBytes(forest: Forest, rowCount: i32, skipsRows: bool): f64 {
  if (forest.isLinked) return traceBytes(forest.linked, forest.classCount);
  if (!isDefined(COMPACT) && isWorthSlicing(forest, rowCount, skipsRows))
    return max(
      slicedScratchBytes(forest, rowCount),
      predictionScratchBytes(forest, forest.sliced.fewestRows - 1, false),
    );
  return (BATCH_BYTES as f64) + (forest.rowBytes(true) as f64) * rowCount;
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
  if (forest.isLinked) {
    const trace = openTrace(scratch, columns, changetype<Span<f64>>(0));
    for (let row = 0; row < rowCount; row++) {
      trace.row = firstRow + row;
      blendRow(forest.linked, trace, forest.classCount, totals.from(row * forest.totalsPerRow));
    }
    return;
  }
  if (isWorthSlicing(forest, rowCount, inBag.address !== 0)) {
    voteSliced(forest, columns, false, firstRow, rowCount, totals, scratch);
    return;
  }
  const batch = openBatch(scratch);
  fillCells(forest, batch, columns, changetype<Span<i32>>(0), firstRow, rowCount);
  voteRows(forest, batch, firstRow, rowCount, inBag, totals);
}

/** Sets `totals` for one row, given as one float for each feature. */
export function predictRow(forest: Forest, values: Span<f64>, totals: Span<f64>, scratch: usize): void {
  if (forest.isLinked) {
    blendRow(forest.linked, openTrace(scratch, changetype<Records<Column>>(0), values), forest.classCount, totals);
    return;
  }
  if (!isDefined(COMPACT) && changetype<usize>(forest.sliced) !== 0 && forest.sliced.areAllSymmetric) {
    voteSymmetricRow(forest, values, totals, changetype<Span<u32>>(scratch));
    return;
  }
  const batch = openBatch(scratch);
  batch.secondRun = forest.secondRun;
  store<u64>(batch.cells, LOWEST_KEY);
  for (let feature = 0; feature < forest.featureCount; feature++) {
    writeCells(forest, feature, values.from(feature), 1, batch.cells, batch.secondRun);
  }
  for (let index = 0; index < forest.totalsPerRow; index++) totals[index] = 0;
  voteRow(forest, batch, totals);
}
