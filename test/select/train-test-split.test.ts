import { tableFromArrays } from 'apache-arrow';
import { Table, trainTestSplit } from 'treefit';
import { expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import { INPUT_FORMS } from '../oracles/input-forms';
import { mapColumns } from '../oracles/problems';

const columns = { x0: range(100), x1: range(100).map((row) => (row < 8 ? 'rare' : row < 40 ? 'some' : 'most')) };
const pick = (values, rows) => Array.from(rows, (row) => values[row]);
const count = (values, wanted) => values.filter((value) => value === wanted).length;
const readBack = (data) => (data instanceof Table ? data.names.map((name) => [...data.column(name)]) : data);

test.each(Object.entries(INPUT_FORMS))('%s come back in their form, split alike', (_, toForm) => {
  const { trainRows, testRows } = trainTestSplit(columns, { target: 'x1' });
  expect([...trainRows, ...testRows].sort((a, b) => a - b)).toEqual(range(100));
  const split = trainTestSplit(toForm(columns), { target: 'x1' });
  const partOf = (rows) => readBack(toForm(mapColumns(columns, (values) => pick(values, rows))));
  expect([readBack(split.train), readBack(split.test)]).toEqual([partOf(trainRows), partOf(testRows)]);
});

test('typed arrays keep their type, and an Arrow table gives a Table', () => {
  const typed = { x0: Float32Array.from(columns.x0), x1: columns.x1 };
  const { test: part } = trainTestSplit(typed, { target: 'x1' });
  expect(part.x0).toBeInstanceOf(Float32Array);
  expect(readBack(trainTestSplit(tableFromArrays(typed), { target: 'x1' }).test)).toEqual([[...part.x0], part.x1]);
});

test('classes are shared out, whether text or a few whole numbers, and an array of them is split too', () => {
  for (const target of [columns.x1, columns.x1.map((label) => label.charCodeAt(0))]) {
    for (const seed of range(10)) {
      const { trainTarget, testTarget, trainRows, testRows } = trainTestSplit(columns, { target, seed });
      expect([trainTarget, testTarget]).toEqual([pick(target, trainRows), pick(target, testRows)]);
      expect([0, 8, 40].map((row) => count(testTarget, target[row]))).toEqual([2, 8, 15]);
    }
  }
});

test('a class of one row stays in training, and rows without a target are shared out', () => {
  const target = ['lone', ...new Array(4).fill('a'), ...new Array(5).fill(null)];
  for (const seed of range(20)) {
    const { testTarget } = trainTestSplit({ x: range(10) }, { target, testSize: 7, seed });
    expect(['lone', 'a', null].map((label) => count(testTarget, label))).toEqual([0, 3, 4]);
  }
});

test.each([
  [0.07, 7],
  [0.255, 26],
  [1e-9, 1],
  [1, 1],
  [99, 99],
])('a testSize of %d holds out %i of 100 rows', (testSize, expected) => {
  for (const target of ['x0', 'x1', undefined]) {
    expect(trainTestSplit(columns, { target, testSize }).testRows).toHaveLength(expected);
  }
});

test('the seed decides the rows, and without a shuffle they are the last', () => {
  const rowsOf = (options) => [...trainTestSplit(columns, { target: 'x1', ...options }).testRows];
  expect(rowsOf({})).toEqual(rowsOf({ seed: 0 }));
  expect(rowsOf({})).not.toEqual(rowsOf({ seed: 1 }));
  expect(rowsOf({ shuffle: false, testSize: 3 })).toEqual([97, 98, 99]);
  expect(rowsOf({ shuffle: false, testSize: 3, stratify: true })).toEqual([39, 98, 99]);
  expect(rowsOf({ shuffle: false, testSize: 3, groups: range(100).map((row) => row >> 2) })).toEqual([96, 97, 98, 99]);
});

test('a group stays on one side, near the size asked for', () => {
  const groups = range(100).map((row) => Math.floor(Math.sqrt(row * 4)));
  const splits = range(20).map((seed) => trainTestSplit(columns, { target: 'x1', groups, seed }));
  for (const { trainRows, testRows } of splits) {
    const held = new Set(pick(groups, testRows));
    expect(pick(groups, trainRows).filter((group) => held.has(group))).toEqual([]);
    expect(Math.abs(testRows.length - 25)).toBeLessThanOrEqual(5);
  }
  expect(new Set(splits.map(({ testRows }) => `${testRows}`)).size).toBeGreaterThan(10);
  expect(trainTestSplit(columns, { groups: range(100).map((row) => row < 50), testSize: 1 }).testRows).toHaveLength(50);
});

test.each([
  [[], {}, /two rows or more, but the data has 0/],
  [columns, { testSize: 100 }, /leaves none of the 100 rows/],
  [columns, { testSize: 1.5 }, /`testSize` must be a whole number/],
  [columns, { stratify: true }, /`stratify` needs a `target`/],
  [columns, { target: 'y', stratify: false }, /no column "y"/],
  [columns, { target: [1, 2] }, /`target` has 2 values/],
  [columns, { groups: new Array(100).fill('one') }, /two groups or more/],
  [{ day: [5, 5, 5] }, { timeOrdered: 'day' }, /two times or more/],
  [columns, { timeOrdered: 'x0', groups: 'x1' }, /which `groups` would not/],
  [columns, { timeOrdered: true, stratify: 'x1' }, /which `stratify` would not/],
  [{ a: [1, 2, 3], b: [1, 2] }, {}, /All columns must be of one length/],
])('bad input is refused: %#', (data, options, message) => {
  expect(() => trainTestSplit(data, options)).toThrow(message);
});

test('a survival is stratified by its events, and several targets by nothing', () => {
  const rows = Array.from({ length: 80 }, (_, row) => ({ days: row % 3, died: row < 8 ? 'yes' : 'no', cost: row / 3 }));
  for (let seed = 0; seed < 10; seed++) {
    const { test: held } = trainTestSplit(rows, { target: 'days', event: 'died', seed });
    expect(held.filter(({ died }) => died === 'yes')).toHaveLength(2);
  }
  const targets = ['days', 'cost'];
  expect(trainTestSplit(rows, { targets })).toEqual(trainTestSplit(rows));
  expect(() => trainTestSplit(rows, { targets: ['days', 'price'] })).toThrow(
    'no column "price", which `targets` names',
  );
  expect(() => trainTestSplit(rows, { targets, target: 'days' })).toThrow('takes the place of `target`');
  expect(() => trainTestSplit(rows, { targets, stratify: true })).toThrow('give it the name of one column');
});

test('timeOrdered holds out the latest rows, wherever they stand, and keeps equal times together', () => {
  const days = [9, 1, 8, 2, 8, 3, 4, 5, 6, 7];
  const rows = days.map((day, row) => ({ day: `2024-01-0${day}`, label: row % 2 ? 'odd' : 'even' }));
  const testRows = (options) => [...trainTestSplit(rows, { target: 'label', testSize: 2, ...options }).testRows];
  expect(testRows({ timeOrdered: 'day' })).toEqual([0, 2, 4]);
  expect(testRows({ timeOrdered: true })).toEqual([8, 9]);
});
