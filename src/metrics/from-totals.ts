import type { Schema } from '../data/schema.js';
import { decide, totalsPerRow } from '../model/totals.js';
import { allocateProbabilities, type Outcome } from './outcome.js';

/** An outcome that waits for its predictions. */
export function openOutcome(
  classes: Outcome['classes'],
  { targets, weights }: { targets: Float64Array; weights: Float64Array | null },
  needsProbabilities: boolean,
): Outcome {
  const probabilities = classes && needsProbabilities ? allocateProbabilities(targets.length, classes.length) : null;
  return { classes, actual: targets, predicted: new Float64Array(targets.length), probabilities, weights };
}

/** Fills in some rows, whose totals start `totals`. A class that the model never saw keeps probability 0. */
export function readTotals(
  { classes, predicted, probabilities }: Outcome,
  schema: Schema,
  totals: Float64Array,
  firstRow: number,
  count: number,
): void {
  const width = totalsPerRow(schema);
  for (let row = 0; row < count; row++) {
    predicted[firstRow + row] = decide(totals, row, schema);
    if (!classes || !probabilities) continue;
    const votes = totals[(row + 1) * width - 1];
    const first = (firstRow + row) * classes.length;
    for (let index = 0; index < width - 1; index++) probabilities[first + index] = totals[row * width + index] / votes;
  }
}
