// Scores of several targets, from the outcome of each. The averages are scikit-learn's.

import { mean, sum } from 'd3-array';
import type { Focus } from './averaging.js';
import { accuracyOf, RATIOS, tallyClasses } from './labels.js';
import { type Outcome, weighClasses } from './outcome.js';

/** The positive class of several labels, which their scores are of. */
export const SECOND_CLASS = 1;

/** The share of rows whose labels are all right. */
function subsetAccuracyOf(outcomes: readonly Outcome[]): number {
  const [{ actual, weights }] = outcomes;
  const isRight = new Uint8Array(actual.length).fill(1);
  for (const each of outcomes) {
    for (let row = 0; row < isRight.length; row++) isRight[row] &= Number(each.actual[row] === each.predicted[row]);
  }
  return weights ? sum(weights, (weight, row) => weight * isRight[row]) / sum(weights) : sum(isRight) / isRight.length;
}

/** A ratio of the counts of all labels together. */
export function pooledRatioOf(name: keyof typeof RATIOS, outcomes: readonly Outcome[]): number {
  const tallies = outcomes.map(tallyClasses);
  const [correct, actual, predicted] = (['correct', 'actual', 'predicted'] as const).map((part) =>
    sum(tallies, (tally) => tally[part][SECOND_CLASS]),
  );
  return RATIOS[name](correct, actual, predicted);
}

/** The mean over the targets whose score is defined: each once, or under 'weighted' by its rows of the second class. */
export function averageTargets(outcomes: readonly Outcome[], focus: Focus, score: (each: Outcome) => number): number {
  const scores = outcomes.map(score);
  if (focus !== 'weighted') return mean(scores) ?? NaN;
  const supports = outcomes.map((each, target) =>
    Number.isNaN(scores[target]) ? 0 : weighClasses(each)[SECOND_CLASS],
  );
  return sum(supports, (support, target) => support * scores[target]) / sum(supports);
}

/** Scores one target or several, by a metric of one. */
export function scoreTargets(
  score: (outcome: Outcome, focus: Focus, parameter?: number) => number,
  outcome: Outcome,
  focus: Focus = 'macro',
  parameter?: number,
): number {
  const { byTarget } = outcome;
  if (!byTarget) return score(outcome, focus, parameter);
  if (score === accuracyOf) return subsetAccuracyOf(byTarget);
  return averageTargets(byTarget, focus, (each) => score(each, SECOND_CLASS, parameter));
}
