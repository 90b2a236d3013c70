// What records and files leave unsaid, for a model of sparse data.

import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { type Column, type ColumnMap, readNumbers } from './column.js';
import type { FeatureNames } from './feature-names.js';
import { lacksCell } from './nested.js';
import type { Schema } from './schema.js';
import { inSlices, TEXT_COST } from './slices.js';

/** A file with no index 0, which ends just past the model's last column, most likely counts from 1. */
function checkLastIndex(columns: ColumnMap, { features }: Schema): void {
  const last = features.reduce((highest, { name }) => Math.max(highest, Number(name.slice(1)) || 0), 0);
  if ([...columns.keys()].at(-1) !== `f${last + 1}`) return;
  const problem = `This file seems to count from 1, since its indexes reach ${last + 1}, and the model's run from 0 to ${last}.`;
  throw new TreefitError('INVALID_DATA', `${problem} If it does count from 0, read it with \`firstIndex\` set to 0.`);
}

/** A file may have no index 0 only because its first column is empty, so neither file can be shifted to suit the other. */
function checkFirstIndex(columns: ColumnMap, schema: Schema): void {
  const { firstIndex } = columns;
  if (schema.firstIndex === 0 && 'firstIndex' in columns && firstIndex === undefined) checkLastIndex(columns, schema);
  if (firstIndex === undefined || firstIndex === (schema.firstIndex ?? firstIndex)) return;
  const problem = `The indexes of this file count from ${firstIndex}, and those of the model's training file from ${schema.firstIndex}.`;
  const advice = firstIndex === 0 ? ' If both do count from 0, train again with `firstIndex` set to 0.' : '';
  throw new TreefitError('INVALID_DATA', `${problem} Write both in the same way.${advice}`);
}

/** Gives a 0 to each feature that a record has no key for, whether the columns are of `records` or of a file of them. */
export function* fillZeros(
  columns: ColumnMap,
  records: readonly object[] | undefined,
  schema: Schema,
  names: FeatureNames,
): Steps<ColumnMap> {
  checkFirstIndex(columns, schema);
  const [first] = columns.values();
  const isOmitted: Column['isOmitted'] = records ? (row, name) => lacksCell(records[row], name) : first?.isOmitted;
  if (!isOmitted || !names.recognizes([...columns.keys()])) return columns;
  const rowCount = records?.length ?? first.cells.length;
  const filled = new Map<string, Column>();
  for (const [name, column] of columns) filled.set(name, { ...column, isOmitted: undefined });
  const findRespelled = names.matchRespelled(columns.keys());
  const zeros: Column = { cells: new Float32Array(rowCount), title: '', place: String };
  for (const { name } of schema.features) {
    const key = columns.has(name) ? name : (findRespelled(name) ?? name);
    const column = filled.get(key);
    // A part that no record has is still missing in those whose nested object is null.
    if (!column && !name.includes('.')) {
      filled.set(name, zeros);
      continue;
    }
    const cells = new Float64Array(rowCount).fill(NaN);
    if (column) cells.set(yield* readNumbers(column, { refusesDates: true }));
    const fill = (start: number, end: number): void => {
      for (let row = start; row < end; row++) if (Number.isNaN(cells[row]) && isOmitted(row, key)) cells[row] = 0;
    };
    yield* inSlices(rowCount, fill, TEXT_COST);
    filled.set(name, column || cells.includes(NaN) ? { ...zeros, ...column, cells } : zeros);
  }
  return filled;
}
