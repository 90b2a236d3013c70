import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type DateOrder, splitDate } from './dates.js';
import type { NumberArray } from './schema.js';
import { inSlices, PARSE_COST, TEXT_COST } from './slices.js';
import { cellToNumber, cellToText } from './spelling.js';
import { TextCoder, type TextLimit } from './text-coder.js';
import type { WrittenCells } from './written-column.js';

export type Cells = ArrayLike<unknown> | WrittenCells;

/** A column as it was given, before anything is decided about its type. */
export interface Column {
  readonly cells: Cells;
  /** For messages, such as `Column "age"`. */
  readonly title: string;
  /** For messages, such as `row 3` or `line 5 of people.csv`. */
  readonly place: (row: number) => string;
  /** As a feature has them, from a reader whose cells no longer show how they were written. */
  readonly missing?: readonly number[];
  readonly groupsByPoint?: boolean;
}

export type Codes = Uint8Array | Uint16Array | Uint32Array;

/** Code `i + 1` stands for `texts[i]`, and code 0 for missing. The texts differ, and each is used. */
export interface CodedText {
  readonly codes: Codes;
  readonly texts: readonly string[];
}

export function allocateCodes(length: number, largestCode: number): Codes {
  if (largestCode < 2 ** 8) return new Uint8Array(length);
  return largestCode < 2 ** 16 ? new Uint16Array(length) : new Uint32Array(length);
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

export function cellError(column: Omit<Column, 'cells'>, row: number, cell: unknown, problem: string): TreefitError {
  return new TreefitError('INVALID_DATA', `${column.title} has ${showValue(cell)} in ${column.place(row)}, ${problem}`);
}

export const NOT_A_NUMBER = 'where a number is needed. Correct it, or leave it empty if it is missing.';
export const NOT_A_VALUE = 'but a cell must be a number, text, a boolean, a date or null.';

export function numberAdvice(cell: unknown): string {
  const isDate = typeof cell === 'string' && splitDate(cell) !== undefined;
  return isDate ? 'a date that is unclear or not valid. Write it as YYYY-MM-DD.' : NOT_A_NUMBER;
}

/** `dateOrder` is for dates such as 01/02/2024, which are otherwise refused. */
export function* readNumbers(column: Column, dateOrder?: DateOrder): Steps<NumberArray> {
  const { cells } = column;
  if (isWritten(cells)) return yield* cells.readNumbers(column, dateOrder);
  if (isNumberArray(cells)) return cells;
  const numbers = new Float64Array(cells.length);
  const convert = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const cell = cells[row];
      const value = typeof cell === 'number' ? cell : cellToNumber(cell, dateOrder);
      if (value === undefined) throw cellError(column, row, cell, numberAdvice(cell));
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

/** Replaces each code `i + 1` by `newCodes[i]`. */
export function* recode(codes: Codes, newCodes: ArrayLike<number>, largestCode: number): Steps<Codes> {
  const table = new Uint32Array(newCodes.length + 1);
  table.set(newCodes, 1);
  const result = allocateCodes(codes.length, largestCode);
  yield* inSlices(codes.length, (start, end) => {
    for (let row = start; row < end; row++) result[row] = table[codes[row]];
  });
  return result;
}

/** The given rows of a plain or typed array, in an array of the same kind. */
export function* takeValues<List extends ArrayLike<unknown>>(values: List, rows: Uint32Array): Steps<List> {
  const Kind = (ArrayBuffer.isView(values) ? values.constructor : Array) as new (length: number) => unknown[];
  const taken = new Kind(rows.length);
  yield* inSlices(rows.length, (start, end) => {
    for (let index = start; index < end; index++) taken[index] = values[rows[index]];
  });
  return taken as ArrayLike<unknown> as List;
}

/** Messages about the result still point at the rows of the original. */
export function* takeRows(column: Column, rows: Uint32Array | null): Steps<Column> {
  if (rows === null) return column;
  const { cells, place } = column;
  const taken = isWritten(cells) ? yield* cells.take(rows) : yield* takeValues(cells, rows);
  return { ...column, cells: taken, place: (row) => place(rows[row]) };
}
