// The options that a fitted model needs. They stand apart so that `treefit/predict` holds no others.

import { MODEL_LIMITS } from '../model-limits.js';
import type { Criterion, Loss, Task } from '../settings.js';
import { BOOLEAN, oneOf, orNull, wholeNumber } from './rules.js';

export const CRITERION_TASKS: Readonly<Record<Criterion, Task>> = {
  gini: 'classification',
  entropy: 'classification',
  error: 'classification',
  'gain-ratio': 'classification',
  'squared-error': 'regression',
  'absolute-error': 'regression',
  poisson: 'regression',
};

export const LOSS_TASKS: Readonly<Record<Loss, Task>> = {
  'log-loss': 'classification',
  'squared-error': 'regression',
  'absolute-error': 'regression',
  huber: 'regression',
  quantile: 'regression',
  poisson: 'regression',
};

/** The settings by which trees are read and their answers are combined. */
export const PREDICTION_OPTIONS = {
  algorithm: {
    rule: oneOf('random-forest', 'extra-trees', 'gradient-boosting', 'isolation-forest', 'cart', 'id3', 'c4.5'),
  },
  task: { rule: oneOf('classification', 'regression', 'anomaly-detection') },
  criterion: { rule: orNull(oneOf(...Object.keys(CRITERION_TASKS))) },
  loss: { rule: orNull(oneOf(...Object.keys(LOSS_TASKS))) },
  nEstimators: { rule: wholeNumber(1, MODEL_LIMITS.trees) },
  voting: { rule: oneOf('soft', 'hard') },
  unknownCategory: { rule: oneOf('missing', 'error') },
  keepTargets: { rule: BOOLEAN },
};

export const RUN_OPTIONS = {
  threads: { rule: wholeNumber(1, MODEL_LIMITS.threads) },
  signal: { rule: { allowed: 'an AbortSignal', accepts: (value: unknown) => value instanceof AbortSignal } },
};
