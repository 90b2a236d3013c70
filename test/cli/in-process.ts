import { readFileSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { afterAll, vi } from 'vitest';
import { runCommand } from '../../src/cli/run.js';
import { makeFolder, removeFolder } from '../oracles/processes';

// Threads start only from the built package, and change no result.
vi.mock('../../src/parallel/execute.js', async (importOriginal) => {
  const { executeSync } = await importOriginal<typeof import('../../src/parallel/execute.js')>();
  return { executeSync, execute: async (start, options) => executeSync(start, options) };
});

/** `kind` and `price` both follow from `size`, whose two groups lie far apart. */
export const ROWS = Array.from({ length: 60 }, (_, row) => {
  const size = row < 30 ? row : row + 100;
  return [size, ['red', 'green', 'blue'][row % 3], row % 4, -size - 0.5, row < 30 ? 'small' : 'large'];
});
export const BODY = ROWS.map((row) => `${row.join(',')}\n`).join('');
export const CSV = `size,colour,grade,price,kind\n${BODY}`;
export const FIT = '--target kind --ignore price';

/** Moves to a new folder that holds data.csv. */
export function enterFolder() {
  const [start, folder] = [process.cwd(), makeFolder()];
  process.chdir(folder);
  writeFileSync('data.csv', CSV);
  afterAll(() => {
    process.chdir(start);
    removeFolder(folder);
  });
}

export const read = (name) => readFileSync(name, 'utf8');

/** Runs a command without the cost of a process. Its words are parted by spaces. */
export async function run(line, { isTTY = false } = {}) {
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    const write = (chunk, _, done) => {
      printed[name] += chunk;
      done();
    };
    const stream = Object.assign(new Writable({ write }), { isTTY: isTTY && name === 'stdout' });
    vi.spyOn(process, name, 'get').mockReturnValue(stream as never);
  }
  try {
    const status = await runCommand(line.split(' '));
    return { status, ...printed };
  } finally {
    vi.restoreAllMocks();
  }
}

export async function runJson(line) {
  const { status, stdout, stderr } = await run(`${line} --json`);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
