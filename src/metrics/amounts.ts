// Metrics of predicted numbers.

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

/** Summed as offsets from a row that counts, so that the mean of a constant is exactly that constant. */
function meanOf(values: Float64Array, weights: Float64Array | null): number {
  const origin = values[weights ? weights.findIndex((weight) => weight > 0) : 0];
  let sum = 0;
  let total = 0;
  for (let row = 0; row < values.length; row++) {
    const weight = weights ? weights[row] : 1;
    sum += weight * (values[row] - origin);
    total += weight;
  }
  return origin + sum / total;
}

/** With a constant target, 1 for exact predictions and otherwise 0. */
export function r2Of({ actual, predicted, weights }: Outcome): number {
  const mean = meanOf(actual, weights);
  let residual = 0;
  let spread = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    residual += weight * (actual[row] - predicted[row]) * (actual[row] - predicted[row]);
    spread += weight * (actual[row] - mean) * (actual[row] - mean);
  }
  return spread > 0 ? Math.max(1 - residual / spread, -Number.MAX_VALUE) : Number(residual === 0);
}
