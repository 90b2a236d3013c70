import { LIMITS } from './limits.js';
import {
  AMOUNT,
  BOOLEAN,
  COLUMN,
  DIRECTIONS,
  either,
  isBetween,
  isObject,
  isValidationData,
  literals,
  NAMES,
  oneOf,
  orNull,
  type Rule,
  SHARE,
  WEIGHTS_BY_CLASS,
  wholeNumber,
} from './options-rules.js';
import type { FitOptions } from './options-types.js';
import type { Criterion, Loss, Task } from './settings.js';

export type OptionName = keyof FitOptions;

/** What follows an option's flag in the command. A switch takes nothing. */
export type FlagArgument =
  | 'column'
  | 'columns'
  | 'name'
  | 'number'
  | 'numbers'
  | 'amount'
  | 'weights'
  | 'model'
  | 'text'
  | 'list'
  | 'true|false'
  | 'switch';

export interface OptionEntry {
  readonly rule: Rule;
  /** Null for an option that the command does not have. */
  readonly argument: FlagArgument | null;
  readonly help: string;
}

/** The options of one function, by name. */
export type OptionTable = Readonly<Record<string, OptionEntry>>;

export const CRITERION_TASKS: Readonly<Record<Criterion, Task>> = {
  gini: 'classification',
  entropy: 'classification',
  error: 'classification',
  'gain-ratio': 'classification',
  'squared-error': 'regression',
  'absolute-error': 'regression',
  poisson: 'regression',
};

export const LOSS_TASKS: Readonly<Record<Loss, Task>> = {
  'log-loss': 'classification',
  'squared-error': 'regression',
  'absolute-error': 'regression',
  huber: 'regression',
  quantile: 'regression',
  poisson: 'regression',
};

const FEATURE_AMOUNT = either(wholeNumber(1, LIMITS.features), SHARE, ...literals('sqrt', 'log2', 'all', null));

/** Every option of `fit`. Validation, the command's flags and its help all come from here. */
export const OPTIONS: Readonly<Record<OptionName, OptionEntry>> = {
  target: { rule: COLUMN, argument: 'column', help: 'The column to predict.' },
  algorithm: {
    rule: oneOf('random-forest', 'extra-trees', 'gradient-boosting', 'isolation-forest', 'cart', 'id3', 'c4.5'),
    argument: 'name',
    help: 'random-forest (default), extra-trees, gradient-boosting, isolation-forest (with no target), or a single tree: cart, id3 or c4.5.',
  },
  task: {
    rule: oneOf('classification', 'regression', 'anomaly-detection'),
    argument: 'name',
    help: 'classification or regression. Default: what the criterion or the target implies.',
  },
  features: { rule: NAMES, argument: 'columns', help: 'The only columns to learn from.' },
  ignore: { rule: NAMES, argument: 'columns', help: 'Columns to leave out.' },
  categorical: { rule: NAMES, argument: 'columns', help: 'Columns whose numbers are categories.' },
  featureNames: { rule: NAMES, argument: null, help: 'Names for the columns of a matrix.' },
  dropMissingTarget: {
    rule: BOOLEAN,
    argument: 'switch',
    help: 'Drop rows that have no target, which are otherwise an error.',
  },
  unknownCategory: {
    rule: oneOf('missing', 'error'),
    argument: 'name',
    help: 'What a category not seen in training is at prediction: missing (default) or error.',
  },
  criterion: {
    rule: orNull(oneOf(...Object.keys(CRITERION_TASKS))),
    argument: 'name',
    help: 'gini (default), entropy or error; for id3 entropy (default) or gain-ratio too; for regression squared-error (default), absolute-error or poisson.',
  },
  nEstimators: {
    rule: wholeNumber(1, LIMITS.trees),
    argument: 'number',
    help: 'The number of trees, or of boosting rounds. Default: 100.',
  },
  maxFeatures: {
    rule: FEATURE_AMOUNT,
    argument: 'amount',
    help: 'Features tried at each split: a count, a share, sqrt, log2 or all. Default: sqrt for forests that classify, else all.',
  },
  maxFeaturesPerTree: {
    rule: FEATURE_AMOUNT,
    argument: 'amount',
    help: 'Features drawn for each tree: a count, a share, sqrt, log2 or all (default).',
  },
  bootstrap: {
    rule: BOOLEAN,
    argument: 'switch',
    help: 'Grow each tree on rows drawn with replacement. Default: on for a random forest only.',
  },
  maxSamples: {
    rule: {
      allowed: `a count of draws or a share of the total weight, above 0 and at most ${LIMITS.rows}, or null`,
      accepts: (value) => value === null || isBetween(value, Number.MIN_VALUE, LIMITS.rows),
    },
    argument: 'number',
    help: 'Draws per tree: a whole number above 1 is a count, any other a share. Default: one per row; 256 for isolation-forest.',
  },
  oobScore: {
    rule: BOOLEAN,
    argument: 'switch',
    help: 'Score each row with the trees that did not draw it. Default: on with a bootstrap.',
  },
  voting: {
    rule: oneOf('soft', 'hard'),
    argument: 'name',
    help: "soft (default) averages the trees' probabilities; hard counts their votes.",
  },
  maxDepth: {
    rule: orNull(wholeNumber(1)),
    argument: 'number',
    help: 'The most splits between the root and a leaf. Default: no limit.',
  },
  minSamplesSplit: {
    rule: either(wholeNumber(2), SHARE),
    argument: 'number',
    help: 'The fewest rows that a node needs to be split: a count or a share. Default: 2.',
  },
  minSamplesLeaf: {
    rule: either(wholeNumber(1), SHARE),
    argument: 'number',
    help: 'The fewest rows in a leaf: a count or a share. Default: 1; 2 for c4.5; 20 for boosting.',
  },
  minWeightFractionLeaf: {
    rule: { allowed: 'a number from 0 to 0.5', accepts: (value) => isBetween(value, 0, 0.5) },
    argument: 'number',
    help: 'The smallest share of the total weight in a leaf. Default: 0.',
  },
  maxLeafNodes: {
    rule: orNull(wholeNumber(2)),
    argument: 'number',
    help: 'The most leaves in a tree, which then grows best split first. Default: no limit; 31 for boosting.',
  },
  minImpurityDecrease: {
    rule: AMOUNT,
    argument: 'number',
    help: 'The least that a split must lower the weighted impurity. Default: 0.',
  },
  ccpAlpha: {
    rule: either(AMOUNT, ...literals('cv')),
    argument: 'number',
    help: 'Cost-complexity pruning: the price of a leaf, or cv to choose it by cross-validation. Default: 0, for none.',
  },
  pruning: { rule: BOOLEAN, argument: 'switch', help: 'Whether c4.5 prunes its tree. Default: on.' },
  confidenceFactor: {
    rule: orNull(SHARE),
    argument: 'number',
    help: 'The lower it is, the more c4.5 prunes. Default: 0.25.',
  },
  loss: {
    rule: orNull(oneOf(...Object.keys(LOSS_TASKS))),
    argument: 'name',
    help: 'What boosting lowers: log-loss; for regression squared-error (default), absolute-error, huber, quantile or poisson.',
  },
  learningRate: {
    rule: orNull({ allowed: 'a number from 1e-9 to 1', accepts: (value) => isBetween(value, 1e-9, 1) }),
    argument: 'number',
    help: "The share of each boosted tree's step that is taken. Default: 0.1.",
  },
  maxBins: {
    rule: orNull(wholeNumber(2, 255)),
    argument: 'number',
    help: 'The most bins of a feature in boosting. Default: 255.',
  },
  l2Regularization: {
    rule: orNull(AMOUNT),
    argument: 'number',
    help: "The penalty on the square of a boosted leaf's value. Default: 0.",
  },
  quantile: {
    rule: orNull(SHARE),
    argument: 'number',
    help: 'The quantile to predict (default 0.5), or for huber the share of residuals that count as near (0.9).',
  },
  earlyStopping: {
    rule: either(...literals(true, false), wholeNumber(1)),
    argument: 'number',
    help: 'End boosting after this many rounds without a better validation loss. Default: off, or 10 with a validation.',
  },
  validation: {
    rule: either(SHARE, { allowed: 'data with the target', accepts: isValidationData }, ...literals(null)),
    argument: 'number',
    help: 'The share of the rows that early stopping holds out. Default: 0.1.',
  },
  monotonic: {
    rule: orNull(DIRECTIONS),
    argument: 'weights',
    help: 'Features with which predictions may only rise or only fall, as in age=1,debt=-1.',
  },
  keepTargets: {
    rule: BOOLEAN,
    argument: 'switch',
    help: 'Keep the training targets in the model, so that it can predict quantiles.',
  },
  contamination: {
    rule: orNull({
      allowed: 'a share above 0 and at most 0.5',
      accepts: (value) => isBetween(value, Number.MIN_VALUE, 0.5),
    }),
    argument: 'number',
    help: "The share of the training rows that score above an isolation forest's threshold. Default: a threshold of 0.5.",
  },
  sampleWeight: { rule: COLUMN, argument: 'column', help: 'The column that holds the weight of each row.' },
  classWeight: {
    rule: either(...literals('balanced', 'balanced-subsample', null), WEIGHTS_BY_CLASS),
    argument: 'weights',
    help: 'balanced, balanced-subsample, or weights by class such as yes=3,no=1.',
  },
  warmStart: {
    rule: { allowed: 'a fitted or loaded model', accepts: (value) => isObject(value) && isObject(value.options) },
    argument: 'model',
    help: 'A model to add trees to. Options left unset are taken from it, and the number of trees is the new total.',
  },
  seed: {
    rule: wholeNumber(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    argument: 'number',
    help: 'The same data, options and seed give the same model. Default: 0.',
  },
  threads: {
    rule: wholeNumber(1, LIMITS.threads),
    argument: 'number',
    help: 'How many threads to use. Default: every core.',
  },
  signal: {
    rule: { allowed: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
    argument: null,
    help: 'Stops the work.',
  },
  onProgress: {
    rule: { allowed: 'a function', accepts: (value) => typeof value === 'function' },
    argument: null,
    help: 'Called as the work advances.',
  },
  executor: {
    rule: {
      allowed: "what queueExecutor of 'treefit/queue' gives",
      accepts: (value) => isObject(value) && typeof value.open === 'function',
    },
    argument: null,
    help: 'Has other machines grow the trees.',
  },
};

export const OPTION_NAMES = Object.keys(OPTIONS) as readonly OptionName[];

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
  'featureNames',
  'sampleWeight',
  'dropMissingTarget',
] as const;
