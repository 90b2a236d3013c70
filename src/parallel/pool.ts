import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { TreefitError } from '../core/errors.js';
import type { Assignment } from './worker.js';

export const coreCount = (): number => availableParallelism();

/** Piscina threads that all work on one memory. */
export class Pool {
  /** Set once a thread has failed outside any job. Such a pool may still be writing to its memory. */
  hasFailed = false;
  #piscina: Piscina | undefined;
  readonly #rejections = new Set<(cause: unknown) => void>();

  /** Makes sure that this many jobs can run at once. */
  async provide(threads: number): Promise<void> {
    // Importing it takes longer than a small fit does.
    const { Piscina } = await import('piscina');
    if (this.#piscina && this.#piscina.maxThreads >= threads) return;
    const smaller = this.#piscina;
    const piscina = new Piscina({
      filename: new URL('./worker.js', import.meta.url).href,
      minThreads: threads,
      maxThreads: Math.max(threads, coreCount()),
      idleTimeout: Infinity,
      closeTimeout: 2 ** 31 - 1,
      recordTiming: false,
      // The host's flags, such as --input-type or a loader, are not meant for these threads.
      execArgv: [],
    });
    piscina.on('error', (cause) => {
      this.hasFailed = true;
      for (const reject of this.#rejections) reject(cause);
    });
    this.#piscina = piscina;
    void smaller?.close();
  }

  async run(assignment: Assignment): Promise<unknown> {
    let rejection: (cause: unknown) => void = () => {};
    try {
      return await new Promise((resolve, reject) => {
        rejection = reject;
        this.#rejections.add(reject);
        if (this.hasFailed || !this.#piscina) reject(new Error('the pool has stopped'));
        else this.#piscina.run(assignment).then(resolve, reject);
      });
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new TreefitError(
        'WORKER_FAILED',
        `A worker thread failed (${reason}). \`fitSync\` and \`predict\` need none.`,
        { cause },
      );
    } finally {
      this.#rejections.delete(rejection);
    }
  }

  close(): void {
    void this.#piscina?.destroy();
    this.#piscina = undefined;
  }
}
