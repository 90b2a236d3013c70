import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, test } from 'vitest';

const folder = new URL('../../shared/', import.meta.url);

export const sharedPath = (name) => fileURLToPath(new URL(name, folder));
export const readReference = (name) => JSON.parse(readFileSync(sharedPath(`reference/${name}`), 'utf8'));

/** A suite that needs something. Without it, it skips and says so, or fails if skips are forbidden. */
export function describeIfPresent(isPresent, need, name, body) {
  if (isPresent) return describe(name, body);
  test(name, ({ skip }) => {
    const reason = `"${name}" needs ${need}`;
    if (process.env.TREEFIT_FORBID_SKIPS) throw new Error(reason);
    console.warn(`Skipped: ${reason}`);
    skip(reason);
  });
}

export const describeWithShared = (name, body) =>
  describeIfPresent(existsSync(sharedPath('data')), 'the data sets in ../shared', name, body);
