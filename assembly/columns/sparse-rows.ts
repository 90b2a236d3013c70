// Takes in a sparse matrix, a piece of compressed rows at a time, and keeps the cells of the features that are wanted.

import { sumOfWords } from '../core/lanes';
import { Span } from '../core/span';

/** Each row's cells, of the features that a forest tests. It is three words, which JavaScript writes. */
@unmanaged
export class SparseRows {
  /** Where each row's cells start, and last where they all end. */
  starts: Span<i32>;
  features: Span<i32>;
  values: Span<f64>;
}

/** An index may be no higher than the one before it only at the start of a row. It writes four zeros after the indexes. */
function areIndexesSound(indptr: Span<i32>, indices: Span<i32>, rowCount: i32, width: i32): bool {
  const count = indptr[rowCount] - indptr[0];
  indices.setVector(count, i32x4.splat(0));
  let highest = i32x4.splat(0);
  let rises = highest;
  for (let cell = 0; cell < count; cell += 4) {
    const four = indices.vector(cell);
    highest = i32x4.max_u(highest, four);
    rises = i32x4.sub(rises, i32x4.gt_s(indices.vector(cell + 1), four));
  }
  let falls = count - sumOfWords(rises);
  for (let row = 0; row < rowCount; row++) {
    const end = indptr[row + 1] - indptr[0];
    if (indptr[row + 1] > indptr[row]) falls -= i32(indices[end] <= indices[end - 1]);
  }
  return falls === 0 && (count === 0 || i32x4.all_true(i32x4.lt_u(highest, i32x4.splat(width))));
}

function listCell(end: usize, cell: i32, feature: i32): usize {
  store<i32>(end, cell);
  return end + ((~feature >>> 31) << 2);
}

/**
 * Adds rows to `kept` from its row `firstRow` on. `indices` and `data` begin with the first of them, and `features` has
 * each index's feature, or -1. Returns false at an index that is out of range or out of order.
 */
export function keepSparseRows(
  indptr: Span<i32>,
  indices: Span<i32>,
  data: usize,
  valueBytes: i32,
  rowCount: i32,
  width: i32,
  features: Span<i32>,
  kept: SparseRows,
  firstRow: i32,
): bool {
  if (!areIndexesSound(indptr, indices, rowCount, width)) return false;
  const starts = kept.starts.from(firstRow);
  const keptFeatures = kept.features;
  const keptValues = kept.values;
  // The cells to keep are listed first, where their features will go, so that no other value is read.
  let end = keptFeatures.addressOf(starts[0]);
  for (let row = 0, cell = 0; row < rowCount; row++) {
    const last = indptr[row + 1] - indptr[0];
    for (; cell + 3 < last; cell += 4) {
      const four = indices.addressOf(cell);
      const first = features[load<i32>(four)];
      const second = features[load<i32>(four, 4)];
      const third = features[load<i32>(four, 8)];
      const fourth = features[load<i32>(four, 12)];
      end = listCell(end, cell, first);
      end = listCell(end, cell + 1, second);
      end = listCell(end, cell + 2, third);
      end = listCell(end, cell + 3, fourth);
    }
    for (; cell < last; cell++) end = listCell(end, cell, features[indices[cell]]);
    starts[row + 1] = ((end - keptFeatures.address) >> 2) as i32;
  }
  for (let place = starts[0], last = starts[rowCount]; place < last; place++) {
    const cell = keptFeatures[place];
    keptFeatures[place] = features[indices[cell]];
    keptValues[place] = valueBytes === 4 ? changetype<Span<f32>>(data)[cell] : changetype<Span<f64>>(data)[cell];
  }
  return true;
}
