import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import type { NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { cellToNumber, cellToText } from './spelling.js';
import type { WrittenCells } from './written-cells.js';

export type Cells = ArrayLike<unknown> | WrittenCells;

/** A column as it was given, before anything is decided about its type. */
export interface Column {
  readonly cells: Cells;
  /** For messages, such as `Column "age"`. */
  readonly title: string;
  /** For messages, such as `row 3` or `line 5 of people.csv`. */
  readonly place: (row: number) => string;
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

export function* readNumbers(column: Column): Steps<NumberArray> {
  const { cells } = column;
  if (isWritten(cells)) return yield* cells.readNumbers(column);
  if (isNumberArray(cells)) return cells;
  const numbers = new Float64Array(cells.length);
  yield* inSlices(cells.length, (start, end) => {
    for (let row = start; row < end; row++) {
      const cell = cells[row];
      const value = typeof cell === 'number' ? cell : cellToNumber(cell);
      if (value === undefined) throw cellError(column, row, cell, NOT_A_NUMBER);
      numbers[row] = value;
    }
  });
  return numbers;
}

/** Gives each text a code, in order of first appearance. */
export class TextCoder {
  readonly texts: string[] = [];
  readonly #codes = new Map<string, number>().set('', 0);
  readonly #title: string;

  constructor(title: string) {
    this.#title = title;
  }

  code(text: string): number {
    return this.#codes.get(text) ?? this.#add(text);
  }

  #add(text: string): number {
    // Engines refuse a larger Map.
    if (this.texts.length === 16_000_000) {
      throw new TreefitError('LIMIT_EXCEEDED', `${this.#title} has too many different values. List it in \`ignore\`.`);
    }
    this.#codes.set(text, this.texts.push(text));
    return this.texts.length;
  }
}

export function* readText(column: Column): Steps<CodedText> {
  const { cells } = column;
  if (isWritten(cells)) return yield* cells.readText(column);
  const codes = new Uint32Array(cells.length);
  const coder = new TextCoder(column.title);
  yield* inSlices(cells.length, (start, end) => codeCells(column, cells, coder, codes, start, end));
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
  const { cells, title, place } = column;
  const taken = isWritten(cells) ? yield* cells.take(rows) : yield* takeValues(cells, rows);
  return { cells: taken, title, place: (row) => place(rows[row]) };
}
