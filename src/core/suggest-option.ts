import { suggest } from './suggest.js';

/** By our name for an option, the others, with spaces between. */
export type ForeignNames = Readonly<Record<string, string>>;

/** What other libraries call our options, or users guess, where the spelling alone would not find them. */
export const FOREIGN_NAMES: ForeignNames = {
  seed: 'randomState',
  threads: 'nJobs jobs workers',
  nEstimators: 'nTrees numTrees',
  maxFeatures: 'mtry',
  maxDepth: 'depth',
  maxSamples: 'subsample',
  maxLeafNodes: 'numLeaves',
  minImpurityDecrease: 'minGain minInfoGain',
  ccpAlpha: 'alpha',
  loss: 'objective',
  target: 'label',
  ignore: 'exclude drop',
  sampleWeight: 'weights',
  weights: 'sampleWeight',
  folds: 'cv k kFolds nSplits',
  scoring: 'metric',
  timeOrdered: 'timeSeries',
  testSize: 'testFraction testRatio trainSize',
  grid: 'paramGrid paramDistributions',
  iterations: 'nIter candidates trials',
  repeats: 'nRepeats',
  top: 'k',
  dropShare: 'step dropFraction',
  delimiter: 'sep separator',
  decimal: 'thousands',
  skipLines: 'skipRows',
  missing: 'naValues na',
  dateOrder: 'dayFirst',
  sheet: 'sheetName',
  out: 'output',
  proba: 'probabilities',
};

/** The one of `names` that an unknown option most likely stands for. */
export function suggestOption(name: string, names: readonly string[], aliases: ForeignNames): string | undefined {
  const meanings = new Map(names.map((ours) => [ours, ours]));
  for (const ours of names) {
    for (const foreign of aliases[ours]?.split(' ') ?? []) if (!meanings.has(foreign)) meanings.set(foreign, ours);
  }
  const nearest = suggest(name, meanings.keys());
  return nearest && meanings.get(nearest);
}
