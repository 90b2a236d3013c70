// The library for Node, in the form that loads soonest.

import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { shakeD3 } from './shake-d3.js';

/** Every import of the library needs these, and Node takes longer to find and load them than a small fit takes. */
const BUNDLED_PACKAGES = [
  'd3-array',
  'd3-hierarchy',
  'd3-time',
  'damerau-levenshtein',
  'papaparse',
  'pbf',
  'seedrandom',
];

/**
 * esbuild makes a chunk for each set of entries that reach a module, and Node spends a millisecond on each file. So
 * every entry but `treefit/predict` is made to reach the whole library, which leaves two chunks.
 */
const reachLibrary = (entries: readonly string[]): Plugin => ({
  name: 'reach-library',
  setup(bundler) {
    bundler.onResolve({ filter: /^whole-library$/ }, () => ({ path: resolve('src/index.ts') }));
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) =>
      entries.includes(path)
        ? { contents: `${await readFile(path, 'utf8')}import 'whole-library';`, loader: 'ts' }
        : undefined,
    );
  },
});

/** V8 keeps a script of ASCII in half the memory, and scans it sooner. esbuild leaves regular expressions as they are. */
const escapeToAscii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The entries share chunks, so there is one `Model` and one `TreefitError`. Readers of formats load when needed. */
export async function bundleForNode(common: BuildOptions, entries: string[], dependencies: string[]): Promise<void> {
  const options = {
    ...common,
    entryPoints: [...entries, 'cli/main'].map((entry) => `src/${entry}.ts`),
    platform: 'node',
    format: 'esm',
    splitting: true,
    external: ['./peers.cjs', ...dependencies.filter((name) => !BUNDLED_PACKAGES.includes(name))],
    write: false,
  } satisfies BuildOptions;
  const { metafile } = await build({ ...options, metafile: true });
  const others = Object.values(metafile.outputs)
    .flatMap(({ entryPoint }) => entryPoint ?? [])
    .filter((path) => !['src/index.ts', 'src/predict.ts'].includes(path));
  const { outputFiles } = await build({
    ...options,
    // The added imports leave no code, and serve only to group the modules.
    logOverride: { 'ignored-bare-import': 'silent' },
    plugins: [shakeD3, reachLibrary(others.map((path) => resolve(path)))],
  });
  for (const { path, text } of outputFiles) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, escapeToAscii(text), { mode: text.startsWith('#!') ? 0o755 : undefined });
  }
}
