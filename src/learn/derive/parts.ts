// Deals the training rows into the parts whose targets are kept from each other's statistics.

import { bisectRight } from 'd3-array';
import { treeSeed } from '../../core/seeds.js';
import type { Steps } from '../../core/steps.js';
import type { NumberArray } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { sortValues } from '../../data/sort-rows.js';
import { listMembers } from '../../folds/deal-rows.js';
import { holdOut } from '../../folds/hold-out.js';
import type { TrainingRows } from '../stage/stage.js';
import type { DerivationRules } from './plan.js';

const FOLDS = 10;
const ORDERED_PARTS = 64;

export interface Parts {
  /** The rows that statistics learn from, part by part. */
  readonly rows: readonly Uint32Array[];
  /** The rows that early stopping will validate on. Statistics treat them as they treat new data. */
  readonly heldOut: Uint32Array;
  /** A row's statistics come from the parts before its own, and not from all the others. */
  readonly isOrdered: boolean;
}

/** The finalizer of MurmurHash3. */
function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** Periods of about equal size. Equal times share one. */
function* createPeriodFinder(times: NumberArray, count: number): Steps<(row: number) => number> {
  const sorted = yield* sortValues(times);
  const starts = Array.from(
    { length: count - 1 },
    (_, part) => sorted[Math.floor(((part + 1) * times.length) / count)],
  );
  return (row) => bisectRight(starts, times[row]);
}

export function* dealParts(data: TrainingRows, { seed, validation, bootstrap }: DerivationRules): Steps<Parts> {
  const { rowCount, groups, times } = data;
  // Out of fold, the other rows of a category betray a row's target to a deep tree, which flatters out-of-bag scores.
  const isOrdered = times !== undefined || bootstrap;
  const count = isOrdered ? ORDERED_PARTS : FOLDS;
  const salt = Number(BigInt.asIntN(32, treeSeed(seed, -1)));
  let partOf = (row: number): number => scramble(row ^ salt) % count;
  if (groups) partOf = (row) => groups.ofRow[row] % count;
  if (times) partOf = yield* createPeriodFinder(times, count);
  const ofRow = new Uint8Array(rowCount);
  yield* inSlices(rowCount, (start, end) => {
    for (let row = start; row < end; row++) ofRow[row] = partOf(row);
  });
  if (validation !== null) for (const row of (yield* holdOut(data, validation, seed)).test) ofRow[row] = count;
  const rowsOf = yield* listMembers({ ofRow, count: count + 1 });
  return { rows: Array.from({ length: count }, (_, part) => rowsOf(part)), heldOut: rowsOf(count), isOrdered };
}
