import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { range } from './oracles/impurity';
import { toCsv } from './oracles/problems';
import {
  installPackage,
  makeFolder,
  POOLED_FIT,
  POOLED_FIT_OUTPUT,
  removeFolder,
  repository,
  run,
  runScriptIn,
} from './oracles/processes';
import { pathOf } from './read/formats/writers';

const folder = makeFolder();
const write = (name, content) => writeFileSync(join(folder, name), content);
const runBinary = (project, name, parameters) => run(join(project, 'node_modules', '.bin', name), parameters, folder);

beforeAll(() => installPackage(folder));
afterAll(() => removeFolder(folder));

test('it holds the build and the licence, and no sources or tests', () => {
  const entries = readdirSync(join(folder, 'node_modules', 'treefit'));
  expect(entries).toEqual(expect.arrayContaining(['dist', 'LICENSE', 'README.md']));
  expect(entries.filter((name) => ['src', 'assembly', 'test', 'bench'].includes(name))).toEqual([]);
});

test.each([
  ['main.mjs', "import { fit } from 'treefit';"],
  ['main.cjs', "const { fit } = require('treefit');"],
])('%s trains on the pool', (name, opening) => {
  expect(runScriptIn(folder, { [name]: opening + POOLED_FIT }).stdout).toBe(POOLED_FIT_OUTPUT);
});

test.each([
  ['esm', 'bundle.mjs'],
  ['cjs', 'bundle.cjs'],
])('bundled into one %s file, it reads every format and trains', (format, name) => {
  const files = ['clean.csv', 'same/pandas.xlsx', 'same/zstd.parquet', 'same/lz4.feather'].map(pathOf);
  write(
    'app.mjs',
    `import { fit, readTable } from 'treefit';
    Promise.all(${JSON.stringify(files)}.map((path) => readTable(path))).then((tables) => {
      console.log(new Set(tables.map((table) => table.rowCount)).size);
      ${POOLED_FIT}
    });`,
  );
  const elsewhere = makeFolder();
  onTestFinished(() => removeFolder(elsewhere));
  const options = { format, bundle: true, minify: true, platform: 'node', outfile: join(elsewhere, name) };
  expect(buildSync({ ...options, entryPoints: [join(folder, 'app.mjs')] }).warnings).toEqual([]);
  expect(run(process.execPath, [name], elsewhere)).toEqual({ stdout: `1\n${POOLED_FIT_OUTPUT}`, stderr: '' });
});

test('treefit and treefit/predict share their models and errors', () => {
  const { stdout } = runScriptIn(folder, {
    'both.mjs': `
      import * as whole from 'treefit';
      import * as small from 'treefit/predict';
      const model = whole.fitSync({ size: [1, 2] }, { target: ['a', 'b'], algorithm: 'cart' });
      console.log(whole.toText(small.load(model.toBytes())) === whole.toText(model), whole.TreefitError === small.TreefitError);`,
  });
  expect(stdout).toBe('true true\n');
});

test('the command fits and predicts, and treefit/predict loads its model', () => {
  const size = range(60);
  write('train.csv', toCsv({ size, kind: size.map((value) => (value < 30 ? 'small' : 'large')) }));
  write('new.csv', toCsv({ size: [2, 57] }));
  runBinary(folder, 'treefit', ['fit', 'train.csv', '--target', 'kind', '--out', 'model.treefit']);
  const lines = runBinary(folder, 'treefit', ['predict', 'model.treefit', 'new.csv']).stdout.trim().split(/\r?\n/);
  expect(lines.slice(1)).toEqual([expect.stringContaining('small'), expect.stringContaining('large')]);

  const { stdout } = runScriptIn(folder, {
    'serve.mjs': `
      import { readFileSync } from 'node:fs';
      import { load } from 'treefit/predict';
      console.log(load(readFileSync('model.treefit')).predictOne({ size: 57 }).prediction);`,
  });
  expect(stdout).toBe('large\n');
});

test('the declarations infer the type of the labels', () => {
  write(
    'consumer.ts',
    `import { crossValidate, fit, fitSync, gridSearch, prune, randomSearch, selectFeatures } from 'treefit';
    import { load } from 'treefit/predict';

    const records = [{ size: 1, kind: 'small', sold: true }];
    const model = await fit(records, { target: 'kind' });
    export const labels: string[] = model.predict(records);
    export const label: string = model.predictOne({ size: 2, sold: false }).prediction;
    // @ts-expect-error: the labels are strings, not any
    export const wrong: number[] = model.predict(records);
    export const flags: boolean[] = fitSync(records, { target: 'sold' }).predict(records);
    export const sizes: Float64Array = fitSync(records, { target: 'size', task: 'regression' }).predict(records);
    // @ts-expect-error: there is no such algorithm
    fitSync(records, { target: 'kind', algorithm: 'shrub' });
    const target = 'kind';
    const search = await gridSearch(records, { target, grid: { maxDepth: [2, null], ccpAlpha: [0, 'cv'] } });
    export const tuned: string[] = prune(search.model, { nodes: model.trees[0].root.children }).predict(records);
    export const again: string[] = fitSync(records, { target, ...search.bestOptions }).predict(records);
    export const chosen: string[] = (await selectFeatures(records, { target, top: 1 })).model.predict(records);
    await randomSearch(records, { target, grid: { maxDepth: { min: 1, max: 9 }, criterion: ['gini'] } });
    await crossValidate(records, { ...model.options, target, scoring: ({ actual }) => actual.length });
    // @ts-expect-error: a grid has lists
    await gridSearch(records, { target, grid: { maxDepth: 3 } });
    // @ts-expect-error: the option is misspelt
    await gridSearch(records, { target, grid: {}, fold: 3 });
    export const scores: Float64Array = fitSync(records, { algorithm: 'isolation-forest' }).predict(records);
    // @ts-expect-error: an isolation forest has no target
    fitSync(records, { target: 'kind', algorithm: 'isolation-forest' });
    // @ts-expect-error: any other model needs one
    fitSync(records, { algorithm: 'cart' });
    export const features: readonly string[] = load(model.toBytes()).features;`,
  );
  const compilerOptions = { strict: true, noEmit: true, target: 'es2023', module: 'nodenext', types: [] };
  write('tsconfig.json', JSON.stringify({ compilerOptions, files: ['consumer.ts'] }));
  expect(runBinary(repository, 'tsc', ['--project', '.']).stdout).toBe('');
});
