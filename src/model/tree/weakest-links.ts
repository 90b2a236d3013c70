// Cost-complexity pruning, for every alpha at once.
//
// Going up the tree, each node holds a heap of the steps by which its subtree collapses as alpha grows. A split is one
// more step. It swallows every step below it that would not come sooner, since those can then never happen on their
// own. Heaps are merged and not rescanned, so the whole takes n log n however deep the tree is.

import { listIndexes } from '../../core/arrays.js';
import type { Forest } from '../kind.js';
import { listAddedLeaves } from './empty-leaves.js';
import { listFalls, summarizeTree } from './summary.js';
import type { Tree } from './tree.js';
import { indexTree } from './tree-index.js';

const NONE = -1;

export interface Links {
  /** Per node: the alpha from which it is a leaf, unless a node above it is. 0 for a leaf. */
  readonly alphas: Float64Array;
  /** Per node: the risk that cutting it then adds, and the leaves that it removes. */
  readonly risks: Float64Array;
  readonly leaves: Float64Array;
  /** Per node: whether it is ever cut while it is still in the tree. */
  readonly isStep: Uint8Array;
  /** The whole tree's risk: the weighted mean impurity of its leaves. */
  readonly risk: number;
}

export function findLinks(forest: Forest, tree: Tree): Links {
  const { firstChildren } = indexTree(tree);
  const summary = summarizeTree(forest, tree);
  const risks = listFalls(tree, summary);
  const leaves = listAddedLeaves(forest, tree);
  const nodeCount = risks.length;
  const alphas = new Float64Array(nodeCount);
  const isStep = new Uint8Array(nodeCount);
  const lefts = new Int32Array(nodeCount);
  const rights = new Int32Array(nodeCount).fill(NONE);

  /** Merges two skew heaps, which have the highest alpha on top. */
  function merge(first: number, second: number): number {
    if (first === NONE || second === NONE) return Math.max(first, second);
    const top = alphas[first] >= alphas[second] ? first : second;
    for (let node = top, other = first + second - top; other !== NONE; node = lefts[node]) {
      const right = rights[node];
      const isRightHigher = right !== NONE && alphas[right] >= alphas[other];
      rights[node] = lefts[node];
      lefts[node] = isRightHigher ? right : other;
      if (!isRightHigher) other = right;
    }
    return top;
  }

  let risk = 0;
  for (let node = nodeCount - 1; node >= 0; node--) {
    if (tree.childCounts[node] === 0) {
      risk += (summary.weights[node] / summary.weights[0]) * summary.impurities[node];
      continue;
    }
    let top = NONE;
    for (let child = firstChildren[node]; child < firstChildren[node + 1]; child++) {
      if (isStep[child]) top = merge(top, child);
    }
    for (; top !== NONE && alphas[top] >= risks[node] / leaves[node]; top = merge(lefts[top], rights[top])) {
      risks[node] += risks[top];
      leaves[node] += leaves[top];
      isStep[top] = 0;
    }
    alphas[node] = risks[node] / leaves[node];
    isStep[node] = 1;
    lefts[node] = top;
  }
  return { alphas, risks, leaves, isStep, risk };
}

/** The trees that pruning passes through, from the whole one to its root alone. */
export interface PruningPath {
  /** Ascending from 0. Each is the least `ccpAlpha` that makes its cut, and they can repeat. */
  readonly alphas: number[];
  /** The impurity of the leaves, each by its share of the weight. */
  readonly impurities: number[];
  readonly leaves: number[];
}

export function listSteps(links: Links): PruningPath {
  const { alphas, risks, leaves, isStep } = links;
  const steps = listIndexes(isStep.length).filter((node) => isStep[node]);
  steps.sort((left, right) => alphas[left] - alphas[right] || right - left);
  const path = { alphas: [0], impurities: [links.risk], leaves: [steps.reduce((sum, node) => sum + leaves[node], 1)] };
  steps.forEach((node, step) => {
    path.alphas.push(alphas[node]);
    path.impurities.push(path.impurities[step] + risks[node]);
    path.leaves.push(path.leaves[step] - leaves[node]);
  });
  return path;
}
