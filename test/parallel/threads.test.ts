import { fit, fitSync } from 'treefit';
import { expect, test } from 'vitest';
import { assertSameBytes } from '../oracles/assertions';
import { continuous, makeProblem, optionsFor, repeat, text, whole, withMissing } from '../oracles/problems';

// Small jobs run inline, so these are all large enough to reach the pool.
const NUMBERS = [continuous, withMissing(continuous, 0.1), whole(9), ...repeat(5, continuous)];
const MIXED = [text(12), withMissing(text(60), 0.1), ...NUMBERS];
const regression = { criterion: 'squared-error', weights: 'fractional' };
const forest = { rows: 20_000, kinds: MIXED };
const large = { rows: 70_000, kinds: NUMBERS };

test.each([
  ['a forest', { ...forest, classes: 3 }, { nEstimators: 20 }],
  ['a weighted regression forest', { ...forest, ...regression }, { nEstimators: 11, maxFeatures: 3 }],
  ['extra trees', forest, { algorithm: 'extra-trees', nEstimators: 20 }],
  ['a forest of fewer trees than threads', large, { nEstimators: 2 }],
  ['one large tree', large, { algorithm: 'cart' }],
  ['one large tree that draws columns', { ...large, ...regression }, { algorithm: 'cart', maxFeatures: 3 }],
  ['one large tree with categories', { ...large, kinds: MIXED, classes: 4 }, { algorithm: 'cart' }],
  ['one large tree grown best leaf first', large, { algorithm: 'cart', maxLeafNodes: 300 }],
])('%s has the same bytes from fitSync and on 1, 2 and 5 threads', async (_, shape, settings) => {
  const problem = makeProblem(shape);
  const options = optionsFor(problem, settings);
  const expected = fitSync(problem.columns, options);
  for (const threads of [1, 2, 5]) {
    const model = await fit(problem.columns, { ...options, threads });
    assertSameBytes(model, expected);
    expect(model.oob).toEqual(expected.oob);
  }
});
