// The score above which an isolation forest calls a row an anomaly. No fixed score serves: categories, ties and small
// samples lift the scores of ordinary rows past 0.5. So the threshold is a quantile of the training rows' scores.

import { quickselect } from 'd3-array';
import alea from 'seedrandom/lib/alea.js';
import { listIndexes } from '../core/arrays.js';
import type { Settings } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import type { EncodedRows } from '../data/schema.js';
import { denseOf, isSparse } from '../data/sparse-cells.js';
import { takeColumnRows } from '../features/columns.js';
import { createShuffle, selectParts } from '../folds/deal-rows.js';
import type { Engine, Work } from '../kernel/work.js';
import type { Forest } from '../model/kind.js';
import { predictTotals } from '../model/predict/batch-walker.js';
import { decide } from '../model/predict/totals.js';

/** The score of a row whose paths are of the mean length. By default no row at or below it is an anomaly. */
const MIDDLE_SCORE = 0.5;
/** The default threshold aims to flag `ALARM_SHARE` of clean rows, and stays under `MOST_ALARM_SHARE`. */
const ALARM_SHARE = 0.025;
const MOST_ALARM_SHARE = 0.04;
/** With more rows than this, most trees never drew a given row, and score it as they would a new one. */
const MOST_CROSS_FITTED = 1000;
const FOLDS = 5;
/** The default threshold needs a quantile only to a few tenths of a percent. */
const SAMPLED_ROWS = 4096;
/** The largest share of a column's values that can be outliers on one side. More are a second population. */
const MOST_OUTLYING = 0.125;
/** A gap among fewer different values is only the step between two levels, unless the rows are as few. */
const FEWEST_VALUES = 5;

/** Grows a forest on some of the training rows. */
export type GrowForest = (rows: EncodedRows) => Work<Forest>;

function* scoreRows(engine: Engine, forest: Forest, rows: EncodedRows): Work<Float64Array> {
  const scores = new Float64Array(rows.rowCount);
  yield* predictTotals(engine, forest, rows, (totals, firstRow, size) => {
    for (let row = 0; row < size; row++) scores[firstRow + row] = decide(totals, row, forest);
  });
  return scores;
}

/** The score that `count` of the scores exceed, or fewer on a tie. It reorders `scores`. */
function findScoreBelowTop(scores: Float64Array, count: number): number {
  const lastOrdinary = scores.length - 1 - count;
  quickselect(scores, lastOrdinary);
  // Engines differ in the last digit of a power. Rounding up keeps that out of the model, and ties below the threshold.
  return Math.ceil(scores[lastOrdinary] * 2 ** 28) / 2 ** 28;
}

function takeRows(data: EncodedRows, rows: Uint32Array): Steps<EncodedRows> {
  return takeColumnRows(data, data.columns.keys(), rows);
}

/** Scores each row by a forest that was grown without it. */
function* scoreHeldOut(engine: Engine, data: EncodedRows, seed: number, grow: GrowForest): Work<Float64Array> {
  const parts = listIndexes(data.rowCount).map((row) => row % FOLDS);
  createShuffle({ seed })(parts);
  const scores: number[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const forest = yield* grow(yield* takeRows(data, selectParts(parts, fold, fold, false)));
    scores.push(...(yield* scoreRows(engine, forest, yield* takeRows(data, selectParts(parts, fold, fold)))));
  }
  return Float64Array.from(scores);
}

function* sampleRows(data: EncodedRows, seed: number): Steps<EncodedRows> {
  if (data.rowCount <= SAMPLED_ROWS) return data;
  const random = alea(`${seed}`);
  const rows = new Uint32Array(SAMPLED_ROWS).map(() => random() * data.rowCount);
  return yield* takeRows(data, rows);
}

/** How many of the ascending values lie past a gap at the top that is wider than its distance from the median. */
function countPastGap(sorted: Float64Array): number {
  const median = sorted[sorted.length >> 1];
  const quartile = sorted[Math.floor(sorted.length * 0.75)] - median;
  for (let count = Math.max(1, Math.floor(sorted.length * MOST_OUTLYING)); count > 0; count--) {
    const last = sorted.length - 1 - count;
    const reach = Math.max(sorted[last] - median, 4 * quartile);
    // Long tails and small samples have wide gaps by chance. A normal tail ends within about five quartiles.
    const tail = Math.max(1, reach / (5 * quartile));
    if (sorted[last + 1] - sorted[last] > reach * tail * (1 + 20 / sorted.length)) return count;
  }
  return 0;
}

/** The most rows that any one numeric column sets clearly apart from the rest. */
function* countClearOutliers({ schema }: Forest, { columns }: EncodedRows): Steps<number> {
  let most = 0;
  for (const [index, cells] of columns.entries()) {
    if (schema.features[index].categories) continue;
    // Where both quartiles are 0, no gap is wide enough.
    if (isSparse(cells) && cells.rows.length * 5 < cells.length) continue;
    const sorted = new Float64Array(denseOf(cells)).filter((value) => !Number.isNaN(value)).sort();
    const steps = sorted.reduce((count, value, place) => count + Number(value > sorted[place - 1]), 0);
    if (steps < Math.min(FEWEST_VALUES, Math.max(2, sorted.length / 2))) continue;
    most = Math.max(most, countPastGap(sorted) + countPastGap(sorted.map((value) => -value).reverse()));
    yield;
  }
  return most;
}

export function* findAnomalyThreshold(
  engine: Engine,
  forest: Forest,
  { contamination, seed }: Settings,
  data: EncodedRows,
  grow: GrowForest,
): Work<number> {
  if (contamination !== null) {
    return findScoreBelowTop(yield* scoreRows(engine, forest, data), Math.round(contamination * data.rowCount));
  }
  const sample = yield* sampleRows(data, seed);
  const { rowCount } = sample;
  const usual = Math.floor(rowCount * ALARM_SHARE);
  const clear = yield* countClearOutliers(forest, sample);
  const count = Math.max(usual, clear + Math.floor(usual / 2));
  const scores = yield* scoreRows(engine, forest, sample);
  if (rowCount < FOLDS || rowCount > MOST_CROSS_FITTED) return Math.max(MIDDLE_SCORE, findScoreBelowTop(scores, count));
  // Trees that drew most of the rows find them less strange than new rows. Both kinds must stay under the limit.
  const forNewRows = findScoreBelowTop(yield* scoreHeldOut(engine, data, seed, grow), count);
  const forOwnRows = findScoreBelowTop(scores, Math.max(count, Math.floor(rowCount * MOST_ALARM_SHARE)));
  // A forest that never saw a clear outlier underrates it, which must not lift the threshold past it.
  const ceiling = clear > 0 ? (findScoreBelowTop(scores, clear - 1) + findScoreBelowTop(scores, clear)) / 2 : 1;
  return Math.max(MIDDLE_SCORE, Math.min(ceiling, Math.max(forNewRows, forOwnRows)));
}
