import type { Steps } from '../core/steps.js';
import {
  allocateCodes,
  type CodedText,
  type Codes,
  type Column,
  cellError,
  NOT_A_NUMBER,
  TextCoder,
  takeValues,
} from './column.js';
import { inSlices } from './slices.js';
import { type NumberStyle, parseWrittenNumber, strayAdvice } from './written-number.js';

// Each cell has a form, from which its spelling can be had again: `1.50` may turn out to be a category.
const EMPTY = 0;
/** Spelled as JavaScript prints the number. */
const SHORTEST = 1;
/** `FIXED + n` is a number with n decimals. */
const FIXED = 2;
/** `TEXT + i` is `texts[i]`. */
const TEXT = 18;

/** Up to this many digits are an exact integer, so one division by a power of ten rounds correctly. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const LONG_FRACTION = /^-?\d+[.,]\d{6,}(?:e[+-]?\d+)?$/i;
const REMEMBERED_TEXTS = 1 << 20;

/** What the cells are, for deciding a column's type. */
export interface Census {
  readonly plainNumbers: number;
  readonly hasFractions: boolean;
  /** Every other spelling in use, in order of first appearance. `value` is undefined for what is no number. */
  readonly others: readonly { text: string; value: number | undefined; count: number; firstRow: number }[];
}

/** Cells that came as text, held compactly in such a way that they can still be read as numbers or as categories. */
export class WrittenCells {
  constructor(
    private readonly forms: Codes,
    /** Null when no cell is a plain number. */
    private readonly numbers: Float64Array | null,
    private readonly texts: readonly string[],
    readonly style: NumberStyle,
  ) {}

  get length(): number {
    return this.forms.length;
  }

  *take(rows: Uint32Array): Steps<WrittenCells> {
    const numbers = this.numbers && (yield* takeValues(this.numbers, rows));
    return new WrittenCells(yield* takeValues(this.forms, rows), numbers, this.texts, this.style);
  }

  *census(): Steps<Census> {
    const { forms, texts, style } = this;
    const counts = new Uint32Array(TEXT + texts.length);
    const firstRows: number[] = [];
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) if (counts[forms[row]]++ === 0 && forms[row] >= TEXT) firstRows.push(row);
    });
    const others: Census['others'][number][] = [];
    const describe = (start: number, end: number): void => {
      for (const firstRow of firstRows.slice(start, end)) {
        const text = texts[forms[firstRow] - TEXT];
        others.push({ text, value: parseWrittenNumber(text, style), count: counts[forms[firstRow]], firstRow });
      }
    };
    yield* inSlices(firstRows.length, describe, 16);
    const plainNumbers = counts.subarray(SHORTEST, TEXT).reduce((sum, count) => sum + count, 0);
    return { plainNumbers, hasFractions: plainNumbers > counts[FIXED], others };
  }

  /** Of the cells that are numbers. */
  *addUp(): Steps<{ sum: number; nonZeroCount: number }> {
    const total = { sum: 0, nonZeroCount: 0 };
    const add = (value: number | undefined, count: number): void => {
      if (!value) return;
      total.sum += value * count;
      total.nonZeroCount += count;
    };
    const { numbers } = this;
    for (const { value, count } of (yield* this.census()).others) add(value, count);
    if (numbers) {
      yield* inSlices(numbers.length, (start, end) => {
        for (let row = start; row < end; row++) add(numbers[row], 1);
      });
    }
    return total;
  }

  *readNumbers(column: Column, census?: Census): Steps<Float64Array> {
    const { forms } = this;
    const { others } = census ?? (yield* this.census());
    if (others.length === 0 && this.numbers) return this.numbers;
    const values = new Float64Array(this.texts.length);
    for (const { text, value, firstRow } of others) {
      if (value === undefined) throw cellError(column, firstRow, text, strayAdvice(text) ?? NOT_A_NUMBER);
      values[forms[firstRow] - TEXT] = value;
    }
    const numbers = this.numbers?.slice() ?? new Float64Array(forms.length).fill(NaN);
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) if (forms[row] >= TEXT) numbers[row] = values[forms[row] - TEXT];
    });
    return numbers;
  }

  *readText(column: Column): Steps<CodedText> {
    const { forms, texts } = this;
    const coder = new TextCoder(column.title);
    const codeOfText = new Uint32Array(texts.length);
    const codes = new Uint32Array(forms.length);
    yield* inSlices(forms.length, (start, end) => {
      for (let row = start; row < end; row++) {
        const index = forms[row] - TEXT;
        if (index >= 0) codes[row] = codeOfText[index] ||= coder.code(texts[index]);
        else if (forms[row] !== EMPTY) codes[row] = coder.code(this.spellNumber(row));
      }
    });
    return { codes, texts: coder.texts };
  }

  private spellNumber(row: number): string {
    const value = (this.numbers as Float64Array)[row];
    const text = this.forms[row] === SHORTEST ? String(value) : value.toFixed(this.forms[row] - FIXED);
    return this.style.decimal === ',' ? text.replace('.', ',') : text;
  }
}

export class WrittenCellsBuilder {
  private length = 0;
  private forms: Codes = new Uint8Array(64);
  private numbers: Float64Array | null = null;
  private readonly texts: string[] = [];
  private readonly formOfText = new Map<string, number>();
  private readonly markCode: number;

  constructor(private readonly style: NumberStyle) {
    this.markCode = style.decimal?.charCodeAt(0) ?? -1;
  }

  /** Takes a cell with no space around it. */
  add(text: string): void {
    if (this.length === this.forms.length) this.resize(2 * this.length);
    if (text === '') this.addForm(EMPTY);
    else if (!this.addPlainNumber(text)) this.addOther(text);
  }

  get isBlank(): boolean {
    return this.numbers === null && this.texts.length === 0;
  }

  finish(): WrittenCells {
    this.resize(this.length);
    return new WrittenCells(this.forms, this.numbers, this.texts, this.style);
  }

  /** Takes only what `toFixed` spells the same again. */
  private addPlainNumber(text: string): boolean {
    const { length } = text;
    const first = text.charCodeAt(0) === 45 ? 1 : 0;
    let mark = length;
    let digits = 0;
    for (let index = first; index < length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
      else if (code === this.markCode && mark === length && index < length - 1) mark = index;
      else return false;
    }
    const decimals = mark === length ? 0 : length - mark - 1;
    const wholeDigits = mark - first;
    if (wholeDigits === 0 || wholeDigits + decimals > EXACT_DIGITS) return false;
    if ((wholeDigits > 1 && text.charCodeAt(first) === 48) || (first === 1 && digits === 0)) return false;
    this.addNumber((first === 1 ? -digits : digits) / POWERS_OF_TEN[decimals], FIXED + decimals);
    return true;
  }

  private addOther(text: string): void {
    // A long fraction is a measurement and never a code, so its spelling is not worth keeping.
    const value = text.charCodeAt(0) <= 57 && LONG_FRACTION.test(text) && parseWrittenNumber(text, this.style);
    if (typeof value === 'number') this.addNumber(value, SHORTEST);
    else this.addForm(this.formOfText.get(text) ?? this.addText(text));
  }

  private addText(slice: string): number {
    // A slice would keep the whole chunk that it was cut from alive.
    const text = ` ${slice}`.slice(1);
    const form = TEXT + this.texts.length;
    this.texts.push(text.normalize());
    // Readers merge repeats anyway; this only bounds the map for a column of identifiers.
    if (this.formOfText.size === REMEMBERED_TEXTS) this.formOfText.clear();
    this.formOfText.set(text, form);
    if (form === 2 ** 8 || form === 2 ** 16) this.resize(this.forms.length);
    return form;
  }

  private addNumber(value: number, form: number): void {
    this.numbers ??= new Float64Array(this.forms.length).fill(NaN);
    this.numbers[this.length] = value;
    this.forms[this.length++] = form;
  }

  private addForm(form: number): void {
    if (this.numbers) this.numbers[this.length] = NaN;
    this.forms[this.length++] = form;
  }

  private resize(capacity: number): void {
    const forms = allocateCodes(capacity, TEXT + this.texts.length - 1);
    forms.set(this.forms.subarray(0, this.length));
    this.forms = forms;
    if (!this.numbers) return;
    const numbers = new Float64Array(capacity);
    numbers.set(this.numbers.subarray(0, this.length));
    this.numbers = numbers;
  }
}
