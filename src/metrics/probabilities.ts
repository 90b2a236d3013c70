// Metrics of class probabilities. But for log loss, they depend only on how a class's scores order the rows.

import type { Label } from '../core/settings.js';
import { averageClasses, type Focus } from './averaging.js';
import { countClasses, type Outcome, weighClasses } from './outcome.js';
import { type Sweep, sweepClass } from './sweep.js';

/** Thresholds fall, from infinity. A row counts as positive when its score is at least the threshold. */
export interface RocCurve {
  /** The class that the curve is of. */
  readonly positive: Label;
  readonly fpr: number[];
  readonly tpr: number[];
  readonly thresholds: number[];
}

/** Thresholds rise. The last point, of precision 1 and recall 0, has none. */
export interface PrecisionRecallCurve {
  /** The class that the curve is of. */
  readonly positive: Label;
  readonly precision: number[];
  readonly recall: number[];
  readonly thresholds: number[];
}

/** A probability of 0 counts as 2^-52, so that one row cannot make the loss infinite. */
export function logLossOf(outcome: Outcome): number {
  const { actual, weights } = outcome;
  const probabilities = outcome.probabilities as Float64Array;
  const width = countClasses(outcome);
  let sum = 0;
  let total = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    sum -= weight * Math.log(Math.max(probabilities[row * width + (actual[row] | 0)], Number.EPSILON));
    total += weight;
  }
  return sum / total;
}

export const AREAS = {
  /** The chance that a row of the class outscores another row, with a tie as half. */
  rocAuc({ thresholds, truePositives, falsePositives, positives, negatives }: Sweep): number {
    let sum = 0;
    for (let index = 1; index < thresholds.length; index++) {
      sum +=
        (truePositives[index] - truePositives[index - 1]) *
        ((negatives - (falsePositives[index - 1] + falsePositives[index]) / 2) / negatives);
    }
    return sum / positives;
  },
  /** A sum of steps, since a line between two points of this curve overstates it. */
  averagePrecision({ thresholds, truePositives, falsePositives, positives }: Sweep): number {
    let sum = 0;
    for (let index = 1; index < thresholds.length; index++) {
      sum +=
        (truePositives[index] - truePositives[index - 1]) *
        (truePositives[index] / (truePositives[index] + falsePositives[index]));
    }
    return sum / positives;
  },
};

/** An average leaves out classes that have no rows. */
export function areaOf(area: (sweep: Sweep) => number, outcome: Outcome, focus: Focus): number {
  const ofClass = (index: number): number => area(sweepClass(outcome, index));
  if (typeof focus === 'number') return ofClass(focus);
  const support = weighClasses(outcome);
  return averageClasses(support, focus, (index) => support[index] > 0, ofClass);
}

/** `Array.from` takes several times as long. */
function tabulate(length: number, valueAt: (index: number) => number): number[] {
  const values = new Array<number>(length);
  for (let index = 0; index < length; index++) values[index] = valueAt(index);
  return values;
}

export function rocCurveOf(
  { thresholds, truePositives, falsePositives, positives, negatives }: Sweep,
  positive: Label,
): RocCurve {
  return {
    positive,
    fpr: tabulate(thresholds.length, (index) => falsePositives[index] / negatives),
    tpr: tabulate(thresholds.length, (index) => truePositives[index] / positives),
    thresholds: tabulate(thresholds.length, (index) => thresholds[index]),
  };
}

export function precisionRecallCurveOf(
  { thresholds, truePositives, falsePositives, positives }: Sweep,
  positive: Label,
): PrecisionRecallCurve {
  const last = thresholds.length - 1;
  const precisionAt = (index: number): number =>
    index === 0 ? 1 : truePositives[index] / (truePositives[index] + falsePositives[index]);
  return {
    positive,
    precision: tabulate(last + 1, (index) => precisionAt(last - index)),
    recall: tabulate(last + 1, (index) => truePositives[last - index] / positives),
    thresholds: tabulate(last, (index) => thresholds[last - index]),
  };
}
