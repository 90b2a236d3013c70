import type { Steps } from '../core/steps.js';
import { inSlices, TEXT_COST } from '../data/slices.js';
import type { WrittenCells } from '../data/text/written-cells.js';

const WORDS =
  'totals?|totale|totaal|sum|summe|suma|gesamt|gesamtergebnis|итого|всего|合计|总计|小计|合計|總計|総計|小計|합계|소계';
const WORD = `(?:grand |sub[ -]?|sous-|zwischen)?(?:${WORDS})(?: général| general)?`;
const BARE_LABEL = new RegExp(`^${WORD} ?[:：]?$`, 'i');
/** Also such as `North Total` and `Total for 2023`. */
const LABEL = new RegExp(`^${WORD}(?:[ :：]|$)| ${WORD}[:：]?$`, 'i');
const LONGEST_LABEL = 80;

/** A spreadsheet adds up values before it rounds them for display. */
const LABELLED_TOLERANCE = 1e-3;
const UNLABELLED_TOLERANCE = 1e-9;
/** Over fewer rows, small numbers add up by chance. */
const FEWEST_UNLABELLED_ROWS = 6;

/** One column's sums: over all rows of data, and since the last row of totals. They advance only when asked for. */
class Sums {
  /** `count` is of the values that are not zero. */
  private readonly sums = [0, 1].map(() => ({ value: 0, count: 0 }));
  row = 0;

  constructor(public cells: WrittenCells) {}

  *advance(end: number): Steps<void> {
    const { cells, sums, row: first } = this;
    const numbers = cells.isPlain && cells.numbers;
    this.row = end;
    const add = (start: number, stop: number): void => {
      let [value, count] = [0, 0];
      for (let row = first + start; row < first + stop; row++) {
        const number = (numbers ? numbers[row] : cells.numberAt(row)) || 0;
        value += number;
        if (number) count++;
      }
      for (const sum of sums) Object.assign(sum, { value: sum.value + value, count: sum.count + count });
    };
    yield* inSlices(end - first, add, cells.isPlain ? 1 : TEXT_COST);
  }

  /** How many values add up to the one in `row`, or 0 if they do not. */
  *countTerms(row: number, tolerance: number): Steps<number> {
    const total = this.cells.numberAt(row);
    if (!total || !Number.isFinite(total)) return 0;
    yield* this.advance(row);
    return this.sums.find(({ value }) => Math.abs(value - total) <= tolerance * Math.abs(total))?.count ?? 0;
  }

  *passTotal(row: number): Steps<void> {
    yield* this.advance(row);
    this.row++;
    this.sums[1] = { value: 0, count: 0 };
  }
}

/** Finds rows of totals and subtotals in the batches of one table, which it must be shown in order. */
export class TotalsFinder {
  private readonly sumsByName = new Map<string, Sums>();
  private rowCount = 0;
  /** Labelled rows that were sums, less those that were not. If few are, the label is a category, as in a total eclipse. */
  private balance = 0;
  private labelledCount = 0;

  constructor(private readonly isLastRowData: boolean) {}

  *find(table: ReadonlyMap<string, { cells: WrittenCells }>, endsTable: boolean): Steps<number[]> {
    const columns: Sums[] = [];
    const labels = new Map<number, string>();
    for (const [name, { cells }] of table) {
      const sums = Object.assign(this.sumsByName.get(name) ?? new Sums(cells), { cells, row: 0 });
      this.sumsByName.set(name, sums);
      columns.push(sums);
      const rows = cells.isPlain
        ? []
        : yield* cells.findRows((text) => text.length <= LONGEST_LABEL && LABEL.test(text));
      for (const row of rows) labels.set(row, cells.textAt(row));
    }
    const lastRow = columns[0].cells.length - 1;
    if (endsTable && this.isLastRowData) labels.delete(lastRow);
    this.rowCount += lastRow + 1;
    this.labelledCount += labels.size;
    const found: number[] = [];
    for (const row of Uint32Array.from(labels.keys()).sort()) {
      // After so many rows that were not sums, the label is a category, and its other rows need no check.
      if (this.balance < -100) break;
      let terms = 0;
      for (const sums of columns) terms = Math.max(terms, yield* sums.countTerms(row, LABELLED_TOLERANCE));
      // A value that merely repeats the only other one proves nothing either way.
      this.balance += terms === 0 ? -1 : Number(terms > 1);
      if (terms > 0 || BARE_LABEL.test(labels.get(row) as string)) found.push(row);
      if (terms > 0) for (const sums of columns) yield* sums.passTotal(row);
    }
    const totals = this.balance > 0 ? found : [];
    if (!endsTable) for (const sums of columns) yield* sums.advance(lastRow + 1);
    const mayBeLast = endsTable && !this.isLastRowData && totals.at(-1) !== lastRow;
    return mayBeLast && (yield* this.isLastTotals(columns, lastRow, labels.get(lastRow)))
      ? [...totals, lastRow]
      : totals;
  }

  /** The last row needs less proof: with a label, its figures may be counts or means. */
  private *isLastTotals(columns: readonly Sums[], row: number, label: string | undefined): Steps<boolean> {
    if (this.rowCount < 3 || columns.filter(({ cells }) => cells.numberAt(row) === undefined).length > 1) return false;
    const hasGap = (): boolean => columns.some(({ cells }) => cells.textAt(row) === '');
    if (label !== undefined) return this.labelledCount === 1 && BARE_LABEL.test(label) && hasGap();
    const numbers = columns.filter(({ cells }) => Number.isFinite(cells.numberAt(row)));
    if (this.rowCount < FEWEST_UNLABELLED_ROWS || numbers.length < 2) return false;
    for (const sums of numbers) if ((yield* sums.countTerms(row, UNLABELLED_TOLERANCE)) < 2) return false;
    return true;
  }
}
