import type { Executor, Session, Shared } from '../core/executor.js';
import { type Work, waitFor } from '../kernel/work.js';

/** Enough trees are on order, for each thread of the workers, that none waits while a piece is staged or scored. */
const TREES_PER_THREAD = 4;

/** What one call holds of an executor. It connects only when it has jobs to hand out. */
export class Remote {
  /** Notes about where the work ran. They are no part of a model's file, which is the same wherever it was grown. */
  readonly notes = new Set<string>();
  /** Columns are shared once, and kept to the end of the call. */
  readonly columns = new WeakMap<object, Promise<Shared>>();
  /** For each fit: the trees that workers grew, and the totals of their out-of-bag votes on the staged rows. */
  readonly outOfBag = new WeakMap<object, { readonly trees: readonly object[]; readonly totals: Float64Array }>();
  readonly #executor: Executor;
  readonly #ender = new AbortController();
  #opened: ReturnType<Executor['open']> | undefined;

  constructor(executor: Executor) {
    this.#executor = executor;
  }

  connect(): Work<Session> {
    this.#opened ??= this.#executor.open(this.#ender.signal);
    return waitFor(this.#opened.session);
  }

  /** How many pieces of this many trees must go on at once to keep the workers busy. */
  *countLanes(treesInPiece: number): Work<number> {
    const threads = (yield* this.connect()).workers.reduce((sum, count) => sum + count, 0);
    return 1 + Math.ceil((threads * TREES_PER_THREAD) / treesInPiece);
  }

  async close(): Promise<void> {
    this.#ender.abort();
    await this.#opened?.closed;
  }
}
