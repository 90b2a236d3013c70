// A listed column keeps a cell for each filled row, in order, and then one that stands for all the other rows. A kernel
// turns rows into places among those cells, and reads them as it would a dense column.

import { Span } from '../core/span';

/** Its count is followed by that many ascending rows, by the highest `i32`, and by `byRow`. */
@unmanaged
export class FilledRows {
  count: i32;

  @inline
  get rows(): Span<i32> {
    return changetype<Span<i32>>(changetype<usize>(this) + 4);
  }

  /**
   * The columns that are listed with this one, row by row, if trees are to grow on them. It has where each row's entries
   * start, and last where they all end. An entry is the address of a column's `FilledRows`.
   */
  @inline
  get byRow(): Span<usize> {
    return changetype<Span<usize>>(this.rows[this.count + 1]);
  }
}

/** The place of the first filled row from `row` on. */
function findNext(filled: FilledRows, row: i32): i32 {
  let first = 0;
  for (let length = filled.count + 1; length > 1; length -= length >> 1) {
    const middle = first + (length >> 1);
    first = select<i32>(middle, first, filled.rows[middle - 1] < row);
  }
  return first;
}

export function findPlace(filled: FilledRows, row: i32): i32 {
  const next = findNext(filled, row);
  return select<i32>(next, filled.count, filled.rows[next] === row);
}

/** The rows may be in any order, but where they ascend, those between two filled rows need no search. */
export function findPlaces(filled: FilledRows, rows: Span<i32>, count: i32, places: Span<i32>): Span<i32> {
  const unfilled = i32x4.splat(filled.count);
  let gapStart = 0;
  let gapLength = filled.rows[0];
  for (let index = 0; index < count; index += 4) {
    places.setVector(index, unfilled);
    const distances = i32x4.sub(rows.vector(index), i32x4.splat(gapStart));
    if (i32x4.all_true(i32x4.lt_u(distances, i32x4.splat(gapLength)))) continue;
    for (let lane = index; lane < index + 4; lane++) {
      const row = rows[lane];
      if (((row - gapStart) as u32) < (gapLength as u32)) continue;
      const next = inline.always(findNext(filled, row));
      const isFilled = i32(filled.rows[next] === row);
      places[lane] = select<i32>(next, filled.count, isFilled);
      gapStart = row + isFilled;
      gapLength = filled.rows[next + isFilled] - gapStart;
    }
  }
  return places;
}
