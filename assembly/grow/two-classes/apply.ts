// Turns the winner of a frame's search into a node, by the rules of ../apply-split.ts.

import { highestWord, lowestWord, sumOfWords } from '../../core/lanes';
import { tagKey } from '../../core/sort';
import { Grower } from '../grower';
import { Frame } from './frame';
import { GAINS, LAST_KEY } from './search';

function addIfBest(lowest: v128, keys: usize, gain: v128): v128 {
  return i32x4.min_u(lowest, v128.or(v128.load(keys), f32x4.ne(v128.load(keys, GAINS), gain)));
}

/** The lowest key whose cut has the best gain. */
function locateCut(frame: Frame): i32 {
  const gain = f32x4.splat(frame.bestGain);
  const end = frame.bestKeys + (frame.count << 2);
  let lowest = i32x4.splat(-1);
  let keys = frame.bestKeys;
  do {
    lowest = addIfBest(addIfBest(lowest, keys, gain), keys + 16, gain);
    keys += 32;
  } while (keys < end);
  return lowestWord(lowest);
}

/** Lists in rising order the categories on the side that missing values do not take. */
function listCategories(grower: Grower, frame: Frame, cut: v128): void {
  const node = frame.node;
  const unlisted = i32x4.splat(node.missingChild - 1);
  node.runStart = grower.categoryCount;
  for (let previous = 0; ; ) {
    let lowest = i32x4.splat(-1);
    for (let offset = 0; offset < frame.count << 2; offset += 16) {
      const codes = v128.load(frame.bestCodes + offset);
      const isListed = v128.xor(i32x4.le_s(v128.load(frame.bestKeys + offset), cut), unlisted);
      const isLeftOver = v128.and(isListed, i32x4.gt_s(codes, i32x4.splat(previous)));
      lowest = i32x4.min_u(lowest, v128.or(codes, v128.not(isLeftOver)));
    }
    previous = lowestWord(lowest);
    if (previous < 0) break;
    grower.categories[grower.categoryCount++] = previous;
  }
  node.runLength = grower.categoryCount - node.runStart;
}

/** Writes the node's test, and leaves `rightTotal`. Returns a bit for each row that goes right. */
export function applyFrameSplit(grower: Grower, frame: Frame, isCategorical: bool): u32 {
  const node = frame.node;
  const count = frame.count;
  const bestKeys = frame.bestKeys;
  const bestCodes = frame.bestCodes;
  const cutKey = locateCut(frame);
  const cut = i32x4.splat(cutKey);
  let right: u32 = 0;
  let sums = i32x4.splat(0);
  let above = i32x4.splat(-1);
  // A tagged code has its side in its lowest bit, so the lowest and highest tell where those codes go.
  let lowestTagged = above;
  let highestTagged = sums;
  let offset = 0;
  do {
    const keys = v128.load(bestKeys + offset);
    const goesRight = i32x4.gt_s(keys, cut);
    const tagged = i32x4.sub(i32x4.shl(v128.load(bestCodes + offset), 1), goesRight);
    right |= i32x4.bitmask(goesRight) << (offset >> 2);
    sums = i32x4.add(sums, v128.and(goesRight, v128.load(frame.words.address + offset)));
    above = i32x4.min_u(above, v128.or(keys, v128.not(goesRight)));
    lowestTagged = i32x4.min_u(lowestTagged, tagged);
    highestTagged = i32x4.max_u(highestTagged, tagged);
    offset += 16;
  } while (offset < count << 2);
  right &= frame.allRows;
  frame.rightTotal = sumOfWords(sums);
  const rightSurplus = (popcnt(right) as i32) * 2 - count;
  const lowest = lowestWord(lowestTagged);
  const anyMissing = lowest < 2;
  node.missingChild = select<i32>(lowest, i32(rightSurplus >= 0), anyMissing);
  if (isCategorical) {
    if (!anyMissing && rightSurplus === 0) node.missingChild = highestWord(highestTagged) & 1;
    node.holdsCodes = 0;
    listCategories(grower, frame, cut);
  } else {
    const next = lowestWord(above);
    node.runLength = 0;
    node.holdsCodes = i32(next !== LAST_KEY);
    node.threshold = next !== LAST_KEY ? reinterpret<f64>(tagKey(next, cutKey)) : Infinity;
  }
  return right;
}
