// The commonest scores of plain numbers without weights, checked and summed in one pass. Each gives undefined for any
// other input, faulty input included, which is left to read-arrays.ts. The sums go in the same order as they do there.

import { LIMITS } from '../core/limits.js';
import { isList } from '../data/column.js';
import { r2From } from './amounts.js';

type List = ArrayLike<unknown>;

/** Labels from 0 to this are valid, whichever of them occur. */
const SMALL_LABELS = 0xff;
/** Under this sum of squares, true values and errors are both below half of the limit. */
const LARGEST_SUM = (LIMITS.magnitude / 2) ** 2;
/** An engine optimises a function that is called often sooner, and better, than one long loop. */
const BLOCK_ROWS = 2048;
const NO_SUMS = { residual: NaN, offsets: NaN };

function ofLists(score: (actual: List, predicted: List) => number) {
  return (actual: unknown, predicted: unknown, options: unknown): number | undefined => {
    if (options !== undefined || !isList(actual) || !isList(predicted)) return undefined;
    if (actual.length !== predicted.length || actual.length < 2 || actual.length > LIMITS.rows) return undefined;
    const value = score(actual, predicted);
    return Number.isNaN(value) ? undefined : value;
  };
}

function countEqual(actual: List, predicted: List): number {
  let count = 0;
  for (let row = 0; row < actual.length; row++) {
    const truth = actual[row];
    const guess = predicted[row];
    if (typeof truth !== 'number' || typeof guess !== 'number') return NaN;
    if ((truth & SMALL_LABELS) !== truth || (guess & SMALL_LABELS) !== guess) return NaN;
    // This adds 1 where they are equal, with no branch for the processor to guess.
    count += ((truth ^ guess) - 1) >>> 31;
  }
  return count;
}

/**
 * Adds an even number of rows to the sums of the squared or absolute errors, of the true values' squares, and of their
 * offsets from the first. Each turn takes two rows, since an engine's own checks on a turn cost as much as a row.
 */
function addErrors(
  actual: List,
  predicted: List,
  isAbsolute: boolean,
  sums: Float64Array,
  start: number,
  end: number,
): boolean {
  let errors = sums[0];
  let squares = sums[1];
  let offsets = sums[2];
  const origin = +(actual[0] as number);
  for (let row = start; row < end; row += 2) {
    const truth = actual[row];
    const next = actual[row + 1];
    const guess = predicted[row];
    const nextGuess = predicted[row + 1];
    if (typeof truth !== 'number' || typeof guess !== 'number') return false;
    if (typeof next !== 'number' || typeof nextGuess !== 'number') return false;
    const miss = Math.abs(truth - guess);
    const nextMiss = Math.abs(next - nextGuess);
    errors = errors + miss * (isAbsolute ? 1 : miss) + nextMiss * (isAbsolute ? 1 : nextMiss);
    squares += truth * truth + next * next;
    offsets = offsets + (truth - origin) + (next - origin);
  }
  sums[0] = errors;
  sums[1] = squares;
  sums[2] = offsets;
  return true;
}

function measureErrors(actual: List, predicted: List, isAbsolute = false): { residual: number; offsets: number } {
  const [origin, guess] = [actual[0], predicted[0]];
  if (typeof origin !== 'number' || typeof guess !== 'number') return NO_SUMS;
  const { length } = actual;
  // The first of an odd number of rows is added here.
  const first = length % 2;
  const miss = first * Math.abs(origin - guess);
  const sums = Float64Array.of(isAbsolute ? miss : miss * miss, origin * origin, 0);
  for (let start = first; start < length; start += BLOCK_ROWS)
    if (!addErrors(actual, predicted, isAbsolute, sums, start, Math.min(length, start + BLOCK_ROWS))) return NO_SUMS;
  const [errors, squares, offsets] = sums;
  return (isAbsolute ? errors * errors : errors) + squares < LARGEST_SUM ? { residual: errors, offsets } : NO_SUMS;
}

function sumSpread(actual: ArrayLike<number>, mean: number): number {
  const { length } = actual;
  const first = length % 2;
  let spread = first * (actual[0] - mean) * (actual[0] - mean);
  for (let row = first; row < length; row += 2) {
    const shift = actual[row] - mean;
    const next = actual[row + 1] - mean;
    spread = spread + shift * shift + next * next;
  }
  return spread;
}

const meanSquare = (actual: List, predicted: List): number => measureErrors(actual, predicted).residual / actual.length;

export const plainAccuracy = /* @__PURE__ */ ofLists(
  (actual, predicted) => countEqual(actual, predicted) / actual.length,
);
export const plainMse = /* @__PURE__ */ ofLists(meanSquare);
export const plainRmse = /* @__PURE__ */ ofLists((actual, predicted) => Math.sqrt(meanSquare(actual, predicted)));
export const plainMae = /* @__PURE__ */ ofLists(
  (actual, predicted) => measureErrors(actual, predicted, true).residual / actual.length,
);
export const plainR2 = /* @__PURE__ */ ofLists((actual, predicted) => {
  const { residual, offsets } = measureErrors(actual, predicted);
  const numbers = actual as ArrayLike<number>;
  return Number.isNaN(residual) ? NaN : r2From(residual, sumSpread(numbers, numbers[0] + offsets / numbers.length));
});
