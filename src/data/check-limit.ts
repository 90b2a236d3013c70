import { TreefitError } from '../core/errors.js';
import { MODEL_LIMITS } from '../core/model-limits.js';

const ADVICE = {
  rows: 'Use a sample of the rows.',
  features: 'Use fewer columns.',
  cells: 'Use a sample of the rows, or fewer columns.',
  classes: "If it is a quantity, set `task` to 'regression'.",
  categories: 'Leave the column out.',
};

export function checkLimit(kind: keyof typeof ADVICE, count: number, subject: string): void {
  if (count <= MODEL_LIMITS[kind]) return;
  throw new TreefitError('LIMIT_EXCEEDED', `${subject} has more than ${MODEL_LIMITS[kind]} ${kind}. ${ADVICE[kind]}`);
}
