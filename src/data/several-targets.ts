// Reads the columns of several targets. They are all numbers, or all labels with the same two classes.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Label, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import type { Column } from './column.js';
import { choosePositive } from './positive-class.js';
import { inSlices } from './slices.js';
import { inferTrainingTarget, readKnownTarget, sortLabels, type Target } from './target.js';
import { foldSpelling } from './text/spelling.js';

const FIRST_CELLS = 64;
/** Whole numbers up to this size may well be the codes of classes. */
const LARGEST_CODE = 50;
const RULE = 'Several `targets` must all be numbers, or all have the same two classes, such as 0 and 1.';
const AS_NUMBERS = "To learn them all as numbers, set `task` to 'regression'.";
const LIKE_CODES =
  'The targets are small whole numbers, and are learned as amounts. As labels, all would need the same two values.';

function join(targets: readonly Target[], classes: Target['classes'], notes: readonly string[] = []): Target {
  const byTarget = targets.map((each) => each.targets);
  return { classes, targets: byTarget[0], byTarget, notes: [...targets.flatMap((each) => each.notes ?? []), ...notes] };
}

export function* readKnownTargets(columns: readonly Column[], classes: Target['classes']): Steps<Target> {
  const targets: Target[] = [];
  for (const column of columns)
    targets.push(yield* readKnownTarget(column, classes, 'Each of several targets has the two classes of training.'));
  return join(targets, classes);
}

/** Three numbers among the first cells show that a column is no label, which spares the search for its classes. */
function startsWithAmounts({ cells }: Column): boolean {
  if (!ArrayBuffer.isView(cells)) return false;
  const found = new Set<number>();
  return (cells as Float64Array)
    .subarray(0, FIRST_CELLS)
    .some((cell) => Number.isFinite(cell) && found.add(cell).size > 2);
}

/** Whole numbers that could be classes of one target can only be amounts here. */
function* inferOneOfSeveral(column: Column, task: Task | undefined): Steps<Target> {
  try {
    return yield* inferTrainingTarget(column, task ?? (startsWithAmounts(column) ? 'regression' : undefined), false);
  } catch (error) {
    if (error instanceof TreefitError && error.code === 'AMBIGUOUS_TASK') return yield* readKnownTarget(column, null);
    throw error;
  }
}

function describe({ title }: Column, classes: Target['classes']): string {
  if (!classes) return `${title} holds numbers`;
  return `${title} holds ${classes.length > 2 ? `${classes.length} classes` : classes.map(showValue).join(' and ')}`;
}

const areNumbers = (classes: readonly Label[]): boolean => classes.every((label) => typeof label === 'number');

function refuseKinds(columns: readonly Column[], found: readonly Target[], ...places: number[]): never {
  const [first, second] = places.map((place) => describe(columns[place], found[place].classes));
  const problem = second ? `${first}, but ${second.replace('Column', 'column')}` : first;
  const advice = found.every((each) => areNumbers(each.classes ?? [])) ? ` ${AS_NUMBERS}` : '';
  throw new TreefitError('INVALID_DATA', `${problem}. ${RULE}${advice}`);
}

/**
 * Makes the positive class the second, which is the one that the labels' probabilities and scores are of. It is chosen as
 * for one target, from all the labels together. The indexes change in place.
 */
export function* putPositiveSecond<Labels extends Target & { weights: Float64Array | null }>(
  labels: Labels,
): Steps<Labels> {
  const { classes, byTarget, weights } = labels;
  if (!classes || !byTarget || (yield* choosePositive(classes, byTarget, weights)) === 1) return labels;
  for (const indexes of byTarget) {
    yield* inSlices(indexes.length, (start, end) => {
      for (let row = start; row < end; row++) indexes[row] = 1 - indexes[row];
    });
  }
  return { ...labels, classes: [classes[1], classes[0]] };
}

/** `Yes` in one column and `yes` in another are one class, which is spelled as it first was. */
function spellAlike(targets: readonly Target[]): Target[] {
  const spellings = new Map<string, Label>();
  return targets.map((target) => {
    const classes = target.classes?.map(
      (label) => (typeof label === 'string' && spellings.get(foldSpelling(label))) || label,
    );
    if (!classes || new Set(classes).size < classes.length) return target;
    for (const label of classes) spellings.set(foldSpelling(String(label)), label);
    return { ...target, classes };
  });
}

/** A column may lack one of the classes, as a label that no row has does. */
function joinLabels(columns: readonly Column[], written: readonly Target[]): Target {
  const found = spellAlike(written);
  const labels = new Set<Label>();
  for (const [place, { classes }] of found.entries()) {
    if (classes && classes.length > 2) refuseKinds(columns, found, place);
    const [known] = labels;
    for (const label of classes ?? []) labels.add(label);
    if (labels.size <= 2 && new Set([...labels].map((label) => typeof label)).size <= 1) continue;
    refuseKinds(
      columns,
      found,
      found.findIndex((each) => each.classes?.includes(known)),
      place,
    );
  }
  if (labels.size === 1)
    throw new TreefitError('INVALID_DATA', `Every target is ${showValue([...labels][0])} in every row. ${RULE}`);
  const classes = sortLabels(labels);
  const recoded = found.map((each) =>
    each.classes?.[0] === classes[0] ? each : { ...each, targets: each.targets.map((index) => 1 - index) },
  );
  return join(recoded, classes);
}

function holdsCodes({ targets }: Target): boolean {
  for (let row = 0; row < targets.length; row++) {
    if (Math.floor(targets[row]) < targets[row] || Math.abs(targets[row]) > LARGEST_CODE) return false;
  }
  return true;
}

/** Without a `task`, a column of 0 and 1 beside amounts could be either kind, so it is refused. */
export function* inferTargets(columns: readonly Column[], task: Task | undefined): Steps<Target> {
  if (columns.length > LIMITS.classes)
    throw new TreefitError('LIMIT_EXCEEDED', `\`targets\` names more than ${LIMITS.classes} columns.`);
  const found: Target[] = [];
  for (const column of columns) found.push(yield* inferOneOfSeveral(column, task));
  const labels = [...new Set(found.flatMap((each) => each.classes ?? []))];
  const amount = found.findIndex((each) => !each.classes);
  const label = found.findIndex((each) => each.classes && (!areNumbers(each.classes) || `${each.classes}` === '0,1'));
  // Columns of two numbers each are amounts too, if their numbers differ.
  if (amount < 0 && (task || label >= 0 || labels.length <= 2)) return joinLabels(columns, found);
  if (label >= 0) refuseKinds(columns, found, amount, label);
  const targets: Target[] = [];
  for (const [place, each] of found.entries())
    targets.push(each.classes ? yield* readKnownTarget(columns[place], null) : each);
  return join(targets, null, !task && targets.every(holdsCodes) ? [LIKE_CODES] : []);
}
