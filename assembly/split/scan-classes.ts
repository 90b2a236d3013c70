// Scans of class weights.

import { isOn } from '../core/flag';
import { firstFloat, floatPair, larger, secondFloat, spreadSum } from '../core/lanes';
import { clearVectors, Span } from '../core/span';

import { Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';
import { squaredErrorGain } from './scan-moments';

function addDeviations(before: v128, classWeights: v128, shares: v128, bucketWeight: v128): v128 {
  return f64x2.add(before, f64x2.sub(classWeights, f64x2.mul(shares, bucketWeight)));
}

/** The furthest that a class's deviation gets from 0 inside a bucket: with its own rows first, or last. */
function swingOf(before: v128, after: v128, classWeights: v128, shares: v128): v128 {
  const rise = f64x2.sub(classWeights, f64x2.mul(classWeights, shares));
  return f64x2.pmax(f64x2.add(before, rise), f64x2.sub(rise, after));
}

function addSquares(sums: v128, front: v128, back: v128): v128 {
  return f64x2.add(sums, f64x2.add(f64x2.mul(front, front), f64x2.mul(back, back)));
}

/**
 * Gini is squared error on one 0-or-1 target per class. So the gain and its bound are those of `scanMoments`, with the
 * squares summed over the classes, and a row reaches at most the square root of 2 from the mean.
 */
export function scanGini<WithBounds>(statistics: Statistics, histogram: Histogram): void {
  const withBounds = isOn<WithBounds>();
  const sumBytes = statistics.sumBytes;
  const bucketBytes = statistics.bucketBytes;
  const shares = statistics.classShares.address;
  const deviations = statistics.running.address;
  const total = f64x2.splat(statistics.weight);
  const least = f64x2.splat(statistics.leastWeight);
  const count = withBounds ? histogram.bucketCount : histogram.edgeCount;
  const isWholeNode = histogram.positions.address === 0;
  let left = f64x2.splat(0);
  let bestGain = f64x2.splat(0);
  let bestBound = f64x2.splat(0);
  clearVectors(deviations, sumBytes);
  let index = isWholeNode ? 0 : -1;
  for (let bucket = histogram.bucket(statistics, index); index < count; index++, bucket += bucketBytes) {
    let weight = f64x2.splat(0);
    let offset: usize = 0;
    do {
      weight = f64x2.add(weight, f64x2.add(v128.load(bucket + offset), v128.load(bucket + offset, 16)));
      offset += 32;
    } while (offset < sumBytes);
    weight = spreadSum(weight);
    let squares = f64x2.splat(0);
    let swings = f64x2.splat(0);
    offset = 0;
    do {
      const cells = bucket + offset;
      const share = shares + offset;
      const deviation = deviations + offset;
      const frontBefore = v128.load(deviation);
      const backBefore = v128.load(deviation, 16);
      const front = addDeviations(frontBefore, v128.load(cells), v128.load(share), weight);
      const back = addDeviations(backBefore, v128.load(cells, 16), v128.load(share, 16), weight);
      if (withBounds) {
        const frontSwing = swingOf(frontBefore, front, v128.load(cells), v128.load(share));
        swings = addSquares(swings, frontSwing, swingOf(backBefore, back, v128.load(cells, 16), v128.load(share, 16)));
      }
      v128.store(deviation, front);
      v128.store(deviation, back, 16);
      squares = addSquares(squares, front, back);
      offset += 32;
    } while (offset < sumBytes);
    const leftBefore = left;
    left = f64x2.add(left, weight);
    if (index < 0) continue;
    const right = f64x2.pmax(least, f64x2.sub(total, left));
    const gain = squaredErrorGain(spreadSum(squares), f64x2.pmax(least, left), right);
    histogram.gains[index] = firstFloat(gain);
    if (index < histogram.edgeCount) bestGain = f64x2.pmax(bestGain, gain);
    if (withBounds && index > 0) {
      swings = spreadSum(swings);
      const needed = f64x2.pmax(least, f64x2.sqrt(f64x2.mul(swings, f64x2.splat(0.5))));
      const bound = squaredErrorGain(swings, f64x2.pmax(needed, leftBefore), f64x2.pmax(needed, right));
      histogram.bounds[index] = firstFloat(bound);
      bestBound = f64x2.pmax(bestBound, bound);
    }
  }
  histogram.bestGain = firstFloat(bestGain);
  histogram.bestBound = firstFloat(f64x2.pmax(bestGain, bestBound));
}

/** Adds a bucket to the running left side, and returns the misclassified weight of the left side and the right. */
function advanceSides(statistics: Statistics, bucket: Span<f64>): v128 {
  const running = statistics.running;
  const classWeights = statistics.classWeights;
  const scale = statistics.weightScale;

  let weights = f64x2.splat(0);
  let heaviest = f64x2.splat(0);
  for (let index = 0, count = statistics.classCount; index < count; index++) {
    const left = running[index] + bucket[index];
    const right = classWeights[index] * scale - left;
    running[index] = left;
    weights = f64x2.add(weights, floatPair(left, right));
    heaviest = f64x2.pmax(heaviest, floatPair(left, right));
  }

  return f64x2.sub(weights, heaviest);
}

/**
 * Misclassification. More rows never lower a side's cost, so no cut inside a bucket can do better than leaving the
 * bucket out of both sides.
 */
export function scanErrors(statistics: Statistics, histogram: Histogram): void {
  clearVectors(statistics.running.address, statistics.sumBytes);
  let bestGain = NO_GAIN;
  let bestBound = NO_GAIN;
  let leftBefore: f64 = 0;
  if (histogram.positions.address !== 0) {
    leftBefore = firstFloat(advanceSides(statistics, changetype<Span<f64>>(histogram.below)));
  }
  const isCoarse = histogram.shift > 0;
  const count = isCoarse ? histogram.bucketCount : histogram.edgeCount;
  for (let index = 0; index < count; index++) {
    const costs = advanceSides(statistics, changetype<Span<f64>>(histogram.bucket(statistics, index)));
    const gain = statistics.cost - firstFloat(costs) - secondFloat(costs);
    histogram.gains[index] = gain;
    if (index < histogram.edgeCount) bestGain = larger(bestGain, gain);
    if (isCoarse && index > 0) {
      const bound = statistics.cost - leftBefore - secondFloat(costs);
      histogram.bounds[index] = bound;
      bestBound = larger(bestBound, bound);
    }
    leftBefore = firstFloat(costs);
  }
  histogram.bestGain = bestGain;
  histogram.bestBound = larger(bestGain, bestBound);
}
