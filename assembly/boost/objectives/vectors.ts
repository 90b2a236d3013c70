// Arithmetic on four rows at a time in float32.
//
// V8 lifts constants out of a loop only from code that every pass runs, so the objectives' loops are `do` loops.

import { Span } from '../../core/span';

export function narrow(front: v128, back: v128): v128 {
  return v128.shuffle<u64>(f32x4.demote_f64x2_zero(front), f32x4.demote_f64x2_zero(back), 0, 2);
}

export function loadFour(floats: Span<f64>, row: i32): v128 {
  return narrow(floats.vector(row), floats.vector(row + 2));
}

/** The values are scaled in float64, since they may lie outside the range of float32. */
export function loadScaled(floats: Span<f64>, row: i32, scale: v128): v128 {
  return narrow(f64x2.mul(floats.vector(row), scale), f64x2.mul(floats.vector(row + 2), scale));
}

/** The difference is taken in float64, since it may be tiny beside the values. */
export function loadDifferences(left: Span<f64>, right: Span<f64>, row: i32, scale: v128): v128 {
  const front = f64x2.sub(left.vector(row), right.vector(row));
  return narrow(f64x2.mul(front, scale), f64x2.mul(f64x2.sub(left.vector(row + 2), right.vector(row + 2)), scale));
}

export function sumLanes(floats: v128): f32 {
  const pairs = f32x4.add(floats, v128.shuffle<u64>(floats, floats, 1, 0));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function clampFour(values: v128, lowest: v128, highest: v128): v128 {
  return f32x4.pmin(f32x4.pmax(values, lowest), highest);
}

function multiplyAdd(left: v128, right: v128, addend: f32): v128 {
  return f32x4.add(f32x4.mul(left, right), f32x4.splat(addend));
}

/** A whole power of two, times a Taylor series for the rest. Powers are held within 40, far from any overflow. */
export function exponential(powers: v128): v128 {
  const held = clampFour(powers, f32x4.splat(-40), f32x4.splat(40));
  // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits.
  const shifted = multiplyAdd(held, f32x4.splat(Mathf.LOG2E), 12582912);
  const rest = f32x4.sub(held, f32x4.mul(f32x4.sub(shifted, f32x4.splat(12582912)), f32x4.splat(Mathf.LN2)));
  // The terms are taken in pairs, since a loop can overlap only so much of one long chain of products.
  const square = f32x4.mul(rest, rest);
  const last = multiplyAdd(rest, f32x4.splat(1.0 / 120), 1.0 / 24);
  const middle = multiplyAdd(rest, f32x4.splat(1.0 / 6), 0.5);
  const first = f32x4.add(f32x4.add(rest, f32x4.splat(1)), f32x4.mul(middle, square));
  const sum = f32x4.add(first, f32x4.mul(last, f32x4.mul(square, square)));
  return i32x4.add(sum, i32x4.shl(shifted, 23));
}
