// Stages sparse columns without ever spelling out their values. Each is ranked as a short column, of its filled cells and
// one 0, which gives the codes that its dense form would get. Those are then listed, or spread over all the rows.

import type { EncodedRows, Feature } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { type FeatureCells, isSparse, SparseCells } from '../../data/sparse-cells.js';
import { ColumnRecord } from '../../kernel/column-record.js';
import { stageColumns, type Values, valueTypeOf } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { type Work, withRegion } from '../../kernel/work.js';
import type { Context } from '../../parallel/context.js';
import { isListed } from './capacity.js';
import type { Layout, Staged } from './staged.js';

/** The most codes that a column gets where it is ranked only to shrink it, with one for missing. */
const MOST_STEPS = 2 ** 16;
const AFTER_ALL_ROWS = 2 ** 31 - 1;
/** Of a column, in the cells of `inSlices`. */
const COLUMN_COST = 256;

type Home = Pick<Context, 'engine' | 'region'>;
type Cells = ReturnType<ColumnRecord['viewCells']>;

export interface SparseStaging {
  readonly columns: Pointer;
  /** Without one, the cells are left as values. */
  readonly layout?: Layout;
  /** As in `Staged`. */
  readonly order?: Pointer;
  /** To be given each column's digest. */
  readonly digests?: number[];
}

function invert(order: Uint32Array): Uint32Array {
  const places = new Uint32Array(order.length);
  for (let place = 0; place < order.length; place++) places[order[place]] = place;
  return places;
}

function spread(short: Cells, rows: Uint32Array, places: Uint32Array | null, cells: Cells): void {
  cells.fill(short[rows.length]);
  for (let cell = 0; cell < rows.length; cell++) cells[places ? places[rows[cell]] : rows[cell]] = short[cell];
}

/** Puts the filled cells in the order of their rows' places. `byPlace` has room for every row. */
function reorder(rows: Uint32Array, cells: Cells, places: Uint32Array, byPlace: Float64Array): void {
  for (let cell = 0; cell < rows.length; cell++) {
    rows[cell] = places[rows[cell]];
    byPlace[rows[cell]] = cells[cell];
  }
  rows.sort();
  for (let cell = 0; cell < rows.length; cell++) cells[cell] = byPlace[rows[cell]];
}

/** Writes the `byRow` of assembly/columns/filled-rows.ts, for the lists at these addresses. */
function* listByRow({ engine, region }: Home, lists: readonly Pointer[], rowCount: number): Work<void> {
  const viewList = (list: Pointer): Uint32Array =>
    new Uint32Array(engine.memory.buffer, list + 4, new Uint32Array(engine.memory.buffer, list, 1)[0] + 2);
  const total = lists.reduce((count, list) => count + viewList(list).length - 2, 0);
  const byRow = region.allocate((rowCount + 2 + total) * 4);
  const words = new Uint32Array(engine.memory.buffer, byRow, rowCount + 2 + total).fill(0, 0, rowCount + 2);
  const count = (start: number, end: number): void => {
    for (const rows of lists.slice(start, end).map(viewList))
      for (let cell = 0; cell < rows.length - 2; cell++) words[rows[cell] + 2] += 4;
  };
  const deal = (start: number, end: number): void => {
    for (const list of lists.slice(start, end)) {
      const rows = viewList(list);
      rows[rows.length - 1] = byRow;
      for (let cell = 0; cell < rows.length - 2; cell++) {
        words[(words[rows[cell] + 1] - byRow) / 4] = list;
        words[rows[cell] + 1] += 4;
      }
    }
  };
  yield* inSlices(lists.length, count, total / lists.length + 1);
  // Each row's start is kept one place on, where dealing moves it to the next row's.
  words.fill(byRow + (rowCount + 2) * 4, 0, 2);
  for (let row = 2; row <= rowCount; row++) words[row] += words[row - 1];
  yield* inSlices(lists.length, deal, total / lists.length + 1);
}

/** Stages those of the cells that are sparse, at their own indexes, and gives their number. */
export function stageSparseColumns(
  { engine, region }: Home,
  all: readonly (FeatureCells | undefined)[],
  { columns, layout, order, digests }: SparseStaging,
): Work<number> {
  const { exports, memory } = engine;
  const viewWords = (pointer: Pointer, length: number) => new Uint32Array(memory.buffer, pointer, length);
  return withRegion(engine, function* (own) {
    const entries = [...all.entries()].filter(
      (entry): entry is [number, SparseCells] => entry[1] instanceof SparseCells,
    );
    const rowCount = entries[0][1].length;
    const values = own.allocate(Math.max(rowCount + 2, MOST_STEPS) * 8);
    const [filledRows, codes] = [0, 1].map(() => own.allocate((rowCount + 1) * 4));
    const scratch = own.allocate(exports.rankScratchBytes(rowCount + 1));
    const places = order ? invert(viewWords(order, rowCount)) : null;
    const byPlace = new Float64Array(places ? rowCount : 0);
    const ofZeros = digests ? exports.digestZeros(rowCount) : 0;
    const lists: Pointer[] = [];

    function rank(index: number, cells: SparseCells): void {
      const count = cells.rows.length;
      const Values = valueTypeOf(cells);
      const short = new Values(memory.buffer, values, count + 1);
      short.set(cells.values);
      // In a full column the last cell is read by no row, and must add no value.
      short[count] = count < rowCount ? 0 : short[0];
      exports.describeValues(columns, index, values, Values.BYTES_PER_ELEMENT);
      if (digests) {
        viewWords(filledRows, count).set(cells.rows);
        digests[index] = (ofZeros + exports.digestFilled(columns, index, filledRows, count)) | 0;
      }
      if (layout) exports.rankColumn(columns, index, count + 1, codes, scratch, layout.needsValues ? rowCount : 0);
    }

    function keep(index: number, cells: SparseCells): void {
      const count = cells.rows.length;
      const column = new ColumnRecord(engine, columns, index);
      const table = column.viewTable();
      const short = column.viewCells(count + 1, table !== undefined);
      if (table) column.setTable(region.copyIn(table));
      if (!isListed(cells, layout)) {
        column.setCells(region.allocate(rowCount * column.cellBytes), 0);
        spread(short, cells.rows, places, column.viewCells(rowCount, table !== undefined));
        return;
      }
      const list = region.allocate((count + 3) * 4);
      const words = viewWords(list, count + 3);
      lists.push(list);
      words[0] = count;
      words.set(cells.rows, 1);
      words[count + 1] = AFTER_ALL_ROWS;
      words[count + 2] = 0;
      if (places) reorder(words.subarray(1, -2), short, places, byPlace);
      column.setCells(region.copyIn(short), list);
    }

    for (const [index, cells] of entries) {
      const stage = (): void => {
        rank(index, cells);
        keep(index, cells);
      };
      yield* inSlices(1, stage, cells.rows.length + COLUMN_COST);
    }
    if (layout && lists.length > 0) yield* listByRow({ engine, region }, lists, rowCount);
    return entries.length;
  });
}

/** As `stageColumns` for all the rows, but that sparse columns are listed where that pays. */
export function* stageValues(
  home: Home,
  features: readonly Feature[],
  { columns: all, rowCount }: EncodedRows,
): Work<Pointer> {
  const none = new Float32Array();
  const dense = all.map((cells) => (isSparse(cells) ? none : cells));
  const columns = yield* stageColumns(home.engine, home.region, features, dense, { start: 0, end: rowCount });
  if (dense.includes(none)) yield* stageSparseColumns(home, all, { columns });
  return columns;
}

/** The cells of a listed column, by their staged rows. */
function readListed({ engine }: Home, column: ColumnRecord, rowCount: number): SparseCells {
  const words = new Uint32Array(engine.memory.buffer, column.filledRows);
  const table = column.viewTable();
  const cells = column.viewCells(words[0], table !== undefined);
  const values = table ? new (valueTypeOf(table))(cells.length).map((_, cell) => table[cells[cell]]) : cells;
  return new SparseCells(rowCount, words.subarray(1, words[0] + 1), values as Values);
}

/** Stages some rows of the listed columns among `source`, as if they were all that there is. */
export function* takeListed(
  home: Home,
  source: Staged,
  indexes: readonly number[],
  rows: Uint32Array,
  staging: SparseStaging,
): Work<void> {
  const taken = new Array<SparseCells>(indexes[indexes.length - 1] + 1);
  const take = (start: number, end: number): void => {
    for (const index of indexes.slice(start, end)) {
      const column = new ColumnRecord(home.engine, source.columns, index);
      taken[index] = readListed(home, column, source.data.rowCount).take(rows);
    }
  };
  yield* inSlices(indexes.length, take, COLUMN_COST);
  yield* stageSparseColumns(home, taken, staging);
}
