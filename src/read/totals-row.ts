import { finishSteps } from '../core/steps.js';
import type { WrittenCells } from '../data/written-cells.js';
import { parseWrittenNumber } from '../data/written-number.js';

const TOTAL_WORDS =
  'totals?|totale|totaal|sum|summe|suma|gesamt|gesamtergebnis|итого|всего|合计|总计|合計|總計|総計|합계';
const TOTAL_LABEL = new RegExp(`^(?:grand |sub-?)?(?:${TOTAL_WORDS})(?: général| general)? ?[:：]?$`, 'i');

/** A spreadsheet adds up values before it rounds them for display. */
const LABELLED_TOLERANCE = 1e-3;
const UNLABELLED_TOLERANCE = 1e-9;
/** Over fewer rows, small numbers add up by chance. */
const FEWEST_UNLABELLED_ROWS = 6;

/** Whether the last row of `columns`, whose cells are `texts`, sums up the rows above it. */
export function isTotalsRow(texts: readonly string[], columns: readonly WrittenCells[]): boolean {
  const rowCount = columns[0].length;
  if (rowCount < 3) return false;
  const cells = columns.map((column, index) => {
    const text = texts[index] ?? '';
    return { column, text, value: parseWrittenNumber(text, column.style) };
  });
  const numbers = cells.filter(({ value }) => Number.isFinite(value));
  const addsUp = ({ column, value = 0 }: (typeof cells)[number], tolerance: number): boolean => {
    const { sum, nonZeroCount } = finishSteps(column.addUp());
    // A value that merely repeats the only other one in a sparse column is no sum.
    return value !== 0 && nonZeroCount > 2 && Math.abs(sum - 2 * value) <= tolerance * Math.abs(value);
  };

  const words = cells.filter(({ value }) => value === undefined);
  const label = words.find(({ text }) => TOTAL_LABEL.test(text));
  if (!label) {
    if (rowCount < FEWEST_UNLABELLED_ROWS || numbers.length < 2 || words.length > 1) return false;
    return numbers.every((cell) => addsUp(cell, UNLABELLED_TOLERANCE));
  }
  if (numbers.some((cell) => addsUp(cell, LABELLED_TOLERANCE))) return true;
  // The figures may be counts or means. But a word that other rows have too is a category, as in a total eclipse.
  if (words.length > 1 || cells.every(({ text }) => text !== '')) return false;
  const { others } = finishSteps(label.column.census());
  return others.some(({ text, count }) => text === label.text && count === 1);
}
