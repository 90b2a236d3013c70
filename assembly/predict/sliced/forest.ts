// The bit-sliced form of small trees, or of the crowns of large ones. It applies every split to a block of rows.
//
// A mask has one bit for each row of the block. Every distinct test of the forest gets a mask of the rows that it sends
// right (tests.ts). A tree's leaves are numbered from left to right, and one AND and one OR of masks for each split give
// the rows whose leaf has at least a certain number. Those masks give the bits of every row's number (leaves.ts).

import { Records, Span } from '../../core/span';

export const BLOCK_ROWS = 512;
/** Of each 128 rows, row `r` has bit `r >> 4` of byte `r & 15`. */
export const MASK_BYTES = BLOCK_ROWS / 8;

/** A row's leaf is found as one byte, so a larger tree is taken in pieces. Their first and last bytes mean "elsewhere". */
export const PIECE_LEAVES = 256;
export const PIECE_STEP = PIECE_LEAVES - 2;
/** Only leaves that hold numbers can be added in pieces. With more than this, a crown and a walk are quicker. */
export const MOST_SUMMED_LEAVES = 1024;
/** Added to the address of a node that a row walks on from. */
export const WALKS_ON: usize = 1;

/** The masks of one tree start with one of no rows. That of the rows from leaf `i` on is at `FIRST_BOUNDARY + i`. */
export const FIRST_BOUNDARY = 1;

/** Maps a number to one of some cells, in order, so that few thresholds are left to compare it with. */
@unmanaged
export class Grid {
  low: f64;
  scale: f64;
  lastCell: i32;
  /** For each cell, the lowest bin that it may hold. A number's bin is the count of the thresholds below it. */
  firstBins: Span<u16>;
  /** How many bins, from that one on, are searched. */
  reach: i32;
}

/** Its masks are that of the missing numbers, and then one for each test. */
@unmanaged
export class TestedFeature extends Grid {
  feature: i32;
  testCount: i32;
  /** The offset of its first mask. */
  masks: u32;
  /** Ascending. */
  thresholds: Span<f64>;
  /** For each test of categories: what missing values do (-1 for right), a length, and the codes that do otherwise. */
  lists: Span<i32>;
}

/**
 * A split and its two children, which share what they load. A child that is a leaf repeats the split's test, and has a
 * boundary that nothing reads. A test is the offset of its mask, with `secondRun` if missing numbers go right.
 */
@unmanaged
export class Fork {
  test: u32;
  leftTest: u32;
  rightTest: u32;
  /** The boundaries before and after its leaves, and between the sides of each split. Each is an offset, over 8. */
  first: u16;
  end: u16;
  middle: u16;
  leftMiddle: u16;
  rightMiddle: u32;
}

/** The one test of a whole level of a symmetric tree. */
@unmanaged
export class Level {
  test: u32;
  /** Twice the feature, plus 1 if missing numbers go right. */
  side: i32;
}

@unmanaged
export class SlicedTree {
  splitCount: i32;
  /** By the leaves' numbers: their values if the forest `isSummed`, and otherwise the addresses of packed nodes. */
  values: Span<f64>;
  /** Parents come before their children. */
  forks: Records<Fork>;
  forkCount: i32;
  /** In place of forks, if it is full and each level has one numeric test, as in CatBoost's trees. */
  levels: Records<Level>;
  levelCount: i32;
}

@unmanaged
export class SlicedForest {
  trees: Records<SlicedTree>;
  features: Records<TestedFeature>;
  featureCount: i32;
  maskBytes: u32;
  /** The offset of the masks under which missing numbers go right. It is a power of two, so an AND can turn it off. */
  secondRun: u32;
  mostLeaves: i32;
  mostCategories: i32;
  /** A whole block costs as much as a part of one, so fewer rows than this are walked. */
  fewestRows: i32;
  /** A guess at the processor's cycles for each row of a whole block. */
  cyclesPerRow: i32;
  areAllSymmetric: bool;
  /** It holds all of each tree, so no row walks. */
  isWhole: bool;
  /** It is whole, and its leaves hold numbers. */
  isSummed: bool;
}

/** The count of the thresholds below a number. */
export function findBin(thresholds: Span<f64>, count: i32, value: f64): i32 {
  let bin = 0;
  for (let length = count + 1; length > 1; length -= length >> 1) {
    bin += (length >> 1) & -i32(thresholds[bin + (length >> 1) - 1] < value);
  }
  return bin;
}
