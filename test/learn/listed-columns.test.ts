// Columns so empty that they list their filled rows. Every kernel that reads a column must give what its dense form gives.

import { crossValidate, fit, fitSync, gridSearch, permutationImportance, selectFeatures } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertSameModel, makeSparseProblem } from '../oracles/sparse';

const makeProblem = (classes, size = {}) =>
  makeSparseProblem({ classes, rows: 900, width: 30, density: 0.02, ...size });
const weigh = (target) => target.map((_, row) => 1 + (row % 3));

describe('the bytes of the dense form', () => {
  test.each([
    [0, { algorithm: 'cart' }],
    [0, { algorithm: 'cart', criterion: 'absolute-error', maxDepth: 8 }],
    [3, { algorithm: 'cart', ccpAlpha: 'cv' }],
    [0, { nEstimators: 3, keepTargets: true }],
    [2, { nEstimators: 3 }],
    [3, { nEstimators: 3, criterion: 'entropy', sampleWeight: weigh, categorical: ['x1'] }],
    [0, { algorithm: 'extra-trees', nEstimators: 3 }],
    [0, { algorithm: 'extra-trees', nEstimators: 3, bootstrap: true }],
    [2, { algorithm: 'extra-trees', nEstimators: 3, maxFeatures: 2 }],
    [2, { algorithm: 'id3' }],
    [3, { algorithm: 'c4.5' }],
    [0, { algorithm: 'isolation-forest', nEstimators: 5, target: undefined }],
    [0, { algorithm: 'auto', effort: 'fast' }],
    [2, { algorithm: 'auto', effort: 'standard' }],
  ])('with %i classes and %j', (classes, settings) => {
    const { matrix, sparse, target } = makeProblem(classes, settings.algorithm === 'auto' ? { rows: 300 } : {});
    const options = { target, ...settings, sampleWeight: settings.sampleWeight?.(target) };
    const [model, expected] = [sparse, matrix].map((data) => fitSync(data, options));
    assertSameModel(model, expected);
    expect(model.oob).toEqual(expected.oob);
  });

  test.each(['cart', 'random-forest', 'extra-trees'])(
    'for %s in float32, with cells copied into blocks',
    async (algorithm) => {
      const { matrix, sparse, target } = makeProblem(0, { rows: 12_000, width: 200, density: 0.01 });
      const options = {
        algorithm,
        target,
        maxDepth: 12,
        maxFeatures: 0.5,
        ...(algorithm !== 'cart' && { nEstimators: 2 }),
      };
      assertSameModel(
        await fit({ ...sparse, data: Float32Array.from(sparse.data) }, options),
        await fit(
          matrix.map((row) => Float32Array.from(row)),
          options,
        ),
      );
    },
  );

  test.each(['cart', 'random-forest', 'extra-trees'])(
    'for %s, whichever features their cells rule out',
    (algorithm) => {
      for (let seed = 0; seed < 12; seed++) {
        const { matrix, sparse, target } = makeProblem([0, 2, 5][seed % 3], {
          seed,
          rows: 700,
          width: 150,
          density: 0.01,
        });
        const sampleWeight = [undefined, undefined, weigh(target), target.map((_, row) => 1e-30 * 30 ** (row % 6))][
          seed % 4
        ];
        const options = {
          algorithm,
          target: seed === 9 ? target.map((amount) => amount + 1e12) : target,
          seed,
          sampleWeight,
          ...(algorithm !== 'cart' && { nEstimators: 2 }),
          ...{ 1: { minSamplesLeaf: 3 }, 4: { maxLeafNodes: 20 }, 6: { monotonic: { x2: 1, x3: -1 } } }[seed],
        };
        assertSameModel(fitSync(sparse, options), fitSync(matrix, options));
      }
    },
  );

  test('for several targets and for survival', () => {
    const { matrix, sparse, target } = makeProblem(0);
    const featureNames = matrix[0].map((_, index) => `c${index}`);
    for (const options of [
      { featureNames, targets: ['c2', 'c3'] },
      { target: target.map(Math.abs), event: target.map((_, row) => row % 3 > 0) },
    ])
      assertSameModel(...[sparse, matrix].map((data) => fitSync(data, { ...options, nEstimators: 2 })));
  });
});

describe.each(['random-forest', 'extra-trees', 'gradient-boosting'])(
  'with %s, the dense form has the same',
  (algorithm) => {
    const { matrix, sparse, target } = makeProblem(2, { seed: 1 });
    const options = { algorithm, target, nEstimators: 4, minSamplesLeaf: 2 };
    const model = fitSync(sparse, options);

    test.each(
      Object.entries({
        folds: (data) => crossValidate(data, { ...options, categorical: ['x1'], folds: 3, keepPredictions: true }),
        'search among algorithms': async (data) => {
          const grid = { algorithm: [algorithm, 'random-forest'], maxDepth: [3, 9] };
          const { results, model: best } = await gridSearch(data, { target, nEstimators: 3, folds: 2, grid });
          return [results, best.predict(matrix)];
        },
        importances: (data) => permutationImportance(model, data, { target, repeats: 2 }),
        ...(algorithm !== 'gradient-boosting' && {
          selection: async (data) =>
            (await selectFeatures(data, { ...options, bootstrap: true })).model.predict(matrix),
        }),
      }),
    )('%s', async (_, use) => {
      expect(await use(sparse)).toEqual(await use(matrix));
    });
  },
);

test('out-of-bag importances are those of the dense form', async () => {
  const { matrix, sparse, target } = makeProblem(2);
  const model = fitSync(sparse, { target, nEstimators: 4 });
  const [found, expected] = await Promise.all(
    [sparse, matrix].map((data) => permutationImportance(model, data, { target, oob: true })),
  );
  expect(found).toEqual(expected);
});

test.each(['random-forest', 'extra-trees', 'isolation-forest'])('%s fits what would be 6 GB of cells', (algorithm) => {
  const [rows, width] = [300_000, 20_000];
  const indices = Int32Array.from({ length: rows }, (_, row) => (row % 3 ? 1 + (row % (width - 1)) : 0));
  const indptr = Int32Array.from({ length: rows + 1 }, (_, row) => row);
  const matrix = { indptr, indices, data: new Float32Array(rows).fill(1), shape: [rows, width] };
  const target = algorithm === 'isolation-forest' ? undefined : Array.from(indices, (index) => index === 0);
  const model = fitSync(matrix, { algorithm, nEstimators: 1, maxDepth: 1, ...(target && { target, maxFeatures: 20 }) });
  expect(model.predict(matrix)).toHaveLength(rows);
});
