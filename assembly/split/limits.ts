// Strikes out the cuts that leave a side too few rows, too little weight or, under Poisson, only zeros.

import { firstFloat, floatPair, highestFloat, larger, secondFloat } from '../core/lanes';
import { Span } from '../core/span';
import { Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';

function allowsTally(statistics: Statistics, tally: v128, positives: f64): bool {
  return (
    statistics.allowsSide(firstFloat(tally), secondFloat(tally)) &&
    (positives > 0 || statistics.positiveRows === statistics.count)
  );
}

/** Counts the buckets that a side must take, from one end, before it has enough rows, weight and targets above zero. */
function bucketsToFill(statistics: Statistics, first: usize, step: isize, most: i32, tally: v128, positives: f64): i32 {
  let count = 0;
  for (let address = first; count < most && !allowsTally(statistics, tally, positives); address += step) {
    tally = f64x2.add(tally, v128.load(address));
    positives += load<f64>(address, 16);
    count++;
  }
  return count;
}

function strike(values: Span<f64>, start: i32, end: i32): void {
  for (let index = start; index < end; index++) values[index] = NO_GAIN;
}

function highestOf(values: Span<f64>, start: i32, end: i32): f64 {
  let highest = f64x2.splat(NO_GAIN);
  values.setVector(end, highest);
  for (let index = start; index < end; index += 2) highest = f64x2.pmax(highest, values.vector(index));
  return highestFloat(highest);
}

/** The forbidden edges lie at the two ends, and so do the buckets in which every cut is forbidden. */
export function strikeForbiddenCuts(statistics: Statistics, histogram: Histogram): void {
  const bucketBytes = statistics.bucketBytes;
  const bucketCount = histogram.bucketCount;
  const below = histogram.below + statistics.sumBytes;
  const last = below + bucketCount * bucketBytes;
  let above = f64x2.splat(0);
  let positivesAbove: f64 = 0;
  if (histogram.edgeCount === bucketCount) {
    above = floatPair(statistics.count, statistics.weight);
    positivesAbove = statistics.positiveRows;
    for (let address = below; address <= last; address += bucketBytes) {
      above = f64x2.sub(above, v128.load(address));
      positivesAbove -= load<f64>(address, 16);
    }
  }
  const start = max(
    0,
    bucketsToFill(
      statistics,
      below + bucketBytes,
      bucketBytes,
      bucketCount + 1,
      v128.load(below),
      load<f64>(below, 16),
    ) - 1,
  );
  const end =
    bucketCount - bucketsToFill(statistics, last, -(bucketBytes as isize), bucketCount + 1, above, positivesAbove);
  strike(histogram.gains, 0, start);
  strike(histogram.gains, max(end, 0), bucketCount);
  histogram.bestGain = highestOf(histogram.gains, start, max(end, 0));
  histogram.bestBound = histogram.bestGain;
  if (histogram.shift === 0) return;
  strike(histogram.bounds, 0, start);
  strike(histogram.bounds, end + 1, bucketCount);
  histogram.bestBound = larger(
    histogram.bestGain,
    highestOf(histogram.bounds, max(start, 1), min(end + 1, bucketCount)),
  );
}

/** For buckets that take rows away as well as add them, so that any edge may be forbidden. */
export function strikeForbiddenEdges(statistics: Statistics, histogram: Histogram): void {
  const all = floatPair(statistics.count, statistics.weight);
  let tally = f64x2.splat(0);
  let positives: f64 = 0;
  for (let edge = 0; edge < histogram.edgeCount; edge++) {
    const address = histogram.bucket(statistics, edge) + statistics.sumBytes;
    tally = f64x2.add(tally, v128.load(address));
    positives += load<f64>(address, 16);
    if (
      !allowsTally(statistics, tally, positives) ||
      !allowsTally(statistics, f64x2.sub(all, tally), statistics.positiveRows - positives)
    )
      histogram.gains[edge] = NO_GAIN;
  }
  histogram.bestGain = highestOf(histogram.gains, 0, histogram.edgeCount);
}
