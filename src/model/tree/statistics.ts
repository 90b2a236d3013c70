// Node statistics are optional, since other libraries' files may lack them. Kernels always find full arrays: what is
// not known is filled with placeholders on loading, and left out again on saving.

import { TreefitError } from '../../core/errors.js';
import { leafClasses, type ModelKind, STATISTICS, type Statistic } from '../kind.js';
import type { Tree } from './tree.js';

export function knowsStatistic({ treeForm }: ModelKind, statistic: Statistic): boolean {
  return treeForm.statistics.includes(statistic);
}

export function requireStatistics(kind: ModelKind, subject: string, ...needed: Statistic[]): void {
  const lacking = needed.find((statistic) => !knowsStatistic(kind, statistic));
  if (!lacking) return;
  throw new TreefitError('WRONG_TASK', `${subject} needs the ${lacking} of the trees' nodes, and this model has none.`);
}

/** A leaf's class weights are its answer, so they are stored even where they are only shares. */
export function listUnstored(kind: ModelKind): Statistic[] {
  return STATISTICS.filter((name) => !knowsStatistic(kind, name) && !(name === 'weights' && leafClasses(kind)));
}

function replaceUnknown(kind: ModelKind, tree: Tree, replace: (statistic: Statistic) => Uint8Array): Tree {
  const unknown = listUnstored(kind);
  if (unknown.length === 0) return tree;
  return { ...tree, ...Object.fromEntries(unknown.map((statistic) => [statistic, replace(statistic)])) };
}

export function addPlaceholders(kind: ModelKind, tree: Tree): Tree {
  const leafCount = tree.features.length + 1;
  return replaceUnknown(kind, tree, (statistic) =>
    statistic === 'impurities' ? new Uint8Array(tree.values.length) : new Uint8Array(leafCount).fill(1),
  );
}

export function dropPlaceholders(kind: ModelKind, tree: Tree): Tree {
  return replaceUnknown(kind, tree, () => new Uint8Array());
}
