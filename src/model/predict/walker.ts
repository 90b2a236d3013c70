// How a batch of rows goes down the trees. Each entry offers a way, so that a bundle holds only the one that it uses.

import type { findPlainColumns } from '../../data/plain-columns.js';
import type { EncodedRows } from '../../data/schema.js';
import type { Engine, Work } from '../../kernel/work.js';
import type { Forest } from '../kind.js';
import type { CachedForest } from './forest-cache.js';
import type { createPairReader } from './pairs.js';

/** Takes the totals of `count` rows, in a view that is valid only during the call. */
export type TotalsReader = (totals: Float64Array, firstRow: number, count: number) => void;

export interface Walker {
  /** `rows` holds the model's columns, from which any features have yet to be derived. */
  predictColumns(engine: Engine, forest: Forest, rows: EncodedRows, onRows: TotalsReader): Work<void>;
  /** Caches a forest, with any quicker form that suits single records. */
  cacheForest(engine: Engine, forest: Forest): Work<CachedForest>;
  readonly createPairReader?: typeof createPairReader;
  readonly findPlainColumns?: typeof findPlainColumns;
}

export let walker: Walker;

export function offerWalker(offered: Walker): void {
  walker = offered;
}

export function offerFallbackWalker(offered: Walker): void {
  walker ??= offered;
}
