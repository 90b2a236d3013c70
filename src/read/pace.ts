import { nextTurn } from '../core/node-turn.js';

const LONGEST_TURN_MILLISECONDS = 10;

/** Keeps reading from holding the event loop, and ends it on an abort. */
export class Pace {
  #turnStart = performance.now();

  constructor(private readonly signal: AbortSignal | undefined) {}

  async pause(): Promise<void> {
    if (performance.now() - this.#turnStart > LONGEST_TURN_MILLISECONDS) {
      await nextTurn();
      this.#turnStart = performance.now();
    }
    this.signal?.throwIfAborted();
  }

  /** Waits for something that may never come, such as the next chunk of a stream. */
  async wait<Result>(start: () => Promise<Result>): Promise<Result> {
    await this.pause();
    const { signal } = this;
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      start()
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener('abort', abort));
    });
  }
}
