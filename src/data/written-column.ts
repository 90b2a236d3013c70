import type { Steps } from '../core/steps.js';
import { EMPTY, FIXED, spellNumber, TEXT } from './cell-forms.js';
import { type CodedText, type Codes, type Column, cellError, takeValues } from './column.js';
import { type DateOrder, isSpelledAsDate, showsOrder, splitDate } from './dates.js';
import { inSlices, PARSE_COST, TEXT_COST } from './slices.js';
import { TextCoder, type TextLimit } from './text-coder.js';
import type { TextList } from './text-list.js';
import { type NumberStyle, parseWrittenNumber, strayAdvice } from './written-number.js';

export type Floats = Float32Array | Float64Array;

/** A spelling that is not a plain number. Among very many, one may come up more than once. */
export interface Spelling {
  readonly text: string;
  readonly count: number;
  readonly firstRow: number;
}

export interface PlainNumbers {
  readonly count: number;
  readonly hasFractions: boolean;
}

const DAY = 86_400_000;
/** As milliseconds, a smaller number is within four months of the start of 1970. */
const LEAST_LIKELY_MILLISECONDS = 1e10;

const UNREAD = 0;
const NUMBER = 1;
const NO_NUMBER = 2;

/** Cells that came as text, held compactly in such a way that they can still be read as numbers or as categories. */
export class WrittenCells {
  /** What the texts have been found to stand for, by the order in which dates were read. */
  #meanings: Map<DateOrder | undefined, { states: Uint8Array; values: Float64Array }> | undefined;

  constructor(
    private readonly forms: Codes,
    /** Null when no cell is a plain number. NaN for an empty cell, and at first for a text. */
    private readonly numbers: Floats | null,
    private readonly texts: TextList,
    readonly style: NumberStyle,
  ) {}

  get length(): number {
    return this.forms.length;
  }

  *take(rows: Uint32Array): Steps<WrittenCells> {
    const numbers = this.numbers && (yield* takeValues(this.numbers, rows));
    return new WrittenCells(yield* takeValues(this.forms, rows), numbers, this.texts, this.style);
  }

  textAt(row: number): string {
    const form = this.forms[row];
    if (form >= TEXT) return this.texts.at(form - TEXT);
    return form === EMPTY ? '' : spellNumber((this.numbers as Floats)[row], form, this.style);
  }

  /** NaN for a missing value, and undefined for what is no number. */
  numberAt(row: number, dateOrder?: DateOrder): number | undefined {
    const index = this.forms[row] - TEXT;
    if (index < 0) return this.numbers ? this.numbers[row] : NaN;
    this.#meanings ??= new Map();
    let known = this.#meanings.get(dateOrder);
    if (!known) {
      known = { states: new Uint8Array(this.texts.length), values: new Float64Array(this.texts.length) };
      this.#meanings.set(dateOrder, known);
    }
    if (known.states[index] === UNREAD) {
      const value = parseWrittenNumber(this.texts.at(index), this.style, dateOrder);
      known.states[index] = value === undefined ? NO_NUMBER : NUMBER;
      if (value !== undefined) known.values[index] = value;
    }
    return known.states[index] === NUMBER ? known.values[index] : undefined;
  }

  /** Whether every cell is a plain number or empty. */
  get isPlain(): boolean {
    return this.texts.length === 0;
  }

  /** Shows `visit` each other spelling in use, in order of first appearance. */
  *census(visit: (spelling: Spelling) => void): Steps<PlainNumbers> {
    const { forms, texts } = this;
    const counts = new Uint32Array(TEXT + texts.length);
    const firstRows = new Uint32Array(texts.length);
    let used = 0;
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) {
        if (counts[forms[row]]++ === 0 && forms[row] >= TEXT) firstRows[used++] = row;
      }
    });
    const describe = (start: number, end: number): void => {
      for (const firstRow of firstRows.subarray(start, end)) {
        visit({ text: this.textAt(firstRow), count: counts[forms[firstRow]], firstRow });
      }
    };
    yield* inSlices(used, describe, PARSE_COST);
    const count = counts.subarray(EMPTY + 1, TEXT).reduce((sum, count) => sum + count, 0);
    return { count, hasFractions: count > counts[FIXED] };
  }

  /** The rows, in order, whose text passes `test`. */
  *findRows(test: (text: string) => boolean): Steps<number[]> {
    const { forms, texts } = this;
    const passed = new Set<number>();
    const testTexts = (start: number, end: number): void => {
      for (let index = start; index < end; index++) if (test(texts.at(index))) passed.add(TEXT + index);
    };
    yield* inSlices(texts.length, testTexts, TEXT_COST);
    const rows: number[] = [];
    if (passed.size === 0) return rows;
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) if (passed.has(forms[row])) rows.push(row);
    });
    return rows;
  }

  /** For a column with dates that need an order: the one stated, or else the first that a date shows. */
  *findDateOrder(): Steps<DateOrder | undefined> {
    if (this.isPlain) return undefined;
    let order: DateOrder | undefined;
    yield* this.census(({ text }) => {
      const parts = !order && /^\d\d?\D/.test(text) && splitDate(text);
      if (parts && (parts.first || parts.year.length < 4)) order = this.style.options?.dateOrder ?? showsOrder(parts);
    });
    return order;
  }

  /** An order stated for the file comes before `usualOrder`. */
  *readNumbers(column: Column, usualOrder?: DateOrder): Steps<Floats> {
    const { forms, numbers, style } = this;
    if (this.isPlain && numbers) return numbers;
    const dateOrder = style.options?.dateOrder ?? usualOrder;
    let areAllMissing = true;
    yield* this.census(({ text, firstRow }) => {
      const value = this.numberAt(firstRow, dateOrder);
      if (value === undefined) throw cellError(column, firstRow, text, strayAdvice(text, style, dateOrder));
      areAllMissing &&= Number.isNaN(value);
    });
    if (areAllMissing && numbers) return numbers;
    // Values that are the same for every reader can go in the gaps, which saves a copy of the column.
    const isInPlace = numbers instanceof Float64Array && dateOrder === style.options?.dateOrder;
    const values = isInPlace ? numbers : new Float64Array(forms.length);
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) {
        if (!isInPlace || forms[row] >= TEXT) values[row] = this.numberAt(row, dateOrder) as number;
      }
    });
    return values;
  }

  /** For a feature of dates. A spreadsheet's day number, Unix seconds and 20240131 would pass for moments in 1970. */
  *refuseOtherClocks(column: Column, values: ArrayLike<number>): Steps<void> {
    const problem = 'a plain number, but in training it held dates. Write it as YYYY-MM-DD.';
    yield* inSlices(this.length, (start, end) => {
      for (let row = start; row < end; row++) {
        const value = values[row];
        const isDoubtful = Math.abs(value) < LEAST_LIKELY_MILLISECONDS && value % DAY !== 0;
        if (isDoubtful && !isSpelledAsDate(this.textAt(row))) throw cellError(column, row, this.textAt(row), problem);
      }
    });
  }

  *readText(column: Column, limit?: TextLimit): Steps<CodedText> {
    const { forms, texts } = this;
    const coder = new TextCoder(column.title, limit);
    const codeOfText = new Uint32Array(texts.length);
    const codes = new Uint32Array(forms.length);
    const code = (start: number, end: number): void => {
      for (let row = start; row < end; row++) {
        const index = forms[row] - TEXT;
        if (index >= 0) codes[row] = codeOfText[index] ||= coder.code(texts.at(index));
        else codes[row] = coder.code(this.textAt(row));
      }
    };
    yield* inSlices(forms.length, code, TEXT_COST);
    return { codes, texts: coder.texts };
  }
}
