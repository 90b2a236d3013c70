// Quicker ways through a batch of rows, for the forests that suit them.

import type { Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.js';
import type { Engine } from '../../kernel/work.js';
import { isBoosted } from '../rounds.js';
import type { Forest } from '../state.js';
import type { Tree } from '../tree/tree.js';
import { listDepths } from '../tree/tree-index.js';
import { binForest } from './binned-forest.js';

/** Up to here, taking every row down to the deepest level is quicker than telling which have stopped. */
const SHALLOW_DEPTH = 10;

/** The depth of the deepest tree, or 0 if that is not shallow. */
function findShallowDepth(trees: readonly Tree[]): number {
  if (trees.some(({ childCounts }) => childCounts.length >= 2 << SHALLOW_DEPTH)) return 0;
  const depth = trees.reduce((most, tree) => Math.max(most, listDepths(tree).at(-1) as number), 0);
  return depth <= SHALLOW_DEPTH ? depth : 0;
}

/** A page that predicted before it loaded the main entry still has the compact kernels, which have no shortcuts. */
export function addShortcut({ exports }: Engine, region: Region, source: Forest, forest: Pointer): void {
  if (isBoosted(source)) exports.describeBinned?.(forest, binForest(region, source));
  else if (!source.schema.classes) exports.describeShallow?.(forest, findShallowDepth(source.trees));
}
