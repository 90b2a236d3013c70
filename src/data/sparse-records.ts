// What a record or a file leaves out, for a model of sparse data.

import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { type Column, isWritten } from './column.js';
import type { FeatureNames } from './feature-names.js';
import { hasKey } from './nested.js';
import type { Schema } from './schema.js';
import { EMPTY } from './text/number-forms.js';

/** Gives the columns of some records a 0 for each feature that a record has no key for. */
export function* fillZeros(
  records: readonly object[],
  columns: Map<string, Column>,
  { features }: Schema,
  names: FeatureNames,
): Steps<void> {
  if (!names.recognizes([...columns.keys()])) return;
  const findRespelled = names.matchRespelled(columns.keys());
  const zeros = { cells: new Float32Array(records.length), title: '', place: String };
  for (const { name } of features) {
    const key = columns.has(name) ? name : findRespelled(name);
    if (key === undefined) columns.set(name, zeros);
    else {
      const cells = columns.get(key)?.cells as unknown[];
      for (let row = 0; row < records.length; row++) if (!hasKey(records[row], key)) cells[row] = 0;
      yield;
    }
  }
}

/** A table does not tell a key that a record omitted, which is 0, from a null, which is missing. */
export function refuseGaps(columns: ReadonlyMap<string, Column>, { target }: Schema, names: FeatureNames): void {
  for (const [name, column] of columns) {
    if (!column.mayBeOmitted || name === target || !names.isWanted(name)) continue;
    const { cells } = column;
    const row = isWritten(cells) ? cells.forms.indexOf(EMPTY) : Array.prototype.findIndex.call(cells, Number.isNaN);
    if (row < 0) continue;
    const problem =
      'For a model of sparse data that could be a zero or a missing value, so give every record every key.';
    throw new TreefitError('INVALID_DATA', `${column.title} has no value in ${column.place(row)}. ${problem}`);
  }
}
