// Finds dense columns that boosting would learn from sooner as sparse ones. Either form gives the same model.

import type { Steps } from '../../core/steps.js';
import { inSlices } from '../../data/slices.js';
import { type FeatureCells, sparseOf } from '../../data/sparse-cells.js';

const SAMPLED_ROWS = 512;
/** Below this many, the work on each row outweighs that on its cells. */
const FEWEST_COLUMNS = 32;
/** With this many different values in the sample, a column is unlikely to share a byte with others. */
const MANY_VALUES = 8;
/** A filled cell of a sparse column costs up to this many bytes of dense ones. */
const FILLED_CELL_COST = 8;

/** Gives the columns as they are, unless a sample of their rows shows that they are mostly zeros. */
export function* sparsifyIfMostlyZero(
  columns: readonly FeatureCells[],
  rowCount: number,
): Steps<readonly FeatureCells[]> {
  if (columns.length < FEWEST_COLUMNS || rowCount < SAMPLED_ROWS * 4) return columns;
  const mostFilled = (columns.length * SAMPLED_ROWS) / FILLED_CELL_COST;
  let [filled, variedCount] = [0, 0];
  const sample = (first: number, last: number): void => {
    for (let index = first; index < last && filled <= mostFilled; index++) {
      const values = new Set<number>();
      for (let place = 0; place < SAMPLED_ROWS; place++) {
        const value = columns[index].at(Math.floor((place * rowCount) / SAMPLED_ROWS)) as number;
        if (value === 0) continue;
        filled++;
        if (values.size < MANY_VALUES) values.add(value);
      }
      if (values.size === MANY_VALUES) variedCount++;
    }
  };
  yield* inSlices(columns.length, sample, SAMPLED_ROWS);
  if (filled * FILLED_CELL_COST >= variedCount * SAMPLED_ROWS) return columns;
  const sparse: FeatureCells[] = [];
  yield* inSlices(columns.length, (first, last) => sparse.push(...columns.slice(first, last).map(sparseOf)), rowCount);
  return sparse;
}
