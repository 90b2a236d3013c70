import { equal, ok } from 'node:assert/strict';
import seedrandom from 'seedrandom';
import { assertClose } from './assertions';
import { describeRows, range, sum, totalImpurity } from './impurity';
import { isMissing, routeRows } from './router';
import { allSplits } from './splitter';

const largestGain = (splits) => splits.reduce((best, { gain }) => Math.max(best, gain), -Infinity);

function resolveLimits(problem, rows, options) {
  const count = (amount) => (amount < 1 ? Math.ceil(amount * rows.length) : amount);
  const weight = sum(rows, (row) => problem.weights[row]);
  return {
    depth: options.maxDepth ?? Infinity,
    leaves: options.maxLeafNodes ?? Infinity,
    splitSamples: count(options.minSamplesSplit ?? 2),
    leafSamples: count(options.minSamplesLeaf ?? 1),
    leafWeight: (options.minWeightFractionLeaf ?? 0) * weight,
    gain: (options.minImpurityDecrease ?? 0) * weight,
  };
}

/**
 * 1e-9 of the node's total impurity, plus the rounding of criteria that subtract sums as large as the node's weight.
 */
function gainTolerance({ classCount, criterion }, { weight, impurity, value }) {
  const size = classCount > 0 ? 1 : criterion === 'poisson' ? value : 0;
  return weight * (1e-9 * impurity + 1e-13 * size);
}

function checkStatistics(problem, { node, rows, path }) {
  equal(node.samples, rows.length, `${path}: ${node.samples} samples, but ${rows.length} rows arrive`);
  const expected = describeRows(problem, rows);
  for (const name of ['weight', 'impurity', 'value']) assertClose(node[name], expected[name], `${path} ${name}`);
  return expected;
}

function maySplit({ targets }, { rows, depth }, limits) {
  const isMixed = rows.some((row) => targets[row] !== targets[rows[0]]);
  return isMixed && depth < limits.depth && rows.length >= limits.splitSamples;
}

/** The known values on either side of a numeric cut. */
function neighbours(problem, { node, children }) {
  const column = problem.columns[node.feature];
  const [left, right] = children.map(({ rows }) => rows.map((row) => column[row]).filter((value) => !isMissing(value)));
  return {
    low: left.reduce((largest, value) => Math.max(largest, value), -Infinity),
    high: right.reduce((smallest, value) => Math.min(smallest, value), Infinity),
  };
}

function checkSplit(problem, visit, limits, search) {
  const { node, rows, path, children } = visit;
  ok(maySplit(problem, visit, limits), `${path} should be a leaf`);
  for (const child of children) {
    ok(child.rows.length >= limits.leafSamples, `${child.path} has too few rows`);
    ok(child.statistics.weight >= limits.leafWeight * (1 - 1e-12), `${child.path} is too light`);
  }
  visit.gain = totalImpurity(problem, rows) - sum(children, (child) => totalImpurity(problem, child.rows));
  ok(visit.gain >= limits.gain - visit.tolerance, `${path} gains too little: ${visit.gain}`);

  const column = problem.columns[node.feature];
  const hasMissing = rows.some((row) => isMissing(column[row]));
  const [left, right] = children.map((child) => child.rows.length);
  if (!hasMissing && search !== 'random' && (left !== right || !node.categories)) {
    equal(node.missingChild, left > right ? 0 : 1, `${path} should send missing values to its larger child`);
  }
  if (node.categories) {
    const present = new Set(rows.map((row) => column[row]));
    const arePresent = node.categories.every((category) => present.has(category));
    ok(arePresent, `${path} lists a category that did not reach it`);
    return;
  }
  const { low, high } = neighbours(problem, visit);
  ok(low > -Infinity, `${path} cuts below its values`);
  if (high === Infinity) equal(node.threshold, Infinity, `${path} cuts above its values`);
  else if (search !== 'random') assertClose(node.threshold, low / 2 + high / 2, `${path} threshold`, 1e-14);
}

function checkBestSplit(problem, visit, limits, { search, ties }) {
  const { node, rows, path, gain, tolerance } = visit;
  const splits = allSplits(problem, rows, search === 'all' ? Object.keys(problem.columns) : [node.feature], limits);
  const best = largestGain(splits);
  ok(Math.abs(gain - best) <= tolerance, `${path} (${rows.length} rows) gains ${gain}, but the best is ${best}`);
  // Where no cut lowers the error, Gini chooses among them.
  if (!ties || (problem.criterion === 'error' && best <= tolerance)) return;
  const first = splits.find((split) => split.gain >= best - tolerance / 100);
  const hasMissing = rows.some((row) => isMissing(problem.columns[node.feature][row]));
  const taken = `${node.feature} above ${neighbours(problem, visit).low}, missing ${hasMissing ? node.missingChild : 1}`;
  const expected = `${first.feature} above ${first.low}, missing ${first.missingChild}`;
  equal(taken, expected, `${path} settles a tie with ${taken}, not ${expected}`);
}

function checkLeaf(problem, visit, limits, { search, isFull }) {
  visit.gain = -Infinity;
  if (!maySplit(problem, visit, limits)) return;
  // A drawn column or cut that breaks a limit is not drawn again, so such a leaf needs no other reason.
  if (search !== 'all' && (limits.leafSamples > 1 || limits.leafWeight > 0 || limits.gain > 0)) return;
  visit.gain = largestGain(allSplits(problem, visit.rows, Object.keys(problem.columns), limits));
  const gainsTooLittle = limits.gain > 0 ? visit.gain < limits.gain + visit.tolerance : visit.gain === -Infinity;
  ok(isFull || gainsTooLittle, `${visit.path} (${visit.rows.length} rows) stops, though it could gain ${visit.gain}`);
}

/** Replays the growth: no leaf may have offered more than a node that was split in its place. */
function checkBestFirst(root) {
  const bestLeaf = ({ gain, children }) => (children.length === 0 ? gain : Math.max(...children.map(bestLeaf)));
  let frontier = [root];
  for (;;) {
    const splits = frontier.filter(({ children }) => children.length > 0);
    if (splits.length === 0) return;
    // Of tied nodes, the one that leads to a tempting leaf can only have been split last.
    const tied = splits.filter(({ gain }) => gain >= largestGain(splits) - root.tolerance);
    const next = tied.reduce((chosen, visit) => (bestLeaf(visit) < bestLeaf(chosen) ? visit : chosen));
    ok(largestGain(frontier) <= next.gain + root.tolerance, `${next.path} was split before a better leaf`);
    frontier = frontier.filter((visit) => visit !== next).concat(next.children);
  }
}

/** Nodes of every size, since size decides the engine's method: about `budget` rows from each power of two. */
function sampleBySize(visits, budget) {
  const random = seedrandom('nodes');
  const spent = new Array(32).fill(0);
  return visits
    .map((visit) => ({ visit, key: random() }))
    .sort((first, second) => first.key - second.key)
    .map(({ visit }) => visit)
    .filter(({ rows }) => {
      const octave = Math.clz32(rows.length);
      if (spent[octave] >= budget) return false;
      spent[octave] += rows.length;
      return true;
    });
}

/**
 * Routes the training rows down a tree grown without a bootstrap, and throws at the first node that is wrong.
 * `search` is what a split must be the best of: 'all' columns, its 'own' column, or nothing for a 'random' cut.
 * With a `budget`, only a sample of the nodes is searched; every other check still covers them all.
 */
export function checkTree(tree, problem, options = {}, { search = 'all', ties = false, budget = Infinity } = {}) {
  const rows = range(problem.targets.length).filter((row) => problem.weights[row] > 0);
  const limits = resolveLimits(problem, rows, options);
  const visits = routeRows(tree, problem.columns, rows);
  const leaves = visits.filter(({ children }) => children.length === 0);
  const deepest = visits.at(-1).depth;
  equal(tree.leafCount, leaves.length, `leafCount is ${tree.leafCount}, not ${leaves.length}`);
  equal(tree.depth, deepest, `depth is ${tree.depth}, not ${deepest}`);
  ok(leaves.length <= limits.leaves, 'The tree has too many leaves');

  for (const visit of visits) {
    visit.statistics = checkStatistics(problem, visit);
    visit.tolerance = gainTolerance(problem, visit.statistics);
  }
  const splits = visits.filter(({ children }) => children.length > 0);
  const isFull = leaves.length === limits.leaves;
  for (const visit of splits) checkSplit(problem, visit, limits, search);
  for (const visit of leaves) checkLeaf(problem, visit, limits, { search, isFull });
  if (search !== 'random') {
    for (const visit of sampleBySize(splits, budget)) checkBestSplit(problem, visit, limits, { search, ties });
  }
  if (isFull && search === 'all') checkBestFirst(visits[0]);
  return visits;
}
