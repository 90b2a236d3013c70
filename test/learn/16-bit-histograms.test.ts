import { fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { checkTree } from '../oracles/check-tree';
import {
  continuous,
  makeProblem,
  mapColumns,
  mostlyZero,
  optionsFor,
  skewed,
  whole,
  withMissing,
} from '../oracles/problems';
import { listNodes } from '../oracles/router';

// Gini with whole weights counts in 16 bits. Halving every weight changes no split, but takes the sums in float64.

const kinds = [continuous, whole(2), withMissing(skewed, 0.2), mostlyZero, whole(40), continuous];
const rare = (classes) => (random) => (random() < 0.99 ? 0 : 1 + whole(classes - 1)(random));

const splitsOf = (columns, options) =>
  listNodes(fitSync(columns, options).trees[0]).map(({ feature, threshold, samples }) => [feature, threshold, samples]);

describe.each(['random-forest', 'extra-trees'])('%s', (algorithm) => {
  const options = { algorithm, nEstimators: 1, bootstrap: false, maxFeatures: 3 };
  // A least decrease rules out the row-major copy and two-class subtrees, which draw in other ways.
  const counted = { ...options, minImpurityDecrease: 1e-300 };

  test.each([
    { rows: 3000, classes: 2 },
    { rows: 3000, classes: 3 },
    { rows: 3000, classes: 8 },
    { rows: 3000, classes: 61 },
    { rows: 32_767, classes: 2, label: rare(2) },
    { rows: 32_767, classes: 5, label: rare(5) },
    { rows: 32_768, classes: 2 },
    { rows: 70_000, classes: 3 },
  ])('counts give the tree that floats do: $rows rows, $classes classes', (shape) => {
    const problem = makeProblem({ kinds, ...shape });
    const halved = { ...problem, weights: problem.weights.map(() => 0.5) };
    const narrow = splitsOf(problem.columns, optionsFor(problem, counted));
    expect(narrow.length).toBeGreaterThan(500);
    expect(narrow.join('\n') === splitsOf(problem.columns, optionsFor(halved, counted)).join('\n')).toBe(true);
  });

  test('float32 cells go where their thresholds send them, even between neighbouring values', () => {
    const neighbours = (random) => (random() < 0.5 ? 1 : -1) * (1 + whole(6)(random) * 2 ** -23);
    const problem = makeProblem({ rows: 2000, kinds: [neighbours, skewed, withMissing(continuous, 0.3)], classes: 3 });
    const narrow = mapColumns(problem.columns, (column) => Float32Array.from(column, (value) => value ?? Number.NaN));
    const model = fitSync(narrow, optionsFor(problem, options));
    const columns = mapColumns(narrow, (column) => Array.from(column, (value) => (Number.isNaN(value) ? null : value)));
    checkTree(model.trees[0], { ...problem, columns }, {}, { search: 'random' });
  });
});

test('a row that is drawn more often than 16 bits can count keeps its weight', () => {
  const problem = makeProblem({ rows: 3, kinds: [continuous], classes: 3 });
  const [tree] = fitSync(problem.columns, optionsFor(problem, { nEstimators: 1, maxSamples: 240_000 })).trees;
  const leaves = listNodes(tree).filter((node) => !node.children?.length);
  expect(leaves.reduce((total, leaf) => total + leaf.weight, 0)).toBe(240_000);
  expect(leaves.reduce((most, leaf) => Math.max(most, leaf.weight), 0)).toBeGreaterThan(79_000);
});
