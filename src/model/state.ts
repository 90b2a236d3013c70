import type { Settings } from '../core/settings.js';
import type { Schema } from '../data/schema.js';
import type { KeptTargets } from './kept-targets.js';
import type { Tree } from './tree/tree.js';

export interface OutOfBagScore {
  /** Accuracy or R2. Null when no row, or no row of some class, was out of bag. */
  readonly score: number | null;
  /** The share of training rows that were out of bag for at least one tree. */
  readonly coverage: number;
}

/** All that a model file holds. */
export interface ModelState {
  readonly schema: Schema;
  readonly settings: Settings;
  readonly notes: readonly string[];
  readonly oob: OutOfBagScore | null;
  /** Of the training data and the draw settings. It tells whether data that is given later is the same. */
  readonly trainingDigest: number;
  /** Only of an isolation forest. */
  readonly anomalyThreshold?: number;
  readonly trees: readonly Tree[];
  /** Only under `keepTargets`. */
  readonly kept?: KeptTargets;
}

/** What prediction needs of a model. */
export type Forest = Pick<ModelState, 'schema' | 'settings' | 'trees'>;

/** What decides how its trees are read. */
export type ModelKind = Pick<ModelState, 'schema' | 'settings'>;
