import { PassThrough } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { readBatches, readTable } from 'treefit';
import { describe, expect, test } from 'vitest';
import { bytesOf } from './writers';

const ids = Array.from({ length: 200_000 }, (_, row) => row);
const words = ids.map((id) => (id === 199_999 ? 'stray' : String(id % 9)));
const records = ids.map((id) => `{"id":${id},"word":"${words[id]}"}`);
const arrow = (format) => tableToIPC(tableFromArrays({ id: ids, word: words }, { maxBatchRows: 9000 }), { format });
const columnData = [
  { name: 'id', data: ids },
  { name: 'word', data: words },
];

async function collect(source, options) {
  const batches = [];
  for await (const batch of readBatches(source, options)) batches.push(batch);
  return batches;
}

describe.each([
  ['JSON Lines', true, () => Buffer.from(records.join('\n'))],
  ['gzipped JSON', true, () => gzipSync(`[${records.join(',\n')}]`, { level: 1 })],
  ['an Arrow stream', true, () => arrow('stream')],
  ['an Arrow file', false, () => arrow('file')],
  ['Parquet', false, () => new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 30_000 }))],
])('%s', (_, streams, write) => {
  const bytes = write();

  test('comes in batches that make up the table, and count its rows', async () => {
    const batches = await collect(bytes);
    expect(batches.length).toBeGreaterThan(2);
    expect(batches.flatMap((batch) => batch.text('id')).join()).toBe(ids.join());
    expect(() => batches.at(-1).column('word')).toThrow(/"stray" in (row|line) 200000 of/);
  });

  test('stops at an abort', async () => {
    const controller = new AbortController();
    const batches = readBatches(bytes, { signal: controller.signal })[Symbol.asyncIterator]();
    await batches.next();
    controller.abort('enough');
    await expect(batches.next()).rejects.toBe('enough');
  });

  if (!streams) return;
  test('is read only as far as it is asked for, and then closed', async () => {
    let [sent, isClosed] = [0, false];
    async function* send() {
      try {
        for (; sent < bytes.length; sent += 4096) yield bytes.subarray(sent, sent + 4096);
      } finally {
        isClosed = true;
      }
    }
    for await (const _ of readBatches(send())) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      break;
    }
    expect(isClosed).toBe(true);
    expect(sent).toBeLessThan(0.7 * bytes.length);
  });
});

test('bytes in memory do not keep an abort from being heard', async () => {
  const reading = readTable(Buffer.from(records.join('\n')), { signal: AbortSignal.timeout(1) });
  await expect(reading).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('the first batch waits for a key that comes late, and later batches keep it', async () => {
  const lines = ids.map((id) => (id === 100_000 ? '{"Late":1}' : '{"x":1}'));
  const batches = await collect(Buffer.from(lines.join('\n')), { awaitColumns: ['late'] });
  expect(batches.map(({ names }) => names.join())).toEqual(['x,Late', 'x,Late', 'x,Late']);
});

test.each([
  ['CSV', 'x\n1\n'],
  ['gzip', gzipSync('x\n1\n').subarray(0, -4)],
  ['Parquet', bytesOf('odd.parquet')],
])('an abort does not wait for a %s stream that has stalled', async (_, start) => {
  const stream = new PassThrough();
  stream.write(start);
  await expect(readTable(stream, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: 'TimeoutError' });
});
