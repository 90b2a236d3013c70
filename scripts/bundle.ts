// Bundles the workers and the entries into dist/, where tsc then adds the types. A few files load several times as fast
// as a file for each module does.

import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { minify } from 'terser';
import { bundleForBrowsers } from './bundle-browser.js';
import { bundleAsCommonJs } from './bundle-commonjs.js';
import { bundleForNode } from './bundle-node.js';
import { shakeD3 } from './shake-d3.js';

const ENTRIES = ['index', 'predict', 'queue'];
const COMMON = { bundle: true, outdir: 'dist', target: 'es2023', logLevel: 'warning' } satisfies BuildOptions;

const { dependencies, peerDependencies } = JSON.parse(await readFile('package.json', 'utf8'));

await rm('dist', { recursive: true, force: true });

// The hash keeps a running process from starting the worker of another release.
const piscina = await build({
  ...COMMON,
  entryPoints: ['src/parallel/piscina-worker.ts'],
  entryNames: '[name]-[hash]',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  external: ['piscina'],
  metafile: true,
});

// Built for browsers, so that a job that needs a module of Node fails the build.
const script = await build({
  ...COMMON,
  entryPoints: { 'treefit-worker': 'src/parallel/script-worker.ts' },
  platform: 'browser',
  plugins: [shakeD3],
  minify: true,
  write: false,
});
const [{ path, text: bundled, hash }] = script.outputFiles;
// Every page that trains carries this script, and terser finds a few percent more than esbuild does.
const { code } = await minify(bundled, { ecma: 2020, compress: { inline: false, reduce_funcs: false, passes: 2 } });
const text = `${code}const STAMP = '${hash}';\n`;
await writeFile(path, text);
await writeFile(
  'src/parallel/worker.generated.ts',
  `export const PISCINA_WORKER_FILE: string = './${basename(Object.keys(piscina.metafile.outputs)[0])}';
export const WORKER_STAMP: string = '${hash}';
export const WORKER_SCRIPT: string = ${JSON.stringify(text)};\n`,
);

// The loader of the queue's optional packages stays a CommonJS file, for the reason that it gives.
await build({
  ...COMMON,
  entryPoints: ['src/queue/peers.cts'],
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  packages: 'external',
});

await bundleForNode(COMMON, ENTRIES, Object.keys(dependencies));
await bundleAsCommonJs(COMMON, ENTRIES, ['piscina', ...Object.keys(peerDependencies)]);
await bundleForBrowsers(COMMON);

// The declarations count as CommonJS, which either kind of module can import. So both kinds see one type `Model`.
await mkdir('dist/types');
await writeFile('dist/types/package.json', '{ "type": "commonjs" }\n');
for (const entry of ENTRIES) await writeFile(`dist/${entry}.d.ts`, `export * from './types/${entry}.js';\n`);
