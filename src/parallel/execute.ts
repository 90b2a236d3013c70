import type { RunOptions } from '../core/options.js';
import { driveWork, inTurn } from '../kernel/drive.js';
import type { TrainingExports } from '../kernel/exports.generated.js';
import { type Batch, type Engine, type Fork, finishWork, runHere, type Work } from '../kernel/work.js';
import { Call } from './call.js';
import { withCopies } from './copies.js';
import { coreCount, HAS_THREADS, sharesMemory } from './node-threads.js';
import { onAbort } from './on-abort.js';
import { acquireRuntime, releaseRuntime } from './runtime.js';

/** Less work than this is done sooner than it is handed over, and does not hold the event loop for long. */
const POOL_MILLISECONDS = 4;
/** One job for each thread of a pool that is already running costs less to hand over. */
const FEW_JOBS_MILLISECONDS = 1.5;
/** In a fork, the calling thread has other lanes to serve, so it hands over smaller batches. */
const LANE_MILLISECONDS = 0.25;
/** So does a call with this much data: a poor guess of a batch's time could hold the event loop for long. */
const LARGE_CALL_BYTES = 2 ** 25;
/** Less work than this ends before the threads have started. */
const START_MILLISECONDS = 40;
/** Where the memory must be copied, the calling thread does up to a frame's worth itself. */
const COPY_MILLISECONDS = 16;
/** A team waits for any member that has no core, so only a small one may outnumber the cores. */
const SMALL_TEAM = 4;

type Start<Result> = (engine: Engine<TrainingExports>) => Work<Result>;

/** Keeps up to `threads` jobs going. After a failure it waits for them, since they are using the memory. */
async function runOnPool(
  call: Call,
  batch: Batch,
  threads: number,
  send: (input: unknown) => Promise<unknown>,
): Promise<void> {
  const running = new Set<Promise<void>>();

  async function runJob(input: unknown): Promise<void> {
    const output = await send(input);
    await inTurn(() => batch.accept?.(output, input), call.signal);
  }

  function startJobs(): void {
    while (running.size < threads && !call.signal.aborted) {
      const input = batch.next(threads);
      if (input === undefined) return;
      const job: Promise<void> = runJob(input)
        .catch(call.fail)
        .then(() => {
          running.delete(job);
          startJobs();
        })
        .catch(call.fail);
      running.add(job);
    }
  }

  await inTurn(startJobs).catch(call.fail);
  while (running.size > 0) await Promise.all(running);
}

/** A process's first few small batches run on the calling thread, in short jobs, and so may never need the pool. */
function runBeforePool({ runtime, signal }: Call, batch: Batch): Promise<void> | undefined {
  const { milliseconds, count = 1 } = batch;
  const jobs = Math.ceil(milliseconds / POOL_MILLISECONDS);
  if (runtime.pool || count < jobs || runtime.unpooledMilliseconds + milliseconds > START_MILLISECONDS)
    return undefined;
  runtime.unpooledMilliseconds += milliseconds;
  return driveWork(runtime.engine, runHere(runtime.engine, { ...batch, next: () => batch.next(jobs) }), signal);
}

function runShared(call: Call, batch: Batch, threads: number): Promise<void> {
  const most = batch.job.isTeam ? Math.max(coreCount(), SMALL_TEAM) : Infinity;
  return runOnPool(call, batch, Math.min(threads, most), (input) => call.runJob(batch, input));
}

function runOnCopies(call: Call, batch: Batch, threads: number): Promise<void> | undefined {
  if (batch.milliseconds < COPY_MILLISECONDS) return undefined;
  return withCopies(call, batch, threads, (send, copies) => runOnPool(call, batch, copies, send));
}

/** A lane that ends leaves its threads to the others. After a failure it waits for them all, since they use the memory. */
async function runFork(call: Call, fork: Fork, threads: number): Promise<void> {
  const laneCount = Math.max(1, Math.min(fork.count, fork.waitingLanes ?? Math.min(threads, fork.lanes(threads))));
  let next = 0;
  function* takePieces(): Work<void> {
    while (next < fork.count) yield* fork.start(next++);
  }
  const lanes = Array.from({ length: laneCount }, takePieces);
  const shareOf = (lane: Work<void>): number => Math.floor((threads + lanes.indexOf(lane)) / lanes.length) || 1;
  async function runLane(lane: Work<void>): Promise<void> {
    await drive(call, lane, () => shareOf(lane), true).catch(call.fail);
    lanes.splice(lanes.indexOf(lane), 1);
  }
  await Promise.all([...lanes].map(runLane));
}

function drive<Result>(call: Call, work: Work<Result>, countThreads: () => number, isLane = false): Promise<Result> {
  return driveWork(call.runtime.engine, work, call.signal, (step) => {
    const threads = countThreads();
    if ('claimedBytes' in step) return call.claim(step.claimedBytes);
    if ('start' in step && step.waitingLanes) return runFork(call, step, threads);
    if (!HAS_THREADS) return undefined;
    // Lanes side by side would each copy the data of all.
    if (!sharesMemory()) return 'job' in step ? runOnCopies(call, step, threads) : undefined;
    const shortestBatch = isLane || call.claimedBytes >= LARGE_CALL_BYTES ? LANE_MILLISECONDS : POOL_MILLISECONDS;
    if ('job' in step && step.milliseconds >= shortestBatch) {
      const here = shortestBatch === POOL_MILLISECONDS ? runBeforePool(call, step) : undefined;
      return here ?? runShared(call, step, threads);
    }
    if ('job' in step && step.wantsFewJobs && step.milliseconds >= FEW_JOBS_MILLISECONDS) {
      return threads > 1 && call.runtime.pool ? runShared(call, step, threads) : undefined;
    }
    if ('start' in step && threads > 1 && step.milliseconds >= START_MILLISECONDS) return runFork(call, step, threads);
    return undefined;
  });
}

/**
 * An abort or a failure rejects at once, however long the running jobs take to notice. The call keeps its memory until
 * they have.
 */
export function execute<Result>(start: Start<Result>, { threads = coreCount(), signal }: RunOptions): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const runtime = acquireRuntime();
    const call = new Call(runtime, threads);
    const stopListening = signal && onAbort(signal, () => call.fail(signal.reason));
    onAbort(call.signal, () => reject(call.signal.reason));
    const run = async (): Promise<Result> => {
      try {
        return await drive(call, start(runtime.engine), () => threads);
      } finally {
        stopListening?.();
        call.end();
        releaseRuntime();
      }
    };
    run().then(resolve, reject);
  });
}

export function executeSync<Result>(start: Start<Result>, { signal }: RunOptions): Result {
  const { engine } = acquireRuntime();
  try {
    return finishWork(engine, start(engine), signal);
  } finally {
    releaseRuntime();
  }
}
