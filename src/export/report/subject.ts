// What a report is about, and the samples of rows that keep each of its parts to a few seconds.

import alea from 'seedrandom/lib/alea.js';
import type { Settings } from '../../core/settings.js';
import type { Steps } from '../../core/steps.js';
import { takeValues } from '../../data/column.js';
import { takeColumnRows } from '../../features/columns.js';
import type { Fitting } from '../../learn/plan.js';
import type { LabelledRows } from '../../learn/rows/labelled-rows.js';
import type { Focus } from '../../metrics/averaging.js';
import type { ModelState } from '../../model/state.js';
import type { Context } from '../../parallel/context.js';
import { MOST_CHARTED_CLASSES } from '../charts/legend.js';
import { count, showCount } from '../figures.js';
import { showClass } from '../wording.js';

export interface Subject {
  readonly context: Context;
  readonly state: ModelState;
  /** Empty for an imported model. */
  readonly settings: Partial<Settings>;
  /** For an isolation forest, the targets are its own scores. */
  readonly rows: LabelledRows;
  /** Null unless the rows are known to be those that a forest drew its samples from. */
  readonly training: Fitting | null;
  readonly focus: Focus;
  readonly seed: number;
  /** Rows in a random order. Every sample is the first so many. */
  readonly drawn: Uint32Array;
}

export const MOST_SAMPLED_ROWS = 100_000;
/** A step is about a nanosecond's work. Counting steps and not time keeps the page the same on every machine. */
const STEPS_PER_PART = 3e9;
/** The cost of walking one row through one tree. */
export const WALK_STEPS = 40;

/** How many things one part can afford, within bounds. */
export function afford(stepsEach: number, fewest: number, most: number): number {
  return Math.min(most, Math.max(fewest, Math.floor(Number((STEPS_PER_PART / stepsEach).toPrecision(2)))));
}

/** The start of a shuffle of all the rows, which notes only the places that it has swapped. */
export function drawRows(rowCount: number, seed: number): Uint32Array {
  const random = alea(`${seed}:report`);
  const swapped = new Map<number, number>();
  return new Uint32Array(Math.min(rowCount, MOST_SAMPLED_ROWS)).map((_, place) => {
    const other = place + Math.floor(random() * (rowCount - place));
    const row = swapped.get(other) ?? other;
    swapped.set(other, swapped.get(place) ?? place);
    return row;
  });
}

export function sampleRows({ rows, drawn }: Subject, size: number): Steps<LabelledRows> {
  return takeRows(rows, drawn.subarray(0, size));
}

export function* takeRows(rows: LabelledRows, picked: Uint32Array): Steps<LabelledRows> {
  const { columns } = yield* takeColumnRows(rows, rows.columns.keys(), picked);
  const source = rows.source && (yield* takeColumnRows(rows.source, rows.source.columns.keys(), picked));
  const weights = rows.weights && (yield* takeValues(rows.weights, picked));
  return {
    ...rows,
    rowCount: picked.length,
    columns,
    source,
    targets: yield* takeValues(rows.targets, picked),
    weights,
  };
}

export function describeSample({ rows }: Subject, size: number): string {
  const all = count(rows.rowCount, 'row');
  if (size < rows.rowCount) return `a random ${showCount(size)} of the ${all}`;
  return size > 1 ? `all ${all}` : 'the one row';
}

/** The classes that every chart draws: the positive one, or else the commonest that the model knows, in their own order. */
export function chooseClasses({ state, rows, focus, drawn }: Subject): number[] {
  const counts = (state.schema.classes ?? []).map(() => 0);
  if (typeof focus === 'number') return [focus];
  for (const row of drawn) if (rows.targets[row] < counts.length) counts[rows.targets[row]]++;
  const commonestFirst = [...counts.keys()].sort((first, second) => counts[second] - counts[first]);
  return commonestFirst.slice(0, MOST_CHARTED_CLASSES).sort((first, second) => first - second);
}

/** Says so if the charts leave classes out. */
export function describeClassChoice(subject: Subject): string | false {
  const { classes } = subject.state.schema;
  const shown = chooseClasses(subject);
  if (!classes || classes.length === 2 || shown.length === classes.length) return false;
  const which = shown.length > 1 ? `the ${shown.length} commonest` : `only ${showClass(classes[shown[0]])},`;
  return `The charts draw ${which} of the ${showCount(classes.length)} classes.`;
}
