// Where the sides of a split have equal rows, the way of an unseen category must not follow the targets.

import { mean } from 'd3-array';
import { fitSync } from 'treefit';
import { expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import { makeProblem, text } from '../oracles/problems';

test.each([
  { algorithm: 'cart' },
  { algorithm: 'random-forest', bootstrap: false, nEstimators: 2 },
  { algorithm: 'gradient-boosting', nEstimators: 3, minSamplesLeaf: 1 },
])('it follows the last category, whether that is high or low: %o', (options) => {
  for (const rows of [2, 12, 100]) {
    for (const sign of [1, -1]) {
      const kind = range(rows).map((row) => (row % 2 ? 'ant' : 'zebra'));
      const target = kind.map((name) => (name === 'zebra' ? sign : -sign) / 2);
      const model = fitSync({ kind }, { target, task: 'regression', ...options });
      const [ant, unseen, zebra] = model.predict({ kind: ['ant', 'moth', 'zebra'] });
      expect(ant).not.toBe(zebra);
      expect(unseen).toBe(zebra);
    }
  }
});

test('a forest on categories that are noise predicts the mean', () => {
  const kinds = range(5).map(() => text(100));
  const [train, fresh] = [1, 2].map((seed) => makeProblem({ rows: 8000, kinds, label: () => 0, seed }).columns);
  const target = range(8000).map((row) => Math.sin(row * row));
  const model = fitSync(train, { target, nEstimators: 30 });
  expect(Math.abs(mean(model.predict(fresh)) - mean(target))).toBeLessThan(0.02);
});
