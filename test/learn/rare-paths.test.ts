import { fitSync, load } from 'treefit';
import { describe, expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import {
  ALGORITHMS,
  CLASS_CRITERIA,
  continuous,
  makeProblem,
  optionsFor,
  repeat,
  toRecords,
} from '../oracles/problems';
import { firstLargest, naiveOutput, routeRows } from '../oracles/router';

describe.each(ALGORITHMS)('%s with maxLeafNodes', (algorithm) => {
  test.each(CLASS_CRITERIA)('a split that is not taken up leaves a sound leaf (%s)', (criterion) => {
    const problem = makeProblem({ rows: 500, kinds: repeat(3, continuous), criterion, classes: 40 });
    const forest = algorithm !== 'cart' && { nEstimators: 1, voting: 'hard' };
    const model = fitSync(problem.columns, optionsFor(problem, { algorithm, maxLeafNodes: 5, ...forest }));
    const expected = toRecords(problem.columns).map((record) => firstLargest(naiveOutput(model.trees, record)));
    expect(load(model.toBytes()).predict(problem.columns)).toEqual(expected);
  });
});

test('a tie in error keeps its split where Gini finds no subset within the leaf limit', () => {
  const options = { algorithm: 'cart', criterion: 'error', minSamplesLeaf: 2, features: ['x'] } as const;
  const model = fitSync({ x: [...'prrq'] }, { ...options, target: [...'aaab'] });
  expect(load(model.toBytes()).trees[0].root.children.map(({ samples }) => samples)).toEqual([2, 2]);
});

describe('weights that differ vastly', () => {
  const poisson = { algorithm: 'cart', criterion: 'poisson' } as const;

  test('a Poisson impurity stays finite', () => {
    const model = fitSync({ x: [1, 1] }, { ...poisson, target: [0, 1], sampleWeight: [1, 1e-310] });
    expect(load(model.toBytes()).trees[0].root.impurity).toBeLessThan(1e-300);
  });

  test('a Poisson mean stays above zero', () => {
    const model = fitSync({ x: [1, 1] }, { ...poisson, target: [3, 0], sampleWeight: [1e-20, 1] });
    expect(model.predict({ x: [1] })[0] / 3e-20).toBeCloseTo(1, 12);
  });

  test('a category that weighs next to nothing is routed as it was in training', () => {
    const x = range(30).map((row) => (row < 5 ? 'light' : row < 10 ? 'few' : 'many'));
    const sampleWeight = x.map((category) => (category === 'light' ? 1e-300 : 1e99));
    for (const sign of [1, -1]) {
      const target = x.map((category) => (category === 'few' ? sign : 0));
      const [tree] = fitSync({ x }, { algorithm: 'cart', task: 'regression', target, sampleWeight }).trees;
      for (const { node, rows } of routeRows(tree, { x }, range(30))) expect(rows).toHaveLength(node.samples);
    }
  });
});
