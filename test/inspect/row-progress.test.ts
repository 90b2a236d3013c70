import { calibrate, fitSync, predictInterval, predictSurvival } from 'treefit';
import { expect, test } from 'vitest';

const ROWS = 10_000;
const x = Float64Array.from({ length: ROWS }, (_, row) => (row * 37) % 101);
const data = { x, y: x.map((value, row) => 1 + value + (row % 7)), died: x.map((_, row) => Number(row % 3 > 0)) };
const train = (options) => fitSync(data, { target: 'y', features: ['x'], nEstimators: 2, ...options });

test.each([
  ['calibrate, of numbers', (watch) => calibrate(train({}), data, watch)],
  ['calibrate, of classes', (watch) => calibrate(train({ target: 'died', task: 'classification' }), data, watch)],
  ['predictInterval', async (watch) => predictInterval(await calibrate(train({}), data), data, watch)],
  ['predictSurvival', (watch) => predictSurvival(train({ event: 'died' }), data, { times: [9], ...watch })],
  [
    'predictSurvival, from kept targets',
    (watch) => predictSurvival(train({ event: 'died', keepTargets: true }), data, { times: [9], ...watch }),
  ],
])('%s reports the rows that it has predicted', async (_, call) => {
  const steps = [];
  await call({ onProgress: (step) => steps.push(step) });
  expect(steps.length).toBeGreaterThan(1);
  expect(steps.every(({ done }, place) => done > (steps[place - 1]?.done ?? 0))).toBe(true);
  expect(steps.at(-1)).toEqual({ phase: 'predict', done: ROWS, total: ROWS });
  await expect(call({ onProgress: () => expect.unreachable('enough') })).rejects.toThrow('enough');
});
