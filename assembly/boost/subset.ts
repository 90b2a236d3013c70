// The best subset of one categorical feature of a boosted node: categories are ordered by their step, and cut.
// Those with few rows here join the missing values, since their place in that order would be noise.

import { MISSING_BIN } from '../columns/find-bins';
import { positionOf, sortTaggedKeys, tagKey } from '../core/sort';
import { gradientOf, Hand, hessianOf, rowsOf, Sapling, Split, scoreOf, Twig } from './sapling';
import { beats, totalsAt } from './scan';

const FEWEST_ROWS = 10;
/** Each category's step is drawn towards the node's, as if by this many more rows. */
const SMOOTHING_ROWS: f64 = 10;

function orderBins(hand: Hand, sapling: Sapling, twig: Twig, index: i32): i32 {
  const feature = sapling.booster.features[index];
  const totals = twig.histogram + feature.offset;
  const sums = hand.binSums;
  const fewestRows = min(FEWEST_ROWS, sapling.booster.minimumLeafRows);
  const smoothing = (SMOOTHING_ROWS * hessianOf(twig.sums)) / rowsOf(twig.sums);
  const mean = gradientOf(twig.sums) / max(hessianOf(twig.sums), 1);
  sums[MISSING_BIN] = totalsAt(totals, MISSING_BIN);
  for (let bin = 1, before = sums[MISSING_BIN]; bin < feature.binCount; bin++) {
    const after = totalsAt(totals, bin);
    sums[bin] = i32x4.sub(after, before);
    before = after;
    if (rowsOf(sums[bin]) >= fewestRows) continue;
    sums[MISSING_BIN] = i32x4.add(sums[MISSING_BIN], sums[bin]);
    sums[bin] = i32x4.splat(0);
  }
  let count = 0;
  for (let bin = 0; bin < feature.binCount; bin++) {
    if (rowsOf(sums[bin]) === 0) continue;
    const hessian = hessianOf(sums[bin]);
    const bits = reinterpret<i32>(((gradientOf(sums[bin]) - mean * hessian) / (hessian + smoothing + 1)) as f32);
    hand.words[count++] = tagKey(bits ^ ((bits >> 31) | i32.MIN_VALUE), bin);
  }
  sortTaggedKeys(hand.words, count, hand.spareWords, hand.sortCounters);
  return count;
}

/** That of the missing bin, or else the larger. A tie follows the last bin, since a fixed side would follow the steps. */
function sideOfMissing(hand: Hand, count: i32, leftCount: i32, rightExcess: i32): i32 {
  let last = 0;
  for (let place = 0; place < count; place++) {
    if (positionOf(hand.words[place]) === MISSING_BIN) return i32(place >= leftCount);
    if (positionOf(hand.words[place]) > positionOf(hand.words[last])) last = place;
  }
  return i32(rightExcess === 0 ? last >= leftCount : rightExcess > 0);
}

export function proposeBinSubset(hand: Hand, sapling: Sapling, twig: Twig, index: i32, best: Split): void {
  const count = orderBins(hand, sapling, twig, index);
  let left = i32x4.splat(0);
  let bestLeft = left;
  let bestScore = -Infinity;
  let leftCount = 0;
  for (let place = 0; place < count - 1; place++) {
    left = i32x4.add(left, hand.binSums[positionOf(hand.words[place])]);
    const right = i32x4.sub(twig.sums, left);
    const lighter = i32x4.min_s(left, right);
    if (rowsOf(lighter) < sapling.booster.minimumLeafRows || hessianOf(lighter) < sapling.minimumHessian) continue;
    const score = scoreOf(sapling, left, sapling.l2, twig) + scoreOf(sapling, right, sapling.l2, twig);
    if (score <= bestScore) continue;
    bestScore = score;
    bestLeft = left;
    leftCount = place + 1;
  }
  // A free choice among many categories fits noise, so it competes after what chance alone would gain.
  const score = (bestScore - twig.scoreFloor - sapling.chanceGain * (count - 2)) as f32;
  if (leftCount === 0 || !beats(score, index, best)) return;
  best.score = score;
  best.feature = index;
  best.left = bestLeft;
  best.missingChild = sideOfMissing(hand, count, leftCount, rowsOf(twig.sums) - rowsOf(bestLeft) * 2);
  best.lowListed = i32x4.splat(0);
  best.highListed = i32x4.splat(0);
  for (let place = 0; place < count; place++) {
    const bin = positionOf(hand.words[place]);
    best.listed[bin >> 5] |= (i32(place >= leftCount) ^ best.missingChild) << bin;
  }
}
