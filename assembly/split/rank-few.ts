// Ranks a few codes with no branch, by counting the codes above each. Equal codes share the last of their ranks.

import { Codes } from '../columns/gather';
import { alternateHalves, sumOfWords } from '../core/lanes';
import { Span } from '../core/span';

/** Up to this many rows, comparing every pair is quicker than bounding and refining. */
export const PAIRWISE_ROWS = 96;
const KEYS_START = PAIRWISE_ROWS + 16;
/** The room for ranks, and for their keys after them. */
export const RANK_WORDS = KEYS_START * 2;
/** Up to this many, making keys of 16 bits costs more than it saves. */
const WHOLE_WORD_ROWS = 16;

export function rankPairwise(codes: Span<u32>, count: i32, ranks: Span<u32>): void {
  const end = codes.addressOf(count);
  for (let index = 0; index < count; index += 8) {
    const front = codes.vector(index);
    const back = codes.vector(index + 4);
    let frontRanks = i32x4.splat(count - 1);
    let backRanks = frontRanks;
    let address = codes.address;
    do {
      const other = v128.load32_splat(address);
      frontRanks = i32x4.add(frontRanks, i32x4.gt_s(other, front));
      backRanks = i32x4.add(backRanks, i32x4.gt_s(other, back));
      address += 4;
    } while (address < end);
    ranks.setVector(index, frontRanks);
    ranks.setVector(index + 4, backRanks);
  }
}

/** The same with twice the lanes, on the highest 16 bits of the codes' range. Each key fills both halves of a word. */
function rankByHalfWords(codes: Codes, shift: i32, ranks: Span<u32>): void {
  const items = codes.items;
  const count = codes.count;
  const middle = i32x4.splat(codes.lowest + (32768 << shift));
  const keys = ranks.from(KEYS_START);
  const lowHalves = i32x4.splat(0xffff);
  for (let index = 0; index < count; index += 4) {
    const key = v128.and(i32x4.shr_s(i32x4.sub(items.vector(index), middle), shift), lowHalves);
    keys.setVector(index, v128.or(key, i32x4.shl(key, 16)));
  }
  const end = keys.addressOf(count);
  v128.store(end, i16x8.splat(i16.MIN_VALUE));
  for (let index = 0; index < count; index += 16) {
    const own = keys.addressOf(index);
    const front = alternateHalves(v128.load(own), v128.load(own, 16));
    const back = alternateHalves(v128.load(own, 32), v128.load(own, 48));
    let frontRanks = i16x8.splat((count - 1) as i16);
    let backRanks = frontRanks;
    let address = keys.address;
    do {
      const first = v128.load32_splat(address);
      const second = v128.load32_splat(address, 4);
      frontRanks = i16x8.add(frontRanks, i16x8.add(i16x8.gt_s(first, front), i16x8.gt_s(second, front)));
      backRanks = i16x8.add(backRanks, i16x8.add(i16x8.gt_s(first, back), i16x8.gt_s(second, back)));
      address += 8;
    } while (address < end);
    const target = ranks.addressOf(index);
    v128.store(target, v128.and(frontRanks, lowHalves));
    v128.store(target, i32x4.shr_u(frontRanks, 16), 16);
    v128.store(target, v128.and(backRanks, lowHalves), 32);
    v128.store(target, i32x4.shr_u(backRanks, 16), 48);
  }
}

/** A tie raises the sum of the ranks. */
function hasTies(ranks: Span<u32>, count: i32): bool {
  let sums = i32x4.splat(0);
  const remaining = i32x4.sub(i32x4.splat(count), i32x4(0, 1, 2, 3));
  for (let index = 0; index < count; index += 4) {
    sums = i32x4.add(sums, v128.and(ranks.vector(index), i32x4.gt_s(remaining, i32x4.splat(index))));
  }
  return sumOfWords(sums) * 2 !== count * (count - 1);
}

export function rankCodes(codes: Codes, ranks: Span<u32>): void {
  if (codes.count > WHOLE_WORD_ROWS) {
    const shift = max(0, 16 - (clz(codes.highest - codes.lowest) as i32));
    rankByHalfWords(codes, shift, ranks);
    if (shift === 0 || !hasTies(ranks, codes.count)) return;
  }
  rankPairwise(codes.items, codes.count, ranks);
}
