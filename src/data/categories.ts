import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { allocateCodes, type Codes, type Column, cellError, isWritten, NOT_A_VALUE } from './column.js';
import { inSlices, TEXT_COST } from './slices.js';
import { parseIsoDate } from './text/dates.js';
import {
  cellToText,
  foldSpacing,
  foldSpelling,
  isZeroPadded,
  parseDecimal,
  spellsBoolean,
  spellsMissing,
  spellsYesOrNo,
} from './text/spelling.js';

/** One key for the spellings that a value takes on its way through files: `1` and `1.0`, `true` and `TRUE`. */
function looseKey(spelling: string): string {
  const text = spelling.trim().normalize();
  if (spellsBoolean(text)) return text.toLowerCase();
  const date = parseIsoDate(text);
  if (date !== undefined) return new Date(date).toISOString();
  const value = isZeroPadded(text) ? undefined : parseDecimal(text);
  // Longer numbers would be rounded into each other.
  return value !== undefined && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? String(value) : text;
}

/** Also one key for `02134` and `2134`, and for `true` and `1`, as spreadsheets and databases turn one into the other. */
function valueKey(spelling: string): string {
  const key = looseKey(spelling);
  return key === 'true' ? '1' : key === 'false' ? '0' : isZeroPadded(key) ? key.replace(/^0+(?=\d)/, '') : key;
}

/** These are tried in turn when no category is spelled exactly as a text is. */
const KEYS = [looseKey, foldSpacing, foldSpelling, valueKey];
/** Such as most identifiers. Of the keys, only that of letter case changes them. */
const PLAIN = /^(?:0|[1-9]\d{0,14}|(?!true$|false$)[a-z](?: ?[!-~])*(?<!\.))$/i;

/** Two texts that are equal by some key have one of these in common. */
function listLowerKeys(text: string): string[] {
  return PLAIN.test(text) ? [text.toLowerCase()] : KEYS.map((keyOf) => keyOf(text).toLowerCase());
}

/** Leaves out those that are categories themselves. */
function collectLowerKeys(categories: readonly string[]): Set<string> {
  const keys = new Set<string>();
  for (const category of categories) for (const key of listLowerKeys(category)) if (key !== category) keys.add(key);
  return keys;
}

/** A key that two categories share picks neither. */
function codeByKey(categories: readonly string[], keyOf: (text: string) => string): Map<string, number | undefined> {
  const codes = new Map<string, number | undefined>();
  for (const [index, category] of categories.entries()) {
    const key = keyOf(category);
    codes.set(key, codes.has(key) ? undefined : index + 1);
  }
  return codes;
}

/** Finds a model's code for a text. */
export class CategoryLookup {
  readonly size: number;
  readonly #categories: readonly string[];
  readonly exact = new Map<string, number>().set('', 0);
  readonly #byKey = new Map<unknown, Map<string, number | undefined>>();
  readonly #isCoded: boolean | undefined;
  #hasNoWords: boolean | undefined;
  #lowerKeys: Set<string> | undefined;

  /** With `isCoded`, any other whole number is the last category. */
  constructor(categories: readonly string[], isCoded?: boolean) {
    this.#isCoded = isCoded;
    this.size = categories.length;
    this.#categories = categories;
    for (let index = 0; index < categories.length; index++) this.exact.set(categories[index], index + 1);
  }

  /** 0 for a missing value, and undefined for an unknown one. */
  find(text: string): number | undefined {
    return this.exact.get(text) ?? this.#findLoosely(text);
  }

  #findLoosely(text: string): number | undefined {
    this.#lowerKeys ??= collectLowerKeys(this.#categories);
    // Most unknown texts are like no category, and need no map of each key to tell.
    const isAlike = listLowerKeys(text).some((key) => this.#lowerKeys?.has(key) || this.exact.has(key));
    for (const keyOf of isAlike ? KEYS : []) {
      if (!this.#byKey.has(keyOf)) this.#byKey.set(keyOf, codeByKey(this.#categories, keyOf));
      const key = keyOf(text);
      const code = this.#byKey.get(keyOf)?.get(key);
      if (code !== undefined || (keyOf === looseKey && key === '')) return code ?? 0;
    }
    if (this.#isCoded && Number.isInteger(parseDecimal(text.trim()))) return this.size;
    if (!spellsMissing(text.trim())) return undefined;
    this.#hasNoWords ??= this.#categories.every((each) => spellsYesOrNo(each) || parseDecimal(each) !== undefined);
    return this.#hasNoWords || this.#isCoded ? 0 : undefined;
  }
}

const lookups = new WeakMap<readonly string[], CategoryLookup>();

export function lookupFor(categories: readonly string[], isCoded?: boolean): CategoryLookup {
  let lookup = lookups.get(categories);
  if (!lookup) {
    lookup = new CategoryLookup(categories, isCoded);
    lookups.set(categories, lookup);
  }
  return lookup;
}

export function unknownError(column: Omit<Column, 'cells'>, row: number, text: string, advice: string): TreefitError {
  const { message } = cellError(column, row, text, `which the model was not trained on. ${advice}`);
  return new TreefitError('UNKNOWN_CATEGORY', message);
}

const MOST_REMEMBERED = 1 << 16;

/** An unknown value is refused with `advice`, or counts as missing if that is null. */
export function* readKnownCodes(column: Column, lookup: CategoryLookup, advice: string | null): Steps<Codes> {
  const { cells } = column;
  const codeOf = (text: string, row: number): number => {
    const code = lookup.find(text);
    if (code === undefined && advice !== null) throw unknownError(column, row, text, advice);
    return code ?? 0;
  };
  if (isWritten(cells)) return yield* cells.readCodes(codeOf, lookup);
  const codes = allocateCodes(cells.length, lookup.size);
  // Other spellings are slow to match, so some are remembered.
  const others = new Map<string, number>();
  const codeCells = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const text = cellToText(cells[row]);
      if (text === undefined) throw cellError(column, row, cells[row], NOT_A_VALUE);
      let code = lookup.exact.get(text) ?? others.get(text);
      if (code === undefined) {
        code = codeOf(text, row);
        if (others.size < MOST_REMEMBERED) others.set(text, code);
      }
      codes[row] = code;
    }
  };
  yield* inSlices(cells.length, codeCells, TEXT_COST);
  return codes;
}
