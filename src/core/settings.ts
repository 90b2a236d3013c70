export type Label = string | number | boolean | bigint;
export type Task = 'classification' | 'regression' | 'anomaly-detection';
export type Algorithm =
  'random-forest' | 'extra-trees' | 'cart' | 'id3' | 'c4.5' | 'gradient-boosting' | 'isolation-forest';
export type Loss = 'log-loss' | 'squared-error' | 'absolute-error' | 'huber' | 'quantile' | 'poisson';
export type Criterion = 'gini' | 'entropy' | 'error' | 'gain-ratio' | 'squared-error' | 'absolute-error' | 'poisson';

/** A whole number is a count, and a number below 1 a share of the features. */
export type FeatureAmount = number | 'sqrt' | 'log2' | 'all';

/** Every option that shapes a model, with defaults filled in. Plain JSON: it is saved with the model. */
export interface Settings {
  readonly algorithm: Algorithm;
  readonly task: Task;
  /** Null in boosting, which has a `loss`, and in an isolation forest. */
  readonly criterion: Criterion | null;
  /** Trees, or rounds of boosting. After early stopping, the rounds that were kept. */
  readonly nEstimators: number;
  readonly maxFeatures: FeatureAmount;
  readonly maxFeaturesPerTree: FeatureAmount;
  readonly bootstrap: boolean;
  /** A whole number above 1 is a count of draws, and any other number a share of the total weight. */
  readonly maxSamples: number | null;
  readonly oobScore: boolean;
  readonly voting: 'soft' | 'hard';
  readonly maxDepth: number | null;
  /** A whole number is a count, and a number below 1 a share of the rows. */
  readonly minSamplesSplit: number;
  readonly minSamplesLeaf: number;
  readonly minWeightFractionLeaf: number;
  readonly maxLeafNodes: number | null;
  readonly minImpurityDecrease: number;
  /** For `ccpAlpha: 'cv'`, the number that was chosen. */
  readonly ccpAlpha: number;
  /** Whether C4.5 pruned the tree, and if so by what confidence. */
  readonly pruning: boolean;
  readonly confidenceFactor: number | null;
  /** These are null, or false, but in boosting. */
  readonly loss: Loss | null;
  readonly learningRate: number | null;
  readonly maxBins: number | null;
  readonly l2Regularization: number | null;
  readonly quantile: number | null;
  /** How many rounds without a better validation loss end the fit. */
  readonly earlyStopping: number | false;
  /** The share of the rows that was held out for that. Null if other data was given. */
  readonly validation: number | null;
  /** By feature: 1 if predictions only rise with it, and -1 if they only fall. */
  readonly monotonic: Readonly<Record<string, 1 | -1>> | null;
  /** Whether the model holds its training targets, for quantiles. */
  readonly keepTargets: boolean;
  /** In an isolation forest, the share of the training rows that score above the model's threshold. */
  readonly contamination: number | null;
  /** A list has one weight per class, in the order of `classes`. */
  readonly classWeight: 'balanced' | 'balanced-subsample' | readonly number[] | null;
  readonly unknownCategory: 'missing' | 'error';
  readonly seed: number;
}

/** These give each category a branch of its own, and share a missing value among the branches. */
export function isClassic(algorithm: Algorithm | undefined): boolean {
  return algorithm === 'id3' || algorithm === 'c4.5';
}

export function isSingleTree(algorithm: Algorithm | undefined): boolean {
  return algorithm === 'cart' || isClassic(algorithm);
}

/** These have no bootstrap, and yet take `maxSamples`. */
export function drawsWithoutReplacement(algorithm: Algorithm | undefined): boolean {
  return algorithm === 'gradient-boosting' || algorithm === 'isolation-forest';
}

/** The settings of boosting, as every other algorithm has them. */
export const NO_BOOSTING = {
  loss: null,
  learningRate: null,
  maxBins: null,
  l2Regularization: null,
  quantile: null,
  earlyStopping: false,
  validation: null,
} as const;
