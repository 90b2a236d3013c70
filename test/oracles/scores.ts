import { mean, sum } from './impurity';

/** Accuracy, or R2 for regression. */
export function score(task, targets, predictions) {
  if (task === 'classification') return mean(targets, (target, row) => Number(target === predictions[row]));
  const center = mean(targets);
  const errors = sum(targets, (target, row) => (target - predictions[row]) ** 2);
  return 1 - errors / sum(targets, (target) => (target - center) ** 2);
}

/** Of a score on that many test rows: binomial for accuracy, and that of a variance of normal errors for R2. */
export function standardError(task, value, rows) {
  return task === 'classification' ? Math.sqrt((value * (1 - value)) / rows) : (1 - value) * Math.sqrt(2 / rows);
}
