import seedrandom from 'seedrandom';
import { crossValidate, fitSync, gridSearch, trainTestSplit } from 'treefit';
import { expect, test } from 'vitest';
import { finishSteps } from '../../src/core/steps.js';
import { encodeTrainingData } from '../../src/data/training-data.js';
import { holdOut } from '../../src/folds/hold-out.js';
import { listFolds, takeRows } from '../oracles/folds';
import { range } from '../oracles/impurity';

/** Coin tosses, each repeated ten times in a run. Only a leak between repeats lets a model score on them. */
function repeatTosses() {
  const random = seedrandom('tosses');
  const tosses = range(150).map(() => ({ a: random(), b: random(), y: random() < 0.5 ? 'p' : 'q' }));
  return tosses.flatMap((toss, visit) => range(10).map(() => ({ ...toss, visit })));
}

const tosses = repeatTosses();
const base = { target: 'y', features: ['a', 'b'] };
const boosting = { ...base, algorithm: 'gradient-boosting', earlyStopping: true, minSamplesLeaf: 5 };
const RELATIONS = [
  { groups: 'visit' },
  { groups: tosses.map(({ visit }) => `v${visit}`) },
  { timeOrdered: 'visit' },
  { timeOrdered: true },
];

function divide(columns, options, share, seed = 0) {
  const data = finishSteps(encodeTrainingData(columns, { target: 'y', ...options }));
  const { train, test } = finishSteps(holdOut(data, share, seed));
  return { train: [...train], test: [...test] };
}

test('random rows would mislead early stopping and the choice of alpha on this data', () => {
  expect(fitSync(tosses, boosting).options.nEstimators).toBe(100);
  expect(fitSync(tosses, { ...base, algorithm: 'cart', ccpAlpha: 'cv' }).options.ccpAlpha).toBe(0);
});

test.each(RELATIONS)('early stopping and the choice of alpha see through repeats (%#)', (relation) => {
  expect(fitSync(tosses, { ...boosting, ...relation }).options.nEstimators).toBeLessThan(25);
  const tree = fitSync(tosses, { ...base, algorithm: 'cart', ccpAlpha: 'cv', ...relation });
  expect(tree.options.ccpAlpha).toBeGreaterThan(0);
});

test.each(RELATIONS)("a search's folds and its refit hold out as `fit` does (%#)", async (relation) => {
  const options = { ...boosting, ...relation };
  const { bestScore, model } = await gridSearch(tosses, { ...options, scoring: 'logLoss', grid: { maxDepth: [null] } });
  expect(bestScore).toBeLessThan(0.85);
  expect(model.toBytes()).toEqual(fitSync(tosses, options).toBytes());
});

test.each([{ groups: 'visit' }, { timeOrdered: 'visit' }])(
  "with %j, a fold's model is that of its rows alone",
  async (relation) => {
    const shuffled = tosses.map((_, row) => tosses[(row * 7) % tosses.length]);
    const columns = Object.fromEntries(
      ['a', 'b', 'y', 'visit'].map((name) => [name, shuffled.map((row) => row[name])]),
    );
    const options = { ...boosting, ...relation };
    const found = [];
    await crossValidate(columns, { ...options, scoring: ({ probabilities }) => found.push(probabilities) });
    const expected = listFolds(columns, options).map(({ train, test }) =>
      fitSync(takeRows(columns, train), options).predictProba(takeRows(columns, test)),
    );
    expect(found).toEqual(expect.arrayContaining(expected));
  },
);

test('no group or time is on both sides, and every class keeps a row to train on', () => {
  const random = seedrandom('hold-out');
  const draw = (count) => Math.floor(random() * count);
  let heldOut = 0;
  for (let seed = 0; seed < 300; seed++) {
    const [rows, keyCount, classCount] = [range(5 + draw(60)), 1 + draw(15), 2 + draw(6)];
    const key = rows.map(() => draw(keyCount));
    const y = rows.map((row) => `c${row < 2 ? row : (key[row] + Number(random() < 0.1)) % classCount}`);
    for (const relation of [{ groups: 'key' }, { timeOrdered: 'key' }]) {
      const { train, test } = divide({ x: rows, key, y }, relation, 0.05 + random() * 0.9, seed);
      // In time order, a class that first appears late keeps one row.
      const isOnlyRow = (row) => relation.timeOrdered && train.every((other) => other === row || y[other] !== y[row]);
      const trainKeys = train.filter((row) => !isOnlyRow(row)).map((row) => key[row]);
      const leaks = (row) => (relation.groups ? trainKeys.includes(key[row]) : key[row] <= Math.max(...trainKeys));
      expect(test.filter(leaks)).toEqual([]);
      expect(train.length + test.length).toBe(rows.length);
      expect(new Set(train.map((row) => y[row]))).toEqual(new Set(y));
      heldOut += Number(test.length > 0);
    }
  }
  expect(heldOut).toBeGreaterThan(400);
});

test('the share is met as nearly as groups and times allow', () => {
  const columns = {
    x: range(100),
    key: range(100).map((row) => 9 - Math.floor(row / 10)),
    y: range(100).map((row) => row / 3),
  };
  expect(divide(columns, { groups: 'key' }, 0.2).test).toHaveLength(20);
  expect(divide(columns, { timeOrdered: true }, 0.07).test).toEqual(range(100).slice(93));
  expect([0.01, 0.14, 0.16, 0.99].map((share) => divide(columns, { timeOrdered: 'key' }, share).test)).toEqual(
    [10, 10, 20, 90].map((count) => range(count)),
  );
});

test.each([96, 99])('a class that first appears in row %i of 100 does not shrink the held-out share', (first) => {
  const columns = { x: range(100), y: range(100).map((row) => (row >= first ? 'new' : 'pq'[row % 2])) };
  const latest = range(100).filter((row) => row >= 80 && row !== first);
  expect(divide(columns, { timeOrdered: true }, 0.2).test).toEqual(latest);
  const options = { target: 'y', algorithm: 'gradient-boosting', validation: 0.2, timeOrdered: true };
  expect(fitSync(columns, options).validation.baseline).toBeCloseTo((first === 96 ? 8 : 10) / 19, 12);
});

test('the column of groups is no feature, and that of times is read even if it is ignored', () => {
  const { train } = trainTestSplit(tosses, { groups: 'visit' });
  expect(fitSync(train, { target: 'y', algorithm: 'cart', groups: 'visit' }).features).toEqual(['a', 'b']);
  const ignoring = { ...boosting, features: undefined, ignore: ['visit'], timeOrdered: 'visit' };
  expect(fitSync(train, ignoring).toBytes()).toEqual(fitSync(train, { ...boosting, timeOrdered: 'visit' }).toBytes());
});

test('few groups give few folds, and one group or time is refused by name', () => {
  const pruned = { ...base, algorithm: 'cart', ccpAlpha: 'cv' };
  expect(fitSync(tosses, { ...pruned, groups: tosses.map(({ visit }) => visit % 3) }).notes[0]).toMatch(/^3-fold/);
  const alike = tosses.map((row) => ({ ...row, visit: 1 }));
  for (const option of ['groups', 'timeOrdered']) {
    for (const options of [pruned, boosting]) {
      expect(() => fitSync(alike, { ...options, [option]: 'visit' })).toThrow(
        new RegExp(`needs rows to .*\`${option}\``),
      );
    }
  }
  expect(() => fitSync(tosses, { ...base, groups: 'visit', timeOrdered: true })).toThrow('Leave one out.');
  expect(() => fitSync(tosses, { ...base, groups: 'visits' })).toThrow('Did you mean "visit"?');
});
