// Orders the categories of a counted node of two classes, with no table of floats.

import { Codes } from '../columns/gather';
import { Span } from '../core/span';
import { Statistics } from '../impurity/statistics';
import { Histogram } from '../split/histogram';
import { rankPairwise } from '../split/rank-few';
import { fillPlanes } from './planes';
import { scanPlanes } from './scan';

const PLACE_BITS = 6;
/** The widest range of codes that this takes. */
export const MOST_COUNTED_CATEGORIES = 1 << PLACE_BITS;

/**
 * Fills and scans `inOrder` with the categories that are present, by rising share of the second class. Lists their
 * codes in that order, and returns their number.
 */
export function scoreCountedCategories(
  statistics: Statistics,
  codes: Codes,
  byCode: Histogram,
  inOrder: Histogram,
  listed: Span<u32>,
): i32 {
  const span = (codes.highest - codes.lowest + 1) as i32;
  byCode.bucketCount = span;
  fillPlanes(statistics, byCode, codes.items, 0 - codes.lowest, 0);
  const words = changetype<Span<u32>>(byCode.below + 16);
  const keys = byCode.ranks;
  const ranks = inOrder.ranks;
  let places = i32x4(0, 1, 2, 3);
  let count = 0;
  for (let index = 0; index < span; index += 4, places = i32x4.add(places, i32x4.splat(4))) {
    const four = words.vector(index);
    const weights = i32x4.extadd_pairwise_i16x8_s(four);
    const shares = f32x4.div(f32x4.convert_i32x4_s(i32x4.shr_u(four, 16)), f32x4.convert_i32x4_s(weights));
    // From 1 on, the bits of a float32 rise as fixed point does. An absent category's share is NaN, and becomes 2.
    const ones = f32x4.splat(1);
    const fixed = i32x4.sub(f32x4.add(f32x4.pmin(f32x4.add(ones, ones), shares), ones), ones);
    keys.setVector(index, v128.or(i32x4.shl(fixed, PLACE_BITS), places));
    count += popcnt(i32x4.bitmask(i32x4.neg(weights)));
  }
  rankPairwise(keys, span, ranks);
  const ordered = changetype<Span<u32>>(inOrder.below + 16);
  ordered.setVector(span, i32x4.splat(0));
  for (let index = 0; index < span; index++) {
    ordered[ranks[index]] = words[index];
    listed[ranks[index]] = codes.lowest + index;
  }
  inOrder.bucketCount = count;
  inOrder.edgeCount = count - 1;
  scanPlanes(statistics, inOrder);
  return count;
}
