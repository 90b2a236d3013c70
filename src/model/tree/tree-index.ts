import type { Tree } from './tree.js';

/** Where each node's parts lie in its tree's arrays. Each is a running total, and so has one more item than it counts. */
export interface TreeIndex {
  /** Per node. A leaf's range of children is empty. */
  readonly firstChildren: Uint32Array;
  /** Per node: its place among the splits. Its own number less this is its place among the leaves. */
  readonly splitsBefore: Uint32Array;
  /** Per leaf of a classifier. */
  readonly classStarts: Uint32Array;
}

export function runningTotals(length: number, amountAt: (index: number) => number): Uint32Array {
  const totals = new Uint32Array(length + 1);
  for (let index = 0; index < length; index++) totals[index + 1] = totals[index] + amountAt(index);
  return totals;
}

export function indexTree({ childCounts, classCounts }: Tree): TreeIndex {
  const firstChildren = new Uint32Array(childCounts.length + 1);
  const splitsBefore = new Uint32Array(childCounts.length + 1);
  const classStarts = new Uint32Array(classCounts.length + 1);
  firstChildren[0] = 1;
  for (let node = 0; node < childCounts.length; node++) {
    firstChildren[node + 1] = firstChildren[node] + childCounts[node];
    splitsBefore[node + 1] = splitsBefore[node] + Math.sign(childCounts[node]);
  }
  for (let leaf = 0; leaf < classCounts.length; leaf++) classStarts[leaf + 1] = classStarts[leaf] + classCounts[leaf];
  return { firstChildren, splitsBefore, classStarts };
}

/** On each level, a node's descendants are one range of nodes, and so those that are leaves are one range of leaves. */
export function forLeavesBelow(
  { firstChildren, splitsBefore }: TreeIndex,
  node: number,
  visit: (firstLeaf: number, endLeaf: number) => void,
): void {
  for (let start = node, end = node + 1; start < end; start = firstChildren[start], end = firstChildren[end]) {
    visit(start - splitsBefore[start], end - splitsBefore[end]);
  }
}

/** The weight of each class in the leaves below a node. */
export function sumClassWeights(tree: Tree, index: TreeIndex, node: number, classCount: number): number[] {
  const weights = new Array<number>(classCount).fill(0);
  forLeavesBelow(index, node, (firstLeaf, endLeaf) => {
    for (let entry = index.classStarts[firstLeaf]; entry < index.classStarts[endLeaf]; entry++) {
      weights[tree.classes[entry]] += tree.weights[entry];
    }
  });
  return weights;
}

/** The depth of each node, where the root's is 0. */
export function listDepths({ childCounts }: Tree): Uint32Array {
  const depths = new Uint32Array(childCounts.length);
  for (let node = 0, child = 1; node < childCounts.length; node++) {
    for (const end = child + childCounts[node]; child < end; child++) depths[child] = depths[node] + 1;
  }
  return depths;
}
