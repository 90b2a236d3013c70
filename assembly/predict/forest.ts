import { COMPRESSION_BYTES, fillCompressions } from '../core/compress';
import { Records, Span } from '../core/span';
import { LinkedTree } from '../tree/linked';
import { PackedTree } from './pack';
import { describeRows, RowLayout } from './route';

@unmanaged
export class Forest extends RowLayout {
  trees: Records<PackedTree>;
  treeCount: i32;
  /** 0 for regression. */
  classCount: i32;
  /** In place of `trees`: one tree that shares missing values among its branches. Otherwise 0. */
  linked: LinkedTree;

  @inline
  get isLinked(): bool {
    return changetype<usize>(this.linked) !== 0;
  }

  /** For `storeChosen`. The table follows the record. */
  @inline
  get shuffles(): usize {
    return changetype<usize>(this) + 32;
  }

  /** A row's totals are one for each class, or one for regression, and then the count of trees that voted. */
  @inline
  get totalsPerRow(): i32 {
    return max(this.classCount, 1) + 1;
  }
}

export const FOREST_BYTES = 32 + COMPRESSION_BYTES;

export function describeForest(
  forest: Forest,
  trees: Records<PackedTree>,
  treeCount: i32,
  linked: LinkedTree,
  featureCount: i32,
  classCount: i32,
  categoryCounts: Span<i32>,
): void {
  describeRows(forest, featureCount, categoryCounts);
  fillCompressions(changetype<Span<u32>>(forest.shuffles));
  forest.trees = trees;
  forest.treeCount = treeCount;
  forest.linked = linked;
  forest.classCount = classCount;
}
