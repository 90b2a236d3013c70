// Scores each training row with the trees that did not draw it. Draws are repeated from the seeds and never stored.

import { treeSeed } from '../core/seeds.js';
import type { Label } from '../core/settings.js';
import type { TrainingData } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { markInBagJob } from '../jobs/grow.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.js';
import { dealRanges, type Range, runBatch, type Work, withRegion } from '../kernel/work.js';
import { r2Of } from '../metrics/amounts.js';
import { accuracyOf } from '../metrics/labels.js';
import { packedBytes, packForest } from '../model/packed-forest.js';
import type { OutOfBagScore } from '../model/state.js';
import { addVotes, decide, slabsOf, totalsPerRow } from '../model/totals.js';
import type { Tree } from '../model/tree.js';
import type { Fitting, Plan } from './plan.js';

/** Trees are packed a group at a time, so that scoring adds little to the peak memory of a fit. */
const GROUP_BYTES = 2 ** 26;
const DRAWS_PER_MILLISECOND = 500_000;

export interface OutOfBagResult {
  readonly summary: OutOfBagScore;
  readonly predictions: readonly (Label | null)[];
}

function* groupsOf(trees: readonly Tree[], rowCount: number): Generator<Range> {
  for (let start = 0, end = 0; start < trees.length; start = end) {
    for (let bytes = 0; end < trees.length && bytes < GROUP_BYTES; end++)
      bytes += packedBytes(trees[end]) + rowCount / 8;
    yield { start, end };
  }
}

function* markRowsInBag({ data, settings }: Fitting, region: Region, plan: Plan, group: Range): Work<Pointer> {
  const trees = Array.from({ length: group.end - group.start }, (_, index) => ({
    seed: treeSeed(settings.seed, group.start + index),
    bits: region.allocate(Math.ceil(data.rowCount / 8)),
  }));
  const milliseconds = (trees.length * data.rowCount) / DRAWS_PER_MILLISECOND;
  const nextRange = dealRanges({ start: 0, end: trees.length }, milliseconds);
  yield* runBatch({
    job: markInBagJob,
    milliseconds,
    workspaceBytes: 0,
    next(threads) {
      const range = nextRange(threads);
      return range && { plan: plan.pointer, trees: trees.slice(range.start, range.end) };
    },
  });
  return region.copyIn(Uint32Array.from(trees, ({ bits }) => bits));
}

/** A class index or a number for each row, and NaN where every tree drew it. */
function* decideRows(fitting: Fitting, plan: Plan, trees: readonly Tree[]): Work<Float64Array> {
  const { engine, data, settings, report } = fitting;
  const { rowCount, schema } = data;
  const width = totalsPerRow(schema);
  const decisions = new Float64Array(rowCount);
  const order = plan.order ? new Uint32Array(engine.memory.buffer, plan.order, rowCount) : null;
  let votes = 0;
  for (const rows of slabsOf(rowCount, width * 8)) {
    yield* withRegion(engine, function* (slabRegion) {
      const count = rows.end - rows.start;
      const totals = slabRegion.allocate(count * width * 8);
      const sums = new Float64Array(engine.memory.buffer, totals, count * width).fill(0);
      for (const group of groupsOf(trees, rowCount)) {
        yield* withRegion(engine, function* (region) {
          const forest = { schema, settings, trees: trees.slice(group.start, group.end) };
          const packed = yield* packForest(engine, region, forest);
          const inBag = yield* markRowsInBag(fitting, region, plan, group);
          yield* addVotes(engine, forest, { packed, columns: plan.columns, rows, totals, inBag }, (voted) => {
            votes += voted * forest.trees.length;
            report({ phase: 'out-of-bag', done: Math.floor(votes / trees.length), total: rowCount });
          });
        });
      }
      const decideSlice = (start: number, end: number): void => {
        for (let row = start; row < end; row++) {
          decisions[order ? order[rows.start + row] : rows.start + row] = decide(sums, row, schema);
        }
      };
      yield* inSlices(count, decideSlice, width);
    });
  }
  return decisions;
}

function summarize({ schema: { classes }, targets }: TrainingData, decisions: Float64Array): OutOfBagScore {
  const actual = new Float64Array(targets.length);
  const predicted = new Float64Array(targets.length);
  // 1 for a class that has rows, and 3 once one of them is covered.
  const seen = new Uint8Array(classes?.length ?? 0);
  let count = 0;
  for (let row = 0; row < targets.length; row++) {
    const isCovered = !Number.isNaN(decisions[row]);
    if (classes) seen[targets[row]] |= isCovered ? 3 : 1;
    if (!isCovered) continue;
    actual[count] = targets[row];
    predicted[count++] = decisions[row];
  }
  const coverage = count / targets.length;
  if (count === 0 || seen.includes(1)) return { score: null, coverage };
  const covered = { actual: actual.subarray(0, count), predicted: predicted.subarray(0, count) };
  return {
    score: (classes ? accuracyOf : r2Of)({ classes, ...covered, probabilities: null, weights: null }),
    coverage,
  };
}

export function* scoreOutOfBag(fitting: Fitting, plan: Plan, trees: readonly Tree[]): Work<OutOfBagResult> {
  const { schema, inputRowCount, inputRows } = fitting.data;
  const decisions = yield* decideRows(fitting, plan, trees);
  const predictions = new Array<Label | null>(inputRowCount).fill(null);
  yield* inSlices(decisions.length, (start, end) => {
    for (let row = start; row < end; row++) {
      if (Number.isNaN(decisions[row])) continue;
      predictions[inputRows ? inputRows[row] : row] = schema.classes ? schema.classes[decisions[row]] : decisions[row];
    }
  });
  return { summary: summarize(fitting.data, decisions), predictions: Object.freeze(predictions) };
}
