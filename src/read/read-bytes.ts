import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Table } from '../data/table.js';
import { type ByteSource, readChunks } from './byte-source.js';
import type { ReadOptions } from './csv-options.js';
import { CsvReader } from './csv-reader.js';

/** The part of `readTable` that needs no file system. */
export async function readBytes(source: ByteSource, options: ReadOptions): Promise<Table> {
  const name = options.name ?? (source instanceof File ? source.name : 'the CSV data');
  const decode = createDecoder(options.encoding ?? 'utf-8', name);
  const reader = new CsvReader({ ...options, name });
  for await (const chunk of readChunks(source, name)) reader.write(typeof chunk === 'string' ? chunk : decode(chunk));
  reader.write(decode());
  return reader.finish();
}

/** The result is called with each chunk, and then with none. */
function createDecoder(encoding: string, name: string): (bytes?: Uint8Array) => string {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    const message = `\`encoding\` must be a known one, such as 'windows-1252' or 'gbk', not ${showValue(encoding)}.`;
    throw new TreefitError('INVALID_OPTION', message, { cause });
  }
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      const advice = "Save it as CSV in UTF-8, or set `encoding`, such as to 'windows-1252', 'utf-16le' or 'gbk'.";
      throw new TreefitError('INVALID_FILE', `The content of ${name} is not ${encoding} text. ${advice}`, { cause });
    }
  };
}
