// Damaged files must give a table or a TreefitError, and the same by either reader. TREEFIT_FUZZ_ROUNDS runs more.
import { fitSync, parseCsv, readTable } from 'treefit';
import { expect, test } from 'vitest';
import { attempt, createDice, describeTable, writeRandomCsv } from './random-csv.js';

const ROUNDS = Number(process.env.TREEFIT_FUZZ_ROUNDS ?? 300);
/** One file in this many is long enough to reach the kernel. */
const LONG_EVERY = 30;

const SPLINTERS = [
  ...',;\t|"\n\r \0.-e\ufeff\u00a0',
  ...['""', '\r\n', '\n\n', ',,,', ' "', 'sep=;\n', '\nTotal,', '01/02/2024', '31/12/99 1:00 pm', '1,234', ' kg', 'C0'],
];
const OPTIONS = {
  delimiter: [',', ';', ' ', '::', 'e'],
  decimal: ['.', ','],
  header: [true, false],
  skipLines: [0, 1, 5000],
  skipFooter: [0, 2, 5000],
  totals: ['skip', 'keep'],
  ragged: ['pad', 'skip'],
  renameRepeats: [true],
  dateOrder: ['day-first', 'month-first'],
  missing: [['NA', ''], ['0']],
  units: [['kg', '$', '']],
  lookAlikes: ['merge', 'keep'],
};

function damage(text, { below, pick }) {
  const at = below(text.length + 1);
  const [before, after] = [text.slice(0, at), text.slice(at)];
  return pick([
    () => before + pick(SPLINTERS) + after,
    () => before + pick(SPLINTERS) + after.slice(1),
    () => before + pick(SPLINTERS).repeat(below(3000)) + after,
    () => before + after.slice(below(20)),
    () => before + after.slice(0, below(40)) + after,
    () => before,
  ])();
}

test(
  `${ROUNDS} damaged files`,
  async () => {
    let tables = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const dice = createDice(`fuzz ${round}`);
      const { random, below, pick } = dice;
      let text = writeRandomCsv(dice, round % LONG_EVERY ? below(12) : 3000, round % LONG_EVERY ? 0.02 : 0);
      for (let count = below(4); count > 0; count--) text = damage(text, dice);
      const chosen = Object.entries(OPTIONS).filter(() => random() < 0.12);
      const options = { name: 'fuzz.csv', ...Object.fromEntries(chosen.map(([name, values]) => [name, pick(values)])) };
      const bytes = Buffer.from(text);
      const read = () => readTable(bytes, { ...options, format: 'csv' });

      const table = await attempt(read);
      const expected = await attempt(() => describeTable(parseCsv(bytes.toString(), options)));
      expect(table.names ? await describeTable(table) : table, `round ${round}`).toEqual(expected);
      if (table.names) {
        tables++;
        await attempt(() =>
          fitSync(table, { target: table.names.at(-1) ?? '', nEstimators: 1, maxDepth: 2 }).predict(table),
        );
      }
      bytes[below(bytes.length)] = below(256);
      options.encoding = pick(['utf-8', 'utf-8', 'gbk', 'utf-16le']);
      await attempt(async () => describeTable(await read()));
    }
    expect(tables).toBeGreaterThan(ROUNDS / 4);
  },
  ROUNDS * 200,
);
