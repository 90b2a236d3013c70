import { TreefitError } from '../core/errors.js';
import { SHARE } from '../core/options/rules.js';
import { type OptionTable, WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, type WatchOptions } from '../core/options.js';
import type { Data } from '../data/input.js';
import { createIntervalFinder } from '../learn/adjust/conformal.js';
import { readIntervals } from '../model/format/validate-adjustments.js';
import { type Model, requireState } from '../model/model.js';
import { predictRows } from '../model/predict/predict-rows.js';
import { decide } from '../model/predict/totals.js';
import { requireOneTarget } from '../model/several-targets.js';
import type { ModelState } from '../model/state.js';
import { execute } from '../parallel/execute.js';
import { predictQuantiles } from './quantiles.js';
import { countPredicted } from './row-progress.js';

export interface IntervalOptions extends WatchOptions {
  /** The share of new rows whose true value falls in its interval. Default: 0.9. */
  readonly coverage?: number;
}

export const INTERVAL_OPTIONS: OptionTable = {
  coverage: {
    rule: SHARE,
    argument: 'number',
    help: 'Add an interval that holds the true value of this share of new rows, such as 0.9.',
  },
  ...WATCH_OPTIONS,
};

/** @internal */
export function requireIntervals({ output, kept }: ModelState): void {
  if (output.task !== 'regression') {
    throw new TreefitError('WRONG_TASK', `Intervals are for regression, and this model is for ${output.task}.`);
  }
  if (output.intervals || kept) return;
  const advice = "Give it held-out rows with `calibrate`, or train with `algorithm: 'auto'`.";
  throw new TreefitError('INVALID_MODEL', `This model has no intervals. ${advice}`);
}

/**
 * Gives `[low, high]` for each row, such that the share `coverage` of new rows have their true value inside.
 *
 * @param model A regression model from `algorithm: 'auto'` or `calibrate`, or a forest with `keepTargets`.
 * @param data The rows, in any form that `predict` takes.
 * @param options The `coverage`, which is 0.9 by default.
 */
export async function predictInterval(
  model: Model,
  data: Data,
  options?: IntervalOptions,
): Promise<[number, number][]> {
  const state = requireOneTarget(requireState(model, 'predictInterval'), '`predictInterval`');
  const { coverage = 0.9, ...watch } = checkEach<IntervalOptions>(options, INTERVAL_OPTIONS);
  requireIntervals(state);
  if (!state.output.intervals) {
    const quantiles = [(1 - coverage) / 2, (1 + coverage) / 2];
    return (await predictQuantiles(model, data, { ...watch, quantiles })) as [number, number][];
  }
  const findInterval = createIntervalFinder(readIntervals(state.output.intervals), coverage);
  let addRows: (rowCount: number) => void;
  return execute(
    (engine) =>
      predictRows<[number, number], [number, number][]>(engine, state, data, {
        createList(rowCount) {
          addRows = countPredicted(rowCount, watch.onProgress);
          return new Array(rowCount);
        },
        read(totals, row, exposure) {
          const interval = findInterval(decide(totals, row, state) * exposure);
          addRows(1);
          return interval;
        },
      }),
    watch,
  );
}
