import { fail } from 'node:assert';

// These run for every node and row, where `expect` would take most of the time.

/** Numbers or arrays of numbers, to a tolerance times max(1, size). */
export function assertClose(actual, expected, label, tolerance = 1e-9) {
  if (typeof expected !== 'number') {
    if (actual.length !== expected.length) fail(`${label}: length ${actual.length}, expected ${expected.length}`);
    for (let index = 0; index < expected.length; index++) {
      assertClose(actual[index], expected[index], `${label}[${index}]`, tolerance);
    }
    return;
  }
  const isNear =
    Number.isFinite(expected) && Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
  if (typeof actual !== 'number' || !(actual === expected || isNear)) fail(`${label}: ${actual}, expected ${expected}`);
}

export function assertSameBytes(actual, expected) {
  const [first, second] = [actual.toBytes(), expected.toBytes()];
  if (Buffer.compare(first, second) !== 0) fail(`The models differ (${first.length} and ${second.length} bytes)`);
}

export const treefitError = (code) => ({ name: 'TreefitError', code });
