import {
  concordanceIndex,
  crossValidate,
  evaluate,
  fit,
  fitSync,
  load,
  permutationImportance,
  predictSurvival,
} from 'treefit';
import { expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { naiveScores } from '../oracles/boosting';
import { range, sum } from '../oracles/impurity';
import { findLeaf } from '../oracles/router';

/** Many times are tied, between events and with censored rows. */
const makePatients = (count) =>
  range(count).map((row) => {
    const age = (row * 37) % 23;
    return {
      age,
      noise: (row * 11) % 7,
      days: Math.floor((((row * row) % 41) * (30 - age)) / 20),
      died: row % 3 > 0,
      weight: 1 + (row % 4) / 2,
    };
  });
const patients = makePatients(300);
const SURVIVAL = { target: 'days', event: 'died', loss: 'cox', sampleWeight: 'weight', nEstimators: 10 };

const riskAt = (rows, scores, time) =>
  sum(rows, ({ days, weight }, row) => (days >= time ? weight * Math.exp(scores[row]) : 0));

test('each leaf takes the step of the partial likelihood', () => {
  const model = fitSync(patients, { ...SURVIVAL, nEstimators: 3, maxLeafNodes: 5 });
  expect(model.options).toMatchObject({ task: 'survival', loss: 'cox' });
  for (const [round, tree] of model.trees.entries()) {
    const scores = naiveScores(model, patients, round).flat();
    const steps = patients.map(({ days, died, weight }) => (died * weight) / riskAt(patients, scores, days));
    const expected = patients.map(
      ({ days }, row) => Math.exp(scores[row]) * sum(steps, (step, other) => (patients[other].days <= days ? step : 0)),
    );
    const values = patients.map((row) => findLeaf(tree, row).value);
    expect(new Set(values).size).toBe(5);
    for (const value of new Set(values)) {
      const add = (amountOf) =>
        sum(patients, ({ weight }, row) => (values[row] === value ? weight * amountOf(row) : 0));
      assertClose(
        value,
        0.1 * (add((row) => patients[row].died) / add((row) => expected[row]) - 1),
        `round ${round}`,
        1e-4,
      );
    }
  }
});

test("where no feature matters, the curve is Kaplan and Meier's", async () => {
  const model = load(fitSync(patients, { ...SURVIVAL, minSamplesLeaf: 200 }).toBytes());
  const times = range(70);
  let surviving = 1;
  const curve = times.map((time) => {
    const deaths = sum(patients, ({ days, died, weight }) => (days === time) * died * weight);
    surviving *=
      deaths > 0
        ? 1 -
          deaths /
            riskAt(
              patients,
              patients.map(() => 0),
              time,
            )
        : 1;
    return surviving;
  });
  const [predicted] = await predictSurvival(model, patients.slice(0, 1), { times });
  expect(Math.max(...predicted.map((chance, time) => Math.abs(chance - curve[time])))).toBeLessThan(1e-6);
});

test('it stops at the round with the best partial likelihood', () => {
  const [train, validation] = [patients.slice(0, 150), patients.slice(150)];
  const options = { ...SURVIVAL, minSamplesLeaf: 3, nEstimators: 15 };
  const losses = range(15).map((round) => {
    const scores = fitSync(train, { ...options, nEstimators: round + 1 })
      .predictRaw(validation)
      .flat();
    return sum(
      validation,
      ({ days, died, weight }, row) => died * weight * (Math.log(riskAt(validation, scores, days)) - scores[row]),
    );
  });
  const model = load(fitSync(train, { ...options, validation, earlyStopping: 15 }).toBytes());
  expect(model.options.nEstimators).toBe(losses.indexOf(Math.min(...losses)) + 1);
  expect(model.validation).toMatchObject({ scoring: 'concordanceIndex', baseline: 0.5 });
  assertClose(
    model.validation.score,
    evaluate(model, validation, { sampleWeight: 'weight' }).concordanceIndex,
    'score',
    1e-6,
  );
});

test('the bytes are the same on threads, after a warm start, and however events are written', async () => {
  const rows = makePatients(20_000);
  const model = fitSync(rows, SURVIVAL);
  assertSameBytes(await fit(rows, { ...SURVIVAL, threads: 3 }), model);
  assertSameBytes(
    fitSync(rows, { ...SURVIVAL, event: undefined, warmStart: fitSync(rows, { ...SURVIVAL, nEstimators: 3 }) }),
    model,
  );
  for (const words of [
    [0, 1],
    ['No', 'Yes'],
  ]) {
    assertSameBytes(
      fitSync(
        rows.map((row) => ({ ...row, died: words[Number(row.died)] })),
        SURVIVAL,
      ),
      model,
    );
  }
});

test('scores, folds and importances go by concordance', async () => {
  const model = fitSync(patients, SURVIVAL);
  const [days, event] = ['days', 'died'].map((name) => patients.map((row) => row[name]));
  expect(evaluate(model, patients)).toMatchObject({
    concordanceIndex: concordanceIndex(days, model.predict(patients), { event }),
    rows: 300,
  });
  const { scoring, mean } = await crossValidate(patients, SURVIVAL);
  expect([scoring, mean > 0.55]).toEqual(['concordanceIndex', true]);
  expect((await permutationImportance(model, patients))[0].feature).toBe('age');
});

test('spaces around an event are ignored', () => {
  const padded = patients.map((row) => ({ ...row, died: row.died ? 'yes ' : ' no' }));
  expect(fitSync(padded, SURVIVAL).predict(patients)).toEqual(fitSync(patients, SURVIVAL).predict(patients));
});

test.each([(day) => new Date(2020, 0, day), (day) => `2020-01-${day}`, (day) => `${day}/01/2020`])(
  'a date is no survival time: %s',
  (spell) => {
    const dated = patients.map((row, place) => ({ ...row, days: place ? spell(10 + (place % 20)) : null }));
    expect(() => fitSync(dated, { ...SURVIVAL, dropMissingTarget: true })).toThrow(
      'Column "days" holds dates, but a survival time is how long',
    );
  },
);

test('refusals name their cause', async () => {
  const fitWith = (cells, options) => () =>
    fitSync([...patients, { ...patients[0], ...cells }], { ...SURVIVAL, ...options });
  expect(fitWith({ days: -1 })).toThrow('times of 0 or more, but row 300 has -1');
  expect(fitWith({ died: 2 })).toThrow('`event` must be 1, true or yes');
  expect(fitWith({}, { event: new Uint8Array(301) })).toThrow('no event was observed');
  expect(fitWith({}, { event: undefined, task: 'survival' })).toThrow('Survival needs `event`');
  expect(fitWith({}, { algorithm: 'random-forest' })).toThrow('`loss` is for gradient boosting');
  const regression = fitSync(patients, { target: 'weight', nEstimators: 1 });
  await expect(predictSurvival(regression, patients, { times: [1] })).rejects.toThrow("need `task: 'survival'`");
});

test('a few events are shared out among the folds, and the rows that are held out', async () => {
  const rare = makePatients(200).map((row, place) => ({ ...row, died: place % 25 === 1 }));
  for (const seed of range(10)) {
    expect(fitSync(rare, { ...SURVIVAL, earlyStopping: true, seed }).validation.score).toBeGreaterThanOrEqual(0);
    expect((await crossValidate(rare, { ...SURVIVAL, stratify: true, seed })).mean).toBeGreaterThanOrEqual(0);
  }
});

test.each([null, '', 'NA'])('an event of %j is a missing target', (died) => {
  const gapped = patients.toSpliced(7, 0, { ...patients[0], died });
  expect(() => fitSync(gapped, SURVIVAL)).toThrow(/"died" has no value in 1 of 301 rows.*`dropMissingTarget`/);
  const [whole, model] = [fitSync(patients, SURVIVAL), fitSync(gapped, { ...SURVIVAL, dropMissingTarget: true })];
  expect(model.notes).toContain('Dropped 1 of 301 rows for having no `event`.');
  expect(evaluate(model, gapped, { dropMissingTarget: true })).toEqual(evaluate(whole, patients));
});
