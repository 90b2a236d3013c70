// What a short script or a command waits for: each step is the first of its kind in its process.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median, sum } from 'd3-array';
import { formatSeconds } from '../format.js';
import { timed } from '../timing.js';

const SCRIPT = `
const seconds = {};
async function step(name, call) {
  const start = performance.now();
  const result = await call();
  seconds[name] = (performance.now() - start) / 1000;
  return result;
}
const { fit, readTable } = await step('import', () => import('treefit'));
const table = await step('readTable', () => readTable(process.argv[1]));
const model = await step('fit', () => fit(table, { target: 'target' }));
await step('predict', () => model.predict(table));
console.log(JSON.stringify(seconds));`;

const THIS_BUILD = fileURLToPath(new URL('../../..', import.meta.url));

type Seconds = Record<string, number>;

/** Inside a package's folder, its own name resolves to it. */
function runNode(folder: string, words: readonly string[]): string {
  return execFileSync(process.execPath, words, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
}

async function timeBuild(folder: string, path: string): Promise<Seconds> {
  const steps: Seconds = JSON.parse(runNode(folder, ['--input-type=module', '--eval', SCRIPT, path]));
  const fit = ['dist/cli/main.js', 'fit', path, '--target', 'target', '--out', `${path}.treefit`];
  const [, command] = await timed(() => runNode(folder, fit));
  const [, bare] = await timed(() => runNode(folder, ['-e', '0']));
  return {
    ...Object.fromEntries(Object.entries(steps).map(([step, seconds]) => [`\`${step}\``, seconds])),
    'All four': sum(Object.values(steps)),
    '`treefit fit` less `node -e 0`': command.seconds - bare.seconds,
  };
}

/** Gives a row for this build, and one for the package in the folder `against`. They take turns. */
export async function timeNewProcess(
  path: string,
  repeats: number,
  against?: string,
): Promise<Record<string, string>[]> {
  const builds = [THIS_BUILD, against ?? []].flat().map((folder) => ({ folder, runs: [] as Seconds[] }));
  for (let round = 0; round < repeats; round++) {
    for (const { folder, runs } of builds) runs.push(await timeBuild(folder, path));
  }
  return builds.map(({ folder, runs }) => ({
    Release: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version,
    ...Object.fromEntries(
      Object.keys(runs[0]).map((step) => [step, formatSeconds(median(runs, (run) => run[step]) as number)]),
    ),
  }));
}
