// `parseCsv` never uses the kernel, so it is the oracle for `readTable`.
import { Readable } from 'node:stream';
import { fitSync, parseCsv, readBatches, readTable } from 'treefit';
import { expect, test, vi } from 'vitest';
import { CsvReader } from '../../src/read/csv-reader.js';
import { readTable as readFromSource } from '../../src/read/read-table.js';
import { sequence } from '../data/encoding.js';
import { attempt, createDice, describeTable, writeRandomCsv } from './random-csv.js';

const name = 'random.csv';
const read = (text, options = {}) => readTable(Buffer.from(text), { name, ...options });

/** Also counts the rows that the kernel read, which the bundled package does not let a test see. */
async function readCounting(text) {
  const spy = vi.spyOn(CsvReader.prototype, 'addBlock');
  try {
    const table = await attempt(() => readFromSource(Buffer.from(text), { name }));
    return { table, kernelRows: spy.mock.calls.reduce((sum, [{ rowCount }]) => sum + rowCount, 0) };
  } finally {
    spy.mockRestore();
  }
}

/** Enough rows that what follows is the kernel's. */
const lead = (row) => row.repeat(Math.ceil(70_000 / row.length));

test('random files are read as the general reader reads them', async () => {
  let total = 0;
  for (let seed = 0; seed < 24; seed++) {
    const text = writeRandomCsv(createDice(seed), 3000, seed % 4 === 0 ? 0.0002 : 0);
    const { table, kernelRows } = await readCounting(text);
    const expected = await attempt(() => describeTable(parseCsv(text, { name })));
    expect(table.names ? await describeTable(table) : table, `seed ${seed}`).toEqual(expected);
    total += kernelRows;
  }
  expect(total).toBeGreaterThan(15_000);
}, 30_000);

test('numbers are rounded correctly, even next to the middle of two doubles', async () => {
  const { below, digits } = createDice('rounding');
  const cells = sequence(30_000, (index) => {
    if (index % 2) return `${1 + below(9)}.${digits(6 + below(13))}e${below(2) ? '+' : '-'}${below(310)}`;
    const middle = String((2n ** 53n + BigInt(digits(15)) * 2n + 1n) * 5n ** BigInt(below(70)));
    const nearby = String(BigInt(middle.slice(0, 19)) + BigInt(below(3) - 1));
    return `${nearby[0]}.${nearby.slice(1)}e+${middle.length - 1 - below(2) * 15}`;
  });
  const { table, kernelRows } = await readCounting(`x\n${cells.join('\n')}\n`);
  expect(kernelRows).toBeGreaterThan(25_000);
  const values = table.column('x');
  expect(cells.filter((cell, row) => values[row] !== Number(cell))).toEqual([]);
});

test('spellings survive until a column turns out to be categories', async () => {
  const codes = ['007', '7', '1.50', '1.5', '-0.0', '1.50e+03', '2E-07', '1e3', '12345678901234567891', 'word'];
  const { table, kernelRows } = await readCounting(
    `x,y\n${lead('1,a\n')}${codes.map((code) => `${code},b\n`).join('')}`,
  );
  expect(kernelRows).toBeGreaterThan(codes.length);
  expect(table.text('x').slice(-codes.length)).toEqual(codes);
});

test.each([
  ['1\n', /line 17502 has 1 cell/],
  ['1,a,b\n', /line 17502 has 3 cells/],
  ['1,"a"b\n', /line 17502 has a quote/],
  ['1,Z\xfcrich\n', /line 17502 has "Z\ufffdrich" in column "y".*`encoding`/],
])('the line %j is named wherever it stands', async (line, message) => {
  await expect(read(Buffer.from(`x,y\n${lead('1,a\n')}${line}2,b\n`, 'latin1'))).rejects.toThrow(message);
});

test('lines inside a quoted cell are not rows, though they fill whole pieces', async () => {
  const note = '1,a\n'.repeat(600_000);
  const table = await read(`x,y\n${lead('1,a\n')}2,"${note}"\n3,b\n`);
  expect(table.text('y').slice(-2)).toEqual([note.trim(), 'b']);
});

test.each([
  [{ missing: ['-999', 'b'] }, [null, '2'], ['a', null]],
  [{ missing: ['b'] }, ['-999', '2'], ['a', null]],
  [{ skipFooter: 1 }, ['1', '-999'], ['a', 'a']],
])('%j holds to the end of a long file', async (options, x, y) => {
  const table = await read(`x,y\n${lead('1,a\n')}-999,a\n2,b\n`, options);
  expect([table.text('x').slice(-2), table.text('y').slice(-2)]).toEqual([x, y]);
});

test('whole numbers train as they do from a Float64Array', async () => {
  const { below } = createDice('narrow');
  const columns = { a: sequence(9000, () => below(999_999)), b: sequence(9000, () => below(9) - 999_999) };
  const y = sequence(9000, () => below(2));
  const table = await read(
    `a,b,y\n${y.map((label, row) => `${columns.a[row]},${columns.b[row]},${label}\n`).join('')}`,
  );
  for (const algorithm of ['random-forest', 'extra-trees']) {
    const options = { target: 'y', algorithm, nEstimators: 2, maxDepth: 6 };
    expect(fitSync(table, options).toBytes()).toEqual(fitSync({ ...columns, y }, options).toBytes());
  }
});

test('a file large enough for the pool comes in order, whole or in batches', async () => {
  const padding = 'p'.repeat(500);
  const text = `x,note\n${sequence(90_000, (row) => `${row === 89_000 ? 'oops' : row},${padding}\n`).join('')}`;
  const whole = await read(text, { threads: 2 });
  expect(whole.text('x').filter((cell, row) => cell !== String(row))).toEqual(['oops']);
  const batches = [];
  for await (const batch of readBatches(Readable.from([text]), { name, threads: 2 })) batches.push(batch);
  expect(batches.flatMap((batch) => batch.text('x')).join()).toBe(whole.text('x').join());
  expect(Math.max(...batches.map(({ rowCount }) => rowCount))).toBeLessThan(20_000);
  expect(() => batches.map((batch) => batch.column('x'))).toThrow(/"oops" in line 89002 of random.csv/);
}, 30_000);

test('totals are found across batches', async () => {
  const text = `shop,units\n${'a,2\n'.repeat(600_000)}Total,1200000\n\n`;
  const countRows = async (options) => {
    let rows = 0;
    for await (const { rowCount } of readBatches(Buffer.from(text), options)) rows += rowCount;
    return rows;
  };
  await expect(countRows({})).rejects.toThrow(/line 600002 looks like a row of totals/);
  expect(await countRows({ totals: 'skip' })).toBe(600_000);
});

test.each([
  ['an unclosed quote', 'a,b\n1,"', 'x'.repeat(1 << 16), /line 2 starts a row of over/],
  ['an endless row', '', 'a,'.repeat(1 << 15), /more than 1000000 features/],
])('%s is refused without reading on', async (_, start, chunk, message) => {
  async function* endless() {
    yield start;
    for (;;) yield chunk;
  }
  await expect(readTable(endless(), { format: 'csv' })).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringMatching(message),
  });
});

test('an abort ends the reading of an endless file', async () => {
  const controller = new AbortController();
  async function* endless() {
    yield 'x,y\n';
    for (let count = 0; ; count++) {
      if (count === 20) setTimeout(() => controller.abort(new Error('enough')));
      yield '1,2\n'.repeat(10_000);
    }
  }
  await expect(readTable(endless(), { signal: controller.signal })).rejects.toThrow('enough');
});
