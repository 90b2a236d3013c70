import { crossValidate, evaluate, fit, fitSync, gridSearch, load, permutationImportance, prune, toText } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, assertSameBytes, treefitError } from '../oracles/assertions';
import { checkBoostedTrees, naiveScores, softmax } from '../oracles/boosting';
import { mean, range } from '../oracles/impurity';
import {
  constant,
  continuous,
  holdOut,
  makeProblem,
  mostlyZero,
  optionsFor,
  repeat,
  skewed,
  text,
  toRecords,
  whole,
  withMissing,
} from '../oracles/problems';
import { routeRows } from '../oracles/router';

const MIXED = [
  continuous,
  withMissing(text(40), 0.1),
  withMissing(continuous, 0.3),
  mostlyZero,
  text(3),
  whole(2),
  constant,
];
const CRITERIA = { 'log-loss': 'gini', poisson: 'poisson' };

const pose = (loss, shape) => ({ ...makeProblem({ criterion: CRITERIA[loss] ?? 'squared-error', ...shape }), loss });
const boostOptions = (problem, options) =>
  optionsFor(problem, { algorithm: 'gradient-boosting', criterion: undefined, loss: problem.loss, ...options });
const boost = (problem, options) => fitSync(problem.columns, boostOptions(problem, options));
const sameTrees = (first, second) => expect(first.toJSON().trees).toEqual(second.toJSON().trees);

describe.each([
  ['squared-error', 0],
  ['poisson', 0],
  ['log-loss', 2],
  ['log-loss', 4],
])('%s with %i classes', (loss, classes) => {
  // The second shape has enough rows for its few-valued columns to be bundled, the third a bundle of its first and
  // last columns, and the fourth more than one group. The fifth has features that are screened, and the sixth rare flags
  // that deep nodes pass over.
  test.each([
    [300, [withMissing(whole(20), 0.2), whole(9), text(5)], 'fractional', { minSamplesLeaf: 5, l2Regularization: 2 }],
    [1500, [whole(2), whole(3), withMissing(whole(2), 0.1), text(3), whole(12)], 'none', { maxDepth: 3 }],
    [2600, [whole(5), whole(30), withMissing(whole(3), 0.1)], 'none', {}],
    [200, repeat(11, whole(6)), 'whole', { learningRate: 0.7, minSamplesLeaf: 8 }],
    [400, [...repeat(3, whole(40)), ...repeat(3, withMissing(whole(30), 0.2))], 'fractional', { l2Regularization: 1 }],
    [700, repeat(8, (random) => Number(random() < 0.12)), 'none', { maxLeafNodes: 14, minSamplesLeaf: 6 }],
  ])('takes the best cuts and Newton steps on %i rows', (rows, kinds, weights, options) => {
    const problem = pose(loss, { rows, kinds, classes, weights, seed: rows });
    const model = boost(problem, { nEstimators: 3, maxLeafNodes: 7, ...options });
    expect(model.trees[0].leafCount).toBeGreaterThan(4);
    checkBoostedTrees(problem, model);
  });

  test('predicts the sum of its trees, in batches, one by one, and after loading', () => {
    const [training, heldOut] = holdOut(pose(loss, { rows: 2300, kinds: MIXED, classes }), 2000);
    const model = boost({ ...training, loss }, { nEstimators: 12 });
    const records = toRecords(heldOut.columns);
    const { threshold, feature } = routeRows(model.trees[0], training.columns, []).find(
      ({ node }) => node.threshold,
    ).node;
    records.push(...[threshold, Infinity, -Infinity].map((value) => ({ ...records[0], [feature]: value, x1: 'new' })));
    const scores = naiveScores(model, records);
    for (const each of [model, load(model.toBytes()), load(JSON.stringify(model))])
      expect(each.predictRaw(records)).toEqual(scores);
    expect(records.map((record) => model.predictOne(record).prediction)).toEqual([...model.predict(records)]);
    if (classes > 0) assertClose(model.predictProba(records), scores.map(softmax), 'probabilities', 1e-14);
    else
      expect([...model.predict(records)]).toEqual(
        scores.map(([score]) => (loss === 'poisson' ? Math.exp(score) : score)),
      );
  });
});

test('the leaf that gains most is split first', () => {
  const problem = pose('squared-error', { rows: 2000, kinds: repeat(3, continuous) });
  const splitsOf = (leaves) =>
    routeRows(boost(problem, { nEstimators: 1, maxLeafNodes: leaves }).trees[0], problem.columns, []).filter(
      ({ children }) => children.length > 0,
    );
  const gainOf = ({ node }) =>
    node.weight * node.impurity -
    node.children[0].weight * node.children[0].impurity -
    node.children[1].weight * node.children[1].impurity;
  const all = splitsOf(100);
  const taken = new Set();
  for (const leaves of range(8).map((count) => count + 2)) {
    const open = all.filter(({ path }) => !taken.has(path) && (path === 'root' || taken.has(path.slice(0, -2))));
    taken.add(open.reduce((best, each) => (gainOf(each) > gainOf(best) ? each : best)).path);
    expect(new Set(splitsOf(leaves).map(({ path }) => path))).toEqual(taken);
  }
});

test('trees too large for the bit-sliced form, and histograms too large to keep, give the same sums', () => {
  const problem = pose('squared-error', { rows: 3000, kinds: repeat(24, continuous) });
  const options = { nEstimators: 1, minSamplesLeaf: 1, learningRate: 1 };
  const model = boost(problem, { ...options, maxLeafNodes: 3000 });
  const records = toRecords(problem.columns);
  expect(model.trees[0].leafCount).toBeGreaterThan(2900);
  expect(model.predictRaw(records)).toEqual(naiveScores(model, records));
  expect(evaluate(model, problem.columns, { target: problem.targets }).r2).toBeGreaterThan(0.9999);
});

test.each([
  ['squared-error', 0, { maxSamples: 0.6, maxFeatures: 0.5, maxFeaturesPerTree: 0.8 }],
  ['quantile', 0, { quantile: 0.2, monotonic: { x0: 1 } }],
  ['huber', 0, { validation: 0.2 }],
  ['log-loss', 3, {}],
  ['log-loss', 7, { classWeight: 'balanced' }],
])('%s with %i classes has the same bytes on any threads, and after a warm start', async (loss, classes, options) => {
  const problem = pose(loss, { rows: 20_000, kinds: [...MIXED, ...repeat(5, skewed)], classes, weights: 'fractional' });
  const all = boostOptions(problem, { nEstimators: 6, ...options });
  const model = fitSync(problem.columns, all);
  for (const threads of [2, 3, 5]) assertSameBytes(await fit(problem.columns, { ...all, threads }), model);
  const warmStart = load(fitSync(problem.columns, { ...all, nEstimators: 2 }).toBytes());
  assertSameBytes(await fit(problem.columns, { ...all, warmStart }), model);
});

test.each([
  [
    'in mirrors',
    6000,
    {
      randomCuts: 2,
      interactionConstraints: [
        ['x0', 'x1', 'x7'],
        ['x2', 'x3', 'x8'],
      ],
    },
  ],
  ['in mirrors, with nodes in doubt', 6000, { maxLeafNodes: 80, minSamplesLeaf: 2, learningRate: 1 }],
  ['step by step', 60_000, { maxSamples: 0.9, maxFeaturesPerTree: 0.8, nEstimators: 4 }],
])('threads that grow a tree %s give the bytes of one thread', async (_, rows, options) => {
  const problem = pose('squared-error', { rows, kinds: [...MIXED, ...repeat(5, skewed)] });
  // Weights this far apart make gradients that rounding hides.
  const sampleWeight = options.learningRate && problem.targets.map((_, row) => (row % 500 ? 1 : 1e9));
  const all = boostOptions(problem, { nEstimators: 20, sampleWeight, ...options });
  const model = fitSync(problem.columns, all);
  for (const threads of [2, 4]) assertSameBytes(await fit(problem.columns, { ...all, threads }), model);
});

describe('robust losses', () => {
  const [training, heldOut] = holdOut(
    pose('', { rows: 9000, kinds: repeat(2, continuous), target: 'heavyTailed' }),
    5000,
  );

  test.each([0.1, 0.5, 0.9])('the %d quantile has that share of new rows below it', (quantile) => {
    const predicted = boost({ ...training, loss: 'quantile' }, { quantile, maxLeafNodes: 6 }).predict(heldOut.columns);
    expect(mean(heldOut.targets, (target, row) => Number(target <= predicted[row]))).toBeCloseTo(quantile, 1);
  });

  test('a leaf of the quantile loss takes the weighted quantile of its rows', () => {
    const problem = pose('quantile', { rows: 500, kinds: [whole(8), whole(5)], weights: 'whole' });
    const [tree] = boost(problem, { nEstimators: 1, learningRate: 1, quantile: 0.75 }).trees;
    for (const { node, rows } of routeRows(tree, problem.columns, range(500)).filter(
      (each) => each.children.length === 0,
    )) {
      const sorted = rows
        .flatMap((row) => repeat(problem.weights[row], problem.targets[row]))
        .sort((left, right) => left - right);
      assertClose(node.value, sorted[Math.ceil(sorted.length * 0.75) - 1], 'leaf');
    }
  });

  test.each(['absolute-error', 'huber'])('%s is misled by outliers less than squared error is', (loss) => {
    const truth = toRecords(heldOut.columns).map(({ x0, x1 }) => Math.sin(4 * x0) + Math.sin(4 * x1 + 1));
    const errorOf = (each) =>
      evaluate(boost({ ...training, loss: each }, { maxLeafNodes: 6 }), heldOut.columns, { target: truth }).rmse;
    expect(errorOf(loss)).toBeLessThan(Math.min(0.45, errorOf('squared-error') / 3));
  });
});

test.each(['squared-error', 'huber', 'absolute-error', 'poisson'])(
  '%s does not depend on the scale of targets or weights',
  (loss) => {
    const problem = pose(loss, { rows: 600, kinds: repeat(2, continuous), weights: 'fractional' });
    const predict = (scale, weight) => {
      const scaled = {
        ...problem,
        targets: problem.targets.map((each) => each * scale),
        weights: problem.weights.map((each) => each * weight),
      };
      return Array.from(
        boost(scaled, { nEstimators: 3, maxLeafNodes: 4 }).predict(problem.columns),
        (each) => each / scale,
      );
    };
    for (const factor of [2 ** -200, 2 ** 200])
      assertClose(predict(factor, 1 / factor), predict(1, 1), 'predictions', 1e-4);
  },
);

test.each(['squared-error', 'quantile', 'poisson', 'log-loss'])('monotonic constraints hold under %s', (loss) => {
  const problem = pose(loss, { rows: 3000, kinds: [withMissing(continuous, 0.1), continuous, text(4)] });
  const falls = (monotonic) => {
    const model = boost(problem, { nEstimators: 30, monotonic });
    return toRecords(problem.columns)
      .slice(0, 30)
      .filter((record) =>
        [
          ['x0', 1],
          ['x1', -1],
        ].some(([name, sign]) => {
          const scores = model.predictRaw(range(101).map((step) => ({ ...record, [name]: step / 100 }))).flat();
          return scores.some((score, step) => step > 0 && (score - scores[step - 1]) * sign < 0);
        }),
      ).length;
  };
  expect([falls({ x0: 1, x1: -1 }), falls(null)]).toEqual([0, 30]);
});

describe('early stopping', () => {
  const [training, heldOut] = holdOut(pose('log-loss', { rows: 1500, kinds: MIXED }), 1000);
  const [data, validation] = [training, heldOut].map(({ columns, targets }) => ({ ...columns, y: targets }));
  const options = { target: 'y', algorithm: 'gradient-boosting', learningRate: 0.3 };

  test('keeps the rounds up to the least loss on the validation data', () => {
    const model = fitSync(data, { ...options, validation, earlyStopping: 5 });
    const kept = model.options.nEstimators;
    const prefixes = range(kept + 5).map((round) => fitSync(data, { ...options, nEstimators: round + 1 }));
    const losses = prefixes.map((each) => evaluate(each, validation).logLoss);
    expect(losses.indexOf(Math.min(...losses)) + 1).toBe(kept);
    sameTrees(model, prefixes[kept - 1]);
    expect(model.notes.join()).toContain(`kept ${kept} of up to 100 rounds`);
  });

  test('holds a share of the rows out of training', () => {
    const model = fitSync(data, { ...options, earlyStopping: true });
    expect(model.trees[0].root.samples).toBe(900);
    expect(model.trees.length).toBeLessThan(50);
  });
});

test('a warm start keeps no round that is worse on validation, nor a note that has ceased to hold', () => {
  const x = range(200);
  const options = { target: 'y', algorithm: 'gradient-boosting' };
  const [data, opposite] = [x, x.toReversed()].map((y) => ({ x, y: y.map((each) => each + 0.5) }));
  const stopped = fitSync(data, { ...options, validation: opposite });
  const resume = (validation) => fitSync(data, { ...options, validation, nEstimators: 5, warmStart: stopped });
  sameTrees(load(resume(opposite).toBytes()), stopped);
  expect(resume(opposite).notes).toEqual(['Early stopping kept 1 of up to 5 rounds.']);
  expect([resume(data).trees.length, resume(data).notes]).toEqual([5, []]);
});

describe.each(['squared-error', 'huber', 'absolute-error'])('%s', (loss) => {
  const options = { algorithm: 'gradient-boosting', loss };
  const x = range(201);
  const steps = x.map((each) => Math.floor(each / 67.1));
  const predictEnds = (target, more) => [...fitSync({ x }, { ...options, target, ...more }).predict({ x: [0, 200] })];

  test('fits a constant of any size, and a step on a large offset', () => {
    expect(predictEnds(repeat(201, 1e90))).toEqual([1e90, 1e90]);
    const ends = predictEnds(steps.map((each) => each + 1e9)).map((each) => each - 1e9);
    assertClose(ends, [0, 2], 'ends', 1e-3);
  });

  test('resumes on targets of a far smaller scale', () => {
    const warmStart = fitSync({ x }, { ...options, target: repeat(201, 1e60), nEstimators: 1 });
    assertClose(predictEnds(steps, { warmStart, learningRate: 0.5, nEstimators: 2 }), [5e59, 5e59], 'ends', 1e-5);
  });

  if (loss !== 'squared-error') {
    test.each([3e38, 1e100])('learns beside an outlier of %d', (outlier) => {
      assertClose(predictEnds(steps.with(100, outlier)), [0, 2], 'ends', 1e-3);
    });
  }

  test.each([1, -1])('parts missing from known values under a direction of %i', (direction) => {
    const data = { x: [5, 5, null, null] };
    const model = fitSync(data, { ...options, target: [0.5, 0.5, 2, 2], monotonic: { x: direction } });
    assertClose([...model.predict(data)], [0.5, 0.5, 2, 2], 'predictions', 1e-3);
  });
});

test.each([1, 3])('a rare class in a few of 70 categories of %i rows is not taken for chance', (size) => {
  const x = range(70 * size).map((row) => `v${row % 70}`);
  const target = x.map((each) => (['v30', 'v31', 'v63'].includes(each) ? 'rare' : 'common'));
  const model = fitSync(
    { x },
    { target, algorithm: 'gradient-boosting', minSamplesLeaf: 1, categorical: ['x'], deriveFeatures: false },
  );
  expect(load(model.toBytes()).predict({ x })).toEqual(target);
});

test('the default leaf shrinks on a small table', () => {
  const sizeFor = (rows) =>
    fitSync({ x: range(rows) }, { target: range(rows), algorithm: 'gradient-boosting', loss: 'huber' }).options
      .minSamplesLeaf;
  expect([2, 14, 100, 500].map(sizeFor)).toEqual([1, 5, 20, 20]);
});

test('sampling draws about the share of rows and exactly the count of features asked for', () => {
  const problem = pose('squared-error', { rows: 4000, kinds: repeat(10, continuous), target: 'noise' });
  const { trees } = boost(problem, { nEstimators: 10, maxSamples: 0.25, maxFeaturesPerTree: 3 });
  expect(mean(trees, ({ root }) => root.samples / 4000)).toBeCloseTo(0.25, 1);
  const used = trees.map(({ importances }) =>
    importances.filter(({ importance }) => importance > 0).map(({ feature }) => feature),
  );
  expect(used.map(({ length }) => length)).toEqual(repeat(10, 3));
  expect(new Set(used.flat()).size).toBeGreaterThan(6);
});

test('a feature has no more bins than allowed, and categories past them go the way of missing values', () => {
  const problem = pose('squared-error', { rows: 5000, kinds: [skewed, text(600)] });
  const nodes = boost(problem, { nEstimators: 20, maxBins: 16, minSamplesLeaf: 2 }).trees.flatMap((tree) =>
    routeRows(tree, problem.columns, []),
  );
  expect(new Set(nodes.flatMap(({ node }) => node.threshold ?? [])).size).toBeLessThanOrEqual(15);
  expect(new Set(nodes.flatMap(({ node }) => node.categories ?? [])).size).toBe(16);
});

test.each([
  [
    [1700000000000, 1700000001000],
    ['a', 'b'],
  ],
  [
    [1, 1 + 2 ** -52],
    ['a', 'b'],
  ],
  [
    [1.2e308, 1.6e308],
    ['a', 'b'],
  ],
  [
    [5, 5, null, null],
    ['a', 'a', 'b', 'b'],
  ],
  [
    [1, 2],
    ['k', 'k'],
  ],
  [[1], ['k']],
])('fits %j exactly', (x, target) => {
  const model = fitSync({ x }, { target, algorithm: 'gradient-boosting' });
  expect(load(JSON.stringify(model)).predict({ x })).toEqual(target);
  expect(model.predictProba({ x }).flat().every(Number.isFinite)).toBe(true);
});

test('searches, permutation importance and pictures take boosted models', async () => {
  const problem = pose('log-loss', { rows: 900, kinds: MIXED, classes: 3 });
  const options = boostOptions(problem, { folds: 3, scoring: 'logLoss' });
  const { results, model } = await gridSearch(problem.columns, {
    ...options,
    grid: { nEstimators: [2, 9], maxDepth: [2, 4] },
  });
  for (const result of results)
    expect((await crossValidate(problem.columns, { ...options, ...result.options })).scores).toEqual(result.scores);
  const ranked = await permutationImportance(model, problem.columns, { target: problem.targets });
  expect(
    ranked
      .slice(0, 3)
      .map(({ feature }) => feature)
      .sort(),
  ).toEqual(['x0', 'x1', 'x2']);
  expect(mean(model.importances, ({ importance }) => importance) * MIXED.length).toBeCloseTo(1, 12);
  expect(toText(model, { tree: 4 })).toMatch(/x\d/);
  expect(() => prune(model, { ccpAlpha: 0.1 })).toThrow('none can be pruned');
});

test('an abort stops the team, and the next fit works', async () => {
  const problem = pose('log-loss', { rows: 20_000, kinds: repeat(8, continuous) });
  const controller = new AbortController();
  const onProgress = ({ phase }) => phase === 'grow' && setTimeout(() => controller.abort('enough'), 20);
  const endless = boostOptions(problem, { nEstimators: 100_000, threads: 3, signal: controller.signal, onProgress });
  await expect(fit(problem.columns, endless)).rejects.toBe('enough');
  assertSameBytes(
    await fit(problem.columns, boostOptions(problem, { nEstimators: 20 })),
    boost(problem, { nEstimators: 20 }),
  );
});

test.each([
  [{ criterion: 'gini' }, 'not boosted'],
  [{ bootstrap: true }, 'not boosted'],
  [{ loss: 'huber', task: 'classification' }, 'not for classification'],
  [{ quantile: 0.3 }, "needs `loss: 'quantile'`"],
  [{ validation: 0.2, earlyStopping: false }, 'turns that off'],
  [{ monotonic: { xx: 1 } }, 'not a feature'],
  [{ monotonic: { kind: 1 } }, 'no order'],
  [{ algorithm: 'cart', learningRate: 0.2 }, 'is for gradient boosting'],
])('refuses %j', (options, message) => {
  const data = { x: [1, 2, 3], kind: ['p', 'q', 'p'], y: ['a', 'b', 'a'] };
  const run = () => fitSync(data, { target: 'y', algorithm: 'gradient-boosting', ...options });
  expect(run).toThrow(
    expect.objectContaining({ ...treefitError('INVALID_OPTION'), message: expect.stringContaining(message) }),
  );
});
