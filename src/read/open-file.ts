import { createReadStream } from 'node:fs';
import { TreefitError } from '../core/errors.js';
import { fileError } from '../core/file-error.js';
import { showValue } from '../core/show-value.js';

/** Opens the file only once it is read from, and closes it when reading stops. */
export async function* openFile(path: string | URL): AsyncGenerator<Uint8Array> {
  if (typeof path === 'string' && path.includes('\n')) {
    throw new TreefitError('FILE_ACCESS', `${showValue(path)} is not a path. To read CSV text, use \`parseCsv\`.`);
  }
  try {
    yield* createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (cause) {
    throw fileError('read', path, cause);
  }
}
