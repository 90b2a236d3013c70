// Gains in a 16-bit node of two classes. A cut gains its imbalance squared, over the weights of its sides and of the
// node. The imbalance is the left side's count of each class times the node's count of the other, one less the other.

import {
  alternateHalves,
  backWords,
  firstFloat,
  highestFloat,
  highestSingle,
  larger,
  spreadLastWord,
  spreadWordSum,
} from '../../core/lanes';
import { Span } from '../../core/span';
import { Statistics } from '../../impurity/statistics';
import { Histogram } from '../histogram';
import { sidesOfFour } from '../sides';
import { firstScales, SLACK, storeBounds } from './bounds';
import { runningSums } from './histogram';

/** The dot product of these factors with a word of counts is the imbalance of those counts. */
function imbalanceFactors(statistics: Statistics): v128 {
  return i32x4.splat(((statistics.classCounts[0] as i32) << 16) | (-(statistics.classCounts[1] as i32) & 0xffff));
}

/** Multiplies the weight on the left of each cut by the weight on its right. */
function productsOf(sums: v128, total: v128): v128 {
  const left = i32x4.extadd_pairwise_i16x8_s(sums);
  return i32x4.dot_i16x8_s(left, i32x4.sub(total, left));
}

/** Gives the gains of the first two cuts. A cut with an empty side gives NaN. */
function gainsOf(imbalances: v128, products: v128, perWeight: v128): v128 {
  const floats = f64x2.convert_low_i32x4_s(imbalances);
  return f64x2.mul(f64x2.div(f64x2.mul(floats, floats), f64x2.convert_low_i32x4_s(products)), perWeight);
}

/** Gives the gain of the cut that has the first word of `sums` on one side. */
function gainOf(statistics: Statistics, sums: v128): f64 {
  const imbalances = i32x4.dot_i16x8_s(sums, imbalanceFactors(statistics));
  const products = productsOf(sums, i32x4.splat(statistics.integerWeight));
  return firstFloat(gainsOf(imbalances, products, f64x2.splat(statistics.perWeight)));
}

export function scoreTwoClasses(statistics: Statistics, histogram: Histogram): void {
  const factors = imbalanceFactors(statistics);
  const total = i32x4.splat(statistics.integerWeight);
  const perWeight = f64x2.splat(statistics.perWeight);
  let best = f64x2.splat(0);
  let sums = i32x4.splat(0);
  let bucket = histogram.below;
  let gain = histogram.gains.address;
  const end = bucket + (histogram.edgeCount << 2);
  do {
    sums = runningSums(v128.load(bucket, 16), spreadLastWord(sums));
    const imbalances = i32x4.dot_i16x8_s(sums, factors);
    const products = productsOf(sums, total);
    const frontGains = gainsOf(imbalances, products, perWeight);
    const backGains = gainsOf(backWords(imbalances), backWords(products), perWeight);
    v128.store(gain, frontGains);
    v128.store(gain, backGains, 16);
    best = f64x2.pmax(f64x2.pmax(best, frontGains), backGains);
    bucket += 16;
    gain += 32;
  } while (bucket < end);
  histogram.bestGain = highestFloat(best);
  histogram.bestBound = highestFloat(best);
}

/** Gives four gains in float32, each multiplied by the node's weight. */
export function roughGains(sums: v128, factors: v128, total: v128): v128 {
  const imbalances = f32x4.convert_i32x4_s(i32x4.dot_i16x8_s(sums, factors));
  const left = f32x4.convert_i32x4_s(i32x4.extadd_pairwise_i16x8_s(sums));
  return f32x4.div(f32x4.mul(imbalances, imbalances), f32x4.mul(left, f32x4.sub(total, left)));
}

/**
 * The gain is convex in the counts, so inside a bucket it is highest with all of one class left and none of the other.
 */
export function boundTwoClasses(statistics: Statistics, histogram: Histogram): void {
  const factors = imbalanceFactors(statistics);
  const total = f32x4.splat(statistics.weight as f32);
  const perWeight = statistics.perWeight as f32;
  const zero = f32x4.splat(0);
  const bounds = histogram.bounds;
  let scales = firstScales(perWeight * (1 + SLACK));
  let bestGain = zero;
  let bestBound = zero;
  let sums = zero;
  for (
    let index = 0, count = histogram.bucketCount, bucket = histogram.below;
    index < count;
    index += 4, bucket += 16
  ) {
    const counts = v128.load(bucket, 16);
    sums = runningSums(counts, spreadLastWord(sums));
    v128.store(bucket, sums, 16);
    const before = i32x4.sub(sums, counts);
    const gains = f32x4.pmax(zero, roughGains(sums, factors, total));
    const firstClassFirst = roughGains(alternateHalves(sums, before), factors, total);
    const secondClassFirst = roughGains(alternateHalves(before, sums), factors, total);
    const bound = f32x4.mul(f32x4.pmax(f32x4.pmax(gains, firstClassFirst), secondClassFirst), scales);
    storeBounds(bounds, index, bound);
    bestGain = f32x4.pmax(bestGain, gains);
    bestBound = f32x4.pmax(bestBound, bound);
    scales = spreadLastWord(scales);
  }
  histogram.gains[0] = gainOf(statistics, v128.load(histogram.below, 16));
  histogram.bestGain = highestSingle(bestGain) * perWeight * (1 - SLACK);
  histogram.bestBound = larger(highestSingle(bestBound), histogram.gains[0]);
}

export function gainBetweenTwoClasses<Cell>(statistics: Statistics, cells: Span<Cell>, cut: Cell): f64 {
  const cuts = v128.splat<Cell>(cut);
  let sums = i32x4.splat(0);
  let word = statistics.words.address;
  let cell = cells.address;
  const end = cells.addressOf(statistics.count);
  do {
    sums = i32x4.add(sums, v128.and(v128.load(word), sidesOfFour<Cell>(cell, cuts)));
    cell += 4 * sizeof<Cell>();
    word += 16;
  } while (cell < end);
  return gainOf(statistics, spreadWordSum(sums));
}
