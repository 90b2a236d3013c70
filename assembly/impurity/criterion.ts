import { logWithoutTables } from '../core/logarithm';

/** In the order of `CRITERIA` in src/kernel/exports.ts. */
export const enum Criterion {
  Gini,
  Entropy,
  Error,
  SquaredError,
  AbsoluteError,
  Poisson,
}

/** The half Poisson deviance of predicting `mean` for a target of `mean * (1 + excess)`, in units of `mean`. */
export function poissonDeviance(excess: f64): f64 {
  return excess <= -1 ? 1 : (1 + excess) * Math.log1p(excess) - excess;
}

/** The half Poisson deviance of predicting `mean` for a target of `mean + distance`. */
export function poissonLoss(mean: f64, distance: f64): f64 {
  if (mean <= 0) return 0;
  const excess = distance / mean;
  // A row that weighs next to nothing can lie so far above the mean that their ratio overflows.
  return excess < 1e100
    ? mean * poissonDeviance(excess)
    : distance * (logWithoutTables(distance) - logWithoutTables(mean) - 1);
}
