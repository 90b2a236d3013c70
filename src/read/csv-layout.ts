import { parseDecimal } from '../data/spelling.js';
import type { NumberStyle } from '../data/written-number.js';
import type { CsvOptions } from './csv-options.js';
import { cleanCell, splitRows } from './split-rows.js';

/** On a tie the earlier wins: commas are common inside the cells of tab and semicolon files. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 500;
/** With either mark, this could be a fraction or a number of thousands. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/** How a file is written, judged from its start. */
export interface CsvLayout {
  readonly delimiter: string;
  readonly style: NumberStyle;
  /** How many rows that are not blank stand above the header. */
  readonly titleRows: number;
  /** How many cells most rows have. */
  readonly usualWidth: number;
}

interface Sample {
  readonly delimiter: string;
  readonly rows: string[][];
  readonly usualWidth: number;
  /** The share of rows that have the usual width, or 0 if the delimiter splits nothing. */
  readonly fit: number;
}

export function detectLayout(start: string, options: CsvOptions): CsvLayout {
  const text = start.split('\n', SAMPLE_LINES).join('\n');
  const samples = (options.delimiter ? [options.delimiter] : DELIMITERS).map((delimiter) => split(text, delimiter));
  const best = samples.reduce((best, sample) => (sample.fit > best.fit ? sample : best));
  // With one column any delimiter will do, and a comma makes an unquoted `1,5` an error.
  const { delimiter, rows, usualWidth } = best.fit > 0 || options.delimiter ? best : split(text, ',');
  const titleRows = options.skipLines === undefined && options.header !== false ? countTitleRows(rows, usualWidth) : 0;
  const decimal = options.decimal ?? detectDecimal(rows.slice(titleRows).flat(), delimiter);
  return { delimiter, style: { decimal, stated: options.decimal !== undefined }, titleRows, usualWidth };
}

function split(text: string, delimiter: string): Sample {
  const { rows: allRows, brokenRow } = splitRows(text, delimiter, false);
  const rows = allRows.map((row) => row.map(cleanCell)).filter((row) => row.some(Boolean));
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [usualWidth, count] = [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most), [1, 0]);
  const fit = usualWidth > 1 ? count / rows.length : 0;
  return { delimiter, rows, usualWidth, fit: brokenRow === undefined ? fit : fit / 2 };
}

/** A title fills one cell, or falls far short of the table's width. A header follows it, and has no numbers. */
export function countTitleRows(rows: readonly string[][], usualWidth: number): number {
  const countFilled = (row: readonly string[]): number => row.filter(Boolean).length;
  const isTitle = (row: readonly string[]): boolean =>
    (row[0] !== '' && countFilled(row) === 1) || 2 * (row.findLastIndex(Boolean) + 1) <= usualWidth;
  const header = rows.findIndex((row) => !isTitle(row));
  if (header <= 0) return 0;
  const numbers = rows[header].filter((cell) => parseDecimal(cell) !== undefined).length;
  return rows[header].length >= usualWidth - 1 && numbers < countFilled(rows[header]) / 2 ? header : 0;
}

function detectDecimal(cells: readonly string[], delimiter: string): NumberStyle['decimal'] {
  if (delimiter === ',') return '.';
  const clear = cells.filter((cell) => !AMBIGUOUS.test(cell));
  const commas = clear.filter((cell) => /^[+-]?[\d. ]*\d,\d+(?:e[+-]?\d+)?$/i.test(cell)).length;
  const points = clear.filter((cell) => /^[+-]?[\d,]*\.\d+(?:e[+-]?\d+)?$/i.test(cell)).length;
  if (commas > points) return ',';
  // Where semicolons separate cells, 1.234 is as likely to be over a thousand.
  return delimiter === ';' && points === 0 && clear.length < cells.length ? null : '.';
}
