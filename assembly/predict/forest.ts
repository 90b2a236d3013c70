// What the prediction kernels know of a model: the layout of its rows, and its trees in one or two forms.

import { COMPRESSION_BYTES, fillCompressions } from '../core/compress';
import { Records, Span } from '../core/span';
import { LinkedTree } from '../tree/linked';
import { layOutRows, RowLayout } from './cells';
import { PackedTree } from './pack';
import { SlicedForest } from './sliced/forest';

/** The size of a `Forest`, rounded up to whole vectors. */
const HEAD_BYTES = 48;

@unmanaged
export class Forest extends RowLayout {
  trees: Records<PackedTree>;
  treeCount: i32;
  /** 0 for regression of one target. Several targets count as classes, whose shares are their values. */
  classCount: i32;
  /** 1 unless it is boosted. */
  treesPerRound: i32;
  /** In place of `trees`: one tree that shares missing values among its branches. Otherwise 0. */
  linked: LinkedTree;
  /** Its trees hold scores, and come in rounds of one for each class, or of one for the second of two classes. */
  isBoosted: bool;
  /** A quicker form of the same trees for batches, or 0. */
  sliced: SlicedForest;

  @inline
  get hasValues(): bool {
    return this.classCount === 0 || this.isBoosted;
  }

  /** Which of a row's totals a tree's values are added to. */
  @inline
  outputOf(tree: i32): i32 {
    return this.isBoosted && this.classCount > this.treesPerRound ? 1 : tree % this.treesPerRound;
  }

  @inline
  get isLinked(): bool {
    return changetype<usize>(this.linked) !== 0;
  }

  /** The table of shuffles that `storeChosen` reads lies after the record. */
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

/**
 * Works out the layout of the forest's rows, which sets `hasMasks` and `secondRun`, and fills its table of shuffles.
 */
export function prepareForest(forest: Forest): void {
  layOutRows(forest);
  fillCompressions(changetype<Span<u32>>(forest.shuffles));
}
