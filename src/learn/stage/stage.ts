// Puts training data in the arena, ranked and in the order that the kernels need, where every thread reads it.

import { hasCapability, traitsOf } from '../../core/algorithms.js';
import type { Settings } from '../../core/settings.js';
import type { TrainingData } from '../../data/schema.js';
import { keepColumns } from '../../features/columns.js';
import { orderRowsJob } from '../../jobs/rank.js';
import { ColumnRecord } from '../../kernel/column-record.js';
import { pickColumns } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { type Engine, runOneJob, type Work } from '../../kernel/work.js';
import type { Context } from '../../parallel/context.js';
import { BUDGET, checkCapacity, isListed, mayLeaveTables } from './capacity.js';
import { CELLS_RANKED_PER_MILLISECOND, type Ranking, stageFeatures } from './features.js';
import type { Layout, Source, Staged } from './staged.js';

export type { TrainingRows } from '../../data/schema.js';
export type { Layout, Origin, Source, Staged } from './staged.js';

export function layoutOf(settings: Settings): Layout {
  const { task, criterion } = settings;
  const { cuts } = traitsOf(settings);
  return {
    needsValues: cuts === 'random',
    isOrdered: criterion !== null && (task !== 'regression' || criterion === 'absolute-error'),
    growsOnCodes: cuts !== 'random' && hasCapability(settings, 'binarySplits'),
    isBinned: cuts === 'binned',
  };
}

export function* stageTargets(
  { engine, region }: Context,
  values: Float64Array,
  { isOrdered }: Layout,
): Work<Pick<Staged, 'targets' | 'order'>> {
  const rowCount = values.length;
  const targets = region.copyIn(values);
  if (!isOrdered) return { targets, order: 0 };
  const order = region.allocate(rowCount * 4);
  const milliseconds = rowCount / CELLS_RANKED_PER_MILLISECOND;
  const workspaceBytes = engine.exports.rankScratchBytes(rowCount);
  yield* runOneJob({ job: orderRowsJob, milliseconds, workspaceBytes }, { targets, rowCount, order });
  return { targets, order };
}

/** Null if the rows were left in their order. The memory is shared, so the view stays valid. */
export function viewOrder({ memory }: Engine, order: Pointer, rowCount: number): Uint32Array | null {
  return order ? new Uint32Array(memory.buffer, order, rowCount) : null;
}

export function* stageData(
  context: Context,
  data: TrainingData,
  layout: Layout,
  wantsDigests: boolean,
  stageSparse: Ranking['stageSparse'],
): Work<Source> {
  const spareBytes = checkCapacity(data, layout);
  const tableBytes = mayLeaveTables(layout) ? Math.min(spareBytes, BUDGET.tableBytes) : Infinity;
  const { columns, rowCount } = data;
  yield {
    claimedBytes: columns.reduce(
      (bytes, cells) => bytes + cells.byteLength + (isListed(cells, layout) ? 0 : rowCount * 4),
      rowCount * 32,
    ),
  };
  const { targets, order } = yield* stageTargets(context, data.targets, layout);
  return {
    data,
    targets,
    order,
    origin: { layout },
    ...(yield* stageFeatures(context, data, { layout, order, wantsDigests, tableBytes, stageSparse })),
  };
}

/** As `keepFeatures`, for some of the user's columns and all that is derived from them. */
export function keepStagedColumns(context: Context, staged: Staged, kept: readonly number[]): Staged {
  const { schema, features } = keepColumns(staged.data.schema, kept);
  const narrowed = keepFeatures(context, staged, features);
  const { source } = staged.data;
  const keptSource = source && { rowCount: source.rowCount, columns: kept.map((index) => source.columns[index]) };
  return { ...narrowed, data: { ...narrowed.data, schema, source: keptSource } };
}

/** The same data with only some of its features, and all their tables in the arena. No cell is copied. */
export function keepFeatures({ engine, region }: Context, staged: Staged, indexes: readonly number[]): Staged {
  const columns = pickColumns(engine, region, staged.columns, indexes);
  for (const [place, index] of indexes.entries()) {
    const table = staged.outside?.tables.get(index);
    if (table) new ColumnRecord(engine, columns, place).setTable(region.copyIn(table));
  }
  const { schema } = staged.data;
  const data = { ...staged.data, schema: { ...schema, features: indexes.map((index) => schema.features[index]) } };
  const origin = staged.origin && { layout: staged.origin.layout, source: staged, features: indexes };
  const digests = indexes.map((index) => staged.digests[index]);
  return { ...staged, data, columns, digests, outside: undefined, origin };
}
