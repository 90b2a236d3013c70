// Scores each training row with the trees that did not draw it. Draws are repeated from the seeds and never stored.

import { treeSeed } from '../core/seeds.js';
import type { Label } from '../core/settings.js';
import { inSlices } from '../data/slices.js';
import { markInBagJob } from '../jobs/grow.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.js';
import { type Range, runRanges } from '../kernel/ranges.js';
import type { Work } from '../kernel/work.js';
import { r2Of } from '../metrics/amounts.js';
import { accuracyOf } from '../metrics/labels.js';
import { decide } from '../model/predict/totals.js';
import { type Stages, voteInStages } from '../model/predict/vote-in-stages.js';
import type { OutOfBagScore } from '../model/state.js';
import type { Tree } from '../model/tree/tree.js';
import type { Fitting } from './plan.js';
import { visitValues } from './stage/outside.js';
import { type TrainingRows, viewOrder } from './stage/stage.js';

const DRAWS_PER_MILLISECOND = 500_000;

export interface OutOfBagResult {
  readonly summary: OutOfBagScore;
  readonly listPredictions: () => readonly (Label | null)[];
}

/** The bits that it gives start at `firstRow`, a multiple of 8. */
function* markRowsInBag(
  { data, settings, plan }: Fitting,
  region: Region,
  group: Range,
  firstRow: number,
): Work<Pointer> {
  const trees = Array.from({ length: group.end - group.start }, (_, index) => ({
    seed: treeSeed(settings.seed, group.start + index),
    bits: region.allocate(Math.ceil(data.rowCount / 8)),
  }));
  yield* runRanges({
    job: markInBagJob,
    milliseconds: (trees.length * data.rowCount) / DRAWS_PER_MILLISECOND,
    workspaceBytes: 0,
    count: trees.length,
    inputOf: ({ start, end }) => ({ plan, trees: trees.slice(start, end) }),
  });
  return region.copyIn(Uint32Array.from(trees, ({ bits }) => bits + firstRow / 8));
}

/** Hands over the totals of the staged rows, after each of `stops` trees. */
export function voteOutOfBag(
  fitting: Fitting,
  trees: readonly Tree[],
  stops: number[],
  read: Stages['read'],
): Work<void> {
  const { engine, data, settings, report } = fitting;
  const { rowCount, schema } = data;
  let done = 0;
  return visitValues(fitting, (columns, { start, end }) =>
    voteInStages(
      engine,
      { schema, settings, trees },
      {
        columns,
        rowCount: end - start,
        stops,
        read: (stage, totals, firstRow, count) => read(stage, totals, start + firstRow, count),
        markInBag: (region, group) => markRowsInBag(fitting, region, group, start),
        onVotes(votes) {
          done += votes;
          report({ phase: 'out-of-bag', done: Math.floor(done / trees.length), total: rowCount });
        },
      },
    ),
  );
}

/** A class index or a number for each row, and NaN where every tree drew it. */
function* decideRows(fitting: Fitting, trees: readonly Tree[]): Work<Float64Array> {
  const { rowCount, schema } = fitting.data;
  const kind = { schema, settings: fitting.settings };
  const decisions = new Float64Array(rowCount);
  const order = viewOrder(fitting.engine, fitting.order, rowCount);
  yield* voteOutOfBag(fitting, trees, [trees.length], (_, totals, firstRow, count) => {
    for (let row = 0; row < count; row++) {
      decisions[order ? order[firstRow + row] : firstRow + row] = decide(totals, row, kind);
    }
  });
  return decisions;
}

function* summarize({ schema: { classes }, targets }: TrainingRows, decisions: Float64Array): Work<OutOfBagScore> {
  const actual = new Float64Array(targets.length);
  const predicted = new Float64Array(targets.length);
  // 1 for a class that has rows, and 3 once one of them is covered.
  const seen = new Uint8Array(classes?.length ?? 0);
  let count = 0;
  yield* inSlices(targets.length, (start, end) => {
    for (let row = start; row < end; row++) {
      const isCovered = !Number.isNaN(decisions[row]);
      if (classes) seen[targets[row]] |= isCovered ? 3 : 1;
      if (!isCovered) continue;
      actual[count] = targets[row];
      predicted[count++] = decisions[row];
    }
  });
  const coverage = count / targets.length;
  if (count === 0 || seen.includes(1)) return { score: null, coverage };
  yield;
  const covered = { actual: actual.subarray(0, count), predicted: predicted.subarray(0, count) };
  return {
    score: (classes ? accuracyOf : r2Of)({ classes, ...covered, probabilities: null, weights: null }),
    coverage,
  };
}

/** Put off until it is asked for: an array with nulls boxes its numbers, and a million boxes make the collector pause. */
function deferPredictions(
  { schema: { classes }, inputRowCount, inputRows }: TrainingRows,
  decisions: Float64Array,
): OutOfBagResult['listPredictions'] {
  let listed: readonly (Label | null)[] | undefined;
  return () => {
    if (listed) return listed;
    const predictions = new Array<Label | null>(inputRowCount).fill(null);
    for (let row = 0; row < decisions.length; row++) {
      if (Number.isNaN(decisions[row])) continue;
      predictions[inputRows ? inputRows[row] : row] = classes ? classes[decisions[row]] : decisions[row];
    }
    listed = Object.freeze(predictions);
    return listed;
  };
}

export function* scoreOutOfBag(fitting: Fitting, trees: readonly Tree[]): Work<OutOfBagResult> {
  const { data } = fitting;
  const decisions = yield* decideRows(fitting, trees);
  return { summary: yield* summarize(data, decisions), listPredictions: deferPredictions(data, decisions) };
}
