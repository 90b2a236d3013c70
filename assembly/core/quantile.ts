// A weighted quantile by quickselect: only the side of each pivot that holds it is looked at again.

import { firstFloat, secondFloat } from './lanes';
import { randomAt, toIndex } from './random';
import { Span } from './span';

/** Moves the pairs with a value below `pivot`, or up to it, to the front. Returns their weight and where they end. */
function moveLowToFront(pairs: Span<v128>, start: i32, end: i32, pivot: f64, takesEqual: bool): v128 {
  let weight: f64 = 0;
  for (let index = start; index < end; index++) {
    const pair = pairs[index];
    const isLow = i32(firstFloat(pair) < pivot) | (i32(firstFloat(pair) === pivot) & i32(takesEqual));
    pairs[index] = pairs[start];
    pairs[start] = pair;
    weight += secondFloat(pair) * isLow;
    start += isLow;
  }
  return f64x2(weight, start as f64);
}

/** The lowest value that has `share` of the weight at or below it, among (value, weight) pairs, which it reorders. */
export function findQuantile(pairs: Span<v128>, count: i32, share: f64): f64 {
  let wanted: f64 = 0;
  for (let index = 0; index < count; index++) wanted += secondFloat(pairs[index]);
  wanted *= share;
  let pivot: f64 = 0;
  for (let start = 0, end = count, step = 0; start < end; step++) {
    pivot = firstFloat(pairs[start + toIndex(randomAt(0, step), end - start)]);
    let low = moveLowToFront(pairs, start, end, pivot, false);
    if (firstFloat(low) >= wanted && wanted > 0) {
      end = secondFloat(low) as i32;
      continue;
    }
    // With nothing below the pivot, only taking its equals makes progress.
    if ((secondFloat(low) as i32) === start) low = moveLowToFront(pairs, start, end, pivot, true);
    if (firstFloat(low) >= wanted) break;
    wanted -= firstFloat(low);
    start = secondFloat(low) as i32;
  }
  return pivot;
}
