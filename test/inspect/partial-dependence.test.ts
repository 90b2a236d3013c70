import { fitSync, partialDependence } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { mean, range } from '../oracles/impurity';
import { createPicker, EVERY_ALGORITHM, mixFit } from '../oracles/mixes';
import { continuous, makeProblem, optionsFor, repeat, text, toRecords } from '../oracles/problems';

const answers = (model, records) =>
  model.classes.length > 0 ? model.predictProba(records) : Array.from(model.predict(records), (value) => [value]);
const averageOf = (rows) => rows[0].map((_, output) => mean(rows, (row) => row[output]));

async function assertPredicted(model, records, options) {
  const { feature, grid, average, individual, by } = await partialDependence(model, records, {
    ...options,
    individual: true,
  });
  const predictAt = (changes) =>
    answers(
      model,
      records.map((record) => ({ ...record, ...changes })),
    );
  const byPoint = grid.map((value) => predictAt({ [feature]: value }));
  expect(individual).toEqual(records.map((_, row) => byPoint.map((rows) => rows[row])));
  assertClose(average, byPoint.map(averageOf), 'average', 1e-12);
  const curveAt = (other) => grid.map((value) => averageOf(predictAt({ [feature]: value, [options.by]: other })));
  assertClose(by.averages, by.grid.map(curveAt), 'by', 1e-12);
}

test.each(EVERY_ALGORITHM)('%s agrees with predicting changed rows', async (algorithm) => {
  for (const seed of range(4)) {
    const { data, options } = mixFit(createPicker(`dependence ${algorithm} ${seed}`), algorithm, { rows: 40 });
    await assertPredicted(fitSync(data, options), toRecords(data), { feature: 'x0', by: 'x1', grid: 6, byGrid: 3 });
  }
});

test.each(['random-forest', 'gradient-boosting', 'c4.5'])(
  '%s agrees where most features go untested',
  async (algorithm) => {
    const { columns, targets } = makeProblem({ rows: 40, kinds: [...repeat(40, continuous), text(3)], classes: 3 });
    const size = algorithm !== 'c4.5' && { nEstimators: 2 };
    const model = fitSync(columns, { target: targets, task: 'classification', algorithm, ...size });
    const [feature, by] = [0, -1].map((place) => model.importances.at(place).feature);
    await assertPredicted(model, toRecords(columns), { feature, by, grid: 4, byGrid: 2 });
  },
);

const data = {
  age: range(101),
  rare: range(101).map((row) => Math.max(0, row - 96)),
  job: range(101).map((row) => ['smith', 'clerk', 'smith', 'nurse', 'nurse', 'smith', null][row % 7]),
};
const counts = range(101).map((row) => (row % 7) + (row >> 4));
const model = fitSync(data, { target: counts, task: 'regression', nEstimators: 5 });
const gridOf = async (feature, grid, rows = data) => (await partialDependence(model, rows, { feature, grid })).grid;

test('boosted models give predictions and probabilities, and an isolation forest its score', async () => {
  const boosted = { algorithm: 'gradient-boosting', nEstimators: 4, minSamplesLeaf: 5 };
  for (const options of [
    { ...boosted, target: counts, loss: 'poisson' },
    { ...boosted, target: counts.map((count) => `c${count % 3}`) },
    { algorithm: 'isolation-forest', nEstimators: 4 },
  ]) {
    const grids = { grid: [50, null, -1], byGrid: ['nurse', null] };
    await assertPredicted(fitSync(data, options), toRecords(data), { feature: 'age', by: 'job', ...grids });
  }
});

test('a grid is the values if they are few, or else spans all but their ends, or is the commonest categories', async () => {
  assertClose(await gridOf('age', 4), [5, 35, 65, 95], 'age');
  expect(await gridOf('age')).toHaveLength(20);
  expect(await gridOf('rare')).toEqual([0, 1, 2, 3, 4]);
  assertClose(await gridOf('rare', 3), [0, 1.9, 3.8], 'rare');
  expect(await gridOf('job')).toEqual(['clerk', 'nurse', 'smith']);
  expect(await gridOf('job', 2)).toEqual(['nurse', 'smith']);
  expect(await gridOf('age', Float32Array.of(3, NaN, 1))).toEqual([3, null, 1]);
});

test('rows that span several slabs give the same on any threads', async () => {
  const problem = makeProblem({ rows: 300, kinds: repeat(200, continuous) });
  const wide = fitSync(problem.columns, optionsFor(problem, { nEstimators: 10 }));
  const steps = [];
  const options = { feature: 'x1', grid: 97, individual: true };
  const one = await partialDependence(wide, problem.columns, {
    ...options,
    threads: 1,
    onProgress: (step) => steps.push(step),
  });
  expect(await partialDependence(wide, problem.columns, { ...options, threads: 3 })).toEqual(one);
  expect(steps.length).toBeGreaterThan(1);
  expect(steps.at(-1)).toEqual({ phase: 'dependence', done: 300, total: 300 });
  const last = { ...problem.columns, x1: repeat(300, one.grid[96]) };
  expect(one.individual.map((curve) => curve[96])).toEqual(wide.predictProba(last));
});

const many = { age: new Uint8Array(30_000), rare: new Uint8Array(30_000), job: repeat(30_000, 'clerk') };

test.each([
  [{}, data, /`feature` is required/],
  [{ feature: 'agee' }, data, /no feature "agee".*Did you mean "age"/],
  [{ feature: 'age', by: 'age' }, data, /other than/],
  [{ feature: 'age', byGrid: 3 }, data, /needs `by`/],
  [{ feature: 'age', grid: [] }, data, /1 to 1000 values/],
  [{ feature: 'age', grid: [1, 'old'] }, data, /`grid` has "old" in place 1/],
  [{ feature: 'job', grid: ['smyth'] }, data, /"smyth".*categories of "job"/],
  [{ feature: 'age' }, [], /no rows/],
  [{ feature: 'age' }, [{ age: null, rare: 0, job: null }], /no values.*`grid`/],
  [{ feature: 'age', grid: range(1000), individual: true }, many, /30000 rows.*1\.5 GB/],
])('%j is refused with its reason', async (options, rows, message) => {
  await expect(partialDependence(model, rows, options)).rejects.toThrow(message);
});
