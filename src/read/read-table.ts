import type { Table } from '../data/table.js';
import type { ByteSource } from './byte-source.js';
import { checkReadOptions, type ReadOptions } from './csv-options.js';
import { openFile } from './open-file.js';
import { readBytes } from './read-bytes.js';

export type { ReadOptions };
export type TableSource = string | URL | ByteSource;

/** Reads CSV or TSV, gzipped or not, from a path, a `file:` URL, bytes, a `Blob` or a stream. */
export async function readTable(source: TableSource, options: ReadOptions = {}): Promise<Table> {
  checkReadOptions(options);
  if (typeof source !== 'string' && !(source instanceof URL)) return readBytes(source, options);
  return readBytes(openFile(source), { ...options, name: options.name ?? String(source) });
}
