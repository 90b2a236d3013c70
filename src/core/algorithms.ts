// Every algorithm, with what it accepts and how it grows. Code asks these declarations, and never tests a name.

import type { Task } from './tasks.js';

/**
 * What an algorithm may be able to do. An option names the capabilities that it needs, and is refused by an algorithm
 * that lacks one. Each text completes that refusal's "It is for ...".
 */
export const CAPABILITIES = {
  /** It has many trees. */
  ensemble: 'forests',
  /** Every split has two children, and a row goes to only one of them. */
  binarySplits: 'CART and forests',
  /** The user may set how the gain of a split is judged. */
  adjustableGain: 'ID3, CART and forests',
  errorBasedPruning: 'C4.5',
  /** Each tree is a model by itself, and not a correction of the trees before it. */
  independentTrees: 'trees that are not boosted',
  boosting: 'gradient boosting',
  /** It learns a target. */
  supervision: 'models that learn a target',
  isolation: 'isolation forests',
  /** It tunes and blends several fits. */
  tuning: "`algorithm: 'auto'`",
} as const;
export type Capability = keyof typeof CAPABILITIES;

/** What a default can depend on, of the training rows. */
export interface RowCounts {
  readonly rowCount: number;
  /** Under an exposure, how many have a target of 0. */
  readonly zeroCount?: number;
}

export interface AlgorithmTraits {
  readonly tasks: readonly Task[];
  readonly capabilities: readonly Capability[];
  /** How a split's cut is found: the best of all, one at random, or the best among the edges of bins. */
  readonly cuts: 'exact' | 'random' | 'binned';
  /** A tie between splits goes to the earliest column, and not to the first that was drawn. */
  readonly tiesToEarliestColumn?: boolean;
  /** It follows Quinlan's C4.5 in what ID3 lacks: a least weight in branches, a price for cuts, and empty leaves. */
  readonly followsC45?: boolean;
  /** It has no bootstrap, and yet takes `maxSamples`. */
  readonly drawsWithoutReplacement?: boolean;
  /** The note that says why an executor's workers were not used. Unset if they can grow its trees. */
  readonly localNote?: string;
  /** If it chooses its settings by itself: the only ones that the user sets, and that its models record. */
  readonly givenSettings?: readonly string[];
  /** Its own defaults, by option, where they differ from the option's. */
  readonly defaults?: (data: RowCounts & { readonly task?: Task }) => Readonly<Record<string, unknown>>;
}

type Defaults = Required<AlgorithmTraits>['defaults'];

const SURVIVAL_LEAF_ROWS = 8;
/** Where nearly all targets are 0, a leaf is made large enough to expect this many that are not. */
const LEAF_CLAIMS = 20;

/** A leaf of one row has no rate of events or claims to speak of. */
const listTreeDefaults: Defaults = ({ task, rowCount, zeroCount = 0 }) => {
  const rows = task === 'survival' ? SURVIVAL_LEAF_ROWS : (LEAF_CLAIMS * zeroCount) / (rowCount - zeroCount);
  return rows > 0 ? { minSamplesLeaf: Math.ceil(Math.min(rows, rowCount / 10)) } : {};
};

const listForestDefaults: Defaults = (data) => ({
  ...listTreeDefaults(data),
  maxFeatures: data.task === 'classification' || data.task === 'survival' ? 'sqrt' : 'all',
});

export const ALGORITHMS = {
  'random-forest': {
    tasks: ['classification', 'regression', 'survival'],
    capabilities: ['supervision', 'ensemble', 'independentTrees', 'binarySplits', 'adjustableGain'],
    cuts: 'exact',
    defaults: (data) => ({ bootstrap: true, ...listForestDefaults(data) }),
  },
  'extra-trees': {
    tasks: ['classification', 'regression', 'survival'],
    capabilities: ['supervision', 'ensemble', 'independentTrees', 'binarySplits', 'adjustableGain'],
    cuts: 'random',
    defaults: listForestDefaults,
  },
  'gradient-boosting': {
    tasks: ['classification', 'regression', 'ranking', 'survival'],
    capabilities: ['supervision', 'ensemble', 'boosting', 'binarySplits', 'adjustableGain'],
    cuts: 'binned',
    drawsWithoutReplacement: true,
    // Leaves of 20 rows would leave a small table with no split at all.
    defaults: ({ rowCount }) => ({ maxLeafNodes: 31, minSamplesLeaf: Math.min(20, Math.ceil(rowCount / 3)) }),
  },
  auto: {
    tasks: ['classification', 'regression'],
    capabilities: ['supervision', 'ensemble', 'boosting', 'binarySplits', 'adjustableGain', 'tuning'],
    cuts: 'binned',
    drawsWithoutReplacement: true,
    givenSettings: [
      'algorithm',
      'effort',
      'task',
      'deriveFeatures',
      'monotonic',
      'classWeight',
      'unknownCategory',
      'seed',
    ],
  },
  'isolation-forest': {
    tasks: ['anomaly-detection'],
    capabilities: ['isolation', 'ensemble', 'independentTrees', 'binarySplits', 'adjustableGain'],
    cuts: 'random',
    drawsWithoutReplacement: true,
    localNote: 'The isolation forest ran locally, not on the workers: its trees grow sooner than data travels.',
    defaults: () => ({ maxSamples: 256 }),
  },
  cart: {
    tasks: ['classification', 'regression', 'survival'],
    capabilities: ['supervision', 'independentTrees', 'binarySplits', 'adjustableGain'],
    cuts: 'exact',
    tiesToEarliestColumn: true,
    defaults: listTreeDefaults,
  },
  id3: {
    tasks: ['classification'],
    capabilities: ['supervision', 'independentTrees', 'adjustableGain'],
    cuts: 'exact',
    defaults: () => ({ criterion: 'entropy' }),
  },
  'c4.5': {
    tasks: ['classification'],
    capabilities: ['supervision', 'independentTrees', 'errorBasedPruning'],
    cuts: 'exact',
    followsC45: true,
    defaults: () => ({ minSamplesLeaf: 2 }),
  },
} as const satisfies Record<string, AlgorithmTraits>;

export type Algorithm = keyof typeof ALGORITHMS;

/** The algorithms that can do no task but `T`. */
export type AlgorithmOnlyFor<T extends Task> = {
  [Name in Algorithm]: (typeof ALGORITHMS)[Name]['tasks'][number] extends T ? Name : never;
}[Algorithm];

export const DEFAULT_ALGORITHM = 'random-forest';

/** Settings, or options, in which an unset algorithm is the default one. */
interface WithAlgorithm {
  readonly algorithm?: Algorithm;
}

export function traitsOf({ algorithm = DEFAULT_ALGORITHM }: WithAlgorithm): AlgorithmTraits {
  return ALGORITHMS[algorithm];
}

export function hasCapability(options: WithAlgorithm, capability: Capability): boolean {
  return traitsOf(options).capabilities.includes(capability);
}

/** Whether its trees can each be grown on a bootstrap, and so leave rows out of bag. */
export function canBag(options: WithAlgorithm): boolean {
  return hasCapability(options, 'ensemble') && !traitsOf(options).drawsWithoutReplacement;
}

export function listAlgorithms(isWanted: (options: WithAlgorithm) => boolean = () => true): Algorithm[] {
  return (Object.keys(ALGORITHMS) as Algorithm[]).filter((algorithm) => isWanted({ algorithm }));
}
