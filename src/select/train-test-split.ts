import { listIndexes } from '../core/arrays.js';
import { TreefitError } from '../core/errors.js';
import { findConflict } from '../core/options/faults.js';
import { either, SHARE, SWITCH_OR_COLUMN, wholeNumber } from '../core/options/rules.js';
import { findTargetsFault } from '../core/options/several-targets.js';
import { OPTIONS, type OptionTable, pickOptions } from '../core/options/table.js';
import type { FitOptions } from '../core/options/types.js';
import { checkEach, refuseOption } from '../core/options.js';
import { finishSteps } from '../core/steps.js';
import { type ArrowTable, isArrowTable } from '../data/arrow.js';
import { type Column, takeValues } from '../data/column.js';
import { type Columns, type Data, type Input, openInput } from '../data/input.js';
import { resolveColumn } from '../data/kept-rows.js';
import { listParents } from '../data/names.js';
import { readEvents } from '../data/roles.js';
import { readRelations } from '../data/row-relations.js';
import type { NumberArray, SparseMatrix } from '../data/schema.js';
import { takeSparseRows } from '../data/sparse-matrix.js';
import { Table } from '../data/table.js';
import { inferTarget, type Target } from '../data/target.js';
import { nameMatrix } from '../data/training-data.js';
import {
  createShuffle,
  dealGroups,
  listMembers,
  oneSet,
  rankByMagnitude,
  type Sets,
  type Shuffle,
  selectParts,
} from '../folds/deal-rows.js';
import { checkFoldOptions, FOLD_OPTIONS } from '../folds/folds.js';
import { markLatest, TEST, TRAIN } from '../folds/hold-out.js';

export interface SplitOptions
  extends Pick<FitOptions, 'targets' | 'event' | 'featureNames' | 'groups' | 'timeOrdered' | 'seed'> {
  /** What will be predicted: a column's name, or an array with one label per row, which is split too. */
  readonly target?: FitOptions['target'];
  /** A count of rows, or a share below 1, which rounds up. Default: 0.25. */
  readonly testSize?: number;
  /**
   * Gives both parts their share of every class, or of every value of the column that it names. Default: on when
   * rows are shuffled, and `target` holds classes or there is an `event`.
   */
  readonly stratify?: boolean | string;
  /** Chooses the test rows at random, by `seed`. Otherwise they are the last. Default: on. */
  readonly shuffle?: boolean;
}

const SPLIT_OPTIONS: OptionTable = {
  ...pickOptions('target', 'targets', 'event', 'featureNames'),
  testSize: {
    rule: either(wholeNumber(1), SHARE),
    argument: 'number',
    help: 'The rows to hold out: a count or a share. Default: 0.25.',
  },
  stratify: { ...FOLD_OPTIONS.stratify, rule: SWITCH_OR_COLUMN },
  shuffle: FOLD_OPTIONS.shuffle,
  ...pickOptions('groups', 'timeOrdered'),
  seed: { ...OPTIONS.seed, help: 'The same data, options and seed give the same split. Default: 0.' },
};

/** Some rows of a list, which no longer has a tuple's length. */
type Rows<List> = List extends readonly (infer Item)[] ? Item[] : List;
type Part<D> = D extends Table | ArrowTable
  ? Table
  : D extends SparseMatrix
    ? SparseMatrix
    : D extends readonly unknown[]
      ? Rows<D>
      : { -readonly [Name in keyof D]: Rows<D[Name]> };

/** Both parts keep the order of the input. */
export type Split<D extends Data = Data, Target = string> = {
  readonly train: Part<D>;
  readonly test: Part<D>;
  /** Where each part's rows stood in the input. */
  readonly trainRows: Uint32Array;
  readonly testRows: Uint32Array;
} & (Target extends string ? unknown : { readonly trainTarget: Rows<Target>; readonly testTarget: Rows<Target> });

/**
 * Holds out some rows for testing, a quarter by default.
 *
 * @param data The rows to divide: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options The `target` or `event` to stratify by, `testSize`, `groups`, `timeOrdered`, `shuffle` and `seed`.
 * @returns Both parts, in the form of `data`, but an Arrow table gives a `Table`.
 * @example
 * const { train, test } = trainTestSplit(table, { target: 'income' });
 * [train.rowCount, test.rowCount]; // => [table.rowCount * 0.75, table.rowCount * 0.25]
 */
export function trainTestSplit<D extends Data, Target extends FitOptions['target'] = string>(
  data: D,
  options?: SplitOptions & { readonly target?: Target },
): Split<D, Target> {
  const checked = checkEach<SplitOptions>(options, SPLIT_OPTIONS);
  const { target, event, groups, timeOrdered, stratify, featureNames } = checked;
  const conflict = findConflict({ groups, timeOrdered });
  if (conflict) refuseOption(conflict);
  checkFoldOptions({ ...checked, stratify: Boolean(stratify) });
  // Records and the rows of a matrix are passed on whole, so their other cells need not be read.
  const columns = [target, ...(checked.targets ?? []), event, groups, timeOrdered, stratify];
  const named = [...columns, ...listParents(columns)];
  const isWanted = (name: string): boolean => !Array.isArray(data) || named.includes(name);
  const input = finishSteps(openInput(data, isWanted, (width) => nameMatrix(width, { target: [], featureNames })));
  const parts = dealRows(input, checked);
  const trainRows = selectParts(parts, TRAIN, TRAIN);
  const testRows = selectParts(parts, TEST, TEST);
  const targets = typeof target === 'object' && {
    trainTarget: take(target, trainRows),
    testTarget: take(target, testRows),
  };
  const [train, test] = [trainRows, testRows].map((rows) => takePart(data, input, rows));
  return { train, test, trainRows, testRows, ...targets } as Split<D, Target>;
}

function take<List extends ArrayLike<unknown>>(values: List, rows: Uint32Array): List {
  return finishSteps(takeValues(values, rows));
}

function takePart(data: Data, input: Input, rows: Uint32Array): Data {
  if (Array.isArray(data)) return take(data, rows);
  if (data instanceof Table) return data.take(rows);
  if ('indptr' in data) return takeSparseRows(data as SparseMatrix, rows);
  if (isArrowTable(data)) return new Table(input.columns, input.rowCount).take(rows);
  return Object.fromEntries(Object.entries(data as Columns).map(([name, cells]) => [name, take(cells, rows)]));
}

/** The column to stratify by, unless another is named. Several targets have none, and a survival has its events. */
function findLabels(input: Input, options: SplitOptions): Column | undefined {
  const { target, targets, event } = options;
  const fault = findTargetsFault({ target, targets, event });
  if (fault) refuseOption(fault);
  for (const name of targets ?? []) resolveColumn(input, 'targets', name);
  const labels = target === undefined ? undefined : resolveColumn(input, 'target', target);
  if (event === undefined) return labels;
  const column = resolveColumn(input, 'event', event);
  return { ...column, cells: finishSteps(readEvents(column, true)) };
}

function dealRows(input: Input, options: SplitOptions): Uint32Array {
  const { rowCount } = input;
  const { testSize = 0.25, stratify = options.shuffle === false ? false : undefined } = options;
  if (rowCount < 2)
    throw new TreefitError('INVALID_DATA', `A split needs two rows or more, but the data has ${rowCount}.`);
  // 0.07 * 100 is a little above 7.
  const testCount = testSize < 1 ? Math.ceil(testSize * rowCount * (1 - 1e-15)) : testSize;
  if (testCount >= rowCount) {
    refuseOption(`\`testSize\` of ${testSize} leaves none of the ${rowCount} rows to train on. Make it smaller.`);
  }
  const labels = findLabels(input, options);
  const { groups, times } = finishSteps(readRelations(input, null, options));
  if (times) return holdOutLatest(times, testCount);
  if (stratify === true && !labels) {
    const advice = options.targets ? ' With `targets`, give it the name of one column.' : '';
    refuseOption(`\`stratify\` needs a \`target\`, whose classes it shares out.${advice}`);
  }
  const column = typeof stratify === 'string' ? resolveColumn(input, 'stratify', stratify) : labels;
  const classes = (column && stratify !== false && readClasses(column, Boolean(stratify))) || oneSet(rowCount);
  const shuffle = createShuffle(options);
  if (!groups) return holdOutFromEachClass(classes, testCount, shuffle);

  if (groups.count < 2) refuseOption('A split by `groups` needs two groups or more, but all rows are of one.');
  if (options.shuffle === false && !stratify) return holdOutLastGroups(groups, testCount);
  const shares = [rowCount - testCount, testCount];
  return finishSteps(dealGroups({ groups, classes, shares, shuffle, rankSize: rankByMagnitude }));
}

/** Null for amounts. Rows without a target are a class of their own. */
function readClasses(column: Column, areDeclared = false): Sets | null {
  let target: Target;
  try {
    target = finishSteps(inferTarget(column, areDeclared ? 'classification' : undefined, false));
  } catch (error) {
    // A few whole numbers are worth sharing out evenly, whichever they are.
    if (error instanceof TreefitError && error.code === 'AMBIGUOUS_TASK') return readClasses(column, true);
    throw error;
  }
  const { classes, targets } = target;
  if (!classes) return null;
  const ofRow = new Uint32Array(targets.length);
  for (let row = 0; row < targets.length; row++)
    ofRow[row] = Number.isNaN(targets[row]) ? classes.length : targets[row];
  return { ofRow, count: classes.length + 1 };
}

/** Each class gives its share rounded down. The rest go by largest remainder, sparing a class's last training row. */
function holdOutFromEachClass(classes: Sets, testCount: number, shuffle: Shuffle): Uint32Array {
  const rowCount = classes.ofRow.length;
  const rowsOf = finishSteps(listMembers(classes));
  const labels = listIndexes(classes.count).filter((label) => rowsOf(label).length > 0);
  finishSteps(shuffle(labels));
  const quotas = Array.from(labels, (label) => {
    const rows = rowsOf(label);
    const quota = Math.floor((rows.length * testCount) / rowCount);
    const remainder = (rows.length * testCount) % rowCount;
    return { rows, quota, priority: quota + 1 < rows.length ? remainder : remainder - rowCount };
  }).sort((left, right) => right.priority - left.priority);
  const spare = quotas.reduce((left, { quota }) => left - quota, testCount);
  const parts = new Uint32Array(rowCount).fill(TRAIN);
  for (const [index, { rows, quota }] of quotas.entries()) {
    finishSteps(shuffle(rows));
    for (let place = rows.length - quota - Number(index < spare); place < rows.length; place++)
      parts[rows[place]] = TEST;
  }
  return parts;
}

function holdOutLatest(times: NumberArray, testCount: number): Uint32Array {
  const parts = finishSteps(markLatest(times, testCount));
  if (parts.includes(TEST)) return parts;
  return refuseOption('A split by `timeOrdered` needs two times or more, but all rows have the same.');
}

function holdOutLastGroups(groups: Sets, testCount: number): Uint32Array {
  const rowsOf = finishSteps(listMembers(groups));
  let first = groups.count - 1;
  let held = rowsOf(first).length;
  while (first > 1 && held + rowsOf(first - 1).length / 2 < testCount) held += rowsOf(--first).length;
  return Uint32Array.from(groups.ofRow, (group) => (group >= first ? TEST : TRAIN));
}
