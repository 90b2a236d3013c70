// The options of any call that runs on the pool. They stand apart so that `treefit/predict` holds no others.

import { MODEL_LIMITS } from '../model-limits.js';
import { type OptionsOf, option } from './declare.js';
import { oneOf, wholeNumber } from './rules.js';

export interface Progress {
  readonly phase:
    | 'rank'
    | 'try'
    | 'grow'
    | 'out-of-bag'
    | 'cross-validate'
    | 'permute'
    | 'explain'
    | 'dependence'
    | 'quantiles'
    | 'predict'
    | 'select';
  /** How much of the phase is finished, out of `total`. */
  readonly done: number;
  readonly total: number;
}

export const RUN_OPTIONS = {
  /** How many threads to use. Default: every core. */
  threads: option<number>({ rule: wholeNumber(1, MODEL_LIMITS.threads) }),
  /** Stops the work. The promise then rejects with the signal's reason. */
  signal: option<AbortSignal>({
    rule: { allowed: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  }),
};

export const PREDICT_OPTIONS = {
  /** What a category not seen in training is. Default: as the model was fitted. */
  unknownCategory: option<'missing' | 'error'>({ rule: oneOf('missing', 'error') }),
};

export const PROGRESS_OPTIONS = {
  /** Called on the calling thread as the work advances. */
  onProgress: /* @__PURE__ */ option<(progress: Progress) => void>({
    rule: { allowed: 'a function', accepts: (value) => typeof value === 'function' },
  }),
};

/** Options of any call that runs on the pool. They never change its result. */
export interface RunOptions extends OptionsOf<typeof RUN_OPTIONS> {}

export interface PredictOptions extends OptionsOf<typeof PREDICT_OPTIONS> {}

export interface WatchOptions extends RunOptions, OptionsOf<typeof PROGRESS_OPTIONS> {}
