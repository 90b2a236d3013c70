import {
  evaluate,
  fitSync,
  load,
  permutationImportance,
  predictQuantiles,
  selectFeatures,
  toHtmlReport,
} from 'treefit';
import { expect, test } from 'vitest';
import { range, sum } from '../oracles/impurity';
import { createPicker, mixFit } from '../oracles/mixes';
import { continuous, makeProblem, repeat } from '../oracles/problems';

const INFORMATIVE = ['x12', 'x3', 'x47', 'x71', 'x99'];

test.each([1, 2])('finds 5 informative columns among 100 (seed %i)', async (seed) => {
  const label = (random, row, columns) =>
    Number(sum(INFORMATIVE, (name) => columns[name][row] - 0.5) + (random() - 0.5) / 2 > 0);
  const { columns, targets } = makeProblem({ rows: 600, kinds: repeat(100, continuous), label, seed });
  const { features, model, rounds } = await selectFeatures(columns, { target: targets, nEstimators: 50, seed });
  expect(rounds.find((round) => round.features.length === 5).features.toSorted()).toEqual(INFORMATIVE);
  expect(features.slice(0, 5).sort()).toEqual(INFORMATIVE);
  expect(features.length).toBeLessThan(10);
  expect(model.notes.join()).toMatch(/optimistic/);
});

test.each(['random-forest', 'extra-trees'])(
  'each round of %s is a plain fit on the strongest of the round before',
  async (algorithm) => {
    for (const seed of range(6)) {
      const { data, options } = mixFit(createPicker(seed), algorithm, { rows: 100 });
      const all = { ...options, nEstimators: 12, seed };
      const { features, model, rounds } = await selectFeatures(data, all);
      expect(rounds.map((round) => round.features.length)).toEqual(
        range(options.features.length)
          .map((index) => index + 1)
          .reverse(),
      );
      const best = rounds.findLast(({ oobError }) => rounds.every((other) => oobError <= other.oobError));
      expect(features).toEqual(best.features);
      for (const [index, round] of rounds.entries()) {
        const kept = (rounds[index - 1] ?? round).features.slice(0, round.features.length).sort();
        const plain = fitSync(data, { ...all, bootstrap: true, features: kept });
        expect([round.oobScore, round.oobError]).toEqual([plain.oob.score, 1 - plain.oob.score]);
        expect(round.importances).toEqual(await permutationImportance(plain, data, { oob: true, sampleWeight: 'w' }));
        if (round === best)
          expect({ ...load(model.toBytes()).toJSON(), notes: [] }).toEqual({
            ...plain.toJSON(),
            notes: [],
            oob: { score: null, coverage: plain.oob.coverage },
            validation: undefined,
          });
      }
    }
  },
);

const { columns, targets } = makeProblem({ rows: 80, kinds: repeat(12, continuous) });
const select = (options) => selectFeatures(columns, { target: targets, nEstimators: 10, ...options });

test.each([
  [{ dropShare: 0.5, minFeatures: 2 }, [12, 6, 3, 2]],
  [{ minFeatures: 12 }, [12]],
  [{ top: 3, maxFeatures: 8, maxFeaturesPerTree: 10 }, [12, 3]],
])('%o has rounds of %o features', async (options, sizes) => {
  const { rounds, features } = await select(options);
  expect(rounds.map((round) => round.features.length)).toEqual(sizes);
  if (options.top) expect(features.toSorted()).toEqual(rounds[0].features.slice(0, 3).sort());
});

test('`tolerance` trades a little error for fewer features', async () => {
  const [strict, loose] = [await select({}), await select({ tolerance: 0.15 })];
  const lowest = Math.min(...strict.rounds.map(({ oobError }) => oobError));
  expect(loose.features).toEqual(strict.rounds.findLast(({ oobError }) => oobError <= lowest + 0.15).features);
  expect(loose.model.features.length).toBeLessThan(strict.model.features.length);
});

test.each([
  [{ algorithm: 'cart' }, /need a random forest/],
  [{ bootstrap: false }, /need a random forest/],
  [{ top: 13 }, /`top` is 13, above the number of features, 12/],
  [{ top: 2, minFeatures: 2 }, /`minFeatures` has no use/],
  [{ dropShare: 1 }, /`dropShare` must be a share/],
  [{ maxFeatures: 13 }, /`maxFeatures` is 13, above the number of features, 12/],
])('refuses %o', (options, message) => expect(select(options)).rejects.toThrow(message));

test.each([
  ['random-forest', (value) => value],
  ['extra-trees', (value) => (value > 0.5 ? 'high' : 'low')],
])(
  'with `timeOrdered`, %s is judged on the latest rows, and the winner learns from all',
  async (algorithm, toTarget) => {
    const { columns } = makeProblem({ rows: 400, kinds: repeat(2, continuous), seed: 3 });
    // Each week has a level of its own, which its name gives away to out-of-bag rows and not to later weeks.
    const rows = range(400).map((day) => {
      const [week, signal] = [Math.floor(day / 20), columns.x0[day]];
      return {
        day,
        week: `w${week}`,
        signal,
        noise: columns.x1[day],
        y: toTarget(signal + (((week * 7) % 5) - 2) / 5),
      };
    });
    const shuffled = rows.map((_, row) => rows[(row * 7) % 400]);
    const options = { target: 'y', ignore: ['day'], algorithm, bootstrap: true, nEstimators: 30, timeOrdered: 'day' };
    const { features, model, rounds } = await selectFeatures(shuffled, { ...options, top: 2 });

    const [earlier, latest] = [true, false].map((isEarly) => shuffled.filter(({ day }) => day < 300 === isEarly));
    const byHand = fitSync(earlier, options);
    const { accuracy, r2 } = evaluate(byHand, latest);
    expect(rounds[0].oobScore).toBeCloseTo(accuracy ?? r2, 9);
    expect(rounds[0].importances).toEqual(await permutationImportance(byHand, latest));
    expect(rounds[0].importances.find(({ feature }) => feature === 'week').importance).toBe(0);
    const onAll = fitSync(shuffled, { ...options, features: model.features });
    expect([features[0], model.predict(rows)]).toEqual(['signal', onAll.predict(rows)]);
  },
);

test('in time order, survival is judged by concordance', async () => {
  const { columns } = makeProblem({ rows: 400, kinds: repeat(4, continuous) });
  const { x0, x1, x2, x3 } = columns;
  const data = { x0, x1, x2, time: range(400).map((row) => -Math.log(x3[row]) / Math.exp(4 * x0[row])) };
  const options = { target: 'time', event: range(400).map((row) => row % 5 > 0), timeOrdered: true, nEstimators: 20 };
  const { features, rounds } = await selectFeatures(data, options);
  expect(features[0]).toBe('x0');
  expect(rounds.at(-1).oobScore).toBeGreaterThan(0.65);
});

test('features that were chosen from noise give no score to the model or its report', async () => {
  const { columns } = makeProblem({ rows: 60, kinds: repeat(100, continuous) });
  const data = { ...columns, y: range(60).map((row) => row % 2 === 0) };
  const { model, rounds } = await selectFeatures(data, { target: 'y', nEstimators: 150, dropShare: 0.3 });
  expect(Math.max(...rounds.map(({ oobScore }) => oobScore))).toBeGreaterThan(0.65);
  expect([model.oob.score, model.validation]).toEqual([null, null]);
  expect(await toHtmlReport(model, data)).toMatch('was trained on all of these rows');
});

test('the chosen forest keeps its targets if asked to', async () => {
  const columns = { x: range(200), noise: range(200).map((row) => (row * 37) % 11) };
  const options = { target: columns.x.map((x) => x / 3), nEstimators: 10, keepTargets: true };
  const { features, model } = await selectFeatures(columns, { ...options, top: 1 });
  expect(features).toEqual(['x']);
  const alone = fitSync(columns, { ...options, features });
  expect(await predictQuantiles(model, columns)).toEqual(await predictQuantiles(alone, columns));
});

test('maxFeatures may count derived features, as in fit', async () => {
  const rows = range(400).map((day) => ({
    date: new Date(Date.UTC(2024, 0, 7 + day)),
    noise: (day * 37) % 11,
    y: day % 7 > 4,
  }));
  const options = { target: 'y', nEstimators: 10, top: 1 };
  expect((await selectFeatures(rows, { ...options, maxFeatures: 4 })).features).toEqual(['date']);
  await expect(selectFeatures(rows, { ...options, maxFeatures: 9 })).rejects.toThrow('above the number of features');
});
