import { runRanges } from '../kernel/ranges.js';
import type { Job, Work } from '../kernel/work.js';
import { type Forest, withTrees } from '../model/kind.js';
import { cutTree } from '../model/tree/cut-tree.js';
import { countNodes, type Tree } from '../model/tree/tree.js';
import { listDepths } from '../model/tree/tree-index.js';
import { findLinks } from '../model/tree/weakest-links.js';

const NODES_PER_MILLISECOND = 10_000;

/** What to take off grown trees. The stop rules give the tree that growing with them would have, and come first. */
export interface CutRule {
  readonly stops?: { readonly maxDepth: number; readonly minSamplesSplit: number };
  readonly ccpAlpha: number;
}

/** Marks the nodes of a binary tree at which growth under these limits would have stopped. */
function markStops(tree: Tree, { maxDepth, minSamplesSplit }: Required<CutRule>['stops']): Uint8Array {
  const depths = listDepths(tree);
  const samples = new Uint32Array(depths.length);
  const marks = new Uint8Array(depths.length);
  for (let node = depths.length - 1, child = node + 1, leaf = tree.samples.length; node >= 0; node--) {
    samples[node] = tree.childCounts[node] === 0 ? tree.samples[--leaf] : samples[--child] + samples[--child];
    marks[node] = Number(depths[node] >= maxDepth || samples[node] < minSamplesSplit);
  }
  return marks;
}

function applyRule(forest: Forest, grown: Tree, { stops, ccpAlpha }: CutRule): Tree {
  const tree = stops ? cutTree(forest, grown, markStops(grown, stops)) : grown;
  if (ccpAlpha === 0) return tree;
  const { alphas } = findLinks(forest, tree);
  return cutTree(forest, tree, new Uint8Array(alphas.map((alpha) => Number(alpha <= ccpAlpha))));
}

export const cutJob: Job<{ forest: Forest; rule: CutRule }, Tree[]> = {
  name: 'cut',
  run: (_, { forest, rule }) => forest.trees.map((tree) => applyRule(forest, tree, rule)),
};

export function* cutTrees(forest: Forest, rule: CutRule): Work<readonly Tree[]> {
  const { trees } = forest;
  if (!rule.stops && rule.ccpAlpha === 0) return trees;
  const cut = [...trees];
  yield* runRanges({
    job: cutJob,
    milliseconds: countNodes(trees) / NODES_PER_MILLISECOND,
    workspaceBytes: 0,
    count: trees.length,
    inputOf: ({ start, end }) => ({ forest: withTrees(forest, trees.slice(start, end)), rule }),
    accept(output, { start }) {
      for (const [index, tree] of output.entries()) cut[start + index] = tree;
    },
  });
  return cut;
}
