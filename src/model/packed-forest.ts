// The form of a forest that the kernels walk. It is derived from the trees, and cached in an arena while there is room.

import { isClassic } from '../core/settings.js';
import { type Arena, Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.js';
import { dealRanges, type Engine, type Job, runBatch, type Work } from '../kernel/work.js';
import { linkedBytes, linkTree, stageCategoryCounts } from './linked-tree.js';
import type { ModelState } from './state.js';
import type { Tree } from './tree.js';
import { stagedTreeBytes, stageTree } from './tree-memory.js';

const CACHE_BYTES = 2 ** 29;
/** An address and a size. */
const ENTRY_BYTES = 8;
const NODES_PER_MILLISECOND = 100_000;

/** What prediction needs of a model. */
export type Forest = Pick<ModelState, 'schema' | 'settings' | 'trees'>;

interface PackInput {
  readonly trees: readonly Tree[];
  /** The first tree's entry in the forest's table. */
  readonly entry: Pointer;
  readonly forest: Pointer;
  readonly votesHard: boolean;
}

export const packJob: Job<PackInput, void> = {
  name: 'pack',
  run({ exports, memory }, { trees, entry, forest, votesHard }, { workspace }) {
    trees.forEach((tree, index) => {
      const staged = workspace + exports.PACKING_BYTES.value;
      stageTree(memory, tree, staged);
      exports.packTree(staged, forest, votesHard, entry + index * ENTRY_BYTES, workspace);
    });
  },
};

/** 16 bytes for a node, for a list, and for each class of a mixed leaf: at most twice the classes beyond one a leaf. */
export function packedBytes({ childCounts, classes, classCounts, categories, categoryCounts }: Tree): number {
  const records = childCounts.length + categoryCounts.length + (classes.length - classCounts.length) * 2;
  return records * 16 + categories.length * 4;
}

export function* packForest(engine: Engine, region: Region, source: Forest): Work<Pointer> {
  const { schema, settings, trees } = source;
  const forest = region.allocate(engine.exports.FOREST_BYTES.value);
  const linked = isClassic(settings.algorithm) ? linkTree(engine, region, source, trees[0]) : 0;
  const entries = linked ? [] : trees.flatMap((tree) => [region.allocate(packedBytes(tree)), 0]);
  const treeTable = region.copyIn(Uint32Array.from(entries));
  const shape = [schema.features.length, schema.classes?.length ?? 0, stageCategoryCounts(region, schema)] as const;
  engine.exports.describeForest(forest, treeTable, trees.length, linked, ...shape);
  if (linked) return forest;

  const milliseconds = trees.reduce((sum, tree) => sum + tree.childCounts.length, 0) / NODES_PER_MILLISECOND;
  const nextRange = dealRanges({ start: 0, end: trees.length }, milliseconds);
  const votesHard = settings.voting === 'hard';
  yield* runBatch({
    job: packJob,
    milliseconds,
    workspaceBytes:
      engine.exports.PACKING_BYTES.value + trees.reduce((most, tree) => Math.max(most, stagedTreeBytes(tree)), 0),
    next(threads) {
      const range = nextRange(threads);
      if (!range) return undefined;
      return {
        trees: trees.slice(range.start, range.end),
        entry: treeTable + range.start * ENTRY_BYTES,
        forest,
        votesHard,
      };
    },
  });
  return forest;
}

export interface CachedForest {
  /** 0 once it has been evicted. */
  pointer: Pointer;
  /** How many predictions are reading it. It is never evicted under them. */
  readers: number;
  /** Set by each use and cleared by a sweep, so a forest in use gets a second chance. */
  wasUsed: boolean;
  readonly region: Region;
  readonly bytes: number;
}

class ForestCache {
  readonly byForest = new WeakMap<Forest, CachedForest>();
  readonly #entries = new Set<CachedForest>();
  #bytes = 0;

  add(forest: Forest, entry: CachedForest): void {
    this.byForest.set(forest, entry);
    this.#entries.add(entry);
    this.#bytes += entry.bytes;
  }

  makeRoom(bytes: number): void {
    while (this.#bytes + bytes > CACHE_BYTES && this.evictOne());
  }

  evictOne(): boolean {
    for (const entry of this.#entries) {
      if (entry.readers > 0) continue;
      this.#entries.delete(entry);
      if (entry.wasUsed) {
        entry.wasUsed = false;
        this.#entries.add(entry);
        continue;
      }
      entry.pointer = 0;
      entry.region.release();
      this.#bytes -= entry.bytes;
      return true;
    }
    return false;
  }
}

const caches = new WeakMap<Arena, ForestCache>();

function cacheOf(arena: Arena): ForestCache {
  const cache = caches.get(arena) ?? new ForestCache();
  caches.set(arena, cache);
  arena.reclaim = () => cache.evictOne();
  return cache;
}

export function* cachedForest(engine: Engine, forest: Forest): Work<CachedForest> {
  const cache = cacheOf(engine.arena);
  const known = cache.byForest.get(forest);
  if (known?.pointer) {
    known.wasUsed = true;
    return known;
  }
  const bytesOf = isClassic(forest.settings.algorithm) ? linkedBytes : packedBytes;
  const bytes = forest.trees.reduce((sum, tree) => sum + bytesOf(tree), 0);
  const entry = { pointer: 0, readers: 0, wasUsed: true, region: new Region(engine.arena), bytes };
  cache.makeRoom(bytes);
  try {
    entry.pointer = yield* packForest(engine, entry.region, forest);
  } finally {
    if (entry.pointer === 0) entry.region.release();
  }
  cache.add(forest, entry);
  return entry;
}
