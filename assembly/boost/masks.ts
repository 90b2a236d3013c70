// A large node keeps its rows as a mask, with a bit for each row of the data. Splitting it compares 16 bins in one
// instruction, and lists only the smaller child, whose histogram is filled from its rows. A small node has only its list.

import { isOn, Off, On } from '../core/flag';
import { Span } from '../core/span';
import { Dataset } from './dataset';
import { GrowingTree, rowsOf, smallerSideOf, TreeNode } from './growing-tree';

/** A node is large if it has more than one in this many of the root's rows. So no more masks than this are ever kept. */
export const MOST_MASKS = 16;
export const BIT_PLACES_BYTES = 256 * 32;
/** Below one row in this many, finding the set bits one by one is quicker than looking up each byte. */
const SPARSE_SHARE = 12;

/** For each byte, writes the places of its set bits. */
export function fillBitPlaces(places: Span<i32>): void {
  for (let byte = 0; byte < 256; byte++) {
    for (let place = 0, bits = byte; place < 8; place++, bits &= bits - 1) places[byte * 8 + place] = ctz(bits) & 7;
  }
}

/** Each shard's bits start a cache line. */
function shardMaskBytes(dataset: Dataset): usize {
  return ((dataset.shardRows >> 3) + 63) & ~63;
}

export function maskBytes(dataset: Dataset): usize {
  return shardMaskBytes(dataset) * dataset.shardCount;
}

export function wordsOf(tree: GrowingTree, mask: usize, shard: i32): Span<u64> {
  return changetype<Span<u64>>(mask + shardMaskBytes(tree.dataset) * shard);
}

/** Sets the first `count` bits, and clears the rest of their last word. */
export function setFirstBits(words: Span<u64>, count: i32): void {
  for (let word = 0; count > 0; word++, count -= 64) words[word] = (-1 as u64) >> max(0, 64 - count);
}

/** A bit for each of 16 bins, which is set if its bit in the 256 of `lowSides` and `highSides` is. */
export function lookUpSides(bins: v128, lowSides: v128, highSides: v128): i32 {
  const places = i8x16.shr_u(bins, 3);
  const bytes = v128.or(i8x16.swizzle(lowSides, places), i8x16.swizzle(highSides, i8x16.sub(places, i8x16.splat(16))));
  const bits = i8x16.swizzle(
    i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0),
    v128.and(bins, i8x16.splat(7)),
  );
  return i8x16.bitmask(i8x16.eq(v128.and(bytes, bits), bits));
}

function findSides<Categorical>(address: usize, first: v128, second: v128): u64 {
  const bins = v128.load(address);
  if (isOn<Categorical>()) return inline.always(lookUpSides(bins, first, second)) as u32 as u64;
  return i8x16.bitmask(i8x16.gt_s(i8x16.add(bins, first), second)) as u32 as u64;
}

/** Moves the rows of one side from `words` to `moved`. Returns their count, above the count of those among `drawn`. */
function moveSide<Categorical>(tree: GrowingTree, shard: i32, words: Span<u64>, moved: Span<u64>, side: i32): u64 {
  const parent = tree.nodes[tree.parent];
  const drawn = wordsOf(tree, tree.drawnMask, shard);
  // Numbers are compared as signed bytes. Taking 1 off them all puts the bin of missing values last.
  const offset = 128 - parent.missingChild;
  const first = isOn<Categorical>() ? tree.sides.vector(0) : i8x16.splat(offset as i8);
  const second = isOn<Categorical>() ? tree.sides.vector(4) : i8x16.splat((parent.cut + offset) as i8);
  const flip = (side - 1) as i64 as u64;
  const end = tree.parentBins.addressOf(tree.dataset.shardEnd(shard));
  let counts: u64 = 0;
  for (let bins = tree.parentBins.addressOf(tree.dataset.shardStart(shard)), word = 0; bins < end; bins += 64, word++) {
    const right =
      inline.always(findSides<Categorical>(bins, first, second)) |
      (inline.always(findSides<Categorical>(bins + 16, first, second)) << 16) |
      (inline.always(findSides<Categorical>(bins + 32, first, second)) << 32) |
      (inline.always(findSides<Categorical>(bins + 48, first, second)) << 48);
    const all = words[word];
    const bits = all & (right ^ flip);
    counts += (popcnt(bits) << 32) + popcnt(bits & drawn[word]);
    words[word] = all ^ bits;
    moved[word] = bits;
  }
  return counts;
}

/** Lists the rows of a byte, and writes up to eight entries more. Returns where they end. */
function listByte(bitPlaces: usize, bits: u64, firstRows: v128, place: usize): usize {
  const places = bitPlaces + (((bits as usize) & 255) << 5);
  v128.store(place, i32x4.add(v128.load(places), firstRows));
  v128.store(place, i32x4.add(v128.load(places, 16), firstRows), 16);
  return place + (popcnt((bits as u32) & 255) << 2);
}

/** Lists the rows whose bits are set in `words`, and in `drawn` after the `flip`. They fill the list up to `end`. */
function listRun<Sparse>(
  bitPlaces: usize,
  words: Span<u64>,
  drawn: Span<u64>,
  flip: u64,
  row: i32,
  place: usize,
  end: usize,
): void {
  const eight = i32x4.splat(8);
  let next = words[0] & (drawn[0] ^ flip);
  for (let word = 1; place < end; word++, row += 64) {
    let bits = next;
    next = words[word] & (drawn[word] ^ flip);
    const stop = place + ((popcnt(bits) as usize) << 2);
    // The quick ways write past their rows, and another node's list may follow this one.
    if (stop + 32 > end) {
      for (; bits !== 0; bits &= bits - 1, place += 4) store<i32>(place, row + (ctz(bits) as i32));
    } else if (isOn<Sparse>()) {
      do {
        store<i32>(place, row + (ctz(bits) as i32));
        bits &= bits - 1;
        store<i32>(place, row + (ctz(bits) as i32), 4);
        bits &= bits - 1;
        store<i32>(place, row + (ctz(bits) as i32), 8);
        bits &= bits - 1;
        store<i32>(place, row + (ctz(bits) as i32), 12);
        bits &= bits - 1;
        place += 16;
      } while (place < stop);
    } else {
      let rows = i32x4.splat(row);
      for (let half = 0; half < 2; half++) {
        place = inline.always(listByte(bitPlaces, bits, rows, place));
        rows = i32x4.add(rows, eight);
        bits >>= 8;
        place = inline.always(listByte(bitPlaces, bits, rows, place));
        rows = i32x4.add(rows, eight);
        bits >>= 8;
        place = inline.always(listByte(bitPlaces, bits, rows, place));
        rows = i32x4.add(rows, eight);
        bits >>= 8;
        place = inline.always(listByte(bitPlaces, bits, rows, place));
        rows = i32x4.add(rows, eight);
        bits >>= 8;
      }
    }
    place = stop;
  }
}

/** Writes a node's two runs in a shard from its mask. */
export function listShard(tree: GrowingTree, index: i32, shard: i32): void {
  const words = wordsOf(tree, tree.nodes[index].mask, shard);
  const drawn = wordsOf(tree, tree.drawnMask, shard);
  const rows = tree.rowListOf(index);
  const row = tree.dataset.shardStart(shard);
  for (let side = 0; side < 2; side++) {
    const run = tree.runsOf(index)[shard * 2 + side];
    const start = rows.addressOf(run.start);
    const end = rows.addressOf(run.end);
    const flip = -side as i64 as u64;
    if ((run.end - run.start) * SPARSE_SHARE < tree.dataset.shardRows)
      listRun<On>(tree.bitPlaces, words, drawn, flip, row, start, end);
    else listRun<Off>(tree.bitPlaces, words, drawn, flip, row, start, end);
  }
}

/** Whatever reads the rows of any node but the one being filled calls this first. */
export function listRows(tree: GrowingTree, index: i32): void {
  const node = tree.nodes[index];
  if (node.isListed) return;
  for (let shard = 0; shard < tree.dataset.shardCount; shard++) listShard(tree, index, shard);
  node.isListed = true;
}

export function isLarge(tree: GrowingTree, node: TreeNode): bool {
  return rowsOf(node.sums) > rowsOf(tree.nodes[0].sums) / MOST_MASKS;
}

/** The larger child of a large node inherits its mask. The smaller takes the next, which is used again if it is small. */
export function giveMasks(tree: GrowingTree, parent: TreeNode): void {
  const smaller = tree.nodes[parent.firstChild + smallerSideOf(parent)];
  const larger = tree.nodes[parent.firstChild + 1 - smallerSideOf(parent)];
  smaller.mask = tree.masks + maskBytes(tree.dataset) * tree.maskCount;
  tree.maskCount += i32(isLarge(tree, smaller));
  larger.mask = parent.mask;
  larger.isListed = !isLarge(tree, larger);
}

export function splitMask(tree: GrowingTree, shard: i32): void {
  const parent = tree.nodes[tree.parent];
  const side = smallerSideOf(parent);
  const words = wordsOf(tree, parent.mask, shard);
  const moved = wordsOf(tree, tree.nodes[parent.firstChild + side].mask, shard);
  const counts = tree.dataset.features[parent.feature].isCategorical
    ? moveSide<On>(tree, shard, words, moved, side)
    : moveSide<Off>(tree, shard, words, moved, side);
  for (let index = shard * 2, count = counts as i32; index < shard * 2 + 2; index++) {
    const run = tree.runsOf(tree.parent)[index];
    tree.divideRun(index, side === 0 ? run.start + count : run.end - count);
    count = ((counts >> 32) as i32) - count;
  }
  for (let child = parent.firstChild; child < parent.firstChild + 2; child++) {
    if (tree.nodes[child].isListed) listShard(tree, child, shard);
  }
}
