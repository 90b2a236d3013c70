import { TreefitError } from '../core/errors.js';
import { Region } from '../kernel/arena.js';
import { inTurn } from '../kernel/drive.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { localModule } from '../kernel/local-engine.js';
import { type Batch, openCancelFlag } from '../kernel/work.js';
import { adopt } from './adopt.js';
import { coreCount } from './node-threads.js';
import type { Assignment, Pool } from './pool.js';
import { poolOf, type Runtime } from './runtime.js';
import { hasMemory, hasThread, hasWorkspace, SMALLEST_CLAIM_BYTES } from './sharing.js';

/** What one asynchronous call holds of the runtime. Its first failure stops all of it. */
export class Call {
  readonly runtime: Runtime;
  readonly #threads: number;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #region: Region;
  readonly cancelFlag: Pointer;
  /** What it has asked for, whether or not it had to wait. */
  claimedBytes = 0;
  #jobCount = 0;
  #claim: Promise<unknown> | undefined;
  #dropClaim: (() => void) | undefined;

  constructor(runtime: Runtime, threads: number) {
    this.runtime = runtime;
    this.#threads = threads;
    this.#region = new Region(runtime.engine.arena);
    this.cancelFlag = openCancelFlag(this.#region);
  }

  readonly fail = (reason: unknown): void => {
    Atomics.store(new Int32Array(this.runtime.engine.memory.buffer, this.cancelFlag, 1), 0, 1);
    this.#controller.abort(reason);
  };

  /** A second claim could wait for ever on the first, so it does not count. */
  async claim(bytes: number): Promise<void> {
    this.claimedBytes ||= bytes;
    if (bytes < SMALLEST_CLAIM_BYTES) return;
    this.#claim ??= this.runtime.claims
      .enter(bytes, (claims) => hasMemory(this.runtime.engine.arena, claims, bytes), this.signal)
      .then((leave) => {
        this.#dropClaim = leave;
      });
    await this.#claim;
  }

  /** Waits for a thread and a workspace. Only running jobs hold workspaces, however many calls there are. */
  async runJob({ job, milliseconds, workspaceBytes }: Batch, input: unknown): Promise<unknown> {
    const { engine, jobs } = this.runtime;
    const region = new Region(engine.arena);
    let workspace: Pointer | undefined;
    const admits = (running: readonly number[]): boolean => {
      // Lanes that wait for other machines can outnumber the call's threads.
      if (this.#jobCount >= this.#threads) return false;
      if (!hasThread(running, milliseconds, Math.max(this.#threads, coreCount()))) return false;
      if (hasWorkspace(engine.arena, running.length, workspaceBytes)) workspace = region.tryAllocate(workspaceBytes);
      if (workspace === undefined && running.length > 0) return false;
      this.#jobCount++;
      return true;
    };
    const leave = await jobs.enter(milliseconds, admits, this.signal);
    try {
      const lane = { workspace: workspace ?? region.allocate(workspaceBytes), cancelFlag: this.cancelFlag };
      const assignment = { memory: engine.memory, name: job.name, input, lane };
      return await this.send(() => poolOf(this.runtime, this.#threads), assignment);
    } finally {
      region.release();
      this.#jobCount--;
      leave();
    }
  }

  /** Releases what the call holds. None of its jobs may still be running. */
  end(): void {
    this.#region.release();
    this.#dropClaim?.();
  }

  send(choosePool: () => Pool, assignment: Omit<Assignment, 'modules' | 'localModule'>): Promise<unknown> {
    return inTurn(async () => {
      try {
        const { modules } = this.runtime;
        return adopt(await choosePool().run({ ...assignment, modules, localModule: localModule() }));
      } catch (cause) {
        const problem = `A worker thread failed (${cause instanceof Error ? cause.message : cause}).`;
        throw new TreefitError('WORKER_FAILED', `${problem} \`fitSync\` and \`predict\` need none.`, { cause });
      }
    }, this.signal);
  }
}
