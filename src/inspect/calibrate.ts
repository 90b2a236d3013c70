import { TreefitError } from '../core/errors.js';
import { type OptionTable, WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, type WatchOptions } from '../core/options.js';
import type { Label, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Data } from '../data/input.js';
import type { Work } from '../kernel/work.js';
import { fitIntervals } from '../learn/adjust/conformal.js';
import { fitPlatt } from '../learn/adjust/platt.js';
import {
  encodeLabelledRows,
  LABEL_OPTIONS,
  type LabelledRows,
  type LabelOptions,
} from '../learn/rows/labelled-rows.js';
import { openOutcome, readTotals } from '../metrics/from-totals.js';
import { allocateProbabilities } from '../metrics/outcome.js';
import { Model, requireSupervised } from '../model/model.js';
import { predictTotals } from '../model/predict/batch-walker.js';
import { writeLogits } from '../model/predict/totals.js';
import type { TotalsReader } from '../model/predict/walker.js';
import { requireOneTarget } from '../model/several-targets.js';
import type { ModelState } from '../model/state.js';
import { type Context, executeInContext } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import { noteOverlap } from './overlap.js';
import { countPredicted } from './row-progress.js';

export type CalibrateOptions = LabelOptions & WatchOptions;
export const CALIBRATE_OPTIONS: OptionTable = { ...LABEL_OPTIONS, ...WATCH_OPTIONS };

/** Weak enough to matter only on a few rows, or on rows that the model tells apart perfectly. */
const PRIOR = 0.5;

function refuseRows(problem: string): never {
  throw new TreefitError('INVALID_DATA', `The held-out data ${problem}`);
}

/** @internal A model cannot learn to favour a class that it lacks, nor be adjusted on a single class. */
export function checkHeldOutClasses(
  { schema }: ModelState,
  { classes, targets }: Pick<LabelledRows, 'classes' | 'targets'>,
): void {
  const stranger = classes?.[schema.classes?.length ?? 0];
  if (stranger !== undefined) refuseRows(`has the class ${showValue(stranger)}, which the model does not know.`);
  if (targets.every((target) => target === targets[0]))
    refuseRows('has rows of only one class, and needs two or more.');
}

function predictHeldOut(
  { engine, report }: Context,
  state: ModelState,
  rows: LabelledRows,
  read: TotalsReader,
): Work<void> {
  const addRows = countPredicted(rows.rowCount, report);
  return predictTotals(engine, state, rows, (totals, firstRow, count) => {
    read(totals, firstRow, count);
    addRows(count);
  });
}

/** @internal */
export function* calibrateClasses(context: Context, state: ModelState, rows: LabelledRows): Work<ModelState> {
  checkHeldOutClasses(state, rows);
  const classCount = state.schema.classes?.length as number;
  const logits = allocateProbabilities(rows.rowCount, classCount);
  yield* predictHeldOut(context, state, rows, (totals, firstRow, count) => {
    for (let row = 0; row < count; row++) writeLogits(totals, row, state, logits, (firstRow + row) * classCount);
  });
  const calibration = yield* fitPlatt({ logits, actual: rows.targets, weights: rows.weights }, PRIOR);
  // The threshold and the scores were of the earlier probabilities.
  return { ...state, output: { ...state.output, calibration, threshold: undefined }, oob: null, validation: null };
}

function* calibrateNumbers(context: Context, state: ModelState, rows: LabelledRows): Work<ModelState> {
  const outcome = openOutcome(null, rows, false);
  yield* predictHeldOut(context, state, rows, (...slice) => readTotals(outcome, state, ...slice));
  const intervals = fitIntervals(outcome) ?? refuseRows('has one row, and intervals need many more.');
  return { ...state, output: { ...state.output, intervals } };
}

/**
 * Gives a model with the same trees, whose probabilities match the frequencies in `heldOut`. For regression, the new
 * model has intervals for `predictInterval`.
 *
 * @param model A classifier or a regression model. It is left as it is.
 * @param heldOut Rows with their true values, which the model did not learn from.
 * @param options The true values and weights, if they are not in the columns that the fit used.
 */
export async function calibrate<L extends Label, T extends Task, Row extends object = object>(
  model: Model<L, T, Row>,
  heldOut: Data,
  options?: CalibrateOptions,
): Promise<Model<L, T, Row>> {
  const state = requireOneTarget(requireSupervised(model, 'calibrate'), '`calibrate`');
  const { task } = state.output;
  if (task === 'ranking' || task === 'survival') {
    throw new TreefitError(
      'WRONG_TASK',
      `\`calibrate\` is for classification and regression, and this model is for ${task}.`,
    );
  }
  const checked = checkEach<CalibrateOptions>(options, CALIBRATE_OPTIONS);
  return executeInContext(checked, function* (context) {
    const rows = yield* encodeLabelledRows(state, heldOut, checked);
    const calibrated = yield* (state.schema.classes ? calibrateClasses : calibrateNumbers)(context, state, rows);
    return new Model({ ...calibrated, notes: yield* noteOverlap(state, rows, 'calibration') }, execute);
  });
}
