// Metrics of predicted classes.

import { finishSteps, type Steps } from '../core/steps.js';
import { foldSlices } from '../data/slices.js';
import { sumWeights } from '../data/weights.js';
import { averageClasses, type Focus } from './averaging.js';
import { countClasses, type Outcome } from './outcome.js';

/** Weights of rows, by class. */
export interface Tally {
  readonly correct: Float64Array;
  readonly actual: Float64Array;
  readonly predicted: Float64Array;
}

export type Ratio = (correct: number, actual: number, predicted: number) => number;

const shareOf = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

export const RATIOS: Readonly<Record<'precision' | 'recall' | 'f1', Ratio>> = {
  precision: (correct, _, predicted) => shareOf(correct, predicted),
  recall: (correct, actual) => shareOf(correct, actual),
  f1: (correct, actual, predicted) => shareOf(2 * correct, actual + predicted),
};

export function* measureAccuracy({ actual, predicted, weights }: Outcome): Steps<number> {
  const correct = yield* foldSlices(actual.length, (total, start, end) => {
    for (let row = start; row < end; row++)
      total += (weights ? weights[row] : 1) * Number(actual[row] === predicted[row]);
    return total;
  });
  return correct / (weights ? yield* sumWeights(weights) : actual.length);
}

export const accuracyOf = (outcome: Outcome): number => finishSteps(measureAccuracy(outcome));

export function tallyClasses(outcome: Outcome): Tally {
  const { actual, predicted, weights } = outcome;
  const zeros = (): Float64Array => new Float64Array(countClasses(outcome));
  const tally = { correct: zeros(), actual: zeros(), predicted: zeros() };
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    const truth = actual[row] | 0;
    const guess = predicted[row] | 0;
    tally.actual[truth] += weight;
    tally.predicted[guess] += weight;
    if (truth === guess) tally.correct[truth] += weight;
  }
  return tally;
}

/** The mean recall of the classes that have rows. */
export function balancedAccuracyOf(outcome: Outcome): number {
  const { correct, actual } = tallyClasses(outcome);
  const hasRows = (index: number): boolean => actual[index] > 0;
  return averageClasses(actual, 'macro', hasRows, (index) => correct[index] / actual[index]);
}

/** An average leaves out classes that are neither true of a row nor predicted for one. */
export function ratioOf(ratio: Ratio, outcome: Outcome, focus: Focus): number {
  // Pooled over the classes, each wrong row is one false positive and one false negative.
  if (focus === 'micro') return accuracyOf(outcome);
  const { correct, actual, predicted } = tallyClasses(outcome);
  const ofClass = (index: number): number => ratio(correct[index], actual[index], predicted[index]);
  if (typeof focus === 'number') return ofClass(focus);
  return averageClasses(actual, focus, (index) => actual[index] + predicted[index] > 0, ofClass);
}

/** Rows are true classes, and columns predicted ones. */
export function confusionOf(outcome: Outcome): number[][] {
  const { actual, predicted, weights } = outcome;
  const length = countClasses(outcome);
  const confusion = Array.from({ length }, () => new Array<number>(length).fill(0));
  for (let row = 0; row < actual.length; row++)
    confusion[actual[row] | 0][predicted[row] | 0] += weights ? weights[row] : 1;
  return confusion;
}
