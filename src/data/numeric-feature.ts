// What training finds out about a column of numbers, beyond their values.

import type { Steps } from '../core/steps.js';
import { type Column, cellError, isWritten } from './column.js';
import { isSpelledAsDate } from './dates.js';
import type { Feature, NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { isAmbiguousPoint } from './spelling.js';
import { listMissingNumbers } from './written-number.js';

const FEWEST_NUMBERED_ROWS = 10;

function findInfinity(values: NumberArray, start: number, end: number): number {
  for (let row = start; row < end; row++) if (Math.abs(values[row]) === Infinity) return row;
  return -1;
}

export function* refuseInfinities(column: Column, values: NumberArray): Steps<void> {
  if (!(values instanceof Float32Array || values instanceof Float64Array)) return;
  yield* inSlices(values.length, (start, end) => {
    const row = findInfinity(values, start, end);
    if (row < 0) return;
    throw cellError(column, row, values[row], 'but training needs finite numbers. Correct it, or mark it as missing.');
  });
}

export function* areAllMissing(values: NumberArray): Steps<boolean> {
  let areMissing = true;
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; areMissing && row < end; row++) areMissing = Number.isNaN(values[row]);
  });
  return areMissing;
}

/** `values` are the column's, and some are not missing. */
export function* describeNumbers(name: string, column: Column, values: NumberArray): Steps<Feature> {
  const { cells } = column;
  const row = values.findIndex((value) => !Number.isNaN(value));
  const first = isWritten(cells) ? cells.textAt(row) : cells[row];
  if (first instanceof Date || (typeof first === 'string' && isSpelledAsDate(first.trim()))) {
    const dateOrder = isWritten(cells) && (yield* cells.findDateOrder());
    return { name, categories: null, isDate: true, ...(dateOrder && { dateOrder }) };
  }
  const style = isWritten(cells) ? cells.style : undefined;
  const missing = column.missing ?? (style ? listMissingNumbers(style) : []);
  const groupsByPoint =
    column.groupsByPoint ||
    (isWritten(cells) && style?.decimal === ',' && (yield* cells.findRows(isAmbiguousPoint)).length > 0);
  return { name, categories: null, ...(missing.length > 0 && { missing }), ...(groupsByPoint && { groupsByPoint }) };
}

/** Whole numbers that rise with every row. Up to half may be absent, as they are from a part of the rows. */
export function* numbersRows(values: NumberArray): Steps<boolean> {
  const { length } = values;
  let rises = length >= FEWEST_NUMBERED_ROWS && values[length - 1] - values[0] < 2 * length;
  yield* inSlices(length, (start, end) => {
    for (let row = start; rises && row < end; row++) {
      rises = Number.isInteger(values[row]) && (row === 0 || values[row] > values[row - 1]);
    }
  });
  return rises;
}
