// Sorted subtrees, two-class subtrees, and the row-major copy that extra trees read.

import { fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { checkTree } from '../oracles/check-tree';
import { countDraws } from '../oracles/draws';
import { mean, range } from '../oracles/impurity';
import {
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

const negative = (random) => -3 * random();
const MIXES = {
  numbers: [continuous, whole(2), whole(7), mostlyZero, constant, negative],
  gaps: [withMissing(continuous, 0.3), withMissing(whole(3), 0.5), withMissing(constant, 0.5)],
  categories: [text(2), withMissing(text(4), 0.2), text(9), whole(4)],
};
const growOne = (problem, options) =>
  fitSync(problem.columns, optionsFor(problem, { nEstimators: 1, bootstrap: false, ...options })).trees[0];

describe.each(Object.entries(MIXES))('%s', (_, kinds) => {
  test.each([3, 40, 700])('a regression tree of %i rows takes the best splits', (rows) => {
    const problem = makeProblem({ rows, kinds, criterion: 'squared-error' });
    checkTree(growOne(problem, {}), problem, {}, { budget: 1500 });
    const limits = { maxDepth: 6, minSamplesSplit: 5 };
    checkTree(growOne(problem, limits), problem, limits, { budget: 1500 });
  });

  test.each([
    ...[2, 9, 32, 33, 400].map((rows) => ({ rows, classes: 2, kinds })),
    // The best subset of nine categories is not promised among more classes.
    { rows: 400, classes: 5, kinds: kinds.toSpliced(2, 1) },
  ])('a forest takes the best splits of $rows rows of $classes classes, and of its draws', (shape) => {
    const problem = makeProblem({ ...shape, label: (random, row) => (row < 2 ? row : whole(shape.classes)(random)) });
    const limits = { maxDepth: 6, minSamplesSplit: 5 };
    for (const maxFeatures of [1, 2, 'all']) {
      const checks = { search: maxFeatures === 'all' ? 'all' : 'own', budget: 1500 };
      checkTree(growOne(problem, { maxFeatures, ...limits }), problem, limits, checks);
      const model = fitSync(problem.columns, optionsFor(problem, { nEstimators: 1, maxFeatures }));
      const draws = countDraws(model, problem.targets, 0);
      checkTree(model.trees[0], { ...problem, weights: range(shape.rows).map((row) => draws.get(row)) }, {}, checks);
    }
  });

  test.each(['gini', 'squared-error'])('an extra tree under %s grows until nothing can be parted', (criterion) => {
    const problem = makeProblem({ rows: 600, kinds: [...kinds, withMissing(text(31), 0.1)], classes: 4, criterion });
    for (const maxFeatures of [1, 2, 'all'])
      checkTree(growOne(problem, { algorithm: 'extra-trees', maxFeatures }), problem, {}, { search: 'random' });
  });
});

describe('a two-class subtree', () => {
  const featureShare = (problem, options, feature) => {
    const { trees } = fitSync(problem.columns, optionsFor(problem, { nEstimators: 1000, maxDepth: 1, ...options }));
    return mean(trees, ({ root }) => Number(root.feature === feature));
  };
  const label = (_, row) => row % 2;

  test('draws again for each constant feature, however many there are', () => {
    const kinds = [label, ...repeat(3, continuous), ...repeat(80, constant)];
    const problem = makeProblem({ rows: 30, kinds, label });
    // A share of 1,000 draws has a standard error of at most 0.016.
    expect(Math.abs(featureShare(problem, { maxFeatures: 2 }, 'x0') - 2 / 4)).toBeLessThan(0.06);
    checkTree(growOne(problem, { maxFeatures: 1 }), problem, {}, { search: 'own' });
  });

  test('discounts many categories as the general search does', () => {
    const kinds = [(_, row) => `c${row % 34}`, (random, row) => label(random, row) + random() * 2, continuous];
    const problem = makeProblem({ rows: 40, kinds, label: (random, row) => (random() < 0.8 ? row % 2 : 0) });
    const options = { maxFeatures: 2, deriveFeatures: false, categorical: ['x0'], maxSamples: 32 };
    // A least decrease rules the subtrees out.
    const general = featureShare(problem, { ...options, minImpurityDecrease: 1e-300 }, 'x0');
    expect(general).toBeGreaterThan(0.1);
    expect(Math.abs(featureShare(problem, options, 'x0') - general)).toBeLessThan(0.06);
  });
});

describe.each(['gini', 'squared-error'])('extra trees under %s', (criterion) => {
  const stumps = (problem, options) =>
    fitSync(
      problem.columns,
      optionsFor(problem, { algorithm: 'extra-trees', nEstimators: 1000, maxDepth: 1, maxFeatures: 'all', ...options }),
    ).trees.map(({ root }) => root);
  // A share of 1,000 draws has a standard error of at most 0.016.
  const expectShare = (roots, matches, share) =>
    expect(Math.abs(mean(roots, (root) => Number(matches(root))) - share)).toBeLessThan(0.06);
  const alternating = (_, row) => row % 2;

  test('take the best of their tests, which for features of two values is the best split', () => {
    const kinds = [...range(6).map(() => whole(2)), text(2), text(2)];
    const problem = makeProblem({ rows: 200, kinds, classes: 3, criterion });
    const options = { algorithm: 'extra-trees', maxFeatures: 'all', maxDepth: 1 };
    for (const seed of range(5)) {
      const { root } = growOne(problem, { ...options, seed });
      expect(root.feature).toBe(growOne(problem, { maxFeatures: 'all', maxDepth: 1 }).root.feature);
    }
  });

  test.each([1, 2, 'all'])('choose among equal columns with equal odds, drawing %s', (maxFeatures) => {
    const problem = makeProblem({ rows: 40, kinds: range(5).map(() => alternating), label: alternating, criterion });
    const roots = stumps(problem, { maxFeatures });
    for (const position of range(5)) expectShare(roots, ({ feature }) => feature === `x${position}`, 0.2);
  });

  test('part three categories in each way equally often', () => {
    const problem = makeProblem({ rows: 30, kinds: [(_, row) => 'abc'[row % 3]], label: alternating, criterion });
    for (const category of 'abc')
      expectShare(stumps(problem, {}), ({ categories }) => categories[0] === category, 1 / 3);
  });

  test('toss a coin for each of many categories, and score the outcome', () => {
    const kinds = [(_, row) => `c${row % 32}`, alternating];
    const problem = makeProblem({ rows: 128, kinds, label: (_, row) => Number(row % 32 < 16), criterion });
    // The second column gains nothing, so it wins only half of the ties, where the coins split both halves alike.
    expectShare(stumps(problem, {}), ({ feature }) => feature === 'x1', 0.07);
  });

  test.each([
    ['far from zero', (_, row) => 1e12 + row / 3],
    ['far below zero, a few steps of float64 apart', (_, row) => -1 - row * 2 ** -51],
    ['far from zero and from its first', (_, row) => (row === 0 ? 3e12 : 1e12 + row / 3)],
  ])('cut a column whose values lie close together %s', (_, kind) => {
    const problem = makeProblem({
      rows: 200,
      kinds: [kind, continuous],
      label: (_, row) => Number(row < 100),
      criterion,
    });
    const trees = range(5).map((seed) => growOne(problem, { algorithm: 'extra-trees', maxFeatures: 'all', seed }));
    for (const tree of trees) checkTree(tree, problem, {}, { search: 'random' });
    // By the second column alone, a tree would need about 100 leaves.
    expect(mean(trees, ({ leafCount }) => leafCount)).toBeLessThan(25);
  });

  test.each([
    ['times in milliseconds', (row) => 1.8e12 + row, (random) => 1.7e12 + Math.floor(random() * 3e10)],
    ['two times a second apart', (row) => 1.8e12 + (row < 60 ? 1 : 1001), (random) => 1.7e12 + random() * 3e10],
    ['numbers too small for float32', (row) => (row + 1) * 1e-60, (random) => 1 + random()],
  ])('cut within a small cluster of %s', (_, inCluster, elsewhere) => {
    const problem = makeProblem({
      rows: 4000,
      kinds: [(random, row) => (row < 120 ? inCluster(row) : elsewhere(random)), continuous],
      label: (_, row) => Number(row < 60),
      criterion,
    });
    const options = { algorithm: 'extra-trees', maxFeatures: 'all', deriveFeatures: false };
    const trees = range(5).map((seed) => growOne(problem, { ...options, seed }));
    // By the second column alone, a tree would need about 60 leaves for the cluster.
    expect(mean(trees, ({ leafCount }) => leafCount)).toBeLessThan(25);
  });

  test('part two values that are next to each other', () => {
    const kinds = [(_, row) => (row === 0 ? 1 - 2 ** -53 : row)];
    const problem = makeProblem({ rows: 100, kinds, label: alternating, criterion });
    checkTree(growOne(problem, { algorithm: 'extra-trees' }), problem, {}, { search: 'random' });
  });
});
