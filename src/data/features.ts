import { sum } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { countTexts } from './codes.js';
import { type CodedText, type Column, isWritten, readText } from './column.js';
import { type Inferred, inferColumn, mergeLookAlikes } from './infer-column.js';
import { listNames, listParents } from './names.js';
import { areAllMissing, describeNumbers, describeSparse, isRowCounter, refuseInfinities } from './numeric-feature.js';
import type { Feature, FeatureCells } from './schema.js';
import { inSlices, PARSE_COST } from './slices.js';
import { sortTexts } from './sort-texts.js';
import { looksLikeFreeText } from './text/free-text.js';
import { isZeroPadded, parseDecimal, spellsMissing } from './text/spelling.js';
import { findUnit } from './text/written-number.js';

/** Text with more different values than this, in more than this share of its cells, only names the rows. */
const NEAR_UNIQUE_COUNT = 30;
const NEAR_UNIQUE_SHARE = 0.5;
const MOST_COUNTER_NOTES = 3;
const MOST_LABEL_NOTES = 5;
const MOST_EXPLAINED = 20;
const COLUMNS_PER_STEP = 16;
/** What pandas, R and their readers call the labels of rows. In a table that was once sorted they give the target away. */
const ROW_LABELS = /^(?:|Unnamed: 0(?:\.\d+)*|__index_level_\d+__|\.\.\.1|row\.?names|_row)$/;

export interface Candidate {
  readonly name: string;
  readonly column: Column;
  readonly isCategorical: boolean;
  /** Named by the user, and so never left out. */
  readonly isRequested: boolean;
  /** Named in `text`. */
  readonly isText?: boolean;
  /** It gives its words if it looks like free text. */
  readonly mayBeText?: boolean;
}

export interface EncodedFeatures {
  readonly features: Feature[];
  readonly columns: FeatureCells[];
  readonly texts: CodedText[];
  readonly notes: string[];
}

/** It holds its candidate and does not copy it, since spreading is slow beside the rest of a short column's survey. */
interface Surveyed {
  readonly candidate: Candidate;
  /** The error, for text with more values than a feature may have. */
  readonly values: FeatureCells | CodedText | TreefitError;
  readonly written?: Inferred['written'];
  readonly isEmpty: boolean;
  /** Why it is left out, if other features remain. */
  readonly flaw?: string;
  /** Set if it gives its words. */
  readonly text?: CodedText;
}

function* surveyCandidate(candidate: Candidate): Steps<Surveyed> {
  const { column, isCategorical, isRequested } = candidate;
  const { sparse } = column;
  // With two zeros or more, a column is not empty and does not count the rows.
  if (sparse && !isCategorical && sparse.rows.length < sparse.length - 1) {
    yield* refuseInfinities(column, sparse);
    return { candidate, values: sparse, isEmpty: false };
  }
  let inferred: Inferred;
  try {
    inferred = yield* inferColumn(column, isCategorical, 'categories');
  } catch (error) {
    if (isRequested || !(error instanceof TreefitError) || error.code !== 'LIMIT_EXCEEDED') throw error;
    return { candidate, values: error, isEmpty: false, flaw: `it holds over ${LIMITS.categories} different texts.` };
  }
  const { values, written } = inferred;
  if (!('texts' in values)) {
    yield* refuseInfinities(column, values);
    return { candidate, values, written, isEmpty: yield* areAllMissing(values) };
  }
  const { codes, texts } = values;
  // Only a column of one text, or of very many, is judged by its gaps.
  const present = texts.length <= 1 || texts.length > NEAR_UNIQUE_COUNT ? sum(yield* countTexts(values)) : codes.length;
  // R writes an empty column as NA in every row.
  if (present === 0 || (texts.length === 1 && present === codes.length && spellsMissing(texts[0]))) {
    return { candidate, values: new Float32Array(codes.length).fill(NaN), isEmpty: true };
  }
  const flaw = `its ${present} cells hold ${texts.length} different texts. List it in \`text\` to use its words, or in \`features\` as it is.`;
  return {
    candidate,
    values,
    isEmpty: false,
    flaw: isNearUnique(texts, present) && !isRequested ? flaw : undefined,
  };
}

function isNearUnique(texts: readonly string[], present: number): boolean {
  return texts.length > NEAR_UNIQUE_COUNT && texts.length > NEAR_UNIQUE_SHARE * present;
}

/** Text that was found by its looks stays a column of categories too, unless it is near-unique. */
function* surveyWithText(candidate: Candidate): Steps<Surveyed> {
  const { column, isText, mayBeText } = candidate;
  const asWordsAlone = (text: CodedText): Surveyed => {
    return { candidate, values: new Float32Array(text.codes.length).fill(NaN), isEmpty: false, text };
  };
  if (isText) return asWordsAlone(yield* readText(column));
  const surveyed = yield* surveyCandidate(candidate);
  const { values } = surveyed;
  if ('rows' in values) return surveyed;
  if (!mayBeText || ArrayBuffer.isView(values) || ('texts' in values && !looksLikeFreeText(values.texts)))
    return surveyed;
  const text = yield* readText(column);
  if (values instanceof TreefitError) return looksLikeFreeText(text.texts) ? asWordsAlone(text) : surveyed;
  return isNearUnique(text.texts, sum(yield* countTexts(text))) ? asWordsAlone(text) : { ...surveyed, text };
}

/** Reports every column that cannot be read, so that one more run is enough. */
function* surveyCandidates(candidates: readonly Candidate[]): Steps<Surveyed[]> {
  const surveyed: Surveyed[] = [];
  const problems: string[] = [];
  const others: string[] = [];
  for (const candidate of candidates) {
    try {
      surveyed.push(yield* surveyWithText(candidate));
    } catch (error) {
      if (!(error instanceof TreefitError) || error.code !== 'INVALID_DATA') throw error;
      if (problems.length < MOST_EXPLAINED) problems.push(error.message);
      else others.push(candidate.name);
    }
  }
  if (others.length > 0) problems.push(`These columns cannot be read either: ${listNames(others)}.`);
  if (problems.length > 0) throw new TreefitError('INVALID_DATA', problems.join('\n'));
  return surveyed;
}

function labelsRows({ name, column, isRequested }: Candidate): boolean {
  return !isRequested && (column.labelsRows === true || ROW_LABELS.test(name));
}

/** `timeColumn` names a column that is meant to rise with the rows. */
export function* inferFeatures(candidates: readonly Candidate[], timeColumn?: unknown): Steps<EncodedFeatures> {
  const surveyed = yield* surveyCandidates(candidates.filter((candidate) => !labelsRows(candidate)));
  const labelNotes = candidates
    .filter(labelsRows)
    .slice(0, MOST_LABEL_NOTES)
    .map(({ column }) => `${column.title} was left out: it labels the rows. List it in \`features\` to use it.`);
  if (surveyed.length === 0)
    throw new TreefitError('INVALID_DATA', `There is no feature to learn from. ${labelNotes[0]}`);
  if (surveyed.every(({ isEmpty }) => isEmpty)) {
    throw new TreefitError(
      'INVALID_DATA',
      'There is no feature to learn from: every cell of every feature is missing.',
    );
  }
  const canLeaveOut = surveyed.some(({ isEmpty, flaw }) => !isEmpty && !flaw);

  const encoded: EncodedFeatures = { features: [], columns: [], texts: [], notes: labelNotes };
  const { features, columns, notes } = encoded;
  const parents = listParents(candidates.map(({ name }) => name));
  let counterCount = 0;
  for (const [place, { candidate, values, written, isEmpty, flaw, text }] of surveyed.entries()) {
    const { name, column, isCategorical, isRequested } = candidate;
    if (place % COLUMNS_PER_STEP === 0) yield;
    // A key of JSON records that is null in some and an object in others can leave an empty column beside its parts.
    if (isEmpty && !isRequested && !isWritten(column.cells) && parents.has(name)) continue;
    if (text) encoded.texts[columns.length] = text;
    if (flaw && canLeaveOut) notes.push(`${column.title} was left out: ${flaw}`);
    else if (values instanceof TreefitError) throw values;
    else if ('rows' in values) {
      features.push(yield* describeSparse(name, values));
      columns.push(values);
    } else if ('texts' in values) {
      const settled = yield* mergeLookAlikes(column, values);
      notes.push(...settled.notes);
      const { codes, texts } = yield* sortTexts(settled);
      features.push({ name, categories: texts, ...(text && { isText: true }) });
      columns.push(codes);
      const number = isCategorical ? undefined : yield* findNumber(texts);
      if (number)
        notes.push(`${column.title} was read as categories, though it has values such as ${showValue(number)}.`);
    } else if (text) {
      features.push({ name, categories: null, isText: true });
      columns.push(values);
    } else {
      features.push(
        isEmpty ? { name, categories: null, isEmpty } : yield* describeNumbers(name, column, values, written),
      );
      columns.push(values);
      if (isEmpty) notes.push(`${column.title} has no values.`);
      // In a file that is sorted by its target, such a column looks the strongest of all.
      const mayBeId = !isRequested && name !== timeColumn && surveyed.length > 1 && counterCount < MOST_COUNTER_NOTES;
      if (mayBeId && (yield* isRowCounter(values))) {
        counterCount++;
        notes.push(`${column.title} counts the rows. If it is only an id, add \`ignore: [${showValue(name)}]\`.`);
      }
    }
  }
  return encoded;
}

/** A sign that the user may have meant the column to be numeric. */
function* findNumber(texts: readonly string[]): Steps<string | undefined> {
  let number: string | undefined;
  let allHaveUnits = true;
  const search = (start: number, end: number): void => {
    const part = texts.slice(start, end);
    allHaveUnits &&= part.every(findUnit);
    number ??= part.find((text) => Number.isFinite(parseDecimal(text)) && !isZeroPadded(text));
  };
  yield* inSlices(texts.length, search, PARSE_COST);
  return allHaveUnits ? texts[0] : number;
}
