// What the prediction kernels know of a model: the layout of its rows, and its trees in one or two forms.

import { COMPRESSION_BYTES, fillCompressions } from '../core/compress';
import { Records, Span } from '../core/span';
import { LinkedTree } from '../tree/linked';
import { BinnedForest } from './binned';
import { describeRows, MOST_MASKED_CATEGORIES, RowLayout } from './cells';
import { PackedTree } from './pack';

/** The record, rounded up to whole vectors. */
const HEAD_BYTES = 48;

@unmanaged
export class Forest extends RowLayout {
  trees: Records<PackedTree>;
  treeCount: i32;
  /** 0 for regression. */
  classCount: i32;
  /** In place of `trees`: one tree that shares missing values among its branches. Otherwise 0. */
  linked: LinkedTree;
  /** Its trees hold scores, and come in rounds of one for each class, or of one for the second of two classes. */
  isBoosted: bool;
  /** Of the deepest tree, if the trees may be walked as shallow ones. Otherwise 0. */
  shallowDepth: i32;
  /** A quicker form of the same trees for batches, or 0. */
  binned: BinnedForest;

  @inline
  get hasValues(): bool {
    return this.classCount === 0 || this.isBoosted;
  }

  @inline
  get treesPerRound(): i32 {
    return this.isBoosted && this.classCount > 2 ? this.classCount : 1;
  }

  /** Which of a row's totals a tree's values are added to. */
  @inline
  outputOf(tree: i32): i32 {
    return this.isBoosted && this.classCount === 2 ? 1 : tree % this.treesPerRound;
  }

  @inline
  get isLinked(): bool {
    return changetype<usize>(this.linked) !== 0;
  }

  /** For `storeChosen`. The table follows the record. */
  @inline
  get shuffles(): usize {
    return changetype<usize>(this) + HEAD_BYTES;
  }

  /** A row's totals are one for each class, or one for regression, and then a count of votes, unless boosted. */
  @inline
  get totalsPerRow(): i32 {
    return max(this.classCount, 1) + 1;
  }
}

export const FOREST_BYTES = HEAD_BYTES + COMPRESSION_BYTES;

export function describeForest(
  forest: Forest,
  trees: Records<PackedTree>,
  treeCount: i32,
  linked: LinkedTree,
  isBoosted: bool,
  featureCount: i32,
  classCount: i32,
  categoryCounts: Span<i32>,
): void {
  describeRows(forest, featureCount, categoryCounts);
  fillCompressions(changetype<Span<u32>>(forest.shuffles));
  forest.trees = trees;
  forest.treeCount = treeCount;
  forest.linked = linked;
  forest.isBoosted = isBoosted;
  forest.binned = changetype<BinnedForest>(0);
  forest.classCount = classCount;
  forest.shallowDepth = 0;
}

/** Follows `describeForest`, for boosted trees. */
export function describeBinned(forest: Forest, binned: BinnedForest): void {
  forest.binned = binned;
}

/** Follows `describeForest`, for trees whose answers are averaged. A test of a list takes more than one step. */
export function describeShallow(forest: Forest, depth: i32): void {
  for (let feature = 0; feature < forest.featureCount; feature++) {
    if (forest.categoryCounts[feature] > MOST_MASKED_CATEGORIES) return;
  }
  forest.shallowDepth = depth;
}
