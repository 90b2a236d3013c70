import { bisectRight } from 'd3-array';
import { type OptionsOf, option } from '../core/options/declare.js';
import { BOOLEAN, wholeNumber } from '../core/options/rules.js';
import { type FitOptions, refuseOption } from '../core/options.js';
import type { Steps } from '../core/steps.js';
import type { NumberArray, TrainingRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { sortValues } from '../data/sort-rows.js';
import {
  createShuffle,
  dealGroups,
  findStrata,
  listMembers,
  oneSet,
  type Sets,
  type Shuffle,
  selectParts,
} from './deal-rows.js';

export const FOLD_OPTIONS = {
  /** How many folds. Default: 5. */
  folds: option<number>({ rule: wholeNumber(2), argument: 'number', help: 'How many folds. Default: 5.' }),
  /** Gives each fold its share of every class, or of the events. Default: on for classification and survival. */
  stratify: option<boolean>({
    rule: BOOLEAN,
    argument: 'switch',
    help: 'Give each part its share of every class, or of the events. Default: on for classification and survival.',
  }),
  /** Deals the rows at random, by `seed`. Otherwise folds are runs of rows. Default: on. */
  shuffle: option<boolean>({ rule: BOOLEAN, argument: 'switch', help: 'Deal the rows at random. Default: on.' }),
};

export interface FoldOptions extends OptionsOf<typeof FOLD_OPTIONS>, Pick<FitOptions, 'groups' | 'timeOrdered'> {}

/** Ascending indexes of rows of the training data. */
export interface Fold {
  readonly train: Uint32Array;
  readonly test: Uint32Array;
}

export interface Folds {
  readonly count: number;
  /** Builds the fold on each call, so that leave-one-out does not take quadratic memory. */
  at(index: number): Fold;
}

/** What can be refused before the data is read. */
export function checkFoldOptions(options: FoldOptions): void {
  const conflict = options.timeOrdered && (['shuffle', 'stratify'] as const).find((name) => options[name]);
  if (conflict)
    refuseOption(`\`timeOrdered\` keeps the rows in order, which \`${conflict}\` would not. Leave one out.`);
}

/** The folds respect the groups or the times of `data`. */
export function* makeFolds(data: TrainingRows, options: FoldOptions & { readonly seed?: number }): Steps<Folds> {
  const { rowCount, schema, groups, times } = data;
  const { folds: count = 5, stratify } = options;
  if (times) {
    const periods = yield* cutPeriods(times, count);
    const at = (index: number): Fold => ({
      train: selectParts(periods, 0, index),
      test: selectParts(periods, index + 1, index + 1),
    });
    return { count, at };
  }

  if (stratify && schema.targets) refuseOption('`stratify` is for one `target`, and not for several `targets`.');
  if (stratify && !schema.classes && !data.events)
    refuseOption('`stratify` is for classification and survival. Leave it out.');
  const classes = stratify === false ? oneSet(rowCount) : yield* findStrata(data);
  const shuffle = createShuffle(options);
  let parts: Uint32Array;
  if (groups === undefined) {
    checkCount(count, rowCount, 'rows');
    parts = yield* dealClasses(classes, count, shuffle);
  } else {
    checkCount(count, groups.count, 'groups');
    const shares = new Uint8Array(count).fill(1);
    parts = yield* dealGroups({ groups, classes, shares, shuffle, rankSize: (size) => size });
  }
  const at = (index: number): Fold => ({
    train: selectParts(parts, index, index, false),
    test: selectParts(parts, index, index),
  });
  return { count, at };
}

/** As many of the `wanted` folds as the data allows, or 0 if it has a single row, group or time. */
export function countPossibleFolds({ rowCount, groups, times }: TrainingRows, wanted: number): number {
  if (times) {
    const seen = new Set<number>();
    for (let row = 0; row < rowCount && seen.size <= wanted; row++)
      if (times[row] !== times[row - 1]) seen.add(times[row]);
    return seen.size - 1;
  }
  const units = groups?.count ?? rowCount;
  return units > 1 ? Math.min(units, wanted) : 0;
}

function checkCount(folds: number, available: number, units: string, spare = 0): void {
  if (folds + spare <= available) return;
  const advice = available - spare >= 2 ? ` Set \`folds\` to ${available - spare} or fewer.` : '';
  refuseOption(`${folds} folds need at least ${folds + spare} ${units}, but the data has ${available}.${advice}`);
}

/** Folds take turns at the rows, class after class, so their sizes differ by one at most, in all and in each class. */
function* dealClasses(classes: Sets, count: number, shuffle: Shuffle): Steps<Uint32Array> {
  const rowsOf = yield* listMembers(classes);
  const parts = new Uint32Array(classes.ofRow.length);
  let turn = 0;
  for (let label = 0; label < classes.count; label++) {
    const rows = rowsOf(label);
    yield* shuffle(rows);
    // A fold takes all its turns at once, so that without a shuffle it is a run of the class's rows.
    const turns = new Uint32Array(count).fill(rows.length / count);
    for (let spare = rows.length % count; spare > 0; spare--) turns[turn++ % count]++;
    let fold = 0;
    yield* inSlices(rows.length, (start, end) => {
      for (let index = start; index < end; index++) {
        while (turns[fold] === 0) fold++;
        turns[fold]--;
        parts[rows[index]] = fold;
      }
    });
  }
  return parts;
}

/** Where each run of equal times starts. */
function* listRunStarts(sorted: NumberArray): Steps<Uint32Array> {
  const starts = new Uint32Array(sorted.length);
  let count = 1;
  yield* inSlices(sorted.length - 1, (start, end) => {
    for (let index = start; index < end; index++) if (sorted[index + 1] !== sorted[index]) starts[count++] = index + 1;
  });
  return starts.subarray(0, count);
}

/** Gives each row's period, of which there is one more than folds. They are as equal as whole times allow. */
function* cutPeriods(times: NumberArray, folds: number): Steps<Uint32Array> {
  const sorted = yield* sortValues(times);
  const starts = yield* listRunStarts(sorted);
  checkCount(folds, starts.length, starts.length < sorted.length ? 'different times' : 'rows', 1);
  const size = Math.floor(sorted.length / (folds + 1));
  const firstTimes: number[] = [];
  for (let fold = 0, next = 1; fold < folds; fold++, next++) {
    const ideal = sorted.length - (folds - fold) * size;
    const last = starts.length - (folds - fold);
    while (next < last && starts[next + 1] - ideal < ideal - starts[next]) next++;
    firstTimes.push(sorted[starts[next]]);
  }
  const periods = new Uint32Array(times.length);
  yield* inSlices(times.length, (start, end) => {
    for (let row = start; row < end; row++) periods[row] = bisectRight(firstTimes, times[row]);
  });
  return periods;
}
