// Gives a packed forest its bit-sliced form, which is a quicker way through rows, once enough of them will repay it.

import { MOST_SUMMED_LEAVES, PIECE_LEAVES } from '../../core/kernel-constants.generated.js';
import { inSlices } from '../../data/slices.js';
import { type Region, shrinkAllocation } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { type Engine, type Work, withRegion } from '../../kernel/work.js';
import { type Forest, sharesRows, sumsTrees } from '../kind.js';
import { buildTree, countNodes, type Tree } from '../tree/tree.js';
import { stagedTreeBytes, stageTree } from '../tree/tree-memory.js';
import { type CachedForest, cachedForest, growCachedForest } from './forest-cache.js';
import { totalsPerRow } from './totals.js';

/** Of all the crowns together. The masks of more would not stay in the cache. */
const CROWN_SPLITS = 25_500;
/** Slicing a split takes as long as it saves on so many rows. So does counting the rows of a node, to find a crown. */
const ROWS_PER_SPLIT = 12;
const ROWS_PER_NODE = 0.5;
const NOTHING = new Uint8Array();

interface Sliced {
  /** A forest of the same trees. The one that it was made from is left as it was, since jobs may be reading it. */
  readonly pointer: Pointer;
  readonly bytes: number;
}

/** Whether the trees are sliced whole. */
function areSmall(forest: Forest): boolean {
  const holdsNumbers = sumsTrees(forest) || (!forest.schema.classes && totalsPerRow(forest.schema) === 2);
  return forest.trees.every(({ features }) => features.length < (holdsNumbers ? MOST_SUMMED_LEAVES : PIECE_LEAVES));
}

const countCrownSplits = ({ length }: readonly Tree[]): number =>
  Math.min(PIECE_LEAVES - 1, Math.ceil(CROWN_SPLITS / length));
const keepSamples = (tree: Tree): Tree =>
  buildTree((field) => (field === 'childCounts' || field === 'samples' ? tree[field] : NOTHING));

/** How many rows repay the slicing of a forest. */
function countRepayingRows(forest: Forest): number {
  const { trees } = forest;
  const nodeCount = countNodes(trees) / trees.length;
  if (sharesRows(forest)) return Infinity;
  if (!areSmall(forest)) return countCrownSplits(trees) * ROWS_PER_SPLIT + nodeCount * ROWS_PER_NODE;
  // Symmetric trees are quicker in that form even for one record.
  const mayBeSymmetric = sumsTrees(forest) && trees.every(({ features: { length } }) => (length & (length + 1)) === 0);
  return mayBeSymmetric ? 0 : (nodeCount / 2) * ROWS_PER_SPLIT;
}

/** Slices up to `crownSplits` of each tree, or with 0 all of it. Gives nothing if the tests are too many. */
function* sliceTrees(
  engine: Engine,
  region: Region,
  { schema, trees }: Forest,
  packed: Pointer,
  crownSplits: number,
): Work<Sliced | undefined> {
  const { exports, memory } = engine;
  const featureCount = schema.features.length;
  const splitCount = trees.reduce((sum, { features }) => sum + Math.min(features.length, crownSplits || Infinity), 0);
  const codeCount = trees.reduce((sum, { categories }) => sum + categories.length, 0);
  const largest = trees.reduce((most, tree) => (tree.features.length > most.features.length ? tree : most));
  const output = region.allocate(exports.slicedBytes(trees.length, splitCount, codeCount, featureCount));
  let bytes = 0;
  try {
    return yield* withRegion(engine, function* (own) {
      const nodeCount = largest.childCounts.length;
      const scratch = own.allocate(exports.slicerBytes(splitCount, featureCount, nodeCount));
      const staged = own.allocate(stagedTreeBytes(keepSamples(largest)));
      const slicer = exports.openSlicer(packed, splitCount, crownSplits, nodeCount, output, scratch);
      let fits = true;
      const slice = (start: number, end: number): void => {
        for (let tree = start; fits && tree < end; tree++) {
          if (crownSplits) stageTree(memory, keepSamples(trees[tree]), staged);
          fits = exports.sliceTree(slicer, tree, staged) !== 0;
        }
      };
      yield* inSlices(trees.length, slice, (2 * splitCount) / trees.length + nodeCount / 8);
      if (!fits) return undefined;
      bytes = exports.finishSlicing(slicer);
      return { pointer: bytes ? output : packed, bytes };
    });
  } finally {
    shrinkAllocation(region, output, bytes);
  }
}

function* sliceForest(engine: Engine, region: Region, forest: Forest, packed: Pointer): Work<Sliced> {
  const { trees } = forest;
  const whole = areSmall(forest) ? yield* sliceTrees(engine, region, forest, packed, 0) : undefined;
  const sliced = whole ?? (yield* sliceTrees(engine, region, forest, packed, countCrownSplits(trees)));
  return sliced ?? { pointer: packed, bytes: 0 };
}

/** Gives the form of a packed forest that is quickest for so many rows, if none of them is skipped. */
export function* addShortcuts(
  engine: Engine,
  region: Region,
  forest: Forest,
  packed: Pointer,
  rowCount: number,
): Work<Pointer> {
  return rowCount < countRepayingRows(forest) ? packed : (yield* sliceForest(engine, region, forest, packed)).pointer;
}

/** How many more rows each cached forest must meet before it is sliced. Infinity once that has begun. */
const awaitedRows = new WeakMap<CachedForest, number>();

/** As `cachedForest`, for a prediction of `rowCount` rows. Those of earlier predictions count towards its shortcuts. */
export function* cacheWithShortcuts(engine: Engine, forest: Forest, rowCount = 0): Work<CachedForest> {
  const cached = yield* cachedForest(engine, forest);
  const awaited = (awaitedRows.get(cached) ?? countRepayingRows(forest)) - rowCount;
  // A first prediction may be the only one, and threads share its rows but not the slicing. So it must repay that twice.
  const isDue = awaited <= (awaitedRows.has(cached) ? 0 : -rowCount / 2);
  awaitedRows.set(cached, isDue ? Infinity : awaited);
  // A page may have begun with the kernels of `treefit/predict`, before the main entry loaded.
  if (!isDue || !('predictRows' in (engine.exports as object))) return cached;
  cached.readers++;
  try {
    const { pointer, bytes } = yield* sliceForest(engine, cached.region, forest, cached.pointer);
    cached.pointer = pointer;
    growCachedForest(engine, cached, bytes);
    return cached;
  } finally {
    cached.readers--;
  }
}
