import { fstatSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Command } from 'commander';
import { TreefitError } from '../core/errors.js';
import { findDestination } from '../core/node-replace-file.js';
import { type ReadOptions, readBatches, readTable, type Table, type TableSource } from '../index.js';
import { interruption } from './exit.js';
import { addReadFlags, READ_NAMES, readOptionFlags } from './flags.js';

/** In the place of a path: standard input or output. */
export const STANDARD_STREAM = '-';

export function addDataArgument(command: Command): void {
  addReadFlags(
    command.argument(
      '<data>',
      'A CSV, TSV, xlsx, JSON, JSON Lines, Parquet or Arrow file, gzipped or not, or - for standard input.',
    ),
  );
}

export async function readData(path: string, flags: object): Promise<Table> {
  try {
    return await readTable(...openData(path, flags));
  } finally {
    closeData(path);
  }
}

export async function* readDataBatches(
  path: string,
  flags: object,
  awaitColumns: readonly string[],
): AsyncGenerator<Table> {
  const [source, options] = openData(path, flags);
  try {
    yield* readBatches(source, { ...options, awaitColumns });
  } finally {
    closeData(path);
  }
}

function openData(path: string, flags: object): [TableSource, ReadOptions] {
  const options = { ...readOptionFlags(flags, [...READ_NAMES, 'threads']), signal: interruption };
  return path === STANDARD_STREAM ? [process.stdin, { ...options, name: 'standard input' }] : [path, options];
}

/** After an error, a writer that is slow to send more would keep the process alive. */
function closeData(path: string): void {
  if (path === STANDARD_STREAM) process.stdin.destroy();
}

/** Fails before the work rather than after it, if `out` cannot be written or is one of the inputs under any name. */
export async function checkOutput(out: string, inputs: readonly string[]): Promise<void> {
  // A file that cannot be examined is reported by whatever opens it.
  const examine = (path: string) => stat(path, { bigint: true }).catch(() => undefined);
  const existing = await examine(out);
  for (const input of inputs) {
    const read = input === STANDARD_STREAM ? fstatSync(0, { bigint: true }) : await examine(input);
    if (existing && existing.dev === read?.dev && existing.ino === read.ino) {
      throw new TreefitError('INVALID_OPTION', `--out would overwrite the input ${out}. Choose another path.`);
    }
  }
  await findDestination(out);
}
