import type { Lane } from '../kernel/work.js';

/** One job, as it is sent to a thread. */
export interface Assignment {
  /** Each assignment to a pool starts its list as the one before did. */
  readonly modules: readonly WebAssembly.Module[];
  /** For the thread's local engine. */
  readonly localModule: WebAssembly.Module;
  /** Without it, the thread has a memory of its own. */
  readonly memory?: WebAssembly.Memory;
  readonly name: string;
  readonly input: unknown;
  readonly lane: Lane;
  /** Buffers of the input that are handed over. */
  readonly transfers?: ArrayBuffer[];
}

/** Threads that all work on one memory. Idle, they do not keep the process alive. */
export interface Pool {
  /** How many jobs can run at once. 0 once it has broken down, after which it is replaced. */
  readonly capacity: number;
  /** Always settles, and only when no thread can still be at work on the job. */
  run(assignment: Assignment): Promise<unknown>;
  /** Ends the threads. Piscina's first finish their jobs. */
  close(): Promise<void>;
}
