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
  const status = await file.stat();
  // A pipe may have a path too.
  const ranges = status.isFile() ? { size: status.size, read: readRange.bind(null, file) } : undefined;
  return { chunks: readChunks(file), ranges, close: () => void file.close().catch(() => {}) };
}

/** Reads one chunk ahead. Node's streams would do the same, but take longer to load than a small file takes to read. */
async function* readChunks(file: FileHandle): AsyncGenerator<Uint8Array> {
  const readNext = () => file.read(new Uint8Array(CHUNK_LENGTH), 0, CHUNK_LENGTH, null);
  for (let reading = readNext(); ; ) {
    const { buffer, bytesRead } = await reading;
    if (bytesRead === 0) return;
    reading = readNext();
    // The caller may stop before it asks for this chunk.
    reading.catch(() => {});
    // A pipe gives short chunks, and each would keep a whole buffer alive.
    yield bytesRead < CHUNK_LENGTH ? buffer.slice(0, bytesRead) : buffer;
  }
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
