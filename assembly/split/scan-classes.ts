// Scans of class weights.

import { isOn } from '../core/flag';
import { firstFloat, floatPair, larger, secondFloat, spreadSum } from '../core/lanes';
import { clearVectors, Span } from '../core/span';
import { Statistics } from '../impurity/statistics';
import { Histogram } from './histogram';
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
      const classSums = bucket + offset;
      const share = shares + offset;
      const deviation = deviations + offset;
      const frontBefore = v128.load(deviation);
      const backBefore = v128.load(deviation, 16);
      const front = addDeviations(frontBefore, v128.load(classSums), v128.load(share), weight);
      const back = addDeviations(backBefore, v128.load(classSums, 16), v128.load(share, 16), weight);
      if (withBounds) {
        const frontSwing = swingOf(frontBefore, front, v128.load(classSums), v128.load(share));
        swings = addSquares(
          swings,
          frontSwing,
          swingOf(backBefore, back, v128.load(classSums, 16), v128.load(share, 16)),
        );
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

/**
 * Misclassification. A cut gains only if its sides answer with different classes, and then gains what those get right
 * beyond the node's own majority. Inside a bucket, the most is when each side has all the bucket's rows of its class.
 */
export function scanErrors(statistics: Statistics, histogram: Histogram): void {
  const running = statistics.running;
  const classWeights = statistics.classWeights;
  const classCount = statistics.classCount;
  const scale = statistics.weightScale;
  const majority = f64x2.splat(statistics.weight - statistics.cost);
  const zero = f64x2.splat(0);
  const isCoarse = histogram.shift > 0;
  const count = isCoarse ? histogram.bucketCount : histogram.edgeCount;
  let bestGain: f64 = 0;
  let bestBound: f64 = 0;
  clearVectors(running.address, statistics.sumBytes);
  for (let index = histogram.positions.address === 0 ? 0 : -1; index < count; index++) {
    const bucket = changetype<Span<f64>>(histogram.bucket(statistics, index));
    // The first lane is for the edge, and the second for the bound.
    let heaviestLeft = zero;
    let heaviestRight = zero;
    let correct = majority;
    for (let place = 0; place < classCount; place++) {
      const before = running[place];
      const after = before + bucket[place];
      const left = f64x2.splat(after);
      const right = f64x2.sub(f64x2.splat(classWeights[place] * scale), floatPair(after, before));
      running[place] = after;
      correct = f64x2.pmax(correct, f64x2.pmax(f64x2.add(left, heaviestRight), f64x2.add(right, heaviestLeft)));
      heaviestLeft = f64x2.pmax(heaviestLeft, left);
      heaviestRight = f64x2.pmax(heaviestRight, right);
    }
    if (index < 0) continue;
    const gains = f64x2.sub(correct, majority);
    histogram.gains[index] = firstFloat(gains);
    histogram.bounds[index] = secondFloat(gains);
    if (index < histogram.edgeCount) bestGain = larger(bestGain, firstFloat(gains));
    if (isCoarse && index > 0) bestBound = larger(bestBound, secondFloat(gains));
  }
  histogram.bestGain = bestGain;
  histogram.bestBound = larger(bestGain, bestBound);
}
