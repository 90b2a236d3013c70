import { hasCapability, traitsOf } from '../core/algorithms.js';
import { listIndexes } from '../core/arrays.js';
import { TreefitError } from '../core/errors.js';
import { isValidationData } from '../core/options/rules.js';
import { type CheckedOptions, impliedTask } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { TrainingData } from '../data/schema.js';
import { isSparse } from '../data/sparse-cells.js';
import { encodeTrainingData } from '../data/training-data.js';
import { sourceSchema } from '../features/columns.js';
import type { Work } from '../kernel/work.js';
import { treesPerRound, withTrees } from '../model/kind.js';
import { Model } from '../model/model.js';
import type { ModelState, Validation } from '../model/state.js';
import type { Tree } from '../model/tree/tree.js';
import type { Context } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import type { RowSet } from './boost/rows.js';
import { deriveFeatures } from './derive/derive.js';
import { planDerivation } from './derive/plan.js';
import { digestDraws, mixDigests } from './digest.js';
import { loadExtension } from './extensions/node-load.js';
import { learnExtras } from './extras.js';
import { noteGiveaway } from './giveaway.js';
import { growTrees } from './grow/trees.js';
import { listNotes } from './notes.js';
import { describeKind, findSettings } from './origin.js';
import { scoreOutOfBag } from './out-of-bag.js';
import { type Fitting, makePlan } from './plan.js';
import { describeFit } from './profile.js';
import { type Recipe, resolveRecipe } from './recipe.js';
import { layoutOf, type Source, type Staged, stageData } from './stage/stage.js';

function noteLocalRun({ remote }: Context, settings: Settings): void {
  const { localNote } = traitsOf(settings);
  if (localNote) remote?.notes.add(localNote);
}

/** The trees that follow `earlier`, the alpha that they were pruned by, and any rows that boosting stopped by. */
export function* growAndPrune(
  fitting: Fitting,
  { choosesAlpha, validation }: Recipe,
  earlier: readonly Tree[] = [],
): Work<{ trees: readonly Tree[]; ccpAlpha: number; heldOut?: RowSet }> {
  const { kind, settings } = fitting;
  noteLocalRun(fitting, settings);
  if (hasCapability(settings, 'boosting')) {
    const { runRounds, runRoundsOfTargets } = yield* loadExtension('boosting');
    const run = kind.schema.targets ? runRoundsOfTargets : runRounds;
    const { trees, keptCount, heldOut } = yield* run(fitting, earlier, validation);
    return { trees: trees.slice(0, keptCount), ccpAlpha: 0, heldOut: settings.earlyStopping ? heldOut : undefined };
  }
  const trees = yield* growTrees(fitting, earlier.length);
  if (!choosesAlpha && settings.ccpAlpha === 0) return { trees, ccpAlpha: 0 };
  const { chooseAlpha, cutTrees } = yield* loadExtension('refits');
  const ccpAlpha = choosesAlpha ? yield* chooseAlpha(growTrees, fitting, trees[0]) : settings.ccpAlpha;
  return { trees: yield* cutTrees(withTrees(kind, trees), { ccpAlpha }), ccpAlpha };
}

function* judgeHeldOut(fitting: Fitting, heldOut: RowSet, trees: readonly Tree[]): Work<Validation | null> {
  return yield* (yield* loadExtension('boosting')).judgeHeldOut(fitting, heldOut, trees);
}

/**
 * The earlier trees of a warm start may have learned from the rows that this fit holds out. They did not if those rows
 * give them exactly the score that they recorded, since then they are the same rows.
 */
function* wasHeldOut(fitting: Fitting, heldOut: RowSet, { trees, validation }: ModelState): Work<boolean> {
  const again = validation && (yield* judgeHeldOut(fitting, heldOut, trees));
  return Boolean(again && again.score === validation.score && again.baseline === validation.baseline);
}

/** The staged data must have digests if the recipe has a bootstrap. `source` is the same rows, as the user's columns. */
export function* trainStaged(
  context: Context,
  staged: Staged,
  recipe: Recipe,
  { source, earlier, metadata }: { source?: TrainingData; earlier?: ModelState; metadata?: unknown } = {},
): Work<Model> {
  const { settings, choosesAlpha, groupColumn } = recipe;
  const fitting = yield* makePlan(context, staged, settings);
  const digest = yield* digestDraws(fitting);
  const hasSameDraws = !earlier || earlier.origin?.trainingDigest === digest;
  const { trees: grown, ccpAlpha, heldOut } = yield* growAndPrune(fitting, recipe, earlier?.trees);
  const trees = [...(earlier?.trees ?? []), ...grown];
  const outOfBag = settings.oobScore && hasSameDraws ? yield* scoreOutOfBag(fitting, trees) : undefined;
  const isHonest = heldOut && (!earlier || recipe.validation || (yield* wasHeldOut(fitting, heldOut, earlier)));
  const validation = isHonest ? yield* judgeHeldOut(fitting, heldOut, trees) : outOfBag?.validation;
  const nEstimators = trees.length / treesPerRound(fitting.kind);
  const state = {
    ...withTrees(fitting.kind, trees),
    notes: yield* listNotes(fitting, trees, { nEstimators, ccpAlpha, choosesAlpha, hasSameDraws, source, earlier }),
    oob: outOfBag?.summary ?? null,
    validation,
    origin: {
      settings: Object.freeze({ ...settings, nEstimators, ccpAlpha }),
      trainingDigest: hasSameDraws ? digest : mixDigests(earlier.origin?.trainingDigest ?? 0, digest),
      ...(settings.bootstrap && groupColumn !== undefined && { groupColumn }),
    },
    ...(yield* learnExtras(fitting, trees, { ccpAlpha, hasSameDraws })),
  };
  const saved = source ? yield* describeFit(context, state, source, metadata, earlier) : state;
  return new Model(saved, execute, outOfBag?.listPredictions, context.remote?.notes);
}

/** Trains `'auto'` on all the rows of data that is ranked already, with nothing derived from it yet. */
export function* trainBlend(context: Context, source: Source, { settings }: Recipe, metadata: unknown): Work<Model> {
  const all = { train: listIndexes(source.data.rowCount), test: new Uint32Array() };
  noteLocalRun(context, settings);
  const { blend } = yield* loadExtension('boosting');
  const { state } = yield* blend(context, source, all, settings);
  const notes = [...state.notes, ...noteGiveaway(context.engine, source.data, state)];
  const saved = yield* describeFit(context, { ...state, notes }, source.data, metadata);
  return new Model(saved, execute, undefined, context.remote?.notes);
}

function readWarmStart({ warmStart }: CheckedOptions): ModelState | undefined {
  const state = warmStart && Model.stateOf(warmStart);
  if (warmStart && !state) throw new TreefitError('INVALID_OPTION', '`warmStart` must be a fitted or loaded model.');
  if (state && !findSettings(state)) {
    throw new TreefitError('INVALID_OPTION', '`warmStart` needs a model whose recorded options describe its trees.');
  }
  return state;
}

function* stageFor(context: Context, data: TrainingData, settings: Settings): Work<Source> {
  const boosting = hasCapability(settings, 'boosting') ? yield* loadExtension('boosting') : undefined;
  const sparse = boosting && (yield* boosting.stageSparse(context, data, [settings]));
  if (sparse) return sparse;
  const refits = data.columns.some(isSparse) ? yield* loadExtension('refits') : undefined;
  return yield* stageData(context, data, layoutOf(settings), settings.bootstrap, refits?.stageSparseColumns);
}

export function* train(context: Context, input: Data, options: CheckedOptions): Work<Model> {
  const earlier = readWarmStart(options);
  const reading = { ...options, task: impliedTask(options), findsText: hasCapability(options, 'tuning') };
  const { borrowColumn } = context;
  const source = yield* encodeTrainingData(
    input,
    { ...reading, borrowColumn },
    earlier && sourceSchema(earlier.schema),
  );
  const recipe = resolveRecipe(options, source);
  if (hasCapability(recipe.settings, 'tuning')) {
    const ranked = yield* stageFor(context, source, recipe.settings);
    return yield* trainBlend(context, ranked, recipe, options.metadata);
  }
  const data = yield* earlier
    ? (yield* loadExtension('refits')).deriveAgain(source, earlier.schema, recipe.settings)
    : deriveFeatures(source, planDerivation(recipe.settings), recipe.settings);
  if (hasCapability(recipe.settings, 'isolation')) {
    noteLocalRun(context, recipe.settings);
    const { isolate } = yield* loadExtension('refits');
    const state = yield* isolate(growTrees, { ...context, remote: undefined }, data, recipe.settings, earlier);
    return new Model(
      yield* describeFit(context, state, source, options.metadata, earlier),
      execute,
      undefined,
      context.remote?.notes,
    );
  }
  const staged = yield* stageFor(context, data, recipe.settings);
  const kind = describeKind(data.schema, recipe.settings);
  const validation = isValidationData(options.validation)
    ? yield* (yield* loadExtension('boosting')).stageValidation(context, kind, options, Boolean(staged.sparse))
    : undefined;
  return yield* trainStaged(
    context,
    staged,
    { ...recipe, validation },
    { source, earlier, metadata: options.metadata },
  );
}
