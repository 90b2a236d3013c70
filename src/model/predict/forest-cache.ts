// Keeps packed forests in an arena, while their models are alive and there is room.

import { type Arena, Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { CACHE_BYTES, watchCollection } from '../../kernel/idle.js';
import type { Engine, Work } from '../../kernel/work.js';
import { type Forest, sharesRows } from '../kind.js';
import { linkedBytes } from '../tree/linked-tree.js';
import { packedBytes, packForest } from './packed-forest.js';

export interface CachedForest {
  /** 0 once it has been evicted. */
  pointer: Pointer;
  /** How many predictions are reading it. It is never evicted under them. */
  readers: number;
  /** Set by each use and cleared by a sweep, so a forest in use gets a second chance. */
  wasUsed: boolean;
  readonly region: Region;
  bytes: number;
}

class ForestCache {
  readonly byForest = new WeakMap<Forest, CachedForest>();
  readonly packing = new Map<Forest, Promise<void>>();
  readonly #entries = new Set<CachedForest>();
  readonly #collected = watchCollection<CachedForest>((entry) => this.#evict(entry));
  bytes = 0;

  add(forest: Forest, entry: CachedForest): void {
    this.byForest.set(forest, entry);
    this.#collected.register(forest, entry, entry);
    this.#entries.add(entry);
    this.bytes += entry.bytes;
  }

  makeRoom(bytes: number): void {
    while (this.bytes + bytes > CACHE_BYTES && this.evictOne());
  }

  evictOne(): boolean {
    for (const entry of this.#entries) {
      if (entry.readers > 0) continue;
      if (!entry.wasUsed) {
        this.#evict(entry);
        return true;
      }
      entry.wasUsed = false;
      this.#entries.delete(entry);
      this.#entries.add(entry);
    }
    return false;
  }

  #evict(entry: CachedForest): void {
    this.#entries.delete(entry);
    this.#collected.unregister(entry);
    this.bytes -= entry.bytes;
    entry.pointer = 0;
    entry.region.release();
  }
}

const caches = new WeakMap<Arena, ForestCache>();

function cacheOf(arena: Arena): ForestCache {
  const cache = caches.get(arena) ?? new ForestCache();
  caches.set(arena, cache);
  arena.reclaim = () => cache.evictOne();
  return cache;
}

export function findCachedForest({ arena }: Engine, forest: Forest): CachedForest | undefined {
  const known = caches.get(arena)?.byForest.get(forest);
  if (!known?.pointer) return undefined;
  known.wasUsed = true;
  return known;
}

/** Counts what has been added to the region of a forest that has a reader. */
export function growCachedForest({ arena }: Engine, entry: CachedForest, bytes: number): void {
  const cache = cacheOf(arena);
  cache.makeRoom(bytes);
  cache.bytes += bytes;
  entry.bytes += bytes;
}

/** How to pack a forest with more than its trees. */
interface Packing {
  readonly pack: typeof packForest;
  readonly extraBytes: number;
}

export function* cachedForest(
  engine: Engine,
  forest: Forest,
  { pack, extraBytes }: Packing = { pack: packForest, extraBytes: 0 },
): Work<CachedForest> {
  const cache = cacheOf(engine.arena);
  // Requests that meet a new model together would otherwise each pack a copy of it.
  for (let until: Promise<void> | undefined; until !== cache.packing.get(forest); ) {
    until = cache.packing.get(forest);
    if (until) yield { until };
  }
  const known = findCachedForest(engine, forest);
  if (known) return known;

  const bytesOf = sharesRows(forest) ? linkedBytes : packedBytes;
  const bytes = forest.trees.reduce((sum, tree) => sum + bytesOf(tree), extraBytes);
  const entry = { pointer: 0, readers: 0, wasUsed: true, region: new Region(engine.arena), bytes };
  cache.makeRoom(bytes);
  let announceEnd!: () => void;
  cache.packing.set(
    forest,
    new Promise((resolve) => {
      announceEnd = resolve;
    }),
  );
  try {
    entry.pointer = yield* pack(engine, entry.region, forest);
    cache.add(forest, entry);
    return entry;
  } finally {
    if (entry.pointer === 0) entry.region.release();
    cache.packing.delete(forest);
    announceEnd();
  }
}
