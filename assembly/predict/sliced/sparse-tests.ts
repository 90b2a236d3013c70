// Makes the masks of a block of sparse rows from their filled cells. Every row starts in its feature's bin of 0, and a
// cell moves it to its own. The masks of bins are then summed into those of tests.

import { SparseRows } from '../../columns/sparse-rows';
import { openAllocator } from '../../core/allocator';
import { clearVectors, Records, Span } from '../../core/span';
import { Forest } from '../forest';
import { Block } from './block';
import { findBin, MASK_BYTES, SlicedForest } from './forest';
import { fillMask, uniteMasks } from './masks';

/** A feature that no tree tests has no thresholds. */
@unmanaged
class SparseFeature {
  thresholds: Span<f64>;
  testCount: i32;
  /** The offsets of its first mask, and of that of the bin of 0. */
  masks: u32;
  zeroMask: u32;
}

@unmanaged
export class SparseTests {
  rows: SparseRows;
  features: Records<SparseFeature>;
}

export function sparseTestsBytes(forest: Forest): usize {
  return ((forest.featureCount * offsetof<SparseFeature>()) & ~63) + 384;
}

export function openSparseTests(forest: Forest, rows: SparseRows, scratch: usize): SparseTests {
  const allocator = openAllocator(scratch);
  const tests = allocator.records<SparseTests>(1)[0];
  tests.rows = rows;
  tests.features = allocator.records<SparseFeature>(forest.featureCount);
  for (let index = 0; index < forest.featureCount; index++) tests.features[index].testCount = 0;
  for (let index = 0; index < forest.sliced.featureCount; index++) {
    const tested = forest.sliced.features[index];
    const feature = tests.features[tested.feature];
    feature.thresholds = tested.thresholds;
    feature.testCount = tested.testCount;
    feature.masks = tested.masks;
    feature.zeroMask = tested.masks + findBin(feature.thresholds, feature.testCount, 0) * MASK_BYTES;
  }
  return tests;
}

function flipBit(address: usize, bit: i32): void {
  store<u8>(address, load<u8>(address) ^ bit);
}

/** Moves rows to their cells' bins, or with `marksMissing` notes the cells that are missing. Returns whether any is. */
function placeRows(tests: SparseTests, masks: usize, firstRow: i32, count: i32, marksMissing: bool): bool {
  const starts = tests.rows.starts.from(firstRow);
  const indexes = tests.rows.features;
  const values = tests.rows.values;
  const features = tests.features;
  let hasMissing = false;
  for (let row = 0, cell = starts[0]; row < count; row++) {
    const byte = masks + ((row >> 7) << 4) + (row & 15);
    const bit = 1 << ((row >> 4) & 7);
    for (const end = starts[row + 1]; cell < end; cell++) {
      const feature = features[indexes[cell]];
      const value = values[cell];
      if (feature.testCount === 0) continue;
      if (isNaN<f64>(value)) {
        hasMissing = true;
        if (marksMissing) flipBit(byte + feature.masks, bit);
      }
      if (marksMissing) continue;
      const thresholds = feature.thresholds;
      const testCount = feature.testCount;
      flipBit(byte + feature.masks + inline.always(findBin(thresholds, testCount, value)) * MASK_BYTES, bit);
      if (feature.zeroMask !== feature.masks) flipBit(byte + feature.zeroMask, bit);
    }
  }
  return hasMissing;
}

/** As `maskFeature`, for every feature. */
export function maskSparseRows(
  sliced: SlicedForest,
  block: Block,
  tests: SparseTests,
  firstRow: i32,
  count: i32,
): bool {
  clearVectors(block.tests, sliced.maskBytes);
  for (let index = 0; index < sliced.featureCount; index++)
    fillMask(block.tests + tests.features[sliced.features[index].feature].zeroMask, -1);
  const hasMissing = placeRows(tests, block.tests, firstRow, count, false);
  for (let index = 0; index < sliced.featureCount; index++) {
    const first = block.tests + sliced.features[index].masks;
    for (let mask = first + (sliced.features[index].testCount - 1) * MASK_BYTES; mask > first; mask -= MASK_BYTES)
      uniteMasks(mask, mask, mask + MASK_BYTES);
    // No test needs the lowest bin, so its mask now becomes that of the missing numbers.
    fillMask(first, 0);
  }
  return hasMissing && placeRows(tests, block.tests, firstRow, count, true);
}
