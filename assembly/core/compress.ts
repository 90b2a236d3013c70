// Moves chosen lanes to the front of a vector, which lets a loop filter four words at a time without a branch.

import { Span } from './span';

export const COMPRESSION_BYTES = 256;

/** One byte shuffle for each of the 16 choices of four lanes. */
export function fillCompressions(shuffles: Span<u32>): void {
  for (let choice = 0; choice < 16; choice++) {
    for (let lane = 0, place = choice * 4; lane < 4; lane++) {
      shuffles[place] = 0x03020100 + 0x04040404 * lane;
      place += (choice >> lane) & 1;
    }
  }
}

/** Writes a whole vector at `target`, and returns the address after the chosen words. */
export function storeChosen(target: usize, words: v128, choice: i32, shuffles: usize): usize {
  v128.store(target, i8x16.swizzle(words, v128.load(shuffles + (choice << 4))));
  return target + (popcnt(choice) << 2);
}
