import { Records, Span } from '../core/span';
import { Column } from './column';

/** A category's code is also its value, so `table` is filled with 0 to `categoryCount`. */
export function describeCategories(
  columns: Records<Column>,
  index: i32,
  codes: usize,
  codeBytes: i32,
  table: Span<f32>,
  categoryCount: i32,
): void {
  const column = columns[index];
  column.cells = codes;
  column.cellBytes = codeBytes;
  column.table = table.address;
  column.valueBytes = 4;
  column.isEvenlySpaced = 1;
  column.codeCount = categoryCount;
  column.categoryCount = categoryCount;
  for (let code = 0; code <= categoryCount; code++) table[code] = code as f32;
}
