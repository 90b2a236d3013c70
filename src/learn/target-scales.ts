// A tree of several targets lowers the sum of their squared errors, so one of a far larger scale decides its splits.

import { maxIndex, minIndex } from 'd3-array';
import { showValue } from '../core/show-value.js';
import type { TrainingRows } from '../data/schema.js';
import { leafTargets, type ModelKind } from '../model/kind.js';

const WIDEST_RATIO = 30;

/** The standard deviation, times a factor that depends only on the number of rows. */
function measureSpread(values: Float64Array): number {
  let [sum, squares] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    const offset = values[row] - values[0];
    sum += offset;
    squares += offset * offset;
  }
  return Math.sqrt(squares - (sum * sum) / values.length);
}

export function noteScales(kind: ModelKind, { byTarget = [] }: TrainingRows): string[] {
  const names = leafTargets(kind);
  if (!names || kind.schema.classes) return [];
  // A constant target needs no split.
  const spreads = byTarget.map((values) => measureSpread(values) || Number.NaN);
  const [large, small] = [maxIndex(spreads), minIndex(spreads)];
  if (!(spreads[large] > spreads[small] * WIDEST_RATIO)) return [];
  const problem = `The target ${showValue(names[large])} varies over ${WIDEST_RATIO} times as much as ${showValue(names[small])}, so the splits follow it.`;
  return [`${problem} Rescale the targets, or use \`algorithm: 'gradient-boosting'\`.`];
}
