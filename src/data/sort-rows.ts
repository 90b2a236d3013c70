// A merge sort, since the engine's own cannot pause.

import { listIndexes } from '../core/arrays.js';
import type { Steps } from '../core/steps.js';
import { takeValues } from './column.js';
import type { NumberArray } from './schema.js';
import { inSlices, TEXT_COST } from './slices.js';

/** Sorts the rows from 0 to `length` less 1. Rows of which neither is before the other keep their order. */
export function* sortRows(length: number, isBefore: (row: number, other: number) => boolean): Steps<Uint32Array> {
  let [order, merged] = [listIndexes(length), new Uint32Array(length)];
  let [width, left, middle, right, stop] = [1, 0, 0, 0, 0];
  const merge = (start: number, end: number): void => {
    for (let place = start; place < end; place++) {
      if (place === stop) {
        left = place;
        right = middle = Math.min(length, place + width);
        stop = Math.min(length, middle + width);
      }
      const takesRight = left === middle || (right < stop && isBefore(order[right], order[left]));
      merged[place] = order[takesRight ? right++ : left++];
    }
  };
  for (; width < length; width *= 2) {
    stop = 0;
    yield* inSlices(length, merge, TEXT_COST);
    [order, merged] = [merged, order];
  }
  return order;
}

/** From the lowest value up. None may be NaN. */
export function orderByValue(values: NumberArray): Steps<Uint32Array> {
  return sortRows(values.length, (row, other) => values[row] < values[other]);
}

export function* sortValues(values: NumberArray): Steps<NumberArray> {
  return yield* takeValues(values, yield* orderByValue(values));
}
