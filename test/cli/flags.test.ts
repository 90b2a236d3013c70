import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addFlags, readFlags } from '../../src/cli/flags.js';
import { spellAsFlags } from '../../src/cli/spell-flags.js';
import { OPTIONS } from '../../src/core/options/table.js';

function parse(...words) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  addFlags(command, OPTIONS);
  return readFlags(command.parse(words, { from: 'user' }).opts(), OPTIONS);
}

test.each([
  [[], {}],
  [['--no-bootstrap', '--oob-score'], { bootstrap: false, oobScore: true }],
  [['--target', '7', '--seed', '-7'], { target: '7', seed: -7 }],
  [['--max-depth', 'null'], { maxDepth: null }],
  [['--max-features', '1.0', '--max-features-per-tree', '1'], { maxFeatures: 'all', maxFeaturesPerTree: 1 }],
  [['--ignore', 'a,"b,c"', '--ignore', 'd, e'], { ignore: ['a', 'b,c', 'd', 'e'] }],
  [['--class-weight', 'balanced'], { classWeight: 'balanced' }],
  [['--class-weight', '<=50K=0.5'], { classWeight: new Map([['<=50K', 0.5]]) }],
])('%j is read as options', (words, options) => {
  expect(parse(...words)).toEqual(options);
});

test('a malformed value is refused', () => {
  expect(() => parse('--seed', '')).toThrow('it is ""');
  expect(() => parse('--class-weight', 'a=1,b')).toThrow('yes=3,no=1');
  expect(() => parse('--ignore', '"a')).toThrow('unterminated');
});

test.each([
  ['`maxSamples` needs `bootstrap: true`.', '--max-samples needs --bootstrap.'],
  ["Set `task: 'regression'` or `oobScore: false`.", 'Set --task regression or --no-oob-score.'],
  ['Set `ignore: ["a b"]`.', 'Set --ignore "a b".'],
  ['Column "`seed`" and `fit`.', 'Column "`seed`" and `fit`.'],
])('%s is spelled for a shell', (message, spelled) => {
  expect(spellAsFlags(message)).toBe(spelled);
});
