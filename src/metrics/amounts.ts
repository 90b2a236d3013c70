// Metrics of predicted numbers.

import { finishSteps, type Steps } from '../core/steps.js';
import { foldSlices, inSlices } from '../data/slices.js';
import { sumWeights } from '../data/weights.js';
import type { Outcome } from './outcome.js';

export function mseOf({ actual, predicted, weights }: Outcome): number {
  let sum = 0;
  let total = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    const error = actual[row] - predicted[row];
    sum += weight * error * error;
    total += weight;
  }
  return sum / total;
}

export function maeOf({ actual, predicted, weights }: Outcome): number {
  let sum = 0;
  let total = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    sum += weight * Math.abs(actual[row] - predicted[row]);
    total += weight;
  }
  return sum / total;
}

function meanLoss(
  { actual, predicted, weights }: Outcome,
  lossOf: (actual: number, predicted: number) => number,
): number {
  let sum = 0;
  let total = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight > 0) sum += weight * lossOf(actual[row], predicted[row]);
    total += weight;
  }
  return sum / total;
}

export function pinballLossOf(outcome: Outcome, quantile = 0.5): number {
  return meanLoss(outcome, (actual, predicted) => (actual - predicted) * (quantile - Number(actual < predicted)));
}

/** NaN where a true or predicted value is impossible under the power. */
export function tweedieDevianceOf(outcome: Outcome, power = 1.5): number {
  if (power === 0) return mseOf(outcome);
  const integrate = (exponent: number, logRatio: number): number =>
    exponent === 0 ? logRatio : Math.expm1(exponent * logRatio) / exponent;
  return meanLoss(outcome, (actual, predicted) => {
    if (actual === 0) return power < 2 && predicted >= 0 ? (2 * predicted ** (2 - power)) / (2 - power) : NaN;
    if (actual < 0 || predicted <= 0) return NaN;
    const logRatio = Math.log(predicted / actual);
    return 2 * actual ** (2 - power) * (integrate(2 - power, logRatio) - integrate(1 - power, logRatio));
  });
}

/** Summed as offsets from a row that counts, so that the mean of a constant is exactly that constant. */
function* measureMean(values: Float64Array, weights: Float64Array | null): Steps<number> {
  const origin = values[weights ? weights.findIndex((weight) => weight > 0) : 0];
  const offsets = yield* foldSlices(values.length, (sum, start, end) => {
    for (let row = start; row < end; row++) sum += (weights ? weights[row] : 1) * (values[row] - origin);
    return sum;
  });
  return origin + offsets / (weights ? yield* sumWeights(weights) : values.length);
}

export const meanOf = (values: Float64Array, weights: Float64Array | null): number =>
  finishSteps(measureMean(values, weights));

/** With a constant target, 1 for exact predictions and otherwise 0. */
export function* measureR2({ actual, predicted, weights }: Outcome): Steps<number> {
  const mean = yield* measureMean(actual, weights);
  const sums = new Float64Array(2);
  yield* inSlices(actual.length, (start, end) => {
    let [residual, spread] = [sums[0], sums[1]];
    for (let row = start; row < end; row++) {
      const weight = weights ? weights[row] : 1;
      residual += weight * (actual[row] - predicted[row]) * (actual[row] - predicted[row]);
      spread += weight * (actual[row] - mean) * (actual[row] - mean);
    }
    [sums[0], sums[1]] = [residual, spread];
  });
  return r2From(sums[0], sums[1]);
}

export const r2Of = (outcome: Outcome): number => finishSteps(measureR2(outcome));

/** From the sums of the squared errors, and of the squared distances from the mean. */
export function r2From(residual: number, spread: number): number {
  return spread > 0 ? Math.max(1 - residual / spread, -Number.MAX_VALUE) : Number(residual === 0);
}
