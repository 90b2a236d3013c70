import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, test } from 'vitest';

const folder = new URL('../../shared/', import.meta.url);

export const sharedPath = (name) => fileURLToPath(new URL(name, folder));
export const readReference = (name) => JSON.parse(readFileSync(sharedPath(`reference/${name}`), 'utf8'));

/** A suite that needs ../shared. Without that folder it skips and says so, or fails if skips are forbidden. */
export function describeWithShared(name, body) {
  if (existsSync(sharedPath('data'))) return describe(name, body);
  test(name, ({ skip }) => {
    const reason = `"${name}" needs the data sets in ../shared`;
    if (process.env.TREEFIT_FORBID_SKIPS) throw new Error(reason);
    console.warn(`Skipped: ${reason}`);
    skip(reason);
  });
}
