import { fitSync, load } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, treefitError } from '../oracles/assertions';
import { range } from '../oracles/impurity';
import {
  ALGORITHMS,
  continuous,
  makeProblem,
  mapColumns,
  optionsFor,
  text,
  toRecords,
  whole,
  withMissing,
} from '../oracles/problems';
import { firstLargest, listNodes, naiveOutput } from '../oracles/router';

const TRAINING = [withMissing(continuous, 0.1), withMissing(text(75), 0.05), text(320), whole(6), text(3)];

// Wider than the training data: unseen categories, infinities, and gaps in columns that had none.
const extreme = (random) => [-Infinity, Infinity, -0, 1e300, -1e300][whole(5)(random)];
const sometimesExtreme = (kind) => (random) => (random() < 0.1 ? extreme(random) : kind(random));
const QUERIES = [sometimesExtreme(continuous), text(90), text(400), sometimesExtreme(whole(8)), text(4)];
const queries = (rows) =>
  makeProblem({ rows, kinds: QUERIES.map((kind) => withMissing(kind, 0.1)), label: () => 0, seed: 1 }).columns;

function train(task, options) {
  const problem = makeProblem({ rows: 3000, kinds: TRAINING, ...task });
  const size = options.algorithm === 'cart' ? {} : { nEstimators: 7 };
  return fitSync(problem.columns, optionsFor(problem, { minSamplesLeaf: 3, ...size, ...options }));
}

function checkPredictions(model, data, records, voting) {
  const { trees } = model;
  const expected = records.map((record) => naiveOutput(trees, record, voting));
  const predictions = model.predict(data);
  if (model.task === 'regression') {
    expect(predictions).toBeInstanceOf(Float64Array);
    assertClose(predictions, expected, 'prediction');
  } else {
    const probabilities = model.predictProba(data);
    assertClose(probabilities, expected, 'probabilities');
    expect(predictions).toEqual(probabilities.map((shares) => model.classes[firstLargest(shares)]));
  }
  for (const [row, record] of records.slice(0, 200).entries()) {
    const { prediction, probabilities } = model.predictOne(record);
    expect(prediction).toBe(predictions[row]);
    if (model.task === 'regression') continue;
    assertClose(
      model.classes.map((label) => probabilities[label]),
      expected[row],
      `record ${row}`,
    );
  }
}

describe.each(ALGORITHMS)('%s', (algorithm) => {
  test.each([{ classes: 2 }, { classes: 5 }, { classes: 26 }, { criterion: 'squared-error' }])(
    'agrees with the naive router: %o',
    (task) => {
      const model = train(task, { algorithm });
      const columns = queries(1003);
      const records = toRecords(columns);
      checkPredictions(model, columns, records);
      expect(model.predict(records)).toEqual(model.predict(columns));
      expect(load(model.toBytes()).predict(columns)).toEqual(model.predict(columns));
    },
  );

  test('a value on a threshold goes left, and a value just above it goes right', () => {
    const problem = makeProblem({ rows: 300, kinds: [continuous], criterion: 'squared-error' });
    const model = fitSync(problem.columns, optionsFor(problem, { algorithm, maxDepth: 5 }));
    const thresholds = listNodes(model.trees[0]).flatMap(({ threshold }) => threshold ?? []);
    const records = thresholds.flatMap((x0) => [{ x0 }, { x0: x0 * (1 + Number.EPSILON) }]);
    expect(records.length).toBeGreaterThan(10);
    checkPredictions(model, records, records);
  });
});

test.each([2, 5])('hard voting counts one vote a tree (%i classes)', (classes) => {
  // An even number of trees, so that votes tie.
  const model = train({ classes }, { voting: 'hard', nEstimators: 4 });
  const columns = queries(1000);
  checkPredictions(model, columns, toRecords(columns), 'hard');
});

describe.each([{ classes: 3 }, { criterion: 'squared-error' }])('batches, %o', (task) => {
  test('of every small size', () => {
    const model = train(task, {});
    for (const rows of range(19)) {
      const columns = queries(rows);
      checkPredictions(model, columns, toRecords(columns));
    }
    expect(model.predict([])).toHaveLength(0);
  });

  test.each([Float32Array, Float64Array])('of %o with nothing missing, with and without text', (Cells) => {
    for (const kinds of [
      [continuous, whole(8)],
      [continuous, whole(8), text(4)],
    ]) {
      const problem = makeProblem({ rows: 500, kinds, ...task });
      const model = fitSync(problem.columns, optionsFor(problem, { nEstimators: 3 }));
      const asked = kinds.map((kind, index) => (index < 2 ? sometimesExtreme(kind) : kind));
      for (const rows of [2, 3, 129, 131]) {
        const { x0, x1, ...texts } = makeProblem({ rows, kinds: asked, label: () => 0 }).columns;
        const columns = { x0: Cells.from(x0), x1: Cells.from(x1), ...texts };
        checkPredictions(model, columns, toRecords(columns));
      }
    }
  });

  test('of many rows give the same answers in pieces and across the pool', async () => {
    const model = train(task, { nEstimators: 30 });
    const columns = queries(40_001);
    const predictions = model.predict(columns);
    const tail = mapColumns(columns, (column) => column.slice(-300));
    checkPredictions(model, tail, toRecords(tail));
    expect(predictions.slice(-300)).toEqual(model.predict(tail));
    for (const threads of [1, 3]) {
      assertClose(await model.predictAsync(columns, { threads }), predictions, `${threads} threads`, 0);
    }
    expect(await model.predictAsync([])).toHaveLength(0);
    if (model.task === 'regression') return;
    assertClose(await model.predictProbaAsync(columns, { threads: 2 }), model.predictProba(columns), 'shares', 0);
  });
});

test('models used in turn keep their own answers', () => {
  const columns = queries(500);
  const first = train({ classes: 3 }, {});
  const before = first.predict(columns);
  const second = train({ criterion: 'squared-error' }, { algorithm: 'extra-trees' });
  checkPredictions(second, columns, toRecords(columns));
  expect(first.predict(columns)).toEqual(before);
});

test('unseen categories can be refused, and regression has no probabilities', () => {
  const model = fitSync({ color: ['red', 'blue'] }, { target: [0.5, 2], task: 'regression', unknownCategory: 'error' });
  const refusal = (code) => expect.objectContaining(treefitError(code));
  expect(() => model.predict([{ color: 'green' }])).toThrow(refusal('UNKNOWN_CATEGORY'));
  expect(() => model.predictOne({ color: 'green' })).toThrow(refusal('UNKNOWN_CATEGORY'));
  expect(() => model.predictProba([{ color: 'red' }])).toThrow(refusal('WRONG_TASK'));
});

test.each([{ classes: 2 }, { classes: 5 }, { criterion: 'squared-error' }])('shallow forests: %o', (task) => {
  const kinds = [withMissing(continuous, 0.1), whole(6), text(3)];
  const problem = makeProblem({ rows: 400, kinds, ...task });
  // They have pure leaves and mixed ones.
  const model = fitSync(problem.columns, optionsFor(problem, { nEstimators: 19, maxDepth: 6 }));
  checkPredictions(model, problem.columns, toRecords(problem.columns));
});

test('wide typed columns, most of which no tree tests', () => {
  const problem = makeProblem({ rows: 40, kinds: range(300).map(() => continuous), classes: 3 });
  const columns = mapColumns(problem.columns, (column) => Float64Array.from(column));
  const model = fitSync(columns, optionsFor(problem, { nEstimators: 5 }));
  checkPredictions(model, columns, toRecords(columns));

  const { feature: unused, importance } = model.importances.at(-1);
  const { [unused]: cells, ...others } = columns;
  expect(importance).toBe(0);
  expect(() => model.predict(others)).toThrow(`no column "${unused}"`);
  expect(() => model.predict({ ...others, [unused]: cells.subarray(1) })).toThrow('of one length');
});
