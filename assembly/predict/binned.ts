// Predicts with many small trees whose features each have few thresholds, as boosted trees do, without walking them.
//
// A block of rows is turned into one byte for each cell, its bin among the thresholds. Every split of a tree is then
// applied to every row, 16 rows to an instruction. A row holds the number of its leaf so far: a split's left side keeps
// its number, and its right side gets the next, which is the highest yet.

import { binOfValue } from '../columns/bin-of-value';
import { Column } from '../columns/column';
import { gatherValues, Values } from '../columns/gather';
import { Records, Span } from '../core/span';
import { Forest } from './forest';

const BLOCK_ROWS = 128;
/** A feature has two columns of a block. In the first a missing number is lowest, and in the second highest. */
const FEATURE_BYTES = BLOCK_ROWS * 2;
const SIGN = 0x80;

// src/model/binned-forest.ts writes these records.
@unmanaged
class Binning {
  feature: i32;
  isCategorical: i32;
  edges: Span<f64>;
  edgeCount: i32;
}

@unmanaged
class BinSplit {
  /** Twice the place of its binning, and one more for the second column. */
  column: i32;
  /** For categories: where its eight words of `masks` end. They have a bit for each bin that goes right. */
  maskEnd: i32;
  /** Bins above this go right. It is signed, as the bins are. */
  cut: i8;
  leftLeaf: u8;
  rightLeaf: u8;
  padding: u8;
}

@unmanaged
export class BinnedForest {
  binnings: Records<Binning>;
  binningCount: i32;
  splits: Records<BinSplit>;
  masks: Span<u32>;
  /** For each tree. Its leaves are one more. */
  splitCounts: Span<i32>;
  values: Span<f64>;
}

export function binnedScratchBytes(binned: BinnedForest): f64 {
  return (4096 + binned.binningCount * FEATURE_BYTES) as f64;
}

/** A category's two columns are the byte and the bit that stand for it in a split's mask. */
function binBlock(binning: Binning, values: Span<f64>, count: i32, bins: Span<u8>): void {
  const edges = binning.edges;
  const edgeCount = binning.edgeCount;
  const isCategorical = binning.isCategorical;
  for (let row = 0; row < count; row++) {
    const value = values[row];
    const bin = inline.always(binOfValue(edges, edgeCount, isCategorical, value));
    bins[row] = (isCategorical ? bin >> 3 : bin ^ SIGN) as u8;
    bins[row + BLOCK_ROWS] = select<i32>(1 << (bin & 7), (bin - 1) ^ SIGN, isCategorical) as u8;
  }
}

/** Writes -1 for the rows that go left, and 0 for the others. */
function testCategories(mask: usize, bins: usize, sides: usize): void {
  for (let offset: usize = 0; offset < (BLOCK_ROWS as usize); offset += 16) {
    const places = v128.load(bins + offset);
    const low = i8x16.swizzle(v128.load(mask), places);
    const bytes = v128.or(low, i8x16.swizzle(v128.load(mask, 16), i8x16.sub(places, i8x16.splat(16))));
    v128.store(sides + offset, i8x16.eq(v128.and(bytes, v128.load(bins + offset, BLOCK_ROWS)), i8x16.splat(0)));
  }
}

function advance(leaves: v128, bins: v128, cut: v128, left: v128, right: v128): v128 {
  return i8x16.max_u(leaves, v128.and(v128.and(i8x16.gt_s(bins, cut), right), i8x16.eq(leaves, left)));
}

/** Writes each row's leaf. `leaves` is followed by room for as many more bytes. */
function findBlockLeaves(binned: BinnedForest, firstSplit: i32, count: i32, block: usize, leaves: usize): void {
  let first = i8x16.splat(0);
  let second = i8x16.splat(0);
  let third = i8x16.splat(0);
  let fourth = i8x16.splat(0);
  let fifth = i8x16.splat(0);
  let sixth = i8x16.splat(0);
  let seventh = i8x16.splat(0);
  let eighth = i8x16.splat(0);
  for (let index = 0; index < count; index++) {
    const split = binned.splits[firstSplit + index];
    let bins = block + split.column * BLOCK_ROWS;
    if (split.maskEnd !== 0) {
      testCategories(binned.masks.addressOf(split.maskEnd - 8), bins, leaves + BLOCK_ROWS);
      bins = leaves + BLOCK_ROWS;
    }
    const cut = v128.load8_splat(changetype<usize>(split), offsetof<BinSplit>('cut'));
    const left = v128.load8_splat(changetype<usize>(split), offsetof<BinSplit>('leftLeaf'));
    const right = v128.load8_splat(changetype<usize>(split), offsetof<BinSplit>('rightLeaf'));
    first = advance(first, v128.load(bins, 0), cut, left, right);
    second = advance(second, v128.load(bins, 16), cut, left, right);
    third = advance(third, v128.load(bins, 32), cut, left, right);
    fourth = advance(fourth, v128.load(bins, 48), cut, left, right);
    fifth = advance(fifth, v128.load(bins, 64), cut, left, right);
    sixth = advance(sixth, v128.load(bins, 80), cut, left, right);
    seventh = advance(seventh, v128.load(bins, 96), cut, left, right);
    eighth = advance(eighth, v128.load(bins, 112), cut, left, right);
  }
  v128.store(leaves, first, 0);
  v128.store(leaves, second, 16);
  v128.store(leaves, third, 32);
  v128.store(leaves, fourth, 48);
  v128.store(leaves, fifth, 64);
  v128.store(leaves, sixth, 80);
  v128.store(leaves, seventh, 96);
  v128.store(leaves, eighth, 112);
}

export function voteBlock(forest: Forest, count: i32, block: usize, leaves: usize, totals: Span<f64>): void {
  const binned = forest.binned;
  const stride = (forest.totalsPerRow as usize) << 3;
  for (let tree = 0, split = 0; tree < forest.treeCount; split += binned.splitCounts[tree++]) {
    findBlockLeaves(binned, split, binned.splitCounts[tree], block, leaves);
    const values = binned.values.from(split + tree);
    let total = totals.addressOf(forest.outputOf(tree));
    for (let leaf = leaves, end = leaves + count; leaf < end; leaf++, total += stride) {
      store<f64>(total, load<f64>(total) + values[load<u8>(leaf)]);
    }
  }
}

export function voteBinned(
  forest: Forest,
  columns: Records<Column>,
  firstRow: i32,
  rowCount: i32,
  totals: Span<f64>,
  scratch: usize,
): void {
  const values = changetype<Values>(scratch);
  const rows = changetype<Span<i32>>(scratch + 64);
  const leaves = scratch + 1024;
  const block = scratch + 4096;
  values.items = changetype<Span<f64>>(scratch + 2048);
  for (let start = 0; start < rowCount; start += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rowCount - start);
    for (let index = 0; index < BLOCK_ROWS; index++) rows[index] = firstRow + start + min(index, count - 1);
    for (let index = 0; index < forest.binned.binningCount; index++) {
      const binning = forest.binned.binnings[index];
      gatherValues(columns[binning.feature], rows, count, values);
      binBlock(binning, values.items, count, changetype<Span<u8>>(block + index * FEATURE_BYTES));
    }
    voteBlock(forest, count, block, leaves, totals.from(start * forest.totalsPerRow));
  }
}
