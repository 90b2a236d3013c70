import type { Steps } from '../../core/steps.js';
import { type ColumnLabel, cellError } from '../cell-error.js';
import { allocateCodes, type CodedText, type Codes, takeValues } from '../codes.js';
import type { Floats } from '../number-array.js';
import { inSlices, PARSE_COST, TEXT_COST } from '../slices.js';
import { TextCoder, type TextLimit } from '../text-coder.js';
import { type Categories, createFormCoder } from './form-coder.js';
import { EMPTY, FIXED, spellNumber, TEXT } from './number-forms.js';
import type { TextList } from './text-list.js';
import { type NumberStyle, parseWrittenNumber, type Reading, strayAdvice } from './written-number.js';

/** A spelling that is not a plain number. Among very many, one may come up more than once. */
export interface Spelling {
  readonly text: string;
  readonly count: number;
  readonly firstRow: number;
}

export interface PlainNumbers {
  readonly count: number;
  readonly hasFractions: boolean;
  /** Whether every fraction has three decimals, as it would if its mark grouped thousands. */
  readonly mayBeGrouped: boolean;
}

export const USUAL_READING: Reading = {};
const UNREAD = 0;
const NUMBER = 1;
const NO_NUMBER = 2;

/** Cells that came as text, held compactly in such a way that they can still be read as numbers or as categories. */
export class WrittenCells {
  /** Where each cell stands for several of a longer column, how many. */
  weights: Uint32Array | undefined;
  /** What the texts have been found to stand for, under the latest reading. */
  #meanings: { reading: Reading; states: Uint8Array; values: Float64Array } | undefined;

  constructor(
    readonly forms: Codes,
    /** Null when no cell is a plain number. NaN for an empty cell and for a text. */
    readonly numbers: Floats | null,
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
  numberAt(row: number, reading = USUAL_READING): number | undefined {
    const index = this.forms[row] - TEXT;
    if (index < 0) return this.numbers ? this.numbers[row] : NaN;
    if (this.#meanings?.reading !== reading) {
      const { length } = this.texts;
      this.#meanings = { reading, states: new Uint8Array(length), values: new Float64Array(length) };
    }
    const known = this.#meanings;
    if (known.states[index] === UNREAD) {
      const value = parseWrittenNumber(this.texts.at(index), this.style, reading);
      known.states[index] = value === undefined ? NO_NUMBER : NUMBER;
      if (value !== undefined) known.values[index] = value;
    }
    return known.states[index] === NUMBER ? known.values[index] : undefined;
  }

  /** Whether every cell is a plain number or empty. */
  get isPlain(): boolean {
    return this.texts.length === 0;
  }

  /**
   * Calls `visit` with each spelling that is not a plain number, in order of first appearance, until `isEnough`.
   * Gives the counts of the rest.
   */
  *census(visit: (spelling: Spelling) => void, isEnough?: (plainCount: number) => boolean): Steps<PlainNumbers> {
    const { forms, texts, weights } = this;
    const counts = new Uint32Array(TEXT + texts.length);
    const firstRows = new Uint32Array(texts.length);
    let used = 0;
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) {
        const form = forms[row];
        const before = counts[form];
        if (before === 0 && form >= TEXT) firstRows[used++] = row;
        counts[form] = before + (weights ? weights[row] : 1);
      }
    });
    const count = counts.subarray(EMPTY + 1, TEXT).reduce((sum, count) => sum + count, 0);
    const describe = (start: number, end: number): void => {
      if (isEnough?.(count)) return;
      for (const firstRow of firstRows.subarray(start, end)) {
        visit({ text: this.textAt(firstRow), count: counts[forms[firstRow]], firstRow });
      }
    };
    yield* inSlices(used, describe, PARSE_COST);
    return { count, hasFractions: count > counts[FIXED], mayBeGrouped: count === counts[FIXED] + counts[FIXED + 3] };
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

  *readNumbers(column: ColumnLabel, reading: Reading): Steps<Floats> {
    const { forms, numbers, style } = this;
    const refuse = (row: number): never => {
      throw cellError(column, row, this.textAt(row), strayAdvice(this.textAt(row), style, reading));
    };
    if (this.isPlain && numbers) {
      // The typed dates and times of a file are plain, and only their spelling tells them from numbers.
      const row = numbers.findIndex((value) => !Number.isNaN(value));
      if (row >= 0 && parseWrittenNumber(this.textAt(row), style, reading) === undefined) refuse(row);
      return numbers;
    }
    if (numbers) {
      let areAllMissing = true;
      const checkTexts = (start: number, end: number): void => {
        for (let row = start; areAllMissing && row < end; row++) {
          if (forms[row] >= TEXT) areAllMissing = Number.isNaN(this.numberAt(row, reading));
        }
      };
      yield* inSlices(forms.length, checkTexts);
      if (areAllMissing) return numbers;
    }
    const values = new Float64Array(forms.length);
    const read = (start: number, end: number): void => {
      for (let row = start; row < end; row++) values[row] = this.numberAt(row, reading) ?? refuse(row);
    };
    yield* inSlices(forms.length, read, TEXT_COST);
    return values;
  }

  *readText(column: ColumnLabel, limit?: TextLimit): Steps<CodedText> {
    const coder = new TextCoder(column.title, limit);
    return { codes: yield* this.readCodes((text) => coder.code(text), { size: Infinity }), texts: coder.texts };
  }

  /** `codeOf` is asked about a spelling no later than at its first row, and seldom again. */
  *readCodes(codeOf: (text: string, row: number) => number, categories: Categories): Steps<Codes> {
    const codes = allocateCodes(this.length, categories.size);
    const codeOfRow = (row: number): number => codeOf(this.textAt(row), row);
    yield* inSlices(this.length, createFormCoder(this, this.texts.length, categories, codeOfRow, codes));
    return codes;
  }
}
