import { TreefitError } from '../core/errors.js';
import { type OptionTable, WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, type WatchOptions } from '../core/options.js';
import type { Data } from '../data/input.js';
import type { Work } from '../kernel/work.js';
import type { Fitting } from '../learn/plan.js';
import { viewOrder } from '../learn/stage/stage.js';
import { voteOutOfBag } from '../learn/vote-out-of-bag.js';
import { type Model, requireSupervised } from '../model/model.js';
import { decide, probabilitiesOf } from '../model/predict/totals.js';
import { decideLabel } from '../model/several-targets.js';
import type { Tree } from '../model/tree/tree.js';
import { executeInContext } from '../parallel/context.js';
import { BAG_OPTIONS, type BagOptions, restage } from './restage.js';

const MOST_POINTS = 100;

export type OobCurveOptions = BagOptions & WatchOptions;
export const OOB_CURVE_OPTIONS: OptionTable = { ...BAG_OPTIONS, ...WATCH_OPTIONS };

export interface OobCurve {
  /** Numbers of trees, ascending to the whole forest. */
  readonly trees: number[];
  /** The out-of-bag error of each number of trees, weighted by `sampleWeight`. Null if they left no row out. */
  readonly errors: (number | null)[];
  /** With several targets, its mean over them. */
  readonly metric: 'error-rate' | 'mse';
}

/** Closer together at the start, where the error falls fastest. */
function listStops(treeCount: number): number[] {
  const count = Math.min(MOST_POINTS, treeCount);
  const share = (point: number): number => (point / count) * (point / count);
  return Array.from({ length: count }, (_, index) => index + 1 + Math.round((treeCount - count) * share(index + 1)));
}

function* traceErrors(fitting: Fitting, trees: readonly Tree[]): Work<OobCurve> {
  const { schema, rowCount, weights, byTarget } = fitting.data;
  const order = viewOrder(fitting.engine, fitting.order, rowCount);
  const targets = new Float64Array(fitting.engine.memory.buffer, fitting.targets, rowCount);
  const stops = listStops(trees.length);
  const losses = new Float64Array(stops.length);
  const covered = new Float64Array(stops.length);
  const lossOf = (distance: number): number => (schema.classes ? Math.abs(Math.sign(distance)) : distance * distance);
  // Where no tree voted, NaN stays.
  const answer = (value: number): number =>
    schema.classes && !Number.isNaN(value) ? decideLabel(value, schema.classes) : value;
  const meanLoss = (values: number[], actual: readonly Float64Array[], place: number): number =>
    values.reduce((sum, value, target) => sum + lossOf(answer(value) - actual[target][place]), 0) / values.length;
  yield* voteOutOfBag(fitting, trees, stops, (checkpoint, totals, firstRow, count) => {
    for (let row = 0; row < count; row++) {
      const place = order ? order[firstRow + row] : firstRow + row;
      const loss = byTarget
        ? meanLoss(probabilitiesOf(totals, row, fitting.kind), byTarget, place)
        : lossOf(decide(totals, row, fitting.kind) - targets[firstRow + row]);
      if (Number.isNaN(loss)) continue;
      const weight = weights ? weights[place] : 1;
      losses[checkpoint] += weight * loss;
      covered[checkpoint] += weight;
    }
  });
  const errors = stops.map((_, checkpoint) =>
    covered[checkpoint] > 0 ? losses[checkpoint] / covered[checkpoint] : null,
  );
  return { trees: stops, errors, metric: schema.classes ? 'error-rate' : 'mse' };
}

/**
 * Gives the out-of-bag error against the number of trees, which shows whether there are enough.
 *
 * @param model A forest with a bootstrap.
 * @param data Its training data, in the same order. Other rows are refused.
 * @param options `target` and `sampleWeight`, as in training.
 */
export async function oobCurve(model: Model, data: Data, options?: OobCurveOptions): Promise<OobCurve> {
  const state = requireSupervised(model, 'oobCurve');
  const checked = checkEach<OobCurveOptions>(options, OOB_CURVE_OPTIONS);
  if (state.output.task === 'survival') {
    const advice = 'Its out-of-bag concordance is `model.oob.score`, and a search can compare values of `nEstimators`.';
    throw new TreefitError('WRONG_TASK', `There is no out-of-bag curve for survival. ${advice}`);
  }
  return executeInContext(checked, function* (context) {
    return yield* traceErrors(yield* restage(context, state, data, checked), state.trees);
  });
}
