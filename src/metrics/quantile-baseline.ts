// The guess that a model of a quantile must beat. The mean would not do: any constant nearer the quantile beats it.

import type { Settings } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import { inSlices } from '../data/slices.js';
import { orderByValue } from '../data/sort-rows.js';
import { sumWeights } from '../data/weights.js';
import type { Validation } from '../model/state.js';
import { pinballLossOf } from './amounts.js';
import type { Outcome } from './outcome.js';
import { averageTargets } from './several-targets.js';

function* findQuantile({ actual, weights }: Outcome, quantile: number): Steps<number> {
  const rows = yield* orderByValue(actual);
  if (!weights) return actual[rows[Math.ceil(quantile * actual.length) - 1]];
  let wanted = quantile * (yield* sumWeights(weights));
  let place = 0;
  yield* inSlices(rows.length - 1, (_, end) => {
    while (place < end && wanted > weights[rows[place]]) wanted -= weights[rows[place++]];
  });
  return actual[rows[place]];
}

/** The pinball loss of giving every row the rows' own quantile, which is the least that any constant has. */
function* pinballBaseline(outcome: Outcome, quantile: number): Steps<number> {
  const guesses: Outcome[] = [];
  for (const each of outcome.byTarget ?? [outcome]) {
    guesses.push({
      ...each,
      predicted: new Float64Array(each.actual.length).fill(yield* findQuantile(each, quantile)),
    });
  }
  return averageTargets(guesses, 'macro', (each) => pinballLossOf(each, quantile));
}

/** Under the quantile loss, the score of guessing that takes the place of the mean's. */
export function* guessQuantile(outcome: Outcome, { loss, quantile }: Partial<Settings>): Steps<Record<string, number>> {
  return loss === 'quantile' ? { pinballLoss: yield* pinballBaseline(outcome, quantile ?? 0.5) } : {};
}

/** Scores held-out rows by the pinball loss, since the R2 of a good quantile can be far below 0. */
export function* describeQuantile(outcome: Outcome, quantile: number): Steps<Validation> {
  const score = averageTargets(outcome.byTarget ?? [outcome], 'macro', (each) => pinballLossOf(each, quantile));
  return { scoring: 'pinballLoss', score, baseline: yield* pinballBaseline(outcome, quantile), method: 'held-out' };
}
