import {
  checkData,
  crossValidate,
  evaluate,
  explain,
  fit,
  fitSync,
  gridSearch,
  load,
  partialDependence,
  permutationImportance,
  readTable,
  toHtmlReport,
  toOnnx,
  trainTestSplit,
} from 'treefit';
import { load as loadAlone } from 'treefit/predict';
import { describe, expect, test } from 'vitest';
import { treefitError } from '../oracles/assertions';
import { assertSameModel, makeSparseProblem, toSparse } from '../oracles/sparse';

describe('a sparse matrix gives the bytes of its dense form', () => {
  test.each([
    ['cart', 0],
    ['cart', 3],
    ['random-forest', 0],
    ['random-forest', 2],
    ['extra-trees', 0],
    ['extra-trees', 3],
    ['gradient-boosting', 0],
    ['gradient-boosting', 3],
    ['id3', 2],
    ['c4.5', 2],
    ['isolation-forest', 0],
  ])('%s with %i classes', (algorithm, classes) => {
    for (let seed = 0; seed < 3; seed++) {
      const { matrix, sparse, target } = makeSparseProblem({ seed, classes, rows: 100 + seed * 150 });
      const options = {
        algorithm,
        seed,
        ...(/forest|trees|boosting/.test(algorithm) && { nEstimators: 6 }),
        ...(algorithm !== 'isolation-forest' && {
          target,
          sampleWeight: seed === 1 ? target.map((_, row) => row % 3) : undefined,
          categorical: seed === 2 ? ['x1'] : undefined,
        }),
      };
      const model = fitSync(sparse, options);
      assertSameModel(model, fitSync(matrix, options));
      expect(model.predict(sparse)).toEqual(model.predict(matrix));
    }
  });

  test('auto', async () => {
    const { matrix, sparse, target } = makeSparseProblem({ classes: 2, rows: 120, width: 12 });
    const options = { algorithm: 'auto', effort: 'fast', target };
    assertSameModel(await fit(sparse, options), await fit(matrix, options));
  });

  test('in arrays of any type, with stored zeros, and with the target among its named columns', () => {
    const matrix = Array.from({ length: 60 }, (_, row) => [row % 2, row % 7 ? 0 : row, row % 5 ? 0 : 3]);
    const { indptr, indices, data, shape } = toSparse(
      matrix.map((row, place) => (place % 4 ? row : row.map((cell) => cell || 99))),
    );
    const stored = data.map((cell) => cell % 99);
    const options = { featureNames: ['y', 'a', 'b'], target: 'y', task: 'classification', nEstimators: 3 };
    const expected = fitSync(matrix, options);
    for (const [Index, Value] of [
      [Int32Array, Float32Array],
      [Uint16Array, Uint8Array],
      [BigInt64Array, BigInt64Array],
    ]) {
      const convert = (List, list) => List.from(list, List === BigInt64Array ? BigInt : Number);
      const given = {
        indptr: convert(Index, indptr),
        indices: convert(Index, indices),
        data: convert(Value, stored),
        shape,
      };
      assertSameModel(fitSync(given, options), expected);
    }
  });
});

describe.each(['random-forest', 'gradient-boosting'])('with %s, a sparse matrix gives the same', (algorithm) => {
  const { matrix, sparse, target } = makeSparseProblem({ seed: 5, classes: 2, rows: 200, width: 20 });
  const options = { algorithm, target, nEstimators: 5, minSamplesLeaf: 3 };
  const model = fitSync(sparse, options);

  test.each(
    Object.entries({
      evaluation: (data) => evaluate(model, data, { target, sampleWeight: target.map((_, row) => row % 4) }),
      folds: (data) => crossValidate(data, { ...options, folds: 3, keepPredictions: true }),
      search: async (data) => {
        const { results, model: best } = await gridSearch(data, { ...options, folds: 2, grid: { maxDepth: [2, 4] } });
        return [results, best.predict(matrix)];
      },
      importances: (data) => permutationImportance(model, data, { target, repeats: 2 }),
      'SHAP values': (data) => explain(model, data),
      dependence: (data) => partialDependence(model, data, { feature: 'x2' }),
      check: (data) => checkData(model, data),
      report: (data) => toHtmlReport(model, data, { target }),
      'answers once saved': (data) => [load, loadAlone].map((open) => open(model.toBytes()).predictProba(data)),
    }),
  )('%s', async (_, use) => {
    expect(await use(sparse)).toEqual(await use(matrix));
  });

  test('split and ONNX file', () => {
    const [parts, expected] = [sparse, matrix].map((data) => trainTestSplit(data, { target }));
    const [first, second] = [parts, expected].map(({ train, trainTarget }) =>
      fitSync(train, { ...options, target: trainTarget }),
    );
    expect(toOnnx(first)).toEqual(toOnnx(second));
    expect(first.predictProba(parts.test)).toEqual(first.predictProba(expected.test));
  });
});

describe('a faulty sparse matrix is refused', () => {
  const sound = { indptr: [0, 2, 2, 3], indices: [0, 3, 1], data: [1, 2, 3], shape: [3, 4] };
  const options = { target: ['a', 'b', 'a'], algorithm: 'gradient-boosting', nEstimators: 2 };
  const model = fitSync(sound, options);

  test.each([
    [{ indices: [0, 4, 1] }, 'has the index 4 in row 0, but its 4 columns are counted from 0 to 3'],
    [{ indices: [0, 3, -1] }, 'has the index -1 in row 2, but'],
    [{ indices: [0, 1.5, 1] }, 'has the index 1.5 in row 0, but'],
    [{ indices: [0, NaN, 1] }, 'has the index NaN in row 0, but'],
    [{ indices: [3, 0, 1] }, 'has the index 0 in row 0 after 3'],
    [{ indices: [3, 3, 1] }, 'has the index 3 in row 0 twice'],
    [{ indices: [0, 3] }, 'has 2 `indices`, but 3 values'],
    [{ indptr: [0, 2, 3] }, '`indptr` needs 4 numbers, not 3'],
    [{ indptr: [0, 1, 2, 2, 3] }, 'not as CSC'],
    [{ indptr: [1, 2, 2, 3] }, 'must run from 0 to 3, not from 1 to 3'],
    [{ indptr: [0, 2, 2, 2] }, 'not from 0 to 2'],
    [{ indptr: [0, 2, 1, 3] }, 'has 1 after 2 in `indptr`'],
    [{ shape: undefined }, 'needs an array as `shape`'],
    [{ shape: [3] }, 'needs two whole numbers'],
    [{ shape: [3, -4] }, 'needs two whole numbers'],
    [{ data: [1, '2', 3] }, 'has "2" at 1 in `data`'],
    [{ format: 'csc' }, 'has the format "csc"'],
  ])('%j', (change, message) => {
    for (const use of [(data) => fitSync(data, options), (data) => model.predict(data)]) {
      expect(() => use({ ...sound, ...change })).toThrow(message);
      expect(() => use({ ...sound, ...change })).toThrow(expect.objectContaining(treefitError('INVALID_DATA')));
    }
  });

  test('far into a large one, whose sound rows are predicted in pieces', () => {
    const { matrix, sparse, target } = makeSparseProblem({ rows: 6000, width: 60 });
    const large = fitSync(sparse, { target, algorithm: 'gradient-boosting', nEstimators: 20 });
    expect(large.predict(sparse)).toEqual(large.predict(matrix));
    for (const maxDepth of [5, null]) {
      const forest = fitSync(sparse, { target: target.map((amount) => amount > 0), nEstimators: 8, maxDepth });
      expect(forest.predictProba(sparse)).toEqual(forest.predictProba(matrix));
    }
    expect(large.predict({ indptr: [0], indices: [], data: [], shape: [0, 60] })).toHaveLength(0);
    sparse.indices[sparse.indices.length - 1] = 60;
    expect(() => large.predict(sparse)).toThrow('has the index 60 in row 5999');
  });

  test('for an infinite value, another width, or too many columns', () => {
    expect(() => fitSync({ ...sound, data: [1, 2, Infinity] }, options)).toThrow('Column "x1" has Infinity in row 2');
    expect(() => model.predict({ ...sound, shape: [3, 5] })).toThrow('A row has 5 values, but the model needs 4');
    expect(() => fitSync({ ...sound, shape: [3, 2e6] }, options)).toThrow('more than 1000000 features');
  });
});

describe('a record for a model of sparse data', () => {
  const { matrix, sparse, target } = makeSparseProblem({ seed: 3 });
  const featureNames = matrix[0].map((_, index) => (index === 2 ? 'constructor' : `w${index}`));
  const options = { target, featureNames, nEstimators: 3, categorical: ['w1'] };
  const model = load(fitSync(sparse, options).toBytes());
  const toRecord = (row) =>
    Object.fromEntries(
      row.flatMap((cell, index) => (cell === 0 ? [] : [[featureNames[index], Number.isNaN(cell) ? null : cell]])),
    );
  const records = matrix.map(toRecord);

  test('may omit its zeros, and null is still missing', () => {
    const expected = model.predict(matrix);
    expect(records.map((record) => model.predictOne(record).prediction)).toEqual([...expected]);
    expect(model.predict(records)).toEqual(expected);
    expect(evaluate(model, records, { target })).toEqual(evaluate(model, matrix, { target }));
    expect(model.predictOne({})).toEqual(model.predictOne(matrix[0].map(() => 0)));
    expect(model.predict([{ W8: 0.4, unseen: 1 }])[0]).toBe(model.predictOne({ w8: 0.4 }).prediction);
  });

  const read = (rows) => readTable(new TextEncoder().encode(JSON.stringify(rows)));

  test('means the same in a file', async () => {
    const table = await read(records);
    expect(model.predict(table)).toEqual(model.predict(matrix));
    expect(model.predict(table.take([9, 2, 2]))).toEqual(model.predict([matrix[9], matrix[2], matrix[2]]));
    expect(evaluate(model, table, { target })).toEqual(evaluate(model, matrix, { target }));
  });

  test('means the same in a warm start', async () => {
    const more = { target, warmStart: model, nEstimators: 6 };
    const expected = fitSync(sparse, more).predict(matrix);
    for (const data of [records, await read(records)]) expect(fitSync(data, more).predict(matrix)).toEqual(expected);
  });

  test('may hold only its targets', () => {
    const both = fitSync(sparse, { featureNames, targets: ['w7', 'w8'], task: 'regression', nEstimators: 2 });
    expect(both.predict([{ w7: 1, w8: 1 }])).toEqual(both.predict([{}]));
  });

  test('tells a zero from a missing value in nested objects, and across the blocks of a file', async () => {
    const cells = { indptr: [0, 0, 1, 2], indices: [0, 0], data: [5, NaN], shape: [3, 2] };
    const names = { featureNames: ['w.a', 'b'], target: ['zero', 'five', 'missing'] };
    const teller = fitSync(cells, { ...names, algorithm: 'cart' });
    const cases = [
      ['five', { w: { a: 5 }, note: { by: 'x' } }],
      ['zero', { w: { c: 1 }, b: 0 }],
      ['zero', { b: 0 }],
      ['missing', { w: { a: null } }],
      ['missing', { w: null }],
    ];
    for (const [label, record] of cases) {
      expect(teller.predictOne(record).prediction).toBe(label);
      for (const [otherLabel, other] of cases) {
        // A file is read 512 records at a time.
        for (const count of [1, 512]) {
          const rows = [...Array(count).fill(record), other];
          expect(teller.predict(rows).slice(-2)).toEqual([label, otherLabel]);
          expect(teller.predict(await read(rows)).slice(-2), JSON.stringify([record, other, count])).toEqual([
            label,
            otherLabel,
          ]);
        }
      }
    }
  });

  test('is refused if none of its keys is known, or if the model is of dense data', () => {
    expect(() => model.predictOne({ f8: 1 })).toThrow('has no key "w0"');
    expect(() => model.predict([{ f8: 1 }])).toThrow('has no column "w0"');
    expect(() => fitSync(matrix, options).predictOne({ w8: 1 })).toThrow('has no key "w0"');
  });
});
