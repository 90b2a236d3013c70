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

/** Lists the places of the words from `lowest` to `highest`, and returns their number. It may list padding too. */
export function choosePlaces(
  words: Span<u32>,
  count: i32,
  lowest: u32,
  highest: u32,
  chosen: Span<i32>,
  shuffles: usize,
): i32 {
  const start = i32x4.splat(lowest);
  const width = i32x4.splat(highest - lowest);
  const four = i32x4.splat(4);
  let places = i32x4(0, 1, 2, 3);
  let target = chosen.address;
  for (let word = words.address, end = words.addressOf(count); word < end; word += 16) {
    target = storeChosen(target, places, i32x4.bitmask(i32x4.le_u(i32x4.sub(v128.load(word), start), width)), shuffles);
    places = i32x4.add(places, four);
  }
  return ((target - chosen.address) >> 2) as i32;
}
