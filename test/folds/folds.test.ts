import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { checkOptions } from '../../src/core/options.js';
import { finishSteps } from '../../src/core/steps.js';
import { encodeTrainingData } from '../../src/data/training-data.js';
import { checkFoldOptions, makeFolds } from '../../src/folds/folds.js';
import { expectRefusal } from '../data/encoding';
import { range } from '../oracles/impurity';
import { INPUT_FORMS } from '../oracles/input-forms';

function foldsOf(input, options = {}, dataOptions = {}) {
  const { groups, timeOrdered } = options;
  checkOptions({ target: 'y', groups, timeOrdered });
  checkFoldOptions(options);
  const data = finishSteps(encodeTrainingData(input, { target: 'y', groups, timeOrdered, ...dataOptions }));
  const { count, at } = finishSteps(makeFolds(data, options));
  return range(count)
    .map(at)
    .map(({ train, test }) => ({ train: [...train], test: [...test] }));
}
const testRows = (...parameters) => foldsOf(...parameters).map(({ test }) => test);
const spread = (counts) => Math.max(...counts) - Math.min(...counts);

function drawColumns(seed, rowCount, groupCount = 40) {
  const random = seedrandom.alea(`${seed}`);
  const draw = (count) => range(rowCount).map(() => Math.floor(random() ** 2 * count));
  return { x: range(rowCount), y: draw(4).map((label) => `c${label}`), group: draw(groupCount) };
}

function expectPartition(folds, rowCount) {
  expect(folds.flatMap(({ test }) => test).sort((a, b) => a - b)).toEqual(range(rowCount));
  for (const { train, test } of folds) {
    expect(test.length).toBeGreaterThan(0);
    expect(test).toEqual(test.toSorted((a, b) => a - b));
    expect(train).toEqual(range(rowCount).filter((row) => !test.includes(row)));
  }
}

test('stratified folds differ by at most one row, in all and in each class, however small', () => {
  for (const seed of range(30)) {
    const columns = drawColumns(seed, 8 + 3 * seed);
    const folds = foldsOf(columns, { folds: 2 + (seed % 7), seed });
    expectPartition(folds, columns.x.length);
    expect(spread(folds.map(({ test }) => test.length))).toBeLessThanOrEqual(1);
    for (const label of new Set(columns.y)) {
      expect(
        spread(folds.map(({ test }) => test.filter((row) => columns.y[row] === label).length)),
      ).toBeLessThanOrEqual(1);
    }
  }
});

test('the seed alone decides the shuffle', () => {
  const columns = drawColumns(0, 50);
  expect(testRows(columns)).toEqual(testRows(columns, { seed: 0 }));
  expect(testRows(columns)).not.toEqual(testRows(columns, { seed: 1 }));
});

test('without a shuffle, folds are runs of rows', () => {
  const columns = { x: range(7), y: [...'aaaabbb'] };
  expect(testRows(columns, { folds: 3, shuffle: false, stratify: false })).toEqual([
    [0, 1, 2],
    [3, 4],
    [5, 6],
  ]);
  expect(testRows(columns, { folds: 3, shuffle: false })).toEqual([
    [0, 1, 4],
    [2, 5],
    [3, 6],
  ]);
});

test('a group stays on one side, and sizes and classes stay balanced', () => {
  for (const seed of range(10)) {
    const columns = drawColumns(seed, 400, 100);
    const folds = foldsOf(columns, { groups: 'group', seed });
    expectPartition(folds, 400);
    expect(spread(folds.map(({ test }) => test.length))).toBeLessThanOrEqual(4);
    for (const { train, test } of folds) {
      const held = new Set(test.map((row) => columns.group[row]));
      expect(train.filter((row) => held.has(columns.group[row]))).toEqual([]);
    }
    for (const label of new Set(columns.y)) {
      expect(
        spread(folds.map(({ test }) => test.filter((row) => columns.y[row] === label).length)),
      ).toBeLessThanOrEqual(6);
    }
  }
});

test('the few groups of a rare class go to different folds', () => {
  const columns = { x: range(200), y: range(200).map((row) => (row < 10 ? 'ill' : 'well')) };
  for (const seed of range(10)) {
    const tests = testRows(columns, { groups: range(200).map((row) => row >> 1), seed });
    expect(tests.map((rows) => rows.filter((row) => row < 10).length)).toEqual([2, 2, 2, 2, 2]);
  }
});

test.each(Object.entries(INPUT_FORMS))('groups and times follow the rows that were kept, in %s', (_, toForm) => {
  const input = toForm({ x0: [1, 2, 2, 1, 3, 3], x1: [0, 1, null, 0, 1, 1] });
  const dataOptions = { target: 'x1', features: ['x0'], dropMissingTarget: true };
  const byGroup = [[0, 2], [1], [3, 4]];
  expect(testRows(input, { folds: 3, groups: 'x0' }, dataOptions).sort()).toEqual(byGroup);
  expect(testRows(input, { folds: 3, groups: [1, 2, null, 1, 3, 3] }, dataOptions).sort()).toEqual(byGroup);
  expect(testRows(input, { folds: 2, timeOrdered: 'x0' }, dataOptions)).toEqual(byGroup.slice(1));
});

test('rows in order of time are tested in equal runs, after the rows that train', () => {
  expect(foldsOf({ x: range(8), y: [...'abababab'] }, { folds: 2, timeOrdered: true })).toEqual([
    { train: [0, 1, 2, 3], test: [4, 5] },
    { train: [0, 1, 2, 3, 4, 5], test: [6, 7] },
  ]);
});

test('a fold trains on all of the past, and on no row of its own times', () => {
  for (const seed of range(30)) {
    const columns = drawColumns(seed, 80, 5 + seed);
    const when = columns.group.map((day) => new Date(Date.UTC(2024, 0, 1 + day)));
    const folds = foldsOf({ ...columns, when }, { folds: 3, timeOrdered: 'when' });
    for (const [index, { train, test }] of folds.entries()) {
      const start = Math.min(...test.map((row) => when[row]));
      expect(train).toEqual(range(80).filter((row) => when[row] < start));
      expect(Math.min(train.length, test.length)).toBeGreaterThan(0);
      expect(train.length + test.length).toBe(folds[index + 1]?.train.length ?? 80);
    }
  }
});

test.each([
  [{}, 'INVALID_OPTION', /5 folds need at least 5 rows, but the data has 4. Set `folds` to 4/],
  [{ folds: 3, groups: 'y' }, 'INVALID_OPTION', /3 groups, but the data has 2/],
  [{ folds: 2, timeOrdered: 'day' }, 'INVALID_OPTION', /3 different times, but the data has 2/],
  [{ timeOrdered: true, shuffle: true }, 'INVALID_OPTION', /`shuffle` would not/],
  [{ timeOrdered: true, groups: 'y' }, 'INVALID_OPTION', /`groups` would not/],
  [{ groups: 'gap' }, 'INVALID_DATA', /"gap" has no value in row 2, but with `groups`/],
  [{ timeOrdered: 'gap' }, 'INVALID_DATA', /"gap" has no value in row 2, but with `timeOrdered`/],
  [{ groups: [1, 2] }, 'INVALID_DATA', /`groups` has 2 values, but the data has 4 rows/],
  [{ groups: 'patient' }, 'MISSING_COLUMN', /no column "patient", which `groups` names/],
])('%j is refused', (options, code, message) => {
  const columns = { day: [1, 1, 2, 2], gap: [1, 2, null, 4], y: [...'abab'] };
  expectRefusal(() => foldsOf(columns, options), code, message);
});

test('amounts cannot be stratified', () => {
  const columns = { x: range(3), y: [0.5, 1.5, 2.5] };
  expectRefusal(() => foldsOf(columns, { stratify: true }), 'INVALID_OPTION', /is for classification/);
});
