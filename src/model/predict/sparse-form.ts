// One packed forest takes sparse data best by row. Any other takes columns, a slab of which goes dense at a time.

import type { Steps } from '../../core/steps.js';
import type { MatrixRows } from '../../data/plain-columns.js';
import type { EncodedRows, FeatureCells } from '../../data/schema.js';
import { isSparse } from '../../data/sparse-cells.js';
import { joinSparseColumns, type SparseRows, transposeSparseRows } from '../../data/sparse-matrix.js';

/** Putting a filled cell into its row costs as much as spelling out this many. */
const CELLS_PER_JOINED_CELL = 16;

/** The tested features, as `columns`, or else as the columns of `matrix` at `positions`. */
interface Form {
  readonly columns: readonly FeatureCells[];
  readonly matrix?: SparseRows;
  readonly positions: readonly number[];
}

/** `indexes` lists the tested features. */
export function* chooseForm(
  rows: EncodedRows | MatrixRows,
  indexes: readonly number[],
  takesRows: boolean,
): Steps<Form> {
  if ('matrix' in rows) {
    const { matrix } = rows;
    const positions = indexes.map((index) => rows.positions[index]);
    if (takesRows) return { columns: [], matrix, positions };
    const all = yield* transposeSparseRows(matrix);
    return { columns: positions.map((position) => all[position]), positions };
  }
  const columns = indexes.map((index) => rows.columns[index]);
  const isWorthJoining =
    takesRows &&
    columns.every(isSparse) &&
    columns.reduce((spare, cells) => spare + cells.length - cells.rows.length * CELLS_PER_JOINED_CELL, 0) > 0;
  if (!isWorthJoining) return { columns, positions: indexes };
  return { columns, matrix: yield* joinSparseColumns(columns, rows.rowCount), positions: [...indexes.keys()] };
}
