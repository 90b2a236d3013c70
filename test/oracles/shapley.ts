// SHAP values by their definition: every subset of the features, through the public tree views only.

import { range, sum } from './impurity';
import { firstLargest } from './router';
import { branchesOf } from './views';

const addUp = (lists) => lists[0].map((_, output) => sum(lists, (list) => list[output]));

/** An unknown feature sends the record down every branch, by the shares of the training weight. */
function expectAnswer(node, record, isKnown, answerOf) {
  if (node.children.length === 0) return answerOf(node);
  const branches = isKnown(node.feature)
    ? branchesOf(node, record)
    : node.children.map((child) => [child, child.weight / node.weight]);
  return addUp(
    branches.map(([child, share]) => expectAnswer(child, record, isKnown, answerOf).map((each) => each * share)),
  );
}

/** What one tree adds to each of the model's raw outputs. */
function answersOf({ algorithm, classes, trees, options }, index) {
  const scoreCount = classes.length > 2 ? classes.length : 1;
  return ({ value }) => {
    if (algorithm === 'gradient-boosting')
      return range(scoreCount).map((at) => (at === index % scoreCount ? value : 0));
    if (typeof value === 'number') return [value / trees.length];
    const votes = options.voting === 'hard' ? value.map((_, label) => Number(label === firstLargest(value))) : value;
    return Array.from(votes, (vote) => vote / trees.length);
  };
}

const factorial = (count) => (count < 2 ? 1 : count * factorial(count - 1));

export function enumerateShap(model, record) {
  const { features, trees } = model;
  const has = (subset, feature) => (subset >> feature) & 1;
  const subsets = range(2 ** features.length);
  const worths = subsets.map((subset) => {
    const isKnown = (name) => has(subset, features.indexOf(name));
    return addUp(trees.map(({ root }, index) => expectAnswer(root, record, isKnown, answersOf(model, index))));
  });
  const gainOf = (subset, feature) => {
    const size = sum(range(features.length), (other) => has(subset, other));
    const weight = (factorial(size) * factorial(features.length - size - 1)) / factorial(features.length);
    return worths[subset | (1 << feature)].map((worth, output) => weight * (worth - worths[subset][output]));
  };
  const values = features.map((_, feature) =>
    addUp(subsets.filter((subset) => !has(subset, feature)).map((subset) => gainOf(subset, feature))),
  );
  return { baseValues: worths[0], values };
}
