// How a model's trees are read and combined. Prediction, SHAP values, ONNX and validation go by this description alone,
// and never by the options of a fit, so trees from any source can make a model.

import type { Label, Task } from '../core/settings.js';
import type { Schema } from '../data/schema.js';
import type { Calibration } from './adjustments.js';
import type { Tree } from './tree/tree.js';

export const COMBINATIONS = ['mean', 'sum', 'vote'] as const;
/** The links of a sum that predicts a number. */
export const NUMBER_LINKS = [
  'identity',
  'log',
  'fractional-logit',
  'inverse-softplus',
  'signed-root',
  'hinge',
] as const;
export const LINKS = [...NUMBER_LINKS, 'logit', 'softmax', 'one-vs-rest', 'path-length'] as const;
export const BRANCHINGS = ['binary', 'multiway', 'every-category'] as const;
export const IMPURITIES = ['gini', 'entropy', 'error', 'squared-error', 'absolute-error', 'poisson', 'gain'] as const;
export const STATISTICS = ['samples', 'weights', 'impurities'] as const;

/** The keys of a model's description, in the order in which they are saved. */
export const SCHEMA_KEYS = [
  'features',
  'target',
  'targets',
  'roles',
  'classes',
  'positive',
  'matrixNames',
  'isSparse',
  'firstIndex',
] as const;
export const OUTPUT_KEYS = [
  'task',
  'count',
  'combine',
  'link',
  'baseScores',
  'threshold',
  'calibration',
  'intervals',
] as const;
export const TREE_FORM_KEYS = ['branching', 'impurity', 'statistics'] as const;

/** The link function: the scale of the trees' scores. A prediction is its inverse. */
export type Link = (typeof LINKS)[number];
export type Statistic = (typeof STATISTICS)[number];

/** How the trees' answers become a prediction. */
export interface Output {
  readonly task: Task;
  /** The scores of one row. Under 'logit' two classes have one score, that of the second. Several targets have one each. */
  readonly count: number;
  /** Under 'sum', the trees take turns at the scores. Under 'vote', each gives all its weight to its likeliest class. */
  readonly combine: (typeof COMBINATIONS)[number];
  readonly link: Link;
  /** What each score of a sum starts from. Empty for a mean or a vote. */
  readonly baseScores: readonly number[];
  /** The anomaly score above which a row is an anomaly, or the probability from which it is of the positive class. */
  readonly threshold?: number;
  readonly calibration?: Calibration;
  /** Unchecked until `readIntervals` reads them. */
  readonly intervals?: unknown;
}

/** What the arrays of each tree mean. */
export interface TreeForm {
  /**
   * A binary split sends missing values to one child. The others give each listed category a child, and share missing
   * values among the children. An unlisted category is missing under 'multiway' (ID3), and under 'every-category'
   * (C4.5) has an empty leaf, which is not stored.
   */
  readonly branching: (typeof BRANCHINGS)[number];
  /** Under 'gain', a node's impurity is the gain of the splits below it, for each unit of weight. */
  readonly impurity: (typeof IMPURITIES)[number];
  /** The node statistics that are known. In memory, the others' arrays hold placeholders. */
  readonly statistics: readonly Statistic[];
}

/** All that decides how a model reads rows and trees. */
export interface ModelKind {
  readonly schema: Schema;
  readonly unknownCategory: 'missing' | 'error';
  readonly output: Output;
  readonly treeForm: TreeForm;
}

/** What prediction needs of a model. */
export interface Forest extends ModelKind {
  readonly trees: readonly Tree[];
}

/** Takes only the description from `kind`, so that the result is small enough to send to a worker. */
export function withTrees({ schema, unknownCategory, output, treeForm }: ModelKind, trees: readonly Tree[]): Forest {
  return { schema, unknownCategory, output, treeForm, trees };
}

/** Summed trees, as boosting grows them, hold numbers even when the model classifies. */
export function sumsTrees({ output }: ModelKind): boolean {
  return output.combine === 'sum';
}

export function treesPerRound(kind: ModelKind): number {
  return sumsTrees(kind) ? kind.output.count : 1;
}

/** Null where leaves hold numbers. */
export function leafClasses(kind: ModelKind): readonly Label[] | null {
  return sumsTrees(kind) || kind.schema.targets ? null : kind.schema.classes;
}

/** The targets that every leaf has a value for, if it is not a single number. Boosted trees are each of one. */
export function leafTargets(kind: ModelKind): readonly string[] | undefined {
  return sumsTrees(kind) ? undefined : kind.schema.targets;
}

/** Otherwise a split's value and impurity follow from its leaves. */
export function storesEveryValue({ treeForm: { impurity } }: ModelKind): boolean {
  return impurity === 'gain' || impurity === 'absolute-error';
}

/** Whether a row that lacks the tested value goes down every branch. */
export function sharesRows({ treeForm }: ModelKind): boolean {
  return treeForm.branching !== 'binary';
}

export function hasEmptyLeaves({ treeForm }: ModelKind): boolean {
  return treeForm.branching === 'every-category';
}

/** The name of the one number that a model predicts. The target of a survival is a time, which its risk is not. */
export function namePredicted({ schema, output }: ModelKind): string | null {
  return output.task === 'survival' ? 'risk' : schema.target;
}
