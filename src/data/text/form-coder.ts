// Gives written cells their codes as categories, remembering those of the spellings that it has met.

import type { Codes } from '../codes.js';
import type { Floats } from '../number-array.js';
import { CELLS_PER_SLICE } from '../slices.js';
import { EMPTY, TEXT } from './number-forms.js';

// A loop that meets one type of array and makes no calls is several times as quick, so each slice is copied into these.
const cells = new Int32Array(CELLS_PER_SLICE);
const values = new Float64Array(CELLS_PER_SLICE);
const words = new Int32Array(values.buffer);

/** Where the number at `index` belongs in a hash table. An entry is a number's two words, its form and its code. */
function entryOf(words: Int32Array, index: number, shift: number): number {
  return (Math.imul(words[index * 2] ^ words[index * 2 + 1], 0x9e3779b1) >>> shift) << 2;
}

/** Replaces forms by their codes, and returns the index of the first that has none yet. */
function codeKnown(
  cells: Int32Array,
  words: Int32Array,
  byForm: Int32Array,
  byHash: Int32Array,
  shift: number,
  index: number,
  end: number,
): number {
  for (; index < end; index++) {
    const form = cells[index];
    let code = byForm[form];
    if (code === 0) {
      const entry = entryOf(words, index, shift);
      code = byHash[entry + 3];
      const difference = (byHash[entry] ^ words[index * 2]) | (byHash[entry + 1] ^ words[index * 2 + 1]);
      if (code === 0 || difference !== 0 || byHash[entry + 2] !== form) break;
    }
    cells[index] = code - 1;
  }
  return index;
}

/** Gives the work of one slice. `codeOf` is asked about each spelling at its first row, and seldom again. */
export function createFormCoder(
  { forms, numbers }: { readonly forms: Codes; readonly numbers: Floats | null },
  textCount: number,
  codeOf: (row: number) => number,
  codes: Codes,
): (start: number, end: number) => void {
  const shift = numbers ? Math.max(16, Math.clz32(forms.length | 255) + 2) : 31;
  // Both store each code plus 1, so that 0 is an empty slot.
  const byForm = new Int32Array(TEXT + textCount);
  const byHash = new Int32Array(4 << (32 - shift));
  return (start, end) => {
    const count = end - start;
    cells.set(forms.subarray(start, end));
    if (numbers) values.set(numbers.subarray(start, end));
    for (let index = codeKnown(cells, words, byForm, byHash, shift, 0, count); index < count; ) {
      const form = cells[index];
      const code = codeOf(start + index) + 1;
      if (form >= TEXT || form === EMPTY) byForm[form] = code;
      else {
        const entry = entryOf(words, index, shift);
        byHash[entry] = words[index * 2];
        byHash[entry + 1] = words[index * 2 + 1];
        byHash[entry + 2] = form;
        byHash[entry + 3] = code;
      }
      index = codeKnown(cells, words, byForm, byHash, shift, index, count);
    }
    codes.set(cells.subarray(0, count), start);
  };
}
