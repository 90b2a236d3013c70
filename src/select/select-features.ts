// Backward elimination. The columns are ranked once, and each round trains on a shorter list of them.

import { hasCapability } from '../core/algorithms.js';
import { AMOUNT, SHARE, wholeNumber } from '../core/options/rules.js';
import type { OptionTable } from '../core/options/table.js';
import { checkEach, impliedTask, refuseOption, resolveCounts, type WithTargets } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { Schema } from '../data/schema.js';
import { encodeTrainingData } from '../data/training-data.js';
import { type Work, withRegion } from '../kernel/work.js';
import { deriveFeatures } from '../learn/derive/derive.js';
import { planDerivation } from '../learn/derive/plan.js';
import type { Fitted, Known } from '../learn/fit.js';
import { describeFit } from '../learn/profile.js';
import { resolveRecipe } from '../learn/recipe.js';
import { stageSparseColumns } from '../learn/stage/sparse-columns.js';
import { keepStagedColumns, layoutOf, stageData } from '../learn/stage/stage.js';
import { trainStaged } from '../learn/train.js';
import type { Importance } from '../model/importances.js';
import { Model, requireState } from '../model/model.js';
import { type Context, executeInContext } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import { FRESH_FIT_OPTIONS, type FreshFitOptions, takeFitOptions } from './compare.js';
import { judgeOnLatestRows, judgeOutOfBag } from './judge-features.js';

const NO_SCORE =
  'Its features were chosen on these same rows, so an out-of-bag score would be optimistic. Judge it on held-out data.';

export interface SelectOptions extends FreshFitOptions {
  /** The size of the last round. Default: 1. */
  readonly minFeatures?: number;
  /** The share of its features that a round drops, and always at least one. Default: 0.2. */
  readonly dropShare?: number;
  /** Takes the fewest features whose out-of-bag error is within this of the lowest. Default: 0. */
  readonly tolerance?: number;
  /** Simply keeps this many, by the importances of one forest on all features. */
  readonly top?: number;
}

export const SELECT_OPTIONS: OptionTable = {
  minFeatures: { rule: wholeNumber(1), argument: 'number', help: 'The size of the last round. Default: 1.' },
  dropShare: { rule: SHARE, argument: 'number', help: 'The share of its features that a round drops. Default: 0.2.' },
  tolerance: {
    rule: AMOUNT,
    argument: 'number',
    help: 'Take the fewest features whose error is within this of the lowest. Default: 0.',
  },
  top: { rule: wholeNumber(1), argument: 'number', help: 'Simply keep this many, by the importances of one forest.' },
  ...FRESH_FIT_OPTIONS,
};

export interface Round {
  /** Most important first. */
  readonly features: string[];
  /**
   * Accuracy, R2 or concordance, out of bag or with `timeOrdered` on the latest rows. It is for comparing rounds: after the first it
   * overstates held-out accuracy.
   */
  readonly oobScore: number;
  /** One less the score. */
  readonly oobError: number;
  /** Permutation importances, on the same rows. */
  readonly importances: readonly Importance[];
}

export interface Selection<M = Model> {
  /** The features of the last round whose error is within `tolerance` of the lowest, most important first. */
  readonly features: string[];
  /** That round's forest. It has no score of its own, since every training row had a say in the features. */
  readonly model: M;
  readonly rounds: Round[];
}

function listSizes(all: number, { minFeatures = 1, dropShare = 0.2, top }: SelectOptions): number[] {
  const last = top ?? minFeatures;
  if (last > all) refuseOption(`\`${top ? 'top' : 'minFeatures'}\` is ${last}, above the number of features, ${all}.`);
  const sizes = [all];
  for (let size = all; size > last; sizes.push(size)) {
    size = top ?? Math.max(last, size - Math.max(1, Math.floor(size * dropShare)));
  }
  return sizes;
}

/** A count of features to draw cannot exceed those that are left. */
function fitCounts(settings: Settings, size: number): Settings {
  const limit = <Amount>(amount: Amount, most: number) =>
    typeof amount === 'number' ? Math.min(amount, most) : amount;
  const maxFeaturesPerTree = limit(settings.maxFeaturesPerTree, size);
  const perTree = resolveCounts({ ...settings, maxFeaturesPerTree, maxFeatures: 1 }, 1, size).maxFeaturesPerTree;
  return { ...settings, maxFeaturesPerTree, maxFeatures: limit(settings.maxFeatures, perTree) };
}

function narrowSettings(settings: Settings, { features }: Schema, kept: readonly number[]): Settings {
  const names = new Set(kept.map((index) => features[index].name));
  const directions = Object.entries(settings.monotonic ?? {}).filter(([name]) => names.has(name));
  const monotonic = directions.length > 0 ? Object.freeze(Object.fromEntries(directions)) : null;
  return { ...fitCounts(settings, kept.length), monotonic };
}

function* eliminate(context: Context, input: Data, options: SelectOptions): Work<Selection> {
  const fitOptions = takeFitOptions({ ...options, bootstrap: true });
  const { borrowColumn } = context;
  const data = yield* encodeTrainingData(input, { ...fitOptions, task: impliedTask(fitOptions), borrowColumn });
  const recipe = resolveRecipe(fitOptions, data);
  const { settings } = recipe;
  const { features } = data.schema;
  const sizes = listSizes(features.length, options);
  const notes = data.times ? data.notes : [...data.notes, NO_SCORE];
  const derived = yield* deriveFeatures({ ...data, notes }, planDerivation(settings), settings);
  // Later rounds lower a count that is too high, but one that `fit` would refuse is the user's mistake.
  resolveCounts(settings, data.rowCount, derived.schema.features.length);
  const source = yield* stageData(context, derived, layoutOf(settings), true, stageSparseColumns);
  const silent = { ...context, report: () => {} };
  let judge = judgeOutOfBag(source, recipe);
  if (data.times) {
    // The latest rows must have no say in what is derived for judging, so that starts again from the columns.
    const columns = derived.schema.columns
      ? yield* stageData(silent, data, layoutOf(settings), false, stageSparseColumns)
      : source;
    judge = yield* judgeOnLatestRows(silent, columns, recipe);
  }
  const rounds: Round[] = [];
  let lowest = Infinity;
  let best = { round: 0, kept: [] as number[], model: undefined as Model | undefined };
  for (const size of sizes) {
    context.report({ phase: 'select', done: rounds.length, total: sizes.length });
    const strongest = rounds.length > 0 && new Set(rounds[rounds.length - 1].features.slice(0, size));
    const kept = features.flatMap(({ name }, index) => (!strongest || strongest.has(name) ? index : []));
    const { score, importances, model } = yield* withRegion(context.engine, (region) =>
      // Only the chosen forest needs its quantiles calibrated.
      judge({ ...silent, region }, kept, { ...narrowSettings(settings, data.schema, kept), keepTargets: false }),
    );
    const oobError = 1 - score;
    lowest = Math.min(lowest, oobError);
    if (options.top || oobError <= lowest + (options.tolerance ?? 0)) best = { round: rounds.length, kept, model };
    rounds.push({ features: importances.map(({ feature }) => feature), oobScore: score, oobError, importances });
  }
  const narrowed = { ...recipe, settings: narrowSettings(settings, data.schema, best.kept) };
  const model =
    (!settings.keepTargets && best.model) ||
    (yield* trainStaged(silent, keepStagedColumns(context, source, best.kept), narrowed));
  context.report({ phase: 'select', done: sizes.length, total: sizes.length });
  // The out-of-bag rows chose the features. On pure noise, their accuracy can then be far above that of guessing.
  const fitted = requireState(model, 'selectFeatures');
  const state = { ...fitted, oob: fitted.oob && { ...fitted.oob, score: null }, validation: null };
  const keep = <Item>(items: readonly Item[]): Item[] => best.kept.map((index) => items[index]);
  const schema = { ...data.schema, features: keep(data.schema.features) };
  const kept = { ...data, schema, columns: keep(data.columns), texts: data.texts && keep(data.texts) };
  const described = yield* describeFit(context, state, kept, options.metadata);
  const chosen = new Model(
    described,
    execute,
    () => model.oob?.predictions ?? [],
    model.notes.slice(state.notes.length),
  );
  return { features: rounds[best.round].features, model: chosen, rounds };
}

/**
 * Drops the least important features round by round, and gives the round with the lowest out-of-bag error.
 *
 * @param data The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options Those of `fit` for a forest, with `minFeatures`, `dropShare` and `tolerance`, or `top`.
 * @example
 * (await selectFeatures(table, { target: 'income', top: 1 })).features; // => ['age']
 */
export async function selectFeatures<D extends Data, const O extends SelectOptions | WithTargets<SelectOptions>>(
  data: D,
  options: Known<O, SelectOptions, D>,
): Promise<Selection<Fitted<D, O>>> {
  const checked = checkEach<SelectOptions>(options, SELECT_OPTIONS);
  if (
    checked.task === 'ranking' ||
    checked.loss ||
    !hasCapability(checked, 'ensemble') ||
    !hasCapability(checked, 'independentTrees') ||
    checked.bootstrap === false ||
    checked.oobScore === false
  ) {
    refuseOption(
      'Features are selected by out-of-bag figures, which need a random forest or extra trees, with `bootstrap` and `oobScore` on.',
    );
  }
  const stray = checked.top && ['minFeatures', 'dropShare', 'tolerance'].find((name) => name in checked);
  if (stray) refuseOption(`\`top\` chooses in one step, so \`${stray}\` has no use. Leave one of them out.`);
  const selection = await executeInContext(checked, (context) => eliminate(context, data, checked));
  return selection as unknown as Selection<Fitted<D, O>>;
}
