import { crossValidate, fit, fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertSameModel, makeSparseProblem, toSparse } from '../oracles/sparse';

const BOOSTING = { algorithm: 'gradient-boosting', nEstimators: 6 };

describe('boosting on the filled cells gives the bytes that it gives on all', () => {
  test.each([
    {},
    { minSamplesLeaf: 1, maxLeafNodes: 60 },
    { minSamplesLeaf: 4, l2Regularization: 3, maxBins: 5 },
    { minSamplesLeaf: 3, maxSamples: 0.6, maxFeatures: 0.5, maxFeaturesPerTree: 0.7 },
    { minSamplesLeaf: 2, l1Regularization: 0.5, monotonic: { x2: 1, x3: -1, x5: 1 } },
    { minSamplesLeaf: 2, randomCuts: 2 },
    {
      minSamplesLeaf: 2,
      interactionConstraints: [
        ['x0', 'x2', 'x3'],
        ['x5', 'x8', 'x9'],
      ],
    },
    { minSamplesLeaf: 3, earlyStopping: 2, nEstimators: 12, learningRate: 0.6 },
    { minSamplesLeaf: 2, learningRate: 1, nEstimators: 25 },
  ])('%j', (settings) => {
    for (let seed = 0; seed < 6; seed++) {
      const classes = [0, 2, settings.monotonic ? 0 : 3][seed % 3];
      const { matrix, sparse, target } = makeSparseProblem({
        seed,
        classes,
        rows: 150 + seed * 131,
        width: 30 + seed * 9,
      });
      // Weights this far apart make gradients that rounding hides, so that nodes are searched again exactly.
      const sampleWeight = seed > 2 ? target.map((_, row) => (row % 50 ? 1 : 1e9)) : undefined;
      const options = { ...BOOSTING, target, sampleWeight, seed, ...settings };
      assertSameModel(fitSync(sparse, options), fitSync(matrix, options));
    }
  });

  test('on any number of threads, with several shards and groups', async () => {
    const { matrix, sparse, target } = makeSparseProblem({ rows: 9000, width: 600, density: 0.03 });
    const options = { ...BOOSTING, target, nEstimators: 15, maxSamples: 0.9, minSamplesLeaf: 5 };
    const expected = fitSync(matrix, options);
    for (const threads of [1, 3]) assertSameModel(await fit(sparse, { ...options, threads }), expected);
  });

  test('with more slots than 16 bits can number', () => {
    const matrix = Array.from({ length: 4000 }, (_, row) =>
      Float32Array.from({ length: 280 }, (_, index) => ((row + index) % 5 ? 0 : Math.sin(row * 280 + index))),
    );
    const options = { ...BOOSTING, nEstimators: 2, maxLeafNodes: 4, target: matrix.map((row) => row[3] + row[279]) };
    assertSameModel(fitSync(toSparse(matrix), options), fitSync(matrix, options));
  });

  test('where every cell is 1', async () => {
    const { matrix, target } = makeSparseProblem({ rows: 2000, width: 600, density: 0.05, classes: 2 });
    const marks = matrix.map((row) => row.map((cell) => Number(cell !== 0)));
    for (const more of [{}, { maxSamples: 0.8 }, { earlyStopping: 3 }])
      assertSameModel(
        await fit(toSparse(marks), { ...BOOSTING, target, ...more }),
        fitSync(marks, { ...BOOSTING, target, ...more }),
      );
  });

  test('from a warm start, and stopping by data in either form', () => {
    const [train, held] = [1, 2].map((seed) => {
      const { matrix, target } = makeSparseProblem({ seed });
      return matrix.map((row, place) => [...row, target[place]]);
    });
    const options = { ...BOOSTING, target: 'x40', minSamplesLeaf: 3 };
    const warm = { ...options, warmStart: fitSync(train, options), nEstimators: 12, earlyStopping: 4 };
    const expected = fitSync(train, { ...warm, validation: held });
    for (const validation of [held, toSparse(held)])
      assertSameModel(fitSync(toSparse(train), { ...warm, validation }), expected);
    assertSameModel(fitSync(train, { ...warm, validation: toSparse(held) }), expected);
  });
});

describe('a matrix that could never be dense', () => {
  const [rowCount, width] = [200_000, 30_000];
  const target = Array.from({ length: rowCount }, (_, row) => (row % 100 < 3 ? 'rare' : 'usual'));
  const sparse = {
    indptr: Int32Array.from({ length: rowCount + 1 }, (_, row) => row * 2),
    indices: Int32Array.from({ length: rowCount * 2 }, (_, cell) =>
      cell % 2 ? 100 + (cell % (width - 101)) : (cell / 2) % 100,
    ),
    data: new Float32Array(rowCount * 2).fill(1),
    shape: [rowCount, width],
  };
  const options = { ...BOOSTING, target, nEstimators: 8, learningRate: 0.5 };

  test('is boosted, predicted and cross-validated', async () => {
    const predicted = (await fit(sparse, options)).predict(sparse);
    expect(target.filter((label, row) => label !== predicted[row]).length).toBe(0);
    expect((await crossValidate(sparse, { ...options, folds: 2 })).mean).toBe(1);
  });

  test('is refused where its zeros would take memory', async () => {
    await expect(fit(sparse, { ...options, categorical: ['x0'] })).rejects.toThrow('zeros of sparse columns');
  });
});
