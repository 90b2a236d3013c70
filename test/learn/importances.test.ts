import { fitSync } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { mean, sum } from '../oracles/impurity';
import { ALGORITHMS, constant, continuous, makeProblem, optionsFor, text, withMissing } from '../oracles/problems';
import { listNodes } from '../oracles/router';

function naiveImportances(tree, features) {
  const total = ({ weight, impurity }) => weight * impurity;
  const decreases = features.map((feature) => {
    const splits = listNodes(tree).filter((node) => node.feature === feature);
    return sum(splits, (node) => total(node) - sum(node.children, total));
  });
  return decreases.map((decrease) => decrease / sum(decreases));
}

const cases = ALGORITHMS.flatMap((algorithm) => ['gini', 'entropy', 'squared-error'].map((name) => [algorithm, name]));

test.each(cases)(
  '%s, %s: importances are the normalised decrease, with its spread over trees',
  (algorithm, criterion) => {
    const kinds = [continuous, text(5), withMissing(continuous, 0.2), continuous, constant];
    const problem = makeProblem({ rows: 400, kinds, criterion, weights: 'fractional' });
    const size = algorithm === 'cart' ? {} : { nEstimators: 8 };
    const { trees, importances } = fitSync(problem.columns, optionsFor(problem, { algorithm, ...size }));
    const features = importances.map(({ feature }) => feature);
    const perTree = trees.map((tree) => naiveImportances(tree, features));

    expect(features.toSorted()).toEqual(Object.keys(problem.columns));
    expect(importances).toEqual(importances.toSorted((first, second) => second.importance - first.importance));
    expect(importances.at(-1)).toEqual({ feature: 'x4', importance: 0, std: 0 });
    for (const [position, { feature, importance, std }] of importances.entries()) {
      const shares = perTree.map((values) => values[position]);
      const reported = trees.map((tree) => tree.importances.find((entry) => entry.feature === feature).importance);
      assertClose(reported, shares, `${feature} in each tree`);
      assertClose(importance, mean(shares), feature);
      assertClose(std, Math.sqrt(mean(shares, (share) => (share - importance) ** 2)), `spread of ${feature}`);
    }
  },
);

test('trees without a split do not dilute the importances', () => {
  const { trees, importances } = fitSync({ x: [1, 2, 3] }, { target: [...'aab'] });
  expect(trees.some(({ leafCount }) => leafCount === 1)).toBe(true);
  assertClose(importances[0].importance, 1, 'importance');
});
