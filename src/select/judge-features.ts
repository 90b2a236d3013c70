// How a round of feature selection is scored: on out-of-bag rows, or on the latest rows when the rows have times.

import { TreefitError } from '../core/errors.js';
import { refuseOption } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { keepColumns } from '../features/columns.js';
import { holdOut } from '../folds/hold-out.js';
import { permuteStaged } from '../inspect/permute-held-out.js';
import { permuteOutOfBag } from '../inspect/permute-out-of-bag.js';
import { pickColumns } from '../kernel/columns.js';
import type { Work } from '../kernel/work.js';
import { stageFoldFor } from '../learn/derive/fold.js';
import { makePlan } from '../learn/plan.js';
import type { Recipe } from '../learn/recipe.js';
import { keepStagedColumns, type Source, type Staged } from '../learn/stage/stage.js';
import { growAndPrune, trainStaged } from '../learn/train.js';
import { resolveScorer } from '../metrics/scoring.js';
import type { Importance } from '../model/importances.js';
import { withTrees } from '../model/kind.js';
import { type Model, requireState } from '../model/model.js';
import type { Context } from '../parallel/context.js';

const LATEST_SHARE = 0.25;
const SHUFFLES = 5;

export interface RoundScore {
  /** Accuracy, R2 or the concordance index. */
  readonly score: number;
  readonly importances: readonly Importance[];
  /** The forest on all rows, if judging needed it. */
  readonly model?: Model;
}

/** Judges a forest on the features whose indexes are `kept`. */
export type Judge = (context: Context, kept: readonly number[], settings: Settings) => Work<RoundScore>;

export function judgeOutOfBag(source: Staged, recipe: Recipe): Judge {
  return function* (context, kept, settings) {
    const staged = keepStagedColumns(context, source, kept);
    const model = yield* trainStaged(context, staged, { ...recipe, settings });
    const score = model.oob?.score;
    if (typeof score !== 'number') {
      const problem = 'Features cannot be compared, since no row of some class was ever out of bag.';
      throw new TreefitError('INVALID_DATA', `${problem} Raise \`nEstimators\`, or lower \`maxSamples\`.`);
    }
    const { trees } = requireState(model, 'selectFeatures');
    return { score, importances: yield* permuteOutOfBag(yield* makePlan(context, staged, settings), trees, 0), model };
  };
}

/** A tree learns from rows later than its out-of-bag rows, so those would favour features that only tell the time. */
export function* judgeOnLatestRows(outer: Context, source: Source, recipe: Recipe): Work<Judge> {
  const { schema } = source.data;
  const { classes } = schema;
  const fold = yield* holdOut(source.data, LATEST_SHARE, recipe.settings.seed);
  if (fold.test.length === 0) {
    refuseOption('With `timeOrdered`, features are judged on the latest rows, and the data has none to spare.');
  }
  const { staged: earlier, test } = yield* stageFoldFor(outer, source, fold, recipe.settings);
  const shuffling = {
    scorer: resolveScorer(undefined, schema),
    repeats: SHUFFLES,
    seed: 0,
    advice: 'Give more rows.',
  };
  return function* (context, kept, settings) {
    const fitting = yield* makePlan(context, keepStagedColumns(context, earlier, kept), settings);
    const { trees } = yield* growAndPrune(fitting, { ...recipe, settings });
    const columns = pickColumns(
      context.engine,
      context.region,
      test.columns,
      keepColumns(earlier.data.schema, kept).features,
    );
    return yield* permuteStaged(context, withTrees(fitting.kind, trees), { ...test, classes, columns }, shuffling);
  };
}
