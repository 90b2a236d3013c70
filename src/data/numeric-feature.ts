// What training finds out about a column of numbers, beyond their values.

import type { Steps } from '../core/steps.js';
import { type Column, isWritten } from './column.js';
import { isSpelledAsDate } from './dates.js';
import type { Feature, NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { isAmbiguousPoint } from './spelling.js';
import { listMissingNumbers } from './written-number.js';

const FEWEST_NUMBERED_ROWS = 10;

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
