// Gives written cells their codes as categories, remembering those of the spellings that it has met.

import type { Codes } from '../codes.js';
import type { Floats } from '../number-array.js';
import { CELLS_PER_SLICE } from '../slices.js';
import { EMPTY, FIXED, TEXT } from './number-forms.js';

// A loop that meets one type of array and makes no calls is several times as quick, so each slice is copied into these.
const cells = new Int32Array(CELLS_PER_SLICE);
const values = new Float64Array(CELLS_PER_SLICE);
const words = new Int32Array(values.buffer);

/** One set of categories. Those of a model last, and a whole number has the same code among them in every batch. */
export interface Categories {
  /** Infinity while they are still being found. */
  readonly size: number;
}

/** Hash tables of numbers. An entry is a number's two words, its form plus a stamp, and its code plus 1. */
let tables = new WeakMap<Categories, Int32Array>();
/** An entry that holds only for one reading of a column has the stamp of that reading. Stamps lie above the forms. */
let lastStamp = 0;

function takeStamp(): number {
  lastStamp = (lastStamp + 256) | 0;
  if (lastStamp !== 0) return lastStamp;
  // The stamps have come round, so old entries must not be seen again.
  tables = new WeakMap();
  return takeStamp();
}

function findTable(categories: Categories, rowCount: number): Int32Array {
  const wanted = categories.size < Infinity ? categories.size * 4 : rowCount / 4;
  const table = tables.get(categories) ?? new Int32Array(4 << Math.min(16, 32 - Math.clz32(wanted | 63)));
  tables.set(categories, table);
  return table;
}

function entryOf(words: Int32Array, index: number, table: Int32Array): number {
  return (Math.imul(words[index * 2] ^ words[index * 2 + 1], 0x9e3779b1) >>> (Math.clz32(table.length) + 3)) << 2;
}

/** Replaces forms by their codes, and returns the index of the first that has none yet. */
function codeKnown(
  cells: Int32Array,
  words: Int32Array,
  byForm: Int32Array,
  table: Int32Array,
  stamp: number,
  index: number,
  end: number,
): number {
  for (; index < end; index++) {
    const form = cells[index];
    let code = byForm[form];
    if (code === 0) {
      if (form >= TEXT) break;
      const entry = entryOf(words, index, table);
      const difference = (table[entry] ^ words[index * 2]) | (table[entry + 1] ^ words[index * 2 + 1]);
      // This is 0 for a lasting entry of this form, and `stamp` for one of this reading.
      const ownStamp = table[entry + 2] ^ form;
      code = table[entry + 3];
      if (code === 0 || difference !== 0 || (ownStamp !== 0 && ownStamp !== stamp)) break;
    }
    cells[index] = code - 1;
  }
  return index;
}

const NO_NUMBERS = new Int32Array(8);

/** Gives the work of one slice. `codeOf` is asked about a spelling at its first row unless it has a lasting code, and seldom again. */
export function createFormCoder(
  { forms, numbers }: { readonly forms: Codes; readonly numbers: Floats | null },
  textCount: number,
  categories: Categories,
  codeOf: (row: number) => number,
  codes: Codes,
): (start: number, end: number) => void {
  const stamp = takeStamp();
  // It holds each code plus 1, so that 0 is an empty slot.
  const byForm = new Int32Array(TEXT + textCount);
  const table = numbers ? findTable(categories, forms.length) : NO_NUMBERS;
  return (start, end) => {
    const count = end - start;
    cells.set(forms.subarray(start, end));
    if (numbers) values.set(numbers.subarray(start, end));
    for (let index = codeKnown(cells, words, byForm, table, stamp, 0, count); index < count; ) {
      const form = cells[index];
      const code = codeOf(start + index);
      if (form >= TEXT || form === EMPTY) byForm[form] = code + 1;
      else {
        const entry = entryOf(words, index, table);
        table[entry] = words[index * 2];
        table[entry + 1] = words[index * 2 + 1];
        // Another reading may refuse an unknown number, or spell a fraction with another mark.
        table[entry + 2] = form === FIXED && code > 0 ? form : form | stamp;
        table[entry + 3] = code + 1;
      }
      index = codeKnown(cells, words, byForm, table, stamp, index, count);
    }
    codes.set(cells.subarray(0, count), start);
  };
}
