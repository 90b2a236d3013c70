// A row's totals are the sum of its trees' answers, one for each class or one for regression, and then their count.

import type { Schema } from '../data/schema.js';
import type { Pointer } from '../kernel/exports.js';
import { type Engine, type Job, type Range, runBatch, type Work } from '../kernel/work.js';
import type { Forest } from './packed-forest.js';
import { isBoosted, type ModelKind, treesPerRound } from './rounds.js';

/** A job turns its rows into cells and walks them through every tree. Both compete for the cache. */
const FEWEST_CELL_BYTES = 2 ** 20;
const MOST_CELL_BYTES = 2 ** 24;
/** With fewer, a job on wide data would miss the cache for each cell that it reads. */
const FEWEST_ROWS = 32;
/** Keeps a job short enough to cancel. */
const LONGEST_JOB_MILLISECONDS = 200;
const STEPS_PER_MILLISECOND = 1_000_000;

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

export interface Vote {
  readonly packed: Pointer;
  readonly columns: Pointer;
  readonly rows: Range;
  /** Those of the first of `rows`. */
  readonly totals: Pointer;
  /** For each tree, a bit set of the rows that it must skip. 0 for none. */
  readonly inBag: Pointer;
}

export const voteJob: Job<Vote, void> = {
  name: 'vote',
  run({ exports }, { packed, columns, rows, inBag, totals }, { workspace }) {
    exports.predictRows(packed, columns, rows.start, rows.end - rows.start, inBag, totals, workspace);
  },
};

/** Adds the answers of a packed forest to the totals. */
export function addVotes(
  engine: Engine,
  { schema, trees }: Forest,
  vote: Vote,
  onRows?: (count: number) => void,
): Work<void> {
  const featureCount = schema.features.length;
  const rowCount = vote.rows.end - vote.rows.start;
  const stepsPerRow = featureCount + trees.length * (Math.log2(trees[0].childCounts.length) + 4);
  const milliseconds = (rowCount * stepsPerRow) / STEPS_PER_MILLISECOND;
  const cellBytes = Math.min(
    MOST_CELL_BYTES,
    Math.max(FEWEST_CELL_BYTES, FEWEST_ROWS * (featureCount + 1) * 8, trees.length * trees[0].childCounts.length * 8),
  );
  const fitting = Math.min(
    cellBytes / 8 / (featureCount + 1),
    (LONGEST_JOB_MILLISECONDS * STEPS_PER_MILLISECOND) / stepsPerRow,
  );
  const longest = Math.min(rowCount, Math.ceil(fitting));
  let start = vote.rows.start;
  return runBatch({
    job: voteJob,
    milliseconds,
    workspaceBytes: engine.exports.predictionScratchBytes(vote.packed, longest),
    next(threads) {
      if (start === vote.rows.end) return undefined;
      // Every job reads the whole forest, so there are as few as will keep the threads equally busy.
      const jobCount = Math.ceil(rowCount / longest / threads) * threads;
      const rows = { start, end: Math.min(vote.rows.end, start + Math.ceil(rowCount / jobCount)) };
      start = rows.end;
      return { ...vote, rows, totals: vote.totals + (rows.start - vote.rows.start) * totalsPerRow(schema) * 8 };
    },
    accept: (_, { rows }) => onRows?.(rows.end - rows.start),
  });
}

/** Cuts rows into slabs, so that the arena holds only a bounded part of a large input. */
export function* slabsOf(rowCount: number, bytesPerRow: number): Generator<Range> {
  const size = Math.ceil(2 ** 27 / bytesPerRow);
  for (let start = 0; start < rowCount; start += size) yield { start, end: Math.min(rowCount, start + size) };
}
