import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { isBetween } from '../core/options/rules.js';
import { type OptionTable, WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, refuseOption, type WatchOptions } from '../core/options.js';
import { isList } from '../data/column.js';
import type { Data } from '../data/input.js';
import { inSlices } from '../data/slices.js';
import { encodeFeatures } from '../features/derive-rows.js';
import { type Model, requireState } from '../model/model.js';
import type { ModelState } from '../model/state.js';
import { readSurvivalCurves, type SurvivalCurves } from '../model/survival-curves.js';
import { executeInContext } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import { prepareCurves } from './curve-of-risk.js';
import { checkResultSize } from './result-size.js';
import { countPredicted } from './row-progress.js';
import { predictByNeighbours } from './survival-neighbours.js';

export interface SurvivalOptions extends WatchOptions {
  /** The times to give the chance of surviving past, in the unit of the target. */
  readonly times: ArrayLike<number>;
}

export const SURVIVAL_OPTIONS: OptionTable = {
  times: {
    rule: {
      allowed: `an array of 1 to ${LIMITS.gridPoints} times, each 0 or more`,
      accepts: (value) =>
        isList(value) &&
        isBetween(value.length, 1, LIMITS.gridPoints) &&
        Array.from(value).every((time) => isBetween(time, 0, Infinity)),
    },
    argument: 'numbers',
    help: 'Add the chance of surviving past each of these times, such as 30,365.',
  },
  ...WATCH_OPTIONS,
};

/** @internal */
export function requireCurves({ output, survival }: ModelState): SurvivalCurves {
  if (output.task === 'survival') return readSurvivalCurves(survival);
  throw new TreefitError(
    'WRONG_TASK',
    `Survival curves need \`task: 'survival'\`, and this model is for ${output.task}.`,
  );
}

/**
 * Gives each row's chance of surviving past each of `times`. After the last event of the training data, a curve is flat.
 *
 * @param model A model of `task: 'survival'`.
 * @param data The rows, in any form that `predict` takes.
 * @param options The `times`.
 */
export async function predictSurvival(model: Model, data: Data, options: SurvivalOptions): Promise<number[][]> {
  const state = requireState(model, 'predictSurvival');
  const saved = requireCurves(state);
  const { times, threads, signal, onProgress } = checkEach<Partial<SurvivalOptions>>(options, SURVIVAL_OPTIONS);
  if (!times) refuseOption('`times` is required: give the times that the curves are wanted at.');
  if (state.kept) {
    return executeInContext({ threads, signal, onProgress }, function* (context) {
      const rows = yield* encodeFeatures(data, state.schema, state.unknownCategory);
      checkResultSize(rows.rowCount, 'rows', 1, times.length);
      return yield* predictByNeighbours(context, state, rows, saved.times, Array.from(times));
    });
  }
  const curveOf = prepareCurves(saved, Array.from(times));
  const risks = (await model.predictAsync(data, { threads, signal })) as Float64Array;
  checkResultSize(risks.length, 'rows', 1, times.length);
  const curves = new Array<number[]>(risks.length);
  const addRows = countPredicted(risks.length, onProgress);
  const fill = (start: number, end: number): void => {
    for (let row = start; row < end; row++) curves[row] = curveOf(risks[row]);
    addRows(end - start);
  };
  await execute(() => inSlices(risks.length, fill, times.length * 4), { threads, signal });
  return curves;
}
