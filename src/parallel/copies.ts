// A page that is not cross-origin isolated can share no memory. There each thread is sent a copy of the arena for one
// batch, runs the same jobs at the same addresses, and at the end gives back what they wrote.

import { applyChange, type Change, listChangesJob, type Piece, receiveJob } from '../jobs/copy.js';
import { type Arena, type Extent, listTaken, Region } from '../kernel/arena.js';
import { inTurn } from '../kernel/drive.js';
import type { Batch, Lane } from '../kernel/work.js';
import type { Call } from './call.js';
import { openPool, sharesMemory } from './node-threads.js';
import { onAbort } from './on-abort.js';
import type { Pool } from './pool.js';
import { hasThread } from './sharing.js';

const PIECE_BYTES = 2 ** 17;
const MESSAGE_BYTES = 2 ** 21;
const BYTES_PER_MILLISECOND = 500_000;
/** For the copies of one batch together. */
const MOST_COPIED_BYTES = 2 ** 32;

/** What it costs to start a batch on a thread. */
export function copyingMilliseconds({ takenBytes }: Arena): number {
  return sharesMemory() ? 0 : takenBytes / BYTES_PER_MILLISECOND;
}

function countThreads({ job, milliseconds }: Batch, arena: Arena, threads: number): number {
  const affordable = MOST_COPIED_BYTES / arena.takenBytes / (job.onlyReads ? 1 : 2);
  const worthwhile = job.isTeam ? 1 : milliseconds / copyingMilliseconds(arena);
  return Math.max(1, Math.floor(Math.min(threads, affordable, worthwhile)));
}

function* cutIntoPieces(extents: readonly Extent[]): Generator<Extent> {
  for (const { start, end } of extents) {
    for (let at = start; at < end; at += PIECE_BYTES) yield { start: at, end: Math.min(end, at + PIECE_BYTES) };
  }
}

class Copies {
  /** Pools of one thread each. */
  readonly pools: Pool[] = [];
  readonly #idle: Pool[] = [];
  readonly #call: Call;
  readonly #batch: Batch;
  readonly #lane: Lane;
  readonly #pieces: readonly Extent[];

  constructor(call: Call, batch: Batch) {
    const { arena } = call.runtime.engine;
    this.#call = call;
    this.#batch = batch;
    // The workspace need only be clear of what is copied, so this thread does not hold on to it.
    const region = new Region(arena);
    this.#lane = { workspace: region.allocate(batch.workspaceBytes), cancelFlag: call.cancelFlag };
    region.release();
    this.#pieces = [...cutIntoPieces(listTaken(arena))];
  }

  readonly runJob = async (input: unknown): Promise<unknown> => {
    const pool = this.#idle.pop() ?? (await this.#openCopy());
    const output = await this.#send(pool, this.#batch.job.name, input);
    this.#idle.push(pool);
    return output;
  };

  async takeChanges(pool: Pool): Promise<void> {
    const { runtime, signal } = this.#call;
    for (const change of (await this.#send(pool, listChangesJob.name)) as Change[]) {
      await inTurn(() => applyChange(runtime.engine.memory, change), signal);
    }
  }

  async #openCopy(): Promise<Pool> {
    const { runtime, signal } = this.#call;
    const pool = runtime.idleCopies.pop() ?? openPool(1, 1);
    this.pools.push(pool);
    const keepsThem = !this.#batch.job.onlyReads;
    for (let next = 0; next < this.#pieces.length; ) {
      const { buffer } = runtime.engine.memory;
      const pieces: Piece[] = [];
      await inTurn(() => {
        for (let bytes = 0; bytes < MESSAGE_BYTES && next < this.#pieces.length; next++) {
          const { start, end } = this.#pieces[next];
          pieces.push({ start, words: new Int32Array(buffer, start, (end - start) / 4).slice() });
          bytes += end - start;
        }
      }, signal);
      const transfers = pieces.map(({ words }) => words.buffer);
      await this.#send(pool, receiveJob.name, { memoryBytes: buffer.byteLength, pieces, keepsThem }, transfers);
    }
    return pool;
  }

  #send(pool: Pool, name: string, input?: unknown, transfers?: ArrayBuffer[]): Promise<unknown> {
    return this.#call.send(() => pool, { name, input, lane: this.#lane, transfers });
  }
}

/** Batches take turns, since each may hold a copy for every core. `run` deals out the jobs. */
export async function withCopies(
  call: Call,
  batch: Batch,
  threads: number,
  run: (runJob: Copies['runJob'], threads: number) => Promise<void>,
): Promise<void> {
  const { runtime, signal } = call;
  const { milliseconds } = batch;
  const leave = await runtime.jobs.enter(milliseconds, (running) => hasThread(running, milliseconds, 1), signal);
  let pools: readonly Pool[] = [];
  // No flag reaches these threads, so they are ended.
  const stopListening = onAbort(signal, () => {
    for (const pool of pools) void pool.close();
  });
  try {
    const copies = new Copies(call, batch);
    pools = copies.pools;
    await run(copies.runJob, countThreads(batch, runtime.engine.arena, threads));
    await Promise.all(pools.map((pool) => copies.takeChanges(pool)));
  } catch (failure) {
    call.fail(failure);
  } finally {
    stopListening();
    if (!signal.aborted) runtime.idleCopies.push(...pools);
    leave();
  }
}
