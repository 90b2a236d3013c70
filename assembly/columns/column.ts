import { Records, Span } from '../core/span';

export const MISSING_CODE: u32 = 0;

/** A feature's cells: codes that index a table of ascending values, or, where nothing needs ranks, the values. */
@unmanaged
export class Column {
  cells: usize;
  cellBytes: i32;
  /** Indexed by code. 0 when the cells are the values. */
  table: usize;
  /** 4 or 8. */
  valueBytes: i32;
  /** 0 for a numeric feature. */
  categoryCount: i32;
  /** Whether the table rises in equal steps, up to rounding, so that a uniform cut can be drawn among the codes. */
  isEvenlySpaced: i32;

  @inline
  valueAt(code: u32): f64 {
    return this.valueBytes === 4 ? changetype<Span<f32>>(this.table)[code] : changetype<Span<f64>>(this.table)[code];
  }
}

export function columnBytes(): usize {
  return offsetof<Column>();
}

export function describeValues(columns: Records<Column>, index: i32, values: usize, valueBytes: i32): void {
  const column = columns[index];
  column.cells = values;
  column.cellBytes = valueBytes;
  column.table = 0;
  column.valueBytes = valueBytes;
  column.categoryCount = 0;
  column.isEvenlySpaced = 0;
}
