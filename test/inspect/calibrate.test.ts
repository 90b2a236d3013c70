import seedrandom from 'seedrandom';
import {
  brierScore,
  calibrate,
  calibrationCurve,
  chooseThreshold,
  evaluate,
  f1,
  fitSync,
  load,
  predictInterval,
  prune,
} from 'treefit';
import * as small from 'treefit/predict';
import { describe, expect, test } from 'vitest';
import { mean } from '../oracles/impurity';

const random = seedrandom('calibrate');
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const draw = (count, make) => Array.from({ length: count }, () => make(random(), random()));

const twoClasses = (x, noise) => ({ x, noise, y: random() < x ** 3 ? 'fraud' : 'ok' });
const threeClasses = (x, noise) => ({ x, noise, y: random() < x ? 'a' : random() < 0.3 ? 'b' : 'c' });
const overfitted = { algorithm: 'gradient-boosting', learningRate: 0.6, minSamplesLeaf: 2 };

describe('calibrate', () => {
  test.each([
    ['a forest', twoClasses, { nEstimators: 20 }],
    ['a single tree', twoClasses, { algorithm: 'cart' }],
    ['overfitted boosting', twoClasses, overfitted],
    ['boosting that has hardly begun', twoClasses, { algorithm: 'gradient-boosting', nEstimators: 2 }],
    ['three boosted classes', threeClasses, overfitted],
  ])('mends the probabilities of %s', async (_, make, options) => {
    const model = fitSync(draw(1000, make), { target: 'y', ...options });
    const calibrated = await calibrate(model, draw(4000, make));
    const rows = draw(8000, make);
    const gapOf = (each) => {
      const { predicted, observed, support } = calibrationCurve(
        rows.map(({ y }) => y),
        each.predictProba(rows),
        { positive: model.classes[0] },
      );
      return support.reduce((sum, count, bin) => sum + count * Math.abs(predicted[bin] - observed[bin]), 0) / 8000;
    };
    expect(gapOf(calibrated)).toBeLessThan(Math.min(0.06, gapOf(model) / 2));
    expect(evaluate(calibrated, rows).logLoss).toBeLessThan(evaluate(model, rows).logLoss);

    const probabilities = calibrated.predictProba(rows);
    expect(probabilities.flat().every((share) => share > 0 && share < 1)).toBe(true);
    expect(calibrated.predict(rows)).toEqual(probabilities.map((row) => model.classes[row.indexOf(Math.max(...row))]));
    expect(calibrated.predictRaw(rows)).toEqual(model.predictRaw(rows));
    expect(small.load(calibrated.toBytes()).predictProba(rows)).toEqual(probabilities);
    expect(Object.values(load(JSON.stringify(calibrated)).predictOne(rows[0]).probabilities)).toEqual(probabilities[0]);
  });

  test('names what is wrong with the rows', async () => {
    const model = fitSync(draw(100, twoClasses), { target: 'y', nEstimators: 3 });
    const labelled = (...labels) => labels.map((y) => ({ x: 0, noise: 0, y }));
    await expect(calibrate(model, labelled('ok', 'ok'))).rejects.toThrow('only one class');
    await expect(calibrate(model, labelled('ok', 'maybe'))).rejects.toThrow('"maybe"');
  });
});

describe('predictInterval', () => {
  const amounts = (x, noise) => ({ x, noise, y: 10 * x + x * Math.exp(normal()) });
  const model = fitSync(draw(2000, amounts), { target: 'y', algorithm: 'gradient-boosting' });
  const rows = draw(6000, amounts);
  const coverageOf = (intervals, some = rows) =>
    mean(some.map(({ y }, row) => +(intervals[row][0] <= y && y <= intervals[row][1])));

  test.each([0.5, 0.9, 0.99])('holds %d of new rows, with skewed errors that grow', async (coverage) => {
    const calibrated = load((await calibrate(model, draw(6000, amounts))).toBytes());
    expect(Math.abs(coverageOf(await predictInterval(calibrated, rows, { coverage })) - coverage)).toBeLessThan(0.02);
    const [narrow, wide] = await predictInterval(calibrated, { x: [0.1, 0.9], noise: [0.5, 0.5] }, { coverage });
    expect(wide[1] - wide[0]).toBeGreaterThan(3 * (narrow[1] - narrow[0]));
    expect(calibrated.predict(rows)).toEqual(model.predict(rows));
  });

  test('weighs the held-out rows', async () => {
    const wild = draw(3000, amounts).map((row) => ({ ...row, y: row.y * 5, weight: 1e-6 }));
    const heldOut = [...wild, ...draw(3000, amounts).map((row) => ({ ...row, weight: 1 }))];
    const calibrated = await calibrate(model, heldOut, { sampleWeight: 'weight' });
    expect(coverageOf(await predictInterval(calibrated, rows))).toBeCloseTo(0.9, 1);
  });

  test('takes the quantiles of a forest that kept its targets', async () => {
    const forest = fitSync(draw(2000, amounts), { target: 'y', keepTargets: true, nEstimators: 50 });
    expect(Math.abs(coverageOf(await predictInterval(forest, rows)) - 0.9)).toBeLessThan(0.03);
  });

  test('promises no more than its rows can', async () => {
    await expect(predictInterval(model, rows)).rejects.toThrow('`calibrate`');
    const calibrated = await calibrate(model, draw(9, amounts));
    await expect(predictInterval(calibrated, rows)).rejects.toThrow('at most 0.8');
    expect(await predictInterval(calibrated, rows, { coverage: 0.8 })).toHaveLength(6000);
  });
});

describe('chooseThreshold', () => {
  const model = fitSync(draw(1500, twoClasses), { target: 'y', nEstimators: 30, minSamplesLeaf: 20 });
  const rows = draw(400, twoClasses);
  const actual = rows.map(({ y }) => y);
  const shares = model.predictProba(rows).map(([fraud]) => fraud);
  const everyDecision = [...shares, 2].map((cut) => shares.map((share) => (share >= cut ? 'fraud' : 'ok')));

  test('finds the best of all thresholds, by a score or by costs', () => {
    const tuned = chooseThreshold(model, rows, { scoring: 'f1' });
    expect(f1(actual, tuned.predict(rows))).toBe(Math.max(...everyDecision.map((labels) => f1(actual, labels))));
    const costOf = (labels) => mean(labels.map((label, row) => (label === actual[row] ? 0 : label === 'ok' ? 9 : 1)));
    const careful = chooseThreshold(model, rows, { costs: { falsePositive: 1, falseNegative: 9 } });
    expect(costOf(careful.predict(rows))).toBe(Math.min(...everyDecision.map(costOf)));
    expect([model.threshold, careful.threshold < 0.25, careful.anomalyThreshold]).toEqual([0.5, true, null]);
  });

  test.each(['fraud', 'ok'])('of %s is saved, and used by every way to predict', async (positive) => {
    const tuned = chooseThreshold(model, rows, { scoring: 'balancedAccuracy', positive });
    const index = model.classes.indexOf(positive);
    const passes = model.predictProba(rows).map((row) => row[index] >= tuned.threshold);
    const expected = passes.map((isPositive) => model.classes[isPositive ? index : 1 - index]);
    const copy = small.load(tuned.toBytes());
    expect(expected).not.toEqual(model.predict(rows));
    expect([copy.positive, copy.predict(rows), await tuned.predictAsync(rows)]).toEqual([positive, expected, expected]);
    expect(rows.map((row) => copy.predictOne(row).prediction)).toEqual(expected);
    expect(evaluate(tuned, rows).accuracy).toBe(mean(expected.map((label, row) => +(label === actual[row]))));
    expect(prune(tuned, { ccpAlpha: 0.01 }).threshold).toBe(0.5);
  });

  test('refuses what no threshold can do', () => {
    expect(() => chooseThreshold(model, rows, { scoring: 'rocAuc' })).toThrow('No threshold changes');
    expect(() => chooseThreshold(model, rows, {})).toThrow('either');
    const three = draw(50, threeClasses);
    expect(() => chooseThreshold(fitSync(three, { target: 'y' }), three, { scoring: 'f1' })).toThrow('two classes');
  });
});

test('brierScore and calibrationCurve, worked by hand', () => {
  const [actual, shares] = [
    [0, 1, 1, 0],
    [0.1, 0.9, 0.8, 0.3],
  ];
  expect(brierScore(actual, shares)).toBeCloseTo((0.01 + 0.01 + 0.04 + 0.09) / 4, 12);
  expect(brierScore(['a'], [[0.5, 0.3, 0.2]], { classes: ['a', 'b', 'c'] })).toBeCloseTo(0.25 + 0.09 + 0.04, 12);
  expect(calibrationCurve(actual, shares, { bins: 2, weights: [3, 1, 1, 1] })).toEqual({
    positive: 1,
    predicted: [expect.closeTo(0.15, 12), expect.closeTo(0.85, 12)],
    observed: [0, 1],
    support: [4, 2],
  });
  expect(calibrationCurve(actual, [0.1, 0.4, 0.3, 0.2], { bins: 2, strategy: 'quantile' }).observed).toEqual([0, 1]);
});

test('a note says when a calibration or a threshold was chosen on training rows', async () => {
  const [train, heldOut] = [draw(1000, twoClasses), draw(1000, twoClasses)];
  const model = fitSync(train, { target: 'y', nEstimators: 10 });
  const misled = await calibrate(model, train);
  expect(misled.notes).toEqual([expect.stringMatching(/calibration was chosen on rows that it was trained on/)]);
  expect((await calibrate(misled, heldOut)).notes).toEqual([]);
  expect(chooseThreshold(model, train, { scoring: 'f1' }).notes.join()).toMatch(/threshold was chosen on rows/);
  expect(chooseThreshold(model, heldOut, { scoring: 'f1' }).notes).toEqual([]);
});

test('that note goes with the calibration or threshold that it is about', async () => {
  const [train, heldOut] = [draw(1000, twoClasses), draw(1000, twoClasses)];
  const calibrated = await calibrate(fitSync(train, { target: 'y', nEstimators: 10 }), train);
  const misled = chooseThreshold(calibrated, train, { scoring: 'f1' });
  expect(misled.notes).toHaveLength(2);
  expect(chooseThreshold(misled, heldOut, { scoring: 'f1' }).notes).toEqual(calibrated.notes);
  expect((await calibrate(misled, heldOut)).notes).toEqual([]);
  expect(prune(misled, { ccpAlpha: 0.01 }).notes).toEqual([]);
  expect(fitSync(train, { target: 'y', nEstimators: 11, warmStart: misled }).notes).toEqual([]);
});

test('damaged intervals are refused when they are used', async () => {
  const x = Array.from({ length: 200 }, (_, row) => row);
  const [rows, others] = [0.5, 0.25].map((step) => ({ x, y: x.map((each) => each + (each % 7) * step) }));
  const saved = JSON.parse(JSON.stringify(await calibrate(fitSync(rows, { target: 'y', nEstimators: 3 }), others)));
  saved.output.intervals.errors.reverse();
  await expect(predictInterval(load(saved), rows)).rejects.toThrow('its intervals are not valid');
});
