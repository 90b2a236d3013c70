import type { RunOptions } from '../core/options.js';
import { Region } from '../kernel/arena.js';
import { driveWork } from '../kernel/drive.js';
import type { Pointer, TrainingExports } from '../kernel/exports.js';
import { type Batch, type Engine, finishWork, openCancelFlag, type Work } from '../kernel/work.js';
import { coreCount } from './pool.js';
import { acquireRuntime, type Runtime, releaseRuntime } from './runtime.js';

/** Less work than this is done sooner than it is handed over, and does not hold the event loop for long. */
const POOL_MILLISECONDS = 4;

type Start<Result> = (engine: Engine<TrainingExports>) => Work<Result>;

/** Keeps up to `threads` jobs running. After a failure it waits for them, since they are using the memory. */
async function runOnPool(
  { engine, module, pool }: Runtime,
  batch: Batch,
  threads: number,
  signal?: AbortSignal,
): Promise<void> {
  await pool.provide(threads);
  signal?.throwIfAborted();
  const { memory } = engine;
  const region = new Region(engine.arena);
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let cancelFlag: Pointer = 0;
  const fail = (error: unknown): void => {
    failures.push(error);
    Atomics.store(new Int32Array(memory.buffer, cancelFlag, 1), 0, 1);
  };
  const abort = (): void => fail(signal?.reason);

  try {
    cancelFlag = openCancelFlag(region);
    const idle = [region.allocate(batch.workspaceBytes)];
    // Where memory is short, fewer threads work.
    while (idle.length < threads) {
      const workspace = region.tryAllocate(batch.workspaceBytes);
      if (workspace === undefined) break;
      idle.unshift(workspace);
    }
    const laneCount = idle.length;
    signal?.addEventListener('abort', abort);
    const runJob = async (input: unknown, workspace: Pointer): Promise<void> => {
      const output = await pool.run({ module, memory, name: batch.job.name, input, lane: { workspace, cancelFlag } });
      idle.push(workspace);
      if (failures.length === 0) batch.accept?.(output, input);
    };
    do {
      while (idle.length > 0 && failures.length === 0) {
        const input = batch.next(laneCount);
        if (input === undefined) break;
        const job: Promise<void> = runJob(input, idle.pop() as Pointer)
          .catch(fail)
          .then(() => void running.delete(job));
        running.add(job);
      }
      if (running.size === 0) break;
      await Promise.race(running);
    } while (running.size > 0 || failures.length === 0);
  } finally {
    signal?.removeEventListener('abort', abort);
    region.release();
  }
  if (failures.length > 0) throw failures[0];
}

export async function execute<Result>(
  start: Start<Result>,
  { threads = coreCount(), signal }: RunOptions,
): Promise<Result> {
  const runtime = acquireRuntime();
  try {
    return await driveWork(runtime.engine, start(runtime.engine), signal, (batch) =>
      batch.milliseconds < POOL_MILLISECONDS ? undefined : runOnPool(runtime, batch, threads, signal),
    );
  } finally {
    releaseRuntime(runtime);
  }
}

export function executeSync<Result>(start: Start<Result>, { signal }: RunOptions): Result {
  const runtime = acquireRuntime();
  try {
    return finishWork(runtime.engine, start(runtime.engine), signal);
  } finally {
    releaseRuntime(runtime);
  }
}
