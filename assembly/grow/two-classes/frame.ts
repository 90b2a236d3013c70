// A node of a two-class subtree. It owns its lists, which are padded so that loops take eight rows at a time.

import { Span } from '../../core/span';
import { Node } from '../grower';

/** Above this, a histogram is quicker than comparing every pair of rows. A word has a bit for each. */
export const MOST_ROWS = 32;
/** The room of each list with an entry for every row. */
export const LIST_BYTES: usize = (MOST_ROWS + 8) * 4;

@unmanaged
export class Frame {
  seed: u64;
  node: Node;
  count: i32;
  depth: i32;
  /** The sum of the words. A word has the weight of the first class in its low half, and of the second in its high. */
  total: u32;
  /** How many of `features` are not known to be constant here. */
  featureCount: i32;

  /** The search leaves these: the keys that hold the best cut, their codes, and its gain. */
  bestKeys: usize;
  bestCodes: usize;
  bestGain: f32;
  /** The sum of the words that the split sends right. */
  rightTotal: u32;

  /** A bit for each row. */
  @inline
  get allRows(): u32 {
    return (-1 as u32) >> (32 - this.count);
  }

  @inline
  get rows(): Span<i32> {
    return changetype<Span<i32>>(changetype<usize>(this) + offsetof<Frame>());
  }

  @inline
  get words(): Span<u32> {
    return changetype<Span<u32>>(this.rows.address + LIST_BYTES);
  }

  @inline
  get features(): Span<i32> {
    return changetype<Span<i32>>(this.rows.address + LIST_BYTES * 2);
  }

  @inline
  setFeatures(features: Span<i32>, count: i32): void {
    this.featureCount = count;
    for (let index = 0; index < count; index += 4) this.features.setVector(index, features.vector(index));
  }

  /** Padding repeats the first row with no weight, so it adds no cut and changes no sum. */
  @inline
  pad(count: i32): void {
    const end = this.rows.addressOf(count);
    const first = v128.load32_splat(this.rows.address);
    this.count = count;
    v128.store(end, first);
    v128.store(end, first, 16);
    v128.store(end, i32x4.splat(0), LIST_BYTES);
    v128.store(end, i32x4.splat(0), LIST_BYTES + 16);
  }
}

export function frameBytes(featureCount: i32): usize {
  return offsetof<Frame>() + LIST_BYTES * 2 + (((featureCount + 7) & ~7) << 2);
}
