// What very large data makes a fit do, forced on small data by shrinking the budget. No model may change.

import { afterEach, describe, expect, test } from 'vitest';
// The built package does not export the budget.
import { fit, fitSync, selectFeatures } from '../../src/index.js';
import { BUDGET } from '../../src/learn/stage/capacity.js';
import { PACKING } from '../../src/model/predict/vote-in-groups.js';
import { assertSameBytes } from '../oracles/assertions';
import {
  ALGORITHMS,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  repeat,
  text,
  whole,
  withMissing,
} from '../oracles/problems';

const USUAL = { ...BUDGET };
afterEach(() => Object.assign(BUDGET, USUAL));

const kinds = [withMissing(continuous, 0.1), whole(100), withMissing(text(40), 0.1), continuous, mostlyZero];
const TASKS = [{ classes: 3 }, { criterion: 'squared-error', weights: 'whole' }, { criterion: 'absolute-error' }];
const SPILLING = { stepBytes: 9000, tableBytes: 2000 };

async function assertSameWithin(budget, problem, settings) {
  const options = optionsFor(problem, settings);
  const expected = fitSync(problem.columns, options);
  Object.assign(BUDGET, budget);
  for (const model of [fitSync(problem.columns, options), await fit(problem.columns, { ...options, threads: 3 })]) {
    assertSameBytes(model, expected);
    expect(model.oob).toEqual(expected.oob);
  }
}

describe.each(ALGORITHMS)('%s', (algorithm) => {
  const forestOf = (nEstimators) =>
    algorithm === 'cart' ? { algorithm } : { algorithm, nEstimators, bootstrap: true };

  test.each(TASKS)('grows a tree in parts when its nodes have little room, %o', (task) =>
    assertSameWithin({ workspaceRoom: 1024 }, makeProblem({ rows: 600, kinds, ...task }), forestOf(5)),
  );

  test.each(TASKS)('ranks in waves, and scores in slabs with some tables outside the arena, %o', (task) =>
    assertSameWithin(SPILLING, makeProblem({ rows: 600, kinds, ...task }), forestOf(5)),
  );

  test.each([
    [600, 1024, 5],
    [40_000, USUAL.workspaceRoom, 1],
  ])('joins the parts of a tree of several targets, with %i rows', async (rows, workspaceRoom, trees) => {
    const { columns } = makeProblem({ rows, kinds, criterion: 'squared-error' });
    const { x0, x1, x2, x3, x4 } = columns;
    const data = { x0, x1, x2, x3, x4, a: x3.map((value, row) => value + (row % 7)), b: x1.map((value) => value / 3) };
    const options = { ...forestOf(trees), targets: ['a', 'b'], minSamplesLeaf: Math.ceil(rows / 600), seed: 1 };
    const expected = fitSync(data, options);
    Object.assign(BUDGET, { workspaceRoom });
    assertSameBytes(await fit(data, { ...options, threads: 3 }), expected);
  });

  test('keeps its features, bounds and depth from one part to the next', () =>
    assertSameWithin({ workspaceRoom: 256 }, makeProblem({ rows: 600, kinds, criterion: 'squared-error' }), {
      ...forestOf(5),
      ...(algorithm !== 'cart' && { maxFeaturesPerTree: 3 }),
      monotonic: { x1: 1 },
      maxDepth: 7,
    }));

  test('pauses inside copies of cells, and in parts that threads share', () =>
    assertSameWithin(
      { workspaceRoom: 2 ** 17 },
      makeProblem({ rows: 60_000, kinds, criterion: 'squared-error' }),
      forestOf(1),
    ));
});

describe('with tables outside the arena', () => {
  const problem = makeProblem({ rows: 600, kinds, classes: 3 });

  test.each(TASKS.slice(1))('the targets are kept alike, %o', (task) =>
    assertSameWithin(SPILLING, makeProblem({ rows: 600, kinds, ...task }), { nEstimators: 3, keepTargets: true }),
  );

  test.each([
    { algorithm: 'cart', ccpAlpha: 'cv' },
    { algorithm: 'c4.5', criterion: undefined },
    { maxLeafNodes: 20, nEstimators: 5 },
  ])('fits with %o', (settings) => assertSameWithin(SPILLING, problem, settings));

  test('scores the earlier trees of a warm start', () => {
    const warmStart = fitSync(problem.columns, optionsFor(problem, { nEstimators: 3 }));
    return assertSameWithin(SPILLING, problem, { nEstimators: 6, warmStart });
  });

  test('selects the same features', async () => {
    const select = () => selectFeatures(problem.columns, optionsFor(problem, { nEstimators: 10 }));
    const expected = await select();
    Object.assign(BUDGET, SPILLING);
    expect((await select()).rounds).toEqual(expected.rounds);
  });
});

describe('boosting', () => {
  const boosting = { algorithm: 'gradient-boosting', criterion: undefined, nEstimators: 4 };

  const [problem, other] = [600, 200].map((rows) => makeProblem({ rows, kinds, classes: 3 }));
  const withTarget = ({ columns, targets }) => ({ ...columns, target: targets });

  test.each([undefined, 0.2, withTarget(other)])(
    'bins and resumes with tables outside the arena (%#)',
    (validation) => {
      const warmStart = fitSync(withTarget(problem), {
        ...boosting,
        target: 'target',
        task: 'classification',
        deriveFeatures: false,
        nEstimators: 2,
      });
      const settings = { ...boosting, target: 'target', warmStart, validation };
      return assertSameWithin(SPILLING, { ...problem, columns: withTarget(problem) }, settings);
    },
  );

  test.each([
    [{ rows: 15_000, kinds: repeat(15, kinds).flat(), classes: 4 }, { maxFeaturesPerTree: 9 }],
    [{ rows: 30_000, kinds: repeat(3, kinds).flat(), criterion: 'squared-error' }, { maxSamples: 0.8 }],
  ])('fills the histograms of wide feature blocks from parts of the rows (%#)', (shape, settings) =>
    assertSameWithin({ cachedBins: 0 }, makeProblem(shape), { ...boosting, ...settings }),
  );
});

test.each([
  ['random-forest', Uint8Array, 2000, /2,000,000,000 cells .* at most 1,69\d,\d+,000 cells/],
  ['extra-trees', Uint16Array, 1000, /1,000,000,000 cells .* at most 85\d,\d+,000 cells/],
])('%s refuses too many cells before it ranks any', (algorithm, Cells, features, message) => {
  const cells = new Cells(1_000_000).map((_, row) => row % 2);
  const columns = Object.fromEntries(Array.from({ length: features }, (_, index) => [`x${index}`, cells]));
  const onProgress = () => expect.unreachable();
  expect(() => fitSync(columns, { algorithm, target: cells, onProgress })).toThrow(
    expect.objectContaining({ code: 'LIMIT_EXCEEDED', message: expect.stringMatching(message) }),
  );
});

test.each(['random-forest', 'gradient-boosting'])(
  'a %s too large to pack whole predicts a group at a time',
  (algorithm) => {
    const problem = makeProblem({ rows: 400, kinds, classes: 3 });
    const train = () =>
      fitSync(problem.columns, optionsFor(problem, { algorithm, criterion: undefined, nEstimators: 7 }));
    const expected = train().predictProba(problem.columns);
    const usual = { ...PACKING };
    Object.assign(PACKING, { groupBytes: 1, forestBytes: 1 });
    try {
      expect(train().predictProba(problem.columns)).toEqual(expected);
    } finally {
      Object.assign(PACKING, usual);
    }
  },
);
