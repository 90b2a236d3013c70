import { fitSync } from 'treefit';
import { expect, test } from 'vitest';
import { checkTree } from '../oracles/check-tree';
import { range } from '../oracles/impurity';
import {
  CLASS_CRITERIA,
  continuous,
  makeProblem,
  mapColumns,
  optionsFor,
  text,
  whole,
  withMissing,
} from '../oracles/problems';
import { listNodes } from '../oracles/router';

// A table of 150 categories by 100 classes is too large for a node of 900 rows, and not for one of 14,400.
const COPIES = 16;

test.each(['gini', 'entropy'])('%s: categories are split from the rows as they are from a table', (criterion) => {
  for (const seed of range(4)) {
    const kinds = [withMissing(text(150), 0.05)];
    const problem = makeProblem({ rows: 900, kinds, criterion, classes: 100, weights: 'whole', seed });
    const splits = (copies) => {
      const repeat = (values) => values.flatMap((value) => new Array(copies).fill(value));
      const repeated = { ...problem, targets: repeat(problem.targets), weights: repeat(problem.weights) };
      const options = optionsFor(repeated, { algorithm: 'cart', maxDepth: 2 });
      return listNodes(fitSync(mapColumns(problem.columns, repeat), options).trees[0]).map((node) => [
        node.weight / copies,
        node.categories,
      ]);
    };
    expect(splits(1).length).toBe(7);
    expect(splits(1)).toEqual(splits(COPIES));
  }
});

test.each(CLASS_CRITERIA)('%s: every node has the statistics of its rows, and a sound split', (criterion) => {
  const kinds = [continuous, text(150), continuous];
  const problem = makeProblem({ rows: 600, kinds, criterion, classes: 120, weights: 'fractional' });
  const options = { algorithm: 'cart', minSamplesLeaf: 3 };
  checkTree(fitSync(problem.columns, optionsFor(problem, options)).trees[0], problem, options, { search: 'random' });
});

test('30,000 categories by 10,000 classes train, though two tables of them would fill the memory', () => {
  const rows = range(60_000);
  const data = { code: rows.map((row) => `c${row % 30_000}`), label: rows.map((row) => `k${row % 10_000}`) };
  const model = fitSync(data, { target: 'label', algorithm: 'cart', criterion: 'entropy', maxDepth: 1 });
  expect(model.trees[0].leafCount).toBe(2);
});

test('among many classes, a column of many categories wins the root if it tells them apart, and not if it is noise', () => {
  const rootFeature = (label) => {
    const problem = makeProblem({ rows: 4000, kinds: [text(1000), continuous], classes: 7, label });
    return fitSync(problem.columns, optionsFor(problem, { algorithm: 'cart', maxDepth: 1 })).trees[0].root.feature;
  };
  const blur = (share, label) => (random, row, columns) =>
    random() < share ? label(columns.x0[row], columns.x1[row]) : whole(7)(random);
  expect(rootFeature(blur(0.8, (category) => Number(category.slice(1)) % 7))).toBe('x0');
  expect(rootFeature(blur(0.4, (_, number) => Math.floor(number * 7)))).toBe('x1');
});
