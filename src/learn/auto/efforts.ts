// What `algorithm: 'auto'` tries at each effort. Work is counted in rounds and never timed, so results are reproducible.

import type { Settings } from '../../core/settings.js';
import type { Feature } from '../../data/schema.js';
import type { DerivationPlan } from '../derive/plan.js';

export type Effort = NonNullable<Settings['effort']>;

/** One boosted model of the blend. */
export interface Member {
  readonly settings: Partial<Settings>;
  /**
   * A deep tree finds interactions by itself and overfits subsets of many categories, so it gets statistics of every
   * pair of columns in place of those subsets. A shallow tree gets the subsets, and only pairs of large columns.
   */
  readonly isDeep: boolean;
}

export interface EffortPlan {
  readonly members: readonly Member[];
  /** Trials are quick fits that stop early on held-out rows. They give each member's rounds and weight. */
  readonly trialRate: number;
  readonly mostTrialRounds: number;
  readonly patience: number;
  /** Small data is tried on several folds, until this many rows have been held out. */
  readonly heldOutRows: number;
  /** The rate at which every tree enters the blend. A member of half the weight learns at twice this rate. */
  readonly rate: number;
  /** The most rounds of all members together. A model that would need more learns at a higher rate instead. */
  readonly mostRounds: number;
  /** A member's weight is a multiple of one over this. */
  readonly weightSteps: number;
  readonly derivation: Pick<DerivationPlan, 'combinedColumns' | 'mostWords'>;
}

const deep = (maxLeafNodes: number, minSamplesLeaf: number, maxFeatures: number, randomCuts: number): Member => ({
  settings: { maxLeafNodes, minSamplesLeaf, maxFeatures, randomCuts },
  isDeep: true,
});

const shallow = (maxDepth: number): Member => ({
  settings: { maxDepth, maxLeafNodes: 2 ** maxDepth, minSamplesLeaf: 2, maxFeatures: 0.6, randomCuts: 1 },
  isDeep: false,
});

/** Random cuts make the trees differ enough, so every round takes all the rows. */
export const COMMON_SETTINGS = { l2Regularization: 3 };

export const EFFORTS: Readonly<Record<Effort, EffortPlan>> = {
  fast: {
    members: [deep(32, 5, 0.8, 1)],
    trialRate: 0.25,
    mostTrialRounds: 120,
    patience: 8,
    heldOutRows: 400,
    rate: 0.1,
    mostRounds: 250,
    weightSteps: 1,
    derivation: { combinedColumns: 4, mostWords: 200 },
  },
  standard: {
    members: [deep(112, 4, 0.8, 1), shallow(4)],
    trialRate: 0.15,
    mostTrialRounds: 350,
    patience: 20,
    heldOutRows: 2000,
    rate: 0.06,
    mostRounds: 650,
    weightSteps: 5,
    derivation: { combinedColumns: 8, mostWords: 400 },
  },
  best: {
    members: [deep(400, 2, 0.6, 1), deep(112, 4, 0.8, 1), deep(32, 10, 0.3, 3), shallow(4), shallow(2)],
    trialRate: 0.08,
    mostTrialRounds: 800,
    patience: 40,
    heldOutRows: 5000,
    rate: 0.012,
    mostRounds: 4000,
    weightSteps: 10,
    derivation: { combinedColumns: 8, mostWords: 1500 },
  },
};

/** No more categories than this have a bin each. */
const MOST_RAW_CATEGORIES = 255;
/** Above this many categories, a column gives statistics. */
const FEW_CATEGORIES = 32;

export function planAutoDerivation({ derivation }: EffortPlan, plain: DerivationPlan): DerivationPlan {
  if (!plain.hasCalendar) return { ...plain, mostWords: derivation.mostWords };
  return { ...plain, ...derivation, mostRawCategories: MOST_RAW_CATEGORIES };
}

export function isOfferedTo({ isDeep }: Member, feature: Feature, columns: readonly Feature[]): boolean {
  const isLarge = ({ categories }: Feature): boolean => (categories?.length ?? 0) > FEW_CATEGORIES;
  const { derivation } = feature;
  if (!derivation) return true;
  if (isDeep) return !isLarge(feature);
  return derivation.sources.length === 1 || derivation.sources.every((source) => isLarge(columns[source]));
}
