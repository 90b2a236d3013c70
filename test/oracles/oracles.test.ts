import { describe, expect, test } from 'vitest';
import { describeWithShared } from '../shared-files';
import { assertClose } from './assertions';
import { poseCase, referenceTree, unprunedCases } from './cart-cases';
import { checkTree } from './check-tree';
import { range } from './impurity';
import { CRITERIA, constant, continuous, makeProblem, mapColumns, whole, withMissing } from './problems';
import { naiveCuts, naiveSubsets, sweptCuts } from './splitter';

describe.each(CRITERIA)('the %s oracle', (criterion) => {
  const rows = range(60);

  test.each(['none', 'fractional', 'wild'])('sweeps to the cuts of the quadratic search, weights %s', (weights) => {
    const kinds = [continuous, withMissing(whole(6), 0.2), withMissing(continuous, 0.5), withMissing(constant, 0.5)];
    const problem = makeProblem({ rows: rows.length, kinds, criterion, classes: 3, weights });
    const limits = { leafSamples: 2, leafWeight: 2.5 };
    const places = (cuts) => cuts.map(({ low, missingChild }) => [low, missingChild]);
    const gains = (cuts) => cuts.map(({ gain }) => gain);
    for (const feature of Object.keys(problem.columns)) {
      const [swept, naive] = [sweptCuts, naiveCuts].map((search) => search(problem, rows, feature, limits));
      expect(naive.length).toBeGreaterThan(0);
      expect(places(swept)).toEqual(places(naive));
      assertClose(gains(swept), gains(naive), feature);
    }
  });

  test('finds every cut among the subsets', () => {
    const problem = makeProblem({ rows: rows.length, kinds: [withMissing(whole(4), 0.2)], criterion });
    const limits = { leafSamples: 1, leafWeight: 0 };
    const subsets = naiveSubsets(problem, rows, 'x0', limits);
    expect(subsets).toHaveLength(15);
    for (const cut of naiveCuts(problem, rows, 'x0', limits)) {
      expect(subsets.some(({ gain }) => Math.abs(gain - cut.gain) < 1e-9)).toBe(true);
    }
  });
});

describeWithShared('the tree checker', () => {
  test.each(unprunedCases().map((entry) => [entry.id, entry]))("accepts scikit-learn's %s", (_, entry) => {
    const { problem, options } = poseCase(entry);
    expect(checkTree(referenceTree(entry), problem, options)).toHaveLength(entry.nodes.length);
  });

  test('refuses wrong trees', () => {
    const entry = unprunedCases().find(({ id, params }) => id.startsWith('wine/') && params.max_depth === 2);
    const { problem, options } = poseCase(entry);
    const tree = referenceTree(entry);
    const withRoot = (change) => ({ ...tree, root: { ...tree.root, ...change } });
    const withColumns = (columns) => ({ ...problem, columns });
    const copies = Object.fromEntries(Object.entries(problem.columns).map(([name, column]) => [`${name} 2`, column]));
    const copiesFirst = withColumns({ ...copies, ...problem.columns });
    const reversed = withColumns(mapColumns(problem.columns, (column) => column.toReversed()));
    const withAnswer = withColumns({ ...problem.columns, answer: problem.targets });

    expect(() => checkTree(tree, withAnswer, options)).toThrow(/the best is/);
    expect(() => checkTree(tree, copiesFirst, options, { ties: true })).toThrow(/settles a tie/);
    expect(() => checkTree(tree, reversed, options)).toThrow(/value|impurity|weight/);
    expect(() => checkTree(tree, problem, { ...options, maxDepth: 3 })).toThrow(/stops/);
    expect(() => checkTree(tree, problem, { ...options, maxDepth: 1 })).toThrow(/should be a leaf/);
    expect(() => checkTree(withRoot({ threshold: tree.root.threshold + 1e-6 }), problem, options)).toThrow(/threshold/);
    expect(() => checkTree(withRoot({ missingChild: 1 - tree.root.missingChild }), problem, options)).toThrow(/larger/);
  });
});
