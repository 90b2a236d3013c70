// What can be worked out from tree views alone, for binary and multiway trees alike.

import { deepStrictEqual } from 'node:assert';
import { assertClose } from './assertions';
import { sum } from './impurity';
import { childIndex, isMissing, listNodes } from './router';

/** The children that a record goes on to, each with its share of it. */
export function branchesOf(node, record) {
  const value = record[node.feature];
  if (node.missingChild !== null) return [[node.children[childIndex(node, value)], 1]];
  const branch = node.categories ? node.categories.indexOf(value) : Number(value > node.threshold);
  if (!isMissing(value) && branch >= 0) return [[node.children[branch], 1]];
  return node.children.map((child) => [child, child.weight / node.weight]);
}

export function blend(node, record) {
  if (node.children.length === 0) return node.value;
  const answers = branchesOf(node, record).map(([child, share]) => blend(child, record).map((each) => each * share));
  return answers[0].map((_, label) => sum(answers, (answer) => answer[label]));
}

export const countLeaves = (root) => listNodes({ root }).filter(({ children }) => children.length === 0).length;

export const asLeaf = (node) => ({
  ...node,
  ...{ feature: null, threshold: null, categories: null, missingChild: null, children: [] },
});

/** A copy in which every node that `isCut` picks is a leaf. */
export const cutWhere = (node, isCut, depth = 0) =>
  isCut(node, depth)
    ? asLeaf(node)
    : { ...node, children: node.children.map((child) => cutWhere(child, isCut, depth + 1)) };

export function assertSameTree(actual, expected, path = 'root') {
  const outline = (node) => [
    path,
    node.feature,
    node.threshold,
    node.categories,
    node.missingChild,
    node.children.length,
  ];
  deepStrictEqual(outline(actual), outline(expected));
  for (const name of ['samples', 'weight', 'impurity', 'value'])
    assertClose(actual[name], expected[name], `${path} ${name}`);
  for (const [branch, child] of actual.children.entries()) {
    assertSameTree(child, expected.children[branch], `${path}.${branch}`);
  }
}

/** Checks a tree view's depth, leaf count and importances against its own nodes. */
export function assertTotals(tree) {
  const depthOf = ({ children }) => Math.max(0, ...children.map((child) => 1 + depthOf(child)));
  deepStrictEqual([tree.depth, tree.leafCount], [depthOf(tree.root), countLeaves(tree.root)]);
  const cost = ({ weight, impurity }) => weight * impurity;
  const splits = listNodes(tree).filter(({ feature }) => feature !== null);
  const fallOf = (nodes) => sum(nodes, (node) => cost(node) - sum(node.children, cost));
  const total = fallOf(splits);
  for (const { feature, importance } of total > 1e-6 * cost(tree.root) ? tree.importances : []) {
    assertClose(importance, fallOf(splits.filter((node) => node.feature === feature)) / total, feature);
  }
}
