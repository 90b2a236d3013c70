// What a model may have learned from held-out rows, beside its trees. Neither adjustment changes the trees' own scores.

/** Platt scaling: the probabilities are the softmax of `scale` times each class's logit, plus that class's shift. */
export interface Calibration {
  readonly scale: number;
  readonly shifts: readonly number[];
}

/** Conformal intervals: a new row's error is taken to be like the held-out rows', in units of its usual size. */
export interface Intervals {
  /** Ascending predictions, and the mean size of the error at each. */
  readonly predictions: readonly number[];
  readonly spreads: readonly number[];
  /** The quantiles of error over spread, at 1 / (n + 1), 2 / (n + 1) and so on. */
  readonly errors: readonly number[];
  /** No held-out target was negative, so no bound is. */
  readonly isNonNegative: boolean;
}

/** No calibrated class is further than this below the likeliest, so no probability is exactly 0 or 1. */
export const WIDEST_LOGIT_GAP = 20;
/** Spread over the classes before the logarithm of a forest's shares is taken, since a share is often 0. */
export const SHARE_SMOOTHING = 0.01;
