// Serves a fixed list of files from memory. It takes no uploads, and the policy lets the page reach no other host.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { SAMPLES } from './samples.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const HEADERS = {
  // These two isolate the page, which lets its workers share memory.
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Content-Security-Policy': [
    "default-src 'self'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

async function collectFiles(): Promise<Map<string, Uint8Array>> {
  const { outputFiles } = await build({
    absWorkingDir: join(ROOT, 'examples/playground/page'),
    entryPoints: {
      index: 'index.html',
      icon: 'icon.svg',
      style: 'style.css',
      main: 'main.ts',
      worker: 'treefit/worker',
    },
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    format: 'esm',
    outdir: 'served',
    write: false,
  });
  const files = new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
  for (const { path } of SAMPLES) files.set(`/${path}`, await readFile(join(ROOT, path)));
  return files;
}

/** On loopback. Port 0 is any free one. */
export async function servePlayground(port: number): Promise<{ url: string; close: () => void }> {
  const files = await collectFiles();
  const server = createServer(({ url = '/' }, response) => {
    const path = url.split('?')[0].replace(/^\/$/, '/index.html');
    const file = files.get(path);
    const type = (file && TYPES[extname(path)]) ?? 'text/plain';
    response.writeHead(file ? 200 : 404, { ...HEADERS, 'Content-Type': `${type}; charset=utf-8` });
    response.end(file ?? 'Not found');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() };
}
