import { expect, test } from 'vitest';
import { formatCsv, formatJson } from '../../src/cli/predictions.js';

const write = (format, labels, classes = [], probabilities = []) =>
  [...format({ labels, classes, probabilities })].join('');

test.each([
  ['=1+1', `"'=1+1"`],
  ['=1\n+1', `"'=1\n+1"`],
  ['@SUM(A1)', `"'@SUM(A1)"`],
  ['-1+A1', `"'-1+A1"`],
  ['\tx', `"'\tx"`],
  ['a,"b"', '"a,""b"""'],
  ['<=50K', '<=50K'],
  ['-1', '-1'],
  [-1.5e-9, '-1.5e-9'],
  [-(2n ** 64n), '-18446744073709551616'],
  [false, 'false'],
])('the label %o is the cell %j', (label, cell) => {
  expect(write(formatCsv, [label])).toBe(`prediction\n${cell}\n`);
});

test.each([0, 1, 16_384, 40_000])('%d rows come out whole and in order', (length) => {
  const labels = Array.from({ length }, (_, row) => row);
  expect(write(formatCsv, labels)).toBe(`${['prediction', ...labels].join('\n')}\n`);
  expect(JSON.parse(write(formatJson, labels))).toEqual(labels.map((prediction) => ({ prediction })));
});

test('probabilities follow their classes', () => {
  const answer = [[2n], [1n, 2n], [Float64Array.of(0.25, 0.75)]];
  expect(write(formatCsv, ...answer)).toBe('prediction,probability_1,probability_2\n2,0.25,0.75\n');
  expect(JSON.parse(write(formatJson, ...answer))).toEqual([{ prediction: '2', probabilities: { 1: 0.25, 2: 0.75 } }]);
});
