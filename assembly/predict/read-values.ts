// Reads some rows of a column as float64.

import { Column } from '../columns/column';
import { gatherValues, Values } from '../columns/gather';
import { Span } from '../core/span';

/** Returns whether a number is missing. There are at least four, and the last four may overlap those before. */
function copyNumbers<Value>(cells: Span<Value>, count: i32, values: Span<f64>): bool {
  let missing = i32x4.splat(0);
  for (let next = 0; next < count; next += 4) {
    const row = min(next, count - 4);
    const front = sizeof<Value>() === 8 ? cells.vector(row) : f64x2.promote_low_f32x4(cells.vector(row));
    const back = sizeof<Value>() === 8 ? cells.vector(row + 2) : f64x2.promote_low_f32x4(cells.vector(row + 2));
    values.setVector(row, front);
    values.setVector(row + 2, back);
    missing = v128.or(missing, v128.or(f64x2.ne(front, front), f64x2.ne(back, back)));
  }
  return v128.any_true(missing);
}

/** Returns whether a number may be missing. Neighbouring rows of a column of plain numbers need no gathering. */
export function readValues(column: Column, rows: Span<i32>, count: i32, areNeighbours: bool, values: Values): bool {
  if (!areNeighbours || count < 4 || !column.isPlain) {
    gatherValues(column, rows, count, values);
    return values.anyMissing !== 0;
  }
  return column.valueBytes === 4
    ? copyNumbers<f32>(changetype<Span<f32>>(column.cells).from(rows[0]), count, values.items)
    : copyNumbers<f64>(changetype<Span<f64>>(column.cells).from(rows[0]), count, values.items);
}
