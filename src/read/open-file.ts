import { createReadStream } from 'node:fs';
import { TreefitError } from '../core/errors.js';
import { showCell } from '../data/column.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** Opens the file only once it is read from, and closes it when reading stops. */
export async function* openFile(path: string | URL): AsyncGenerator<Uint8Array> {
  if (typeof path === 'string' && path.includes('\n')) {
    throw new TreefitError('FILE_ACCESS', `${showCell(path)} is not a path. To read CSV text, use \`parseCsv\`.`);
  }
  try {
    yield* createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    throw new TreefitError('FILE_ACCESS', `Cannot read ${path}: ${REASONS[code] ?? message}.`, { cause });
  }
}
