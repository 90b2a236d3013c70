import { max, sum } from 'd3-array';
import type { Validation } from '../model/state.js';
import { r2Of } from './amounts.js';
import { guessOutcome } from './baseline.js';
import { accuracyOf } from './labels.js';
import { concordanceOf, ndcgOf } from './orders.js';
import { type Outcome, weighClasses } from './outcome.js';
import { scoreTargets } from './several-targets.js';

/** Scores rows that the model did not learn from, beside the best single guess for those rows. */
export function describeValidation(outcome: Outcome, method: Validation['method']): Validation {
  if (!outcome.classes) return { scoring: 'r2', score: scoreTargets(r2Of, outcome), baseline: 0, method };
  const support = weighClasses(outcome);
  const baseline = outcome.byTarget
    ? scoreTargets(accuracyOf, guessOutcome(outcome))
    : (max(support) as number) / sum(support);
  return { scoring: 'accuracy', score: scoreTargets(accuracyOf, outcome), baseline, method };
}

/** Scores the unseen rows of a ranking or a survival, beside one score for all rows. Null if no order can be judged. */
export function describeOrder(outcome: Outcome, method: Validation['method'] = 'held-out'): Validation | null {
  const scoreOf = outcome.events ? concordanceOf : ndcgOf;
  // Rounding keeps an engine's last bit of `Math.log2` out of the model.
  const score = Math.fround(scoreOf(outcome));
  const guesses = { ...outcome, predicted: new Float64Array(outcome.actual.length) };
  const baseline = outcome.events ? 0.5 : Math.fround(ndcgOf(guesses));
  const scoring = outcome.events ? 'concordanceIndex' : 'ndcg';
  return Number.isNaN(score) ? null : { scoring, score, baseline, method };
}
