import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { parseIsoDate } from '../../src/data/text/dates';

test('dates that are read from their digits are those of `Date`', () => {
  const random = seedrandom('dates');
  const [first, last] = [Date.UTC(1000, 0), Date.UTC(9999, 11)];
  for (let round = 0; round < 3000; round++) {
    const written = new Date(first + random() * (last - first)).toISOString();
    expect(parseIsoDate(written.slice(0, 10))).toBe(Date.parse(written.slice(0, 10)));
    for (const length of [16, 19]) {
      const text = written.slice(0, length);
      for (const spelling of [text, text.replace('T', ' '), `${text}Z`]) {
        expect(parseIsoDate(spelling), spelling).toBe(Date.parse(`${text}Z`));
      }
    }
  }
  for (const month of ['02', '04', '06', '09', '11']) expect(parseIsoDate(`2023-${month}-31`)).toBeUndefined();
  for (const text of ['2023-02-29', '1900-02-29', '2024-02-30', '2024-04-31', '2024-13-01', '2024-01-01 25:00']) {
    expect(parseIsoDate(text), text).toBeUndefined();
  }
});
