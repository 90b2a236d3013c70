import type { Steps } from '../core/steps.js';
import type { Column } from './column.js';
import type { FeatureNames } from './feature-names.js';
import { hasKey } from './nested.js';
import type { Schema } from './schema.js';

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
