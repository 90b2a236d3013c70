import { readFile } from 'node:fs/promises';
import { TreefitError } from '../core/errors.js';
import { fileError } from '../core/file-error.js';
import { replaceFile } from '../core/node-replace-file.js';
import type { Model } from '../model/model.js';
import { load } from './load.js';

/** Saves a model in its binary form. An old file at `path` is replaced at once or not at all. */
export async function saveModel(model: { toBytes(): Uint8Array }, path: string | URL): Promise<void> {
  if (typeof model?.toBytes !== 'function') {
    throw new TreefitError('INVALID_MODEL', 'saveModel takes a model first, and then a path.');
  }
  await replaceFile(path, model.toBytes());
}

/** Loads a model from a file that holds its binary form or its JSON form. */
export async function loadModel(path: string | URL): Promise<Model> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw fileError('read', path, cause);
  });
  try {
    return loadEitherForm(bytes);
  } catch (cause) {
    throw cause instanceof TreefitError ? new TreefitError(cause.code, `${path}: ${cause.message}`, { cause }) : cause;
  }
}

function loadEitherForm(bytes: Uint8Array): Model {
  const decoder = new TextDecoder();
  const isJson = decoder.decode(bytes.subarray(0, 256)).trimStart().startsWith('{');
  return load(isJson ? decoder.decode(bytes) : bytes);
}
