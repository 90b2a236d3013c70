// Passes over the weights of all rows. The arrays' own `reduce`, `some` and `map` would box every number, in one step.

import type { Steps } from '../core/steps.js';
import { foldSlices, inSlices } from './slices.js';

export function sumWeights(weights: Float64Array): Steps<number> {
  return foldSlices(weights.length, (total, start, end) => {
    for (let row = start; row < end; row++) total += weights[row];
    return total;
  });
}

export function* divideValues(values: Float64Array, divisor: number): Steps<Float64Array> {
  const divided = new Float64Array(values.length);
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; row < end; row++) divided[row] = values[row] / divisor;
  });
  return divided;
}

/** How many weights are not `usual`. */
export function countOtherWeights(weights: Float64Array, usual: number): Steps<number> {
  return foldSlices(weights.length, (count, start, end) => {
    for (let row = start; row < end; row++) if (weights[row] !== usual) count++;
    return count;
  });
}
