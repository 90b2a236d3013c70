// Lowers a threshold through one class's scores, and weighs the rows that it has passed. Curves and areas read this.

import { Region } from '../kernel/arena.js';
import { fullLocalEngine } from '../kernel/full-engine.js';
import { countClasses, type Outcome } from './outcome.js';

/** One class against the rest. Thresholds fall from infinity, and the other arrays hold a weight of rows for each. */
export interface Sweep {
  readonly thresholds: Float64Array;
  /** The weight of the class's rows that score at least the threshold. */
  readonly truePositives: Float64Array;
  /** The weight of the other rows that do. */
  readonly falsePositives: Float64Array;
  readonly positives: number;
  readonly negatives: number;
}

/** Copies the rows that count, with a weight that is negative for other classes. Returns their number. */
function listRows(outcome: Outcome, positive: number, scores: Float64Array, signedWeights: Float64Array): number {
  const { actual, weights } = outcome;
  const probabilities = outcome.probabilities as Float64Array;
  const width = countClasses(outcome);
  let count = 0;
  for (let row = 0; row < actual.length; row++) {
    const weight = weights ? weights[row] : 1;
    scores[count] = probabilities[row * width + positive];
    signedWeights[count] = weight * (2 * Number(actual[row] === positive) - 1);
    count += Number(weight > 0);
  }
  return count;
}

/** Spares the sort the rows of the lowest score, which of many classes are nearly all: they become one of each sign. */
function mergeLowest(scores: Float64Array, signedWeights: Float64Array, count: number): number {
  let lowest = Infinity;
  for (let row = 0; row < count; row++) if (scores[row] < lowest) lowest = scores[row];
  let kept = 0;
  let truePositives = 0;
  let falsePositives = 0;
  for (let row = 0; row < count; row++) {
    const weight = signedWeights[row];
    if (scores[row] > lowest) {
      scores[kept] = scores[row];
      signedWeights[kept++] = weight;
    } else if (weight > 0) truePositives += weight;
    else falsePositives += weight;
  }
  scores.fill(lowest, kept, kept + 2);
  signedWeights.set([truePositives, falsePositives], kept);
  return kept + 2;
}

/** `order` has the lowest score first. */
function sweepRows(scores: Float64Array, signedWeights: Float64Array, order: Uint32Array): Sweep {
  const thresholds = new Float64Array(order.length + 1);
  const truePositives = new Float64Array(order.length + 1);
  const falsePositives = new Float64Array(order.length + 1);
  let last = 0;
  let positives = 0;
  let negatives = 0;
  thresholds[0] = Infinity;
  // In a loop of their own, the scattered reads overlap.
  for (let place = 1; place <= order.length; place++) {
    thresholds[place] = scores[order[order.length - place]];
    truePositives[place] = signedWeights[order[order.length - place]];
  }
  for (let place = 1; place <= order.length; place++) {
    const score = thresholds[place];
    const weight = truePositives[place];
    // Arithmetic, since a branch on the sign would be a guess.
    positives += (Math.abs(weight) + weight) / 2;
    negatives += (Math.abs(weight) - weight) / 2;
    if (score < thresholds[last]) thresholds[++last] = score;
    truePositives[last] = positives;
    falsePositives[last] = negatives;
  }
  return { thresholds: thresholds.subarray(0, last + 1), truePositives, falsePositives, positives, negatives };
}

export function sweepClass(outcome: Outcome, positive: number): Sweep {
  const { arena, memory, exports } = fullLocalEngine();
  const room = outcome.actual.length + 2;
  const region = new Region(arena);
  try {
    const sizes = [room * 8, room * 8, room * 4, exports.sortScratchBytes(room)];
    const [scoresAt, weightsAt, order, scratch] = sizes.map((bytes) => region.allocate(bytes));
    const [scores, weights] = [scoresAt, weightsAt].map((pointer) => new Float64Array(memory.buffer, pointer, room));
    const count = mergeLowest(scores, weights, listRows(outcome, positive, scores, weights));
    exports.orderRowsByValue(scoresAt, count, order, scratch);
    return sweepRows(scores, weights, new Uint32Array(memory.buffer, order, count));
  } finally {
    region.release();
  }
}
