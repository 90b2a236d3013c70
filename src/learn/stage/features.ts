// Ranks the features a wave at a time. A wave is laid out for the worst case, and then closed up to the codes and tables
// that it turned out to need, so that the arena is left without holes.

import type { TrainingData } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { isSparse } from '../../data/sparse-cells.js';
import { type RankInput, rankJob } from '../../jobs/rank.js';
import { footprint, shrinkAllocation } from '../../kernel/arena.js';
import { ColumnRecord } from '../../kernel/column-record.js';
import { stageColumn, type Values, valueRoomOf } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { runRanges } from '../../kernel/ranges.js';
import { COLUMN } from '../../kernel/records.generated.js';
import type { Work } from '../../kernel/work.js';
import type { Context } from '../../parallel/context.js';
import { BUDGET, codeRoomOf } from './capacity.js';
import type { stageSparseColumns } from './sparse-columns.js';
import type { Layout, Staged } from './staged.js';

export const CELLS_RANKED_PER_MILLISECOND = 100_000;
/** Copying a cell costs this much of a cell of `inSlices`. */
const COPY_COST = 1 / 8;
/** Closing up keeps the threads waiting, so a lone wave is left as it is unless this much of it is freed. */
const LEAST_CLOSED_SHARE = 1 / 4;

/** Where a feature's values and codes go, from the start of its wave. */
interface Slot {
  readonly index: number;
  readonly values: number;
  readonly codes: number;
}

interface Wave {
  readonly slots: Slot[];
  bytes: number;
}

export interface Ranking {
  /** Without it, sparse columns are spelled out. It is passed in so that a page downloads it only for them. */
  readonly stageSparse?: typeof stageSparseColumns;
  readonly layout: Layout;
  readonly order: Pointer;
  readonly wantsDigests: boolean;
  /** Numeric features' tables past this many bytes in all are left outside the arena. */
  readonly tableBytes: number;
}

function listWaves(
  { schema: { features }, columns }: TrainingData,
  { layout, stageSparse }: Pick<Ranking, 'layout' | 'stageSparse'>,
): Wave[] {
  const waves: Wave[] = [];
  for (const [index, feature] of features.entries()) {
    const cells = columns[index];
    if (stageSparse && isSparse(cells)) continue;
    if (waves.length === 0 || waves[waves.length - 1].bytes >= BUDGET.stepBytes) waves.push({ slots: [], bytes: 0 });
    const wave = waves[waves.length - 1];
    const codes = wave.bytes + footprint(valueRoomOf(feature, cells));
    wave.slots.push({ index, values: wave.bytes, codes });
    wave.bytes = codes + footprint(codeRoomOf(feature, cells, layout));
  }
  return waves;
}

export function* stageFeatures(
  { engine, region, report }: Context,
  data: TrainingData,
  { layout, order, wantsDigests, tableBytes, stageSparse }: Ranking,
): Work<Pick<Staged, 'columns' | 'digests' | 'outside'>> {
  const { rowCount } = data;
  const { features } = data.schema;
  const columns = region.allocate(features.length * COLUMN.bytes);
  const digests = new Array<number>(wantsDigests ? features.length : 0);
  const tables = new Map<number, Values>();
  let tableBytesLeft = tableBytes;
  let done = 0;

  function forEachSlot(slots: readonly Slot[], copy: (slot: Slot) => void): Work<void> {
    return inSlices(slots.length, (start, end) => slots.slice(start, end).forEach(copy), rowCount * COPY_COST + 16);
  }

  function rank(ranked: RankInput['features']): Work<void> {
    const common = { columns, rowCount, onlyToShrink: layout.needsValues, order, wantsDigests };
    return runRanges({
      job: rankJob,
      milliseconds: (ranked.length * rowCount) / CELLS_RANKED_PER_MILLISECOND,
      workspaceBytes: engine.exports.rankScratchBytes(rowCount),
      count: ranked.length,
      inputOf: ({ start, end }) => ({ ...common, features: ranked.slice(start, end) }),
      accept(found, { start, end }) {
        for (const [place, digest] of found.entries()) digests[ranked[start + place].index] = digest;
        done += end - start;
        report({ phase: 'rank', done, total: features.length });
      },
    });
  }

  function* closeUp({ slots, bytes }: Wave, start: Pointer): Work<void> {
    let needed = 0;
    yield* forEachSlot(slots, ({ index }) => {
      const column = new ColumnRecord(engine, columns, index);
      if (!features[index].categories) {
        if (column.tableBytes > tableBytesLeft) tables.set(index, column.takeTable());
        tableBytesLeft -= column.tableBytes;
      }
      needed += column.tableBytes + column.cellBytes * rowCount;
    });
    if (slots.length === features.length && tables.size === 0 && bytes - needed < bytes * LEAST_CLOSED_SHARE) return;
    let end = start;
    yield* forEachSlot(slots, ({ index }) => {
      end = new ColumnRecord(engine, columns, index).moveDown(end, rowCount);
    });
    shrinkAllocation(region, start, end - start);
  }

  if (stageSparse && data.columns.some(isSparse)) {
    const staging = { columns, layout, order, digests: wantsDigests ? digests : undefined };
    done = yield* stageSparse({ engine, region }, data.columns, staging);
    report({ phase: 'rank', done, total: features.length });
  }
  for (const wave of listWaves(data, { layout, stageSparse })) {
    const { slots, bytes } = wave;
    const start = region.allocate(bytes);
    yield* forEachSlot(slots, ({ index, values, codes }) =>
      stageColumn(engine, features[index], data.columns[index], {
        columns,
        index,
        values: start + values,
        codes: start + codes,
      }),
    );
    yield* rank(slots.map(({ index, codes }) => ({ index, codes: features[index].categories ? 0 : start + codes })));
    yield* closeUp(wave, start);
  }
  return { columns, digests, outside: tables.size > 0 ? { tables, columns: data.columns } : undefined };
}
