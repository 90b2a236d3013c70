/** A model's curves step at no more times than this. */
const MOST_TIMES = 2000;

/** Keeps evenly spaced steps, and always the last. */
export function thinSteps(steps: ArrayLike<number>): number[] {
  const stride = Math.ceil(steps.length / MOST_TIMES);
  const kept: number[] = [];
  for (let index = steps.length - 1; index >= 0; index -= stride) kept.push(steps[index]);
  return kept.reverse();
}
