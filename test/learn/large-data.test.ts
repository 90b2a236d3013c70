// What very large data makes a fit do, forced on small data by shrinking the budget. No model may change.

import { fit, fitSync } from 'treefit';
import { afterEach, describe, test } from 'vitest';
import { BUDGET } from '../../dist/learn/capacity.js';
import { assertSameBytes } from '../oracles/assertions';
import {
  ALGORITHMS,
  continuous,
  makeProblem,
  mostlyZero,
  optionsFor,
  text,
  whole,
  withMissing,
} from '../oracles/problems';

const USUAL = { ...BUDGET };
afterEach(() => Object.assign(BUDGET, USUAL));

const kinds = [withMissing(continuous, 0.1), whole(100), withMissing(text(40), 0.1), continuous, mostlyZero];
const TASKS = [{ classes: 3 }, { criterion: 'squared-error', weights: 'whole' }, { criterion: 'absolute-error' }];

async function assertSameWithin(budget, problem, settings) {
  const options = optionsFor(problem, settings);
  const expected = fitSync(problem.columns, options);
  Object.assign(BUDGET, budget);
  assertSameBytes(fitSync(problem.columns, options), expected);
  assertSameBytes(await fit(problem.columns, { ...options, threads: 3 }), expected);
}

describe.each(ALGORITHMS)('%s', (algorithm) => {
  const forestOf = (nEstimators) =>
    algorithm === 'cart' ? { algorithm } : { algorithm, nEstimators, bootstrap: true };

  test.each(TASKS)('grows a tree in parts when its nodes have little room, %o', (task) =>
    assertSameWithin({ workspaceRoom: 1024 }, makeProblem({ rows: 600, kinds, ...task }), forestOf(5)),
  );

  test('pauses inside copies of cells, and in parts that threads share', () =>
    assertSameWithin(
      { workspaceRoom: 2 ** 17 },
      makeProblem({ rows: 60_000, kinds, criterion: 'squared-error' }),
      forestOf(1),
    ));
});
