import { randomAt } from '../core/random';
import { orderedKey } from '../core/sort';
import { Records, Span } from '../core/span';
import { Column } from './column';

function digestCell(value: f64, row: i32): u32 {
  return randomAt(isNaN<f64>(value) ? 0 : orderedKey(value), row) as u32;
}

/** Depends on each value and its row, and not on the type of array that they came in. */
export function digestColumn(columns: Records<Column>, index: i32, rowCount: i32): u32 {
  const column = columns[index];
  let sum: u32 = 0;
  for (let row = 0; row < rowCount; row++) {
    const value = column.valueOfRow(row);
    sum += inline.always(digestCell(value, row));
  }
  return sum;
}

/** What `digestColumn` gives for a column of zeros. */
export function digestZeros(rowCount: i32): u32 {
  let sum: u32 = 0;
  for (let row = 0; row < rowCount; row++) sum += digestCell(0, row);
  return sum;
}

/** What the filled cells of a sparse column, given as a column of their own, add to the digest of zeros. */
export function digestFilled(columns: Records<Column>, index: i32, rows: Span<i32>, count: i32): u32 {
  let sum: u32 = 0;
  for (let cell = 0; cell < count; cell++)
    sum += digestCell(columns[index].valueOfRow(cell), rows[cell]) - digestCell(0, rows[cell]);
  return sum;
}
