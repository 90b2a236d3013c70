// Missing values take part in a search as one more code, just below or just above the known ones. Nothing after this
// step needs to know about them.

import { lowestWord } from '../core/lanes';
import { Codes } from './gather';

/** Gives the missing values their code. `codes` must hold both missing and known ones. */
export function placeMissing(codes: Codes, below: bool): void {
  const items = codes.items;
  const count = codes.count;
  const one = i32x4.splat(1);
  // Taking one away wraps the missing code, 0, round to the top.
  let lowest = i32x4.splat(-1);
  for (let index = 0; index < count; index += 4) lowest = i32x4.min_u(lowest, i32x4.sub(items.vector(index), one));
  const belowKnown = lowestWord(lowest);
  codes.lowest = below ? belowKnown : belowKnown + 1;
  if (!below) codes.highest += 1;
  const place = i32x4.splat(below ? belowKnown : codes.highest);
  for (let index = 0; index < count; index += 4) {
    const four = items.vector(index);
    items.setVector(index, v128.or(four, v128.and(place, i32x4.eq(four, i32x4.splat(0)))));
  }
}
