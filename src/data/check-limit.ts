import { TreefitError } from '../core/errors.js';
import type { LIMIT_ADVICE } from '../core/limit-advice.js';
import { MODEL_LIMITS } from '../core/model-limits.js';
import { hints } from '../core/node-hints.js';

export function checkLimit(kind: keyof typeof LIMIT_ADVICE, count: number, subject: string): void {
  if (count <= MODEL_LIMITS[kind]) return;
  const problem = `${subject} has more than ${MODEL_LIMITS[kind]} ${kind}.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} ${hints.limitAdvice?.[kind] ?? ''}`.trim());
}
