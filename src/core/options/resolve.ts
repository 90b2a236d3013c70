import {
  type Algorithm,
  type Criterion,
  drawsWithoutReplacement,
  type FeatureAmount,
  isSingleTree,
  type Label,
  type Loss,
  NO_BOOSTING,
  type Settings,
} from '../settings.js';
import { showValue } from '../show-value.js';
import { suggest } from '../suggest.js';
import { checkSettings, refuseOption, resolveBootstrap } from './check.js';
import { findConflict } from './faults.js';
import { type FeatureKind, resolveDirections } from './monotonic.js';
import { isObject, isValidationData } from './rules.js';
import type { CheckedOptions, FitOptions } from './types.js';

/** The settings that depend on the size of the data, as whole numbers. */
export interface Counts {
  readonly maxFeatures: number;
  readonly maxFeaturesPerTree: number;
  readonly minSamplesSplit: number;
  readonly minSamplesLeaf: number;
}

const OWN_CRITERIA: Partial<Record<Algorithm, Criterion>> = { id3: 'entropy', 'c4.5': 'gain-ratio' };

const OWN_QUANTILES: Partial<Record<Loss, number>> = { quantile: 0.5, huber: 0.9 };

const ISOLATION = { task: 'anomaly-detection', criterion: null, maxFeatures: 1 } as const;
const ISOLATED_ROWS = 256;

export function defaultLeafSize(algorithm: Algorithm, rowCount: number): number {
  // Leaves of 20 rows would leave a small table with no split at all.
  if (algorithm === 'gradient-boosting') return Math.min(20, Math.ceil(rowCount / 3));
  return algorithm === 'c4.5' ? 2 : 1;
}

function resolveBoosting(chosen: CheckedOptions, classifies: boolean): Pick<Settings, keyof typeof NO_BOOSTING> {
  const { validation, earlyStopping = Boolean(validation) } = chosen;
  const loss = chosen.loss ?? (classifies ? 'log-loss' : 'squared-error');
  return {
    loss,
    learningRate: chosen.learningRate ?? 0.1,
    maxBins: chosen.maxBins ?? 255,
    l2Regularization: chosen.l2Regularization ?? 0,
    quantile: chosen.quantile ?? OWN_QUANTILES[loss] ?? null,
    earlyStopping: earlyStopping === true ? 10 : earlyStopping,
    validation: earlyStopping && !isValidationData(validation) ? (validation ?? 0.1) : null,
  };
}

/** Fills in the defaults of options that `checkOptions` gave. `classes` is null for regression. */
export function resolveSettings(
  options: CheckedOptions,
  classes: readonly Label[] | null,
  features: readonly FeatureKind[] = [],
  rowCount = Infinity,
): Settings {
  const chosen = { ...options.warmStart?.options, ...options };
  const { algorithm = 'random-forest' } = chosen;
  const isBoosted = algorithm === 'gradient-boosting';
  const { maxFeatures = classes && !isSingleTree(algorithm) && !isBoosted ? 'sqrt' : 'all' } = chosen;
  const bootstrap = resolveBootstrap(options);
  // What a warm start's bootstrap brought with it is not inherited once the bootstrap is off.
  const { maxSamples = null, oobScore = bootstrap } =
    bootstrap || drawsWithoutReplacement(algorithm) ? chosen : options;
  const { pruning = algorithm === 'c4.5', ccpAlpha = 0 } = chosen;
  const settings = {
    algorithm,
    task: classes ? 'classification' : 'regression',
    criterion: isBoosted ? null : (chosen.criterion ?? OWN_CRITERIA[algorithm] ?? (classes ? 'gini' : 'squared-error')),
    nEstimators: chosen.nEstimators ?? (isSingleTree(algorithm) ? 1 : 100),
    maxFeatures: maxFeatures ?? 'all',
    maxFeaturesPerTree: chosen.maxFeaturesPerTree ?? 'all',
    bootstrap,
    maxSamples,
    oobScore,
    voting: chosen.voting ?? 'soft',
    maxDepth: chosen.maxDepth ?? null,
    minSamplesSplit: chosen.minSamplesSplit ?? 2,
    minSamplesLeaf: chosen.minSamplesLeaf ?? defaultLeafSize(algorithm, rowCount),
    minWeightFractionLeaf: chosen.minWeightFractionLeaf ?? 0,
    maxLeafNodes: chosen.maxLeafNodes === undefined && isBoosted ? 31 : (chosen.maxLeafNodes ?? null),
    minImpurityDecrease: chosen.minImpurityDecrease ?? 0,
    ccpAlpha: ccpAlpha === 'cv' ? 0 : ccpAlpha,
    pruning,
    confidenceFactor: chosen.confidenceFactor ?? (pruning ? 0.25 : null),
    ...(isBoosted ? resolveBoosting(chosen, classes !== null) : NO_BOOSTING),
    monotonic: resolveDirections(chosen.monotonic, features, classes),
    keepTargets: chosen.keepTargets ?? false,
    contamination: chosen.contamination ?? null,
    classWeight: (classes ? listClassWeights(chosen.classWeight, classes) : chosen.classWeight) ?? null,
    unknownCategory: chosen.unknownCategory ?? 'missing',
    seed: chosen.seed ?? 0,
    ...(algorithm === 'isolation-forest' && { ...ISOLATION, maxSamples: maxSamples ?? ISOLATED_ROWS }),
  } as const satisfies Record<keyof Settings, unknown>;
  const earlier = options.warmStart?.options;
  if (earlier && JSON.stringify(earlier.monotonic) !== JSON.stringify(settings.monotonic)) {
    refuseOption(
      "`monotonic` cannot change in a warm start, since the model's trees were grown under it. Leave it out.",
    );
  }
  const conflict = findConflict(settings);
  return conflict ? refuseOption(conflict) : checkSettings(settings);
}

/** Shares of the features round down and shares of the rows round up, as in scikit-learn. */
export function resolveCounts(settings: Settings, rowCount: number, featureCount: number): Counts {
  const countRows = (amount: number): number => (amount < 1 ? Math.ceil(amount * rowCount) : amount);
  const maxFeaturesPerTree = countFeatures(settings.maxFeaturesPerTree, featureCount);
  const maxFeatures = countFeatures(settings.maxFeatures, maxFeaturesPerTree);
  for (const [name, count] of Object.entries({ maxFeaturesPerTree, maxFeatures })) {
    if (count > featureCount) refuseOption(`\`${name}\` is ${count}, above the number of features, ${featureCount}.`);
  }
  if (maxFeatures > maxFeaturesPerTree) {
    refuseOption(
      `\`maxFeatures\` is ${maxFeatures}, above the ${maxFeaturesPerTree} that \`maxFeaturesPerTree\` leaves.`,
    );
  }
  return {
    maxFeatures,
    maxFeaturesPerTree,
    minSamplesSplit: Math.max(2, countRows(settings.minSamplesSplit)),
    minSamplesLeaf: Math.max(1, countRows(settings.minSamplesLeaf)),
  };
}

function countFeatures(amount: FeatureAmount, available: number): number {
  if (amount === 'all') return available;
  if (amount === 'sqrt') return Math.floor(Math.sqrt(available));
  // Math.log2 may round differently from one engine to the next.
  if (amount === 'log2') return Math.max(1, 31 - Math.clz32(available));
  return amount < 1 ? Math.max(1, Math.floor(amount * available)) : amount;
}

function listClassWeights(
  classWeight: FitOptions['classWeight'],
  classes: readonly Label[],
): FitOptions['classWeight'] {
  if (Array.isArray(classWeight) && classWeight.length !== classes.length) {
    refuseOption(`\`classWeight\` lists ${classWeight.length} weights for ${classes.length} classes.`);
  }
  if (!isObject(classWeight)) return classWeight;
  // An object's keys are always text, so classes are matched by their text.
  const weights = new Map(classes.map((label) => [String(label), 1]));
  for (const [label, weight] of classWeight instanceof Map ? classWeight : Object.entries(classWeight)) {
    if (!weights.has(String(label))) refuseUnknownClass(String(label), [...weights.keys()]);
    weights.set(String(label), weight);
  }
  return [...weights.values()];
}

function refuseUnknownClass(name: string, names: readonly string[]): never {
  const nearest = suggest(name, names);
  const listed = `${names.slice(0, 10).map(showValue).join(', ')}${names.length > 10 ? ', ...' : '.'}`;
  const advice = nearest === undefined ? `Its classes are ${listed}` : `Did you mean ${showValue(nearest)}?`;
  return refuseOption(`\`classWeight\` names ${showValue(name)}, which is not a class of the target. ${advice}`);
}
