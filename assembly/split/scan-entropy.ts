// Scans of entropy. With T(x) = x ln x, a cut gains a constant plus the sum over the classes of T(left) + T(right),
// less the same for the sides' whole weights.
//
// Inside a bucket, that last part stays within a small gap of the straight line between the bucket's edges. Taking the
// line in its place leaves one convex term for each class, which is highest with all or none of the class's rows on
// the left. Both of those are known from the edges, so the bound costs no more logarithms.

import { isOn, Off, On } from '../core/flag';
import { firstFloat, floatPair, larger, spreadSum } from '../core/lanes';
import { timesLogarithms } from '../core/logarithm';
import { clearVectors } from '../core/span';
import { ENTROPY_TERM_COUNT } from '../impurity/classes';
import { Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';

/** T of both lanes. With `Whole`, they are whole numbers that the table holds. */
function termsOf<Whole>(table: usize, weights: v128): v128 {
  if (!isOn<Whole>()) return timesLogarithms(weights);
  // Adding 2^49 leaves eight times the number in the low bits.
  const offsets = f64x2.add(weights, f64x2.splat(562949953421312));
  const first = v128.load64_zero(table + i32x4.extract_lane(offsets, 0));
  return v128.load64_lane(table + i32x4.extract_lane(offsets, 2), first, 1);
}

function scanTerms<Whole, WithBounds>(statistics: Statistics, histogram: Histogram): void {
  const table = statistics.entropyTerms.address;
  const pairBytes = (((statistics.classCount + 1) >> 1) as usize) << 4;
  const running = statistics.running.address;
  const totals = statistics.classWeights.address;
  // For each pair of classes: their terms at the last edge, and then how far those rose to it.
  const kept = statistics.classTerms.address;
  const scale = f64x2.splat(statistics.weightScale);
  const weight = statistics.weight;
  const count = isOn<WithBounds>() ? histogram.bucketCount : histogram.edgeCount;
  let bestGain = NO_GAIN;
  let bestBound = NO_GAIN;
  let sidesBefore = f64x2.splat(0);
  let gainBefore: f64 = 0;
  let left: f64 = 0;
  clearVectors(running, pairBytes);
  let index = histogram.positions.address === 0 ? 0 : -1;
  for (let bucket = histogram.bucket(statistics, index); index < count; index++, bucket += statistics.bucketBytes) {
    let added = f64x2.splat(0);
    let sum = added;
    let offset: usize = 0;
    do {
      const moved = v128.load(bucket + offset);
      const lefts = f64x2.add(v128.load(running + offset), moved);
      const all = isOn<Whole>() ? v128.load(totals + offset) : f64x2.mul(v128.load(totals + offset), scale);
      const rights = f64x2.sub(all, lefts);
      const terms = f64x2.add(
        inline.always(termsOf<Whole>(table, lefts)),
        inline.always(termsOf<Whole>(table, rights)),
      );
      v128.store(running + offset, lefts);
      added = f64x2.add(added, moved);
      sum = f64x2.add(sum, terms);
      if (isOn<WithBounds>()) {
        v128.store(kept + offset * 2, f64x2.sub(terms, v128.load(kept + offset * 2)), 16);
        v128.store(kept + offset * 2, terms);
      }
      offset += 16;
    } while (offset < pairBytes);
    const width = firstFloat(spreadSum(added));
    const before = left;
    left += width;
    const weights = floatPair(left, weight - left);
    const sides = spreadSum(inline.always(termsOf<Whole>(table, weights)));
    const gain = statistics.cost + firstFloat(f64x2.sub(spreadSum(sum), sides));
    if (index >= 0) histogram.gains[index] = gain;
    if (index >= 0 && index < histogram.edgeCount) bestGain = larger(bestGain, gain);
    if (isOn<WithBounds>() && index > 0) {
      const least = f64x2.splat(statistics.leastWeight);
      const widths = f64x2.splat(width);
      const slope = f64x2.div(f64x2.sub(sides, sidesBefore), f64x2.pmax(least, widths));
      // Each side's gap is at most an eighth of its curvature times the width squared, and never above the width over e.
      const curved = f64x2.div(
        f64x2.mul(widths, f64x2.splat(0.125)),
        f64x2.pmax(least, floatPair(before, weight - left)),
      );
      let rises = f64x2.mul(widths, f64x2.pmin(curved, f64x2.splat(1 / Math.E)));
      for (offset = 0; offset < pairBytes; offset += 16) {
        const rise = f64x2.sub(v128.load(kept + offset * 2, 16), f64x2.mul(slope, v128.load(bucket + offset)));
        rises = f64x2.add(rises, f64x2.pmax(f64x2.splat(0), rise));
      }
      const bound = gainBefore + firstFloat(spreadSum(rises));
      histogram.bounds[index] = bound;
      bestBound = larger(bestBound, bound);
    }
    sidesBefore = sides;
    gainBefore = gain;
  }
  histogram.bestGain = bestGain;
  histogram.bestBound = larger(bestGain, bestBound);
}

export function scanEntropy(statistics: Statistics, histogram: Histogram): void {
  const isCoarse = histogram.shift > 0;
  if (statistics.hasWholeWeights && statistics.weight < ENTROPY_TERM_COUNT) {
    if (isCoarse) scanTerms<On, On>(statistics, histogram);
    else scanTerms<On, Off>(statistics, histogram);
  } else if (isCoarse) scanTerms<Off, On>(statistics, histogram);
  else scanTerms<Off, Off>(statistics, histogram);
}
