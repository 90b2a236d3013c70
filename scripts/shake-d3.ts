import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** d3-array is one file, which makes its unused functions by calls that esbuild cannot tell to be harmless. */
export const shakeD3: Plugin = {
  name: 'shake-d3',
  setup: (bundler) =>
    bundler.onLoad({ filter: /d3-array\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(/^(?:const|var) \w+ = (?=\w+\()/gm, '$&/* @__PURE__ */ '),
    })),
};
