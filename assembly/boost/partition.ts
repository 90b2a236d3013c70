// Partitions a small node's rows from its list into the other one: left rows from the front, and right rows from the back.

import { firstLanes } from '../core/lanes';
import { Span } from '../core/span';
import { GrowingTree, ThreadContext } from './growing-tree';
import { isLarge, lookUpSides, splitMask } from './masks';

export const PARTITION_SHUFFLE_BYTES = 256;
export const ROWS_READ_AHEAD = 16;

/** For each of the 16 choices of which lanes go right, writes the byte shuffle that puts those last, in reverse. */
export function fillPartitionShuffles(shuffles: Span<u32>): void {
  for (let choice = 0; choice < 16; choice++) {
    for (let lane = 0, left = 0, right = 3; lane < 4; lane++) {
      shuffles[choice * 4 + ((choice >> lane) & 1 ? right-- : left++)] = 0x03020100 + 0x04040404 * lane;
    }
  }
}

/** A bit for each of the 16 rows listed from `place`, which is set if the row goes right. */
function findSides(bins: usize, place: usize, lowSides: v128, highSides: v128): i32 {
  let front = v128.load8_splat(bins + load<u32>(place));
  let back = v128.load8_splat(bins + load<u32>(place, 32));
  front = v128.load8_lane(bins + load<u32>(place, 4), front, 1);
  back = v128.load8_lane(bins + load<u32>(place, 36), back, 1);
  front = v128.load8_lane(bins + load<u32>(place, 8), front, 2);
  back = v128.load8_lane(bins + load<u32>(place, 40), back, 2);
  front = v128.load8_lane(bins + load<u32>(place, 12), front, 3);
  back = v128.load8_lane(bins + load<u32>(place, 44), back, 3);
  front = v128.load8_lane(bins + load<u32>(place, 16), front, 4);
  back = v128.load8_lane(bins + load<u32>(place, 48), back, 4);
  front = v128.load8_lane(bins + load<u32>(place, 20), front, 5);
  back = v128.load8_lane(bins + load<u32>(place, 52), back, 5);
  front = v128.load8_lane(bins + load<u32>(place, 24), front, 6);
  back = v128.load8_lane(bins + load<u32>(place, 56), back, 6);
  front = v128.load8_lane(bins + load<u32>(place, 28), front, 7);
  back = v128.load8_lane(bins + load<u32>(place, 60), back, 7);
  const sixteen = firstLanes(front, back);
  return inline.always(lookUpSides(sixteen, lowSides, highSides));
}

/** Returns where the left rows end. It reads the bins of up to `ROWS_READ_AHEAD` rows past the end. */
function partitionRun(tree: GrowingTree, bins: usize, place: usize, end: usize, left: usize): usize {
  const lowSides = tree.sides.vector(0);
  const highSides = tree.sides.vector(4);
  const shuffles = tree.shuffles;
  let right = left + (end - place);
  while (place < end) {
    let choices = findSides(bins, place, lowSides, highSides);
    const stop = min(place + 64, end);
    // One vector is written at both ends, which must not meet.
    for (const last = min(stop, end - 28); place < last; place += 16, choices >>= 4) {
      const ordered = i8x16.swizzle(v128.load(place), v128.load(shuffles + ((choices & 15) << 4)));
      const rightBytes = popcnt(choices & 15) << 2;
      v128.store(left, ordered);
      v128.store(right - 16, ordered);
      left += 16 - rightBytes;
      right -= rightBytes;
    }
    for (; place < stop; place += 4, choices >>= 1) {
      const row = load<i32>(place);
      const rightBytes = (choices & 1) << 2;
      store<i32>(left, row);
      store<i32>(right - 4, row);
      left += rightBytes ^ 4;
      right -= rightBytes;
    }
  }
  return left;
}

export function partitionShard(_thread: ThreadContext, tree: GrowingTree, shard: i32): void {
  const parent = tree.nodes[tree.parent];
  if (isLarge(tree, parent)) {
    splitMask(tree, shard);
    return;
  }
  const bins = tree.parentBins;
  const source = tree.rowListOf(tree.parent);
  const target = tree.rowListOf(parent.firstChild);
  for (let index = shard * 2; index < shard * 2 + 2; index++) {
    const run = tree.runsOf(tree.parent)[index];
    const leftEnd = partitionRun(
      tree,
      bins.address,
      source.addressOf(run.start),
      source.addressOf(run.end),
      target.addressOf(run.start),
    );
    tree.divideRun(index, ((leftEnd - target.address) >> 2) as i32);
  }
}
