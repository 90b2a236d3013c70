import { count } from '../export/figures.js';
import type { Importance } from '../model/importances.js';
import type { Model } from '../model/model.js';
import { figureColumn, formatTable, nameColumn } from './layout.js';

export interface Size {
  readonly trees: number;
  /** Of all trees together. */
  readonly leaves: number;
  /** Of the deepest. */
  readonly depth: number;
}

export function measureSize({ trees }: Model): Size {
  return {
    trees: trees.length,
    leaves: trees.reduce((sum, { leafCount }) => sum + leafCount, 0),
    depth: trees.reduce((most, { depth }) => Math.max(most, depth), 0),
  };
}

export function describeSize({ trees, leaves, depth }: Size): string {
  return `${trees > 1 ? `${count(trees, 'tree')}, ` : ''}${count(leaves, 'leaf', 'leaves')}, depth ${depth}`;
}

export const IMPURITY_CAVEAT =
  'Impurity decrease is measured on the training rows, and flatters columns of many values.';

/** `spread` is the title of the standard deviations, if they are to be shown. */
export function formatImportances(importances: readonly Importance[], title: string, spread?: string): string[] {
  return formatTable([
    nameColumn(
      'Feature',
      importances.map(({ feature }) => feature),
    ),
    figureColumn(
      title,
      importances.map(({ importance }) => importance),
    ),
    ...(spread
      ? [
          figureColumn(
            spread,
            importances.map(({ std }) => std),
          ),
        ]
      : []),
  ]);
}
