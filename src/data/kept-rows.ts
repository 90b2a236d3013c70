// Reads the targets and weights, and by them decides which rows count. Training and scoring keep the same rows.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Label } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import { type Column, cellError, readNumbers, takeRows, takeValues } from './column.js';
import { type Input, placeInArray } from './input.js';
import { findColumn } from './names.js';
import { inSlices } from './slices.js';
import type { Target } from './target.js';

export interface RowOptions {
  /** Either `target` or `targets` is set. */
  target?: string | ArrayLike<Label | null | undefined>;
  targets?: readonly string[];
  sampleWeight?: string | ArrayLike<number>;
  dropMissingTarget?: boolean;
}

/** Rows of the input, or null for all of them. */
export type Rows = Uint32Array | null;

interface KeptRows extends Target {
  readonly notes: readonly string[];
  readonly rows: Rows;
  readonly weights: Float64Array | null;
}

/** The column that an option names or holds. */
export function resolveColumn(input: Input, option: string, value: string | ArrayLike<unknown>): Column {
  if (typeof value === 'string') return findColumn(input.columns, value, option);
  if (value.length !== input.rowCount) {
    const message = `\`${option}\` has ${value.length} values, but the data has ${input.rowCount} rows.`;
    throw new TreefitError('INVALID_DATA', message);
  }
  return { cells: value, title: `\`${option}\``, place: placeInArray };
}

/** Refuses a `target` that was meant as several: a list of columns' names, or an array with a list for each row. */
function checkLoneTarget({ columns, rowCount }: Input, target: string | ArrayLike<unknown>): void {
  const isText = typeof target === 'string';
  if (isText && columns.has(target)) return;
  const names = isText ? target.split(',') : Array.isArray(target) && target.length !== rowCount ? target : [];
  const listsColumns = names.length > 0 && names.every((name) => columns.has(name));
  if (!listsColumns && !Array.isArray(target[0])) return;
  const problem = `\`target\` is one column, but it was given ${listsColumns ? "a list of columns' names" : 'a list for each row'}.`;
  throw new TreefitError('INVALID_OPTION', `${problem} To predict several columns, name them in \`targets\`.`);
}

function listTargetColumns(input: Input, { target = [], targets }: RowOptions): Column[] {
  if (targets) return targets.map((name) => resolveColumn(input, 'targets', name));
  checkLoneTarget(input, target);
  return [resolveColumn(input, 'target', target)];
}

export function* readWeights(input: Input, { sampleWeight }: RowOptions): Steps<Float64Array | null> {
  if (sampleWeight === undefined) return null;
  const column = resolveColumn(input, 'sampleWeight', sampleWeight);
  const weights = new Float64Array(yield* readNumbers(column));
  yield* inSlices(weights.length, (start, end) => {
    for (let row = start; row < end; row++) {
      if (weights[row] >= 0 && weights[row] <= LIMITS.magnitude) continue;
      throw cellError(column, row, weights[row], `but a weight must be a number from 0 to ${LIMITS.magnitude}.`);
    }
  });
  return weights;
}

/** Narrows `rows`, whose values are `values`. Gives `rows` itself when all are kept. */
export function* selectRows(values: Float64Array, rows: Rows, isKept: (value: number) => boolean): Steps<Rows> {
  const kept = new Uint32Array(values.length);
  let count = 0;
  yield* inSlices(values.length, (start, end) => {
    for (let index = start; index < end; index++) if (isKept(values[index])) kept[count++] = rows ? rows[index] : index;
  });
  return count === values.length ? rows : kept.slice(0, count);
}

/** For a column of which some `values` are NaN. It is refused unless those rows may be dropped, and others remain. */
export function checkMissingTargets(column: Column, values: Float64Array, purpose: string, mayDrop?: boolean): void {
  const missingCount = values.reduce((count, value) => count + Number(Number.isNaN(value)), 0);
  if (missingCount === values.length)
    throw new TreefitError('MISSING_TARGET', `${column.title} has no values to ${purpose}.`);
  if (mayDrop) return;
  const problem = `${column.title} has no value in ${missingCount} of ${values.length} rows, first in ${column.place(values.findIndex(Number.isNaN))}.`;
  throw new TreefitError('MISSING_TARGET', `${problem} Fill them in, or set \`dropMissingTarget\` to drop them.`);
}

/** Drops rows of weight 0, and if allowed those that lack any target. `purpose` completes "no row to ...". */
export function* readKeptRows(
  input: Input,
  options: RowOptions,
  purpose: string,
  readTargets: (first: Column, all: readonly Column[]) => Steps<Target>,
): Steps<KeptRows> {
  const allWeights = yield* readWeights(input, options);
  const weightedRows = allWeights && (yield* selectRows(allWeights, null, (weight) => weight > 0));
  if (weightedRows?.length === 0) {
    throw new TreefitError('INVALID_DATA', `Every \`sampleWeight\` is 0, which leaves no row to ${purpose}.`);
  }
  const columns: Column[] = [];
  for (const column of listTargetColumns(input, options)) columns.push(yield* takeRows(column, weightedRows));
  const { classes, targets, byTarget, notes = [] } = yield* readTargets(columns[0], columns);
  const lists = byTarget ?? [targets];
  const gapped = lists.filter((values) => values.includes(NaN));
  const isKnown = (value: number): boolean => !Number.isNaN(value);
  // A sum is missing wherever one of its terms is.
  const sums = gapped.length > 0 && gapped.reduce((sum, values) => sum.map((value, row) => value + values[row]));
  const rows = sums ? yield* selectRows(sums, weightedRows, isKnown) : weightedRows;
  const weights = allWeights && rows ? yield* takeValues(allWeights, rows) : allWeights;
  if (!sums || !rows) return { classes, targets, byTarget, weights, rows, notes };

  const [values] = gapped;
  checkMissingTargets(columns[lists.indexOf(values)], values, purpose, options.dropMissingTarget);
  if (rows.length === 0)
    throw new TreefitError('MISSING_TARGET', `No row has all of the \`targets\`, which leaves none to ${purpose}.`);
  const known = (yield* takeTargets(lists, (yield* selectRows(sums, null, isKnown)) as Uint32Array)) as Float64Array[];
  const note = `Dropped ${values.length - rows.length} of ${values.length} rows for ${byTarget ? 'lacking a' : 'having no'} target.`;
  return { classes, targets: known[0], byTarget: byTarget && known, weights, rows, notes: [...notes, note] };
}

export function* takeTargets(byTarget: Target['byTarget'], rows: Uint32Array): Steps<Target['byTarget']> {
  const taken: Float64Array[] = [];
  for (const values of byTarget ?? []) taken.push(yield* takeValues(values, rows));
  return byTarget && taken;
}
