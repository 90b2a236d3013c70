// A free choice among many categories fits noise well enough to crowd out real features, so its gain is discounted.

import { Column } from '../columns/column';
import { larger } from '../core/lanes';
import { Statistics } from '../impurity/statistics';
import { Proposal } from './search';

/** A feature with no more than this has no discount. */
export const MANY_CATEGORIES = 32;

/** The share of the node's cost that lies along any one direction among the classes, at most. */
function shareOfOneDirection(statistics: Statistics): f64 {
  if (!statistics.countsClasses) return 1;
  let largest: f64 = 0;
  let spread: f64 = 0;
  for (let index = 0; index < statistics.classCount; index++) {
    const share = statistics.classShares[index];
    largest = larger(largest, share);
    spread += share * (1 - share);
  }
  return spread > 0 ? min(1, (largest * min(1, 2 * (1 - largest))) / spread) : 1;
}

/**
 * What a free choice among `count` categories gains on pure noise, beyond what one fixed cut does. Each category adds
 * one degree of freedom, and the cost that a split can remove is spread over one for each row.
 */
export function chanceGain(statistics: Statistics, column: Column, count: i32): f64 {
  if (column.categoryCount <= MANY_CATEGORIES) return 0;
  return (statistics.cost * shareOfOneDirection(statistics) * ((count - 2) as f64)) / ((statistics.count - 1) as f64);
}

export function verdictOf(gain: f64, discount: f64): Proposal {
  return gain < discount && discount > 0 ? Proposal.Weak : Proposal.Made;
}
