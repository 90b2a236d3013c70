// Extra trees propose one split of a feature at random: a cut that is uniform between the node's lowest and highest
// value, or a subset that takes each category on the toss of a coin.

import { Column } from '../columns/column';
import { Codes, gatherCodes, gatherValues, Values } from '../columns/gather';
import { toFraction, toIndex } from '../core/random';
import { Span } from '../core/span';
import { gainOfCut } from './cut-gain';
import { Proposal, Search } from './search';

export function interpolate(lowest: f64, highest: f64, fraction: f64): f64 {
  // This form cannot overflow, as the difference of the ends can.
  const threshold = lowest * (1 - fraction) + highest * fraction;
  return threshold >= lowest && threshold < highest ? threshold : lowest;
}

/** Negative for the categories that go left. */
export function tossCoins(codes: v128, seed: u32): v128 {
  const mixed = i32x4.mul(i32x4.add(codes, i32x4.splat(seed)), i32x4.splat(0x9e3779b1));
  return i32x4.mul(v128.xor(mixed, i32x4.shr_u(mixed, 15)), i32x4.splat(0x85ebca6b));
}

/** Returns whether both sides have rows. */
export function tossForRows(codes: Codes, seed: u32, tosses: Span<i32>): bool {
  const items = codes.items;
  let any = i32x4.splat(0);
  let all = i32x4.splat(-1);
  for (let index = 0, count = codes.count; index < count; index += 4) {
    const four = tossCoins(items.vector(index), seed);
    tosses.setVector(index, four);
    any = v128.or(any, four);
    all = v128.and(all, four);
  }
  return i32x4.bitmask(any) !== 0 && i32x4.bitmask(all) !== 15;
}

/** No value is infinite in training, so an infinity can stand for a missing one. */
export function replaceMissing(values: Values, count: i32, goesLeft: i32): void {
  const items = values.items;
  const infinity = f64x2.splat(goesLeft ? -Infinity : Infinity);
  for (let index = 0; index < count + 3; index += 2) {
    const two = items.vector(index);
    items.setVector(index, v128.bitselect(two, infinity, f64x2.eq(two, two)));
  }
}

function drawFromCodes(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const codes = search.current.codes;
  gatherCodes(column, statistics.rows, statistics.count, codes);
  if (codes.lowest === codes.highest) return Proposal.Constant;
  let bits = search.random.next();
  if (column.categoryCount > 0) {
    const tosses = changetype<Span<i32>>(search.values.items);
    while (!tossForRows(codes, bits as u32, tosses)) bits = search.random.next();
    search.offer(feature, gainOfCut<i32>(search, tosses, -1), 0, bits as u32, 0);
  } else {
    // The values are evenly spaced. What is offered as the threshold is its share of the way to the next one.
    const cut = codes.lowest + toIndex(bits, codes.highest - codes.lowest);
    const gain = gainOfCut<i32>(search, changetype<Span<i32>>(codes.items), cut);
    search.offer(feature, gain, toFraction(bits << 32), cut, 0);
  }
  return Proposal.Made;
}

function drawFromValues(search: Search, feature: i32, column: Column): Proposal {
  const statistics = search.statistics;
  const values = search.values;
  gatherValues(column, statistics.rows, statistics.count, values);
  let threshold = values.highest;
  let missingGoesLeft = 0;
  if (values.lowest < values.highest) {
    const bits = search.random.next();
    threshold = interpolate(values.lowest, values.highest, toFraction(bits));
    missingGoesLeft = i32(values.anyMissing !== 0) & (bits as i32);
  } else if (values.lowest > values.highest || values.anyMissing === 0) return Proposal.Constant;
  // Parting the known values from the missing ones puts nothing in order.
  else search.direction = 0;
  if (values.anyMissing) replaceMissing(values, statistics.count, missingGoesLeft);
  search.offer(feature, gainOfCut<f64>(search, values.items, threshold), threshold, 0, missingGoesLeft);
  return Proposal.Made;
}

export function proposeAtRandom(search: Search, feature: i32, column: Column): Proposal {
  return column.isEvenlySpaced ? drawFromCodes(search, feature, column) : drawFromValues(search, feature, column);
}
