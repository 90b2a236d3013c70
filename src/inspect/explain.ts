import { WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, type WatchOptions } from '../core/options.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import { encodeFeatures } from '../features/derive-rows.js';
import { type Model, requireState } from '../model/model.js';
import { executeInContext } from '../parallel/context.js';
import { checkResultSize } from './result-size.js';
import { countOutputs, nameOutputs } from './shap-outputs.js';
import { countOwnLists, findShapValues, type ShapValues } from './shap-values.js';

export interface Explanation extends ShapValues {
  readonly features: readonly string[];
  /**
   * Names the last axis of `values`, and `baseValues`: the classes, the second alone where two are boosted, the target's
   * column (or `'prediction'`) for regression, the `targets` if there are several, or `'path length'` for an
   * isolation forest.
   */
  readonly outputs: readonly Label[];
}

/**
 * Gives exact SHAP values: what each feature adds to each row's answer. With the base values, a row's add up to what
 * `predictRaw` gives for it.
 *
 * @param model A fitted or loaded model.
 * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options `threads`, `signal` and `onProgress`.
 * @returns `values[row][feature][output]`, whose last two axes `features` and `outputs` name.
 * @example
 * const { features, outputs, values } = await explain(model, [{ age: 60, job: 'clerk', hours: 40 }]);
 * outputs; // => ['<=50K', '>50K']
 * values[0][features.indexOf('age')][1] > 0; // => true
 */
export async function explain(model: Model, data: Data, options?: WatchOptions): Promise<Explanation> {
  const state = requireState(model, 'explain');
  return executeInContext(checkEach<WatchOptions>(options, WATCH_OPTIONS), function* (context) {
    const rows = yield* encodeFeatures(data, state.schema, state.unknownCategory);
    const ownLists = countOwnLists(state);
    checkResultSize(rows.rowCount, 'rows', ownLists, countOutputs(state), model.features.length - ownLists);
    return { features: model.features, outputs: nameOutputs(state), ...(yield* findShapValues(context, state, rows)) };
  });
}
