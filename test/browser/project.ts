import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { installPackage, makeFolder } from '../oracles/processes';

/** A user's project, with the packed package installed and page/uses.ts as uses.js. */
export function makeProject(files) {
  const folder = makeFolder();
  installPackage(folder);
  buildSync({ entryPoints: [fileURLToPath(new URL('page/uses.ts', import.meta.url))], outdir: folder });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export const pageWith = (script) => `<!doctype html><script type="module" src="${script}"></script>`;
