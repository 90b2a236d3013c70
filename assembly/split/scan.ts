// Scores the edges of a filled histogram under the node's criterion, and bounds the cuts that coarse buckets hide.

import { Off, On } from '../core/flag';
import { Scan, Statistics } from '../impurity/statistics';
import { Histogram } from './histogram';
import { strikeForbiddenCuts } from './limits';
import { strikeUnorderedCuts } from './monotonic';
import { scanErrors, scanGini } from './scan-classes';
import { scanEntropy } from './scan-entropy';
import { scanMoments, scanPoisson } from './scan-moments';

export function scoreEdges(statistics: Statistics, histogram: Histogram): void {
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
}

export function scanHistogram(statistics: Statistics, histogram: Histogram): void {
  scoreEdges(statistics, histogram);
  if (!statistics.hasTally) return;
  if (histogram.direction !== 0) strikeUnorderedCuts(statistics, histogram);
  strikeForbiddenCuts(statistics, histogram);
}
