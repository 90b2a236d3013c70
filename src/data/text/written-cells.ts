import { HAS_NUMBERS, HAS_WIDE_NUMBERS, NARROW_BELOW } from '../../core/kernel-constants.generated.js';
import { finishSteps, type Steps } from '../../core/steps.js';
import { allocateCodes, type Codes } from '../codes.js';
import type { Floats } from '../number-array.js';
import { inSlices } from '../slices.js';
import { EMPTY, FIXED, type FormedNumber, readFormedNumber, TEXT } from './number-forms.js';
import { detachText, TextList } from './text-list.js';
import { WrittenCells } from './written-column.js';
import { listMissingNumbers, type NumberStyle } from './written-number.js';

export type { WrittenCells };

/** Readers merge repeats anyway; this only bounds the map for a column of identifiers. */
const REMEMBERED_TEXTS = 1 << 16;
const UNIQUE_SHARE = 0.8;
const NO_TEXTS = new TextList();
const NO_FORMS = new Uint8Array(0);

const found: FormedNumber = { value: 0.5, form: EMPTY };

export class WrittenCellsBuilder {
  protected length = 0;
  protected forms: Codes = NO_FORMS;
  protected numbers: Floats | null = null;
  protected texts = NO_TEXTS;
  private formOfText: Map<string, number> | undefined;
  private readonly missing: readonly (string | number)[] | undefined;
  private readonly missingNumbers: readonly number[] | undefined;

  constructor(private readonly style: NumberStyle) {
    this.missing = style.options?.missing;
    this.missingNumbers = this.missing && listMissingNumbers(style);
  }

  /** Takes a cell with no space around it. */
  add(text: string): void {
    if (this.length === this.forms.length) finishSteps(this.reserve(1));
    this.write(this.length++, text);
  }

  /** Makes room for more cells. `add` does so by itself, but holds the thread while a long column is copied. */
  *reserve(count: number, contents = 0): Steps<void> {
    const { length, forms, numbers } = this;
    const isFull = length + count > forms.length;
    const capacity = isFull ? Math.max(8, length + count, 2 * forms.length) : forms.length;
    if (isFull) this.forms = yield* copyInto(allocateCodes(capacity, TEXT + this.texts.length), forms, length);
    if (this.holds(contents) && !(isFull && numbers)) return;
    const isWide = contents & HAS_WIDE_NUMBERS || numbers instanceof Float64Array;
    this.numbers = yield* copyInto(new (isWide ? Float64Array : Float32Array)(capacity), numbers, length);
  }

  /** The room beyond the cells is kept: it was never touched, so it takes no memory. */
  finish(): WrittenCells {
    const { forms, numbers, length } = this;
    return new WrittenCells(forms.subarray(0, length), numbers?.subarray(0, length) ?? null, this.texts, this.style);
  }

  protected holds(contents: number): boolean {
    return contents & HAS_WIDE_NUMBERS
      ? this.numbers instanceof Float64Array
      : !(contents & HAS_NUMBERS && !this.numbers);
  }

  protected write(row: number, text: string): void {
    if (text === '' || this.missing?.includes(text)) this.put(row, EMPTY, NaN);
    else if (readFormedNumber(text, this.style, found)) {
      const { form, value } = found;
      const contents = form === FIXED && Math.abs(value) < NARROW_BELOW ? HAS_NUMBERS : HAS_WIDE_NUMBERS;
      if (!this.holds(contents)) finishSteps(this.reserve(0, contents));
      if (this.missingNumbers?.includes(value)) this.put(row, EMPTY, NaN);
      else this.put(row, form, value);
    } else this.put(row, this.formOfText?.get(text) ?? this.addText(text), NaN);
  }

  protected put(row: number, form: number, value: number): void {
    this.forms[row] = form;
    if (this.numbers) this.numbers[row] = value;
  }

  /** Gives the copy that it keeps. Looking up is wasted on a column whose texts hardly repeat. */
  private remember(slice: string, form: number): string | undefined {
    if (this.texts.length >= REMEMBERED_TEXTS && this.texts.length > UNIQUE_SHARE * this.length) {
      this.formOfText = undefined;
      return undefined;
    }
    if (!this.formOfText || this.formOfText.size === REMEMBERED_TEXTS) this.formOfText = new Map();
    const text = detachText(slice);
    this.formOfText.set(text, form);
    return text;
  }

  private addText(slice: string): number {
    if (this.texts === NO_TEXTS) this.texts = new TextList();
    const form = TEXT + this.texts.length;
    this.texts.push((this.remember(slice, form) ?? slice).normalize());
    if (form === 2 ** (8 * this.forms.BYTES_PER_ELEMENT)) {
      this.forms = finishSteps(copyInto(allocateCodes(this.forms.length, form), this.forms, this.length));
    }
    return form;
  }
}

/** With no `source`, the cells are NaN. */
function* copyInto<List extends Codes | Floats>(
  target: List,
  source: Codes | Floats | null,
  length: number,
): Steps<List> {
  yield* inSlices(length, (start, end) => {
    if (source) target.set(source.subarray(start, end), start);
    else target.fill(NaN, start, end);
  });
  return target;
}
