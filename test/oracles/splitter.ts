import { sum, totalImpurity } from './impurity';
import { isMissing } from './router';
import { runningTotals } from './running-impurity';

// Every legal split of a node on one column. Cuts come in the order that settles ties: missing values on the right
// (ending with known versus missing), then on the left, and the lowest cut first.

const allows = (limits, samples, weight) => samples >= limits.leafSamples && weight >= limits.leafWeight;

function partitionGain(problem, total, sides, limits) {
  const weigh = (rows) => sum(rows, (row) => problem.weights[row]);
  if (!sides.every((rows) => allows(limits, rows.length, weigh(rows)))) return -Infinity;
  return total - sum(sides, (rows) => totalImpurity(problem, rows));
}

/** Quadratic: each candidate is partitioned and scored from nothing. */
export function naiveCuts(problem, rows, feature, limits) {
  const column = problem.columns[feature];
  const known = rows.map((row) => column[row]).filter((value) => !isMissing(value));
  const values = [...new Set(known)].sort((first, second) => first - second);
  const total = totalImpurity(problem, rows);
  const cuts = [];
  for (const missingChild of known.length < rows.length ? [1, 0] : [1]) {
    for (const low of values) {
      const sides = [[], []];
      for (const row of rows) sides[isMissing(column[row]) ? missingChild : Number(column[row] > low)].push(row);
      const gain = partitionGain(problem, total, sides, limits);
      if (gain > -Infinity) cuts.push({ feature, low, missingChild, gain });
    }
  }
  return cuts;
}

/** The same list by sorting and sweeping, which large nodes can afford. */
export function sweptCuts(problem, rows, feature, limits) {
  const column = problem.columns[feature];
  const missing = rows.filter((row) => isMissing(column[row]));
  const known = rows.filter((row) => !isMissing(column[row])).sort((first, second) => column[first] - column[second]);
  const total = totalImpurity(problem, rows);
  const cuts = [];
  for (const missingChild of missing.length > 0 ? [1, 0] : [1]) {
    const order = missingChild === 1 ? known.concat(missing) : missing.concat(known);
    const left = runningTotals(problem, order);
    const right = runningTotals(problem, order.toReversed());
    for (let last = 0; last < order.length - 1; last++) {
      const low = column[order[last]];
      if (isMissing(low) || low === column[order[last + 1]]) continue;
      const rest = order.length - 2 - last;
      if (!allows(limits, last + 1, left.weights[last]) || !allows(limits, rest + 1, right.weights[rest])) continue;
      const gain = total - left.impurities[last] - right.impurities[rest];
      if (gain > -Infinity) cuts.push({ feature, low, missingChild, gain });
    }
  }
  return cuts;
}

/** Every way to part the node's categories in two, with missing as one more category. */
export function naiveSubsets(problem, rows, feature, limits) {
  const column = problem.columns[feature];
  const values = [...new Set(rows.map((row) => column[row]))];
  const codes = rows.map((row) => values.indexOf(column[row]));
  const total = totalImpurity(problem, rows);
  const subsets = [];
  for (let mask = 1; mask < 2 ** (values.length - 1); mask++) {
    const sides = [[], []];
    for (let index = 0; index < rows.length; index++) sides[(mask >> codes[index]) & 1].push(rows[index]);
    const gain = partitionGain(problem, total, sides, limits);
    if (gain > -Infinity) subsets.push({ feature, gain });
  }
  return subsets;
}

export function allSplits(problem, rows, features, limits) {
  return features.flatMap((feature) => {
    const isText = rows.some((row) => typeof problem.columns[feature][row] === 'string');
    return (isText ? naiveSubsets : sweptCuts)(problem, rows, feature, limits);
  });
}
