import { Records, Span } from '../core/span';
import { FilledRows, findPlace } from './filled-rows';

export const MISSING_CODE: u32 = 0;

/** A feature's cells: codes that index a table of ascending values, or, where nothing needs ranks, the values. */
@unmanaged
export class Column {
  cells: usize;
  cellBytes: i32;
  /**
   * Indexed by code. 0 when the cells are the values, or when only codes are needed and the table is kept elsewhere.
   */
  table: usize;
  /** 4 or 8. */
  valueBytes: i32;
  /** The highest code. */
  codeCount: i32;
  /** 0 for a numeric feature. */
  categoryCount: i32;
  /** Whether the table rises in equal steps, up to rounding, so that a uniform cut can be drawn among the codes. */
  isEvenlySpaced: i32;
  /** 0 unless the column is listed, and so has no cell for most rows. */
  filledRows: usize;

  /** Whether `cells` has every row's own value, one after another. */
  @inline
  get isPlain(): bool {
    return (this.table | this.filledRows) === 0;
  }

  @inline
  placeOfRow(row: i32): i32 {
    return isDefined(COMPACT) || this.filledRows === 0 ? row : findPlace(changetype<FilledRows>(this.filledRows), row);
  }

  @inline
  valueAt(code: u32): f64 {
    return this.valueBytes === 4 ? changetype<Span<f32>>(this.table)[code] : changetype<Span<f64>>(this.table)[code];
  }

  @inline
  codeAtPlace(place: i32): u32 {
    return load<u32>(this.cells + (place as usize) * this.cellBytes) & (-1 >>> (32 - this.cellBytes * 8));
  }

  @inline
  codeOfRow(row: i32): u32 {
    return this.codeAtPlace(this.placeOfRow(row));
  }

  valueAtPlace(place: i32): f64 {
    if (this.table !== 0) return this.valueAt(this.codeAtPlace(place));
    return this.valueBytes === 4 ? changetype<Span<f32>>(this.cells)[place] : changetype<Span<f64>>(this.cells)[place];
  }

  @inline
  valueOfRow(row: i32): f64 {
    return this.valueAtPlace(this.placeOfRow(row));
  }

  thresholdBetween(lowCode: u32, highCode: u32): f64 {
    return halfway(this.valueAt(lowCode), this.valueAt(highCode));
  }
}

/** The midpoint of two values, or the lower one if the midpoint would round up to the higher. */
export function halfway(low: f64, high: f64): f64 {
  const middle = low / 2 + high / 2;
  return middle >= low && middle < high ? middle : low;
}

export function describeValues(columns: Records<Column>, index: i32, values: usize, valueBytes: i32): void {
  const column = columns[index];
  column.cells = values;
  column.cellBytes = valueBytes;
  column.table = 0;
  column.valueBytes = valueBytes;
  column.codeCount = 0;
  column.categoryCount = 0;
  column.isEvenlySpaced = 0;
  column.filledRows = 0;
}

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
  column.filledRows = 0;
  column.codeCount = categoryCount;
  column.categoryCount = categoryCount;
  for (let code = 0; code <= categoryCount; code++) table[code] = code as f32;
}
