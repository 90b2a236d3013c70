// Absolute error. The root's rows are in order of target and partitions are stable, so every node's rows are too.

import { Criterion } from './criterion';
import { regressionImpurity } from './moments';
import { Scan, Statistics, setCost } from './statistics';

/** Replaces the mean in `center` by the weighted median. */
export function findMedian(statistics: Statistics): void {
  const samples = statistics.samples;
  const half = statistics.totalWeight / 2;
  const rounding = half * 1e-14;
  const last = statistics.count - 1;
  let index = 0;
  let reached = samples[0].weight;
  while (index < last && reached < half - rounding) reached += samples[++index].weight;
  const median = samples[index].target;
  const halvesExactly = index < last && reached <= half + rounding;
  statistics.center = halvesExactly ? median + (samples[index + 1].target - median) / 2 : median;
}

/** Follows `prepareMoments`, whose payloads still serve to order categories. */
export function prepareMedian(statistics: Statistics): void {
  findMedian(statistics);
  statistics.scan = Scan.Absolute;
  statistics.gainUnit = 1 / statistics.weightScale / statistics.targetScale;
  setCost(
    statistics,
    regressionImpurity(statistics, Criterion.AbsoluteError) * statistics.targetScale * statistics.weight,
  );
}
