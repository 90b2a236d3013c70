import type { AlgorithmOnlyFor } from '../algorithms.js';
import type { OptionsOf } from './declare.js';
import type { WatchOptions } from './run.js';
import type { OPTIONS } from './table.js';

/** Options that are spread into the table lose their comments in its declaration file, so `WatchOptions` adds them back. */
type OwnOptions = Omit<OptionsOf<typeof OPTIONS>, keyof WatchOptions>;

/** The options of `fit` for any algorithm, once checked. */
export interface CheckedOptions extends OwnOptions, WatchOptions {}

/** Names and meanings are scikit-learn's. An option given as `undefined` is unset. */
export interface FitOptions extends Omit<CheckedOptions, 'target'>, Required<Pick<CheckedOptions, 'target'>> {}

/** The same options, with `targets` in place of `target`. */
export type WithTargets<Options = FitOptions> = Omit<Options, 'target' | 'targets'> & {
  readonly target?: undefined;
  /** Several columns to predict: all numbers, or all labels with the same two classes. */
  readonly targets: readonly string[];
};

/** An isolation forest has no target. In a warm start, the model says what it is. */
export type IsolationOptions = Omit<FitOptions, 'target'> & { readonly target?: undefined } & (
    | { readonly algorithm: AlgorithmOnlyFor<'anomaly-detection'> }
    | { readonly warmStart: { readonly task: 'anomaly-detection' } }
  );
