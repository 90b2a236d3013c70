import { max, mean, sum } from 'd3-array';
import type { Steps } from '../core/steps.js';
import type { Validation } from '../model/state.js';
import { measureR2 } from './amounts.js';
import { guessOutcome } from './baseline.js';
import { accuracyOf, measureAccuracy } from './labels.js';
import { measureSupport, type Outcome } from './outcome.js';
import { scoreTargets } from './several-targets.js';

/** Scores rows that the model did not learn from, beside the best single guess for those rows. */
export function* describeValidation(outcome: Outcome, method: Validation['method']): Steps<Validation> {
  const { classes, byTarget } = outcome;
  if (!classes) {
    const scores: number[] = [];
    for (const each of byTarget ?? [outcome]) scores.push(yield* measureR2(each));
    return { scoring: 'r2', score: mean(scores) ?? NaN, baseline: 0, method };
  }
  if (byTarget) {
    const baseline = scoreTargets(accuracyOf, guessOutcome(outcome));
    yield;
    return { scoring: 'accuracy', score: scoreTargets(accuracyOf, outcome), baseline, method };
  }
  const support = yield* measureSupport(outcome);
  const baseline = (max(support) as number) / sum(support);
  return { scoring: 'accuracy', score: yield* measureAccuracy(outcome), baseline, method };
}
