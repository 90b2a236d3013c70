import { type FileHandle, open } from 'node:fs/promises';
import { TreefitError } from '../core/errors.js';
import { fileError } from '../core/file-error.js';
import { showValue } from '../core/show-value.js';
import { CHUNK_LENGTH, type OpenSource } from './byte-source.js';

/** Node cannot read 2 GiB at once. */
const LONGEST_READ = 2 ** 30;

export async function openFile(path: string | URL): Promise<OpenSource & { close(): void }> {
  if (typeof path === 'string' && path.includes('\n')) {
    throw new TreefitError('FILE_ACCESS', `${showValue(path)} is not a path. To read CSV text, use \`parseCsv\`.`);
  }
  const file = await open(path).catch((cause: unknown) => {
    throw fileError('read', path, cause);
  });
  const chunks = file.createReadStream({ highWaterMark: CHUNK_LENGTH, autoClose: false });
  const status = await file.stat();
  // A pipe may have a path too.
  const ranges = status.isFile() ? { size: status.size, read: readRange.bind(null, file) } : undefined;
  return { chunks, ranges, close: () => void chunks.destroy() };
}

async function readRange(file: FileHandle, start: number, end: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(end - start);
  for (let done = 0; done < bytes.length; ) {
    const { bytesRead } = await file.read(bytes, done, Math.min(bytes.length - done, LONGEST_READ), start + done);
    if (bytesRead === 0) throw new Error('it became shorter while it was read');
    done += bytesRead;
  }
  return bytes;
}
