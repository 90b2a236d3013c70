import { TreefitError } from '../core/errors.js';
import type { RunOptions } from '../core/options.js';
import { showValue } from '../core/show-value.js';
import type { Table } from '../data/table.js';
import type { CsvOptions } from './csv-options.js';
import { CsvReader } from './csv-reader.js';

type Chunks = AsyncIterable<Uint8Array | string>;
/** Already checked. */
type Options = CsvOptions & RunOptions & { readonly name: string };

const BATCH_ROWS = 1 << 16;

export async function readCsv(chunks: Chunks, options: Options): Promise<Table> {
  const decode = createDecoder(options.encoding ?? 'utf-8', options.name);
  const reader = new CsvReader(options);
  for await (const chunk of chunks) reader.write(typeof chunk === 'string' ? chunk : decode(chunk));
  reader.write(decode());
  return reader.finish();
}

/** The rows of `readCsv` in order, as one or more tables of bounded size. */
export async function* readCsvBatches(chunks: Chunks, options: Options): AsyncGenerator<Table> {
  const table = await readCsv(chunks, options);
  for (let start = 0; start === 0 || start < table.rowCount; start += BATCH_ROWS) {
    yield table.take(Array.from({ length: Math.min(BATCH_ROWS, table.rowCount - start) }, (_, row) => start + row));
  }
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
