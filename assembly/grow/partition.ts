// Turns the winner of a search into a node, and deals the rows out to its children, keeping their order.

import { Column, MISSING_CODE } from '../columns/column';
import { Codes, gatherCodes, gatherValues } from '../columns/gather';
import { placeMissing } from '../columns/missing';
import { storeChosen } from '../core/compress';
import { highestWord, lowestWord } from '../core/lanes';
import { keyOf, sortTaggedKeys, tagKey } from '../core/sort';
import { codeSides, interpolate } from '../split/random-cut';
import { Bud, Grower, Node } from './grower';

const NO_SIDE = -1;

/**
 * Moves the rows whose codes are up to `cut` before the others. It also narrows the range of `codes` to the two that lie
 * nearest on either side. It may write to the three places after the node's rows.
 */
function dealRows(grower: Grower, bud: Bud, codes: Codes, cut: u32): void {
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

/** Where the node saw no missing value, later ones follow the most rows. */
function setMissingChild(node: Node, bud: Bud, seenOnSide: i32): void {
  node.missingChild = seenOnSide === NO_SIDE ? i32(bud.leftCount * 2 <= bud.count) : seenOnSide;
}

function applyBestCut(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): void {
  const search = grower.search;
  gatherCodes(column, search.statistics.rows, bud.count, codes);
  const highestKnown = codes.highest;
  const anyMissing = codes.lowest === MISSING_CODE;
  if (anyMissing) placeMissing(codes, search.missingGoesLeft !== 0);
  if (anyMissing && search.missingGoesLeft && search.cut === codes.lowest) {
    // Missing against known is always written with the known values on the left.
    search.missingGoesLeft = 0;
    search.cut = highestKnown;
    applyBestCut(grower, bud, node, column, codes);
    return;
  }
  dealRows(grower, bud, codes, search.cut);
  setMissingChild(node, bud, anyMissing ? search.missingGoesLeft ^ 1 : NO_SIDE);
  // Looking the values up here would stall on two cache misses, so that is left for when the tree is written out.
  node.holdsCodes = i32(codes.highest <= highestKnown);
  node.threshold = node.holdsCodes ? reinterpret<f64>(tagKey(codes.highest, codes.lowest)) : Infinity;
}

function applyRandomCodeCut(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): void {
  const search = grower.search;
  gatherCodes(column, search.statistics.rows, bud.count, codes);
  dealRows(grower, bud, codes, search.cut);
  setMissingChild(node, bud, NO_SIDE);
  node.threshold = interpolate(column.valueAt(search.cut), column.valueAt(search.cut + 1), search.threshold);
}

function applyRandomCut(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): void {
  const search = grower.search;
  gatherValues(column, search.statistics.rows, bud.count, search.values);
  codeSides(search.values, bud.count, search.threshold, search.missingGoesLeft, codes);
  dealRows(grower, bud, codes, 1);
  setMissingChild(node, bud, search.values.anyMissing ? search.missingGoesLeft ^ 1 : NO_SIDE);
  node.threshold = search.threshold;
}

/** Lists, in ascending order, the categories of the side that missing values do not take. */
function listCategories(grower: Grower, node: Node): void {
  const search = grower.search;
  const leftCount = search.cut as i32;
  const listed = search.bestCategories.from(node.missingChild === 0 ? leftCount : 0);
  const length = node.missingChild === 0 ? search.bestCategoryCount - leftCount : leftCount;
  for (let index = 0; index < length; index++) search.words[index] = tagKey(listed[index], index);
  sortTaggedKeys(search.words, length, search.spareWords, search.sortCounters);
  node.runStart = grower.categoryCount;
  let previous = MISSING_CODE;
  for (let index = 0; index < length; index++) {
    const code = keyOf(search.words[index]);
    grower.categories[grower.categoryCount] = code;
    grower.categoryCount += i32(code !== previous);
    previous = code;
  }
  node.runLength = grower.categoryCount - node.runStart;
}

function applySubset(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): void {
  const search = grower.search;
  const sides = search.categoryMarks;
  const items = codes.items;
  gatherCodes(column, search.statistics.rows, bud.count, codes);
  const anyMissing = codes.lowest === MISSING_CODE;
  for (let place = search.cut as i32; place < search.bestCategoryCount; place++)
    sides[search.bestCategories[place]] = 1;
  for (let index = 0, count = bud.count; index < count; index++) items[index] = sides[items[index]];
  dealRows(grower, bud, codes, 0);
  setMissingChild(node, bud, anyMissing ? sides[MISSING_CODE] : NO_SIDE);
  for (let place = search.cut as i32; place < search.bestCategoryCount; place++)
    sides[search.bestCategories[place]] = 0;
  listCategories(grower, node);
}

export function applySplit(grower: Grower, bud: Bud): void {
  const search = grower.search;
  const node = grower.nodes[bud.node];
  const column = grower.blocks[bud.block].columns[search.feature];
  const codes = search.current.codes;
  node.feature = search.feature;
  node.runLength = 0;
  node.holdsCodes = 0;
  if (column.categoryCount > 0) applySubset(grower, bud, node, column, codes);
  else if (!grower.plan.cutsAtRandom) applyBestCut(grower, bud, node, column, codes);
  else if (column.isEvenlySpaced) applyRandomCodeCut(grower, bud, node, column, codes);
  else applyRandomCut(grower, bud, node, column, codes);
}
