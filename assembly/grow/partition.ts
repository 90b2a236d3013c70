// Turns the winner of a search into a node, and deals the entries out to its children, keeping their order.

import { Column, MISSING_CODE } from '../columns/column';
import { Codes, gatherCodes, gatherValues } from '../columns/gather';
import { placeMissing } from '../columns/missing';
import { highestWord, lowestWord, sumOfWords } from '../core/lanes';
import { keyOf, sortTaggedKeys, tagKey } from '../core/sort';
import { codeSides } from '../split/random-cut';
import { Bud, Grower, Node } from './grower';

const NO_SIDE = -1;

/** Counts the codes up to `cut`, and narrows the range of `codes` to the two that lie nearest on either side of it. */
function measureCut(codes: Codes, cut: u32): i32 {
  const items = codes.items;
  const count = codes.count;
  const cuts = i32x4.splat(cut);
  let below = i32x4.splat(0);
  let above = i32x4.splat(-1);
  let leftCounts = i32x4.splat(0);
  items.setVector(count, i32x4.splat(-1));
  for (let index = 0; index < count; index += 4) {
    const four = items.vector(index);
    const goesLeft = i32x4.le_u(four, cuts);
    below = i32x4.max_u(below, v128.and(four, goesLeft));
    above = i32x4.min_u(above, v128.or(four, goesLeft));
    leftCounts = i32x4.sub(leftCounts, goesLeft);
  }
  codes.lowest = highestWord(below);
  codes.highest = lowestWord(above);
  return sumOfWords(leftCounts);
}

function dealEntries(grower: Grower, bud: Bud, codes: Codes, cut: u32): void {
  const items = codes.items;
  const sourceRows = grower.search.statistics.rows;
  const sourceSamples = changetype<usize>(grower.search.statistics.samples);
  const rows = grower.rows;
  const samples = changetype<usize>(grower.samples);
  let left = grower.entryIndex(bud.buffer ^ 1, bud.start);
  let right = left + bud.leftCount;
  for (let index = 0, count = bud.count; index < count; index++) {
    const goesRight = i32(items[index] > cut);
    const place = left + ((right - left) & -goesRight);
    rows[place] = sourceRows[index];
    v128.store(samples + (place << 4), v128.load(sourceSamples + (index << 4)));
    right += goesRight;
    left += goesRight ^ 1;
  }
}

/** Where the node saw no missing value, later ones follow the most rows. */
function setMissingChild(node: Node, bud: Bud, seenOnSide: i32): void {
  node.missingChild = seenOnSide === NO_SIDE ? i32(bud.leftCount * 2 <= bud.count) : seenOnSide;
}

function midpoint(low: f64, high: f64): f64 {
  const middle = low / 2 + high / 2;
  return middle >= low && middle < high ? middle : low;
}

function applyBestCut(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): u32 {
  const search = grower.search;
  gatherCodes(column, search.statistics.rows, bud.count, codes);
  const highestKnown = codes.highest;
  const anyMissing = codes.lowest === MISSING_CODE;
  if (anyMissing) placeMissing(codes, search.missingGoesLeft !== 0);
  if (anyMissing && search.missingGoesLeft && search.cut === codes.lowest) {
    // Missing against known is always written with the known values on the left.
    search.missingGoesLeft = 0;
    search.cut = highestKnown;
    return applyBestCut(grower, bud, node, column, codes);
  }
  bud.leftCount = measureCut(codes, search.cut);
  setMissingChild(node, bud, anyMissing ? search.missingGoesLeft ^ 1 : NO_SIDE);
  node.threshold =
    codes.highest > highestKnown ? Infinity : midpoint(column.valueAt(codes.lowest), column.valueAt(codes.highest));
  return search.cut;
}

function applyRandomCut(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): u32 {
  const search = grower.search;
  gatherValues(column, search.statistics.rows, bud.count, search.values);
  codeSides(search.values, bud.count, search.threshold, search.missingGoesLeft, codes);
  bud.leftCount = measureCut(codes, 1);
  setMissingChild(node, bud, search.values.anyMissing ? search.missingGoesLeft ^ 1 : NO_SIDE);
  node.threshold = search.threshold;
  return 1;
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
  node.runLength = length;
  for (let index = 0; index < length; index++) grower.categories[grower.categoryCount++] = keyOf(search.words[index]);
}

function applySubset(grower: Grower, bud: Bud, node: Node, column: Column, codes: Codes): u32 {
  const search = grower.search;
  const sides = search.categoryMarks;
  const items = codes.items;
  gatherCodes(column, search.statistics.rows, bud.count, codes);
  const anyMissing = codes.lowest === MISSING_CODE;
  for (let place = search.cut as i32; place < search.bestCategoryCount; place++)
    sides[search.bestCategories[place]] = 1;
  for (let index = 0, count = bud.count; index < count; index++) items[index] = sides[items[index]];
  bud.leftCount = measureCut(codes, 0);
  setMissingChild(node, bud, anyMissing ? sides[MISSING_CODE] : NO_SIDE);
  for (let place = search.cut as i32; place < search.bestCategoryCount; place++)
    sides[search.bestCategories[place]] = 0;
  listCategories(grower, node);
  return 0;
}

export function applySplit(grower: Grower, bud: Bud): void {
  const search = grower.search;
  const node = grower.nodes[bud.node];
  const column = grower.blocks[bud.block].columns[search.feature];
  const codes = search.current.codes;
  node.feature = search.feature;
  node.runLength = 0;
  let cut: u32;
  if (column.categoryCount > 0) cut = applySubset(grower, bud, node, column, codes);
  else if (grower.plan.cutsAtRandom) cut = applyRandomCut(grower, bud, node, column, codes);
  else cut = applyBestCut(grower, bud, node, column, codes);
  dealEntries(grower, bud, codes, cut);
}
