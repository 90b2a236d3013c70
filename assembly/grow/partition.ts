// Deals a node's rows out to its children, in place and keeping their order.

import { Codes } from '../columns/gather';
import { storeChosen } from '../core/compress';
import { highestWord, lowestWord } from '../core/lanes';
import { Span } from '../core/span';
import { Bud, Grower } from './grower';

/**
 * Moves the rows whose codes are up to `cut` before the others. It also narrows the range of `codes` to the two that
 * lie nearest on either side. It may write to the three places after the node's rows.
 */
export function dealRows(grower: Grower, bud: Bud, codes: Codes, cut: u32): void {
  const shuffles = grower.search.shuffles;
  const cuts = i32x4.splat(cut);
  const rows = grower.rows.addressOf(bud.start);
  const end = rows + (bud.count << 2);
  // The slots are no longer needed, so the right side waits there.
  const waiting = grower.search.statistics.slots.address;
  let below = i32x4.splat(0);
  let above = i32x4.splat(-1);
  let left = rows;
  let right = waiting;
  let code = codes.items.address;
  let row = rows;
  const inRange = i32x4.splat(bud.count);
  let places = i32x4(0, 1, 2, 3);
  do {
    const four = v128.load(code);
    const goesLeft = i32x4.le_u(four, cuts);
    // The copies of a row that pad the last vector are sent right, where they fall past the end.
    const choice = i32x4.bitmask(v128.and(goesLeft, i32x4.gt_s(inRange, places)));
    const fourRows = v128.load(row);
    below = i32x4.max_u(below, v128.and(four, goesLeft));
    above = i32x4.min_u(above, v128.or(four, goesLeft));
    left = storeChosen(left, fourRows, choice, shuffles);
    right = storeChosen(right, fourRows, choice ^ 15, shuffles);
    places = i32x4.add(places, i32x4.splat(4));
    code += 16;
    row += 16;
  } while (row < end);
  bud.leftCount = ((left - rows) >> 2) as i32;
  for (right = waiting; left < end; left += 16, right += 16) v128.store(left, v128.load(right));
  codes.lowest = highestWord(below);
  codes.highest = lowestWord(above);
}

/**
 * Merges the two sides of a split that is not taken up, since counting needs each class in one run. The rows ascended
 * before they were dealt.
 */
export function undealRows(grower: Grower, bud: Bud): void {
  const rows = grower.rows.from(bud.start);
  const waiting = changetype<Span<i32>>(grower.search.statistics.slots);
  memory.copy(waiting.address, rows.address, (bud.leftCount as usize) << 2);
  for (let place = 0, left = 0, right = bud.leftCount; left < bud.leftCount; place++) {
    rows[place] = right < bud.count && rows[right] < waiting[left] ? rows[right++] : waiting[left++];
  }
}
