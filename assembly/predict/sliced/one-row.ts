// One row through symmetric trees, where each level's test gives a bit of the leaf's number.

import { Span } from '../../core/span';
import { Forest } from '../forest';
import { findBin, MASK_BYTES } from './forest';

/** Sets `totals`. `lastMasks` has room for two words for each feature: the last of its tests that send the row right. */
export function voteSymmetricRow(forest: Forest, values: Span<f64>, totals: Span<f64>, lastMasks: Span<u32>): void {
  const sliced = forest.sliced;
  for (let index = 0; index < sliced.featureCount; index++) {
    const tested = sliced.features[index];
    const value = values[tested.feature];
    const mask = tested.masks + findBin(tested.thresholds, tested.testCount, value) * MASK_BYTES;
    lastMasks[tested.feature * 2] = mask;
    lastMasks[tested.feature * 2 + 1] = isNaN<f64>(value) ? -1 : mask | sliced.secondRun;
  }
  for (let index = 0; index < forest.totalsPerRow; index++) totals[index] = 0;
  const outputs = forest.treesPerRound;
  const trees = sliced.trees;
  for (let first = 0; first < outputs; first++) {
    let sum: f64 = 0;
    for (let index = first, end = forest.treeCount; index < end; index += outputs) {
      const tree = trees[index];
      const levels = tree.levels;
      let leaf = 0;
      for (let level = 0, depth = tree.levelCount; level < depth; level++) {
        leaf = leaf * 2 + i32(levels[level].test <= lastMasks[levels[level].side]);
      }
      sum += tree.values[leaf];
    }
    totals[forest.outputOf(first)] = sum;
  }
}
