import type { Piscina } from 'piscina';
import type { Assignment, Pool } from './pool.js';

/** Starting a thread holds the event loop, so any more start one by one, as jobs need them. */
const MOST_STARTED_AT_ONCE = 16;

export class PiscinaPool implements Pool {
  capacity: number;
  readonly #piscina: Piscina;
  readonly #running = new Set<Promise<unknown>>();
  #stopped: Promise<void> | undefined;
  #failure: unknown;

  constructor(Threads: typeof Piscina, filename: string, threads: number, capacity: number) {
    this.capacity = capacity;
    this.#piscina = new Threads({
      filename,
      minThreads: Math.min(threads, MOST_STARTED_AT_ONCE),
      maxThreads: capacity,
      idleTimeout: Infinity,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
    });
    // Piscina fails the job of a thread that dies, but a job that is waiting for threads that never start would hang.
    this.#piscina.on('error', (cause) => void this.#stop(cause));
    this.#piscina.on('workerDestroy', () =>
      queueMicrotask(() => this.#piscina.threads.length === 0 && this.#stop(new Error('it ended as it started'))),
    );
  }

  async run(assignment: Assignment): Promise<unknown> {
    const job = this.#piscina.run(assignment);
    this.#running.add(job);
    try {
      return await job;
    } catch (cause) {
      await this.#stopped;
      throw this.#failure ?? cause;
    } finally {
      this.#running.delete(job);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    await this.#stop();
  }

  /** Piscina rejects every job at once, and resolves when the threads have ended. */
  #stop(failure?: unknown): Promise<void> {
    this.capacity = 0;
    this.#failure ??= failure;
    this.#stopped ??= this.#piscina.destroy();
    return this.#stopped;
  }
}
