// Sends many rows down the trees together, in jobs that threads can share.

import { findPlainColumns, type MatrixRows } from '../../data/plain-columns.js';
import type { EncodedRows } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { sliceRows } from '../../features/columns.js';
import { deriveRows } from '../../features/derive-rows.js';
import { stageColumns } from '../../kernel/columns.js';
import { slabsOf } from '../../kernel/ranges.js';
import { BYTES_PER_KEPT_CELL, stageSparseRows } from '../../kernel/sparse-rows.js';
import { type Engine, type Work, withRegion } from '../../kernel/work.js';
import { type Forest, sharesRows } from '../kind.js';
import { findCachedForest } from './forest-cache.js';
import { narrowOnce } from './narrow-forest.js';
import { packedBytes } from './packed-forest.js';
import { createPairReader } from './pairs.js';
import { cacheWithShortcuts } from './shortcuts.js';
import { chooseForm } from './sparse-form.js';
import { totalsPerRow } from './totals.js';
import { addVotes, countBatchRows } from './vote.js';
import { PACKING, voteInGroups } from './vote-in-groups.js';
import type { TotalsReader, Walker } from './walker.js';

/** So many entries of a table are copied to the kernels in the time that JavaScript takes to look one up. */
const ENTRIES_PER_LOOK_UP = 8;

/** Hands over the totals of some rows at a time. */
export function* predictTotals(
  engine: Engine,
  whole: Forest,
  rows: EncodedRows | MatrixRows,
  onRows: TotalsReader,
): Work<void> {
  const { forest, indexes } = narrowOnce(whole);
  const { rowCount } = rows;
  const tables = rows.tables && indexes.map((index) => rows.tables?.[index]);
  const { schema } = forest;
  const width = totalsPerRow(schema);
  const { trees } = forest;
  const fits =
    findCachedForest(engine, forest) || trees.reduce((sum, tree) => sum + packedBytes(tree), 0) <= PACKING.forestBytes;
  const { columns, matrix, positions } = yield* chooseForm(rows, indexes, Boolean(fits) && !sharesRows(forest));
  const cached = fits ? yield* cacheWithShortcuts(engine, forest, rowCount) : undefined;
  // Another call may slice the forest meanwhile.
  const packed = cached?.pointer ?? 0;
  const batchRows = matrix && Math.min(rowCount, countBatchRows(forest));
  const filledBytes = matrix ? (matrix.data.length / rowCount) * BYTES_PER_KEPT_CELL : 0;
  const bytesPerRow = ((matrix ? 0 : schema.features.length) + width) * 8 + filledBytes;
  if (cached) cached.readers++;
  try {
    for (const slab of slabsOf(rowCount, bytesPerRow)) {
      yield* withRegion(engine, function* (region) {
        const count = slab.end - slab.start;
        yield { claimedBytes: count * bytesPerRow };
        const staged = yield* matrix
          ? stageSparseRows(engine, region, matrix, positions, slab)
          : stageColumns(engine, region, schema.features, columns, slab, tables);
        const totals = region.allocate(count * width * 8);
        // Another call may grow the memory during any pause, so views are not kept.
        const view = (): Float64Array => new Float64Array(engine.memory.buffer, totals, count * width);
        view().fill(0);
        const vote = { columns: staged, rows: { start: 0, end: count }, totals };
        if (cached) yield* addVotes(engine, forest, { ...vote, packed, inBag: 0, batchRows });
        else yield* voteInGroups(engine, forest, { start: 0, end: trees.length }, { ...vote, rowCount: 0 });
        const readSlice = (start: number, end: number): void =>
          onRows(view().subarray(start * width, end * width), slab.start + start, end - start);
        yield* inSlices(count, readSlice, width);
      });
    }
  } finally {
    if (cached) cached.readers--;
  }
}

function* predictColumns(engine: Engine, forest: Forest, rows: EncodedRows, onRows: TotalsReader): Work<void> {
  const { schema } = forest;
  if (!schema.columns) return yield* predictTotals(engine, forest, rows, onRows);
  // One column of text can give a thousand features, so they are derived a slab at a time.
  for (const { start, end } of slabsOf(rows.rowCount, schema.features.length * 8)) {
    const slab = yield* deriveRows(schema, sliceRows(rows, start, end), (end - start) * ENTRIES_PER_LOOK_UP);
    yield* predictTotals(engine, forest, slab, (totals, firstRow, count) => onRows(totals, start + firstRow, count));
  }
}

export const BATCH_WALKER: Walker = {
  predictColumns,
  cacheForest: cacheWithShortcuts,
  createPairReader,
  findPlainColumns,
};
