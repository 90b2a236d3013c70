import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as arrow from 'apache-arrow';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { parseCsv, readTable } from 'treefit';
import { describe, expect, test } from 'vitest';
import writeXlsx from 'write-excel-file/node';
import { bytesOf, modelOf, pathOf, read, SAME_FILES } from './writers';

const clean = await readTable(pathOf('clean.csv'));

describe.each(SAME_FILES)('%s', (name) => {
  const bytes = bytesOf(name);
  const crumbs = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, index) =>
    bytes.subarray(7 * index, 7 * index + 7),
  );

  test('gives the model of the clean file, from every kind of source', async () => {
    const expected = modelOf(clean);
    const sources = [
      pathOf(name),
      bytes,
      new Blob([bytes]),
      createReadStream(pathOf(name)),
      Readable.from(crumbs),
      gzipSync(bytes),
    ];
    for (const source of sources) expect(modelOf(await readTable(source))).toEqual(expected);
  });
});

test.each([
  [
    'Parquet',
    (columns) => parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })) }),
  ],
  ['JSON', JSON.stringify],
])('the options about cells apply to %s', async (_, write) => {
  const columns = { real: [1.234, -999], weight: ['1.000,5 kg', 'unknown'], day: ['01.02.2024', '03.02.2024'] };
  const options = { decimal: ',', missing: ['-999', 'unknown'], units: ['kg'], dateOrder: 'day-first' };
  const table = await read(write(columns), options);
  expect(table.names.map((name) => [...table.column(name)])).toEqual([
    [1.234, NaN],
    [1000.5, NaN],
    [Date.UTC(2024, 1, 1), Date.UTC(2024, 1, 3)],
  ]);
});

describe('one table from the JavaScript writers', () => {
  const rows = Array.from({ length: 40 }, (_, row) => ({
    size: row % 7 === 0 ? null : (row * 37) % 11,
    day: new Date(Date.UTC(2024, 0, 1 + (row % 5))),
    ' dépôt': ['é', 'e\u0301', ' x '][row % 3],
    kind: row % 3 === 0,
  }));
  const names = Object.keys(rows[0]);
  const columns = Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])]));
  const lines = rows.map(({ size, day, kind }, row) =>
    [size, day.toISOString().slice(0, 10), 'ééx'[row % 3], kind].join(),
  );
  const csv = parseCsv(`size,day,dépôt,kind\n${lines.join('\n')}`);
  const cellOf = (value) => (value instanceof Date ? { value, format: 'yyyy-mm-dd' } : value);
  const arrowTable = () => arrow.tableFromArrays(columns);

  test.each([
    [
      'Parquet',
      () => parquetWriteBuffer({ columnData: names.map((name) => ({ name, data: columns[name] })), rowGroupSize: 15 }),
    ],
    ['an Arrow file', () => arrow.tableToIPC(arrowTable(), 'file')],
    ['an Arrow stream', () => arrow.tableToIPC(arrowTable(), 'stream')],
    ['xlsx', () => writeXlsx([names, ...rows.map((row) => Object.values(row).map(cellOf))]).toBuffer()],
  ])('%s has the same dates as numbers and as categories', async (_, write) => {
    const table = await read(await write());
    for (const categorical of [[], ['day', 'size']]) {
      expect(modelOf(table, { categorical })).toEqual(modelOf(csv, { categorical }));
    }
    expect(table.take([6, 0]).text('day')).toEqual(['2024-01-02', '2024-01-01']);
  });

  test.each([
    ['records', JSON.stringify(rows)],
    ['records with indents, after a byte-order mark', `\ufeff\n${JSON.stringify(rows, null, 2)}\n`],
    ['columns', JSON.stringify(columns).normalize('NFD')],
    ['columns with indents', JSON.stringify(columns, null, '\t')],
    ['rows', JSON.stringify([names, ...rows.map(Object.values)])],
    ['lines of records', rows.map((row) => JSON.stringify(row)).join('\r\n\r\n')],
    ['lines of rows', [names, ...rows.map(Object.values)].map((row) => `${JSON.stringify(row)}\n`).join('')],
  ])('JSON %s', async (_, text) => {
    expect(modelOf(await read(text))).toEqual(modelOf(csv));
    expect(modelOf(await readTable(Readable.from([...text])))).toEqual(modelOf(csv));
  });
});
