// What training finds out about a column of numbers, beyond their values.

import type { Steps } from '../core/steps.js';
import { type Column, cellError, isWritten } from './column.js';
import type { Feature, FeatureCells, NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { isSparse, type SparseCells, storedOf } from './sparse-cells.js';
import { isSpelledAsDate, parseMonth } from './text/dates.js';
import { findReading } from './text/find-reading.js';
import { cellToText, isAmbiguousPoint } from './text/spelling.js';
import type { WrittenCells } from './text/written-column.js';
import { listMissingNumbers } from './text/written-number.js';

const FEWEST_NUMBERED_ROWS = 10;
/** As milliseconds, these are 1973 and 2286. 20240131 and Unix seconds lie below them, and 20240131093000 above. */
const [EARLY_DATE, LATE_DATE] = [1e11, 1e13];
const SAMPLED_ROWS = 64;

function findInfinity(values: NumberArray, start: number, end: number): number {
  for (let row = start; row < end; row++) if (Math.abs(values[row]) === Infinity) return row;
  return -1;
}

export function* refuseInfinities(column: Column, cells: FeatureCells): Steps<void> {
  const values = storedOf(cells);
  if (!(values instanceof Float32Array || values instanceof Float64Array)) return;
  yield* inSlices(values.length, (start, end) => {
    const place = findInfinity(values, start, end);
    if (place < 0) return;
    const row = isSparse(cells) ? cells.rows[place] : place;
    throw cellError(
      column,
      row,
      values[place],
      'but training needs finite numbers. Correct it, or mark it as missing.',
    );
  });
}

export function* areAllMissing(values: NumberArray): Steps<boolean> {
  let areMissing = true;
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; areMissing && row < end; row++) areMissing = Number.isNaN(values[row]);
  });
  return areMissing;
}

/** Whether the first cell that is not missing is a date, or spells one. `values` are the column's. */
export function holdsDates({ cells }: Column, values: NumberArray): boolean {
  const row = values.findIndex((value) => !Number.isNaN(value));
  const first = row >= 0 && (isWritten(cells) ? cells.textAt(row) : cells[row]);
  if (typeof first === 'number') return false;
  const text = cellToText(first)?.trim() ?? '';
  return first instanceof Date || isSpelledAsDate(text) || parseMonth(text) !== undefined;
}

/** `values` are the column's, and some are not missing. */
export function* describeNumbers(
  name: string,
  column: Column,
  values: NumberArray,
  written?: WrittenCells,
): Steps<Feature> {
  const { cells } = column;
  const reading = written ? yield* findReading(written) : {};
  if (reading.isTime) return { name, categories: null, ...reading };
  if (holdsDates(column, values)) return { name, categories: null, isDate: true, ...reading };
  const style = isWritten(cells) ? cells.style : undefined;
  const missing = column.missing ?? (style ? listMissingNumbers(style) : []);
  const groupsByPoint =
    column.groupsByPoint ||
    (isWritten(cells) &&
      (reading.decimal ?? style?.decimal) === ',' &&
      (yield* cells.findRows(isAmbiguousPoint)).length > 0);
  const takesDates = yield* holdsMilliseconds(values);
  return {
    name,
    categories: null,
    ...reading,
    ...(missing.length > 0 && { missing }),
    ...(groupsByPoint && { groupsByPoint }),
    ...(takesDates && { takesDates }),
  };
}

export function* describeSparse(name: string, { values }: SparseCells): Steps<Feature> {
  return { name, categories: null, ...((yield* holdsMilliseconds(values)) && { takesDates: true }) };
}

/** Judged by the first numbers other than 0, so that a long column of small numbers is not read through. */
function* holdsMilliseconds(values: NumberArray): Steps<boolean> {
  let [judged, isFound] = [0, false];
  yield* inSlices(
    values instanceof Float64Array || values instanceof Float32Array ? values.length : 0,
    (start, end) => {
      for (let row = start; row < end && judged < SAMPLED_ROWS; row++) {
        const size = Math.abs(values[row]);
        if (size > 0) judged++;
        isFound ||= size >= EARLY_DATE && size < LATE_DATE;
      }
    },
  );
  return isFound;
}

/** Whole numbers that all differ, in any order. Up to half of their range may be absent, as from a part of the rows. */
export function* isRowCounter(values: NumberArray): Steps<boolean> {
  const { length } = values;
  if (length < FEWEST_NUMBERED_ROWS || !Number.isInteger(values[0]) || values[0] === values[1]) return false;
  const span = 2 * length;
  const isSeen = new Uint8Array(span);
  let [least, most, counts] = [values[0], values[0], true];
  yield* inSlices(length, (start, end) => {
    for (let row = start; counts && row < end; row++) {
      const value = values[row];
      least = Math.min(least, value);
      most = Math.max(most, value);
      // Within so short a range, different numbers leave different remainders.
      counts = Number.isInteger(value) && most - least < span && isSeen[(value - values[0] + span) % span]++ === 0;
    }
  });
  return counts;
}
