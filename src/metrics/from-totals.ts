import type { Label } from '../core/settings.js';
import type { Truth } from '../data/schema.js';
import { truthOfTarget } from '../data/truth.js';
import type { ModelKind } from '../model/kind.js';
import { decide, probabilitiesOf, writeProbabilities } from '../model/predict/totals.js';
import { decideLabel } from '../model/several-targets.js';
import { allocateProbabilities, type Outcome } from './outcome.js';

/** An outcome that waits for its predictions. */
export function openOutcome(classes: Outcome['classes'], truth: Truth, needsProbabilities: boolean): Outcome {
  const byTarget = truth.byTarget?.map((_, target) =>
    openOutcome(classes, truthOfTarget(truth, target), needsProbabilities),
  );
  if (byTarget) return { ...byTarget[0], byTarget };
  const { targets, weights, exposures, events, groups } = truth;
  const probabilities = classes && needsProbabilities ? allocateProbabilities(targets.length, classes.length) : null;
  const predicted = new Float64Array(targets.length);
  return { classes, actual: targets, predicted, probabilities, weights, exposures, events, groups };
}

function readTargets(outcomes: readonly Outcome[], values: readonly number[], place: number): void {
  for (let target = 0; target < values.length; target++) {
    const { classes, predicted, probabilities } = outcomes[target];
    const value = values[target];
    // Where no tree voted, NaN stays.
    predicted[place] = classes && !Number.isNaN(value) ? decideLabel(value, classes) : value;
    if (!probabilities) continue;
    probabilities[place * 2] = 1 - value;
    probabilities[place * 2 + 1] = value;
  }
}

/** Fills in the outcome at `place` from one row of the totals. A class that the model never saw keeps probability 0. */
export function readRow(outcome: Outcome, kind: ModelKind, totals: Float64Array, row: number, place: number): void {
  const { classes, predicted, probabilities, exposures, byTarget } = outcome;
  if (byTarget) readTargets(byTarget, probabilitiesOf(totals, row, kind), place);
  else {
    predicted[place] = decide(totals, row, kind) * (exposures ? exposures[place] : 1);
    if (classes && probabilities) writeProbabilities(totals, row, kind, probabilities, place * classes.length);
  }
}

/** Fills in some rows, whose totals start `totals`. */
export function readTotals(
  outcome: Outcome,
  kind: ModelKind,
  totals: Float64Array,
  firstRow: number,
  count: number,
): void {
  for (let row = 0; row < count; row++) readRow(outcome, kind, totals, row, firstRow + row);
}

/** The part of an outcome that is predictions. */
export interface Answers extends Pick<Outcome, 'classes' | 'predicted'> {
  readonly byTarget?: readonly Answers[];
}

/** What was predicted for one row, in the user's own labels. With several targets it is a list. */
export function predictionAt({ classes, predicted, byTarget }: Answers, place: number): Label | Label[] {
  if (byTarget) return byTarget.map((each) => predictionAt(each, place) as Label);
  return classes ? classes[predicted[place]] : predicted[place];
}
