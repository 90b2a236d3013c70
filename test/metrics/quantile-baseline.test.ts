import seedrandom from 'seedrandom';
import { evaluate, fitSync, gridSearch, load, pinballLoss, toHtmlReport } from 'treefit';
import { expect, test } from 'vitest';

const random = seedrandom('quantile baseline');
const draw = (count) =>
  Array.from({ length: count }, () => {
    const x = random();
    return { x, w: 1 + Math.floor(random() * 5), y: 5 * x + 10 * random() };
  });
const [train, heldOut] = [draw(1000), draw(201)];
const options = { target: 'y', features: ['x'], algorithm: 'gradient-boosting', loss: 'quantile', quantile: 0.9 };

test.each([undefined, 'w'])('a quantile is judged by pinball loss, beside the best constant (%s)', (sampleWeight) => {
  const actual = heldOut.map(({ y }) => y);
  const lossOf = (predicted) =>
    pinballLoss(actual, predicted, { quantile: 0.9, weights: sampleWeight && heldOut.map(({ w }) => w) });
  const best = Math.min(...actual.map((guess) => lossOf(actual.map(() => guess))));
  const model = fitSync(train, { ...options, sampleWeight, validation: heldOut });
  expect(load(model.toBytes()).validation).toEqual({
    scoring: 'pinballLoss',
    score: expect.closeTo(lossOf(model.predict(heldOut)), 9),
    baseline: expect.closeTo(best, 9),
    method: 'held-out',
  });
  expect(evaluate(model, heldOut, { sampleWeight }).baseline.pinballLoss).toBeCloseTo(best, 9);
});

test('a search among models of a quantile goes by their pinball loss', async () => {
  // By R2 the single round would win, since the model that learns nothing of the spread stays nearer the mean.
  const spread = train.map(({ x, y }) => ({ x, y: (y - 5 * x - 5) * x ** 4 }));
  const search = { ...options, folds: 2, maxDepth: 2, grid: { nEstimators: [1, 40] } };
  const { scoring, bestOptions } = await gridSearch(spread, search);
  expect([scoring, bestOptions]).toEqual(['pinballLoss', { nEstimators: 40 }]);
  expect((await gridSearch(spread, { ...search, scoring: 'r2' })).bestOptions).toEqual({ nEstimators: 1 });
});

test('a report ranks the features of a quantile by its pinball loss', async () => {
  expect(await toHtmlReport(fitSync(train, { ...options, nEstimators: 5 }), heldOut)).toContain('Pinball loss added');
});
