import type { Steps } from '../core/steps.js';
import { type CodedText, countTexts, decodeNumbers, recode, respellTexts } from './codes.js';
import { type Column, cellError, isNumberArray, isWritten, NOT_A_VALUE, readNumbers, readText } from './column.js';
import type { NumberArray } from './schema.js';
import { inSlices, PARSE_COST, TEXT_COST } from './slices.js';
import { parseMonth } from './text/dates.js';
import { findReading } from './text/find-reading.js';
import { inferWritten, MANY_WORDS } from './text/infer-written.js';
import { settleBooleans, settleLookAlikes } from './text/look-alikes.js';
import { cellToText, spellsMissing } from './text/spelling.js';
import { type WrittenCells, WrittenCellsBuilder } from './text/written-cells.js';
import { cellToNumber, mayBeNumber, POINT_STYLE } from './text/written-number.js';
import type { TextLimit } from './text-coder.js';

/** An `object` is one that spells a value, as a decimal does. */
export const CELL_KINDS = { number: 1, bigint: 2, string: 4, boolean: 8, object: 16 } as const;
const SAMPLED_CELLS = 128;
/** Text of lower characters is already composed, and `normalize` is slow. */
const MAY_COMPOSE = /[\u0300-\uffff]/;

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
      else if (cell === null || cell === undefined) continue;
      else if (found & CELL_KINDS.object || cellToText(cell) !== undefined) found |= CELL_KINDS.object;
      else throw cellError(column, row, cell, `${NOT_A_VALUE} To leave the column out, list it in \`ignore\`.`);
    }
    kinds |= found;
  });
  return kinds;
}

export interface Inferred {
  readonly values: NumberArray | CodedText;
  /** Each spelling that was judged, at least once and in order of first appearance. */
  readonly written?: WrittenCells;
}

/** Decides whether a column holds numbers or text, and reads it. Refuses numbers with stray text among them. */
export function* inferColumn(column: Column, categorical = false, limit?: TextLimit): Steps<Inferred> {
  const { cells } = column;
  if (isWritten(cells)) return { written: cells, values: yield* inferWritten(column, cells, categorical, limit) };
  const inferFrom = (written: WrittenCells): Steps<Inferred> =>
    inferColumn({ ...column, cells: written }, categorical, limit);
  // One string is enough to have a column judged as text, which saves a pass over the others.
  const kinds = typeof cells[0] === 'string' && cells[0] ? CELL_KINDS.string : yield* findCellKinds(column, cells);
  if (kinds <= (CELL_KINDS.number | CELL_KINDS.bigint)) {
    const values = categorical ? yield* readText(column, limit) : yield* readNumbers(column);
    const isRounded =
      kinds & CELL_KINDS.bigint && !('texts' in values) && values.some((value) => Math.abs(value) >= 2 ** 53);
    return isRounded ? yield* inferFrom(yield* writeOut(column, cells)) : { values };
  }
  if (holdsManyNumbers(cells)) return yield* inferFrom(yield* writeOut(column, cells));
  return yield* inferFromTexts(column, yield* tidyTexts(yield* readText(column, limit)), categorical);
}

/** Trims and composes texts as a file's are. Few need it, which one search of many texts shows soonest. */
function* tidyTexts(text: CodedText): Steps<CodedText> {
  let isUntidy = false;
  const search = (start: number, end: number): void => {
    isUntidy ||= text.texts.slice(start, end).some((each) => each.trim() !== each || MAY_COMPOSE.test(each));
  };
  yield* inSlices(text.texts.length, search, TEXT_COST);
  return isUntidy ? yield* respellTexts(text, (each) => each.trim().normalize()) : text;
}

/** Most text repeats, so each different text is judged once and not once for each row. */
function* inferFromTexts(column: Column, text: CodedText, categorical: boolean): Steps<Inferred> {
  const { codes, texts } = text;
  const weights = yield* countTexts(text);
  let [wordCount, wordCells, hasNumbers] = [0, 0, false];
  const areWords = (): boolean => wordCount >= MANY_WORDS && 2 * wordCells > codes.length;
  const count = (start: number, end: number): void => {
    for (let index = start; index < end && !areWords(); index++) {
      if (mayBeNumber(texts[index]) || parseMonth(texts[index]) !== undefined) hasNumbers = true;
      else if (!spellsMissing(texts[index])) {
        wordCount++;
        wordCells += weights[index];
      }
    }
  };
  yield* inSlices(texts.length, count, TEXT_COST);
  if (!hasNumbers || areWords()) return { values: yield* settleBooleans(text) };

  const label = { title: column.title, place: (index: number) => column.place(codes.indexOf(index + 1)) };
  const written = Object.assign(yield* writeOut(column, texts), { weights });
  const found = yield* inferWritten(label, written, categorical);
  if ('texts' in found) {
    const isSame = found.codes.every((code, index) => code === index + 1);
    return {
      written,
      values: { ...found, codes: isSame ? codes : yield* recode(codes, found.codes, found.texts.length) },
    };
  }
  return {
    written,
    values: yield* decodeNumbers(codes, found, found instanceof Float32Array ? Float32Array : Float64Array),
  };
}

/** Reads a column that must hold numbers, dates or times, in the way that its cells show. */
export function* inferNumbers(column: Column): Steps<NumberArray> {
  const { cells } = column;
  const isSpelled =
    !isWritten(cells) && (yield* findCellKinds(column, cells)) & (CELL_KINDS.string | CELL_KINDS.object);
  const written = isSpelled ? yield* writeOut(column, cells) : cells;
  return isWritten(written)
    ? yield* written.readNumbers(column, yield* findReading(written))
    : yield* readNumbers(column);
}

/** Merges a column's look-alikes, as the options that its file was read with allow. */
export function mergeLookAlikes(column: Column, text: CodedText): Steps<CodedText & { notes: string[] }> {
  return settleLookAlikes(column, text, isWritten(column.cells) ? column.cells.style.options?.lookAlikes : undefined);
}

/** This sample only chooses the quicker of two ways to the same result. */
function holdsManyNumbers(cells: ArrayLike<unknown>): boolean {
  const numbers = new Set<number | undefined>();
  const step = Math.ceil(cells.length / SAMPLED_CELLS);
  for (let row = 0; row < cells.length; row += step) {
    if (mayBeNumber(cellToText(cells[row]) ?? '')) numbers.add(cellToNumber(cells[row], { dateOrder: 'day-first' }));
  }
  return numbers.size > SAMPLED_CELLS / 4;
}

/** Spells cells as a file would, so that one set of rules decides what they are. */
function* writeOut(column: Column, cells: ArrayLike<unknown>): Steps<WrittenCells> {
  const builder = new WrittenCellsBuilder(POINT_STYLE);
  yield* builder.reserve(cells.length);
  const write = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const text = cellToText(cells[row]);
      if (text === undefined) throw cellError(column, row, cells[row], NOT_A_VALUE);
      builder.add(text.trim());
    }
  };
  yield* inSlices(cells.length, write, PARSE_COST);
  return builder.finish();
}
