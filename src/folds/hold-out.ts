// Holds out a share of the training rows for a fit's own use: whole groups, the latest times, or else rows at random.

import type { Steps } from '../core/steps.js';
import type { Groups, NumberArray, TrainingRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { sortValues } from '../data/sort-rows.js';
import {
  createShuffle,
  dealGroups,
  findStrata,
  listMembers,
  rankByMagnitude,
  type Sets,
  type Shuffle,
  selectParts,
} from './deal-rows.js';
import type { Fold } from './folds.js';

export const TRAIN = 0;
export const TEST = 1;

/** Every class keeps at least one row to train on, so `test` is empty if the data has no row to spare. */
export function* holdOut(data: TrainingRows, share: number, seed: number): Steps<Fold> {
  const { rowCount, groups, times } = data;
  const classes = yield* findStrata(data);
  const shuffle = createShuffle({ seed });
  let parts: Uint32Array;
  if (times) {
    parts = yield* markLatest(times, Math.max(1, Math.ceil(rowCount * share - 1e-6)));
    yield* trainOnEarliestOfEach(classes, times, parts);
  } else if (groups) parts = yield* markGroups(groups, classes, share, shuffle);
  else parts = yield* markRows(classes, share, shuffle);
  const test = selectParts(parts, TEST, TEST);
  yield;
  return { train: selectParts(parts, TRAIN, TRAIN), test };
}

/** Each class gives its share. */
function* markRows(classes: Sets, share: number, shuffle: Shuffle): Steps<Uint32Array> {
  const rowsOf = yield* listMembers(classes);
  const parts = new Uint32Array(classes.ofRow.length);
  for (let label = 0, owed = 0; label < classes.count; label++) {
    const rows = rowsOf(label);
    const count = Math.max(0, Math.min(rows.length - 1, Math.ceil(owed + rows.length * share - 1e-6)));
    owed += rows.length * share - count;
    yield* shuffle(rows);
    yield* inSlices(count, (start, end) => {
      for (let index = start; index < end; index++) parts[rows[index]] = TEST;
    });
  }
  return parts;
}

function* markGroups(groups: Groups, classes: Sets, share: number, shuffle: Shuffle): Steps<Uint32Array> {
  if (groups.count < 2) return new Uint32Array(groups.ofRow.length);
  const parts = yield* dealGroups({ groups, classes, shares: [1 - share, share], shuffle, rankSize: rankByMagnitude });
  const rowsOfClass = yield* listMembers(classes);
  const rowsOfGroup = yield* listMembers(groups);
  for (let label = 0; label < classes.count; label++) {
    const rows = rowsOfClass(label);
    if (rows.length === 0 || rows.some((row) => parts[row] === TRAIN)) continue;
    for (const row of rowsOfGroup(groups.ofRow[rows[0]])) parts[row] = TRAIN;
  }
  return parts;
}

/** Marks the latest rows. Equal times stay on one side, so the cut goes to the nearer end of a run of them. */
export function* markLatest(times: NumberArray, count: number): Steps<Uint32Array> {
  const sorted = yield* sortValues(times);
  const ideal = sorted.length - count;
  const [runStart, runEnd] = [sorted.indexOf(sorted[ideal]), sorted.lastIndexOf(sorted[ideal]) + 1];
  const holdsRun = runStart > 0 && (runEnd === sorted.length || ideal - runStart <= runEnd - ideal);
  const lastToTrain = sorted[holdsRun ? runStart - 1 : ideal];
  const parts = new Uint32Array(times.length);
  yield* inSlices(times.length, (start, end) => {
    for (let row = start; row < end; row++) parts[row] = times[row] > lastToTrain ? TEST : TRAIN;
  });
  return parts;
}

/** A class that first appears late gives up one row. Moving the cut past that row could leave almost none held out. */
function* trainOnEarliestOfEach(classes: Sets, times: NumberArray, parts: Uint32Array): Steps<void> {
  const earliest = new Int32Array(classes.count).fill(-1);
  yield* inSlices(times.length, (start, end) => {
    for (let row = start; row < end; row++) {
      const label = classes.ofRow[row];
      if (earliest[label] < 0 || times[row] < times[earliest[label]]) earliest[label] = row;
    }
  });
  for (const row of earliest) if (row >= 0) parts[row] = TRAIN;
}
