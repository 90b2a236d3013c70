/** A model's curves step at no more times than this. */
const MOST_TIMES = 2000;

/** Keeps evenly spaced steps, and always the last. */
export function thinSteps(steps: readonly number[]): number[] {
  const stride = Math.ceil(steps.length / MOST_TIMES);
  return steps.filter((_, index) => (steps.length - 1 - index) % stride === 0);
}
