import { fitSync, parseCsv, trainTestSplit } from 'treefit';
import { expect, test } from 'vitest';

const records = Array.from({ length: 40 }, (_, row) => ({ x: row, y: row < 4 ? 'rare' : 'usual' }));

test.each([
  ['ignore', () => fitSync(records, { target: 'y', exclude: ['x'] })],
  ['minImpurityDecrease', () => fitSync(records, { target: 'y', min_gain: 0.1 })],
  ['delimiter', () => parseCsv('x', { sep: ';' })],
  ['testSize', () => trainTestSplit(records, { testFraction: 0.2 })],
])('another name for %s gets a suggestion', (name, call) => {
  expect(call).toThrow(`Did you mean \`${name}\`?`);
});

test('`stratify` of a split may name its column', () => {
  for (let seed = 0; seed < 10; seed++) {
    expect(trainTestSplit(records, { stratify: 'y', seed }).test.filter(({ y }) => y === 'rare')).toHaveLength(1);
  }
});
