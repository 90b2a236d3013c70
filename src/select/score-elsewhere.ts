// Both sides of a job that fits a whole family of candidates on a fold. Only scores come back, or the predictions of the
// test rows where the caller must have them.

import type { Order, Parcel } from '../core/executor.js';
import { isListOf, isObject, isText } from '../core/options/rules.js';
import type { Label } from '../core/settings.js';
import { takeTruth, truthOf } from '../data/truth.js';
import type { Fold, Folds } from '../folds/folds.js';
import { type Engine, type Work, waitFor } from '../kernel/work.js';
import { validateSettings } from '../learn/origin.js';
import { readSettings, requireTestRows } from '../learn/remote/grow-ordered.js';
import { Orders, refuseReply, shareColumns } from '../learn/remote/orders.js';
import { packFold } from '../learn/remote/pack-staged.js';
import { refuseJob, type Unpacked } from '../learn/remote/unpack-staged.js';
import type { Source } from '../learn/stage/stage.js';
import { openOutcome } from '../metrics/from-totals.js';
import type { Outcome } from '../metrics/outcome.js';
import { resolveScorer, type Scorer } from '../metrics/scoring.js';
import type { Context } from '../parallel/context.js';
import type { Remote } from '../parallel/remote.js';
import type { Candidate } from './families.js';
import {
  describeStaging,
  groupByStaging,
  isBlend,
  type OnOutcome,
  predictByBlend,
  predictByFamily,
} from './score-family.js';

/** Enough jobs are on order that no worker waits, even when each job is very short. */
const ORDERS_PER_WORKER = 32;

/** A metric for the workers to score by, or else what they are to predict. */
type Scoring = { readonly scorer: Scorer } | { readonly wantsProbabilities: boolean };

function* readOutcomes(
  { data }: Source,
  { test }: Fold,
  { arrays }: Parcel,
  count: number,
  wantsProbabilities: boolean,
): Work<Outcome[]> {
  const { classes } = data.schema;
  const outcome = openOutcome(classes, yield* takeTruth(truthOf(data), test), false);
  const width = wantsProbabilities ? (classes?.length ?? 0) : 0;
  return Array.from({ length: count }, (_, index) => {
    const [predicted, probabilities] = arrays.slice(index * 2, index * 2 + 2);
    const isWhole = predicted?.length === test.length && probabilities?.length === test.length * width;
    if (!isWhole || !(predicted instanceof Float64Array && probabilities instanceof Float64Array)) {
      refuseReply('its predictions are not those of the rows.');
    }
    if (classes && !predicted.every((label) => label in classes)) refuseReply('it predicts a class that no row has.');
    return { ...outcome, predicted, probabilities: width > 0 ? probabilities : null };
  });
}

/** `accept` is given a score or an outcome for each candidate of a family. */
export function* scoreElsewhere(
  { engine, remote }: { readonly engine: Engine; readonly remote: Remote },
  source: Source,
  folds: Folds,
  families: Candidate[][],
  scoring: Scoring,
  accept: (fold: number, family: Candidate[], results: readonly (number | Outcome)[]) => void,
): Work<void> {
  const { rowCount, schema } = source.data;
  const session = yield* remote.connect();
  const columns = yield* shareColumns(engine, remote, source);
  const asked =
    'scorer' in scoring
      ? {
          metric: scoring.scorer.name,
          followsLoss: scoring.scorer.parameter !== undefined,
          positive: schema.classes?.indexOf(scoring.scorer.positive as Label),
        }
      : scoring;
  const groups = groupByStaging(source, families);
  const orders = new Orders(session);
  // Fold after fold, so that a worker's next job is likely to be on the fold that it has staged.
  for (let fold = 0; fold < folds.count; fold++) {
    for (const alike of groups) {
      const step = yield* waitFor(session.share(packFold(rowCount, folds.at(fold), describeStaging(source, alike[0]))));
      let left = alike.length;
      for (const family of alike) {
        orders.send({ task: 'score', data: [columns, step.name], family, ...asked }, function* (reply) {
          if (--left === 0) step.release();
          if ('wantsProbabilities' in scoring) {
            const { wantsProbabilities } = scoring;
            accept(fold, family, yield* readOutcomes(source, folds.at(fold), reply, family.length, wantsProbabilities));
          } else if (reply.arrays[0]?.length === family.length) accept(fold, family, [...reply.arrays[0]]);
          else refuseReply('it has other scores than ordered.');
        });
        yield* orders.collect(session.workers.length * ORDERS_PER_WORKER);
      }
    }
  }
  yield* orders.collect();
}

function readFamily({ family }: Order, { staged, fold }: Unpacked): Candidate[] {
  if (!isListOf(family, isObject) || family.length === 0) refuseJob('it has no candidates');
  return family.map(({ settings, choosesAlpha, choosesLeafSize }, index) => ({
    // A blend stages its own rows.
    settings: fold ? validateSettings(settings, staged.data.schema) : readSettings(settings, staged),
    choosesAlpha: choosesAlpha === true,
    choosesLeafSize: choosesLeafSize === true,
    index,
  }));
}

export function* scoreOrdered(context: Context, unpacked: Unpacked, order: Order): Work<Parcel> {
  const { staged, fold } = unpacked;
  const { schema } = staged.data;
  const family = readFamily(order, unpacked);
  const positive = schema.classes?.[Number(order.positive)];
  const fits = order.followsLoss ? [family[0].settings] : [];
  const scorer = isText(order.metric) ? resolveScorer(order.metric, schema, positive, fits) : undefined;
  const wantsProbabilities = scorer?.needsProbabilities ?? order.wantsProbabilities === true;
  const scores = new Float64Array(family.length);
  const predictions: Float64Array[] = [];
  const onOutcome: OnOutcome = ({ index }, outcome) => {
    if (scorer) scores[index] = scorer.score(outcome);
    else
      [predictions[index * 2], predictions[index * 2 + 1]] = [
        outcome.predicted,
        outcome.probabilities ?? new Float64Array(),
      ];
  };
  if (isBlend(family) !== (fold !== undefined)) refuseJob('its data is laid out for other options');
  yield* fold
    ? predictByBlend(context.engine, staged as Source, fold, family, wantsProbabilities, onOutcome)
    : predictByFamily(context, staged, requireTestRows(unpacked), family, wantsProbabilities, onOutcome);
  return { header: null, arrays: scorer ? [scores] : predictions };
}
