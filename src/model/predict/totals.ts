// A row's totals are the sum of its trees' answers, one for each class or one for regression, and then their count.

import type { Schema } from '../../data/schema.js';
import { isBoosted, treesPerRound } from '../rounds.js';
import type { ModelKind } from '../state.js';

export function totalsPerRow({ classes }: Schema): number {
  return (classes?.length ?? 1) + 1;
}

/** The number or anomaly score, or else the index of the first class with the highest total. NaN if no tree voted. */
export function decide(totals: Float64Array, row: number, { schema, settings: { loss, task } }: ModelKind): number {
  const outputs = totalsPerRow(schema) - 1;
  const first = row * (outputs + 1);
  if (task === 'anomaly-detection') return 2 ** (-totals[first] / totals[first + outputs]);
  if (loss === null && (!schema.classes || totals[first + outputs] === 0))
    return totals[first] / totals[first + outputs];
  if (!schema.classes) return loss === 'poisson' ? Math.exp(totals[first]) : totals[first];
  let best = 0;
  for (let index = 1; index < outputs; index++) if (totals[first + index] > totals[first + best]) best = index;
  return best;
}

/** Writes a row's class probabilities into `target` from `start`: its shares of the votes, or its scores' softmax. */
export function writeProbabilities(
  totals: Float64Array,
  row: number,
  kind: ModelKind,
  target: number[] | Float64Array,
  start = 0,
): void {
  const classCount = totalsPerRow(kind.schema) - 1;
  const first = row * (classCount + 1);
  if (!isBoosted(kind)) {
    for (let index = 0; index < classCount; index++)
      target[start + index] = totals[first + index] / totals[first + classCount];
    return;
  }
  const peak = totals[first + decide(totals, row, kind)];
  let sum = 0;
  for (let index = 0; index < classCount; index++) {
    target[start + index] = totals[first + index] === peak ? 1 : Math.exp(totals[first + index] - peak);
    sum += target[start + index];
  }
  for (let index = 0; index < classCount; index++) target[start + index] /= sum;
}

export function probabilitiesOf(totals: Float64Array, row: number, kind: ModelKind): number[] {
  const probabilities = new Array<number>(totalsPerRow(kind.schema) - 1);
  writeProbabilities(totals, row, kind, probabilities);
  return probabilities;
}

/** What the trees add up to: a boosted model's scores, and otherwise the prediction or the probabilities. */
export function rawScoresOf(totals: Float64Array, row: number, kind: ModelKind): number[] {
  if (!isBoosted(kind)) return probabilitiesOf(totals, row, kind);
  const end = (row + 1) * totalsPerRow(kind.schema) - 1;
  return Array.from(totals.subarray(end - treesPerRound(kind), end));
}
