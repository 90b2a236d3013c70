import { fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { checkTree } from '../oracles/check-tree';
import { range, sum } from '../oracles/impurity';
import {
  CLASS_CRITERIA,
  CRITERIA,
  constant,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  repeat,
  rowNumber,
  skewed,
  text,
  WEIGHTS,
  whole,
  withMissing,
} from '../oracles/problems';

// The engine picks its method from a node's size and a column's values, so each shape here forces another one.

function checkCart(shape, options = {}, checks = {}) {
  const problem = makeProblem(shape);
  const [tree] = fitSync(problem.columns, optionsFor(problem, { algorithm: 'cart', ...options })).trees;
  checkTree(tree, problem, options, checks);
  return tree;
}

const MIXED = [continuous, whole(5), skewed, mostlyZero, whole(200)];
const GAPPY = [withMissing(continuous, 0.2), withMissing(whole(4), 0.3), withMissing(constant, 0.5), continuous];

describe.each(CRITERIA)('%s', (criterion) => {
  // The absolute-error oracle is quadratic, and zero-gain splits make full misclassification trees very deep.
  const rows = criterion === 'absolute-error' ? 400 : 1000;
  const depth = criterion === 'error' ? { maxDepth: 12 } : {};

  test('nodes of every small size', () => {
    for (const size of range(66).slice(4)) {
      const weights = Object.keys(WEIGHTS)[size % 2 === 0 ? 0 : 2];
      const kinds = [continuous, whole(3), withMissing(continuous, size > 10 ? 0.2 : 0)];
      const label = criterion === 'poisson' ? (random, row) => whole(4)(random) + Number(row === 0) : undefined;
      checkCart({ rows: size, kinds, criterion, classes: 2 + (size % 3), label, weights, seed: size });
    }
  });

  describe.each(Object.keys(WEIGHTS))('weights %s', (weights) => {
    test('mixed columns', () => checkCart({ rows, kinds: MIXED, criterion, weights }, depth));
    test('missing values', () => checkCart({ rows, kinds: GAPPY, criterion, classes: 3, weights }, depth));
  });

  test.each([2, 4])('ties go to the earliest column, missing right, then the lowest cut (%i targets)', (classes) => {
    const kinds = [whole(3), withMissing(whole(4), 0.2), whole(2), whole(60), whole(400)];
    for (const weights of ['none', 'whole']) {
      checkCart({ rows: 300, kinds, criterion, classes, label: whole(classes), weights }, depth, { ties: true });
    }
  });

  test('a column that repeats or mirrors an earlier one is never chosen', () => {
    const problem = makeProblem({ rows: 2000, kinds: [whole(1500)], criterion });
    const { x0 } = problem.columns;
    const columns = { x0, copy: x0, mirror: x0.map((value) => -value) };
    const model = fitSync(columns, optionsFor(problem, { algorithm: 'cart', maxDepth: 6 }));
    expect(model.importances.filter(({ importance }) => importance > 0).map(({ feature }) => feature)).toEqual(['x0']);
  });

  test.each([
    { maxDepth: 3 },
    { minSamplesSplit: 45 },
    { minSamplesSplit: 0.1037 },
    { minSamplesLeaf: 3 },
    { minSamplesLeaf: 70 },
    { minSamplesLeaf: 0.0213 },
    { minWeightFractionLeaf: 0.0317 },
    { maxLeafNodes: 17 },
    { minImpurityDecrease: 0.00313 },
    { maxLeafNodes: 12, maxDepth: 4, minSamplesLeaf: 9 },
  ])('stops by %o', (limit) => {
    const kinds = [withMissing(continuous, 0.1), whole(6), continuous];
    for (const weights of ['none', 'fractional']) {
      const tree = checkCart({ rows: 400, kinds, criterion, weights }, { ...depth, ...limit });
      expect(tree.leafCount).toBeGreaterThan(1);
    }
  });
});

describe.each(CLASS_CRITERIA)('%s with many classes', (criterion) => {
  test.each([3, 5, 7, 26, 130, 300])('%i', (classes) => {
    const weights = classes % 2 === 0 ? 'none' : 'fractional';
    const kinds = [continuous, whole(12), withMissing(continuous, 0.1)];
    checkCart({ rows: 1200, kinds, criterion, classes, weights }, { maxDepth: 14 }, { budget: 1000 });
  });
});

// Bounds on buckets prune least, and so err most easily, where gains are flat or the best cut is at an end.
describe('large nodes', () => {
  const kinds = [continuous, skewed, mostlyZero, withMissing(continuous, 0.1)];
  const check = (shape, options) => checkCart({ rows: 6000, kinds, ...shape }, { maxDepth: 3, ...options });
  const tasks = [
    ['gini', 2],
    ['gini', 6],
    ['entropy', 2],
    ['entropy', 4],
    ['error', 2],
    ['error', 3],
    ['squared-error', 2],
    ['poisson', 2],
  ];

  describe.each(tasks)('%s, %i targets', (criterion, classes) => {
    const task = { criterion, classes };
    test.each(['none', 'wild'])('pure noise, weights %s', (weights) =>
      check({ ...task, weights, label: whole(classes) }),
    );
    test('a leaf minimum that falls inside a bucket', () => {
      check({ ...task, label: whole(classes), seed: 1 }, { minSamplesLeaf: 333 });
    });
    test('flat gains', () => check({ ...task, kinds: [rowNumber], label: (_, row) => row % classes }));
    test('rare targets at the ends', () => {
      const label = (random, row) => (row < 3 || row > 5995 || random() < 0.002 ? 1 + (row % (classes - 1)) : 0);
      check({ ...task, kinds: [continuous, rowNumber], label });
    });
  });

  test.each(['noise', 'heavyTailed'])('%s regression targets', (target) => {
    check({ criterion: 'squared-error', target }, { maxDepth: 5 });
    check({ criterion: 'squared-error', target, weights: 'fractional' }, { minWeightFractionLeaf: 0.0113 });
    check({ criterion: 'absolute-error', target, rows: 1500 });
  });

  test('groups of targets far apart keep their small differences', () => {
    const label = (random, row, { x0 }) => (x0[row] < 0.5 ? 0 : 1e5) + random();
    check({ criterion: 'squared-error', rows: 1000, label }, { maxDepth: 8 });
  });
});

describe('widths of codes', () => {
  test.each([254, 255, 256, 257, 65_534, 65_535, 65_536, 65_537])('%i distinct values', (count) => {
    // The best cut parts the two highest values, whose codes would be the first to overflow.
    const rows = count + 20;
    const kind = (_, row) => (row < count ? row : null);
    const tree = checkCart({ rows, kinds: [kind], label: (_, row) => Number(row === count - 1) }, { maxDepth: 1 });
    expect(tree.root.threshold).toBe(count - 1.5);
  });
});

describe('data large enough that subtrees move to a local block', () => {
  const kinds = [
    continuous,
    withMissing(continuous, 0.05),
    whole(7),
    whole(3000),
    ...repeat(3, continuous),
    mostlyZero,
  ];
  test.each([
    { criterion: 'gini' },
    { criterion: 'entropy', classes: 5, weights: 'whole' },
    { criterion: 'squared-error', weights: 'fractional' },
  ])('%o', (task) => {
    const tree = checkCart({ rows: 70_000, kinds, ...task }, {}, { budget: 1500 });
    expect(tree.leafCount).toBeGreaterThan(3000);
  });
});

describe('categories', () => {
  // These are the cases in which the best subset is promised.
  const cases = [
    ...['gini', 'entropy', 'error', 'squared-error', 'poisson'].map((criterion) => [criterion, 2, 10]),
    ...CLASS_CRITERIA.map((criterion) => [criterion, 5, 7]),
  ];
  test.each(cases)('%s, %i classes, %i values and missing', (criterion, classes, values) => {
    const kinds = [withMissing(text(values), 0.1), text(4), continuous, text(2)];
    for (const weights of ['none', 'fractional']) {
      checkCart({ rows: 300, kinds, criterion, classes, weights }, { maxDepth: 10 });
    }
  });

  test.each(['gini', 'entropy'])('%s orders categories by a class that weighs next to nothing', (criterion) => {
    const problem = makeProblem({ rows: 600, kinds: [text(9)], criterion, target: 'heavyTailed' });
    const uneven = { ...problem, weights: problem.targets.map((label) => (label === 0 ? 1 : 1e-9)) };
    const [tree] = fitSync(uneven.columns, optionsFor(uneven, { algorithm: 'cart', maxDepth: 1 })).trees;
    checkTree(tree, uneven, { maxDepth: 1 });
  });

  // Too many to enumerate, but the best subset is the best cut of the categories' means.
  test.each(['gini', 'entropy', 'error', 'squared-error'])('%s, many values', (criterion) => {
    const sidesImpurity = (problem, column) => {
      const { root } = fitSync({ column }, optionsFor(problem, { algorithm: 'cart', maxDepth: 1 })).trees[0];
      return sum(root.children, (child) => child.impurity * child.weight);
    };
    const sizes = [
      [600, 50],
      [600, 200],
      [9000, 200],
      [9000, 3000],
    ];
    for (const [rows, values] of sizes) {
      for (const weights of ['none', 'fractional']) {
        const problem = makeProblem({ rows, kinds: [text(values)], criterion, weights });
        const sums = new Map();
        problem.columns.x0.forEach((value, row) => {
          const [weight, total] = sums.get(value) ?? [0, 0];
          sums.set(value, [weight + problem.weights[row], total + problem.weights[row] * problem.targets[row]]);
        });
        const means = problem.columns.x0.map((value) => sums.get(value)[1] / sums.get(value)[0]);
        expect(sidesImpurity(problem, problem.columns.x0)).toBeCloseTo(sidesImpurity(problem, means), 6);
      }
    }
  });
});
