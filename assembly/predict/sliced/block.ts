// What a job works in while it takes blocks of rows through a bit-sliced forest.

import { Values } from '../../columns/gather';
import { openAllocator } from '../../core/allocator';
import { Span } from '../../core/span';
import { BLOCK_ROWS, FIRST_BOUNDARY, MASK_BYTES, PIECE_LEAVES, SlicedForest } from './forest';
import { fillMask } from './masks';

/** The leaves of this many trees are added in one pass over the rows' sums. */
export const TREES_AT_ONCE = 4;

@unmanaged
export class Block {
  rows: Span<i32>;
  values: Values;
  places: Span<i32>;
  /** The masks of the forest's tests, of one tree's boundaries, and of each code of one feature. */
  tests: usize;
  boundaries: usize;
  codes: usize;
  /** A mask for each bit of the number of a row's leaf. */
  planes: usize;
  /** For each of `TREES_AT_ONCE`, a byte for each row, and the values that it picks among. */
  leaves: usize;
  leafValues: Span<Span<f64>>;
  zeros: Span<f64>;
  /** Clears `secondRun` from the offset of a test's mask if no number is missing. */
  offsetMask: u32;
}

export function blockBytes(sliced: SlicedForest): f64 {
  const masks = sliced.secondRun + sliced.maskBytes + (sliced.mostLeaves + sliced.mostCategories) * MASK_BYTES;
  return (masks + BLOCK_ROWS * (16 + TREES_AT_ONCE) + 8192) as f64;
}

export function openBlock(sliced: SlicedForest, scratch: usize): Block {
  const allocator = openAllocator(scratch);
  const block = allocator.records<Block>(1)[0];
  block.rows = allocator.span<i32>(BLOCK_ROWS);
  block.values = allocator.records<Values>(1)[0];
  block.values.items = allocator.span<f64>(BLOCK_ROWS);
  block.places = allocator.span<i32>(BLOCK_ROWS);
  block.planes = allocator.bytes(MASK_BYTES * 8);
  block.leaves = allocator.bytes(BLOCK_ROWS * TREES_AT_ONCE);
  block.leafValues = allocator.span<Span<f64>>(TREES_AT_ONCE);
  block.zeros = allocator.span<f64>(PIECE_LEAVES);
  block.boundaries = allocator.bytes((FIRST_BOUNDARY + sliced.mostLeaves + 1) * MASK_BYTES);
  block.codes = allocator.bytes((sliced.mostCategories + 1) * MASK_BYTES);
  block.tests = allocator.bytes(0);
  memory.fill(block.zeros.address, 0, PIECE_LEAVES * 8);
  fillMask(block.boundaries, 0);
  fillMask(block.boundaries + FIRST_BOUNDARY * MASK_BYTES, -1);
  return block;
}
