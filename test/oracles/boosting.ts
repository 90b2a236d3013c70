import { fail } from 'node:assert';
import { assertClose } from './assertions';
import { range, sum } from './impurity';
import { toRecords } from './problems';
import { findLeaf, isMissing, routeRows } from './router';

// Boosting worked out row by row, through the public views only.

const outputsOf = (model) => (model.classes.length > 2 ? model.classes.length : 1);

export function naiveScores(model, records, treeCount = model.trees.length) {
  return records.map((record) => {
    const scores = new Array(outputsOf(model)).fill(0);
    for (const tree of range(treeCount)) scores[tree % scores.length] += findLeaf(model.trees[tree], record).value;
    return scores;
  });
}

export function softmax(scores) {
  const all = scores.length === 1 ? [0, ...scores] : scores;
  const odds = all.map((score) => Math.exp(score - Math.max(...all)));
  return odds.map((each) => each / sum(odds));
}

function differentiate(loss, scores, output, target) {
  if (loss === 'squared-error') return [scores[0] - target, 1];
  if (loss === 'poisson') return [Math.exp(scores[0]) - target, Math.exp(scores[0])];
  const label = scores.length === 1 ? 1 : output;
  const chance = softmax(scores)[label];
  const damping = scores.length === 1 ? 1 : scores.length / (scores.length - 1);
  return [chance - Number(target === label), damping * chance * (1 - chance)];
}

function baselines({ targets, weights }, model) {
  const mean = (value) => sum(targets, (target, row) => weights[row] * value(target)) / sum(weights);
  const { loss } = model.options;
  if (loss !== 'log-loss') return [loss === 'poisson' ? Math.log(mean(Number)) : mean(Number)];
  const logs = model.classes.map((label) => Math.log(mean((target) => Number(target === label))));
  return logs.length === 2 ? [logs[1] - logs[0]] : logs;
}

/** Every way to part some rows by a numeric column, as the rows that go left. */
function listCuts(column, rows) {
  const missing = rows.filter((row) => isMissing(column[row]));
  const known = rows.filter((row) => !isMissing(column[row]));
  return [...new Set(known.map((row) => column[row]))].flatMap((cut) => {
    const left = known.filter((row) => column[row] <= cut);
    return [left, [...left, ...missing]];
  });
}

/** For the losses that take Newton steps, and columns with fewer values than bins. */
export function checkBoostedTrees(problem, model) {
  const { columns, targets, weights } = problem;
  const { loss, learningRate, l2Regularization, minSamplesLeaf, maxLeafNodes, maxDepth } = model.options;
  const records = toRecords(columns);
  const outputs = outputsOf(model);
  const start = baselines(problem, model);
  const numeric = Object.values(columns).filter((column) => !column.some((value) => typeof value === 'string'));
  model.trees.forEach((tree, index) => {
    const output = index % outputs;
    const scores = index < outputs ? records.map(() => start) : naiveScores(model, records, index - output);
    const slopes = scores.map((each, row) => differentiate(loss, each, output, targets[row]));
    const sums = (rows) => [0, 1].map((part) => sum(rows, (row) => weights[row] * slopes[row][part]));
    const term = ([gradient, hessian]) => (gradient * gradient) / (hessian + l2Regularization);
    function gainOf(rows, left) {
      if (Math.min(left.length, rows.length - left.length) < minSamplesLeaf) return -Infinity;
      const [all, part] = [sums(rows), sums(left)];
      return term(part) + term([all[0] - part[0], all[1] - part[1]]) - term(all);
    }
    const visits = routeRows(
      tree,
      columns,
      range(targets.length).filter((row) => weights[row] > 0),
    );
    const slack = 1e-5 * sum(slopes, ([gradient, hessian], row) => (weights[row] * gradient * gradient) / hessian);

    let strongestLeft = 0;
    for (const { node, rows, children, depth, path } of visits) {
      const label = `tree ${index} ${path}`;
      const best = Math.max(
        0,
        ...numeric.flatMap((column) => listCuts(column, rows).map((left) => gainOf(rows, left))),
      );
      assertClose([node.samples, node.weight], [rows.length, sum(rows, (row) => weights[row])], label);
      if (children.length === 0) {
        const [gradient, hessian] = sums(rows);
        const step = (-learningRate * gradient) / (hessian + l2Regularization);
        const held = loss === 'squared-error' ? step : Math.min(1, Math.max(-1, step));
        assertClose(node.value, held + (index < outputs ? start[output] : 0), `${label} value`, 1e-4);
        if (depth !== maxDepth) strongestLeft = Math.max(strongestLeft, best);
        continue;
      }
      const gain = gainOf(rows, children[0].rows);
      if (!(gain >= best - slack)) fail(`${label} gains ${gain}, and a cut gains ${best}`);
      const fall = node.weight * node.impurity - sum(node.children, (child) => child.weight * child.impurity);
      if (Math.abs(fall - gain) > slack) fail(`${label} records a gain of ${fall}, not ${gain}`);
    }
    if (tree.leafCount < maxLeafNodes && strongestLeft > slack)
      fail(`Tree ${index} stopped with ${strongestLeft} to gain`);
  });
}
