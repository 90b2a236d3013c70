// Faults hide where options meet, so these cases draw columns and options together.
import seedrandom from 'seedrandom';
import { fitSync, load } from 'treefit';
import { expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import {
  ALGORITHMS,
  CRITERIA,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  skewed,
  text,
  whole,
  withMissing,
} from '../oracles/problems';
import { routeRows } from '../oracles/router';

const decimal = (random) => Math.round(random() * 200) / 100;
const extreme = (random) => [0, -0, 5e-324, 4e307, -4e307, 1, 1 + 2 ** -52][Math.floor(random() * 7)];
const KINDS = [continuous, skewed, mostlyZero, decimal, extreme, whole(2), whole(300), text(3), text(12), text(70)];
const STOPS = {
  maxDepth: 4,
  minSamplesLeaf: 3,
  minWeightFractionLeaf: 0.02,
  maxLeafNodes: 7,
  minImpurityDecrease: 1e-3,
};

function drawCase(criterion, algorithm, seed) {
  const random = seedrandom(`mix ${criterion} ${algorithm} ${seed}`);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const problem = makeProblem({
    rows: pick([13, 49, 200, 700]),
    kinds: range(pick([1, 2, 4])).map(() => (random() < 0.3 ? withMissing(pick(KINDS), 0.2) : pick(KINDS))),
    criterion,
    classes: pick([2, 3, 9]),
    weights: pick(['none', 'fractional', 'wild']),
    label: criterion === 'poisson' ? (_, row) => row % 3 : undefined,
    seed,
  });
  const options = optionsFor(problem, {
    algorithm,
    features: Object.keys(problem.columns),
    maxFeatures: pick([1, 'all']),
    bootstrap: false,
    nEstimators: 1,
    ...Object.fromEntries(Object.entries(STOPS).filter(() => random() < 0.25)),
  });
  return { problem, options };
}

test.each(CRITERIA.flatMap((criterion) => ALGORITHMS.map((algorithm) => [criterion, algorithm])))(
  '%s, %s: a model reloads, holds the rows that reach each node, and does not depend on earlier fits',
  (criterion, algorithm) => {
    const cases = range(40).map((seed) => drawCase(criterion, algorithm, seed));
    const files = cases.map(({ problem, options }) => fitSync(problem.columns, options).toBytes());
    for (const [index, { problem, options }] of [...cases.entries()].reverse()) {
      expect(Buffer.compare(fitSync(problem.columns, options).toBytes(), files[index]), `case ${index}`).toBe(0);
      const visits = routeRows(load(files[index]).trees[0], problem.columns, range(problem.targets.length));
      expect(visits.map(({ node }) => node.samples)).toEqual(visits.map(({ rows }) => rows.length));
    }
  },
);
