// Bounds need not be exact, so a counted node works them out in float32 and rounds them outwards.

import { backWords } from '../core/lanes';
import { Span } from '../core/span';

/** Covers the rounding of a few operations. */
export const SLACK: f32 = 1 / 1048576;

/** What the first four bounds are multiplied by. The first bucket holds one code and hides nothing. */
export function firstScales(scale: f32): v128 {
  return f32x4.replace_lane(f32x4.splat(scale), 0, 0);
}

export function storeBounds(bounds: Span<f64>, index: i32, four: v128): void {
  bounds.setVector(index, f64x2.promote_low_f32x4(four));
  bounds.setVector(index + 2, f64x2.promote_low_f32x4(backWords(four)));
}
