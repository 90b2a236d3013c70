import type { Steps } from '../core/steps.js';
import { type ColumnLabel, cellError } from './cell-error.js';
import { type CodedText, takeValues } from './codes.js';
import type { NumberArray } from './schema.js';
import { inSlices, PARSE_COST, TEXT_COST } from './slices.js';
import type { SparseCells } from './sparse-cells.js';
import { isSpelledAsDate } from './text/dates.js';
import { cellToText } from './text/spelling.js';
import type { WrittenCells } from './text/written-column.js';
import { cellToNumber, NO_DATES, type Reading } from './text/written-number.js';
import { TextCoder, type TextLimit } from './text-coder.js';

export { cellError } from './cell-error.js';
export { allocateCodes, type CodedText, type Codes, recode, takeValues } from './codes.js';

/** A cell is one value as the user gave it. */
export type Cells = ArrayLike<unknown> | WrittenCells;

/** A column as it was given, before anything is decided about its type. */
export interface Column extends ColumnLabel {
  readonly cells: Cells;
  /** As a feature has them, from a reader whose cells no longer show how they were written. */
  readonly missing?: readonly number[];
  readonly groupsByPoint?: boolean;
  /** It stood first under no name, which is where pandas and R write the labels of rows. */
  readonly labelsRows?: boolean;
  /** Set if it is from a file of records: whether a cell of any name is missing because its record has no such key. */
  readonly isOmitted?: (row: number, name: string) => boolean;
  /** The same cells without their zeros. Where it is set, `cells` is made only once it is read. */
  readonly sparse?: SparseCells;
  take?(rows: Uint32Array): Column;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

export function isNumberArray(cells: unknown): cells is NumberArray {
  return ArrayBuffer.isView(cells) && typeof (cells as NumberArray)[0] === 'number';
}

export function isWritten(cells: Cells): cells is WrittenCells {
  return 'readText' in cells;
}

export const NOT_A_VALUE = 'but a cell must be a number, text, a boolean, a date or null.';

/** Why a cell of a program's own data was not read as a number. It is brief, since `treefit/predict` holds it. */
export function numberAdvice(cell: unknown, { refusesDates, isTime }: Reading): string {
  const isDate = isSpelledAsDate(cellToText(cell) ?? '') && !isTime;
  if (!isDate)
    return `where a ${isTime ? 'time' : 'number'} is needed. Correct it, or leave it empty if it is missing.`;
  return refusesDates ? NO_DATES : 'a date that is unclear or not valid. Write it as YYYY-MM-DD.';
}

export function* readNumbers(column: Column, reading: Reading = {}): Steps<NumberArray> {
  const { cells } = column;
  if (isWritten(cells)) return yield* cells.readNumbers(column, reading);
  if (isNumberArray(cells)) return cells;
  const numbers = new Float64Array(cells.length);
  const convert = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const cell = cells[row];
      const value = typeof cell === 'number' ? cell : cellToNumber(cell, reading);
      if (value === undefined) throw cellError(column, row, cell, numberAdvice(cell, reading));
      numbers[row] = value;
    }
  };
  yield* inSlices(cells.length, convert, typeof cells[0] === 'string' ? PARSE_COST : TEXT_COST);
  return numbers;
}

/** With a `limit`, stops as soon as there are more texts than it allows. */
export function* readText(column: Column, limit?: TextLimit): Steps<CodedText> {
  const { cells } = column;
  if (isWritten(cells)) return yield* cells.readText(column, limit);
  const codes = new Uint32Array(cells.length);
  const coder = new TextCoder(column.title, limit);
  yield* inSlices(cells.length, (start, end) => codeCells(column, cells, coder, codes, start, end), TEXT_COST);
  return { codes, texts: coder.texts };
}

function codeCells(
  column: Column,
  cells: ArrayLike<unknown>,
  coder: TextCoder,
  codes: Uint32Array,
  start: number,
  end: number,
): void {
  for (let row = start; row < end; row++) {
    const cell = cells[row];
    const text = typeof cell === 'string' ? cell : cellToText(cell);
    if (text === undefined) throw cellError(column, row, cell, NOT_A_VALUE);
    codes[row] = coder.code(text);
  }
}

/** The columns of a libsvm file have the key `firstIndex`, with a value if the file or the user has shown it. */
export type ColumnMap = ReadonlyMap<string, Column> & { readonly firstIndex?: number };

/** Messages about the result still point at the rows of the original. */
export function* takeRows(column: Column, rows: Uint32Array | null): Steps<Column> {
  if (rows === null) return column;
  if (column.take) return column.take(rows);
  const { cells, place, isOmitted } = column;
  const taken = isWritten(cells) ? yield* cells.take(rows) : yield* takeValues(cells, rows);
  return {
    ...column,
    cells: taken,
    place: (row) => place(rows[row]),
    isOmitted: isOmitted && ((row, name) => isOmitted(rows[row], name)),
  };
}
