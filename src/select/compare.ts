// What cross-validation and the searches share: from options and data to a score for each candidate.

import { deviation, mean } from 'd3-array';
import { hasCapability, listAlgorithms } from '../core/algorithms.js';
import { isValidationData } from '../core/options/rules.js';
import { OPTION_NAMES, type OptionTable, pickOptions } from '../core/options/table.js';
import { type CheckedOptions, checkOptions, type FitOptions, impliedTask, refuseOption } from '../core/options.js';
import type { Data } from '../data/input.js';
import { describeRoles } from '../data/roles.js';
import { encodeTrainingData } from '../data/training-data.js';
import { checkFoldOptions, FOLD_OPTIONS, type FoldOptions, makeFolds } from '../folds/folds.js';
import type { Work } from '../kernel/work.js';
import { type Recipe, resolveRecipe } from '../learn/recipe.js';
import { stageSparse } from '../learn/stage/sparse.js';
import { stageSparseColumns } from '../learn/stage/sparse-columns.js';
import { layoutOf, type Source, stageData } from '../learn/stage/stage.js';
import { resolveScorer, SCORING_OPTIONS, type Scorer, type ScoringOptions } from '../metrics/scoring.js';
import { refuseAnomalyTask } from '../model/model.js';
import type { Context } from '../parallel/context.js';
import { type Judging, scoreFolds } from './score-folds.js';

/** A warm start has seen rows that a fold would test on. */
export type FreshFitOptions = Omit<FitOptions, 'warmStart'>;
export const FRESH_FIT_OPTIONS: OptionTable = pickOptions(...OPTION_NAMES.filter((name) => name !== 'warmStart'));

export interface CrossValidateOptions extends FreshFitOptions, FoldOptions, ScoringOptions {}
export const CROSS_VALIDATE_OPTIONS: OptionTable = { ...FOLD_OPTIONS, ...SCORING_OPTIONS, ...FRESH_FIT_OPTIONS };

export interface FoldScores {
  readonly mean: number;
  /** The standard deviation of `scores`. */
  readonly std: number;
  /** One for each fold. */
  readonly scores: number[];
}

export interface Comparison {
  readonly source: Source;
  readonly recipes: readonly Recipe[];
  readonly scorer: Scorer;
  readonly results: readonly FoldScores[];
}

/** Checks the options of `fit` among others. */
export function takeFitOptions(options: object): CheckedOptions {
  const taken = Object.fromEntries(Object.entries(options).filter(([name]) => name in FRESH_FIT_OPTIONS));
  const unsupervised = listAlgorithms((each) => !hasCapability(each, 'supervision'));
  if (unsupervised.includes(taken.algorithm)) refuseAnomalyTask('Comparing models');
  return checkOptions(taken);
}

function summarize(scores: number[]): FoldScores {
  const std = (deviation(scores) as number) * Math.sqrt((scores.length - 1) / scores.length);
  return { mean: mean(scores) as number, std, scores };
}

/** Each of `changes` to the options makes a candidate. With `refits`, the source is ready for a last fit on all rows. */
export function* compare(
  context: Context,
  input: Data,
  options: CrossValidateOptions,
  changes: readonly object[],
  refits: boolean,
  keep?: Judging['keep'],
): Work<Comparison> {
  const candidates = changes.map((change) => takeFitOptions({ ...options, ...change }));
  if (candidates.some(({ validation }) => isValidationData(validation))) {
    refuseOption('Each fold stops early by rows of its own. Give `validation` as a share, or leave it out.');
  }
  const tasks = new Set(candidates.map(impliedTask).filter(Boolean));
  if (tasks.size > 1) refuseOption(`Some candidates are for ${[...tasks].sort().join(' and some for ')}. Keep to one.`);
  const [task] = tasks;
  checkFoldOptions(options);
  if (task)
    resolveScorer(options.scoring, {
      classes: task === 'classification' ? [] : null,
      targets: options.targets,
      ...describeRoles(options, task === 'ranking'),
    });
  const findsText = candidates.some((each) => hasCapability(each, 'tuning'));
  const data = yield* encodeTrainingData(input, { ...options, task, findsText, borrowColumn: context.borrowColumn });
  const recipes = candidates.map((each, index) => ({ ...resolveRecipe(each, data), index }));
  const scorer = resolveScorer(
    options.scoring,
    data.schema,
    options.positive,
    recipes.map(({ settings }) => settings),
  );
  const folds = yield* makeFolds(data, options);

  const layout = { needsValues: recipes.every(({ settings }) => layoutOf(settings).needsValues), isOrdered: false };
  const fits = recipes.map(({ settings }) => settings);
  const source =
    (yield* stageSparse(context, data, fits)) ??
    (yield* stageData(context, data, layout, refits && fits.some(({ bootstrap }) => bootstrap), stageSparseColumns));
  const scores = yield* scoreFolds(context, source, folds, recipes, { scorer, keep });
  return { source, recipes, scorer, results: scores.map(summarize) };
}
