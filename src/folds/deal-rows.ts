// Ways to deal rows into parts, for folds and for a test set. Only exactly rounded arithmetic decides, so that every
// engine deals alike.

import alea from 'seedrandom/lib/alea.js';
import { listIndexes } from '../core/arrays.js';
import type { Steps } from '../core/steps.js';
import type { TrainingRows } from '../data/schema.js';
import { inSlices, TEXT_COST } from '../data/slices.js';
import { sortRows } from '../data/sort-rows.js';

/** Reorders in place. */
export type Shuffle = (items: Uint32Array) => Steps<void>;

/** Rows in `count` sets, such as classes or groups. */
export interface Sets {
  /** Each row's set, counted from 0. */
  readonly ofRow: ArrayLike<number>;
  readonly count: number;
}

export function createShuffle({ shuffle = true, seed = 0 }: { shuffle?: boolean; seed?: number }): Shuffle {
  const random = alea(`${seed}:rows`);
  // Fisher and Yates's method, from the last item down.
  return (items) => {
    const swap = (start: number, end: number): void => {
      for (let last = items.length - 1 - start; last >= items.length - end; last--) {
        const drawn = Math.floor(random() * (last + 1));
        const item = items[drawn];
        items[drawn] = items[last];
        items[last] = item;
      }
    };
    return inSlices(shuffle ? items.length : 0, swap, TEXT_COST);
  };
}

export function oneSet(rowCount: number): Sets {
  return { ofRow: new Uint8Array(rowCount), count: 1 };
}

/** The sets of which every part gets its share. Observed events come first, since the first share is rounded up. */
export function* findStrata({ schema, targets, events, rowCount }: TrainingRows): Steps<Sets> {
  if (schema.classes && !schema.targets) return { ofRow: targets, count: schema.classes.length };
  if (!events) return oneSet(rowCount);
  const ofRow = new Uint8Array(rowCount);
  yield* inSlices(rowCount, (start, end) => {
    for (let row = start; row < end; row++) ofRow[row] = 1 - events[row];
  });
  return { ofRow, count: 2 };
}

/** Gives the rows of a set, ascending, as a view that may be reordered. */
export function* listMembers({ ofRow, count }: Sets): Steps<(set: number) => Uint32Array> {
  const starts = new Uint32Array(count + 1);
  yield* inSlices(ofRow.length, (start, end) => {
    for (let row = start; row < end; row++) starts[ofRow[row] + 1]++;
  });
  for (let set = 0; set < count; set++) starts[set + 1] += starts[set];
  const next = starts.slice();
  const rows = new Uint32Array(ofRow.length);
  yield* inSlices(ofRow.length, (start, end) => {
    for (let row = start; row < end; row++) rows[next[ofRow[row]]++] = row;
  });
  return (set) => rows.subarray(starts[set], starts[set + 1]);
}

/** The rows whose part is from `first` to `last`, or with `isInside` false all others. Ascending. */
export function selectParts(parts: Uint32Array, first: number, last: number, isInside = true): Uint32Array {
  const rows = new Uint32Array(parts.length);
  let count = 0;
  for (let row = 0; row < parts.length; row++) {
    if ((parts[row] >= first && parts[row] <= last) === isInside) rows[count++] = row;
  }
  return rows.slice(0, count);
}

/** Sizes within a factor of two rank alike, so that the seed has a say even where all sizes differ. */
export const rankByMagnitude = (size: number): number => 32 - Math.clz32(size);

export interface GroupDeal {
  readonly groups: Sets;
  readonly classes: Sets;
  /** How large each part should be, against the others. There are no more parts than groups. */
  readonly shares: ArrayLike<number>;
  readonly shuffle: Shuffle;
  /** Groups are dealt from the highest rank down, so that the small ones can even out what the large ones left. */
  readonly rankSize: (size: number) => number;
}

/**
 * Gives each row's part, and leaves no part empty. A group goes where it adds least to the sum of `held^2 / share` over
 * parts and classes, where `held` is the fraction of a class in a part. That sum is lowest when all is in proportion.
 * All rows together count as one more class, which weighs as much as the others together.
 */
export function* dealGroups({ groups, classes, shares, shuffle, rankSize }: GroupDeal): Steps<Uint32Array> {
  const rowCount = groups.ofRow.length;
  const rowsOfGroup = yield* listMembers(groups);
  const rowsOfClass = yield* listMembers(classes);
  const all = classes.count;
  const scales = Float64Array.from({ length: all + 1 }, (_, label) => {
    const size = label === all ? rowCount : rowsOfClass(label).length;
    return (label === all ? all : 1) / (size * size);
  });
  const shuffled = listIndexes(groups.count);
  yield* shuffle(shuffled);
  const ranks = new Uint32Array(groups.count);
  const rank = (start: number, end: number): void => {
    for (let index = start; index < end; index++) ranks[index] = rankSize(rowsOfGroup(shuffled[index]).length);
  };
  yield* inSlices(groups.count, rank, TEXT_COST);
  const order = yield* sortRows(groups.count, (index, other) => ranks[index] > ranks[other]);

  const parts = new Uint32Array(rowCount);
  const held = Array.from(shares, () => new Map<number, number>());
  let emptyParts = shares.length;
  function place(rows: Uint32Array, groupsLeft: number): void {
    const counts = new Map([[all, rows.length]]);
    for (const row of rows) counts.set(classes.ofRow[row], (counts.get(classes.ofRow[row]) ?? 0) + 1);
    let best = 0;
    let bestCost = Infinity;
    for (let part = 0; part < shares.length; part++) {
      if (groupsLeft === emptyParts && held[part].size > 0) continue;
      let cost = 0;
      for (const [label, count] of counts) cost += count * (2 * (held[part].get(label) ?? 0) + count) * scales[label];
      if (cost / shares[part] < bestCost) [best, bestCost] = [part, cost / shares[part]];
    }
    if (held[best].size === 0) emptyParts--;
    for (const [label, count] of counts) held[best].set(label, (held[best].get(label) ?? 0) + count);
    for (const row of rows) parts[row] = best;
  }
  const placeSlice = (start: number, end: number): void => {
    for (let index = start; index < end; index++) place(rowsOfGroup(shuffled[order[index]]), groups.count - index);
  };
  yield* inSlices(groups.count, placeSlice, 4 * shares.length + rowCount / groups.count);
  return parts;
}
