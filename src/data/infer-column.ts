import type { Steps } from '../core/steps.js';
import {
  type CodedText,
  type Column,
  cellError,
  isNumberArray,
  isWritten,
  NOT_A_VALUE,
  readNumbers,
  readText,
  recode,
} from './column.js';
import type { NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { cellToText, isZeroPadded, parseIsoDate, spellsMissing } from './spelling.js';
import { type Census, type WrittenCells, WrittenCellsBuilder } from './written-cells.js';
import { hasUnit, POINT_STYLE, strayAdvice } from './written-number.js';

/** With this many different words, in this share of the cells, words are no strays: think of ticket numbers. */
const MANY_WORDS = 10;
const SHARE_OF_WORDS = 0.1;

const SETTLE = 'Or list the column in `categorical` or `ignore`.';

export const CELL_KINDS = { number: 1, bigint: 2, string: 4, boolean: 8 } as const;
const NUMERIC_KINDS = CELL_KINDS.number | CELL_KINDS.bigint;

/** The `CELL_KINDS` found among the cells that are not missing. Dates count as numbers. */
export function* findCellKinds(column: Column, cells: ArrayLike<unknown>): Steps<number> {
  if (isNumberArray(cells)) return CELL_KINDS.number;
  let kinds = 0;
  yield* inSlices(cells.length, (start, end) => {
    let found = 0;
    for (let row = start; row < end; row++) {
      const cell = cells[row];
      if (typeof cell === 'string') found |= cell === '' ? 0 : CELL_KINDS.string;
      else if (typeof cell === 'number') found |= Number.isNaN(cell) ? 0 : CELL_KINDS.number;
      else if (typeof cell === 'boolean') found |= CELL_KINDS.boolean;
      else if (typeof cell === 'bigint') found |= CELL_KINDS.bigint;
      else if (cell instanceof Date) found |= CELL_KINDS.number;
      else if (cell !== null && cell !== undefined) throw cellError(column, row, cell, NOT_A_VALUE);
    }
    kinds |= found;
  });
  return kinds;
}

/** Decides whether a column holds numbers or text, and reads it. Refuses numbers with stray text among them. */
export function* inferColumn(column: Column, categorical = false): Steps<NumberArray | CodedText> {
  const { cells } = column;
  if (isWritten(cells)) return yield* inferWritten(column, cells, categorical);
  const kinds = yield* findCellKinds(column, cells);
  if (kinds & NUMERIC_KINDS && kinds & ~NUMERIC_KINDS) {
    return yield* inferWritten(column, yield* writeOut(cells), categorical);
  }
  return categorical || kinds & ~NUMERIC_KINDS ? yield* readText(column) : yield* readNumbers(column);
}

/** A mix of numbers and text is judged as it would be in a file. */
function* writeOut(cells: ArrayLike<unknown>): Steps<WrittenCells> {
  const builder = new WrittenCellsBuilder(POINT_STYLE);
  const write = (start: number, end: number): void => {
    for (let row = start; row < end; row++) builder.add((cellToText(cells[row]) as string).trim());
  };
  yield* inSlices(cells.length, write, 4);
  return builder.finish();
}

function* inferWritten(column: Column, cells: WrittenCells, categorical: boolean): Steps<NumberArray | CodedText> {
  const census = yield* cells.census();
  const { plainNumbers, hasFractions, others } = census;
  const hasNumbers = plainNumbers > 0 || others.some(({ value }) => value !== undefined && !Number.isNaN(value));
  const allNumbers = others.length === 0 || (hasNumbers && others.every(({ value }) => value !== undefined));
  if (!allNumbers) {
    const text = yield* cells.readText(column);
    if (!categorical) refuseStrays(column, census, text.texts.length);
    return text;
  }
  const date = plainNumbers > 0 && !categorical && others.find(({ text }) => parseIsoDate(text) !== undefined);
  if (date)
    throw cellError(
      column,
      date.firstRow,
      date.text,
      `a date, but it also has plain numbers. Correct one or the other. ${SETTLE}`,
    );
  const areCodes = !hasFractions && others.some(({ text }) => isZeroPadded(text));
  if (categorical || areCodes) return yield* dropMissingWords(yield* cells.readText(column));
  return yield* cells.readNumbers(column, census);
}

function refuseStrays(column: Column, { plainNumbers, others }: Census, distinctCount: number): void {
  const strays = others.filter(({ value }) => value === undefined);
  if (strays.length === 0) return;
  const countCells = (entries: Census['others']): number => entries.reduce((sum, { count }) => sum + count, 0);
  const present = others.filter(({ value }) => !Number.isNaN(value));
  const cellCount = plainNumbers + countCells(present);
  const hasNumbers = cellCount > countCells(strays);
  const words = strays.filter(({ text }) => !strayAdvice(text) && !(hasNumbers && hasUnit(text)));
  const wordCells = countCells(words);
  if (words.length >= MANY_WORDS && wordCells > SHARE_OF_WORDS * cellCount) return;
  const distinctNumbers = distinctCount - (others.length - present.length) - words.length;
  if (2 * wordCells > cellCount && distinctNumbers <= words.length) return;
  const { text, firstRow } = strays[0];
  const problem = strayAdvice(text) ?? 'among numbers. Correct it, or leave it empty if it is missing.';
  throw cellError(column, firstRow, text, `${problem} ${SETTLE}`);
}

function* dropMissingWords({ codes, texts }: CodedText): Steps<CodedText> {
  const kept: string[] = [];
  const newCodes = texts.map((text) => (spellsMissing(text) ? 0 : kept.push(text)));
  return { codes: yield* recode(codes, newCodes, kept.length), texts: kept };
}
