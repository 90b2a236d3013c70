// The best cut for several targets. A bucket would hold a whole vector, so the rows are sorted and swept instead.

import { Codes } from '../../columns/gather';
import { isOn, Off, On } from '../../core/flag';
import { firstFloat, larger, spreadSum } from '../../core/lanes';
import { positionOf, sortTaggedKeys, tagKey } from '../../core/sort';
import { clearVectors, Span } from '../../core/span';
import { PAIRWISE_ROWS, rankCodes } from '../rank-few';
import { Search } from '../search';
import { gainOfSide } from './gain';

/** Up to this span of codes for each row, counting sorts sooner than ranking pairs does, or than a radix sort. */
const SPAN_BEFORE_RANKS = 6;
const SPAN_BEFORE_RADIX = 24;

function orderByRanks(search: Search, codes: Codes, order: Span<i32>): void {
  const ranks = search.current.ranks;
  const taken = changetype<Span<u8>>(search.sortCounters);
  rankCodes(codes, ranks);
  clearVectors(taken.address, codes.count);
  for (let position = codes.count - 1; position >= 0; position--) {
    const rank = ranks[position] as i32;
    const ties = taken[rank] as i32;
    order[rank - ties] = position;
    taken[rank] = (ties + 1) as u8;
  }
}

function orderByCounts(codes: Codes, span: i32, counters: Span<i32>, order: Span<i32>): void {
  const items = codes.signed;
  const count = codes.count;
  const byCode = counters.from(-(codes.lowest as i32));
  clearVectors(counters.address, (span as usize) << 2);
  for (let position = 0; position < count; position++) byCode[items[position]] += 1;
  const zero = i32x4.splat(0);
  for (let index = 0, before = zero; index < span; index += 4) {
    const sizes = counters.vector(index);
    const pairs = i32x4.add(sizes, v128.shuffle<u32>(zero, sizes, 3, 4, 5, 6));
    const ends = i32x4.add(before, i32x4.add(pairs, v128.shuffle<u32>(zero, pairs, 2, 3, 4, 5)));
    counters.setVector(index, i32x4.sub(ends, sizes));
    before = v128.shuffle<u32>(ends, ends, 3, 3, 3, 3);
  }
  for (let position = 0; position < count; position++) {
    const place = byCode[items[position]];
    byCode[items[position]] = place + 1;
    order[place] = position;
  }
}

/** Lists the node's positions in `order` by their codes. Every method keeps equal codes in their order. */
export function orderRows(search: Search, codes: Codes): void {
  const sums = search.statistics.targets;
  const count = codes.count;
  const span = (codes.highest - codes.lowest + 1) as i32;
  if (span <= count * (count > PAIRWISE_ROWS ? SPAN_BEFORE_RADIX : SPAN_BEFORE_RANKS) && span <= sums.rowCount * 2) {
    orderByCounts(codes, span, changetype<Span<i32>>(sums.words), sums.order);
  } else if (count <= PAIRWISE_ROWS) orderByRanks(search, codes, sums.order);
  else {
    const words = sums.words;
    for (let position = 0; position < count; position++)
      words[position] = tagKey(codes.items[position] - codes.lowest, position);
    sortTaggedKeys(words, count, sums.spareWords, search.sortCounters);
    for (let place = 0; place < count; place++) sums.order[place] = positionOf(words[place]);
  }
}

/**
 * Adds the squares of four targets, or of eight if `IsWide`, whose running sums stay in registers. The `IsLast` pass also
 * judges the cuts. It returns the number of rows left of the first best cut that beats `search.bestGain`, which it raises.
 */
function sweepTargets<IsWide, IsLast>(search: Search, codes: Codes, offset: usize): i32 {
  const statistics = search.statistics;
  const sums = statistics.targets;
  const rowBytes = sums.rowBytes as usize;
  const deviations = sums.deviations + offset;
  const weights = sums.weights;
  const keepsEarlier = i32x4.splat(-i32(offset > 0));
  const total = f64x2.splat(statistics.weight);
  // A product tells which cuts could win, so that the others need no division.
  let bar = f64x2.splat(larger(0, search.bestGain) / statistics.weight);
  let leftCount = 0;
  let weight = f64x2.splat(0);
  let first = weight;
  let second = weight;
  let third = weight;
  let fourth = weight;
  let earlier = sums.squares.address;
  const end = sums.order.addressOf(codes.count - statistics.minimumLeafRows);
  for (let place = sums.order.address; place < end; place += 4, earlier += 16) {
    const position = load<i32>(place);
    const row = deviations + (position as usize) * rowBytes;
    first = f64x2.add(first, v128.load(row));
    second = f64x2.add(second, v128.load(row, 16));
    let squares = f64x2.add(f64x2.mul(first, first), f64x2.mul(second, second));
    if (isOn<IsWide>()) {
      third = f64x2.add(third, v128.load(row, 32));
      fourth = f64x2.add(fourth, v128.load(row, 48));
      squares = f64x2.add(squares, f64x2.add(f64x2.mul(third, third), f64x2.mul(fourth, fourth)));
    }
    squares = f64x2.add(squares, v128.and(v128.load(earlier), keepsEarlier));
    if (!isOn<IsLast>()) {
      v128.store(earlier, squares);
      continue;
    }
    weight = f64x2.add(weight, v128.load64_splat(weights.addressOf(position)));
    const square = firstFloat(spreadSum(squares));
    if (square < firstFloat(f64x2.mul(f64x2.mul(bar, weight), f64x2.sub(total, weight)))) continue;
    if (codes.items[position] === codes.items[load<i32>(place, 4)]) continue;
    const rows = (((place - sums.order.address) >> 2) as i32) + 1;
    const leftWeight = firstFloat(weight);
    const gain = inline.always(gainOfSide(statistics, square, rows as f64, leftWeight));
    if (!(gain > search.bestGain + statistics.tolerance)) continue;
    search.bestGain = gain;
    bar = f64x2.div(f64x2.splat(gain), total);
    leftCount = rows;
  }
  return leftCount;
}

export function proposeTargetsCut(search: Search, feature: i32, missingGoesLeft: bool): void {
  const codes = search.current.codes;
  const sums = search.statistics.targets;
  orderRows(search, codes);
  let offset = 0;
  for (; offset + 64 < sums.rowBytes; offset += 64) sweepTargets<On, Off>(search, codes, offset);
  const leftCount =
    offset + 32 < sums.rowBytes
      ? sweepTargets<On, On>(search, codes, offset)
      : sweepTargets<Off, On>(search, codes, offset);
  if (leftCount === 0) return;
  search.accept(feature, search.bestGain, codes.items[sums.order[leftCount - 1]], i32(missingGoesLeft));
  search.floor = search.bestGain;
}
