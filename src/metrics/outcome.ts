import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Label } from '../core/settings.js';
import { finishSteps, type Steps } from '../core/steps.js';
import { takeValues } from '../data/column.js';
import type { Truth } from '../data/schema.js';
import { inSlices } from '../data/slices.js';

/** What a model said of some rows, beside the truth. Metrics trust it, and give NaN where they are undefined. */
export interface Outcome extends Omit<Truth, 'targets' | 'byTarget'> {
  /** Null for regression. Some classes may have no rows. */
  readonly classes: readonly Label[] | null;
  /** Numbers, or indexes into `classes`. */
  readonly actual: Float64Array;
  readonly predicted: Float64Array;
  /** Row after row, one for each class. */
  readonly probabilities: Float64Array | null;
  /** With several targets, the outcome of each. The other fields are then those of the first. */
  readonly byTarget?: readonly Outcome[];
}

/** Some rows of an outcome, without their probabilities and groups. */
export function* takeOutcome(
  { classes, actual, predicted, weights, events, byTarget }: Outcome,
  rows: Uint32Array,
): Steps<Outcome> {
  const taken: Outcome[] = [];
  for (const each of byTarget ?? []) taken.push(yield* takeOutcome(each, rows));
  if (byTarget) return { ...taken[0], byTarget: taken };
  return {
    classes,
    actual: yield* takeValues(actual, rows),
    predicted: yield* takeValues(predicted, rows),
    probabilities: null,
    weights: weights && (yield* takeValues(weights, rows)),
    events: events && (yield* takeValues(events, rows)),
  };
}

export function countClasses({ classes }: Outcome): number {
  return classes?.length ?? 0;
}

export function* measureSupport(outcome: Outcome): Steps<Float64Array> {
  const { actual, weights } = outcome;
  const totals = new Float64Array(countClasses(outcome));
  yield* inSlices(actual.length, (start, end) => {
    for (let row = start; row < end; row++) totals[actual[row] | 0] += weights ? weights[row] : 1;
  });
  return totals;
}

export const weighClasses = (outcome: Outcome): Float64Array => finishSteps(measureSupport(outcome));

export function allocateProbabilities(rowCount: number, classCount: number): Float64Array {
  if (rowCount * classCount <= LIMITS.probabilities) return new Float64Array(rowCount * classCount);
  const problem = `${rowCount} rows of ${classCount} classes are more than ${LIMITS.probabilities} probabilities.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} Score a sample of the rows.`);
}
