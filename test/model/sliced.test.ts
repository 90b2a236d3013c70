// Batches go through bit masks, which must give a walk's sums to the last bit.

import seedrandom from 'seedrandom';
import { fitSync, importModel, load } from 'treefit';
import { expect, test } from 'vitest';
import { naiveScores } from '../oracles/boosting';
import { range } from '../oracles/impurity';
import {
  continuous,
  makeProblem,
  mapColumns,
  optionsFor,
  skewed,
  text,
  toRecords,
  whole,
  withMissing,
} from '../oracles/problems';
import { listNodes } from '../oracles/router';

const huge = (random) => (random() - 0.5) * 1e30;
const tiny = (random) => whole(40)(random) * Number.MIN_VALUE;
const KINDS = [
  withMissing(continuous, 0.1),
  withMissing(text(70), 0.1),
  skewed,
  whole(5),
  text(4),
  text(200),
  huge,
  tiny,
];
const EXTREMES = [-Infinity, Infinity, -0, 0, Number.MAX_VALUE, -Number.MAX_VALUE];

/** Rows of `columns`, with half of the numbers moved onto, beside or far from the model's thresholds. */
function queries(model, columns, rowCount, missingShare) {
  const random = seedrandom(`queries ${rowCount}`);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const splits = model.trees.flatMap(listNodes);
  return mapColumns(columns, (column, name) => {
    const known = column.filter((cell) => cell !== null);
    const thresholds = splits.flatMap(({ feature, threshold }) => (feature === name ? (threshold ?? []) : []));
    const near = thresholds.flatMap((each) => [each, each * (1 + Number.EPSILON), each * (1 - Number.EPSILON)]);
    const odd = typeof known[0] === 'string' ? [...known, 'unseen'] : [...near, ...EXTREMES];
    return range(rowCount).map(() => (random() < missingShare ? null : pick(random() < 0.5 ? odd : known)));
  });
}

/** A forest is sliced once it has met enough rows. */
function meetManyRows(model, columns) {
  for (let rows = 0; rows < 13_000; ) rows += model.predictRaw(columns).length;
}

function checkBatches(model, columns) {
  meetManyRows(model, columns);
  for (const [rowCount, missingShare] of [
    [131, 0.1],
    [1030, 0.0005],
    [513, 0],
  ]) {
    const asked = queries(model, columns, rowCount, missingShare);
    expect(model.predictRaw(asked)).toEqual(naiveScores(model, toRecords(asked)));
  }
  const singles = mapColumns(queries(model, columns, 301, 0.1), (column) =>
    column.some((cell) => typeof cell === 'string') ? column : Float32Array.from(column, (cell) => cell ?? NaN),
  );
  expect(model.predictRaw(singles)).toEqual(naiveScores(model, toRecords(singles)));
}

const problem = makeProblem({ rows: 2500, kinds: KINDS, criterion: 'squared-error' });
const BOOSTING = {
  algorithm: 'gradient-boosting',
  deriveFeatures: false,
  minSamplesLeaf: 1,
  learningRate: 0.2,
} as const;

// A tree of over 256 leaves is taken in pieces of 254, and one of over 1,024 has only its crown sliced.
test.each([2, 4, 31, 256, 257, 510, 511, 1024, 1025])('boosted trees of %i leaves', (maxLeafNodes) => {
  const nEstimators = maxLeafNodes < 100 ? 41 : 5;
  const model = fitSync(problem.columns, { ...BOOSTING, target: problem.targets, maxLeafNodes, nEstimators });
  expect(model.trees[0].leafCount).toBe(maxLeafNodes);
  checkBatches(model, problem.columns);
});

test.each([2, 5])('boosted trees of %i classes', (classes) => {
  const { columns, targets } = makeProblem({ rows: 800, kinds: KINDS, classes });
  checkBatches(fitSync(columns, { ...BOOSTING, target: targets, task: 'classification', nEstimators: 7 }), columns);
});

// A cell has bits for 51 categories, which lie just below the key of minus infinity.
test('the most categories that a mask holds, and one more', () => {
  const kinds = [withMissing(text(51), 0.1), withMissing(text(52), 0.1), continuous];
  const { columns, targets } = makeProblem({ rows: 2000, kinds, criterion: 'squared-error' });
  const model = fitSync(columns, { ...BOOSTING, target: targets, nEstimators: 20 });
  checkBatches(model, columns);
  const records = toRecords(queries(model, columns, 500, 0.1));
  expect(records.map((record) => model.predictRaw([record])[0])).toEqual(naiveScores(model, records));
});

const SHAPES = [{ criterion: 'squared-error' }, { classes: 2 }, { classes: 5, weights: 'fractional' }];

test.each(SHAPES.flatMap((shape) => [6, null].map((maxDepth) => [shape, maxDepth])))(
  'a forest of %o and depth %s answers a batch as it does each record',
  (shape, maxDepth) => {
    const problem = makeProblem({ rows: 2000, kinds: KINDS, ...shape });
    for (const algorithm of ['random-forest', 'extra-trees']) {
      const model = fitSync(problem.columns, optionsFor(problem, { algorithm, maxDepth, nEstimators: 19 }));
      const batches = [queries(model, problem.columns, 1301, 0.05), queries(model, problem.columns, 515, 0)];
      const walked = batches.map((asked) => toRecords(asked).map((record) => model.predictRaw([record])[0]));
      meetManyRows(model, problem.columns);
      expect(batches.map((asked) => model.predictRaw(asked))).toEqual(walked);
    }
  },
);

test('predictions go on while another one slices their forest', async () => {
  const model = fitSync(problem.columns, { target: problem.targets, nEstimators: 60, oobScore: false });
  const expected = load(model.toBytes()).predict(problem.columns);
  const answers = await Promise.all(range(6).map(() => model.predictAsync(problem.columns, { threads: 2 })));
  for (const answer of answers) expect(answer).toEqual(expected);
});

test('symmetric trees of every depth, in a batch and for one record', async () => {
  const random = seedrandom('symmetric');
  const { columns } = makeProblem({ rows: 100, kinds: [continuous, continuous, continuous] });
  const features = range(3).map((index) => ({
    feature_id: `x${index}`,
    feature_index: index,
    flat_feature_index: index,
    nan_value_treatment: index === 1 ? 'AsTrue' : 'AsFalse',
  }));
  const makeSplit = () => ({ split_type: 'FloatFeature', float_feature_index: whole(3)(random), border: random() });
  for (const depths of [range(9), range(10)]) {
    const trees = depths.map((depth) => ({
      splits: range(depth).map(makeSplit),
      leaf_values: range(2 ** depth).map(() => random()),
    }));
    const model = await importModel(
      JSON.stringify({ features_info: { float_features: features }, oblivious_trees: trees }),
    );
    checkBatches(model, columns);
    const records = toRecords(queries(model, columns, 200, 0.1));
    expect(records.map((record) => [model.predictOne(record).prediction])).toEqual(naiveScores(model, records));
  }
});
