import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Column, type DataSet, featureNames, isNumeric, loadSet, type SetOptions } from '../sets.js';
import type { SetSource } from './protocol.js';

/** Categories become their sorted positions. Missing is a category too, since oneDAL refuses NaN. */
function encoderFor(column: Column): (value: unknown) => number {
  if (isNumeric(column)) return (value) => Number(value ?? Number.NaN);
  const codes = new Map([...new Set<unknown>(column)].sort().map((value, code) => [value, code]));
  return (value) => codes.get(value) ?? codes.size;
}

/** Writes `train` and `test` for the Python driver: float32, column after column, with the target last. */
export function writeSet(set: DataSet, folder: string): void {
  const names = [...featureNames(set), set.options.target];
  names.forEach((name, index) => {
    const encode = encoderFor(set.train[name]);
    for (const part of ['train', 'test'] as const) {
      const values = Float32Array.from(set[part][name] as ArrayLike<unknown>, encode);
      writeFileSync(join(folder, part), values, { flag: index === 0 ? 'w' : 'a' });
    }
  });
  writeFileSync(join(folder, 'set.json'), JSON.stringify({ ...set.options, columns: names.length }));
}

/** Lends `use` a set that every side can load, and removes its files afterwards. */
export async function withSource<Result>(
  name: string,
  options: SetOptions,
  use: (source: SetSource) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'treefit-bench-'));
  try {
    writeSet(await loadSet(name, options), folder);
    return await use({ name, options, folder });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
