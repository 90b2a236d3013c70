import { equal } from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../../', import.meta.url));
export const makeFolder = () => mkdtempSync(join(tmpdir(), 'treefit-'));
export const removeFolder = (folder) => rmSync(folder, { recursive: true, force: true });

/** Runs a program that must succeed and end by itself. The time limit only turns a hang into a failure. */
export function run(command, parameters, cwd) {
  const { status, error, stdout, stderr } = spawnSync(command, parameters, { cwd, encoding: 'utf8', timeout: 100_000 });
  equal(status, 0, `${command} failed: ${error ?? ''}\n${stdout}\n${stderr}`);
  return { stdout, stderr };
}

/** The packed tarball, installed in an empty folder away from the checkout, has only what users get. */
export function installPackage(folder) {
  run('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], repository);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`], folder);
}

/** Writes the files and runs the first one in Node. */
export function runScriptIn(folder, files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return run(process.execPath, [Object.keys(files)[0]], folder);
}

/** The same, in a new project that depends on this checkout. */
export function runScript(files) {
  const folder = makeFolder();
  try {
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(repository, join(folder, 'node_modules', 'treefit'), 'junction');
    return runScriptIn(folder, files);
  } finally {
    removeFolder(folder);
  }
}

/** Source that needs `fit` in scope. It trains a forest large enough for the pool, and prints ["low","high"]. */
export const POOLED_FIT = `
  const column = (step) => Float64Array.from({ length: 20000 }, (_, row) => (row * step) % 1);
  const data = Object.fromEntries([2, 3, 5, 7, 11, 13, 17, 19].map((prime) => ['x' + prime, column(Math.sqrt(prime))]));
  const target = Array.from(data.x2, (value, row) => (value < 0.5 === (row % 50 > 0) ? 'low' : 'high'));
  fit(data, { target, nEstimators: 30, threads: 2 }).then((model) => {
    const record = Object.fromEntries(model.features.map((name) => [name, 0.5]));
    console.log(JSON.stringify(model.predict([{ ...record, x2: 0.2 }, { ...record, x2: 0.8 }])));
  });
`;
export const POOLED_FIT_OUTPUT = '["low","high"]\n';
