// Scores each training row with the trees that did not draw it.

import type { Label } from '../core/settings.js';
import { selectRows } from '../data/kept-rows.js';
import { inSlices } from '../data/slices.js';
import { truthOf } from '../data/truth.js';
import type { Work } from '../kernel/work.js';
import { type Answers, openOutcome, predictionAt, readRow } from '../metrics/from-totals.js';
import { type Outcome, takeOutcome } from '../metrics/outcome.js';
import { describeValidation } from '../metrics/validation.js';
import type { Checkpoints } from '../model/predict/vote-at-checkpoints.js';
import type { OutOfBagScore, Validation } from '../model/state.js';
import type { Tree } from '../model/tree/tree.js';
import { loadExtension } from './extensions/node-load.js';
import type { Fitting } from './plan.js';
import { readCast } from './remote/ballot.js';
import { type TrainingRows, viewOrder } from './stage/stage.js';
import { voteOutOfBag } from './vote-out-of-bag.js';

export interface OutOfBagResult {
  readonly summary: OutOfBagScore;
  readonly validation: Validation | null;
  readonly listPredictions: () => readonly (Label | Label[] | null)[];
}

/** Fills in the outcome's predictions, with NaN where every tree drew the row. */
function* decideRows(fitting: Fitting, trees: readonly Tree[], outcome: Outcome): Work<void> {
  const { rowCount } = fitting.data;
  const order = viewOrder(fitting.engine, fitting.order, rowCount);
  const read: Checkpoints['read'] = (_, totals, firstRow, count) => {
    for (let row = 0; row < count; row++) {
      readRow(outcome, fitting.kind, totals, row, order ? order[firstRow + row] : firstRow + row);
    }
  };
  const cast = fitting.remote?.outOfBag.get(fitting);
  if (cast?.trees.length === trees.length && cast.trees.every((tree, index) => tree === trees[index])) {
    yield* readCast(fitting.kind, cast.totals, 0, read);
    fitting.report({ phase: 'out-of-bag', done: rowCount, total: rowCount });
  } else yield* voteOutOfBag(fitting, trees, [trees.length], read);
}

/** Counts the classes that have rows. */
function* countClasses(targets: Float64Array, classes: readonly Label[]): Work<number> {
  const seen = new Uint8Array(classes.length);
  yield* inSlices(targets.length, (start, end) => {
    for (let row = start; row < end; row++) seen[targets[row]] = 1;
  });
  return seen.reduce((sum, isSeen) => sum + isSeen, 0);
}

function* summarize(whole: Outcome): Work<Omit<OutOfBagResult, 'listPredictions'>> {
  const { classes, predicted, events, byTarget } = whole;
  // In a forest of many trees, every row is nearly always out of some bag, and then no copy is made.
  const rows = predicted.includes(NaN) ? yield* selectRows(predicted, null, (value) => !Number.isNaN(value)) : null;
  const outcome = rows ? yield* takeOutcome(whole, rows) : whole;
  const coverage = outcome.actual.length / predicted.length;
  const losesClass =
    classes &&
    rows &&
    !byTarget &&
    (yield* countClasses(outcome.actual, classes)) < (yield* countClasses(whole.actual, classes));
  if (coverage === 0 || losesClass) return { summary: { score: null, coverage }, validation: null };
  yield;
  const describe = events ? (yield* loadExtension('survival')).describeOrder : describeValidation;
  const validation = yield* describe(outcome, 'out-of-bag');
  return { summary: { score: validation?.score ?? null, coverage }, validation };
}

/** The list is made only when it is asked for: an array with nulls boxes its numbers, and a million boxes make the collector pause. */
function deferPredictions(
  { inputRowCount, inputRows }: TrainingRows,
  answers: Answers,
): OutOfBagResult['listPredictions'] {
  let listed: ReturnType<OutOfBagResult['listPredictions']> | undefined;
  return () => {
    if (listed) return listed;
    const predictions = new Array<Label | Label[] | null>(inputRowCount).fill(null);
    for (let row = 0; row < answers.predicted.length; row++) {
      if (!Number.isNaN(answers.predicted[row]))
        predictions[inputRows ? inputRows[row] : row] = predictionAt(answers, row);
    }
    listed = Object.freeze(predictions);
    return listed;
  };
}

/** The model holds on to these, and must not keep the training targets alive too. */
function keepAnswers({ classes, predicted, byTarget }: Outcome): Answers {
  return { classes, predicted, byTarget: byTarget?.map(keepAnswers) };
}

export function* scoreOutOfBag(fitting: Fitting, trees: readonly Tree[]): Work<OutOfBagResult> {
  const { data } = fitting;
  const outcome = openOutcome(data.schema.classes, { ...truthOf(data), groups: undefined }, false);
  // In time order no row is out of bag: the trees that did not draw it still saw what came after it.
  if (data.times) outcome.predicted.fill(NaN);
  else yield* decideRows(fitting, trees, outcome);
  return { ...(yield* summarize(outcome)), listPredictions: deferPredictions(data, keepAnswers(outcome)) };
}
