// Metrics of class probabilities. But for log loss, they depend only on how a class's scores order the rows.

import { averageClasses, type Focus } from './averaging.js';
import { countClasses, type Outcome, weighClasses } from './outcome.js';

/** Thresholds fall, from infinity. A row counts as positive when its score is at least the threshold. */
export interface RocCurve {
  readonly fpr: number[];
  readonly tpr: number[];
  readonly thresholds: number[];
}

/** Thresholds rise. The last point, of precision 1 and recall 0, has none. */
export interface PrecisionRecallCurve {
  readonly precision: number[];
  readonly recall: number[];
  readonly thresholds: number[];
}

/** One class against the rest. Thresholds fall from infinity, and the other arrays hold a weight of rows for each. */
export interface Sweep {
  readonly thresholds: Float64Array;
  /** Of the class's rows that score at least the threshold. */
  readonly hits: Float64Array;
  /** Of the other rows that do. */
  readonly alarms: Float64Array;
  /** Of the other rows that score exactly the threshold. */
  readonly ties: Float64Array;
  readonly positives: number;
  readonly negatives: number;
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
    sum -= weight * Math.log(Math.max(probabilities[row * width + actual[row]], Number.EPSILON));
    total += weight;
  }
  return sum / total;
}

/** Infinity, and then the different scores from the highest down. */
function listThresholds(outcome: Outcome, positive: number, ofAllRows: boolean): Float64Array {
  const { actual, weights } = outcome;
  const probabilities = outcome.probabilities as Float64Array;
  const width = countClasses(outcome);
  const scores = new Float64Array(actual.length + 1);
  scores[0] = Infinity;
  let count = 1;
  for (let row = 0; row < actual.length; row++) {
    if (!ofAllRows && actual[row] !== positive) continue;
    if (!weights || weights[row] > 0) scores[count++] = probabilities[row * width + positive];
  }
  scores.subarray(1, count).sort().reverse();
  let distinct = 1;
  for (let index = 1; index < count; index++) {
    if (scores[index] !== scores[distinct - 1]) scores[distinct++] = scores[index];
  }
  return scores.subarray(0, distinct);
}

/** The first threshold that a score reaches, or their number if it reaches none. */
function findThreshold(thresholds: Float64Array, score: number): number {
  if (score < thresholds[thresholds.length - 1]) return thresholds.length;
  let above = 0;
  for (let span = thresholds.length; span > 1; span -= span >> 1) {
    above += (span >> 1) * Number(thresholds[above + (span >> 1)] > score);
  }
  return above + 1;
}

/**
 * A curve needs the scores of all rows as thresholds. An area changes only at those of the class's own rows, so that
 * however many classes there are, each row is sorted once.
 */
export function sweepClass(outcome: Outcome, positive: number, isForCurve: boolean): Sweep {
  const { actual, weights } = outcome;
  const probabilities = outcome.probabilities as Float64Array;
  const width = countClasses(outcome);
  const thresholds = listThresholds(outcome, positive, isForCurve);
  const { length } = thresholds;
  const [hits, alarms, ties] = [0, 1, 2].map(() => new Float64Array(length + 1));
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    const score = probabilities[row * width + positive];
    const index = findThreshold(thresholds, score);
    if (actual[row] === positive) hits[index] += weight;
    else {
      alarms[index] += weight;
      if (index < length && thresholds[index] === score) ties[index] += weight;
    }
  }
  for (let index = 1; index <= length; index++) {
    hits[index] += hits[index - 1];
    alarms[index] += alarms[index - 1];
  }
  return { thresholds, hits, alarms, ties, positives: hits[length], negatives: alarms[length] };
}

export const AREAS = {
  /** The chance that a row of the class outscores another row, with a tie as half. */
  rocAuc({ thresholds, hits, alarms, ties, positives, negatives }: Sweep): number {
    let sum = 0;
    for (let index = 1; index < thresholds.length; index++) {
      sum += (hits[index] - hits[index - 1]) * ((negatives - alarms[index] + ties[index] / 2) / negatives);
    }
    return sum / positives;
  },
  /** A sum of steps, since a line between two points of this curve overstates it. */
  averagePrecision({ thresholds, hits, alarms, positives }: Sweep): number {
    let sum = 0;
    for (let index = 1; index < thresholds.length; index++) {
      sum += (hits[index] - hits[index - 1]) * (hits[index] / (hits[index] + alarms[index]));
    }
    return sum / positives;
  },
};

/** An average leaves out classes that have no rows. */
export function areaOf(area: (sweep: Sweep) => number, outcome: Outcome, focus: Focus): number {
  const ofClass = (index: number): number => area(sweepClass(outcome, index, false));
  if (typeof focus === 'number') return ofClass(focus);
  const support = weighClasses(outcome);
  return averageClasses(support, focus, (index) => support[index] > 0, ofClass);
}

export function rocCurveOf({ thresholds, hits, alarms, positives, negatives }: Sweep): RocCurve {
  return {
    fpr: Array.from(thresholds, (_, index) => alarms[index] / negatives),
    tpr: Array.from(thresholds, (_, index) => hits[index] / positives),
    thresholds: Array.from(thresholds),
  };
}

export function precisionRecallCurveOf({ thresholds, hits, alarms, positives }: Sweep): PrecisionRecallCurve {
  const precisionAt = (index: number): number => (index === 0 ? 1 : hits[index] / (hits[index] + alarms[index]));
  return {
    precision: Array.from(thresholds, (_, index) => precisionAt(index)).reverse(),
    recall: Array.from(thresholds, (_, index) => hits[index] / positives).reverse(),
    thresholds: Array.from(thresholds.subarray(1)).reverse(),
  };
}
