import seedrandom from 'seedrandom';
import {
  calibrate,
  crossValidate,
  evaluate,
  fit,
  fitSync,
  gridSearch,
  load,
  oobCurve,
  permutationImportance,
  predictInterval,
  r2,
  selectFeatures,
  toHtmlReport,
  toOnnx,
  tweedieDeviance,
} from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { range, sum } from '../oracles/impurity';

const policies = range(900).map((row) => {
  const [zone, years] = [row % 3, 0.25 + ((row * 7) % 11) / 4];
  return { zone, town: `t${row % 45}`, years, claims: Math.floor((years * (zone + 1) * ((row * 13) % 5)) / 2) };
});
const column = (name, rows = policies) => rows.map((row) => row[name]);
const BASE = { target: 'claims', exposure: 'years', nEstimators: 15 };
const BOOSTING = { ...BASE, algorithm: 'gradient-boosting' };

test.each([
  ['poisson', 1, BOOSTING],
  ['tweedie', 1.4, { ...BOOSTING, loss: 'tweedie', tweediePower: 1.4 }],
  ['gamma', 2, { ...BOOSTING, loss: 'gamma' }],
  ['a tree', 1, { ...BASE, algorithm: 'cart' }],
])('%s finds the rates with the least deviance under an offset', (_, power, options) => {
  const rows = policies.map((row, index) => ({ ...row, claims: row.claims + 1, weight: 1 + (index % 4) }));
  const rounds = options.algorithm === 'cart' ? { nEstimators: 1 } : { learningRate: 0.7 };
  const model = fitSync(rows, { ...options, ...rounds, features: ['zone'], sampleWeight: 'weight' });
  const rates = range(3).map((zone) => {
    const own = rows.filter((row) => row.zone === zone);
    return (
      sum(own, (row) => row.weight * row.claims * row.years ** (1 - power)) /
      sum(own, (row) => row.weight * row.years ** (2 - power))
    );
  });
  assertClose([...model.predict(range(3).map((zone) => ({ zone, years: 1 })))], rates, 'rates', 1e-4);
});

describe.each([BOOSTING, { ...BOOSTING, loss: 'tweedie', earlyStopping: true }, BASE])('with %o', (options) => {
  const model = load(fitSync(policies, options).toBytes());

  test('doubling the exposure doubles the prediction, however it is asked for', async () => {
    const doubled = policies.map((row) => ({ ...row, years: row.years * 2 }));
    const expected = model.predict(policies).map((mean) => mean * 2);
    expect(model.features).toEqual(['zone', 'town']);
    expect(model.predict(doubled)).toEqual(expected);
    expect(await model.predictAsync(doubled)).toEqual(expected);
    expect(model.predictOne(doubled[5]).prediction).toBe(expected[5]);
    expect(model.predictOne({ ...doubled[5], years: 0 }).prediction).toBe(0);
  });

  test('scores are of the amounts', async () => {
    const [actual, predicted] = [column('claims'), model.predict(policies)];
    const power = model.options.tweediePower ?? 1;
    expect(evaluate(model, policies)).toMatchObject({
      r2: r2(actual, predicted),
      tweedieDeviance: tweedieDeviance(actual, predicted, { power }),
    });
    const { predictions } = await crossValidate(policies, {
      ...options,
      folds: 2,
      shuffle: false,
      keepPredictions: true,
    });
    assertClose(
      predictions.slice(450),
      [...fitSync(policies.slice(0, 450), options).predict(policies.slice(450))],
      'folds',
      1e-9,
    );
  });

  test('the bytes are the same on threads', async () => {
    assertSameBytes(await fit(policies, { ...options, threads: 2 }), model);
  });
});

test('the figures of the fit itself are of the amounts', async () => {
  const forest = fitSync(policies, { ...BASE, nEstimators: 15 });
  const isScored = (_, row) => forest.oob.predictions[row] !== null;
  const [actual, predicted] = [column('claims'), forest.oob.predictions].map((values) => values.filter(isScored));
  assertClose(forest.validation.score, r2(actual, predicted), 'out of bag');
  // Only the curve is of rates, weighed by exposure.
  const years = column('years').filter(isScored);
  const loss = sum(years, (each, row) => (predicted[row] - actual[row]) ** 2 / each);
  assertClose((await oobCurve(forest, policies)).errors.at(-1), loss / sum(years), 'curve', 1e-6);
  const [train, validation] = [policies.slice(0, 600), policies.slice(600)];
  const boosted = fitSync(train, { ...BOOSTING, validation });
  assertClose(boosted.validation.score, evaluate(boosted, validation).r2, 'held out');
  const long = [{ ...policies[2], years: 100 }];
  const [[low, high]] = await predictInterval(await calibrate(boosted, validation), long);
  const [mean] = boosted.predict(long);
  expect([low < mean, high > mean]).toEqual([true, true]);
});

test('searches, importances and warm starts keep the exposure', async () => {
  const only = { ...BOOSTING, features: ['zone'] };
  const { model, scoring } = await gridSearch(policies, {
    ...only,
    loss: 'tweedie',
    scoring: 'tweedie-deviance@1.2',
    folds: 2,
    grid: { tweediePower: [1.1, 1.6] },
  });
  expect(scoring).toBe('tweedieDeviance@1.2');
  expect((await permutationImportance(model, policies, { scoring: 'tweedieDeviance' }))[0].importance).toBeGreaterThan(
    0,
  );
  const warmStart = fitSync(policies, { ...only, nEstimators: 5 });
  assertSameBytes(fitSync(policies, { target: 'claims', warmStart, nEstimators: 15 }), fitSync(policies, only));
});

test('an array of exposures gives rates, and must be given again for scores', () => {
  const options = { ...BOOSTING, features: ['zone'] };
  const [named, listed] = ['years', column('years')].map((exposure) => fitSync(policies, { ...options, exposure }));
  expect(listed.predict([{ zone: 1 }])).toEqual(named.predict([{ zone: 1, years: 1 }]));
  expect(evaluate(listed, policies, { exposure: 'years' })).toEqual(evaluate(named, policies));
  expect(() => evaluate(listed, policies)).toThrow('`exposure` is required');
});

test('a row with no exposure and no claim is dropped', () => {
  const idle = { ...policies[0], years: 0, claims: 0 };
  assertSameBytes(fitSync([idle, ...policies], BOOSTING), fitSync(policies, BOOSTING));
});

test('refusals name their cause', async () => {
  const fitWith = (cells, options) => () =>
    fitSync([...policies, { ...policies[0], ...cells }], { ...BOOSTING, ...options });
  expect(fitWith({ years: -1 })).toThrow(/"years" has -1 in row 900, but an exposure must be/);
  expect(fitWith({ years: null })).toThrow('an exposure must be');
  expect(fitWith({ years: 0, claims: 2 })).toThrow('a target of 2 needs some exposure');
  expect(fitWith({}, { loss: 'huber' })).toThrow("`exposure` needs `loss: 'poisson'`");
  expect(fitWith({}, { task: 'classification' })).toThrow('`exposure` is for regression');
  expect(fitWith({}, { algorithm: 'auto', nEstimators: undefined })).toThrow('cannot take an `exposure`');
  const model = fitSync(policies, BOOSTING);
  expect(() => model.predict([{ zone: 1, town: 't1' }])).toThrow('years');
  expect(() => model.predictOne({ ...policies[0], years: -2 })).toThrow('an exposure must be');
  expect(() => toOnnx(model)).toThrow('`exposure`');
  await expect(toHtmlReport(model, policies)).rejects.toThrow('exposure');
});

test('a loss chooses boosting, which features cannot be selected by', async () => {
  const data = { x: [1, 2, 3, 4], years: [1, 2, 1, 2], y: [0, 1.5, 0, 3] };
  const options = { target: 'y', exposure: 'years', loss: 'tweedie' };
  expect(fitSync(data, options).algorithm).toBe('gradient-boosting');
  for (const boosted of [options, { target: 'years', task: 'ranking', groups: 'x' }])
    await expect(selectFeatures(data, boosted)).rejects.toThrow('need a random forest or extra trees');
});

test.each(['random-forest', 'extra-trees', 'cart'])(
  '%s with its defaults beats a guess at rare claims',
  (algorithm) => {
    const random = seedrandom('rare claims');
    const draw = () =>
      range(4000).map(() => {
        const [age, noise, years] = [random(), random(), 0.05 + random()];
        return { age, noise, years, claims: Number(random() < years * (0.02 + 0.3 * age * age)) };
      });
    const model = fitSync(draw(), { target: 'claims', exposure: 'years', algorithm });
    const { tweedieDeviance, baseline } = evaluate(model, draw());
    expect(tweedieDeviance).toBeLessThan(baseline.tweedieDeviance);
  },
);

test('leaves may have one row where no target is 0', () => {
  const common = policies.map((row) => ({ ...row, claims: row.claims + 1 }));
  expect(fitSync(common, BASE).options.minSamplesLeaf).toBe(1);
});

test('messages speak of what was given', () => {
  const dated = policies.map((row, place) => ({ ...row, years: new Date(2020, 0, place) }));
  expect(() => fitSync(dated, BASE)).toThrow('Column "years" holds dates');
  const refunded = [{ ...policies[0], years: 0.25, claims: -1 }, ...policies];
  expect(() => fitSync(refunded, BASE)).toThrow('row 0 has -1, in the target "claims"');
  expect(() => fitSync(policies, { ...BASE, tweediePower: 1.2 })).toThrow("`tweediePower` needs `loss: 'tweedie'`");
});
