// Boosting bins sparse columns straight from their filled cells, so they are never staged as columns of the arena. Trees
// vote on them a slab at a time, for which only the features that they test go dense.

import { hasCapability } from '../../core/algorithms.js';
import type { Settings } from '../../core/settings.js';
import type { TrainingData } from '../../data/schema.js';
import { isSparse, type SparseCells, sparseOf, storedOf } from '../../data/sparse-cells.js';
import { stageColumns } from '../../kernel/columns.js';
import { slabsOf } from '../../kernel/ranges.js';
import { type Engine, type Work, withRegion } from '../../kernel/work.js';
import type { Forest } from '../../model/kind.js';
import { narrowForest } from '../../model/predict/narrow-forest.js';
import { type Checkpoints, voteAtCheckpoints } from '../../model/predict/vote-at-checkpoints.js';
import type { Context } from '../../parallel/context.js';
import { BUDGET } from './capacity.js';
import type { TestRows } from './fold.js';
import { sparsifyIfMostlyZero } from './mostly-zero.js';
import type { Source } from './staged.js';

/** A value, a row, a bin and a slot. */
const BYTES_PER_CELL = 17;

/** Gives nothing unless fits with each of these settings can follow the filled cells, and gain by it. */
export function* stageSparse(
  { region, remote }: Context,
  data: TrainingData,
  fits: readonly Settings[],
): Work<Source | undefined> {
  const { rowCount, schema } = data;
  const areBoosted = fits.every((each) => hasCapability(each, 'boosting'));
  if (!areBoosted || remote || schema.columns) return undefined;
  if (schema.features.some(({ categories, isDate, isText }) => categories || isDate || isText)) return undefined;
  const columns = data.columns.some(isSparse) ? data.columns : yield* sparsifyIfMostlyZero(data.columns, rowCount);
  const filled = columns.reduce((count, cells) => count + storedOf(cells).length, 0);
  if (filled > rowCount * columns.length * BUDGET.sparseShare) return undefined;
  yield { claimedBytes: filled * BYTES_PER_CELL + rowCount * 32 };
  return {
    data,
    sparse: columns.map(sparseOf),
    columns: 0,
    targets: region.copyIn(data.targets),
    order: 0,
    digests: [],
  };
}

/** As `voteAtCheckpoints`, but that the checkpoints of one slab of rows come before those of the next. */
export function* voteOnSparse(
  engine: Engine,
  whole: Forest,
  sparse: readonly SparseCells[],
  { stops, read }: Pick<Checkpoints, 'stops' | 'read'>,
): Work<void> {
  const { forest, indexes } = narrowForest(whole);
  const cells = indexes.map((index) => sparse[index]);
  for (const slab of slabsOf(sparse[0].length, (indexes.length + 1) * 8)) {
    yield* withRegion(engine, function* (region) {
      yield* voteAtCheckpoints(engine, forest, {
        columns: yield* stageColumns(engine, region, forest.schema.features, cells, slab),
        rowCount: slab.end - slab.start,
        stops,
        read: (checkpoint, totals, firstRow, count) => read(checkpoint, totals, slab.start + firstRow, count),
      });
    });
  }
}

/** As `voteAtCheckpoints`, in whichever form the rows are. */
export function voteOnTestRows(
  engine: Engine,
  forest: Forest,
  { columns, sparse, targets }: TestRows,
  checkpoints: Pick<Checkpoints, 'stops' | 'read'>,
): Work<void> {
  return sparse
    ? voteOnSparse(engine, forest, sparse, checkpoints)
    : voteAtCheckpoints(engine, forest, { ...checkpoints, columns, rowCount: targets.length });
}
