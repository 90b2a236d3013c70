import { range, shuffler } from 'd3-array';
import alea from 'seedrandom/lib/alea.js';
import { afterEach, expect, test, vi } from 'vitest';
import { listIndexes } from '../../src/core/arrays';
import { finishSteps } from '../../src/core/steps';
import { inSlices } from '../../src/data/slices';
import { orderByValue } from '../../src/data/sort-rows';
import { sumWeights } from '../../src/data/weights';
import { createShuffle } from '../../src/folds/deal-rows';

const LENGTHS = [0, 1, 2, 3, 255, 256, 257, 5000];

afterEach(() => vi.restoreAllMocks());

test.each([
  [0, 65_536],
  [5, 2048],
])('where a slice takes %d ms, a step has at most %d rows', (milliseconds, most) => {
  let [now, rows] = [performance.now(), 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const work = (start, end) => {
    now += milliseconds;
    rows += end - start;
  };
  const steps = [];
  for (const _ of inSlices(200_000, work)) {
    steps.push(rows);
    rows = 0;
  }
  expect(Math.max(...steps)).toBeLessThanOrEqual(most);
  expect(Math.max(...steps)).toBeGreaterThan(most * 0.9);
  expect(steps.reduce((sum, count) => sum + count, rows)).toBe(200_000);
});

test.each(LENGTHS)('%d rows are sorted, shuffled and summed in slices as they are in one step', (length) => {
  const random = alea(String(length));
  const values = Float64Array.from({ length }, () => Math.floor(random() * 40) / 7);
  expect([...finishSteps(orderByValue(values))]).toEqual(range(length).sort((a, b) => values[a] - values[b]));
  expect(finishSteps(sumWeights(values))).toBe(values.reduce((sum, value) => sum + value, 0));

  const [shuffle, oracle] = [createShuffle({ seed: 3 }), shuffler(alea('3:rows'))];
  for (const rows of [listIndexes(length), listIndexes(length)]) {
    finishSteps(shuffle(rows));
    expect(rows).toEqual(oracle(listIndexes(length)));
  }
});
