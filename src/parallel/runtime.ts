// The one shared memory and the pool that works on it. Both start on first use and are dropped after a quiet spell,
// which is the only way to give a WebAssembly memory back.

import type { TrainingExports } from '../kernel/exports.js';
import { compile } from '../kernel/instance.js';
import { BINARY } from '../kernel/training.generated.js';
import { createEngine, type Engine } from '../kernel/work.js';
import { Pool } from './pool.js';

const IDLE_MILLISECONDS = 30_000;

export interface Runtime {
  readonly module: WebAssembly.Module;
  readonly engine: Engine<TrainingExports>;
  readonly pool: Pool;
  users: number;
}

/** Kept for good, since it carries the engine's optimised code. */
let module: WebAssembly.Module | undefined;
let current: Runtime | undefined;
let idleTimer: NodeJS.Timeout | undefined;

function retire(): void {
  current?.pool.close();
  current = undefined;
}

export function acquireRuntime(): Runtime {
  clearTimeout(idleTimer);
  module ??= compile(BINARY);
  if (current?.pool.hasFailed) retire();
  current ??= { module, engine: createEngine(module, true), pool: new Pool(), users: 0 };
  current.users++;
  return current;
}

export function releaseRuntime(runtime: Runtime): void {
  if (--runtime.users > 0 || runtime !== current) return;
  if (runtime.pool.hasFailed) retire();
  else idleTimer = setTimeout(retire, IDLE_MILLISECONDS).unref();
}
