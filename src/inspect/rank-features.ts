// How the report and the command rank features when they are given no score.

import type { Settings } from '../core/settings.js';
import { takeValues } from '../data/column.js';
import { writeField } from '../kernel/record.js';
import { PLAN } from '../kernel/records.generated.js';
import type { Work } from '../kernel/work.js';
import { findSettings } from '../learn/origin.js';
import type { Fitting } from '../learn/plan.js';
import type { LabelledRows } from '../learn/rows/labelled-rows.js';
import { viewOrder } from '../learn/stage/stage.js';
import { resolveScorer } from '../metrics/scoring.js';
import type { Importance } from '../model/importances.js';
import type { ModelState } from '../model/state.js';
import type { Tree } from '../model/tree/tree.js';
import type { Context } from '../parallel/context.js';
import { calibrateClasses } from './calibrate.js';
import { permuteHeldOut } from './permute-held-out.js';
import { permuteOutOfBag } from './permute-out-of-bag.js';

export interface Measured {
  /** What an importance is, in words. */
  readonly measure: string;
  readonly importances: readonly Importance[];
}

export const RANKING_HELP =
  'The metric that features are ranked by, such as roc-auc. Default for classes: log loss after calibration.';

const MEASURES = {
  rmse: 'RMSE added',
  pinballLoss: 'Pinball loss added',
  logLoss: 'Calibrated log loss added',
  brierScore: 'Brier score added',
};

/** RMSE would miss a feature that moves a quantile and leaves the mean alone. */
const chooseLossOfNumbers = ({ loss }: Partial<Settings>) => (loss === 'quantile' ? 'pinballLoss' : 'rmse');

/**
 * Accuracy would not do: with a rare class, hardly any shuffle changes a predicted class. Nor would log loss as it is,
 * since a model that is too sure of itself gains by a shuffle. So the model is first calibrated on the rows.
 */
export function* permuteByProperScore(
  context: Context,
  state: ModelState,
  rows: LabelledRows,
  shuffling: { repeats: number; seed: number },
): Work<Measured> {
  const { classes, targets } = state.schema;
  const settings = findSettings(state) ?? {};
  const canCalibrate =
    classes?.length === rows.classes?.length && !targets && rows.targets.some((target) => target !== rows.targets[0]);
  const scoring = classes ? (canCalibrate ? 'logLoss' : 'brierScore') : chooseLossOfNumbers(settings);
  const judged = scoring === 'logLoss' ? yield* calibrateClasses(context, state, rows) : state;
  const scorer = resolveScorer(scoring, state.schema, undefined, [settings]);
  const importances = yield* permuteHeldOut(context, judged, rows, { ...shuffling, scorer });
  return { measure: MEASURES[scoring], importances };
}

/** Makes the kernel weigh every class alike when it scores out-of-bag rows. Nothing else reads those weights. */
function* balanceClasses({ engine, region, data, order, plan }: Fitting, classCount: number): Work<void> {
  const { targets, weights, rowCount } = data;
  const totals = new Float64Array(classCount);
  for (let row = 0; row < rowCount; row++) totals[targets[row]] += weights ? weights[row] : 1;
  yield;
  const balanced = targets.map((label, row) => (weights ? weights[row] : 1) / totals[label]);
  const places = viewOrder(engine, order, rowCount);
  const pointer = region.copyIn(places ? yield* takeValues(balanced, places) : balanced);
  writeField(engine.memory, plan, PLAN, 'sampleWeights', pointer);
}

/** One tree's probabilities are too coarse for log loss, so every class is weighed alike to make a rare one count. */
export function* permuteOwnRows(fitting: Fitting, trees: readonly Tree[], seed: number): Work<Measured> {
  const { classes, targets } = fitting.data.schema;
  if (classes && !targets) yield* balanceClasses(fitting, classes.length);
  const measure = `Out-of-bag ${classes && !targets ? 'balanced error' : (classes ?? fitting.expectedEvents) ? 'error' : 'MSE'} added`;
  return { measure, importances: yield* permuteOutOfBag(fitting, trees, seed) };
}
