import { AMOUNT, isObject, isValidationData } from '../core/options/rules.js';
import type { OptionTable } from '../core/options/table.js';
import { checkEach, refuseOption } from '../core/options.js';
import type { Label, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Data } from '../data/input.js';
import { cutTrees } from '../jobs/cut.js';
import { LABEL_OPTIONS, type LabelOptions } from '../learn/rows/labelled-rows.js';
import { followPruning } from '../model/kept-targets.js';
import { sumsTrees } from '../model/kind.js';
import { Model, requireSupervised } from '../model/model.js';
import { isOverlapNote } from '../model/overlap-notes.js';
import type { ModelState, Origin } from '../model/state.js';
import { cutTree } from '../model/tree/cut-tree.js';
import { pickTree, TREE_OPTIONS, type TreeOptions } from '../model/tree/pick-tree.js';
import { requireStatistics } from '../model/tree/statistics.js';
import type { Tree } from '../model/tree/tree.js';
import type { TreeNode, TreeView } from '../model/tree/tree-view.js';
import { findLinks, listSteps, type PruningPath } from '../model/tree/weakest-links.js';
import { finishInContext } from '../parallel/context.js';
import { execute } from '../parallel/execute.js';
import { reduceErrors } from './reduce-errors.js';

/** Exactly one of the first three says how to prune. */
export interface PruneOptions extends LabelOptions {
  /** Cost-complexity pruning: the price of a leaf. */
  readonly ccpAlpha?: number;
  /** Reduced-error pruning: held-out rows with their true values. */
  readonly validation?: Data;
  /** The nodes to make leaves of: views from `model.trees`, or their `id`s. */
  readonly nodes?: readonly (number | TreeNode)[];
  /** The tree that `nodes` are in. Default: the first. */
  readonly tree?: number;
}

export const PRUNE_OPTIONS: OptionTable = {
  ccpAlpha: { rule: AMOUNT, argument: 'number', help: 'Cost-complexity pruning: the price of a leaf.' },
  validation: {
    rule: { allowed: 'data with the true values', accepts: isValidationData },
    help: 'Reduced-error pruning: held-out rows.',
  },
  nodes: {
    rule: { allowed: 'an array of nodes or their ids', accepts: Array.isArray },
    help: 'The nodes to make leaves of.',
  },
  ...TREE_OPTIONS,
  ...LABEL_OPTIONS,
};

const WAYS = { ccpAlpha: [], validation: Object.keys(LABEL_OPTIONS), nodes: ['tree'] };

/** Whether a node is one of a tree's own. Views are made only as far as its id. */
function createOwnerTest({ root }: TreeView): (node: TreeNode) => boolean {
  const views = [root];
  let opened = 0;
  return (node) => {
    while (views.length <= (node.id as number) && opened < views.length) {
      for (const child of views[opened++].children) if (child.id !== null) views.push(child);
    }
    return views[node.id as number] === node;
  };
}

function cutAtNodes(model: Model, state: ModelState, nodes: Required<PruneOptions>['nodes'], index = 0): Tree[] {
  const tree = pickTree(state.trees, index);
  const isOwn = createOwnerTest(model.trees[index]);
  const marks = new Uint8Array(tree.childCounts.length);
  for (const node of nodes) {
    const id = isObject(node) ? node.id : node;
    // An empty leaf of C4.5 is a leaf already.
    if (id === null && isObject(node)) continue;
    // Its id would stand for some other node here.
    if (isObject(node) && !isOwn(node as TreeNode)) {
      refuseOption(
        `\`nodes\` has a node that is not in tree ${index} of this model. Set \`tree\`, or give the node's id.`,
      );
    }
    if (typeof id !== 'number' || marks[id] === undefined) {
      refuseOption(`\`nodes\` has ${showValue(id)}, but the ids of the tree's nodes are 0 to ${marks.length - 1}.`);
    }
    marks[id] = 1;
  }
  return state.trees.with(index, cutTree(state, tree, marks));
}

function recordAlpha(origin: Origin, ccpAlpha: number): Origin {
  const strongest = Math.max(ccpAlpha, Number(origin.settings.ccpAlpha) || 0);
  return { ...origin, settings: Object.freeze({ ...origin.settings, ccpAlpha: strongest }) };
}

function pruneState(model: Model, state: ModelState, options: PruneOptions): Partial<ModelState> {
  const { ccpAlpha, nodes, tree } = options;
  if (ccpAlpha !== undefined) {
    return {
      origin: state.origin && recordAlpha(state.origin, ccpAlpha),
      trees: finishInContext({}, () => cutTrees(state, { ccpAlpha })),
    };
  }
  const other = state.schema.targets ? 'several `targets`' : state.output.task === 'survival' && 'survival';
  if (!nodes && other) {
    refuseOption(`Pruning by \`validation\` is not for ${other}. Give \`ccpAlpha\` or \`nodes\`.`);
  }
  const trees = nodes
    ? cutAtNodes(model, state, nodes, tree)
    : reduceErrors(state, options.validation as Data, options);
  const note = `It was pruned ${nodes ? 'at chosen nodes' : 'on a validation set'} after training.`;
  return { trees, notes: [...new Set([...state.notes, note])] };
}

function requireUnboosted(model: unknown, caller: string): ModelState {
  const state = requireSupervised(model, caller);
  requireStatistics(state, `\`${caller}\``, 'weights', 'impurities');
  if (!sumsTrees(state)) return state;
  return refuseOption(
    'Each boosted tree corrects those before it, so none can be pruned. Train with a lower `maxLeafNodes`.',
  );
}

/**
 * Turns splits back into leaves, in a model of several targets.
 *
 * @param model A tree or a forest, but not a boosted model or an isolation forest.
 * @param options One way to prune: `ccpAlpha` or chosen `nodes`.
 */
export function prune<M extends { readonly targets: readonly string[] } & Model>(model: M, options: PruneOptions): M;
/**
 * Turns splits back into leaves. It gives a smaller model and leaves this one as it is. The new one has no out-of-bag
 * score, since that was of other trees.
 *
 * @param model A tree or a forest, but not a boosted model or an isolation forest.
 * @param options One way to prune: `ccpAlpha`, `validation` rows, or chosen `nodes`.
 * @example
 * prune(model, { ccpAlpha: 1 }).trees[0].leafCount; // => 1
 */
export function prune<L extends Label, T extends Task, Row extends object = object>(
  model: Model<L, T, Row>,
  options: PruneOptions,
): Model<L, T, Row>;
export function prune(model: Model, options: PruneOptions): Model {
  const state = requireUnboosted(model, 'prune');
  const checked = checkEach<PruneOptions>(options, PRUNE_OPTIONS);
  const [way, companions] =
    Object.entries<string[]>(WAYS).find(([name]) => name in checked) ??
    refuseOption('Say how to prune: give `ccpAlpha`, `validation` or `nodes`.');
  const stray = Object.keys(checked).find((name) => name !== way && !companions.includes(name));
  if (stray) refuseOption(`\`${stray}\` does not go with \`${way}\`. Leave one of them out.`);
  const { threshold, calibration, intervals, ...output } = state.output;
  const notes = state.notes.filter((note) => !isOverlapNote(note));
  const unadjusted = { ...state, output, notes, oob: null, validation: null };
  const pruned = { ...unadjusted, ...pruneState(model, unadjusted, checked) };
  return new Model({ ...pruned, kept: state.kept && followPruning(state.kept, state.trees, pruned.trees) }, execute);
}

/**
 * Lists every step of one tree's cost-complexity pruning, from the whole tree to its root alone.
 *
 * @param model A tree or a forest.
 * @param options Which `tree` of a forest. Default: the first.
 */
export function pruningPath(model: Model, options?: TreeOptions): PruningPath {
  const state = requireUnboosted(model, 'pruningPath');
  const { tree } = checkEach<TreeOptions>(options, TREE_OPTIONS);
  return listSteps(findLinks(state, pickTree(state.trees, tree)));
}
