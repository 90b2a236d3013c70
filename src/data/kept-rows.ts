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
  target: string | ArrayLike<Label | null | undefined>;
  sampleWeight?: string | ArrayLike<number>;
  dropMissingTarget?: boolean;
}

/** Rows of the input, or null for all of them. */
export type Rows = Uint32Array | null;

interface KeptRows extends Required<Target> {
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

/** Drops rows of weight 0, and if allowed those with no target. `purpose` completes "no row to ...". */
export function* readKeptRows(
  input: Input,
  options: RowOptions,
  purpose: string,
  readTarget: (column: Column) => Steps<Target>,
): Steps<KeptRows> {
  const allWeights = yield* readWeights(input, options);
  const weightedRows = allWeights && (yield* selectRows(allWeights, null, (weight) => weight > 0));
  if (weightedRows?.length === 0) {
    throw new TreefitError('INVALID_DATA', `Every \`sampleWeight\` is 0, which leaves no row to ${purpose}.`);
  }
  const column = yield* takeRows(resolveColumn(input, 'target', options.target), weightedRows);
  const { classes, targets, notes = [] } = yield* readTarget(column);
  const isKnown = (value: number): boolean => !Number.isNaN(value);
  const rows = targets.includes(NaN) ? yield* selectRows(targets, weightedRows, isKnown) : weightedRows;
  const weights = allWeights && rows ? yield* takeValues(allWeights, rows) : allWeights;
  if (rows === null || rows === weightedRows) return { classes, targets, weights, rows, notes };

  if (rows.length === 0) throw new TreefitError('MISSING_TARGET', `${column.title} has no values to ${purpose}.`);
  const share = `${targets.length - rows.length} of ${targets.length} rows`;
  if (!options.dropMissingTarget) {
    const problem = `${column.title} has no value in ${share}, first in ${column.place(targets.findIndex(Number.isNaN))}.`;
    throw new TreefitError('MISSING_TARGET', `${problem} Fill them in, or set \`dropMissingTarget\` to drop them.`);
  }
  const known = yield* takeValues(targets, (yield* selectRows(targets, null, isKnown)) as Uint32Array);
  return { classes, targets: known, weights, rows, notes: [...notes, `Dropped ${share} for having no target.`] };
}
