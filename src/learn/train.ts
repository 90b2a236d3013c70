import crc32 from 'crc-32';
import { TreefitError } from '../core/errors.js';
import { type CheckedOptions, impliedTask, resolveSettings } from '../core/options.js';
import { isValidationData } from '../core/options-rules.js';
import type { Settings } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { Schema } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { encodeTrainingData } from '../data/training-data.js';
import { cutTrees } from '../jobs/cut.js';
import type { Work } from '../kernel/work.js';
import { Model } from '../model/model.js';
import { treesPerRound } from '../model/rounds.js';
import type { ModelState } from '../model/state.js';
import type { Tree } from '../model/tree.js';
import type { Context } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import { boost } from './boost.js';
import { ALPHA_FOLDS, chooseAlpha } from './choose-alpha.js';
import { growTrees } from './grow-trees.js';
import { isolate } from './isolate.js';
import { checkKeptSize, keepTargets } from './keep-targets.js';
import { scoreOutOfBag } from './out-of-bag.js';
import { type Fitting, makePlan } from './plan.js';
import { layoutOf, type Staged, stageData, type TrainingRows } from './stage.js';
import { type RowSet, stageValidation } from './validation.js';

const MOST_FRACTIONAL_CLASSES = 20;
const NO_OUT_OF_BAG = 'There is no out-of-bag score: the earlier trees were drawn from other rows, or in another way.';
const NO_SPLIT = 'No tree has a split, so every prediction is the same. With few rows, lower `minSamplesLeaf`.';
const LOCAL_BOOSTING = 'Boosting ran locally, not on the workers: each of its rounds needs the one before.';
const LOCAL_ISOLATION =
  'The isolation forest ran locally, not on the workers: its trees grow sooner than data travels.';
const LIGHT_ROWS =
  'C4.5 counts weight as rows, and these weights are small, so it stops and prunes early. Scale them to a mean of 1.';

/** All that decides a model but the data. */
export interface Recipe {
  readonly settings: Settings;
  /** `ccpAlpha: 'cv'`. The settings then have 0. */
  readonly choosesAlpha: boolean;
  /** Data of its own for boosting to stop by. */
  readonly validation?: RowSet;
}

function checkPoissonTargets({ targets, inputRows }: TrainingRows): void {
  const row = targets.findIndex((target) => target < 0);
  if (row < 0 && targets.some((target) => target > 0)) return;
  const found = row < 0 ? 'all are 0' : `row ${inputRows?.[row] ?? row} has ${targets[row]}`;
  throw new TreefitError('INVALID_DATA', `The 'poisson' loss needs targets of 0 or more, some above 0, but ${found}.`);
}

/** An algorithm or criterion that only classifies must not turn measurements into classes unasked. */
function checkImpliedClasses({ task, categorical = [], warmStart }: CheckedOptions, { classes, target }: Schema): void {
  if (
    task ||
    warmStart ||
    !classes ||
    classes.length <= MOST_FRACTIONAL_CLASSES ||
    categorical.includes(target as string)
  )
    return;
  if (classes.every((label) => typeof label !== 'number' || Number.isInteger(label))) return;
  const problem = `The target has ${classes.length} different numbers, some with fractions, and this method only classifies.`;
  throw new TreefitError('WRONG_TASK', `${problem} If they are classes, list the target in \`categorical\`.`);
}

export function resolveRecipe(options: CheckedOptions, data: TrainingRows): Recipe {
  checkImpliedClasses(options, data.schema);
  const settings = resolveSettings(options, data.schema.classes, data.schema.features);
  checkKeptSize(settings, data.rowCount);
  if ((settings.criterion ?? settings.loss) === 'poisson') checkPoissonTargets(data);
  return { settings, choosesAlpha: options.ccpAlpha === 'cv' };
}

/** Covers the rows and all that decides which of them a tree draws. Without a bootstrap, nothing depends on it. */
export function* digestDraws({ data, weights, digests, settings }: Fitting): Work<number> {
  const { seed, bootstrap, maxSamples } = settings;
  if (!bootstrap) return 0;
  let digest = crc32.str(JSON.stringify([seed, maxSamples, digests]));
  for (const numbers of weights ? [data.targets, weights] : [data.targets]) {
    yield* inSlices(numbers.length, (start, end) => {
      digest = crc32.buf(new Uint8Array(numbers.buffer, numbers.byteOffset + start * 8, (end - start) * 8), digest);
    });
  }
  return digest >>> 0;
}

function hasLightRows({ settings, weights }: Fitting): boolean {
  if (settings.algorithm !== 'c4.5' || !weights) return false;
  return weights.reduce((sum, weight) => sum + weight, 0) < weights.length / 2;
}

/** The trees that follow `earlier`, and the alpha that they were pruned by. */
export function* growAndPrune(
  fitting: Fitting,
  { choosesAlpha, validation }: Recipe,
  earlier: readonly Tree[] = [],
): Work<{ trees: readonly Tree[]; ccpAlpha: number }> {
  const { data, settings, remote } = fitting;
  if (settings.loss) remote?.notes.add(LOCAL_BOOSTING);
  const trees = yield* settings.loss ? boost(fitting, earlier, validation) : growTrees(fitting, earlier.length);
  const ccpAlpha = choosesAlpha ? yield* chooseAlpha(fitting, trees[0]) : settings.ccpAlpha;
  return { trees: yield* cutTrees({ schema: data.schema, settings, trees }, { ccpAlpha }), ccpAlpha };
}

/** The staged data must have digests if the recipe has a bootstrap. */
export function* trainStaged(context: Context, staged: Staged, recipe: Recipe, earlier?: ModelState): Work<Model> {
  const { settings, choosesAlpha } = recipe;
  const fitting = yield* makePlan(context, staged, settings);
  const digest = yield* digestDraws(fitting);
  const hasSameDraws = !earlier || earlier.trainingDigest === digest;
  const { trees: grown, ccpAlpha } = yield* growAndPrune(fitting, recipe, earlier?.trees);
  const trees = [...(earlier?.trees ?? []), ...grown];
  const outOfBag = settings.oobScore && hasSameDraws ? yield* scoreOutOfBag(fitting, trees) : undefined;
  const notes = new Set([...(earlier?.notes ?? []), ...staged.data.notes]);
  if (settings.oobScore && !hasSameDraws) notes.add(NO_OUT_OF_BAG);
  if (hasLightRows(fitting)) notes.add(LIGHT_ROWS);
  if (choosesAlpha) notes.add(`${ALPHA_FOLDS}-fold cross-validation chose \`ccpAlpha: ${ccpAlpha}\`.`);
  const nEstimators = trees.length / treesPerRound({ schema: staged.data.schema, settings });
  if (nEstimators < settings.nEstimators)
    notes.add(`Early stopping kept ${nEstimators} of up to ${settings.nEstimators} rounds.`);
  if (settings.loss && trees.every(({ features }) => features.length === 0)) notes.add(NO_SPLIT);
  const state = {
    schema: staged.data.schema,
    settings: Object.freeze({ ...settings, nEstimators, ccpAlpha }),
    notes: [...notes],
    oob: outOfBag?.summary ?? null,
    // A forest of mixed draws must match no later warm start either.
    trainingDigest: hasSameDraws ? digest : crc32.str(`${earlier.trainingDigest}`, digest) >>> 0,
    trees,
    ...(settings.keepTargets && { kept: yield* keepTargets(fitting, trees) }),
  };
  return new Model(state, execute, outOfBag?.listPredictions, context.remote?.notes);
}

function readWarmStart({ warmStart }: CheckedOptions): ModelState | undefined {
  const state = warmStart && Model.stateOf(warmStart);
  if (warmStart && !state) throw new TreefitError('INVALID_OPTION', '`warmStart` must be a fitted or loaded model.');
  return state;
}

export function* train(context: Context, input: Data, options: CheckedOptions): Work<Model> {
  const earlier = readWarmStart(options);
  const data = yield* encodeTrainingData(input, { ...options, task: impliedTask(options) }, earlier?.schema);
  const recipe = resolveRecipe(options, data);
  if (recipe.settings.task === 'anomaly-detection') {
    const state = yield* isolate({ ...context, remote: undefined }, data, recipe.settings, earlier);
    return new Model(state, execute, undefined, context.remote && [LOCAL_ISOLATION]);
  }
  const staged = yield* stageData(context, data, layoutOf(recipe.settings), recipe.settings.bootstrap);
  const kind = { schema: data.schema, settings: recipe.settings };
  const validation = isValidationData(options.validation) ? yield* stageValidation(context, kind, options) : undefined;
  return yield* trainStaged(context, staged, { ...recipe, validation }, earlier);
}
