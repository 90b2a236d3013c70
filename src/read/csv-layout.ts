import { maxIndex } from 'd3-array';
import type { Steps } from '../core/steps.js';
import { parseDecimal } from '../data/text/spelling.js';
import { findMark, type NumberStyle } from '../data/text/written-number.js';
import type { CsvOptions } from './csv-options.js';
import { cleanCell, isBlank, splitRows } from './split-rows.js';

/** On a tie the earlier wins: commas are common inside the cells of tab and semicolon files. */
export const DELIMITERS = ['\t', ';', ',', '|'];
export const SAMPLE_LINES = 500;
/** A sample stops at this length once it has a few lines, and at the longest in any case. */
const SAMPLE_LENGTH = 24_000;
const FEWEST_SAMPLE_LINES = 20;
const LONGEST_SAMPLE = 1 << 18;

/** How a file is written, judged from its start. */
export interface CsvLayout {
  readonly delimiter: string;
  readonly style: NumberStyle;
  /** How many rows that are not blank stand above the header. */
  readonly titleRows: number;
  /** How many cells most rows have. */
  readonly usualWidth: number;
  /** The header has no cell above the first column. */
  readonly hasRowNames?: boolean;
}

interface Sample {
  readonly delimiter: string;
  readonly rows: string[][];
  readonly usualWidth: number;
  /** The share of rows that have the usual width, or 0 if the delimiter splits nothing. */
  readonly fit: number;
}

/** Where the text to judge by ends, however the file is cut into pieces. Undefined if `text` is too short to tell. */
export function findSampleEnd(text: string): number | undefined {
  let end = 0;
  for (let lines = 0; lines < FEWEST_SAMPLE_LINES || (lines < SAMPLE_LINES && end < SAMPLE_LENGTH); ) {
    const next = text.indexOf('\n', end) + 1;
    if (next === 0 || next > LONGEST_SAMPLE) return text.length > LONGEST_SAMPLE ? LONGEST_SAMPLE : undefined;
    if (next > end + 1) lines++;
    end = next;
  }
  return end;
}

export function* detectLayout(text: string, options: CsvOptions): Steps<CsvLayout> {
  // With one column any delimiter will do, and a comma makes an unquoted `1,5` an error.
  const usual = split(text, options.delimiter ?? ',');
  const samples: Sample[] = [];
  for (const delimiter of options.delimiter ? [] : DELIMITERS) {
    yield;
    if (text.includes(delimiter)) samples.push(delimiter === ',' ? usual : split(text, delimiter));
  }
  const best = samples.reduce((best, sample) => (sample.fit > best.fit ? sample : best), { ...usual, fit: 0 });
  const { delimiter, usualWidth } = best;
  const rows = best.rows.map((row) => row.map(cleanCell));
  yield;
  const hasRowNames = options.header !== false && hasNamedRows(rows, delimiter === '\t' || /^".*\n"/.test(text));
  const titleRows = hasRowNames ? 0 : countTitleRows(rows, usualWidth, options);
  const marks = options.decimal
    ? { decimal: options.decimal, stated: true }
    : detectMarks(rows.slice(titleRows), delimiter);
  return { delimiter, style: { ...marks, options }, titleRows, usualWidth, hasRowNames };
}

/** R's `write.table` starts each row but the header with a name of its own, in quotes or before a tab. */
function hasNamedRows([header, ...rows]: readonly string[][], isAsInR: boolean): boolean {
  // The sample may end inside its last row.
  const isWider = rows.every(
    ({ length }, index) => length === header.length + 1 || (index > 1 && index === rows.length - 1),
  );
  const areNames = new Set(rows.map(([name]) => name)).size === rows.length;
  return isAsInR && isWider && areNames && header?.length > 1 && rows.some((row) => row[header.length]);
}

/** The commonest number of cells. d3's `mode` would bring its own Map class to every page that trains. */
export function findUsualWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  return rows[maxIndex(rows, ({ length }) => counts.get(length))]?.length ?? 1;
}

function split(text: string, delimiter: string): Sample {
  const { rows: allRows, brokenRow } = splitRows(text, delimiter, false);
  const rows = allRows.filter((row) => !row.every(isBlank));
  const width = findUsualWidth(rows);
  const fit = width > 1 ? rows.filter(({ length }) => length === width).length / rows.length : 0;
  // The sample may end inside a quoted cell.
  const isBroken = brokenRow !== undefined && (brokenRow < allRows.length - 1 || brokenRow === 0);
  return { delimiter, rows, usualWidth: width, fit: isBroken ? fit / 2 : fit };
}

/** A title fills one cell, or falls short of the table's width. A header follows it, and has few numbers. */
export function countTitleRows(rows: readonly string[][], usualWidth: number, options: CsvOptions): number {
  if (options.skipLines !== undefined || options.header === false) return 0;
  const margin = rows.reduce((least, row) => Math.min(least, row.findIndex(Boolean)), usualWidth);
  const countFilled = (row: readonly string[]): number => row.filter(Boolean).length;
  const countNumbers = (row: readonly string[] = []): number =>
    row.filter((cell) => parseDecimal(cell.replace(',', '.')) !== undefined).length;
  const isTitle = (row: readonly string[], index: number): boolean =>
    (row[margin] !== '' && countFilled(row) === 1) ||
    2 * (row.findLastIndex(Boolean) + 1 - margin) <= usualWidth - margin ||
    // Such as `Sales, 2024`, above a row of words and then a row with numbers.
    (row.length < (rows[index + 1]?.findLastIndex(Boolean) ?? 0) + 1 &&
      countNumbers(rows[index + 1]) === 0 &&
      countNumbers(rows[index + 2]) > 0);
  const header = rows.findIndex((row, index) => !isTitle(row, index));
  if (header <= 0) return 0;
  return rows[header].length >= usualWidth - 1 && countNumbers(rows[header]) < countFilled(rows[header]) / 2
    ? header
    : 0;
}

function detectMarks(rows: readonly string[][], delimiter: string): Pick<NumberStyle, 'decimal' | 'stated'> {
  // Only a comma or a second point in a cell could speak against the usual mark, or state it.
  const isPlain = delimiter !== ';' && !rows.some((row) => /,|\.[^.\n]*\./.test(row.join('\n')));
  if (isPlain) return { decimal: '.', stated: false };
  const cells = rows.flatMap((row) => row.filter((cell) => /[.,]/.test(cell)));
  const marks = cells.map(findMark);
  const [commas, points] = [',', '.'].map((decimal) => marks.filter((mark) => mark === decimal).length);
  // Where semicolons separate cells, 1.234 is as likely to be over a thousand.
  if (delimiter === ';' && commas + points === 0) return { decimal: null, stated: false };
  const decimal = delimiter !== ',' && commas > points ? ',' : '.';
  const isUndisputed = (decimal === ',' ? points : commas) === 0;
  return { decimal, stated: isUndisputed && cells.some((cell, index) => marks[index] && /[.,].*[.,]/.test(cell)) };
}
