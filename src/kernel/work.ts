// Training and prediction are written once, as generators that yield batches of jobs. Whoever drives the generator
// decides where the jobs run: here on the calling thread, or in src/parallel on a pool.

import { Arena, Region } from './arena.js';
import type { InferenceExports, Pointer } from './exports.generated.js';
import { createMemory, instantiate, type Kernel, type Module } from './instance.js';

/** The owning thread's handle on a memory. */
export interface Engine<Exports extends InferenceExports = InferenceExports> extends Kernel<Exports> {
  readonly arena: Arena;
}

/** What one running job has to itself. */
export interface Lane {
  readonly workspace: Pointer;
  /** A 32-bit word that turns nonzero when the result is no longer wanted. */
  readonly cancelFlag: Pointer;
}

/** Its input and output must survive a structured clone. It must not keep the arrays of its output. */
export interface Job<Input, Output, Exports extends InferenceExports = InferenceExports> {
  readonly name: string;
  /** It writes only to its workspace, so a copy of the memory has nothing to give back. */
  readonly onlyReads?: true;
  /** More threads help it only if they share the memory. */
  readonly isTeam?: true;
  run(kernel: Kernel<Exports>, input: Input, lane: Lane): Output;
}

/**
 * Its jobs may run on copies of the memory. So `next` allocates nothing, only its first call may write to the memory,
 * and what jobs write there can be read only once the batch has ended.
 */
export interface Batch<Input = unknown, Output = unknown, Exports extends InferenceExports = InferenceExports> {
  readonly job: Job<Input, Output, Exports>;
  readonly workspaceBytes: number;
  /** Each job has a large cost of its own, such as reading a whole forest, so there are few. */
  readonly wantsFewJobs?: true;
  /** A guess for one thread, which decides only whether the pool is worth waking. */
  readonly milliseconds: number;
  /** How many jobs of like length it can be cut into, if it gives shorter ones for more threads. */
  readonly count?: number;
  /** The next job, if one is ready. The batch ends when none is, and none is running. */
  next(threads: number): Input | undefined;
  accept?(output: Output, input: Input): void;
}

/** Pieces of work that do not depend on each other, such as folds, and so can go on side by side. */
export interface Fork {
  readonly count: number;
  /** A guess at the time of all the pieces on one thread, as in a batch. */
  readonly milliseconds: number;
  /** How many should go on at once. They divide the threads between them. */
  lanes(threads: number): number;
  /** Takes the place of `lanes` where the pieces mostly wait for other machines, so that threads set no limit. */
  readonly waitingLanes?: number;
  start(index: number): Work<void>;
}

/** Waits until other calls leave room for about this much of the arena. Only the first claim of a call counts. */
export interface Claim {
  readonly claimedBytes: number;
}

/** Waits for another call or machine. The promise must not reject. */
export interface Wait {
  readonly until: Promise<void>;
}

/** A synchronous call cannot wait, so it goes straight on past a claim or a wait. */
export type Step = Batch | Fork | Claim | Wait;

/** Yields a step to have it run, or nothing to let the event loop turn. */
export type Work<Result> = Generator<Step | undefined, Result, undefined>;

export function createEngine<Exports extends InferenceExports>(module: Module, shared: boolean): Engine<Exports> {
  const [memory, mostPages] = createMemory(shared);
  return { ...instantiate<Exports>(module, memory), arena: new Arena(memory, mostPages) };
}

export function* runBatch<Input, Output, Exports extends InferenceExports>(
  batch: Batch<Input, Output, Exports>,
): Work<void> {
  yield batch as unknown as Batch;
}

export function* runOneJob<Input, Output, Exports extends InferenceExports>(
  batch: Omit<Batch<Input, Output, Exports>, 'next' | 'accept'>,
  input: Input,
): Work<Output> {
  const inputs = [input];
  const outputs: Output[] = [];
  yield* runBatch({ ...batch, next: () => inputs.pop(), accept: (output) => outputs.push(output) });
  return outputs[0];
}

export function* runLanes(fork: Fork): Work<void> {
  yield fork;
}

/** Only for work that is driven asynchronously. */
export function* waitFor<Result>(promise: Promise<Result>): Work<Result> {
  const outcomes: PromiseSettledResult<Result>[] = [];
  yield { until: Promise.allSettled([promise]).then((settled) => void outcomes.push(...settled)) };
  if (outcomes[0].status === 'rejected') throw outcomes[0].reason;
  return outcomes[0].value;
}

export function* withRegion<Result>(engine: Engine, work: (region: Region) => Work<Result>): Work<Result> {
  const region = new Region(engine.arena);
  try {
    return yield* work(region);
  } finally {
    region.release();
  }
}

export function openCancelFlag(region: Region): Pointer {
  return region.copyIn(Int32Array.of(0));
}

/** Runs a batch on the calling thread, with a pause after each job, or the pieces of a fork one after another. */
export function* runHere(engine: Engine, step: Step): Work<void> {
  if ('job' in step) yield* runBatchHere(engine, step);
  if ('start' in step) for (let index = 0; index < step.count; index++) yield* step.start(index);
}

function runBatchHere(engine: Engine, batch: Batch): Work<void> {
  return withRegion(engine, function* (region) {
    const lane = { workspace: region.allocate(batch.workspaceBytes), cancelFlag: openCancelFlag(region) };
    for (let input = batch.next(1); input !== undefined; input = batch.next(1)) {
      const output = batch.job.run(engine, input, lane);
      batch.accept?.(output, input);
      yield;
    }
  });
}

export function finishWork<Result>(engine: Engine, work: Work<Result>, signal?: AbortSignal): Result {
  try {
    for (;;) {
      signal?.throwIfAborted();
      const step = work.next();
      if (step.done) return step.value;
      if (step.value) finishWork(engine, runHere(engine, step.value), signal);
    }
  } finally {
    // Runs the work's own `finally` blocks, which release its memory.
    work.return(undefined as Result);
  }
}
