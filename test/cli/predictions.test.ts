import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { formatCsv, formatJson } from '../../src/cli/predictions.js';

async function write(format, batches, heading = {}) {
  const answers = batches.map((batch) => (Array.isArray(batch) ? { kept: [], rows: batch } : batch));
  return text(Readable.from(format({ kept: [], classes: [], ...heading }, Readable.from(answers))));
}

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
  ['-.5', '-.5'],
])('%o is the cell %j', async (value, cell) => {
  expect(await write(formatCsv, [[[value]]])).toBe(`prediction\n${cell}\n`);
  const kept = await write(formatCsv, [{ kept: [[String(value)]], rows: [[0]] }], { kept: [String(value)] });
  expect(kept).toBe(`${cell},prediction\n${cell},0\n`);
});

test.each([[[[]]], [[[1]]], [[[], [1, 2], [], [3]]]])('the batches %j come out whole and in order', async (batches) => {
  const rows = batches.map((batch) => batch.map((label) => [label]));
  expect(await write(formatCsv, rows)).toBe(`${['prediction', ...batches.flat()].join('\n')}\n`);
  expect(JSON.parse(await write(formatJson, rows))).toEqual(batches.flat().map((prediction) => ({ prediction })));
});

test('probabilities follow their classes', async () => {
  const answer = [[[[2n, 0.25, 0.75]]], { classes: [1n, 2n] }];
  expect(await write(formatCsv, ...answer)).toBe('prediction,probability_1,probability_2\n2,0.25,0.75\n');
  const expected = [{ prediction: '2', probabilities: { 1: 0.25, 2: 0.75 } }];
  expect(JSON.parse(await write(formatJson, ...answer))).toEqual(expected);
});

test('in JSON, a kept cell is a number only if nothing is lost', async () => {
  const cells = ['7', '-1.50', '20.0', '100', '007', '0x1A', '12345678901234567890', 'NaN', '=A1', null];
  const json = await write(formatJson, [{ kept: [cells], rows: cells.map(() => [0]) }], { kept: ['__proto__'] });
  expect(JSON.parse(json).map((row) => Object.values(row)[0])).toEqual([7, -1.5, 20, 100, ...cells.slice(4)]);
});
