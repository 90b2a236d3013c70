// Read-only views of a tree. Nothing is worked out until it is asked for.

import { type TreeImportance, treeImportances } from './importances.js';
import type { Forest } from './packed-forest.js';
import { summarizeTree } from './summary.js';
import type { Tree } from './tree.js';

export interface TreeNode {
  /** The feature that this node tests, or null at a leaf. */
  readonly feature: string | null;
  /** For a numeric test: values at or below go to the first child. Infinity parts known values from missing ones. */
  readonly threshold: number | null;
  /** For a categorical test: the values that go to the child that missing values do not go to. */
  readonly categories: readonly string[] | null;
  /** The child that takes missing values, and categories that are not listed. */
  readonly missingChild: number | null;
  readonly children: readonly TreeNode[];
  /** How many distinct training rows reached this node, and their total weight. */
  readonly samples: number;
  readonly weight: number;
  readonly impurity: number;
  /** The share of each of the model's classes, or the predicted number. */
  readonly value: readonly number[] | number;
}

function runningTotals(length: number, amountAt: (index: number) => number): Uint32Array {
  const totals = new Uint32Array(length + 1);
  for (let index = 0; index < length; index++) totals[index + 1] = totals[index] + amountAt(index);
  return totals;
}

function createRoot(forest: Forest, tree: Tree): TreeNode {
  const { features, classes } = forest.schema;
  const summary = summarizeTree(forest, tree);
  const splitsBefore = runningTotals(tree.childCounts.length, (node) => tree.childCounts[node] / 2);
  const numericBefore = runningTotals(tree.features.length, (split) =>
    Number(!features[tree.features[split]].categories),
  );
  const categoryStarts = runningTotals(tree.categoryCounts.length, (run) => tree.categoryCounts[run]);
  const classStarts = runningTotals(tree.classCounts.length, (leaf) => tree.classCounts[leaf]);

  /** On each level, a node's descendants are one range of nodes, and so their leaves are one range of entries. */
  function classShares(node: number, classCount: number): number[] {
    const weights = new Array<number>(classCount).fill(0);
    for (
      let start = node, end = node + 1;
      start < end;
      start = splitsBefore[start] * 2 + 1, end = splitsBefore[end] * 2 + 1
    ) {
      for (
        let entry = classStarts[start - splitsBefore[start]];
        entry < classStarts[end - splitsBefore[end]];
        entry++
      ) {
        weights[tree.classes[entry]] += tree.weights[entry];
      }
    }
    return weights.map((weight) => weight / summary.weights[node]);
  }

  function listCategories(split: number, categories: readonly string[]): readonly string[] {
    const run = split - numericBefore[split];
    const codes = tree.categories.subarray(categoryStarts[run], categoryStarts[run + 1]);
    return Object.freeze(Array.from(codes, (code) => categories[code - 1]));
  }

  function createNode(node: number): TreeNode {
    const split = splitsBefore[node];
    const feature = tree.childCounts[node] === 0 ? null : features[tree.features[split]];
    let children: readonly TreeNode[] | undefined;
    return Object.freeze({
      feature: feature ? feature.name : null,
      threshold: feature && !feature.categories ? tree.thresholds[numericBefore[split]] : null,
      categories: feature?.categories ? listCategories(split, feature.categories) : null,
      missingChild: feature && tree.missingChildren[split],
      samples: summary.samples[node],
      weight: summary.weights[node],
      impurity: summary.impurities[node],
      get value() {
        return classes ? classShares(node, classes.length) : summary.values[node];
      },
      get children() {
        children ??= Object.freeze(feature ? [createNode(split * 2 + 1), createNode(split * 2 + 2)] : []);
        return children;
      },
    });
  }

  return createNode(0);
}

export class TreeView {
  readonly #forest: Forest;
  readonly #tree: Tree;
  #root: TreeNode | undefined;

  /** @internal */
  constructor(forest: Forest, tree: Tree) {
    this.#forest = forest;
    this.#tree = tree;
    Object.freeze(this);
  }

  /** A lone root has depth 0. */
  get depth(): number {
    const { childCounts } = this.#tree;
    let depth = 0;
    for (let node = 0, levelEnd = 1, reached = 1; node < childCounts.length; reached += childCounts[node++]) {
      if (node < levelEnd) continue;
      depth++;
      levelEnd = reached;
    }
    return depth;
  }

  get leafCount(): number {
    return this.#tree.samples.length;
  }

  /** Largest first. */
  get importances(): readonly TreeImportance[] {
    return treeImportances(this.#forest, this.#tree);
  }

  get root(): TreeNode {
    this.#root ??= createRoot(this.#forest, this.#tree);
    return this.#root;
  }
}
