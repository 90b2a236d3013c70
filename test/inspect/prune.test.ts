import { evaluate, fit, fitSync, load, prune, pruningPath } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { listFolds, takeRows } from '../oracles/folds';
import { range, sum } from '../oracles/impurity';
import { createPicker, EVERY_ALGORITHM, mixFit, SINGLE_TREES } from '../oracles/mixes';
import { continuous, makeProblem, text, toRecords } from '../oracles/problems';
import { firstLargest, listNodes } from '../oracles/router';
import { asLeaf, assertSameTree, assertTotals, branchesOf, countLeaves, cutWhere } from '../oracles/views';

const SEEDS = range(12);

function mixModel(seed, algorithm) {
  const pick = createPicker(seed);
  const { data, options } = mixFit(pick, algorithm, { rows: 100 });
  if (algorithm === 'c4.5') options.pruning = false;
  const [train, test] = [range(60), range(100).slice(60)].map((rows) => takeRows(data, rows));
  return { pick, train, test, options, model: fitSync(train, options) };
}

/** The pruned trees must be whole, valid, and right in every figure. */
function expectTrees(pruned, roots) {
  const { trees } = load(pruned.toBytes());
  expect(trees).toHaveLength(roots.length);
  for (const [index, tree] of trees.entries()) {
    assertSameTree(tree.root, roots[index]);
    assertTotals(tree);
  }
}

/** Each step rescans the tree for its weakest link, and cuts all that tie with it. */
function naivePath(whole) {
  const risk = (node) =>
    node.children.length > 0 ? sum(node.children, risk) : (node.weight / whole.weight) * node.impurity;
  const alphaOf = (node) =>
    node.children.length > 0 ? (risk(asLeaf(node)) - risk(node)) / (countLeaves(node) - 1) : Infinity;
  const steps = [];
  for (let root = whole; root.children.length > 0; ) {
    const alpha = Math.min(...listNodes({ root }).map(alphaOf));
    root = cutWhere(root, (node) => alphaOf(node) <= alpha + 1e-11);
    steps.push({ alpha, root, risk: risk(root) });
  }
  return steps;
}

/** Of the rows, each with the share of it that reaches the node. */
function lossOf(node, entries, { classes, options }) {
  if (node.children.length > 0) {
    return sum(node.children, (child) => lossOf(child, passOn(node, child, entries), { classes, options }));
  }
  const distance = ({ y }) =>
    classes.length > 0 ? Number(classes[firstLargest(node.value)] !== y) : Math.abs(node.value - y);
  return sum(
    entries,
    ([record, share]) => share * distance(record) ** (options.criterion === 'absolute-error' ? 1 : 2),
  );
}

const passOn = (node, child, entries) =>
  entries.flatMap(([record, share]) =>
    branchesOf(node, record).flatMap(([branch, part]) => (branch === child ? [[record, share * part]] : [])),
  );

const toEntries = (columns) => toRecords(columns).map((record) => [record, record.w]);

function naiveReduce(node, entries, model) {
  const children = node.children.map((child) => naiveReduce(child, passOn(node, child, entries), model));
  const [leaf, kept] = [asLeaf(node), { ...node, children }];
  return lossOf(leaf, entries, model) <= lossOf(kept, entries, model) * (1 + 1e-12) ? leaf : kept;
}

describe.each(EVERY_ALGORITHM)('%s', (algorithm) => {
  test('is pruned by cost and complexity as by rescanning', () => {
    for (const seed of SEEDS) {
      const { model, pick, train, options } = mixModel(seed, algorithm);
      const paths = model.trees.map(({ root }) => naivePath(root));
      const tree = pick(range(paths.length));
      const { alphas, impurities, leaves } = pruningPath(model, { tree });
      expect([alphas[0], leaves[0], leaves.at(-1)]).toEqual([0, model.trees[tree].leafCount, 1]);
      expect(alphas).toEqual(alphas.toSorted((left, right) => left - right));
      for (const { alpha, root, risk } of paths[tree]) {
        const step = alphas.findLastIndex((each) => each <= alpha + 1e-11);
        assertClose([alphas[step], impurities[step], leaves[step]], [alpha, risk, countLeaves(root)], `seed ${seed}`);
      }

      const ccpAlpha = pick(alphas) * 1.0001 + 1e-9;
      const pruned = prune(model, { ccpAlpha });
      expectTrees(
        pruned,
        paths.map((steps, index) => steps.findLast(({ alpha }) => alpha <= ccpAlpha)?.root ?? model.trees[index].root),
      );
      expect(fitSync(train, { ...options, ccpAlpha }).toJSON().trees).toEqual(pruned.toJSON().trees);
      expect([pruned.options.ccpAlpha, pruned.oob]).toEqual([ccpAlpha, null]);
    }
  });

  test('is pruned on a validation set as by recursion', () => {
    for (const seed of SEEDS) {
      const { model, test } = mixModel(seed, algorithm);
      expectTrees(
        prune(model, { validation: test, sampleWeight: 'w' }),
        model.trees.map(({ root }) => naiveReduce(root, toEntries(test), model)),
      );
    }
  });

  test('is cut at chosen nodes, and left as it was', () => {
    for (const seed of SEEDS) {
      const { model, pick } = mixModel(seed, algorithm);
      const before = load(model.toBytes());
      const tree = pick(range(model.trees.length));
      const nodes = range(3).map(() => pick(listNodes(model.trees[tree])));
      const pruned = prune(model, { nodes, tree });
      expectTrees(
        pruned,
        model.trees.map(({ root }) => cutWhere(root, (node) => nodes.includes(node))),
      );
      assertSameBytes(prune(model, { nodes: nodes.flatMap(({ id }) => id ?? []), tree }), pruned);
      assertSameBytes(model, before);
    }
  });
});

test.each(SINGLE_TREES)("`ccpAlpha: 'cv'` picks for %s what trying every candidate on every fold does", (algorithm) => {
  let prunedCount = 0;
  for (const seed of range(8)) {
    const { model, train, options } = mixModel(seed, algorithm);
    const alphas = [...new Set(pruningPath(model).alphas)];
    const candidates = alphas.map((alpha, step) => Math.sqrt(alpha) * Math.sqrt(alphas[step + 1] ?? 4 * alpha));
    const folds = listFolds(train, { ...options, seed }).map((fold) => ({
      grown: fitSync(takeRows(train, fold.train), { ...options, seed }),
      entries: toEntries(takeRows(train, fold.test)),
    }));
    const losses = candidates.map((ccpAlpha) =>
      sum(folds, ({ grown, entries }) => lossOf(prune(grown, { ccpAlpha }).trees[0].root, entries, grown)),
    );
    const ccpAlpha = candidates[losses.findLastIndex((loss) => loss <= Math.min(...losses) * (1 + 1e-11))];
    const chosen = fitSync(train, { ...options, seed, ccpAlpha: 'cv' });
    expect(chosen.options.ccpAlpha, `seed ${seed}`).toBe(ccpAlpha);
    expect(chosen.toJSON().trees).toEqual(prune(model, { ccpAlpha }).toJSON().trees);
    prunedCount += Number(ccpAlpha > 0);
  }
  expect(prunedCount).toBeGreaterThan(2);
});

test("`ccpAlpha: 'cv'` gives the same tree on any number of threads", async () => {
  const { columns, targets } = makeProblem({ rows: 32_000, kinds: [continuous, text(6), continuous, continuous] });
  const options = { target: targets, algorithm: 'cart', ccpAlpha: 'cv' };
  const expected = fitSync(columns, options);
  expect(expected.trees[0].leafCount).toBeLessThan(500);
  for (const threads of [2, 3]) assertSameBytes(await fit(columns, { ...options, threads }), expected);
});

test('a class that was weighted up is not pruned away', () => {
  const label = (random, row, { x0 }) => Number(random() < (x0[row] > 0.7 ? 0.25 : 0.01));
  const { columns, targets } = makeProblem({ rows: 4000, kinds: [continuous, continuous], label });
  const data = { ...columns, y: targets };
  const [train, validation] = [0, 1].map((half) =>
    takeRows(
      data,
      range(2000).map((row) => row * 2 + half),
    ),
  );
  for (const classWeight of ['balanced', { 1: 12 }]) {
    const options = { target: 'y', algorithm: 'cart', classWeight };
    for (const model of [
      prune(fitSync(train, options), { validation }),
      fitSync(train, { ...options, ccpAlpha: 'cv' }),
    ]) {
      expect(evaluate(model, validation).recall).toBeGreaterThan(0.8);
    }
  }
});

describe('refuses', () => {
  const data = { x: range(20), y: range(20).map((row) => 'abc'[row % 3]) };
  const model = fitSync(data, { target: 'y', nEstimators: 2 });
  const [first, second] = model.trees.map(({ root }) => root.children);

  test.each([
    [undefined, /Say how to prune/],
    [{ ccpAlpha: 0.1, nodes: [1] }, /`nodes` does not go with `ccpAlpha`/],
    [{ ccpAlpha: 0.1, tree: 1 }, /`tree` does not go with `ccpAlpha`/],
    [{ ccpAlpha: 'cv' }, /`ccpAlpha` must be a finite number/],
    [{ alpha: 1 }, /Unknown option "alpha"/],
    [{ nodes: [999] }, /has 999, but the ids .* are 0 to \d+/],
    [{ nodes: [1.5] }, /has 1.5/],
    [{ nodes: [1], tree: 2 }, /`tree` is 2, but the model has trees 0 to 1/],
    [{ nodes: second }, /not in tree 0 of this model/],
    [{ validation: { x: [1] } }, /"y"/],
  ])('case %#', (options, message) => expect(() => prune(model, options)).toThrow(message));

  test('the nodes of an earlier model, whose ids have changed', () => {
    expect(() => prune(prune(model, { nodes: [first[0]] }), { nodes: [first[1]] })).toThrow(/not in tree 0/);
  });
});
