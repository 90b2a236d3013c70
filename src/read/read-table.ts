import type { Table } from '../data/table.js';
import { type ByteSource, openBytes } from './byte-source.js';
import { readSource } from './formats/read-source.js';
import { openFile } from './node-open-file.js';
import { type BatchOptions, checkReadOptions, type ReadOptions } from './read-options.js';

export type TableSource = string | URL | ByteSource;

/** Reads CSV, TSV, xlsx, JSON, JSON Lines, Parquet or Arrow, gzipped or not, from a path, bytes, a `Blob` or a stream. */
export async function readTable(source: TableSource, options?: ReadOptions): Promise<Table> {
  const tables: Table[] = [];
  for await (const table of read(source, options, false)) tables.push(table);
  return tables[0];
}

/** The rows of `readTable` in order, as one or more tables. Each is read only when it is asked for. */
export function readBatches(source: TableSource, options?: BatchOptions): AsyncIterable<Table> {
  return read(source, options, true);
}

async function* read(source: TableSource, given: unknown, inBatches: boolean): AsyncGenerator<Table> {
  const options = checkReadOptions(given, inBatches);
  if (typeof source !== 'string' && !(source instanceof URL)) {
    const name = source instanceof File ? source.name : 'the data';
    return yield* readSource(openBytes(source), { name, ...options }, inBatches);
  }
  const file = await openFile(source);
  try {
    yield* readSource(file, { name: String(source), ...options }, inBatches);
  } finally {
    file.close();
  }
}
