import { fit, fitSync, load } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertSameBytes } from '../oracles/assertions';
import { INPUT_FORMS } from '../oracles/input-forms';
import {
  ALGORITHMS,
  continuous,
  makeProblem,
  mapColumns,
  optionsFor,
  text,
  whole,
  withMissing,
} from '../oracles/problems';
import { listNodes } from '../oracles/router';

const kinds = [withMissing(continuous, 0.1), whole(100), withMissing(text(6), 0.1), continuous];

describe.each(ALGORITHMS)('%s', (algorithm) => {
  const { columns, targets } = makeProblem({ rows: 300, kinds, classes: 3 });
  const labels = targets.map((target) => 'abc'[target]);

  test('gives the same bytes from records, columns, typed arrays and CSV', async () => {
    const data = { ...columns, label: labels };
    const options = { algorithm, target: 'label' };
    const expected = fitSync(data, options);
    const typed = { ...data, x0: Float64Array.from(data.x0, (value) => value ?? NaN), x1: Uint8Array.from(data.x1) };
    for (const form of [data, typed, INPUT_FORMS.records(data), INPUT_FORMS.table(data)]) {
      assertSameBytes(fitSync(form, options), expected);
      assertSameBytes(await fit(form, options), expected);
    }
  });

  // A model fitted on a matrix also records the matrix's width, so its bytes may differ.
  test('gives the same trees from a matrix', () => {
    const splits = (data) =>
      listNodes(fitSync(data, { algorithm, target: labels }).trees.at(-1)).map((node) => [
        node.feature,
        node.threshold,
        node.categories,
        node.value,
      ]);
    expect(splits(INPUT_FORMS.matrix(columns))).toEqual(splits(columns));
  });
});

describe.each([
  [{ classes: 3 }, {}],
  [{ criterion: 'squared-error', weights: 'fractional' }, { maxFeaturesPerTree: 3 }],
  [{ classes: 2 }, { algorithm: 'extra-trees' }],
])('warmStart, %o %o', (task, settings) => {
  const problem = makeProblem({ rows: 300, kinds, ...task });
  const options = (nEstimators, more) => optionsFor(problem, { ...settings, seed: 5, nEstimators, ...more });

  test.each([
    [50, 100],
    [1, 4],
  ])('from %i trees to %i gives the bytes of one fit', async (start, total) => {
    const expected = fitSync(problem.columns, options(total));
    const first = fitSync(problem.columns, options(start));
    for (const warmStart of [first, load(first.toBytes())]) {
      assertSameBytes(fitSync(problem.columns, options(total, { warmStart })), expected);
      assertSameBytes(await fit(problem.columns, options(total, { warmStart })), expected);
    }
    assertSameBytes(first, fitSync(problem.columns, options(start)));
  });

  test('refuses to lose trees or to change the columns', () => {
    const warmStart = fitSync(problem.columns, options(4));
    const refusal = expect.objectContaining({ name: 'TreefitError' });
    const { x0, ...others } = problem.columns;
    expect(() => fitSync(problem.columns, options(2, { warmStart }))).toThrow(refusal);
    expect(() => fitSync({ renamed: x0, ...others }, options(8, { warmStart }))).toThrow(refusal);
  });
});

test("fitting and predicting leave the caller's data as it was", async () => {
  const problem = makeProblem({ rows: 20_000, kinds, criterion: 'squared-error', weights: 'whole' });
  const toTyped = (values) => Float64Array.from(values, (value) => value ?? NaN);
  const columns = mapColumns(problem.columns, (column, name) => (name === 'x2' ? column : toTyped(column)));
  const options = {
    target: toTyped(problem.targets),
    sampleWeight: toTyped(problem.weights),
    nEstimators: 10,
    threads: 2,
  };
  const before = structuredClone({ columns, options });
  const model = await fit(columns, options);
  await model.predictAsync(columns, { threads: 2 });
  model.predict(columns);
  expect({ columns, options }).toEqual(before);
});
