import { BOOLEAN, wholeNumber } from '../core/options/rules.js';
import { OPTIONS, type OptionTable, WATCH_OPTIONS } from '../core/options/table.js';
import { checkEach, refuseOption, type WatchOptions } from '../core/options.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import { encodeLabelledRows, TASK_LABEL_OPTIONS, type TaskLabelOptions } from '../learn/rows/labelled-rows.js';
import { resolveScorer, SCORING_OPTIONS, type ScoringOptions } from '../metrics/scoring.js';
import type { Importance } from '../model/importances.js';
import { type Model, requireSupervised } from '../model/model.js';
import { executeInContext } from '../parallel/context.js';
import { permuteHeldOut } from './permute-held-out.js';
import { permuteOutOfBag } from './permute-out-of-bag.js';
import { BAG_OPTIONS, type BagOptions, restage } from './restage.js';

export interface PermutationOptions extends BagOptions, Pick<TaskLabelOptions, 'event'>, ScoringOptions, WatchOptions {
  /** Scores each tree on its own out-of-bag rows of the training data, and not the whole model on held-out data. */
  readonly oob?: boolean;
  /** How many times each feature is shuffled. Default: 5. */
  readonly repeats?: number;
  /** The seed of the shuffles. Default: 0. */
  readonly seed?: number;
}

export interface PermutationImportance extends Importance {
  /** The class that the score is of. Absent if the metric is of no single class. */
  readonly positive?: Label;
}

export const PERMUTATION_OPTIONS: OptionTable = {
  oob: { rule: BOOLEAN, argument: 'switch', help: 'The data is the training data: score each tree out of bag.' },
  ...SCORING_OPTIONS,
  repeats: { rule: wholeNumber(1), argument: 'number', help: 'How many times each feature is shuffled. Default: 5.' },
  seed: { ...OPTIONS.seed, help: 'The seed of the shuffles. Default: 0.' },
  ...BAG_OPTIONS,
  event: TASK_LABEL_OPTIONS.event,
  ...WATCH_OPTIONS,
};

/**
 * Measures how much worse the model scores when each feature is shuffled among the rows.
 *
 * @param model A classifier or a regression model.
 * @param data Held-out rows with their true values, or with `oob: true` the training data.
 * @param options `scoring`, `positive`, `repeats`, `seed` and `oob`.
 * @returns The features, most important first.
 * @example
 * const [strongest] = await permutationImportance(model, table, { oob: true });
 * strongest.feature; // => 'age'
 */
export async function permutationImportance(
  model: Model,
  data: Data,
  options?: PermutationOptions,
): Promise<readonly PermutationImportance[]> {
  const state = requireSupervised(model, 'permutationImportance');
  const checked = checkEach<PermutationOptions>(options, PERMUTATION_OPTIONS);
  const { oob, scoring, positive, repeats = 5, seed = 0 } = checked;
  const stray = oob && ['scoring', 'positive', 'repeats'].find((name) => name in checked);
  if (stray)
    refuseOption(`\`${stray}\` is for held-out data. With \`oob: true\`, each tree is shuffled and scored once.`);
  return executeInContext(checked, function* (context) {
    if (oob) return yield* permuteOutOfBag(yield* restage(context, state, data, checked), state.trees, seed);
    const scorer = resolveScorer(scoring, state.schema, positive, [model.options]);
    const rows = yield* encodeLabelledRows(state, data, checked);
    const importances = yield* permuteHeldOut(context, state, rows, { scorer, repeats, seed });
    if (scorer.positive === null) return importances;
    return Object.freeze(importances.map((each) => Object.freeze({ ...each, positive: scorer.positive })));
  });
}
