import { checkEach } from '../core/options.js';
import type { Table } from '../data/table.js';
import { type ByteSource, readChunks } from './byte-source.js';
import { CSV_OPTIONS, type CsvOptions } from './csv-options.js';
import { openFile } from './open-file.js';
import { readCsv } from './read-csv.js';

export type ReadOptions = CsvOptions;
export type TableSource = string | URL | ByteSource;

/** Reads CSV or TSV, gzipped or not, from a path, a `file:` URL, bytes, a `Blob` or a stream. */
export async function readTable(source: TableSource, options: ReadOptions = {}): Promise<Table> {
  checkEach(options, CSV_OPTIONS);
  const isPath = typeof source === 'string' || source instanceof URL;
  const name = options.name ?? (isPath ? String(source) : source instanceof File ? source.name : 'the CSV data');
  return readCsv(readChunks(isPath ? openFile(source) : source, name), { ...options, name });
}
