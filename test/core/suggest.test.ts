import { expect, test } from 'vitest';
import { suggest } from '../../src/core/suggest.js';

const names = ['age', 'income', 'incomes', 'hours per week'];

test.each([
  ['incme', 'income'],
  ['incomess', 'incomes'],
  ['aeg', 'age'],
  ['HOURS_PER_WEEK', 'hours per week'],
  ['salary', undefined],
  ['x', undefined],
  ['', undefined],
])('%j suggests %j', (typed, expected) => {
  expect(suggest(typed, names)).toBe(expected);
});
