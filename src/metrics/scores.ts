export function accuracy(actual: ArrayLike<unknown>, predicted: ArrayLike<unknown>): number {
  let correct = 0;
  for (let row = 0; row < actual.length; row++) if (actual[row] === predicted[row]) correct++;
  return correct / actual.length;
}

/** With a constant target, 1 for exact predictions and otherwise 0. */
export function r2(actual: ArrayLike<number>, predicted: ArrayLike<number>): number {
  let offset = 0;
  for (let row = 0; row < actual.length; row++) offset += actual[row] - actual[0];
  const mean = actual[0] + offset / actual.length;
  let residual = 0;
  let spread = 0;
  for (let row = 0; row < actual.length; row++) {
    residual += (actual[row] - predicted[row]) * (actual[row] - predicted[row]);
    spread += (actual[row] - mean) * (actual[row] - mean);
  }
  return spread > 0 ? Math.max(1 - residual / spread, -Number.MAX_VALUE) : Number(residual === 0);
}
