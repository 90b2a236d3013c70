import { dependenceChart, evaluate, fitSync, load, partialDependence, toHtmlReport } from 'treefit';
import { describe, expect, test } from 'vitest';
import { treefitError } from '../oracles/assertions';
import { range } from '../oracles/impurity';
import { createPicker, EVERY_ALGORITHM, mixFit } from '../oracles/mixes';
import { mapColumns } from '../oracles/problems';
import { readSvg, tagged, textsOf } from './xml';

const chartsOf = (page) => page.match(/<svg xmlns.*?<\/svg>/gs);
const chartNamed = (page, title) => chartsOf(page).find((svg) => svg.includes(`<title>${title}`));
const scoreOf = (page, name) => Number(page.match(new RegExp(`<dt>${name}</dt><dd>(.*?)<`))[1]);
const dotsOf = (svg) =>
  tagged(svg, 'path').flatMap(({ d, stroke }) =>
    Array.from(d.matchAll(/M(\S+) (\S+?)h0/g), ([, x, y]) => ({ x: +x, y: +y, stroke })),
  );
const findText = (svg, text) => tagged(svg, 'text').find((element) => element.text === text);

/** A signal with three labels in ten flipped, beside noise. */
function makeRows(count, start = 0) {
  const rows = range(count).map((row) => row + start);
  return {
    signal: rows.map((row) => row % 2),
    noise: rows.map((row) => Math.sin(row * 12.9898) * 43758.5453).map((value) => value - Math.floor(value)),
    y: rows.map((row) => ((row % 2) ^ Number(((row >> 1) * 7) % 10 < 3) ? 'yes' : 'no')),
  };
}
const train = makeRows(600);
const forest = fitSync(train, { target: 'y', nEstimators: 30 });

describe('how far the scores hold', () => {
  test("a forest's own rows are scored out of bag, and noise does not lead", async () => {
    const page = await toHtmlReport(load(forest.toBytes()), train);
    expect(page).toContain('This is the training data');
    expect(scoreOf(page, 'Accuracy')).toBeCloseTo(forest.oob.score, 4);
    const [permutation, impurity] = chartsOf(page).filter(
      (svg) => svg.includes('<title>Permutation') || svg.includes('<title>Impurity'),
    );
    expect(tagged(permutation, 'desc')[0].text).toMatch(/^signal/);
    expect(tagged(impurity, 'desc')[0].text).toMatch(/^noise/);
  });

  test('rows that no tree left out are left out, and counted', async () => {
    const small = fitSync(train, { target: 'y', nEstimators: 2 });
    const page = await toHtmlReport(small, train);
    expect(scoreOf(page, 'Accuracy')).toBeCloseTo(small.oob.score, 4);
    expect(page).toContain(`but for ${Math.round(600 * (1 - small.oob.coverage))} that every tree drew`);
  });

  test.each([
    [{ loss: 'quantile', quantile: 0.9 }, 'pinballLoss', 'Pinball loss'],
    [{ loss: 'poisson' }, 'tweedieDeviance', 'Tweedie deviance'],
  ])('a model with %o is scored by its own loss too', async (options, metric, title) => {
    const withAmounts = ({ signal, noise }) => ({ signal, y: signal.map((value, row) => value + noise[row]) });
    const model = fitSync(withAmounts(train), { target: 'y', algorithm: 'gradient-boosting', ...options });
    const rows = withAmounts(makeRows(200, 600));
    const page = await toHtmlReport(model, rows);
    const scores = evaluate(model, rows);
    expect(scoreOf(page, title)).toBeCloseTo(scores[metric], 3);
    const guessed = page.match(new RegExp(`<dt>${title}</dt>.*?Guessing: (.*?)<`))[1];
    expect(Number(guessed)).toBeCloseTo(scores.baseline[metric], 3);
  });

  test('other rows get the scores of evaluate', async () => {
    const rows = { ...makeRows(200, 600), w: range(200).map((row) => row % 4) };
    const options = { sampleWeight: 'w', positive: 'no' };
    const page = await toHtmlReport(forest, rows, options);
    expect(page).not.toContain('training data');
    const { rocAuc, recall } = evaluate(forest, rows, options);
    expect([scoreOf(page, 'ROC AUC'), scoreOf(page, 'Recall')]).toEqual(
      [rocAuc, recall].map((score) => expect.closeTo(score, 4)),
    );
  });
});

test.each([
  ['yes', 1],
  ['no', -1],
])('high values of the signal push the log-odds of %s the right way', async (positive, sign) => {
  const boosted = fitSync(train, { target: 'y', algorithm: 'gradient-boosting', nEstimators: 10 });
  const svg = chartNamed(
    await toHtmlReport(boosted, train, { positive }),
    `SHAP values for the log-odds of ${positive}`,
  );
  const [zero, { y }] = [tagged(svg, 'text').find(({ text }) => /^0\.0+$/.test(text)).x, findText(svg, 'signal')];
  const dots = dotsOf(svg).filter((dot) => Math.abs(dot.y - y + 4) < 12);
  expect(dots).toHaveLength(500);
  expect(new Set(dots.map(({ x, stroke }) => `${stroke} ${Math.sign(x - zero) * sign}`))).toEqual(
    new Set(['#d55e00 1', '#0072b2 -1']),
  );
});

test.each(EVERY_ALGORITHM)('every picture of %s is well formed, from one row or many', async (algorithm) => {
  for (const seed of range(3)) {
    const { data, options } = mixFit(createPicker(`report ${algorithm} ${seed}`), algorithm, { rows: 30 });
    const rows = seed === 0 ? mapColumns(data, (column) => column.slice(0, 1)) : data;
    const page = await toHtmlReport(fitSync(data, options), rows, seed === 1 ? { sampleWeight: 'w' } : {});
    expect(chartsOf(page).map(readSvg).length).toBeGreaterThan(4);
    expect(page).not.toMatch(/NaN|undefined|Infinity/);
  }
});

test("users' text stays text, and the page fetches and runs nothing", async () => {
  const evil = (name) => `</title><script>${name}&"`;
  const data = {
    [evil('number')]: train.noise,
    [evil('feature')]: train.signal.map((value) => evil(value)),
    [evil('target')]: train.y.map(evil),
    [evil('id')]: range(600).map((row) => `row ${row}`),
  };
  const options = { target: evil('target'), nEstimators: 3 };
  const page = await toHtmlReport(fitSync(data, options), data, { title: evil('title') });
  expect(page.replaceAll('xmlns="http://www.w3.org/2000/svg"', '')).not.toMatch(/<script|https?:|src=|href=|url\(/);
  for (const name of ['number', 'feature', 'target', 'title', 'yes', 'id', '1'])
    expect(page).toContain(`&lt;script&gt;${name}`);
});

test('large data is sampled, as the page says, and alike on any threads', async () => {
  const rows = makeRows(101_000);
  const page = await toHtmlReport(forest, rows, { threads: 1 });
  for (const size of ['100,000', '20,000', '1,000', '500'])
    expect(page).toContain(`a random ${size} of the 101,000 rows`);
  expect(await toHtmlReport(forest, rows, { threads: 3 })).toBe(page);
});

test('a target for an isolation forest, and a class that is none, are refused', async () => {
  const isolation = fitSync({ noise: train.noise }, { algorithm: 'isolation-forest', nEstimators: 2 });
  await expect(toHtmlReport(isolation, train, { target: 'y' })).rejects.toMatchObject(treefitError('INVALID_OPTION'));
  await expect(toHtmlReport(forest, train, { positive: 'maybe' })).rejects.toThrow(/"maybe".*not one of/);
});

describe('dependenceChart', () => {
  const result = { feature: 'x', grid: [10, 0], classes: [], average: [[4], [2]] };

  test('a line ascends through the points, and categories get dots', () => {
    const svg = dependenceChart(result);
    const points = tagged(svg, 'polyline')[0].points.split(/[ ,]/).map(Number);
    const expected = [
      findText(svg, '0').x,
      findText(svg, '2.0').y - 4.2,
      findText(svg, '10').x,
      findText(svg, '4.0').y - 4.2,
    ];
    expect(points).toEqual(expected.map((place) => expect.closeTo(place, 0)));
    const beside = dependenceChart({ ...result, grid: ['R&D', null] });
    expect(dotsOf(beside).map(({ x }) => x)).toEqual(['4.0', '2.0'].map((tick) => findText(beside, tick).x));
    expect(textsOf(beside)).toEqual(expect.arrayContaining(['R&D', '(missing)']));
  });

  test('it draws rows, values of a second feature, or the classes that move most', async () => {
    const lineCount = (svg) => tagged(svg, 'polyline').length;
    const rows = makeRows(7);
    expect(
      lineCount(dependenceChart(await partialDependence(forest, rows, { feature: 'noise', individual: true }))),
    ).toBe(8);
    const two = dependenceChart(await partialDependence(forest, rows, { feature: 'noise', by: 'signal' }), {
      positive: 'no',
    });
    expect(textsOf(two)).toEqual(expect.arrayContaining(['signal = 0', 'signal = 1', 'Probability of no']));
    const classes = [...'abcdefghijkl'];
    const swings = classes.map((label) => ('be'.includes(label) ? 0.01 : 0.1));
    const many = dependenceChart({ ...result, classes, average: [range(12).fill(0), swings] });
    expect(textsOf(many).filter((text) => classes.includes(text))).toEqual([...'acdfghijkl']);
    expect(textsOf(many)).toContain('Probability (10 of 12 classes)');
  });

  test('a result of another kind is refused', () => {
    expect(() => dependenceChart({ ...result, average: [[1], [NaN]] })).toThrow(/finite numbers in `average\[1\]`/);
  });
});
