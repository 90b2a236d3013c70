import { crossValidate, fit, fitSync, gridSearch, load, prune, selectFeatures } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertSameBytes } from '../oracles/assertions';
import { describeRows, range, sum, totalImpurity } from '../oracles/impurity';
import {
  ALGORITHMS,
  continuous,
  holdOut,
  makeProblem,
  mapColumns,
  optionsFor,
  text,
  toRecords,
  whole,
  withMissing,
} from '../oracles/problems';
import { isMissing, listNodes, routeRows } from '../oracles/router';

const MEAN_CRITERIA = ['gini', 'entropy', 'error', 'squared-error', 'poisson'];
const kinds = [withMissing(continuous, 0.1), whole(7), withMissing(text(5), 0.1), continuous];
const monotonic = { x0: 1, x1: -1 };

/** How often the output moves the wrong way, and the right way, as a feature sweeps through every threshold. */
function countMoves(model, columns, feature, direction) {
  const nodes = model.trees.flatMap(listNodes).filter((node) => node.feature === feature);
  const grid = [...new Set([-Infinity, Infinity, ...nodes.map(({ threshold }) => threshold)])].sort((a, b) => a - b);
  const moves = { wrong: 0, right: 0 };
  for (const record of toRecords(columns).slice(0, 25)) {
    const rows = { ...mapColumns(record, (value) => grid.map(() => value)), [feature]: grid };
    const outputs = model.task === 'regression' ? model.predict(rows) : model.predictProba(rows).map((row) => row[1]);
    for (let step = 1; step < grid.length; step++) {
      const rise = (outputs[step] - outputs[step - 1]) * direction;
      if (rise !== 0) moves[rise > 0 ? 'right' : 'wrong']++;
    }
  }
  return moves;
}

function expectMonotonic(model, { columns }) {
  const moves = Object.entries(monotonic).map((entry) => countMoves(model, columns, ...entry));
  expect(sum(moves, ({ wrong }) => wrong)).toBe(0);
  expect(sum(moves, ({ right }) => right)).toBeGreaterThan(0);
}

function grow(shape, options) {
  const problem = makeProblem({ rows: 400, kinds, ...shape });
  const nEstimators = options.algorithm === 'cart' ? 1 : 4;
  return [fitSync(problem.columns, optionsFor(problem, { monotonic, nEstimators, ...options })), problem];
}

describe.each(ALGORITHMS)('%s never moves the wrong way', (algorithm) => {
  test('as it does without the constraint', () => {
    const [model, { columns }] = grow({}, { algorithm, monotonic: null });
    expect(countMoves(model, columns, 'x0', 1).wrong).toBeGreaterThan(0);
  });
  test.each(MEAN_CRITERIA)('under %s', (criterion) => {
    for (const weights of ['none', 'wild']) expectMonotonic(...grow({ criterion, weights }, { algorithm }));
  });
  test.each([{ maxLeafNodes: 20 }, { ccpAlpha: 0.002 }, { minSamplesLeaf: 7 }, { classWeight: 'balanced' }])(
    'with %o',
    (options) => expectMonotonic(...grow({}, { algorithm, ...options })),
  );
  test.each([
    [1e15, 1],
    [0.1, 1e-15],
    [0, 1e-300],
  ])('where targets near %d differ by %d, and rounding decides', (offset, unit) => {
    const label = (random, row, { x0 }) => offset + unit * Math.round(40 * x0[row] + 20 * random());
    expectMonotonic(...grow({ criterion: 'squared-error', label, weights: 'fractional' }, { algorithm }));
  });
});

test('hard votes, a warm start, pruning and a reload all keep the order', () => {
  const [model, problem] = grow({}, { voting: 'hard', classWeight: 'balanced-subsample' });
  const more = fitSync(problem.columns, optionsFor(problem, { warmStart: load(model.toBytes()), nEstimators: 8 }));
  for (const each of [model, more, prune(more, { ccpAlpha: 0.003 })]) expectMonotonic(each, problem);
  const changed = optionsFor(problem, { warmStart: model, nEstimators: 8, monotonic: { x3: 1 } });
  expect(() => fitSync(problem.columns, changed)).toThrow('`monotonic` cannot change');
});

test('a pruned regression keeps the order where leaves were held to one bound', () => {
  const [model, problem] = grow(
    { criterion: 'squared-error', weights: 'fractional', rows: 1500 },
    { algorithm: 'cart' },
  );
  for (const ccpAlpha of [1e-300, 1e-4]) expectMonotonic(prune(model, { ccpAlpha }), problem);
});

test('a tree that threads share carries its bounds from job to job', async () => {
  const problem = makeProblem({ rows: 70_000, kinds, criterion: 'squared-error' });
  const options = optionsFor(problem, { algorithm: 'cart', monotonic, maxDepth: 9 });
  const model = await fit(problem.columns, { ...options, threads: 3 });
  assertSameBytes(model, fitSync(problem.columns, options));
  expectMonotonic(model, problem);
});

const meanOf = (problem, rows) => {
  const { value } = describeRows(problem, rows);
  return problem.classCount > 0 ? value[1] : value;
};

/** The best gain of any cut, where those of a constrained feature must keep clear of the bounds and of a tie. */
function bestLegalGain(problem, rows, [lowest, highest]) {
  let best = -Infinity;
  for (const [feature, column] of Object.entries(problem.columns)) {
    for (const low of new Set(rows.map((row) => column[row]).filter((value) => !isMissing(value)))) {
      for (const missingChild of rows.some((row) => isMissing(column[row])) ? [0, 1] : [1]) {
        const sides = [[], []];
        for (const row of rows) sides[isMissing(column[row]) ? missingChild : Number(column[row] > low)].push(row);
        if (sides[1].length === 0) continue;
        const [left, right] = sides.map((side) => meanOf(problem, side));
        const direction = sides[1].every((row) => isMissing(column[row])) ? 0 : (monotonic[feature] ?? 0);
        if (direction !== 0 && (right - left) * direction < 1e-7) continue;
        const fits = Math.min(left, right) > lowest + 1e-7 && Math.max(left, right) < highest - 1e-7;
        if (feature in monotonic && !fits) continue;
        best = Math.max(best, totalImpurity(problem, rows) - sum(sides, (side) => totalImpurity(problem, side)));
      }
    }
  }
  return best;
}

test.each(['gini', 'entropy', 'squared-error', 'poisson'])('under %s a tree takes the best legal cut', (criterion) => {
  const label = criterion === 'poisson' ? (random, row, { x0 }) => 0.1 + random() + Math.sin(3 * x0[row]) : undefined;
  const shape = { rows: 300, kinds: kinds.toSpliced(2, 1), criterion, label, weights: 'fractional' };
  const [model, problem] = grow(shape, { algorithm: 'cart' });
  const visits = routeRows(model.trees[0], problem.columns, range(300));
  visits[0].bounds = [-Infinity, Infinity];
  expect(visits.length).toBeGreaterThan(20);
  for (const { node, rows, children, bounds, path } of visits) {
    const best = totalImpurity(problem, rows) > 0 ? bestLegalGain(problem, rows, bounds) : -Infinity;
    if (children.length === 0) {
      expect(best, path).toBe(-Infinity);
      const bounded = Math.min(Math.max(meanOf(problem, rows), bounds[0]), bounds[1]);
      expect(node.value[1] ?? node.value, path).toBeCloseTo(bounded, 8);
      continue;
    }
    const gain = totalImpurity(problem, rows) - sum(children, (child) => totalImpurity(problem, child.rows));
    expect(gain, path).toBeCloseTo(best, 8);
    const direction = node.threshold === Infinity ? 0 : (monotonic[node.feature] ?? 0);
    const middle = sum(children, (child) => meanOf(problem, child.rows)) / 2;
    for (const [side, child] of children.entries()) {
      child.bounds = direction === 0 ? bounds : bounds.with(direction > 0 ? 1 - side : side, middle);
    }
  }
});

test.each(ALGORITHMS)('in %s, being missing is a signal in either direction', (algorithm) => {
  const data = { x: [5, 5, null, null] };
  for (const direction of [1, -1]) {
    const model = fitSync(data, { target: [0, 0, 1, 1], algorithm, bootstrap: false, monotonic: [direction] });
    expect(model.predict(data)).toEqual([0, 0, 1, 1]);
  }
});

test.each(['random-forest', 'extra-trees'])('a true constraint helps %s on noisy data', (algorithm) => {
  const label = (random, row, { x0, x1 }) => Number(random() < (x0[row] + 1 - x1[row] / 6) / 2);
  const [train, held] = holdOut(makeProblem({ rows: 2400, kinds: kinds.with(0, continuous), label }), 400);
  const brier = (options) => {
    const model = fitSync(train.columns, optionsFor(train, { algorithm, nEstimators: 30, ...options }));
    return sum(model.predictProba(held.columns), (row, index) => (row[1] - held.targets[index]) ** 2);
  };
  expect(brier({ monotonic })).toBeLessThan(brier({}));
});

test('folds keep the constraint, and selection drops it with its feature', async () => {
  const label = (_, row, { x3 }) => Number(x3[row] > 0.5);
  const problem = makeProblem({ rows: 200, kinds, label });
  const options = optionsFor(problem, { nEstimators: 20 });
  const score = async (direction) =>
    (await crossValidate(problem.columns, { ...options, monotonic: { x3: direction } })).mean;
  expect(await score(1)).toBeGreaterThan(0.95);
  expect(await score(-1)).toBeLessThan(0.7);
  for (const [given, kept] of [
    [monotonic, null],
    [{ ...monotonic, x3: 1 }, { x3: 1 }],
  ]) {
    const { model } = await selectFeatures(problem.columns, { ...options, monotonic: given, top: 1 });
    expect([model.features, load(model.toBytes()).options.monotonic]).toEqual([['x3'], kept]);
  }
});

test('a search scores each depth as a fit of its own would', async () => {
  const problem = makeProblem({ rows: 400, kinds, criterion: 'squared-error' });
  const options = optionsFor(problem, { algorithm: 'cart', monotonic });
  const { results } = await gridSearch(problem.columns, { ...options, grid: { maxDepth: [5, null] } });
  const { scores } = await crossValidate(problem.columns, { ...options, maxDepth: 5 });
  expect(results.find((result) => result.options.maxDepth === 5).scores).toEqual(scores);
});
