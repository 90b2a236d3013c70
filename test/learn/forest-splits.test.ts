import { fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { checkTree } from '../oracles/check-tree';
import { mean, range } from '../oracles/impurity';
import {
  CRITERIA,
  constant,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  repeat,
  text,
  whole,
  withMissing,
} from '../oracles/problems';
import { routeRows } from '../oracles/router';

const kinds = [withMissing(continuous, 0.1), whole(5), withMissing(text(5), 0.1), mostlyZero, continuous, constant];

function checkForest(shape, options, search) {
  const problem = makeProblem({ rows: 400, kinds, classes: 3, ...shape });
  const model = fitSync(problem.columns, optionsFor(problem, { nEstimators: 2, bootstrap: false, ...options }));
  expect(model.trees).toHaveLength(2);
  for (const tree of model.trees) checkTree(tree, problem, options, { search });
}

describe.each(CRITERIA)('%s', (criterion) => {
  // The best subset is not promised for medians.
  const shape = { criterion, ...(criterion === 'absolute-error' && { kinds: kinds.toSpliced(2, 1) }) };
  // Poisson refuses a side of zeros, which would give a drawn column or cut a reason to fail.
  const positive = criterion === 'poisson' && { label: (random) => 1 + whole(9)(random) };

  describe.each(['none', 'fractional'])('weights %s', (weights) => {
    test('a forest that sees every column takes the best split', () => {
      checkForest({ ...shape, weights }, { maxFeatures: 'all', maxDepth: 12 }, 'all');
    });
    test('a forest that draws columns takes the best split of the column it chose', () => {
      checkForest({ ...shape, ...positive, weights }, { maxFeatures: 2, maxDepth: 20 }, 'own');
    });
    test('extra trees cut inside the node and grow until nothing can be parted', () => {
      checkForest({ criterion, ...positive, weights }, { algorithm: 'extra-trees', maxFeatures: 2 }, 'random');
    });
  });

  test.each([
    { maxDepth: 4 },
    { minSamplesSplit: 30 },
    { minSamplesLeaf: 11 },
    { minWeightFractionLeaf: 0.0317 },
    { maxLeafNodes: 9 },
    { minImpurityDecrease: 0.00313 },
  ])('extra trees obey %o', (limit) => {
    checkForest({ criterion, ...positive, weights: 'fractional' }, { algorithm: 'extra-trees', ...limit }, 'random');
  });
});

test.each([
  ['random-forest', 'own'],
  ['extra-trees', 'random'],
])('%s stays right on data large enough for local blocks', (algorithm, search) => {
  const problem = makeProblem({ rows: 70_000, kinds: [...kinds, ...repeat(3, continuous)] });
  const [tree] = fitSync(problem.columns, optionsFor(problem, { algorithm, nEstimators: 1, bootstrap: false })).trees;
  expect(checkTree(tree, problem, {}, { search, budget: 3000 }).length).toBeGreaterThan(5000);
});

test('a bootstrapped tree is the best tree for its draw counts', () => {
  // With a target of its own for each row, a full tree has one leaf per drawn row, whose weight is the count.
  const label = (_, row) => (row * 7919) % 3001;
  const problem = makeProblem({
    rows: 3001,
    kinds: [continuous, whole(9), continuous],
    criterion: 'squared-error',
    label,
  });
  const [tree] = fitSync(problem.columns, optionsFor(problem, { nEstimators: 1 })).trees;
  const weights = new Array(3001).fill(0);
  for (const { node, children } of routeRows(tree, problem.columns, [])) {
    if (children.length === 0) weights[problem.targets.indexOf(Math.round(node.value))] = node.weight;
  }
  expect(Math.max(...weights)).toBeGreaterThan(2);
  checkTree(tree, { ...problem, weights });
});

describe('random draws', () => {
  const stumps = (problem, options) =>
    fitSync(problem.columns, optionsFor(problem, { nEstimators: 1000, maxDepth: 1, ...options })).trees.map(
      ({ root }) => root,
    );
  // A share of 1,000 draws has a standard error of at most 0.016.
  const expectShare = (roots, matches, share) =>
    expect(Math.abs(mean(roots, (root) => Number(matches(root))) - share)).toBeLessThan(0.06);

  test.each([30, 2000])('extra trees cut uniformly in value, not in rank (%i rows)', (rows) => {
    const problem = makeProblem({ rows, kinds: [(_, row) => (row / (rows - 1)) ** 6], label: whole(2) });
    const roots = stumps(problem, { algorithm: 'extra-trees' });
    for (const share of [0.1, 0.3, 0.5, 0.7, 0.9]) expectShare(roots, ({ threshold }) => threshold < share, share);
  });

  test('extra trees send missing values to either side', () => {
    const problem = makeProblem({ rows: 200, kinds: [withMissing(continuous, 0.3)] });
    expectShare(stumps(problem, { algorithm: 'extra-trees' }), ({ missingChild }) => missingChild === 0, 0.5);
  });

  test.each([1, 'all'])('equal columns are chosen equally often with maxFeatures %s', (maxFeatures) => {
    const problem = makeProblem({ rows: 100, kinds: repeat(4, (_, row) => row) });
    const roots = stumps(problem, { maxFeatures });
    for (const position of range(4)) expectShare(roots, ({ feature }) => feature === `x${position}`, 0.25);
  });

  test.each([
    [1, 1],
    [7, 7],
    ['log2', 4],
    ['sqrt', 5],
    [0.5, 15],
    ['all', 30],
  ])('maxFeatures %s draws %i of 30 columns', (maxFeatures, count) => {
    const label = (_, row, { x9 }) => Number(x9[row] > 0.5);
    const roots = stumps(makeProblem({ rows: 60, kinds: repeat(30, continuous), label }), { maxFeatures });
    expectShare(roots, ({ feature }) => feature === 'x9', count / 30);
  });
});
