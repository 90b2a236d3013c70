import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { finishSteps } from '../../src/core/steps.js';
import { CategoryLookup, readKnownCodes } from '../../src/data/categories.js';
import { WrittenCellsBuilder } from '../../src/data/text/written-cells.js';
import { POINT_STYLE } from '../../src/data/text/written-number.js';

test.each([
  ['whole numbers', (value) => `${value - 50}`],
  ['numbers spelled in several ways', (value) => (value % 3 ? (value >> 2).toFixed(value % 4) : `-${value % 2}`)],
  ['texts, numbers and gaps', (value) => ['', `${value}`, `item ${value}`, '0'][value % 4]],
])('cells of %s get the code of their own spelling', (name, spell) => {
  const random = seedrandom(name);
  for (const rowCount of [1, 300, 5000]) {
    const texts = Array.from({ length: rowCount }, () => spell(Math.floor(random() ** 2 * 4000)));
    const builder = new WrittenCellsBuilder(POINT_STYLE);
    for (const text of texts) builder.add(text);
    const codes = new Map([...new Set(texts)].map((text, code) => [text, code]));
    const cells = builder.finish();
    for (let reading = 0; reading < 2; reading++) {
      expect([...finishSteps(cells.readCodes((text) => codes.get(text), codes))]).toEqual(
        texts.map((text) => codes.get(text)),
      );
    }
  }
});

test('what one batch made of an unknown number or a fraction does not hold for the next', () => {
  const lookup = new CategoryLookup(['1', '1,5', '1.5']);
  const read = (texts, decimal, advice) => {
    const builder = new WrittenCellsBuilder({ decimal, stated: true });
    for (const text of texts) builder.add(text);
    return [...finishSteps(readKnownCodes({ cells: builder.finish(), title: 'x', place: String }, lookup, advice))];
  };
  expect(read(['1', '1.5', '2', '2'], '.', null)).toEqual([1, 3, 0, 0]);
  expect(read(['1', '1,5'], ',', null)).toEqual([1, 2]);
  expect(() => read(['1', '2'], '.', 'Correct it.')).toThrow('not trained on');
});

test('another spelling finds its category among plain ones and odd ones', () => {
  const categories = ['AT&T', 'Acme Inc.', 'two  words', '007', '2.50', 'TRUE', '2024-01-05', 'Ｗide', 'low', '12'];
  const spellings = ['at&t', 'acme inc', 'Two words', '7', '2.5', 'true', '2024-01-05 00:00', 'wide', 'Low.', '12.0'];
  const lookup = new CategoryLookup(categories);
  expect(spellings.map((text) => lookup.find(text))).toEqual(categories.map((_, index) => index + 1));
  expect(['  ', 'AT&', 'Acme Ltd.', '8', 'lower'].map((text) => lookup.find(text))).toEqual([0, ...Array(4)]);
});
