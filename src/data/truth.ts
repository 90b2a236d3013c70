// What predictions are scored against, and how amounts under an exposure become the rates that trees learn.

import type { RowCounts } from '../core/algorithms.js';
import type { Steps } from '../core/steps.js';
import { takeValues } from './column.js';
import { takeTargets } from './kept-rows.js';
import { takeRelations } from './row-relations.js';
import type { TrainingRows, Truth } from './schema.js';

export function truthOf(data: TrainingRows): Truth {
  return data.amounts ?? data;
}

export function countRows({ rowCount, amounts }: TrainingRows): RowCounts {
  let zeroCount = 0;
  for (let row = 0; amounts && row < rowCount; row++) zeroCount += Number(amounts.targets[row] === 0);
  return { rowCount, zeroCount };
}

/** The same rows, with only one of several targets. */
export function truthOfTarget<Rows extends Truth>(rows: Rows, target: number): Rows {
  return { ...rows, targets: rows.byTarget?.[target], byTarget: undefined };
}

export function* takeTruth(truth: Truth, rows: Uint32Array): Steps<Truth> {
  const { targets, byTarget, weights, exposures, events, groups } = truth;
  return {
    targets: yield* takeValues(targets, rows),
    byTarget: yield* takeTargets(byTarget, rows),
    weights: weights && (yield* takeValues(weights, rows)),
    exposures: exposures && (yield* takeValues(exposures, rows)),
    events: events && (yield* takeValues(events, rows)),
    groups: (yield* takeRelations({ groups }, rows)).groups,
  };
}

/**
 * A rate that is weighed by its exposure has the Poisson deviance of its amount under an offset. So leaves, category
 * statistics and pruning are right with no offset of their own.
 */
export function toRates(truth: Truth): Pick<TrainingRows, 'targets' | 'weights' | 'amounts'> {
  const { targets, weights, exposures } = truth;
  if (!exposures) return { targets, weights };
  return {
    targets: targets.map((amount, row) => amount / exposures[row]),
    weights: weights?.map((weight, row) => weight * exposures[row]) ?? exposures,
    amounts: { targets, weights, exposures },
  };
}
