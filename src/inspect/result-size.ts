// A result of arrays within arrays lives on the JavaScript heap, and running out of that ends the process.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';

/** An array costs as much as this many numbers. */
const ARRAY_COST = 7;

/** How many items fit in a result, where each has `listCount` lists of outputs, and points at `sharedCount` more. */
function mostItems(listCount: number, outputCount: number, sharedCount: number): number {
  return Math.floor(LIMITS.resultBytes / 8 / (listCount * (outputCount + ARRAY_COST) + sharedCount + ARRAY_COST));
}

export function checkResultSize(
  count: number,
  items: string,
  listCount: number,
  outputCount: number,
  sharedCount = 0,
): void {
  const most = mostItems(listCount, outputCount, sharedCount);
  if (count <= most) return;
  const problem = `The result for ${count} ${items} would take more than ${LIMITS.resultBytes / 1e9} GB.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} Give at most ${most} at a time.`);
}
