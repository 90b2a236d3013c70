import { access, constants, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TreefitError } from './errors.js';
import { fileError } from './file-error.js';

interface Destination {
  readonly path: string;
  /** The permissions of the file being replaced, if there is one. */
  readonly mode?: number;
}

/** Writes beside the file and then renames, so that a crash or a full disk leaves the old content whole. */
export async function replaceFile(
  file: string | URL,
  content: Uint8Array | Iterable<string> | AsyncIterable<string>,
): Promise<void> {
  const { path, mode } = await findDestination(file);
  const temporary = join(dirname(path), `.treefit-${crypto.randomUUID()}.tmp`);
  try {
    await writeFile(temporary, content, { flag: 'wx', flush: true, mode });
    await rename(temporary, path);
  } catch (cause) {
    await rm(temporary, { force: true });
    // Content that is made as it is written may fail for its own reasons.
    throw cause instanceof TreefitError ? cause : fileError('write', file, cause);
  }
}

/** Where `replaceFile` would write. It fails if that cannot be done, so calling it first can spare long work. */
export async function findDestination(file: string | URL): Promise<Destination> {
  try {
    const given = file instanceof URL ? fileURLToPath(file) : file;
    if (given === '') throw new Error('the path is empty');
    const existing = await stat(given).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    // A rename would put a file in the place of a device or a link, rather than write through it.
    if (existing && !existing.isFile()) throw new Error('it is not a regular file');
    const path = existing ? await realpath(given) : given;
    await access(dirname(path), constants.W_OK);
    if (existing) await access(path, constants.W_OK);
    return { path, mode: existing?.mode };
  } catch (cause) {
    throw fileError('write', file, cause);
  }
}
