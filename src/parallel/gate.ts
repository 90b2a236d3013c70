import { onAbort } from './on-abort.js';

/** A queue for a scarce resource. Each waiter enters as soon as its own rule admits it, the earliest first. */
export class Gate {
  readonly #sizes: number[] = [];
  readonly #waiting = new Set<() => void>();

  /** `admits` is given the sizes of those inside, and must admit when there are none. Gives the way to leave. */
  enter(size: number, admits: (sizes: readonly number[]) => boolean, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stopListening = onAbort(signal, () => {
        stopWaiting();
        reject(signal.reason);
      });
      const stopWaiting = (): void => {
        this.#waiting.delete(attempt);
        stopListening();
      };
      const attempt = (): void => {
        if (!admits(this.#sizes)) return;
        stopWaiting();
        this.#sizes.push(size);
        resolve(() => this.#leave(size));
      };
      this.#waiting.add(attempt);
      attempt();
    });
  }

  #leave(size: number): void {
    this.#sizes.splice(this.#sizes.indexOf(size), 1);
    for (const attempt of this.#waiting) attempt();
  }
}
