// The types that describe training data in the arena.

import type { FeatureCells, TrainingData, TrainingRows } from '../../data/schema.js';
import type { SparseCells } from '../../data/sparse-cells.js';
import type { Fold } from '../../folds/folds.js';
import type { Values } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.generated.js';

export interface Staged {
  readonly data: TrainingRows;
  readonly columns: Pointer;
  /** In place of `columns`, which is then 0. Only boosting takes it. */
  readonly sparse?: readonly SparseCells[];
  readonly targets: Pointer;
  /** Which row of the data each row of `columns` and `targets` is, or 0 if they are in the same order. */
  readonly order: Pointer;
  /** One for each feature, if they were asked for. */
  readonly digests: readonly number[];
  /** Set only for very large data that `growsOnCodes`. Some columns then have no table, until `keepFeatures` gives it back. */
  readonly outside?: Outside;
  readonly origin?: Origin;
}

/** Staged columns with their cells still at hand, from which a fold's features can be derived. */
export interface Source extends Staged {
  readonly data: TrainingData;
}

/** How data came to be staged, by which another machine stages the same: ranked afresh, or taken from `source`. */
export interface Origin {
  readonly layout: Layout;
  readonly source?: Staged;
  readonly fold?: Fold;
  /** The plan and the rules by which features were derived from the fold's training rows. */
  readonly derivation?: { readonly plan: object; readonly rules: object };
  readonly features?: readonly number[];
}

/** What an algorithm needs of staged data. Fits of one layout can share it. */
export interface Layout {
  /** Random cuts are drawn among values, so their columns are not ranked. */
  readonly needsValues: boolean;
  /** The kernels find a class as one run of rows, and a median by counting along them. */
  readonly isOrdered: boolean;
  /** No kernel looks a value up while the trees grow. */
  readonly growsOnCodes?: boolean;
  /** Boosting keeps bins beside the codes. */
  readonly isBinned?: boolean;
}

/** The tables of values that are kept outside the arena, and the cells that they were made from. */
export interface Outside {
  /** By feature. */
  readonly tables: ReadonlyMap<number, Values>;
  /** Of every feature, in the order of the data. */
  readonly columns: readonly FeatureCells[];
}
