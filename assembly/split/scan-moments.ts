// Scans of (weight, deviation) sums, where D is the sum of the deviations from the node's mean left of a cut.
//
// The fall in squared error is D^2 / left weight + D^2 / right weight. Inside a bucket, D stays between "all its rows
// below the mean go left" and "all its rows above the mean go left". And a side needs a weight of |D| / reach to hold
// that much deviation. Together these bound the gain of every cut that the bucket hides.

import { isOn } from '../core/flag';
import {
  firstFloat,
  firstLanes,
  floatPair,
  highestFloat,
  larger,
  secondFloat,
  secondLanes,
  spreadSum,
} from '../core/lanes';
import { poissonDeviances } from '../impurity/criterion';
import { Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';

function bothSlots(bucket: usize): v128 {
  return f64x2.add(v128.load(bucket), v128.load(bucket, 16));
}

/** For two cuts at once. */
export function squaredErrorGain(squares: v128, left: v128, right: v128): v128 {
  return f64x2.div(f64x2.mul(squares, f64x2.add(left, right)), f64x2.mul(left, right));
}

export function scanMoments<WithBounds>(statistics: Statistics, histogram: Histogram): void {
  const withBounds = isOn<WithBounds>();
  const bucketBytes = statistics.bucketBytes;
  const total = f64x2.splat(statistics.weight);
  const least = f64x2.splat(statistics.leastWeight);
  const perReach = f64x2.splat(withBounds ? 1 / statistics.reach : 0);
  const gains = histogram.gains;
  const bounds = histogram.bounds;
  const count = withBounds ? histogram.bucketCount : histogram.edgeCount;
  let edgesLeft = i32x4.sub(i32x4.splat(histogram.edgeCount), i32x4(0, 0, 1, 1));
  let bestGain = f64x2.splat(0);
  let bestBound = f64x2.splat(0);
  let bucket = histogram.below;
  let before = bothSlots(bucket);
  for (let index = 0; index < count; index += 2) {
    const first = bucket + bucketBytes;
    bucket = first + bucketBytes;
    const between = f64x2.add(before, bothSlots(first));
    const after = f64x2.add(between, bothSlots(bucket));
    const left = firstLanes(between, after);
    const right = f64x2.pmax(least, f64x2.sub(total, left));
    const deviation = secondLanes(between, after);
    const isEdge = i32x4.gt_s(edgesLeft, i32x4.splat(0));
    const gain = v128.and(squaredErrorGain(f64x2.mul(deviation, deviation), f64x2.pmax(least, left), right), isEdge);
    gains.setVector(index, gain);
    bestGain = f64x2.pmax(bestGain, gain);
    if (withBounds) {
      const rise = secondLanes(v128.load(first, 16), v128.load(bucket, 16));
      const swing = f64x2.pmax(f64x2.add(secondLanes(before, between), rise), f64x2.sub(rise, deviation));
      const needed = f64x2.pmax(least, f64x2.mul(swing, perReach));
      const leftAtLeast = f64x2.pmax(needed, firstLanes(before, between));
      const bound = squaredErrorGain(f64x2.mul(swing, swing), leftAtLeast, f64x2.pmax(needed, right));
      bounds.setVector(index, bound);
      // The first bucket holds one code and hides nothing.
      bestBound = f64x2.pmax(bestBound, index === 0 ? secondLanes(bound, bound) : bound);
    }
    edgesLeft = i32x4.sub(edgesLeft, i32x4.splat(2));
    before = after;
  }
  histogram.bestGain = highestFloat(bestGain);
  histogram.bestBound = highestFloat(f64x2.pmax(bestGain, bestBound));
}

/** Given the sum of targets that each side would have at the node's mean. The gain falls as either sum grows. */
function poissonGain(left: f64, right: f64, deviation: f64): f64 {
  const deviations = floatPair(deviation, -deviation);
  const feasible = f64x2.pmax(floatPair(left, right), f64x2.neg(deviations));
  return firstFloat(spreadSum(f64x2.mul(feasible, poissonDeviances(f64x2.div(deviations, feasible)))));
}

export function scanPoisson(statistics: Statistics, histogram: Histogram, withBounds: bool): void {
  const mean = statistics.center * statistics.targetScale;
  const total = statistics.weight * mean;
  const least = statistics.leastWeight * mean;
  let bestGain = NO_GAIN;
  let bestBound = NO_GAIN;
  let before = bothSlots(histogram.below);
  for (let index = 0; index < histogram.bucketCount; index++) {
    const bucket = histogram.bucket(statistics, index);
    const after = f64x2.add(before, bothSlots(bucket));
    const left = larger(firstFloat(after) * mean, least);
    const right = larger(total - left, least);
    const deviation = secondFloat(after);
    const gain = index < histogram.edgeCount ? poissonGain(left, right, deviation) : NO_GAIN;
    histogram.gains[index] = gain;
    bestGain = larger(bestGain, gain);
    if (withBounds && index > 0) {
      const leftAtLeast = larger(firstFloat(before) * mean, least);
      const highest = secondFloat(before) + load<f64>(bucket, 24);
      const lowest = secondFloat(before) + load<f64>(bucket, 8);
      const bound = larger(poissonGain(leftAtLeast, right, highest), poissonGain(leftAtLeast, right, lowest));
      histogram.bounds[index] = bound;
      bestBound = larger(bestBound, bound);
    }
    before = after;
  }
  histogram.bestGain = bestGain;
  histogram.bestBound = larger(bestGain, bestBound);
}
