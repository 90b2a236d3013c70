// The library for browsers, in which each web-*.ts stands in for the node-*.ts beside it.

import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { minify } from 'terser';
import {
  bundleCompressors,
  importKernels,
  standInOnWorkerd,
  WORKERD_FOLDER,
  WORKERD_STAND_INS,
} from './bundle-workerd.js';
import { shakeD3 } from './shake-d3.js';

const ENTRIES = { 'treefit.min': 'src/index.ts', 'treefit-predict.min': 'src/predict.ts' };

const sourceOf = (path: string, folder: string): string => join(folder, path.replace(/\.js$/, '.ts'));

function standIn(path: string, folder: string): string {
  const twin = path.replace(/\/node-(?=[^/]+$)/, '/web-');
  return existsSync(sourceOf(twin, folder)) ? twin : path;
}

/** The help of options is for the command alone. */
const dropHelp: Plugin = {
  name: 'drop-help',
  setup: (bundler) =>
    bundler.onLoad({ filter: /src[\\/](core[\\/]options|folds|learn)[\\/].*\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(
        /^ {4}(?:argument|help): .*,\n|, (?:argument|help): (?:'[^'\n]*'|"[^"\n]*")|^import .*'\.\/wording\.js';\n/gm,
        '',
      ),
      loader: 'ts',
    })),
};

const joinModules: Plugin = {
  name: 'join-modules',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/node-[^/]+\.js$/ }, ({ path, resolveDir }) => ({
      path: sourceOf(standIn(path, resolveDir), resolveDir),
    })),
};

/** Leaves each import in place, and gives it the path that `redirect` chooses. */
const linkModules = (redirect: typeof standIn): Plugin => ({
  name: 'link-modules',
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ path, resolveDir, kind }) =>
      kind === 'entry-point' ? undefined : { path: redirect(path, resolveDir), external: true },
    ),
});

/** The licences of the packages that a bundle holds. */
async function listLicences({ inputs }: Metafile): Promise<string> {
  const folders = new Set(
    Object.keys(inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const texts = Array.from(folders, async (folder) => {
    const { name, license, author } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name}\n\n${file ? await readFile(join(folder, file), 'utf8') : `${license}, by ${author?.name ?? author}\n`}`;
  });
  return (await Promise.all(texts)).join('\n\n');
}

/** esbuild leaves a module's named constants in a user's bundle, where they add 1% to its size. */
async function foldConstants(path: string): Promise<void> {
  const { code } = await minify(await readFile(path, 'utf8'), {
    module: true,
    ecma: 2020,
    mangle: false,
    // A hot loop is a function of its own so that engines optimise it.
    compress: { inline: false, reduce_funcs: false, passes: 2 },
    // A page that names no character set would misread anything but ASCII.
    format: { beautify: true, preserve_annotations: true, ascii_only: true },
  });
  await writeFile(path, code as string);
}

/**
 * Gives `treefit/predict` a copy of the readers of models that makes the same checks, but does not say which one failed.
 * Only a file that was edited or badly written gets that far: a damaged one fails its checksum first.
 */
async function shortenRefusals(): Promise<void> {
  const [full, short] = ['dist/browser/model/format', 'dist/browser/model/short-format'];
  await mkdir(short);
  for (const name of await readdir(full)) {
    const code = (await readFile(join(full, name), 'utf8'))
      .replace(/\brefuseModel\((?:"[^"\n]*"|`[^`]*`)\)/g, 'refuseModel()')
      .replace('function refuseModel(cause', `$& = "\`load\` from 'treefit' says why"`)
      .replace(/"\.\/((?:header|web-checksum)\.js)"/g, '"../format/$1"');
    await writeFile(join(short, name), code);
  }
  const entry = 'dist/browser/predict.js';
  await writeFile(entry, (await readFile(entry, 'utf8')).replace('/format/read.js', '/short-format/read.js'));
}

/**
 * esbuild makes a chunk for each set of lazy modules that share some file, and twenty small chunks compress 5% worse than
 * one. A lazy module that names the main entry, which is loaded already, shares all of its files.
 */
async function joinChunks({ inputs }: Metafile): Promise<void> {
  const imports = Object.values(inputs).flatMap(({ imports }) => imports);
  const lazy = imports.filter(({ kind, path }) => kind === 'dynamic-import' && path.startsWith('src/'));
  for (const path of new Set(lazy.map(({ path }) => path))) {
    const entry = posix.relative(posix.dirname(path), 'src/index.js');
    await appendFile(path.replace(/^src(.*)ts$/, 'dist/browser$1js'), `\nexport {} from "${entry}";\n`);
  }
}

export async function bundleForBrowsers(common: BuildOptions): Promise<void> {
  const options = { ...common, platform: 'browser', format: 'esm' } satisfies BuildOptions;

  // For pages with no bundler: one file for each entry.
  const { metafile } = await build({
    ...options,
    entryPoints: ENTRIES,
    plugins: [joinModules],
    minify: true,
    metafile: true,
    banner: { js: '/*! treefit, MIT licence. The licences of the packages within are in bundled-licences.txt. */' },
  });
  await writeFile('dist/bundled-licences.txt', await listLicences(metafile));

  // For bundlers: a file for each module, since they drop whole files far better than parts of one.
  const entryPoints = Object.keys(metafile.inputs).filter((path) => path.startsWith('src/'));
  await build({ ...options, entryPoints: ['d3-array'], outdir: 'dist/browser', plugins: [shakeD3] });
  const linkD3: typeof standIn = (path, folder) =>
    path === 'd3-array'
      ? `./${posix.join(relative(folder, 'src').replaceAll(sep, '/'), 'd3-array.js')}`
      : standIn(path, folder);
  await build({ ...options, entryPoints, outdir: 'dist/browser', plugins: [linkModules(linkD3), dropHelp] });
  for (const path of entryPoints.filter((each) => !each.includes('.generated.'))) {
    await foldConstants(path.replace(/^src(.*)ts$/, 'dist/browser$1js'));
  }
  await shortenRefusals();
  await joinChunks(metafile);

  await build({
    ...options,
    entryPoints: [...entryPoints, ...Object.values(WORKERD_STAND_INS)],
    outdir: WORKERD_FOLDER,
    plugins: [linkModules((path, folder) => standInOnWorkerd(path, folder) ?? standIn(path, folder)), importKernels],
  });
  await bundleCompressors(options);
}
