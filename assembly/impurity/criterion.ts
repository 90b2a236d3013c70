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
