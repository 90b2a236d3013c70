import { Span } from '../core/span';

export const MISSING_BIN = 0;

/** Bins count from 1. `edges` ascend: each bin's highest value, ending in infinity, or its category's code. */
export function binOfValue(edges: Span<f64>, count: i32, isCategorical: i32, value: f64): i32 {
  let place = 0;
  for (let length = count; length > 1; length -= length >> 1) {
    place += (length >> 1) & -i32(edges[place + (length >> 1) - 1] < value);
  }
  const isKnown = isCategorical ? count > 0 && edges[place] === value : !isNaN<f64>(value);
  return isKnown ? place + 1 : MISSING_BIN;
}
