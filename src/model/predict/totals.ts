// From a row's totals to its prediction. The totals are the sums of its trees' answers, one for each class or one for each
// target, and then the count of the trees. Under the logit link, the first class's total stays 0.

import type { Schema } from '../../data/schema.js';
import { SHARE_SMOOTHING, WIDEST_LOGIT_GAP } from '../adjustments.js';
import { type Link, type ModelKind, sumsTrees } from '../kind.js';

type Inverse = (score: number) => number;

const sigmoid: Inverse = (score) => 1 / (1 + Math.exp(-score));

const INVERSE_LINKS: Partial<Record<Link, Inverse>> = {
  log: Math.exp,
  logit: sigmoid,
  'fractional-logit': sigmoid,
  'inverse-softplus': (score) => Math.log1p(Math.exp(score)),
  'signed-root': (score) => score * Math.abs(score),
  hinge: (score) => Number(score > 0),
  'path-length': (score) => 2 ** -score,
};

export function totalsPerRow({ classes, targets }: Schema): number {
  return ((targets ?? classes)?.length ?? 1) + 1;
}

function decideByProbabilities(probabilities: number[], { schema: { positive = 1 }, output }: ModelKind): number {
  if (output.threshold === undefined) return probabilities.indexOf(Math.max(...probabilities));
  return probabilities[positive] >= output.threshold ? positive : 1 - positive;
}

/**
 * Writes, for the rows from `firstRow` on, the number or anomaly score, or else the index of the first class with the
 * highest score. NaN if no tree voted.
 */
export function decideRows(totals: Float64Array, firstRow: number, kind: ModelKind, decisions: Float64Array): void {
  const { classes } = kind.schema;
  const { link, baseScores, threshold, calibration } = kind.output;
  const width = totalsPerRow(kind.schema) - 1;
  const isSum = sumsTrees(kind);
  const inverse = INVERSE_LINKS[link];
  // The base scores belong to the last classes: to all of them, to the second of two, or to none.
  const firstBase = baseScores.at(-2) ?? 0;
  const secondBase = baseScores.at(-1) ?? 0;
  for (let place = 0, row = firstRow; place < decisions.length; place++, row++) {
    const first = row * (width + 1);
    if (!classes) {
      const score = isSum ? totals[first] + baseScores[0] : totals[first] / totals[first + 1];
      decisions[place] = inverse ? inverse(score) : score;
    } else if (!isSum && totals[first + width] === 0) decisions[place] = Number.NaN;
    else if (calibration || threshold !== undefined) {
      decisions[place] = decideByProbabilities(probabilitiesOf(totals, row, kind), kind);
    } else if (width === 2) {
      // Which of two classes leads cannot be predicted, so nothing branches on it.
      decisions[place] = +(totals[first + 1] + secondBase > totals[first] + firstBase);
    } else {
      let best = 0;
      for (let index = 0, highest = -Infinity; index < width; index++) {
        const score = totals[first + index] + (isSum ? baseScores[index] : 0);
        if (score > highest) {
          best = index;
          highest = score;
        }
      }
      decisions[place] = best;
    }
  }
}

const oneDecision = new Float64Array(1);

export function decide(totals: Float64Array, row: number, kind: ModelKind): number {
  decideRows(totals, row, kind, oneDecision);
  return oneDecision[0];
}

type Numbers = number[] | Float64Array;

function writeShares(totals: Float64Array, row: number, kind: ModelKind, target: Numbers, start: number): void {
  const classCount = totalsPerRow(kind.schema) - 1;
  const first = row * (classCount + 1);
  for (let index = 0; index < classCount; index++) {
    target[start + index] = totals[first + index] / totals[first + classCount];
  }
}

/** Writes each class's logit, before any calibration: its score in a sum, or else the logarithm of its share. */
export function writeLogits(totals: Float64Array, row: number, kind: ModelKind, target: Numbers, start: number): void {
  const classCount = totalsPerRow(kind.schema) - 1;
  const first = row * (classCount + 1);
  const isSum = sumsTrees(kind);
  for (let index = 0; index < classCount; index++) {
    target[start + index] = isSum
      ? totals[first + index] + (kind.output.baseScores.at(index - classCount) ?? 0)
      : Math.log(totals[first + index] / totals[first + classCount] + SHARE_SMOOTHING / classCount);
  }
}

/** The softmax of two logits, with no branch on which is the larger, since that cannot be predicted. */
export function writePair(gap: number, lowest: number, target: Numbers, start: number): void {
  const odds = Math.exp(Math.max(lowest, -Math.abs(gap)));
  const likelier = Number(gap > 0);
  target[start + likelier] = 1 / (1 + odds);
  target[start + 1 - likelier] = odds / (1 + odds);
}

/** Writes a row's class probabilities into `target` from `start`: its shares of the votes, or its logits' softmax. */
export function writeProbabilities(
  totals: Float64Array,
  row: number,
  kind: ModelKind,
  target: Numbers,
  start = 0,
): void {
  const { calibration, link, baseScores } = kind.output;
  const lowest = calibration ? -WIDEST_LOGIT_GAP : -Infinity;
  if (link === 'logit' && totalsPerRow(kind.schema) === 3) {
    const score = totals[row * 3 + 1] + baseScores[0];
    const gap = calibration ? calibration.scale * score + calibration.shifts[1] - calibration.shifts[0] : score;
    writePair(gap, lowest, target, start);
    return;
  }
  if (!calibration && !sumsTrees(kind)) {
    writeShares(totals, row, kind, target, start);
    return;
  }
  writeLogits(totals, row, kind, target, start);
  const end = start + totalsPerRow(kind.schema) - 1;
  if (!calibration && link === 'one-vs-rest') {
    for (let index = start; index < end; index++) target[index] = sigmoid(target[index]);
    return;
  }
  let peak = -Infinity;
  for (let index = start; index < end; index++) {
    if (calibration) target[index] = calibration.scale * target[index] + calibration.shifts[index - start];
    peak = Math.max(peak, target[index]);
  }
  let sum = 0;
  for (let index = start; index < end; index++) {
    target[index] = target[index] === peak ? 1 : Math.exp(Math.max(lowest, target[index] - peak));
    sum += target[index];
  }
  for (let index = start; index < end; index++) target[index] /= sum;
}

/** Each class's probability. With several targets, each one's number, or its probability of the second class. */
export function probabilitiesOf(totals: Float64Array, row: number, kind: ModelKind): number[] {
  if (kind.schema.targets) {
    const scores = rawScoresOf(totals, row, kind);
    const inverse = INVERSE_LINKS[kind.output.link];
    return inverse ? scores.map(inverse) : scores;
  }
  const classCount = totalsPerRow(kind.schema) - 1;
  // A literal of fractions is made at once in the form that holds them.
  const probabilities = classCount === 2 ? [0.5, 0.5] : new Array<number>(classCount);
  writeProbabilities(totals, row, kind, probabilities);
  return probabilities;
}

/** What the trees add up to: a sum's scores before the inverse link, and otherwise the mean or the shares. */
export function rawScoresOf(totals: Float64Array, row: number, kind: ModelKind): number[] {
  if (!sumsTrees(kind)) {
    const shares = new Array<number>(kind.output.count);
    writeShares(totals, row, kind, shares, 0);
    return shares;
  }
  const first = (row + 1) * totalsPerRow(kind.schema) - 1 - kind.output.count;
  return kind.output.baseScores.map((base, index) => totals[first + index] + base);
}
