// The guess that a model of a quantile must beat. The mean would not do: any constant nearer the quantile beats it.

import { listIndexes } from '../core/arrays.js';
import type { Validation } from '../model/state.js';
import { pinballLossOf } from './amounts.js';
import type { Outcome } from './outcome.js';
import { averageTargets } from './several-targets.js';

function findQuantile({ actual, weights }: Outcome, quantile: number): number {
  if (!weights) return actual.toSorted()[Math.ceil(quantile * actual.length) - 1];
  let wanted = quantile * weights.reduce((total, weight) => total + weight);
  const rows = listIndexes(actual.length).sort((left, right) => actual[left] - actual[right]);
  let place = 0;
  while (place < rows.length - 1 && wanted > weights[rows[place]]) wanted -= weights[rows[place++]];
  return actual[rows[place]];
}

/** The pinball loss of giving every row the rows' own quantile, which is the least that any constant has. */
export function pinballBaseline(outcome: Outcome, quantile: number): number {
  return averageTargets(outcome.byTarget ?? [outcome], 'macro', (each) => {
    const predicted = new Float64Array(each.actual.length).fill(findQuantile(each, quantile));
    return pinballLossOf({ ...each, predicted }, quantile);
  });
}

/** Scores held-out rows by the pinball loss, since the R2 of a good quantile can be far below 0. */
export function describeQuantile(outcome: Outcome, quantile: number): Validation {
  const score = averageTargets(outcome.byTarget ?? [outcome], 'macro', (each) => pinballLossOf(each, quantile));
  return { scoring: 'pinballLoss', score, baseline: pinballBaseline(outcome, quantile), method: 'held-out' };
}
