import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Label, Task } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import { CategoryLookup, readKnownCodes } from './categories.js';
import { checkLimit } from './check-limit.js';
import { decodeNumbers } from './codes.js';
import { allocateCodes, type CodedText, type Codes, type Column, cellError, isWritten, readText } from './column.js';
import {
  CELL_KINDS,
  findCellKinds,
  type Inferred,
  inferColumn,
  inferNumbers,
  mergeLookAlikes,
} from './infer-column.js';
import { refuseInfinities } from './numeric-feature.js';
import type { NumberArray } from './schema.js';
import { inSlices, TEXT_COST } from './slices.js';
import { findReading } from './text/find-reading.js';
import { dropMissingWords, settleBooleans } from './text/look-alikes.js';
import { foldSpacing, parseDecimal, spellsMissing, spellsYesOrNo } from './text/spelling.js';
import { USUAL_READING } from './text/written-column.js';

/** Whole numbers with up to this many values may as well be classes as amounts. */
const MOST_AMBIGUOUS_VALUES = 50;

export interface Target {
  readonly classes: readonly Label[] | null;
  /** Values, or indexes into `classes`, with NaN for missing. */
  readonly targets: Float64Array;
  /** With several targets, those of each. */
  readonly byTarget?: readonly Float64Array[];
  readonly notes?: readonly string[];
}

/** Reads labels as they are, for scoring one array against another. `isCategorical` allows a mix of numbers and text. */
export function inferTarget(column: Column, task: Task | undefined, isCategorical: boolean): Steps<Target> {
  return readTarget(column, task, isCategorical, false);
}

/** Also merges labels that look alike, and takes `NA` among yes and no for missing. */
export function inferTrainingTarget(column: Column, task: Task | undefined, isCategorical: boolean): Steps<Target> {
  return readTarget(column, task, isCategorical, true);
}

function* readTarget(column: Column, task: Task | undefined, isCategorical: boolean, tidies: boolean): Steps<Target> {
  if (task === 'regression') return yield* toAmounts(column, yield* inferNumbers(column));
  const kinds = isWritten(column.cells) ? 0 : yield* findCellKinds(column, column.cells);
  if (kinds & (kinds - 1) && !isCategorical) yield* refuseMixedLabels(column, column.cells as ArrayLike<unknown>);
  const isDeclared = task === 'classification' || isCategorical;
  const areStrings = kinds === CELL_KINDS.string;
  function* readLabels(toLabel: (text: string) => Label, inferred?: CodedText): Steps<Target> {
    const text = inferred ?? (yield* readText(column, 'classes'));
    return yield* toClasses(column, tidies ? yield* tidyLabels(column, text) : text, toLabel);
  }
  if (kinds === CELL_KINDS.boolean) return yield* readLabels((text) => text === 'true');
  if (areStrings && (isDeclared || (yield* areFewLabels(column)))) return yield* readLabels(String);

  const { written, values } = yield* inferLabels(column, isCategorical);
  if ('texts' in values)
    return yield* readLabels(kinds === CELL_KINDS.bigint ? BigInt : String, areStrings ? undefined : values);
  const { isTime: areTimes, unit, hasMonths } = written ? yield* findReading(written) : USUAL_READING;
  if (hasMonths) return yield* readLabels(String);
  yield* refuseInfinities(column, values);
  const { codes, distinct } = yield* codeNumbers(values, isDeclared ? LIMITS.classes : MOST_AMBIGUOUS_VALUES);
  if (!isDeclared && distinct.length > 2) {
    if (distinct.length > MOST_AMBIGUOUS_VALUES || !distinct.every(Number.isInteger)) {
      return yield* toAmounts(column, values);
    }
    const problem = `${column.title} holds ${distinct.length} different ${areTimes ? 'times' : 'whole numbers'}`;
    const advice = "Set `task` to 'classification' or 'regression'.";
    throw new TreefitError('AMBIGUOUS_TASK', `${problem}, which may be classes or amounts. ${advice}`);
  }
  checkLimit('classes', distinct.length, column.title);
  if (areStrings || kinds === CELL_KINDS.bigint) return yield* readLabels(areStrings ? String : BigInt);
  if (written && (areTimes || unit || !distinct.every(Number.isSafeInteger))) {
    // As numbers, `3.1` and `3.10` would be one class, and a label past 2^53 would come back rounded.
    const text = (yield* inferColumn(column, true)).values as CodedText;
    const spellings = new Set(text.texts.map((each) => each.replace(/[.,]0*$/, '')));
    const isRounded = distinct.some((value) => Math.abs(value) > Number.MAX_SAFE_INTEGER);
    if (areTimes || unit || isRounded || spellings.size > distinct.length)
      return yield* toClasses(column, text, String);
  }
  return yield* sortClasses(codes, distinct);
}

function spellsNumber(text: string): boolean {
  return parseDecimal(text.trim()) !== undefined;
}

/** Strings such as `'0'`, `'1'` and `'2'` were chosen as labels. Fractions, as a database driver gives them, were not. */
function* areFewLabels(column: Column): Steps<boolean> {
  const cells = column.cells as ArrayLike<unknown>;
  const labels = new Set<unknown>();
  const collect = (start: number, end: number): void => {
    for (let row = start; row < end && labels.size <= MOST_AMBIGUOUS_VALUES; row++) {
      if (cells[row] && cells[row] !== cells[row - 1]) labels.add(cells[row]);
    }
  };
  yield* inSlices(cells.length, collect, TEXT_COST);
  const texts = [...labels].map(String).filter((text) => !spellsMissing(text));
  return (
    labels.size <= MOST_AMBIGUOUS_VALUES && !(texts.every(spellsNumber) && texts.some((text) => text.includes('.')))
  );
}

function* tidyLabels(column: Column, text: CodedText): Steps<CodedText & { notes: string[] }> {
  const keepsAll = isWritten(column.cells) && column.cells.style.options?.lookAlikes === 'keep';
  const answers = yield* dropMissingWords(text, (each) => spellsYesOrNo(foldSpacing(each)) || spellsNumber(each));
  return yield* mergeLookAlikes(column, keepsAll ? answers : yield* settleBooleans(answers));
}

/** Reads the target of a model that is being added to. */
export function* readKnownTarget(
  column: Column,
  classes: readonly Label[] | null,
  advice = 'A warm start cannot add a class: train a new model.',
): Steps<Target> {
  if (classes === null) return yield* toAmounts(column, yield* inferNumbers(column));
  const lookup = new CategoryLookup(classes.map(String));
  const codes = yield* readKnownCodes(column, lookup, advice);
  return { classes, targets: yield* decodeNumbers(codes, [...classes.keys()], Float64Array) };
}

/** Labels that are all numbers stay numbers, even in a `categorical` column. */
function* inferLabels(column: Column, isCategorical: boolean): Steps<Inferred> {
  try {
    return yield* inferColumn(column, false, 'classes');
  } catch (error) {
    if (isCategorical && error instanceof TreefitError) return yield* inferColumn(column, true, 'classes');
    throw error;
  }
}

/** Labels come back in the type they went in as, so they must have one. */
function* refuseMixedLabels(column: Column, cells: ArrayLike<unknown>): Steps<void> {
  const { codes } = yield* readText(column);
  const first = codes.findIndex((code) => code > 0);
  const row = codes.findIndex((code, row) => code > 0 && typeof cells[row] !== typeof cells[first]);
  const problem = `a ${typeof cells[row]} after a ${typeof cells[first]} in ${column.place(first)}.`;
  throw cellError(column, row, cells[row], `${problem} Labels must be of one type.`);
}

/** Codes the values in order of first appearance, with 0 for missing. Stops once there are more than `most`. */
function* codeNumbers(values: NumberArray, most: number): Steps<{ codes: Codes; distinct: number[] }> {
  const codes = allocateCodes(values.length, most + 1);
  const codeOf = new Map<number, number>([[NaN, 0]]);
  // Most labels are small whole numbers, which need no look-up.
  const codeOfByte = new Uint32Array(256);
  const find = (value: number): number => codeOf.get(value) ?? codeOf.set(value, codeOf.size).size - 1;
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; row < end && codeOf.size <= most + 1; row++) {
      const value = values[row];
      if ((value & 255) !== value) codes[row] = find(value);
      else codes[row] = codeOfByte[value & 255] ||= find(value);
    }
  });
  return { codes, distinct: [...codeOf.keys()].slice(1) };
}

function* toAmounts(column: Column, values: NumberArray): Steps<Target> {
  const targets = new Float64Array(values.length);
  yield* inSlices(values.length, (start, end) => {
    targets.set(values.subarray(start, end), start);
    for (let row = start; row < end; row++) {
      if (!(Math.abs(targets[row]) > LIMITS.magnitude)) continue;
      throw cellError(column, row, targets[row], `but a target must be finite and within ±${LIMITS.magnitude}.`);
    }
  });
  return { classes: null, targets };
}

function* toClasses(
  column: Column,
  text: CodedText & { notes?: string[] },
  toLabel: (text: string) => Label,
): Steps<Target> {
  checkLimit('classes', text.texts.length, column.title);
  return { ...(yield* sortClasses(text.codes, text.texts.map(toLabel))), notes: text.notes };
}

/** In the order of classes. The labels are of one type. */
export function sortLabels(labels: Iterable<Label>): Label[] {
  return [...labels].sort((left, right) => (left < right ? -1 : 1));
}

/** Code `i + 1` stands for `labels[i]`. */
function* sortClasses(codes: Codes, labels: readonly Label[]): Steps<Target> {
  const classes = sortLabels(labels);
  const indexes = new Map(classes.map((label, index) => [label, index]));
  const indexOfCode = labels.map((label) => indexes.get(label) as number);
  return { classes, targets: yield* decodeNumbers(codes, indexOfCode, Float64Array) };
}
