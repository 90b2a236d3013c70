import { fitSync, load, parseCsv } from 'treefit';
import { describe, expect, test } from 'vitest';

const y = ['early', 'early', 'late', 'late'];
const file = (cells, labels = y) =>
  parseCsv(['x\ty', ...cells.map((cell, row) => `${cell}\t${labels[row]}`)].join('\n'));
const train = (data, options) => load(fitSync(data, { target: 'y', algorithm: 'cart', ...options }).toBytes());
const STARTS = [Date.UTC(1969, 9), Date.UTC(1970, 0), Date.UTC(2020, 3), Date.UTC(2020, 6)];

describe.each([
  ['1969-10', '1970-01', '2020-04', '2020-07'],
  ['1969/10', '1970/01', '2020/04', '2020/07'],
  ['10/1969', '1/1970', '04/2020', '07-2020'],
  ['Oct 1969', 'January 1970', 'Apr. 2020', 'july, 2020'],
  ['OCT-1969', 'Jan-1970', '2020-Apr', 'Jul/2020'],
  ['1969年10月', '1970年1月', '2020年4月', '2020年07月'],
  ['1969M10', '1970M01', '2020M4', '2020M07'],
  ['1969Q4', '1970-Q1', '2020 Q2', '2020Q3'],
  ['Q4 1969', 'Q1 1970', 'Q2-2020', 'q3/2020'],
])('months such as %s', (...x) => {
  test('are their first days', () => {
    expect([...file(x).column('x')]).toEqual(STARTS);
  });

  test('keep their order, in a file and in strings', () => {
    const model = train(file(x));
    expect(model.toBytes()).toEqual(train({ x, y }).toBytes());
    expect(model.predict(file(x))).toEqual(y);
    expect(model.predict({ x: ['1950-02', 'Sep 2031', '2031-09-15'] })).toEqual(['early', 'late', 'late']);
    expect(model.predictOne({ x: x[0] }).prediction).toBe('early');
  });

  test('stay labels in a target, and categories on request', () => {
    expect(train(file([1, 2, 3, 4], x)).predict({ x: [1, 2, 3, 4] })).toEqual(x);
    expect(train({ x, y }, { categorical: ['x'] }).toJSON().schema.features[0].categories).toEqual(x.toSorted());
  });
});

test('NA among months is missing', () => {
  expect([...file(['NA', '2020-04', '', '2020-07']).column('x')]).toEqual([NaN, STARTS[2], NaN, STARTS[3]]);
});

test.each([
  ['2008-09', '2009-10', '2010-11', '2011-12'],
  ['2020-01', '2020-12', '2020-13', '2020-52'],
  ['2020-1', '2020-2', '2020-3', '2020-4'],
  ['Apr 2020', 'May 2020', 'Summer 2020', 'Fall 2020'],
  ['1001-01', '1001-02', '1002-01', '1002-02'],
])('a column with %s, %s, %s and %s is text', (...x) => {
  expect(file(x).column('x')).toEqual(x);
});

test('a feature of days refuses a month', () => {
  const model = train({ x: ['2020-04-01', '2020-04-02', '2020-04-20', '2020-04-21'], y });
  expect(() => model.predictOne({ x: '2020-04' })).toThrow('has "2020-04"');
});
