// Bins a sparse column. Its filled values and one 0 are ranked as a column, and that 0 counts for all the absent cells.

import { Column, describeValues } from '../../columns/column';
import { findBins } from '../../columns/find-bins';
import { rankColumn, rankScratchBytes } from '../../columns/rank';
import { openAllocator } from '../../core/allocator';
import { Span } from '../../core/span';
import { MOST_BINS } from '../dataset';
import { binNumbers } from '../number-bins';
import { chooseKind, SparseColumn, SparseDataset } from './dataset';

/** `count` is the most cells that any column has. */
export function sparseBinningBytes(count: i32): f64 {
  return rankScratchBytes(count + 1) + (count as f64) * 16 + MOST_BINS * 8 + 2048;
}

/** Cells that share the bin of 0 are dropped from the lists. */
function keepUnusual(column: SparseColumn, found: Span<i32>): void {
  const rows = column.rows;
  const bins = column.bins;
  const zeroBin = found[column.count];
  let kept = 0;
  let keptForTraining = 0;
  for (let cell = 0, trainingCount = column.trainingCount, count = column.count; cell < count; cell++) {
    rows[kept] = rows[cell];
    bins[kept] = found[cell] as u8;
    kept += i32(found[cell] !== zeroBin);
    keptForTraining = select<i32>(kept, keptForTraining, cell < trainingCount);
  }
  column.zeroBin = zeroBin;
  column.trainingCount = keptForTraining;
  column.count = kept;
}

function countRepeatsOfFirst(values: Span<f64>, count: i32): i32 {
  let cell = 1;
  while (cell < count && values[cell] === values[0]) cell++;
  return min(cell, count);
}

export function binSparseFeature(dataset: SparseDataset, index: i32, mostBins: i32, workspace: usize): void {
  const column = dataset.columns[index];
  const feature = dataset.features[index];
  const zeros = dataset.trainingCount - column.trainingCount;
  // Often all the cells are alike, so the last of the first run stands for that run.
  const skipped = max(0, countRepeatsOfFirst(column.values, column.trainingCount) - 1);
  const filled = column.trainingCount - skipped;
  const rankedCount = filled + i32(zeros > 0);
  const allocator = openAllocator(workspace);
  const ranked = allocator.records<Column>(1);
  const values = allocator.span<f64>(rankedCount + 1);
  const codes = allocator.bytes((rankedCount as f64) * 4);
  const counts = allocator.span<i32>(column.count + 2);
  feature.edges = allocator.span<f64>(MOST_BINS);
  feature.isCategorical = 0;

  memory.copy(values.address, column.values.addressOf(skipped), filled << 3);
  values[filled] = 0;
  describeValues(ranked, 0, values.address, 8);
  rankColumn(ranked, 0, rankedCount, codes, allocator.bytes(0), 0);
  memory.fill(counts.address, 0, (ranked[0].codeCount + 1) << 2);
  counts[ranked[0].codeOfRow(0)] = skipped;
  for (let cell = 0; cell < rankedCount; cell++) counts[ranked[0].codeOfRow(cell)] += cell < filled ? 1 : zeros;
  binNumbers(ranked[0], counts, mostBins, feature);

  column.values[column.count] = 0;
  findBins(
    feature.edges.from(1),
    feature.binCount - 1,
    0,
    column.values.from(skipped),
    column.count + 1 - skipped,
    counts.from(skipped),
  );
  for (let cell = 0; cell < skipped; cell++) counts[cell] = counts[skipped];
  keepUnusual(column, counts);
  column.kind = chooseKind(column, feature.binCount);
  memory.copy(column.values.address, feature.edges.address, feature.binCount << 3);
  feature.edges = column.values;
}
