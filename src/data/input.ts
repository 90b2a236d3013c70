import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type ArrowTable, isArrowTable } from './arrow.js';
import { checkLimit } from './check-limit.js';
import type { NamedCells } from './collector.js';
import { type Column, type ColumnMap, isList } from './column.js';
import { columnTitle } from './names.js';
import { arrowReader } from './node-arrow-reader.js';
import { sparseReader } from './node-sparse-reader.js';
import type { SparseMatrix } from './schema.js';
import type { Table } from './table.js';
import { flattenColumns, type IsWanted, transposeMatrix, transposeRecords } from './transpose.js';

export type Records = readonly object[];
export type Columns = { readonly [name: string]: ArrayLike<unknown> };
export type Matrix = readonly ArrayLike<unknown>[];
export type Data = Records | Columns | Matrix | SparseMatrix | Table | ArrowTable;

/** Any form of data, as named columns. */
export interface Input {
  readonly rowCount: number;
  /** Every column is listed, but only the wanted ones are sure to have their cells. */
  readonly columns: ColumnMap;
  readonly isMatrix?: boolean;
}

export const placeInArray = (row: number): string => `row ${row}`;

export function* openInput(
  data: Data,
  isWanted: IsWanted,
  nameMatrix: (width: number) => readonly string[],
): Steps<Input> {
  if (Array.isArray(data)) {
    checkLimit('rows', data.length, 'The data');
    if (!isList(data[0])) return toInput(yield* transposeRecords(data, isWanted), data.length);
    checkLimit('features', data[0].length, 'The matrix');
    return toInput(yield* transposeMatrix(data, nameMatrix(data[0].length), isWanted), data.length, true);
  }
  if (typeof data !== 'object' || data === null || isList(data) || data instanceof Promise) throw formError(data);
  if (isTable(data)) return { rowCount: data.rowCount, columns: data.sourceColumns };
  if ('indptr' in data) return yield* sparseReader.openSparseMatrix(data as SparseMatrix, nameMatrix, placeInArray);
  return isArrowTable(data) ? yield* openArrow(data, isWanted) : yield* openColumns(data, isWanted);
}

// By shape, so that code which only predicts need not load the class.
function isTable(data: object): data is Table {
  return (data as Table).sourceColumns instanceof Map;
}

function formError(data: unknown): TreefitError {
  const found = data instanceof Promise ? 'a promise: `await` it first' : showValue(data);
  const hint = typeof data === 'string' ? ' Read a file with `readTable`, or CSV text with `parseCsv`.' : '';
  const forms =
    'an array of records, an object of columns, an array of rows, a sparse matrix, a Table or an Arrow table';
  return new TreefitError('INVALID_DATA', `Data must be ${forms}, but this is ${found}.${hint}`);
}

function* openArrow(table: ArrowTable, isWanted: IsWanted): Steps<Input> {
  checkLimit('rows', table.numRows, 'The data');
  const sources = arrowReader.listArrowColumns(table, 'The table');
  const columns: NamedCells = [];
  for (const source of sources) {
    columns.push([source.name, isWanted(source.name) ? yield* arrowReader.readArrowCells(source, table.numRows) : []]);
    yield;
  }
  return toInput(columns, table.numRows);
}

function* openColumns(data: object, isWanted: IsWanted): Steps<Input> {
  const columns: NamedCells = Object.entries(data);
  const wanted = columns.filter(([name]) => isWanted(name));
  for (const [name, cells] of wanted) {
    if (!isList(cells)) {
      const problem = `${columnTitle(name)} must be an array, but it is ${showValue(cells)}.`;
      throw new TreefitError('INVALID_DATA', `${problem} If this is one record, put it in an array.`);
    }
    const [firstName, { length }] = wanted[0];
    if (cells.length !== length) {
      const message = `${columnTitle(name)} has ${cells.length} values, but ${showValue(firstName)} has ${length}.`;
      throw new TreefitError('INVALID_DATA', `${message} All columns must be of one length.`);
    }
  }
  const rowCount = (wanted[0] ?? columns[0])?.[1]?.length ?? 0;
  checkLimit('rows', rowCount, 'The data');
  return toInput(yield* flattenColumns(columns, isWanted), rowCount);
}

export function toInput(named: NamedCells, rowCount: number, isMatrix?: boolean): Input {
  const columns = new Map<string, Column>();
  for (const [name, cells] of named) {
    if (columns.has(name))
      throw new TreefitError('INVALID_DATA', `The data has two columns named ${showValue(name)}. Rename one.`);
    columns.set(name, { cells, title: columnTitle(name), place: placeInArray });
  }
  return { rowCount, columns, isMatrix };
}
