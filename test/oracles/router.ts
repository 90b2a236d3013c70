import { mean } from './impurity';

// Prediction one record at a time, through the public tree views only.

export const isMissing = (value) => value === null || value === undefined || value === '' || Number.isNaN(value);

export function childIndex(node, value) {
  if (isMissing(value)) return node.missingChild;
  if (node.categories) return node.categories.includes(String(value)) ? 1 - node.missingChild : node.missingChild;
  return value <= node.threshold ? 0 : 1;
}

export function findLeaf(tree, record) {
  let node = tree.root;
  while (node.children.length > 0) node = node.children[childIndex(node, record[node.feature])];
  return node;
}

export const firstLargest = (values) => values.indexOf(Math.max(...values));

/** The mean of the trees' numbers, class shares or votes. */
export function naiveOutput(trees, record, voting = 'soft') {
  const values = trees.map((tree) => findLeaf(tree, record).value);
  if (typeof values[0] === 'number') return mean(values);
  return Array.from(values[0], (_, label) =>
    mean(values, (shares) => (voting === 'hard' ? Number(firstLargest(shares) === label) : shares[label])),
  );
}

/** Every node, in preorder. Not recursive, since a tree can be as deep as it has rows. */
export function listNodes(tree) {
  const nodes = [];
  const pending = [tree.root];
  while (pending.length > 0) {
    const node = pending.pop();
    nodes.push(node);
    pending.push(...node.children.toReversed());
  }
  return nodes;
}

/** Every node as { node, rows, depth, path, children }, parents first. */
export function routeRows(tree, columns, rows) {
  const visits = [{ node: tree.root, rows, depth: 0, path: 'root' }];
  for (const visit of visits) {
    const { node, depth, path } = visit;
    visit.children = node.children.map((child, side) => ({
      node: child,
      rows: [],
      depth: depth + 1,
      path: `${path}.${side}`,
    }));
    if (visit.children.length === 0) continue;
    const { feature, threshold, categories, missingChild } = node;
    const split = { threshold, categories, missingChild };
    for (const row of visit.rows) visit.children[childIndex(split, columns[feature][row])].rows.push(row);
    visits.push(...visit.children);
  }
  return visits;
}
