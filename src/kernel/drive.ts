import { type Batch, type Engine, type Fork, runHere, type Work } from './work.js';

const LONGEST_TURN_MILLISECONDS = 10;

/** Runs a step somewhere else, or declines by returning nothing. */
export type Offload = (step: Batch | Fork) => Promise<void> | undefined;

/** Drives work to its end, letting the event loop turn and checking `signal` as it goes. */
export function driveWork<Result>(
  engine: Engine,
  work: Work<Result>,
  signal?: AbortSignal,
  offload?: Offload,
): Promise<Result> {
  let turnStart = performance.now();

  async function drive<Value>(current: Work<Value>): Promise<Value> {
    try {
      for (;;) {
        signal?.throwIfAborted();
        const step = current.next();
        if (step.done) return step.value;
        const offloaded = step.value && offload?.(step.value);
        if (offloaded) await offloaded;
        else if (step.value) await drive(runHere(engine, step.value));
        const isDue = performance.now() - turnStart > LONGEST_TURN_MILLISECONDS;
        if (isDue && !offloaded) await new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
        if (isDue) turnStart = performance.now();
      }
    } finally {
      current.return(undefined as Value);
    }
  }

  return drive(work);
}
