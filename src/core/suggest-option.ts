import { type Loss, OBJECTIVES, objectiveOf } from '../objectives/index.js';
import { type Algorithm, hasCapability, listAlgorithms } from './algorithms.js';
import { simplify, suggest } from './suggest.js';

/** Maps an option to its other names, separated by spaces. */
export type ForeignNames = Readonly<Record<string, string>>;

/** What other libraries call our options, or users guess, where the spelling alone would not find them. */
const FOREIGN_NAMES: ForeignNames = {
  seed: 'randomState',
  threads: 'nJobs jobs workers',
  nEstimators: 'nTrees numTrees',
  maxFeatures: 'mtry colsampleBynode',
  maxFeaturesPerTree: 'colsample colsampleBytree',
  maxDepth: 'depth',
  maxSamples: 'subsample',
  maxLeafNodes: 'numLeaves',
  minImpurityDecrease: 'minGain minInfoGain',
  loss: 'objective',
  target: 'label',
  features: 'include',
  ignore: 'exclude drop',
  dropMissingTarget: 'dropNa',
  sampleWeight: 'weights',
  weights: 'sampleWeight',
  folds: 'cv k kFolds nSplits',
  scoring: 'metric',
  timeOrdered: 'timeSeries',
  testSize: 'testFraction testRatio',
  grid: 'paramGrid paramDistributions',
  iterations: 'nIter candidates trials',
  repeats: 'nRepeats',
  top: 'k',
  dropShare: 'step dropFraction',
  delimiter: 'sep separator',
  skipLines: 'skipRows',
  missing: 'naValues na',
  dateOrder: 'dayFirst',
  sheet: 'sheetName',
  out: 'output',
  proba: 'probabilities',
};

/** Words that are spelt nearly alike within a long name, and yet turn its meaning around. */
const OPPOSITES =
  'min/max train/test keep/drop show/hide include/exclude increase/decrease input/output header/footer col/row l1/l2';
const NEGATION = /^(?:no|non|not|un|in|de|dis)$/;

/** What `alpha` means depends on the other options: the quantile of a loss that has one, or `ccpAlpha` outside boosting. */
export function listForeignNames(options: { readonly [name: string]: unknown }): ForeignNames {
  const earlier = (options.warmStart as { options?: typeof options } | undefined)?.options;
  const { algorithm = earlier?.algorithm, loss = earlier?.loss } = options;
  // The options have not been checked yet, so either name may be anything.
  const objective = Object.keys(OBJECTIVES).includes(loss as Loss) ? objectiveOf(loss as Loss) : undefined;
  if (objective?.parameters?.quantile) return { ...FOREIGN_NAMES, quantile: 'alpha' };
  const isBoosted = listAlgorithms((each) => hasCapability(each, 'boosting')).includes(algorithm as Algorithm);
  return objective || isBoosted ? FOREIGN_NAMES : { ...FOREIGN_NAMES, ccpAlpha: 'alpha' };
}

/** Whether a value meant for `typed` would do the opposite under `name`. */
function areOpposite(typed: string, name: string): boolean {
  const [left, right] = [simplify(typed), simplify(name)];
  if (left.endsWith(right) && NEGATION.test(left.slice(0, -right.length))) return true;
  return OPPOSITES.split(' ').some((pair) => {
    const [leftWords, rightWords] = [left, right].map((each) => pair.split('/').filter((word) => each.includes(word)));
    return leftWords.length === 1 && rightWords.length === 1 && leftWords[0] !== rightWords[0];
  });
}

/** The one of `names` that an unknown option most likely stands for. */
export function suggestOption(name: string, names: readonly string[], aliases: ForeignNames): string | undefined {
  const meanings = new Map(names.map((ours) => [ours, ours]));
  for (const ours of names) {
    for (const foreign of aliases[ours]?.split(' ') ?? []) if (!meanings.has(foreign)) meanings.set(foreign, ours);
  }
  const nearest = suggest(name, meanings.keys());
  const meaning = nearest && meanings.get(nearest);
  return meaning && !areOpposite(name, nearest) && !areOpposite(name, meaning) ? meaning : undefined;
}
