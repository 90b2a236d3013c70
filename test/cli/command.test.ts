import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadModel } from '../../dist/index.js';
import manifest from '../../package.json' with { type: 'json' };

const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'treefit-'));
const inFolder = (name) => join(folder, name);
const read = (name) => readFileSync(inFolder(name));
const run = (line, input = '') =>
  spawnSync(process.execPath, [main, ...line.split(' ')], { cwd: folder, input, encoding: 'utf8' });
const start = (line) => spawn(process.execPath, [main, ...line.split(' ')], { cwd: folder });

/** `kind` and `price` both follow from `size`, whose two groups lie far apart. */
const rows = Array.from({ length: 60 }, (_, row) => {
  const size = row < 30 ? row : row + 100;
  return [size, ['red', 'green', 'blue'][row % 3], row % 4, -size - 0.5, row < 30 ? 'small' : 'large'];
});
const body = rows.map((row) => `${row.join(',')}\n`).join('');
const csv = `size,colour,grade,price,kind\n${body}`;
const FIT = '--target kind --ignore price';

let fitted: ReturnType<typeof run>;
beforeAll(() => {
  writeFileSync(inFolder('data.csv'), csv);
  symlinkSync('data.csv', inFolder('link.csv'));
  fitted = run(`fit data.csv ${FIT} --out kind.treefit`);
  run('fit data.csv --target price --features size --algorithm cart --out price.treefit');
});
afterAll(() => rmSync(folder, { recursive: true }));

test('--version and --help answer', () => {
  expect(run('--version')).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
  expect(run('fit --help')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/--min-samples-leaf.*Examples/s),
  });
});

test('fit prints a summary, and no progress when not on a terminal', () => {
  expect(fitted).toMatchObject({ status: 0, stderr: '' });
  expect(fitted.stdout).toMatch(/classification, 2 classes.*Rows +60\nFeatures +3\nOut-of-bag +accuracy (1|0\.9)/s);
  expect(fitted.stdout).toMatch(/decrease\n +[\d.]+ +size\n/);
});

test('fit --json shows the flags as options', () => {
  const { stdout, stderr } = run(`fit data.csv ${FIT} --json --no-bootstrap --n-estimators 3 --class-weight small=2`);
  const options = { bootstrap: false, nEstimators: 3, classWeight: [1, 2] };
  expect(JSON.parse(stdout)).toMatchObject({ rows: 60, classes: ['large', 'small'], oob: null, out: null, options });
  expect(stderr).toContain('not saved');
});

test('standard input, a delimiter and an encoding give the same model as the plain file', () => {
  const input = gzipSync(Buffer.from(csv.replaceAll(',', '\t'), 'utf16le'));
  expect(run(`fit - ${FIT} --delimiter \\t --encoding utf-16le --out piped.treefit`, input).stderr).toBe('');
  expect(read('piped.treefit')).toEqual(read('kind.treefit'));
});

test('a file with a title and no header is read as the flags say', () => {
  const { stdout } = run('fit - --skip-lines 1 --header false --target x4 --json', `Sizes\n${body}`);
  expect(JSON.parse(stdout)).toMatchObject({ rows: 60, features: ['x0', 'x1', 'x2', 'x3'] });
});

test('a warm start may replace its own file, and gives the model of one run', () => {
  run(`fit data.csv ${FIT} --n-estimators 40 --out warm.treefit`);
  expect(run(`fit data.csv ${FIT} --n-estimators 100 --warm-start warm.treefit --out warm.treefit`).stderr).toBe('');
  expect(read('warm.treefit')).toEqual(read('kind.treefit'));
});

test('predict prints labels and numbers as CSV', () => {
  const column = (index) => `prediction\n${rows.map((row) => `${row[index]}\n`).join('')}`;
  expect(run('predict kind.treefit data.csv')).toMatchObject({ status: 0, stderr: '', stdout: column(4) });
  expect(run('predict price.treefit - --threads 1', csv).stdout).toBe(column(3));
});

test('predict takes a JSON model, and writes probabilities as JSON to a file', async () => {
  const model = await loadModel(inFolder('kind.treefit'));
  writeFileSync(inFolder('kind.json'), JSON.stringify(model, null, 1));
  expect(run('predict kind.json data.csv --proba --json --out out.json')).toMatchObject({ status: 0, stdout: '' });
  const expected = rows.map(([size, colour, grade]) => model.predictOne({ size, colour, grade }));
  expect(JSON.parse(read('out.json'))).toEqual(expected);
});

test.each([
  ['fit data.csv', 2, '--target is required'],
  ['fit data.csv --target kind --max-dept 3', 2, '--max-depth'],
  ['fit absent.csv --target kind --n-estimators many', 2, '--n-estimators must be a whole number'],
  ['fit data.csv --target kind --algorithm extra-trees --max-samples 9', 2, '--max-samples needs --bootstrap'],
  ['fit data.csv --target grade', 2, '--task'],
  ['fit data.csv --target kind --out link.csv', 2, 'would overwrite'],
  ['predict kind.treefit data.csv --out kind.treefit', 2, 'would overwrite'],
  ['predict price.treefit data.csv --proba', 2, '--proba is for classification'],
  ['fit data.csv --target knid', 3, 'kind'],
  ['fit absent.csv --target kind', 4, 'absent.csv'],
  ['fit data.csv --target knid --out absent/model', 4, 'Cannot write absent/model'],
  ['predict absent.treefit data.csv', 4, 'absent.treefit'],
  ['predict data.csv kind.treefit', 5, 'data.csv: This is not a treefit model'],
])('%s exits with %d', (line, status, message) => {
  const result = run(line);
  expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at |`/m);
  expect(String(read('data.csv'))).toBe(csv);
});

test('a closed pipe ends predict quietly', async () => {
  writeFileSync(inFolder('long.csv'), csv + body.repeat(1000));
  const child = start('predict kind.treefit long.csv --proba --json');
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([once(child, 'exit'), text(child.stderr)])).toEqual([[0, null], '']);
});

test('Ctrl-C ends fit quietly, and saves nothing', async () => {
  const child = start(`fit - ${FIT} --out stopped.treefit`);
  // More than a pipe holds, so once it is taken the command is running.
  await new Promise((resolve) => child.stdin.write(csv + body.repeat(2000), resolve));
  child.kill('SIGINT');
  expect(await Promise.all([once(child, 'exit'), text(child.stderr)])).toEqual([[130, null], '']);
  expect(existsSync(inFolder('stopped.treefit'))).toBe(false);
});
