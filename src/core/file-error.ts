import { TreefitError } from './errors.js';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** Puts a failure of the file system in plain words. */
export function fileError(action: 'read' | 'write', path: string | URL, cause: unknown): TreefitError {
  const { code = '', message } = cause as Error & { code?: string };
  return new TreefitError('FILE_ACCESS', `Cannot ${action} ${path}: ${REASONS[code] ?? message}.`, { cause });
}
