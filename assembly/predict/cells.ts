// A row in the form that packed trees test, so that one comparison serves every kind of split.
//
// A row is a run of cells: one that holds the lowest key, and then one per feature. A cell is a 64-bit key, and a value
// goes right if its key is above the node's test.
// - A number's key sorts as the number does.
// - A missing number's key is the lowest. A row that may hold one has a second run of cells in which it is the highest,
//   and nodes that send missing values right read that run.
// - A category's key is the lowest with one more bit, its own, which leaves it below any number's. Such a key masks the
//   test before they are compared, so the category goes right unless the test has its bit.
// Only a feature with more categories than a mask has bits takes another way: a search of a list.

import { orderedKey } from '../core/sort';
import { Span } from '../core/span';

export const LOWEST_KEY = i64.MIN_VALUE;
/** The key of minus infinity is the next. */
export const HIGHEST_CATEGORY_KEY = LOWEST_KEY + ((1 as i64) << 52) - 2;
export const MOST_MASKED_CATEGORIES = 51;
export const CELL_BYTES: u32 = 8;

/** How the rows of one forest are laid out. */
@unmanaged
export class RowLayout {
  featureCount: i32;
  /** For each feature, 0 if it is numeric. */
  categoryCounts: Span<i32>;
  /** The compact kernels have only the walk that allows for masks, and leave this unset. */
  hasMasks: bool;
  /** The offset of the second run. It is a power of two, so a mask turns it off for rows that have none. */
  secondRun: u32;

  @inline
  cellOf(feature: i32): u32 {
    return ((feature + 1) as u32) * CELL_BYTES;
  }

  @inline
  rowBytes(withSecondRun: bool): usize {
    return this.cellOf(this.featureCount) + (withSecondRun ? this.secondRun : 0);
  }
}

export function layOutRows(layout: RowLayout): void {
  layout.hasMasks = false;
  for (let feature = 0; !isDefined(COMPACT) && feature < layout.featureCount; feature++)
    if (layout.categoryCounts[feature] > 0) layout.hasMasks = true;
  layout.secondRun = (1 as u32) << (32 - clz((layout.rowBytes(false) as u32) - 1));
}

export function keyOfNumber(value: f64): i64 {
  return orderedKey(value) ^ LOWEST_KEY;
}

/** Writes one feature's cells in `count` rows. `secondRun` is 0 if they have none. */
export function writeCells(
  layout: RowLayout,
  feature: i32,
  values: Span<f64>,
  count: i32,
  firstRow: usize,
  secondRun: usize,
): void {
  const rowBytes = layout.rowBytes(secondRun !== 0);
  const categoryCount = layout.categoryCounts[feature];
  let cell = firstRow + layout.cellOf(feature);
  if (categoryCount > 0) {
    for (let index = 0; index < count; index++, cell += rowBytes) {
      const code = values[index] as i32 as u64;
      store<u64>(cell, categoryCount > MOST_MASKED_CATEGORIES ? code : LOWEST_KEY | ((1 as u64) << code));
    }
  } else if (!isDefined(COMPACT) && secondRun === 0) {
    for (let index = 0; index < count; index += 2, cell += rowBytes * 2) {
      const pair = f64x2.add(values.vector(index), f64x2.splat(0));
      // As `keyOfNumber`: adding 0 has cleared the sign of -0, and a negative number has its other bits turned over.
      const keys = v128.xor(pair, i64x2.shr_u(f64x2.lt(pair, f64x2.splat(0)), 1));
      v128.store64_lane(cell, keys, 0);
      if (index + 1 < count) v128.store64_lane(cell + rowBytes, keys, 1);
    }
  } else {
    for (let index = 0; index < count; index++, cell += rowBytes) {
      const isMissing = -i64(isNaN<f64>(values[index]));
      // Where there is no second run, the later store lands on the earlier one.
      store<u64>(cell + secondRun, (orderedKey(values[index]) | isMissing) ^ LOWEST_KEY);
      store<u64>(cell, (orderedKey(values[index]) & ~isMissing) ^ LOWEST_KEY);
    }
  }
}
