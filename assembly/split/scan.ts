// Scores the edges of a filled histogram under the node's criterion, and bounds the cuts that coarse buckets hide.

import { Off, On } from '../core/flag';
import { firstFloat, larger, secondFloat } from '../core/lanes';
import { Scan, Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';
import { strikeUnorderedCuts } from './monotonic';
import { scanErrors, scanGini } from './scan-classes';
import { scanEntropy } from './scan-entropy';
import { scanMoments, scanPoisson } from './scan-moments';

/** Strikes out the edges that leave a side too small or all zero, and the buckets in which every cut would. */
function strikeForbiddenCuts(statistics: Statistics, histogram: Histogram): void {
  if (histogram.direction !== 0) strikeUnorderedCuts(statistics, histogram);
  const fewestRows = statistics.minimumLeafRows as f64;
  const allPositives = statistics.positiveRows as f64;
  const hasZeros = statistics.positiveRows < statistics.count;
  let bestGain = NO_GAIN;
  let bestBound = NO_GAIN;
  let tally = v128.load(histogram.below + statistics.sumBytes);
  let positives = load<f64>(histogram.below + statistics.sumBytes, 16);
  for (let index = 0; index < histogram.bucketCount; index++) {
    const before = tally;
    const positivesBefore = positives;
    const address = histogram.bucket(statistics, index) + statistics.sumBytes;
    tally = f64x2.add(tally, v128.load(address));
    positives += load<f64>(address, 16);
    const isAllowed =
      index < histogram.edgeCount &&
      statistics.allowsCut(firstFloat(tally), secondFloat(tally)) &&
      (!hasZeros || (positives > 0 && positives < allPositives));
    if (!isAllowed) histogram.gains[index] = NO_GAIN;
    bestGain = larger(bestGain, histogram.gains[index]);
    if (histogram.shift === 0 || index === 0) continue;
    const tooFewRows = min(firstFloat(tally), (statistics.count as f64) - firstFloat(before)) < fewestRows;
    const tooLight =
      max(0, min(secondFloat(tally), statistics.weight - secondFloat(before))) < statistics.minimumLeafWeight;
    const allZero = hasZeros && (positives === 0 || positivesBefore === allPositives);
    if (tooFewRows || tooLight || allZero) histogram.bounds[index] = NO_GAIN;
    bestBound = larger(bestBound, histogram.bounds[index]);
  }
  histogram.bestGain = bestGain;
  histogram.bestBound = larger(bestGain, bestBound);
}

export function scanHistogram(statistics: Statistics, histogram: Histogram): void {
  const isCoarse = histogram.shift > 0;

  if (statistics.scan === Scan.Moments) {
    if (isCoarse) scanMoments<On>(statistics, histogram);
    else scanMoments<Off>(statistics, histogram);
  } else if (statistics.scan === Scan.Gini) {
    if (isCoarse) scanGini<On>(statistics, histogram);
    else scanGini<Off>(statistics, histogram);
  } else if (statistics.scan === Scan.Poisson) scanPoisson(statistics, histogram, isCoarse);
  else if (statistics.scan === Scan.Entropy) scanEntropy(statistics, histogram);
  else scanErrors(statistics, histogram);
  if (statistics.hasTally) strikeForbiddenCuts(statistics, histogram);
}
