import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { replaceFile } from '../../src/core/node-replace-file.js';

const folder = mkdtempSync(join(tmpdir(), 'treefit-'));
const file = join(folder, 'model');
afterAll(() => rmSync(folder, { recursive: true }));

test('a write that fails midway leaves the old file and nothing else', async () => {
  writeFileSync(file, 'old', { mode: 0o600 });
  function* failing() {
    yield 'new';
    throw new Error('no space');
  }
  await expect(replaceFile(file, failing())).rejects.toMatchObject({ code: 'FILE_ACCESS' });
  expect(readFileSync(file, 'utf8')).toBe('old');
  expect(readdirSync(folder).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});

test('a private file behind a link is replaced, and stays private', async () => {
  writeFileSync(file, 'old', { mode: 0o600 });
  symlinkSync(file, join(folder, 'link'));
  await replaceFile(join(folder, 'link'), new TextEncoder().encode('new'));
  expect(readFileSync(file, 'utf8')).toBe('new');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('only a regular file is replaced', async () => {
  await expect(replaceFile(folder, ['new'])).rejects.toThrow('not a regular file');
});
