import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { checkEach, type WatchOptions } from '../core/options.js';
import { WATCH_OPTIONS } from '../core/options-table.js';
import { encodeRows } from '../data/encode-rows.js';
import type { Data } from '../data/input.js';
import { type Model, requireState } from '../model/model.js';
import type { ModelKind } from '../model/rounds.js';
import { executeInContext } from '../parallel/context.js';
import { countOutputs, findShapValues, type ShapValues } from './shap-values.js';

export interface Explanation extends ShapValues {
  readonly features: readonly string[];
}

/** An array costs as much as seven numbers. */
export function mostExplainedRows(kind: ModelKind): number {
  return Math.floor(LIMITS.resultBytes / 8 / (kind.schema.features.length * (countOutputs(kind) + 7) + 7));
}

/** Exact SHAP values. With the base values, a row's add up to what `predictRaw` gives for it. */
export async function explain(model: Model, data: Data, options?: WatchOptions): Promise<Explanation> {
  const state = requireState(model, 'explain');
  return executeInContext(checkEach<WatchOptions>(options, WATCH_OPTIONS), function* (context) {
    const rows = yield* encodeRows(data, state.schema, state.settings.unknownCategory);
    const most = mostExplainedRows(state);
    if (rows.rowCount > most) {
      const problem = `The SHAP values of ${rows.rowCount} rows would take more than ${LIMITS.resultBytes / 1e9} GB.`;
      throw new TreefitError('LIMIT_EXCEEDED', `${problem} Explain at most ${most} rows at a time.`);
    }
    return { features: model.features, ...(yield* findShapValues(context, state, rows)) };
  });
}
