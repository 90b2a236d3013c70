// Every option of `fit`, each declared once. `FitOptions`, `Settings`, the checks, the defaults and the command's flags
// all follow from this table. The comment on an entry is what an editor shows for the option.

import { type Loss, OBJECTIVES } from '../../objectives/index.js';
import { type Algorithm, DEFAULT_ALGORITHM, listAlgorithms } from '../algorithms.js';
import type { Executor } from '../executor.js';
import { LIMITS } from '../limits.js';
import { CRITERIA, type Criterion, type Label, listNamesFor, TASKS, type Task } from '../tasks.js';
import { type ClassWeight, listClassWeights, type SavedClassWeight, WEIGHTS_BY_CLASS } from './class-weights.js';
import { type OptionTable, option, type SettingsOf, setting } from './declare.js';
import { INTERACTION_SETS, type InteractionSets, resolveSets } from './interactions.js';
import { JSON_VALUE } from './json.js';
import { DIRECTIONS, type Directions, type Monotonic, resolveDirections } from './monotonic.js';
import {
  AMOUNT,
  BOOLEAN,
  COLUMN,
  either,
  isBetween,
  isObject,
  isValidationData,
  literals,
  NAMES,
  oneOf,
  orNull,
  SHARE,
  SWITCH_OR_COLUMN,
  wholeNumber,
} from './rules.js';
import { PROGRESS_OPTIONS, RUN_OPTIONS } from './run.js';
import { describeAlgorithms, describeLosses } from './wording.js';

export type { OptionEntry, OptionTable } from './declare.js';

/** A whole number is a count, and a number below 1 a share of the features. */
export type FeatureAmount = number | 'sqrt' | 'log2' | 'all';

const FEATURE_AMOUNT = either(wholeNumber(1, LIMITS.features), SHARE, ...literals('sqrt', 'log2', 'all', null));

/** The rounds that early stopping waits, unless it is given a number. */
const PATIENCE = 10;

/** In the order of the command's help, and of a model's settings. */
export const OPTIONS = {
  /** What to predict: the name of a column, or an array with one label per row. */
  target: option<string | ArrayLike<Label | null | undefined>>({
    rule: COLUMN,
    argument: 'column',
    help: 'The column to predict.',
  }),
  /** Several columns to predict, in place of `target`: all numbers, or all labels with the same two classes. */
  targets: option<readonly string[]>({
    rule: NAMES,
    argument: 'columns',
    help: 'Several columns to predict: all numbers, or all labels such as 0 and 1.',
  }),
  /** Default: `'random-forest'`, or boosting with a `loss`. `'auto'` is the most accurate. `'cart'`, `'id3'` and `'c4.5'` are single trees. */
  algorithm: setting<Algorithm>({
    rule: oneOf(...listAlgorithms()),
    default: DEFAULT_ALGORITHM,
    argument: 'name',
    help: describeAlgorithms(),
  }),
  /** How much work `'auto'` does: `'fast'`, `'standard'` (default) or `'best'`. */
  effort: setting<'fast' | 'standard' | 'best' | null>({
    rule: orNull(oneOf('fast', 'standard', 'best')),
    default: 'standard',
    ifAbsent: null,
    fixedWithout: { tuning: null },
    argument: 'name',
    help: 'How much work auto does: fast, standard (default) or best.',
  }),
  /** Default: what `criterion` implies, or else what the target's values do. */
  task: setting<Task>({
    rule: oneOf(...TASKS),
    default: ({ classes }) => (classes ? 'classification' : 'regression'),
    fixedWithout: { supervision: 'anomaly-detection' },
    argument: 'name',
    help: 'classification, regression, ranking or survival. Default: what the criterion or the target implies.',
  }),
  /** The only columns to learn from. Default: all that no other option, such as `target` or `groups`, names. */
  features: option<readonly string[]>({ rule: NAMES, argument: 'columns', help: 'The only columns to learn from.' }),
  /** Columns to leave out. */
  ignore: option<readonly string[]>({ rule: NAMES, argument: 'columns', help: 'Columns to leave out.' }),
  /** Columns whose numbers are categories. */
  categorical: option<readonly string[]>({
    rule: NAMES,
    argument: 'columns',
    help: 'Columns whose numbers are categories.',
  }),
  /** Columns of free text, which give their words. Default: none, but `'auto'` finds them. */
  text: option<readonly string[]>({
    rule: NAMES,
    argument: 'columns',
    help: 'Columns of free text, to learn from their words.',
  }),
  /** Dates give their calendar parts, and columns of many categories their mean targets. Default: on, but for single trees. */
  deriveFeatures: setting<boolean>({
    rule: BOOLEAN,
    default: true,
    ifAbsent: false,
    fixedWithout: { ensemble: false, supervision: false },
    argument: 'switch',
    help: 'Learn from the calendar parts of dates, and the mean targets of many categories. Default: on in forests and boosting.',
  }),
  /** Names for the columns of a matrix. Default: `x0`, `x1`, ... */
  featureNames: option<readonly string[]>({ rule: NAMES }),
  /** Drops rows that have no target, which are otherwise an error. */
  dropMissingTarget: option<boolean>({
    rule: BOOLEAN,
    fixedWithout: { supervision: false },
    argument: 'switch',
    help: 'Drop rows that have no target, which are otherwise an error.',
  }),
  /** The impurity that splits reduce. Default: `'gini'`, `'squared-error'` or `'log-rank'`; `'entropy'` for ID3. */
  criterion: setting<Criterion | null>({
    rule: orNull(oneOf(...Object.keys(CRITERIA))),
    default: ({ classes, given }) =>
      classes ? 'gini' : given.task === 'survival' ? 'log-rank' : given.exposure ? 'poisson' : 'squared-error',
    fixedWithout: { adjustableGain: 'gain-ratio', independentTrees: null, supervision: null },
    argument: 'name',
    help: 'gini (default), entropy or error; for id3 entropy (default) or gain-ratio too; for regression squared-error (default), absolute-error or poisson; for survival log-rank.',
  }),
  /** The number of trees or of boosting rounds, those of `warmStart` included. Default: 100. */
  nEstimators: setting<number>({
    rule: wholeNumber(1, LIMITS.trees),
    default: 100,
    fixedWithout: { ensemble: 1 },
    argument: 'number',
    help: 'The number of trees, or of boosting rounds. Default: 100.',
  }),
  /** Features tried at each split; `1` is one feature. Default: `'sqrt'` for forests, but `'all'` in regression. */
  maxFeatures: setting<FeatureAmount | null, FeatureAmount>({
    rule: FEATURE_AMOUNT,
    default: 'all',
    ifNull: 'all',
    fixedWithout: { binarySplits: 'all', supervision: 1 },
    argument: 'amount',
    help: 'Features tried at each split: a count, a share, sqrt, log2 or all. Default: sqrt for forests of classes or survival, else all.',
  }),
  /** Features drawn for each tree, from which its splits then draw. Default: `'all'`. */
  maxFeaturesPerTree: setting<FeatureAmount | null, FeatureAmount>({
    rule: FEATURE_AMOUNT,
    default: 'all',
    fixedWithout: { binarySplits: 'all' },
    argument: 'amount',
    help: 'Features drawn for each tree: a count, a share, sqrt, log2 or all (default).',
  }),
  /** Grows each tree on rows drawn with replacement. Default: on for a random forest only. */
  bootstrap: setting<boolean>({
    rule: BOOLEAN,
    default: false,
    fixedWithout: { ensemble: false, independentTrees: false, supervision: false },
    argument: 'switch',
    help: 'Grow each tree on rows drawn with replacement. Default: on for a random forest only.',
  }),
  /** Draws per tree: a whole number above 1 is a count, any other a share of the rows. Default: one per row. */
  maxSamples: setting<number | null>({
    rule: {
      allowed: `a count of draws or a share of the rows, above 0 and at most ${LIMITS.rows}, or null`,
      accepts: (value) => value === null || isBetween(value, Number.MIN_VALUE, LIMITS.rows),
    },
    default: null,
    fixedWithout: { ensemble: null },
    argument: 'number',
    help: 'Draws per tree: a whole number above 1 is a count, any other a share. Default: one per row; 256 for isolation-forest.',
  }),
  /** Scores each row with the trees that did not draw it. Default: on whenever `bootstrap` is. */
  oobScore: setting<boolean>({
    rule: BOOLEAN,
    default: ({ settings }) => settings.bootstrap === true,
    fixedWithout: { ensemble: false, independentTrees: false, supervision: false },
    argument: 'switch',
    help: 'Score each row with the trees that did not draw it. Default: on with a bootstrap.',
  }),
  /** `'soft'` (default) averages the trees' probabilities; `'hard'` counts their votes. */
  voting: setting<'soft' | 'hard'>({
    rule: oneOf('soft', 'hard'),
    default: 'soft',
    fixedWithout: { ensemble: 'soft', independentTrees: 'soft', supervision: 'soft' },
    argument: 'name',
    help: "soft (default) averages the trees' probabilities; hard counts their votes.",
  }),
  /** The most splits between the root and a leaf. Default: no limit. */
  maxDepth: setting<number | null>({
    rule: orNull(wholeNumber(1)),
    default: null,
    argument: 'number',
    help: 'The most splits between the root and a leaf. Default: no limit.',
  }),
  /** The fewest rows that a node needs to be split: a count, or a share below 1. Default: 2. */
  minSamplesSplit: setting<number>({
    rule: either(wholeNumber(2), SHARE),
    default: 2,
    fixedWithout: { supervision: 2 },
    argument: 'number',
    help: 'The fewest rows that a node needs to be split: a count or a share. Default: 2.',
  }),
  /** The fewest rows in a leaf: a count, or a share below 1. Default: 1; 2 for C4.5; up to 8 in survival, 20 for boosting; more for rare claims. */
  minSamplesLeaf: setting<number>({
    rule: either(wholeNumber(1), SHARE),
    default: 1,
    fixedWithout: { supervision: 1 },
    argument: 'number',
    help: 'The fewest rows in a leaf: a count or a share. Default: 1; 2 for c4.5; up to 8 for survival trees; more for rare claims under an exposure; up to 20 for boosting.',
  }),
  /** The smallest share of the total weight in a leaf. Default: 0. */
  minWeightFractionLeaf: setting<number>({
    rule: { allowed: 'a number from 0 to 0.5', accepts: (value) => isBetween(value, 0, 0.5) },
    default: 0,
    fixedWithout: { binarySplits: 0, independentTrees: 0, supervision: 0 },
    argument: 'number',
    help: 'The smallest share of the total weight in a leaf. Default: 0.',
  }),
  /** The most leaves in a tree, which then grows best split first. Default: no limit; 31 for boosting. */
  maxLeafNodes: setting<number | null>({
    rule: orNull(wholeNumber(2)),
    default: null,
    ifNull: null,
    fixedWithout: { binarySplits: null, supervision: null },
    argument: 'number',
    help: 'The most leaves in a tree, which then grows best split first. Default: no limit; 31 for boosting.',
  }),
  /** The least that a split must lower impurity, scaled by its node's share of the weight. Default: 0. */
  minImpurityDecrease: setting<number>({
    rule: AMOUNT,
    default: 0,
    fixedWithout: { adjustableGain: 0, supervision: 0 },
    argument: 'number',
    help: 'The least that a split must lower the weighted impurity. Default: 0.',
  }),
  /** Cost-complexity pruning: the price of a leaf, or `'cv'` to choose it for a single tree. Default: 0, for none. */
  ccpAlpha: setting<number | 'cv', number>({
    rule: either(AMOUNT, ...literals('cv')),
    default: 0,
    resolve: (alpha) => (alpha === 'cv' ? 0 : alpha),
    fixedWithout: { independentTrees: 0, supervision: 0 },
    argument: 'number',
    help: 'Cost-complexity pruning: the price of a leaf, or cv to choose it by cross-validation. Default: 0, for none.',
  }),
  /** Whether C4.5 prunes. Default: it does. */
  pruning: setting<boolean>({
    rule: BOOLEAN,
    default: true,
    fixedWithout: { errorBasedPruning: false },
    argument: 'switch',
    help: 'Whether c4.5 prunes its tree. Default: on.',
  }),
  /** The lower it is, the more C4.5 prunes. Default: 0.25. */
  confidenceFactor: setting<number | null>({
    rule: orNull(SHARE),
    default: ({ settings }) => (settings.pruning ? 0.25 : null),
    fixedWithout: { errorBasedPruning: null },
    argument: 'number',
    help: 'The lower it is, the more c4.5 prunes. Default: 0.25.',
  }),
  /** What boosting lowers. Default: `'log-loss'`, `'squared-error'` for regression, or `'poisson'` with an `exposure`. */
  loss: setting<Loss | null>({
    rule: orNull(oneOf(...Object.keys(OBJECTIVES))),
    default: ({ given, settings }) =>
      given.exposure ? 'poisson' : (listNamesFor(OBJECTIVES, settings.task as Task)[0] as Loss),
    fixedWithout: { boosting: null },
    argument: 'name',
    help: describeLosses(),
  }),
  /** The share of each boosted tree's step that is taken. Default: 0.1. */
  learningRate: setting<number | null>({
    rule: orNull({ allowed: 'a number from 1e-9 to 1', accepts: (value) => isBetween(value, 1e-9, 1) }),
    default: 0.1,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: "The share of each boosted tree's step that is taken. Default: 0.1.",
  }),
  /** The most bins of a feature in boosting. Default: 255. */
  maxBins: setting<number | null>({
    rule: orNull(wholeNumber(2, 255)),
    default: 255,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: 'The most bins of a feature in boosting. Default: 255.',
  }),
  /** In boosting, how many random cuts a numeric feature offers each node. Few make a smoother model. Default: all cuts. */
  randomCuts: setting<number | null>({
    rule: orNull(wholeNumber(1, 255)),
    default: null,
    ifAbsent: null,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: 'In boosting, how many random cuts a numeric feature offers each node. Default: all its cuts.',
  }),
  /** The penalty on the size of a boosted leaf's value, which sets weak leaves to 0. Default: 0. */
  l1Regularization: setting<number | null>({
    rule: orNull(AMOUNT),
    default: 0,
    ifAbsent: 0,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: "The penalty on the size of a boosted leaf's value, which sets weak leaves to 0. Default: 0.",
  }),
  /** The penalty on the square of a boosted leaf's value. Default: 0. */
  l2Regularization: setting<number | null>({
    rule: orNull(AMOUNT),
    default: 0,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: "The penalty on the square of a boosted leaf's value. Default: 0.",
  }),
  /** The quantile to predict (default 0.5), or under Huber's loss the share of residuals that count as near (0.9). */
  quantile: setting<number | null>({
    rule: orNull(SHARE),
    default: null,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: 'The quantile to predict (default 0.5), or for huber the share of residuals that count as near (0.9).',
  }),
  /** Under the Tweedie loss, the power of the mean that the variance follows: from 1 (Poisson) to below 2 (gamma). Default: 1.5. */
  tweediePower: setting<number | null>({
    rule: orNull({ allowed: 'a number from 1 to below 2', accepts: (value) => isBetween(value, 1, 2) && value < 2 }),
    default: null,
    ifAbsent: null,
    fixedWithout: { boosting: null },
    argument: 'number',
    help: 'For tweedie, the power of the mean that the variance follows, from 1 to below 2. Default: 1.5.',
  }),
  /** Ends boosting after this many rounds, or 10, without a better validation loss. Default: off without `validation`. */
  earlyStopping: setting<boolean | number, number | false>({
    rule: either(...literals(true, false), wholeNumber(1)),
    default: ({ given }) => (given.validation ? PATIENCE : false),
    resolve: (rounds) => (rounds === true ? PATIENCE : rounds),
    fixedWithout: { boosting: false },
    argument: 'number',
    help: 'End boosting after this many rounds without a better validation loss. Default: off, or 10 with a validation.',
  }),
  /** What early stopping goes by: a share of the rows (default 0.1), or other data with the target's column. */
  validation: setting<number | object | null, number | null>({
    rule: either(SHARE, { allowed: 'data with the target', accepts: isValidationData }, ...literals(null)),
    default: ({ settings }) => (settings.earlyStopping ? 0.1 : null),
    resolve: (share, { settings }) => (settings.earlyStopping && typeof share === 'number' ? share : null),
    fixedWithout: { boosting: null },
    argument: 'number',
    help: 'The share of the rows that early stopping holds out. Default: 0.1.',
  }),
  /** Features with which predictions may only rise (1) or only fall (-1): by name, or one for each feature. */
  monotonic: setting<Monotonic | null, Directions | null>({
    rule: orNull(DIRECTIONS),
    default: null,
    resolve: (monotonic, { features, classes }) => resolveDirections(monotonic, features, classes),
    fixedWithout: { binarySplits: null, supervision: null },
    argument: 'weights',
    help: 'Features with which predictions may only rise or only fall, as in age=1,debt=-1.',
  }),
  /** In boosting, lists of features. Those on one path of a tree are all in one list, and a feature in none is not used. */
  interactionConstraints: setting<InteractionSets | null>({
    rule: orNull(INTERACTION_SETS),
    default: null,
    ifAbsent: null,
    resolve: (sets, { features }) => resolveSets(sets, features),
    fixedWithout: { boosting: null },
    argument: 'lists',
    help: 'Features that boosting may combine, as in age,power. Give it once for each list. A feature in no list is not used.',
  }),
  /** Keeps the training targets in the model and its file, for quantiles, or survival curves from each row's leaves. */
  keepTargets: setting<boolean>({
    rule: BOOLEAN,
    default: false,
    fixedWithout: { independentTrees: false },
    argument: 'switch',
    help: "Keep the training targets in the model, for quantiles, or survival curves from each row's leaves.",
  }),
  /** The share of the rows that an isolation forest's `anomalyThreshold` marks. Default: 2.5%, or as many as clearly stand apart. */
  contamination: setting<number | null>({
    rule: orNull({
      allowed: 'a share above 0 and at most 0.5',
      accepts: (value) => isBetween(value, Number.MIN_VALUE, 0.5),
    }),
    default: null,
    fixedWithout: { isolation: null },
    argument: 'number',
    help: "The share of the training rows that score above an isolation forest's threshold. Default: 2.5%, or as many as clearly stand apart.",
  }),
  /** Row weights: the name of a column, or an array with one weight per row. */
  sampleWeight: option<string | ArrayLike<number>>({
    rule: COLUMN,
    fixedWithout: { supervision: null },
    argument: 'column',
    help: 'The column that holds the weight of each row.',
  }),
  /** How long or how much each row was at risk: a column, or an array. The mean is this times what the trees give. */
  exposure: option<string | ArrayLike<number>>({
    rule: COLUMN,
    fixedWithout: { supervision: null },
    argument: 'column',
    help: 'The column, such as years insured, that a count or an amount is in proportion to.',
  }),
  /** For survival: a column or an array that is true or 1 where the event was observed at the time in `target`. */
  event: option<string | ArrayLike<Label>>({
    rule: COLUMN,
    argument: 'column',
    help: 'For survival: the column that is 1, true or yes where the event was observed, and not censored.',
  }),
  /** A rule, weights by class (classes left out weigh 1), or a list in the order of `classes`. */
  classWeight: setting<ClassWeight, SavedClassWeight>({
    rule: either(...literals('balanced', 'balanced-subsample', null), WEIGHTS_BY_CLASS),
    default: null,
    resolve: (classWeight, { classes }) => listClassWeights(classWeight, classes),
    fixedWithout: { supervision: null },
    argument: 'weights',
    help: 'balanced, balanced-subsample, or weights by class such as yes=3,no=1.',
  }),
  /** What a category not seen in training is at prediction. Default: `'missing'`. */
  unknownCategory: setting<'missing' | 'error'>({
    rule: oneOf('missing', 'error'),
    default: 'missing',
    argument: 'name',
    help: 'What a category not seen in training is at prediction: missing (default) or error.',
  }),
  /** Keeps rows of one group, such as a patient, on one side: a column's name, or an array with one value per row. In ranking, the queries. */
  groups: option<string | ArrayLike<unknown>>({
    rule: COLUMN,
    argument: 'column',
    help: 'A column, such as a patient, whose rows must stay on one side whenever rows are held out. In ranking, the queries.',
  }),
  /** Holds out only the latest rows: `true` if the rows are in order of time, or the name of a column of numbers or dates. */
  timeOrdered: option<boolean | string>({
    rule: SWITCH_OR_COLUMN,
    argument: 'column',
    help: 'A column of numbers or dates, or alone the order of the rows. Rows that are held out are then later than those trained on.',
  }),
  /** Any JSON, which is saved with the model and given back as `model.metadata`. */
  metadata: option<unknown>({
    rule: JSON_VALUE,
    argument: 'json',
    help: 'JSON or text to save with the model.',
  }),
  /** A model to add trees to. Options left unset are taken from it. */
  warmStart: option<{ readonly options: Settings }>({
    rule: { allowed: 'a fitted or loaded model', accepts: (value) => isObject(value) && isObject(value.options) },
    fixedWithout: { ensemble: null },
    argument: 'model',
    help: 'A model to add trees to. Options left unset are taken from it, and the number of trees is the new total.',
  }),
  /** The same data, options and seed give the same model on any number of threads. Default: 0. */
  seed: setting<number>({
    rule: wholeNumber(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    default: 0,
    argument: 'number',
    help: 'The same data, options and seed give the same model. Default: 0.',
  }),
  threads: option<number>({
    ...RUN_OPTIONS.threads,
    argument: 'number',
    help: 'How many threads to use. Default: every core.',
  }),
  signal: RUN_OPTIONS.signal,
  ...PROGRESS_OPTIONS,
  /** Has other machines grow the trees: see `treefit/queue`. It never changes the result. Default: this machine. */
  executor: option<Executor>({
    rule: {
      allowed: "what queueExecutor of 'treefit/queue' gives",
      accepts: (value) => isObject(value) && typeof value.open === 'function',
    },
  }),
};

export type OptionName = keyof typeof OPTIONS;

type ResolvedOptions = SettingsOf<typeof OPTIONS>;

/** Every option that shapes a model, with defaults filled in. Plain JSON: it is saved with the model. */
export interface Settings extends ResolvedOptions {
  /** Null in boosting, which has a `loss`, and in an isolation forest. */
  readonly criterion: ResolvedOptions['criterion'];
  /** Trees, or rounds of boosting. After early stopping, the rounds that were kept. */
  readonly nEstimators: ResolvedOptions['nEstimators'];
  /** For `ccpAlpha: 'cv'`, the number that was chosen. */
  readonly ccpAlpha: ResolvedOptions['ccpAlpha'];
  /** How many rounds without a better validation loss end the fit. */
  readonly earlyStopping: ResolvedOptions['earlyStopping'];
  /** The share of the rows that was held out for early stopping. Null if other data was given. */
  readonly validation: ResolvedOptions['validation'];
  /** By feature: 1 if predictions only rise with it, and -1 if they only fall. */
  readonly monotonic: ResolvedOptions['monotonic'];
  /** A list has one weight per class, in the order of `classes`. */
  readonly classWeight: ResolvedOptions['classWeight'];
}

export const OPTION_NAMES = Object.keys(OPTIONS) as readonly OptionName[];

export const SETTING_NAMES = OPTION_NAMES.filter((name) => 'default' in OPTIONS[name]) as readonly (keyof Settings)[];

/** Options of `fit` that another function takes too. */
export function pickOptions(...names: OptionName[]): OptionTable {
  return Object.fromEntries(names.map((name) => [name, OPTIONS[name]]));
}

export const WATCH_OPTIONS: OptionTable = pickOptions('threads', 'signal', 'onProgress');

/** Those that say how data is read, and have no part in a model's settings. */
export const DATA_OPTION_NAMES = [
  'target',
  'features',
  'ignore',
  'categorical',
  'text',
  'featureNames',
  'sampleWeight',
  'dropMissingTarget',
] as const;
