import type { Settings } from '../core/settings.js';
import type { KeptTargets } from './kept-targets.js';
import type { Forest } from './kind.js';

export interface OutOfBagScore {
  /** Accuracy, R2 or concordance, weighted by `sampleWeight`. Null if the out-of-bag rows cannot give a fair one. */
  readonly score: number | null;
  /** The share of training rows that were out of bag for at least one tree. */
  readonly coverage: number;
}

export const VALIDATION_SCORINGS = ['accuracy', 'r2', 'pinballLoss', 'ndcg', 'concordanceIndex'] as const;
export const VALIDATION_METHODS = ['out-of-bag', 'out-of-fold', 'held-out'] as const;

/** An estimate of the score on new rows, from rows that the trees which judged them did not learn from. */
export interface Validation {
  readonly scoring: (typeof VALIDATION_SCORINGS)[number];
  /** Higher is better, except for the pinball loss. */
  readonly score: number;
  /** The score of always guessing the commonest class, the mean or the quantile, or of giving all rows one rank. */
  readonly baseline: number;
  readonly method: (typeof VALIDATION_METHODS)[number];
}

/** Where a model came from. Only what repeats or continues the fit reads it. */
export interface Origin {
  /** The options of the fit. A later release may have added some, so they are unchecked until they are needed. */
  readonly settings: { readonly [Name in keyof Settings]?: unknown };
  /** Of the training data and the draw settings. It tells whether data that is given later is the same. */
  readonly trainingDigest: number;
  /** The column of `groups`, if the trees drew whole groups by one. */
  readonly groupColumn?: string;
  /** By which the training rows are recognised. Like the settings, they are unchecked until they are needed. */
  readonly sketches?: unknown;
}

/** All that a model file holds. */
export interface ModelState extends Forest {
  readonly notes: readonly string[];
  readonly oob: OutOfBagScore | null;
  readonly validation?: Validation | null;
  readonly origin: Origin | null;
  /** The user's own JSON. */
  readonly metadata?: unknown;
  /** The summary of the training data, unchecked until `readProfile` reads it. */
  readonly profile?: unknown;
  /** What a survival's curves are made from, unchecked until `readSurvivalCurves` reads it. */
  readonly survival?: unknown;
  /** Only under `keepTargets`. */
  readonly kept?: KeptTargets;
}
