import { crossValidate, fitSync, gridSearch, oobCurve, randomSearch } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { range, sum } from '../oracles/impurity';
import { createPicker, EVERY_ALGORITHM, mixFit, pickOptions, SINGLE_TREES } from '../oracles/mixes';
import {
  ALGORITHMS,
  constant,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  text,
  whole,
} from '../oracles/problems';
import { assertSameTree, cutWhere } from '../oracles/views';

/** Changes with any one answer. */
const fingerprint = ({ predicted, probabilities }) =>
  sum(probabilities?.flat() ?? predicted, (answer, place) => answer * Math.sin(place + 1));

test.each(EVERY_ALGORITHM)(
  'each %s candidate scores as it would alone, and the best is refitted',
  async (algorithm) => {
    const isSingle = SINGLE_TREES.includes(algorithm);
    for (const seed of range(6)) {
      const pick = createPicker(seed);
      const { data, options } = mixFit(pick, algorithm, { rows: 120 });
      const grid = pickOptions(pick, {
        maxDepth: [
          [2, null],
          [5, 3],
        ],
        minSamplesSplit: [
          [2, 9],
          [0.2, 4],
        ],
        ccpAlpha: [
          [0, 0.013],
          [0.004, isSingle ? 'cv' : 0.05],
        ],
        minSamplesLeaf: [[1, 4]],
        ...(ALGORITHMS.includes(algorithm) && { maxLeafNodes: [[6, null]] }),
        ...(!isSingle && { nEstimators: [[4, 1]], bootstrap: [[true, false]] }),
        ...(!isSingle && options.task === 'classification' && { voting: [['hard', 'soft']] }),
      });
      const judging = { folds: 2, scoring: fingerprint };
      const { results, bestOptions, model } = await gridSearch(data, { ...options, ...judging, grid });
      expect(results).toHaveLength(2 ** Object.keys(grid).length);
      for (const result of range(10).map(() => pick(results))) {
        const { scores } = await crossValidate(data, { ...options, ...judging, ...result.options });
        assertClose(result.scores, scores, `seed ${seed} ${JSON.stringify(result.options)}`);
      }
      assertSameBytes(model, fitSync(data, { ...options, ...bestOptions }));
    }
  },
);

// Candidates share grown trees on the strength of this.
test.each(ALGORITHMS)('a %s tree with tighter limits is the top of one without them', (algorithm) => {
  const kinds = [continuous, mostlyZero, whole(3), constant, text(40), constant, whole(2), mostlyZero];
  for (const criterion of ['gini', 'squared-error']) {
    const problem = makeProblem({ rows: 30_000, kinds, criterion, classes: 3 });
    const options = optionsFor(problem, { algorithm, maxFeatures: 2, nEstimators: algorithm === 'cart' ? 1 : 2 });
    const loose = fitSync(problem.columns, options);
    const tight = fitSync(problem.columns, { ...options, maxDepth: 12, minSamplesSplit: 150 });
    for (const [index, { root }] of tight.trees.entries()) {
      assertSameTree(
        root,
        cutWhere(loose.trees[index].root, ({ samples }, depth) => depth === 12 || samples < 150),
      );
    }
  }
});

const { columns, targets } = makeProblem({ rows: 150, kinds: [continuous, text(4), whole(9)] });
const data = { ...columns, y: targets };

test('algorithms of every layout are compared in one search, and any of them can be refitted', async () => {
  const search = (scoring) =>
    gridSearch(data, { target: 'y', folds: 2, scoring, grid: { algorithm: EVERY_ALGORITHM } });
  const { results } = await search(fingerprint);
  for (const { options, scores } of results) {
    expect((await crossValidate(data, { target: 'y', folds: 2, scoring: fingerprint, ...options })).scores).toEqual(
      scores,
    );
    const { model } = await search((scored) => Number(scores.includes(fingerprint(scored))));
    assertSameBytes(model, fitSync(data, { target: 'y', ...options }));
    if (model.oob) assertClose((await oobCurve(model, data)).errors.at(-1), 1 - model.oob.score, 'out-of-bag error');
  }
});

test.each([
  ['accuracy', Math.max],
  ['logLoss', Math.min],
])('the best %s wins, and the first on a tie', async (scoring, best) => {
  const grid = [{ maxDepth: [1, 3], ccpAlpha: [0, 1e-9] }, { minSamplesLeaf: [30] }];
  const { results, bestScore, bestOptions } = await gridSearch(data, { target: 'y', algorithm: 'cart', scoring, grid });
  expect(results.map(({ options }) => Object.values(options))).toEqual([[1, 0], [1, 1e-9], [3, 0], [3, 1e-9], [30]]);
  const means = results.map(({ mean }) => mean);
  expect([bestScore, bestOptions]).toEqual([best(...means), results[means.indexOf(best(...means))].options]);
  expect(results.map(({ rank }) => rank)).toEqual(
    means.map((mean) => 1 + means.filter((other) => best(mean, other) !== mean).length),
  );
});

test('a random search draws distinct candidates by its seed, from lists and intervals', async () => {
  const grid = {
    maxDepth: { min: 1, max: 4 },
    ccpAlpha: { min: 1e-6, max: 1, log: true },
    criterion: ['gini', 'entropy'],
  };
  const draw = async (seed) =>
    (await randomSearch(data, { target: 'y', algorithm: 'cart', grid, iterations: 60, seed })).results.map(
      ({ options }) => options,
    );
  const choices = await draw(1);
  const valuesOf = (name) => [...new Set(choices.map((choice) => choice[name]))].sort();
  expect([valuesOf('maxDepth'), valuesOf('criterion')]).toEqual([
    [1, 2, 3, 4],
    ['entropy', 'gini'],
  ]);
  expect(new Set(choices.map((choice) => JSON.stringify(choice))).size).toBe(60);
  expect(Math.abs(choices.filter(({ ccpAlpha }) => ccpAlpha < 1e-3).length - 30)).toBeLessThan(12);
  expect(await draw(1)).toEqual(choices);
  expect(await draw(2)).not.toEqual(choices);
  const small = { target: 'y', algorithm: 'cart', grid: { maxDepth: [1, 2, 3] } };
  expect((await randomSearch(data, small)).results).toEqual((await gridSearch(data, small)).results);
});

test.each([
  [gridSearch, undefined, /`grid` is required/],
  [gridSearch, [], /`grid` must be an object/],
  [gridSearch, { maxDepth: 3 }, /`maxDepth` must be an array of the values to try/],
  [gridSearch, { maxDepth: [] }, /`maxDepth` must be an array/],
  [gridSearch, { maxDepth: [2, 0] }, /`maxDepth` must be a whole number/],
  [gridSearch, { max_depth: [2] }, /Did you mean `maxDepth`/],
  [gridSearch, { features: [['x0']] }, /`features` must be the same for all candidates/],
  [gridSearch, { criterion: ['gini', 'poisson'] }, /Some candidates are for classification/],
  [gridSearch, { algorithm: ['cart'], nEstimators: [5] }, /`nEstimators` is for forests/],
  [gridSearch, { seed: range(1000), maxDepth: range(1000) }, /1000000 candidates, above the limit/],
  [randomSearch, { ccpAlpha: { min: 0, max: 1, log: true } }, /above 0 for log/],
  [randomSearch, { maxDepth: { min: 5, max: 1 } }, /min up to max/],
])('refuses a bad grid (case %#)', async (search, grid, message) => {
  await expect(search(data, { target: 'y', grid })).rejects.toThrow(message);
});
