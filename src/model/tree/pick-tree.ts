import { refuseOption } from '../../core/options/check.js';
import { wholeNumber } from '../../core/options/rules.js';
import type { OptionTable } from '../../core/options/table.js';

export interface TreeOptions {
  /** Which of the model's trees, from 0. Default: 0. */
  readonly tree?: number;
}

export const TREE_OPTIONS: OptionTable = {
  tree: { rule: wholeNumber(0), argument: 'number', help: "Which of the model's trees, from 0. Default: 0." },
};

export function pickTree<Item>(trees: readonly Item[], tree = 0): Item {
  if (tree < trees.length) return trees[tree];
  const found = trees.length === 1 ? 'one tree, number 0' : `trees 0 to ${trees.length - 1}`;
  return refuseOption(`\`tree\` is ${tree}, but the model has ${found}.`);
}
