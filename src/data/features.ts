import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { type CodedText, type Column, cellError, recode } from './column.js';
import { inferColumn } from './infer-column.js';
import { noteLookAlikes } from './look-alikes.js';
import type { Feature, NumberArray } from './schema.js';
import { inSlices } from './slices.js';
import { cellToNumber, isZeroPadded } from './spelling.js';
import { hasUnit } from './written-number.js';

/** Text with more different values than this, in more than this share of its cells, only names the rows. */
const NEAR_UNIQUE_COUNT = 30;
const NEAR_UNIQUE_SHARE = 0.5;

export interface Candidate {
  readonly name: string;
  readonly column: Column;
  readonly isCategorical: boolean;
  /** Named by the user, and so never left out. */
  readonly isRequested: boolean;
}

export interface EncodedFeatures {
  readonly features: Feature[];
  readonly columns: NumberArray[];
  readonly notes: string[];
}

export function* inferFeatures(candidates: readonly Candidate[]): Steps<EncodedFeatures> {
  const surveyed = [];
  for (const candidate of candidates) {
    const values = yield* inferColumn(candidate.column, candidate.isCategorical);
    const present = 'texts' in values ? yield* countCodes(values) : yield* countFinite(candidate.column, values);
    const distinct = 'texts' in values ? values.texts.length : 0;
    const isNearUnique = distinct > NEAR_UNIQUE_COUNT && distinct > NEAR_UNIQUE_SHARE * present;
    surveyed.push({ ...candidate, values, present, distinct, isUnfit: isNearUnique && !candidate.isRequested });
  }
  if (surveyed.every(({ present }) => present === 0)) {
    throw new TreefitError(
      'INVALID_DATA',
      'There is no feature to learn from: every cell of every feature is missing.',
    );
  }
  const canLeaveOut = surveyed.some(({ present, isUnfit }) => present > 0 && !isUnfit);

  const result: EncodedFeatures = { features: [], columns: [], notes: [] };
  for (const { name, column, isCategorical, values, present, distinct, isUnfit } of surveyed) {
    if (isUnfit && canLeaveOut) {
      const reason = `its ${present} cells hold ${distinct} different texts`;
      result.notes.push(`${column.title} was left out: ${reason}. List it in \`features\` to use it.`);
      continue;
    }
    if (present === 0) result.notes.push(`${column.title} has no values.`);
    if (!('texts' in values)) {
      result.features.push({ name, categories: null });
      result.columns.push(values);
      continue;
    }
    checkLimit('categories', distinct, column.title);
    const { codes, texts } = yield* sortTexts(values);
    result.features.push({ name, categories: texts });
    result.columns.push(codes);
    result.notes.push(...noteLookAlikes(column.title, texts));
    const number = isCategorical ? undefined : findNumber(texts);
    if (number !== undefined) {
      result.notes.push(`${column.title} was read as categories, though it has values such as ${showValue(number)}.`);
    }
  }
  return result;
}

/** A sign that the user may have meant the column to be numeric. */
function findNumber(texts: readonly string[]): string | undefined {
  if (texts.every(hasUnit)) return texts[0];
  return texts.find((text) => Number.isFinite(cellToNumber(text)) && !isZeroPadded(text));
}

/** By UTF-16 code unit, which no locale changes. */
function* sortTexts({ codes, texts }: CodedText): Steps<CodedText> {
  const sorted = texts.toSorted();
  const sortedCodes = new Map(sorted.map((text, index) => [text, index + 1]));
  const newCodes = texts.map((text) => sortedCodes.get(text) as number);
  return { codes: yield* recode(codes, newCodes, sorted.length), texts: sorted };
}

function* countCodes({ codes }: CodedText): Steps<number> {
  let missing = 0;
  yield* inSlices(codes.length, (start, end) => {
    for (let row = start; row < end; row++) if (codes[row] === 0) missing++;
  });
  return codes.length - missing;
}

/** Counts the values that are not missing, and refuses infinite ones. */
export function* countFinite(column: Column, values: NumberArray): Steps<number> {
  if (values.BYTES_PER_ELEMENT < 4) return values.length;
  let missing = 0;
  yield* inSlices(values.length, (start, end) => {
    missing += countMissing(column, values, start, end);
  });
  return values.length - missing;
}

function countMissing(column: Column, values: NumberArray, start: number, end: number): number {
  let missing = 0;
  for (let row = start; row < end; row++) {
    const value = values[row];
    if (Number.isFinite(value)) continue;
    if (!Number.isNaN(value)) {
      throw cellError(column, row, value, 'but training needs finite numbers. Correct it, or mark it as missing.');
    }
    missing++;
  }
  return missing;
}
