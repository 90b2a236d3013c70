// Sends a counted node to the scan for its number of classes.

import { Off, On } from '../core/flag';
import { Span } from '../core/span';
import { Statistics } from '../impurity/statistics';
import { Histogram } from '../split/histogram';
import { Search } from '../split/search';
import { gainAmongManyClasses, scanManyClasses } from './many-classes';
import { boundTwoClasses, gainBetweenTwoClasses, scoreTwoClasses } from './two-classes';

/** As `scanHistogram`. Coarse planes are left holding running sums, and the gain of only their first edge. */
export function scanPlanes(statistics: Statistics, histogram: Histogram): void {
  if (statistics.classCount === 2) {
    if (histogram.shift > 0) boundTwoClasses(statistics, histogram);
    else scoreTwoClasses(statistics, histogram);
  } else if (histogram.shift > 0) scanManyClasses<On>(statistics, histogram);
  else scanManyClasses<Off>(statistics, histogram);
}

/** As `gainOfCut`. */
export function gainOfCountedCut<Cell>(search: Search, cells: Span<Cell>, cut: Cell): f64 {
  const statistics = search.statistics;
  return statistics.classCount === 2
    ? gainBetweenTwoClasses<Cell>(statistics, cells, cut)
    : gainAmongManyClasses<Cell>(statistics, cells, cut, changetype<Span<u32>>(search.runningSums));
}
