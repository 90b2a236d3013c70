// The one shared memory and the pool that works on it. Both start on first use and are dropped after a quiet spell.

import { LIMIT_ADVICE } from '../core/limit-advice.js';
import { hints } from '../core/node-hints.js';
import { suggest } from '../core/suggest.js';
import { suggestOption } from '../core/suggest-option.js';
import { listArrowColumns, readArrowCells } from '../data/arrow.js';
import { arrowReader } from '../data/node-arrow-reader.js';
import { sparseReader } from '../data/node-sparse-reader.js';
import { openSparseMatrix } from '../data/sparse-matrix.js';
import { fillZeros } from '../data/sparse-records.js';
import { type Binary, compile } from '../kernel/binary.js';
import type { TrainingExports } from '../kernel/exports.generated.js';
import { afterQuietSpell, LARGE_MEMORY_BYTES, provokeCollection } from '../kernel/idle.js';
import { instantiate } from '../kernel/instance.js';
import { offerKernels } from '../kernel/local-engine.js';
import { LOCAL_BINARY } from '../kernel/node-binary.js';
import { BINARY } from '../kernel/training.generated.js';
import { createEngine, type Engine } from '../kernel/work.js';
import { BATCH_WALKER } from '../model/predict/batch-walker.js';
import { offerWalker } from '../model/predict/walker.js';
import { Gate } from './gate.js';
import { coreCount, openPool } from './node-threads.js';
import type { Pool } from './pool.js';
import { SPARE_THREADS } from './sharing.js';

export interface Runtime {
  /** The module of training, and any added since. The engine has the exports of all. */
  readonly modules: WebAssembly.Module[];
  readonly engine: Engine<TrainingExports>;
  readonly jobs: Gate;
  readonly claims: Gate;
  pool?: Pool;
  /** The time of the batches that the calling thread has run because there was no pool yet. */
  unpooledMilliseconds: number;
  /** Where no memory can be shared: pools of one thread with a memory of its own. */
  readonly idleCopies: Pool[];
}

offerKernels(() => compile(LOCAL_BINARY, false));
offerWalker(BATCH_WALKER);
// In a page, these start as the lesser ones of `treefit/predict`.
Object.assign(hints, { suggest, suggestOption, limitAdvice: LIMIT_ADVICE });
Object.assign(arrowReader, { listArrowColumns, readArrowCells });
Object.assign(sparseReader, { openSparseMatrix, fillZeros });

/** Kept for good, since they carry the engine's optimised code. */
const compiled = new Map<Binary, WebAssembly.Module>();
let current: Runtime | undefined;
let users = 0;
let idleTimer: ReturnType<typeof afterQuietSpell> | undefined;

function retire(): void {
  const { engine, pool, idleCopies } = current as Runtime;
  const isLarge = engine.memory.buffer.byteLength > LARGE_MEMORY_BYTES;
  current = undefined;
  for (const copy of idleCopies) void copy.close();
  // The memory is in use until every thread has ended.
  void Promise.resolve(pool?.close()).then(() => isLarge && setTimeout(provokeCollection));
}

function openRuntime(training: WebAssembly.Module): Runtime {
  const engine = createEngine<TrainingExports>(training, true);
  return {
    modules: [training],
    // An instance's own exports are frozen.
    engine: { ...engine, exports: { ...engine.exports } },
    jobs: new Gate(),
    claims: new Gate(),
    idleCopies: [],
    unpooledMilliseconds: 0,
  };
}

function moduleOf(binary: Binary): WebAssembly.Module {
  if (!compiled.has(binary)) compiled.set(binary, compile(binary, true));
  return compiled.get(binary) as WebAssembly.Module;
}

/** Gives more kernels to the engine and to every later job. Running work asks for them before a job needs them. */
export function addKernels<Exports extends TrainingExports>(binary: Binary): Exports {
  const { modules, engine } = current as Runtime;
  const added = moduleOf(binary);
  if (!modules.includes(added)) {
    Object.assign(engine.exports, instantiate(added, engine.memory).exports);
    modules.push(added);
  }
  return engine.exports as Exports;
}

export function acquireRuntime(): Runtime {
  clearTimeout(idleTimer);
  current ??= openRuntime(moduleOf(BINARY));
  users++;
  return current;
}

export function releaseRuntime(): void {
  if (--users === 0) idleTimer = afterQuietSpell(retire);
}

/** A pool in working order, with room for a call on this many threads. */
export function poolOf(runtime: Runtime, threads: number): Pool {
  const capacity = Math.max(threads, coreCount()) + SPARE_THREADS;
  if (!runtime.pool || runtime.pool.capacity < capacity) {
    void runtime.pool?.close();
    runtime.pool = openPool(threads, capacity);
  }
  return runtime.pool;
}
