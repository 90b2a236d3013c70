// How calls that overlap share the threads and the memory. Those of like size take turns, and none waits for one that
// is far larger.

import { sum } from 'd3-array';
import { type Arena, countFreeBytes } from '../kernel/arena.js';
import { PAGE_BYTES } from '../kernel/instance.js';

const FAR_LARGER = 4;
/** Threads beyond the cores, for batches that would otherwise wait for the long jobs of far larger ones. */
export const SPARE_THREADS = 2;

/** A claim of less than this never waits. */
export const SMALLEST_CLAIM_BYTES = 2 ** 20;
/** Calls wait once others hold this share of the arena. They would end no sooner, since all share the threads. */
const BUSY_SHARE = 1 / 8;
/** The rest of the arena is left for workspaces. */
const FULL_SHARE = 3 / 4;
const SLIGHT_SHARE = 1 / 64;

/** `running` has, for each running job, the milliseconds of its batch. */
export function hasThread(running: readonly number[], milliseconds: number, threads: number): boolean {
  if (running.length < threads) return true;
  return running.length < threads + SPARE_THREADS && running.every((other) => other > milliseconds * FAR_LARGER);
}

/** Many threads could fill the arena with workspaces, so some room is left for the data of other calls. */
export function hasWorkspace(arena: Arena, runningCount: number, bytes: number): boolean {
  return countFreeBytes(arena) >= bytes * (1 + runningCount / 8);
}

/** `claims` are those of the calls under way. */
export function hasMemory({ mostPages }: Arena, claims: readonly number[], bytes: number): boolean {
  const room = mostPages * PAGE_BYTES;
  const held = sum(claims);
  const fits = held + bytes <= room * FULL_SHARE || Math.min(held, bytes) < room * SLIGHT_SHARE;
  return fits && sum(claims.filter((other) => other <= bytes * FAR_LARGER)) < room * BUSY_SHARE;
}
