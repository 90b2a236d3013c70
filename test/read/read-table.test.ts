import { createReadStream, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { finishSteps } from '../../src/core/steps.js';
import { encodeTrainingData } from '../../src/data/training-data.js';
import { readTable } from '../../src/read/read-table.js';
import { train } from '../data/encoding.js';
import { describeWithShared, sharedPath } from '../shared-files.js';

const text = '\ufeff天气,x\r\n好,1\r\n坏,2\r\n';
const bytes = Buffer.from(text);
const packed = gzipSync(bytes);
const folder = mkdtempSync(join(tmpdir(), 'treefit-'));
const path = join(folder, 'packed.csv');
writeFileSync(path, packed);
afterAll(() => rmSync(folder, { recursive: true }));

const byteByByte = (content) => Readable.from(Array.from(content, (byte) => Buffer.of(byte)));

test.each([
  ['a path', () => path],
  ['a file URL', () => pathToFileURL(path)],
  ['bytes', () => bytes],
  ['an ArrayBuffer', () => Uint8Array.from(packed).buffer],
  ['a Blob', () => new Blob([packed])],
  ['a web stream', () => new Blob([bytes]).stream()],
  ['a Node stream', () => createReadStream(path)],
  ['a stream of text', () => Readable.from([...text])],
  ['single bytes', () => byteByByte(bytes)],
  ['single gzipped bytes', () => byteByByte(packed)],
])('reads %s', async (_, open) => {
  const table = await readTable(open());
  expect(table.column('天气')).toEqual(['好', '坏']);
  expect(table.column('x')).toEqual(Float64Array.of(1, 2));
});

test('reads another encoding on request', async () => {
  const table = await readTable(Buffer.from(text, 'utf16le'), { encoding: 'utf-16le' });
  expect(table.names).toEqual(['天气', 'x']);
});

test.each([
  [join(folder, 'absent.csv'), {}, 'FILE_ACCESS', /absent.csv: there is no such file/],
  [folder, {}, 'FILE_ACCESS', /folder/],
  ['a,b\n1,2', {}, 'FILE_ACCESS', /parseCsv/],
  [new File([Buffer.from('city\nZürich', 'latin1')], 'old.csv'), {}, 'INVALID_FILE', /old.csv.*`encoding`/],
  [Buffer.from('a,b\n1,2', 'utf16le'), {}, 'INVALID_FILE', /`encoding`/],
  [packed.subarray(0, -6), {}, 'INVALID_FILE', /cut short/],
  [bytes, { encoding: 'klingon' }, 'INVALID_OPTION', /"klingon"/],
  [[{ x: 1 }], {}, 'INVALID_DATA', /not from an array/],
])('bad source %# is refused', async (source, options, code, message) => {
  await expect(readTable(source, options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test.each([
  ['plain', Buffer.from],
  ['gzipped', gzipSync],
])('a %s stream is closed when its content is refused', async (_, pack) => {
  const content = pack(`a,b\n1\n${'1,2\n'.repeat(400_000)}`);
  const stream = Readable.from(Array.from({ length: 200 }, () => content));
  await expect(readTable(stream)).rejects.toThrow(/line 2/);
  expect(stream.destroyed).toBe(true);
});

describeWithShared('real files', () => {
  test('every file can be trained on as it stands', async () => {
    const files = readdirSync(sharedPath('data')).filter((file) => file.includes('.csv'));
    expect(files.length).toBeGreaterThan(20);
    for (const file of files) {
      const table = await readTable(sharedPath(`data/${file}`));
      const task = /diabetes|diamonds|housing/.test(file) ? 'regression' : 'classification';
      expect(finishSteps(encodeTrainingData(table, { target: table.names.at(-1), task })).rowCount).toBe(
        table.rowCount,
      );
    }
  }, 30_000);

  test('titanic needs no options', async () => {
    const { schema, notes } = train(await readTable(sharedPath('data/titanic.csv')), { target: 'survived' });
    expect(schema.features.map(({ name }) => name)).toEqual([
      'pclass',
      'sex',
      'age',
      'sibsp',
      'parch',
      'fare',
      'embarked',
    ]);
    expect(schema.classes).toEqual([0, 1]);
    expect(notes).toHaveLength(3);
  });

  test('adult has its known shape', async () => {
    const { schema, columns, rowCount } = train(await readTable(sharedPath('data/adult.csv.gz')), { target: 'income' });
    const categorical = columns.filter((_, index) => schema.features[index].categories);
    expect([rowCount, categorical.length, categorical.flat().filter((code) => code === 0).length]).toEqual([
      48_842, 8, 6465,
    ]);
  });
});
