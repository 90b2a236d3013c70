import type { RunOptions } from '../core/options.js';
import { Region } from '../kernel/arena.js';
import { driveWork } from '../kernel/drive.js';
import type { Pointer, TrainingExports } from '../kernel/exports.js';
import { type Batch, type Engine, type Fork, finishWork, openCancelFlag, type Work } from '../kernel/work.js';
import { coreCount } from './pool.js';
import { acquireRuntime, type Runtime, releaseRuntime } from './runtime.js';

/** Less work than this is done sooner than it is handed over, and does not hold the event loop for long. */
const POOL_MILLISECONDS = 4;
/** In a fork, the calling thread has other lanes to serve, so it hands over smaller batches. */
const LANE_MILLISECONDS = 0.25;
/** A fork of less work than this ends before the threads have started. */
const FORK_MILLISECONDS = 40;

type Start<Result> = (engine: Engine<TrainingExports>) => Work<Result>;

/** Where memory is short there are fewer workspaces, and so fewer threads work. The lowest is taken first. */
function allocateWorkspaces(region: Region, bytes: number, threads: number): Pointer[] {
  const workspaces = [region.allocate(bytes)];
  while (workspaces.length < threads) {
    const workspace = region.tryAllocate(bytes);
    if (workspace === undefined) break;
    workspaces.unshift(workspace);
  }
  return workspaces;
}

/** Keeps a job running in each workspace. After a failure it waits for them, since they are using the memory. */
async function runJobs(
  { engine, module, pool }: Runtime,
  batch: Batch,
  idle: Pointer[],
  cancelFlag: Pointer,
  signal?: AbortSignal,
): Promise<void> {
  const { memory } = engine;
  const threads = idle.length;
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    failures.push(error);
    Atomics.store(new Int32Array(memory.buffer, cancelFlag, 1), 0, 1);
  };
  const abort = (): void => fail(signal?.reason);

  async function runJob(input: unknown, workspace: Pointer): Promise<void> {
    const output = await pool.run({ module, memory, name: batch.job.name, input, lane: { workspace, cancelFlag } });
    idle.push(workspace);
    if (failures.length === 0) batch.accept?.(output, input);
  }

  function startJobs(): void {
    while (idle.length > 0 && failures.length === 0) {
      const input = batch.next(threads);
      if (input === undefined) return;
      const job: Promise<void> = runJob(input, idle.pop() as Pointer)
        .then(startJobs)
        .catch(fail)
        .then(() => void running.delete(job));
      running.add(job);
    }
  }

  signal?.addEventListener('abort', abort);
  await Promise.resolve().then(startJobs).catch(fail);
  while (running.size > 0) await Promise.all(running);
  signal?.removeEventListener('abort', abort);
  if (failures.length > 0) throw failures[0];
}

async function runOnPool(runtime: Runtime, batch: Batch, threads: number, signal?: AbortSignal): Promise<void> {
  await runtime.pool.provide(threads);
  signal?.throwIfAborted();
  const region = new Region(runtime.engine.arena);
  try {
    const cancelFlag = openCancelFlag(region);
    await runJobs(runtime, batch, allocateWorkspaces(region, batch.workspaceBytes, threads), cancelFlag, signal);
  } finally {
    region.release();
  }
}

/** After a failure it stops the other lanes and waits for them, since they are using the memory. */
async function runFork(runtime: Runtime, fork: Fork, threads: number, signal?: AbortSignal): Promise<void> {
  await runtime.pool.provide(threads);
  signal?.throwIfAborted();
  const laneCount = Math.max(1, Math.min(threads, fork.count, fork.lanes(threads)));
  const controllers = Array.from({ length: laneCount }, () => new AbortController());
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    failures.push(error);
    for (const controller of controllers) controller.abort(error);
  };
  const abort = (): void => fail(signal?.reason);
  let next = 0;
  function* takePieces(): Work<void> {
    while (next < fork.count) yield* fork.start(next++);
  }
  signal?.addEventListener('abort', abort);
  const lanes = controllers.map(({ signal }, lane) => {
    const share = Math.floor((threads + lane) / laneCount);
    return drive(runtime, takePieces(), { threads: share, signal }, LANE_MILLISECONDS).catch(fail);
  });
  await Promise.all(lanes);
  signal?.removeEventListener('abort', abort);
  if (failures.length > 0) throw failures[0];
}

function drive<Result>(
  runtime: Runtime,
  work: Work<Result>,
  { threads = coreCount(), signal }: RunOptions,
  shortestBatch: number,
): Promise<Result> {
  return driveWork(runtime.engine, work, signal, (step) => {
    if ('job' in step) return step.milliseconds < shortestBatch ? undefined : runOnPool(runtime, step, threads, signal);
    return threads === 1 || step.milliseconds < FORK_MILLISECONDS ? undefined : runFork(runtime, step, threads, signal);
  });
}

export async function execute<Result>(start: Start<Result>, options: RunOptions): Promise<Result> {
  const runtime = acquireRuntime();
  try {
    return await drive(runtime, start(runtime.engine), options, POOL_MILLISECONDS);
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
