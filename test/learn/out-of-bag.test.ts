import { fitSync, load } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { range } from '../oracles/impurity';
import { continuous, holdOut, makeProblem, optionsFor, text, toRecords, whole, withMissing } from '../oracles/problems';
import { findLeaf, firstLargest, naiveOutput } from '../oracles/router';
import { score, standardError } from '../oracles/scores';

const kinds = [continuous, withMissing(continuous, 0.2), text(5)];

// With a target of its own for each row, a full tree reproduces exactly those rows that it drew.
describe.each(['random-forest', 'extra-trees'])('%s scores a row with the trees that did not draw it', (algorithm) => {
  const ROWS = 211;
  const label = (_, row) => (row * 37) % ROWS;

  function train(shape, options) {
    const problem = makeProblem({ rows: ROWS, kinds, label, ...shape });
    const model = fitSync(
      problem.columns,
      optionsFor(problem, { algorithm, bootstrap: true, nEstimators: 5, ...options }),
    );
    const answer = ({ value }) => (typeof value === 'number' ? Math.round(value) : firstLargest(value));
    const outputs = toRecords(problem.columns).map((record, row) => {
      const unseen = model.trees.filter((tree) => answer(findLeaf(tree, record)) !== problem.targets[row]);
      return unseen.length > 0 ? naiveOutput(unseen, record) : null;
    });
    return { model, outputs, targets: problem.targets };
  }

  test.each([{}, { maxSamples: 0.7 }])('regression %o', (options) => {
    const { model, outputs, targets } = train({ criterion: 'squared-error' }, options);
    const covered = range(ROWS).filter((row) => outputs[row] !== null);
    const pick = (values) => covered.map((row) => values[row]);
    expect(covered.length).toBeLessThan(ROWS);
    expect(range(ROWS).filter((row) => model.oob.predictions[row] !== null)).toEqual(covered);
    assertClose(pick(model.oob.predictions), pick(outputs), 'predictions');
    assertClose(model.oob.coverage, covered.length / ROWS, 'coverage');
    assertClose(model.oob.score, score('regression', pick(targets), pick(outputs)), 'score');
  });

  test('classification', () => {
    const { model, outputs } = train({ classes: ROWS });
    expect(model.oob.predictions).toEqual(outputs.map((shares) => shares && firstLargest(shares)));
    // Some class was never out of bag.
    expect(model.oob.score).toBeNull();
  });
});

test.each([{ classes: 3 }, { criterion: 'squared-error' }])('the score is close to a held-out one: %o', (task) => {
  const [training, heldOut] = holdOut(makeProblem({ rows: 6000, kinds, ...task }), 3000);
  const model = fitSync(training.columns, optionsFor(training));
  const expected = score(model.task, heldOut.targets, model.predict(heldOut.columns));
  expect(Math.abs(model.oob.score - expected)).toBeLessThan(3 * Math.SQRT2 * standardError(model.task, expected, 3000));
  assertClose(model.oob.score, score(model.task, training.targets, model.oob.predictions), 'score');
  expect(load(model.toBytes()).oob).toMatchObject({ score: model.oob.score, coverage: 1 });
});

test('the score is that of chance on noise, even with categories to order', () => {
  const problem = makeProblem({ rows: 3000, kinds: [continuous, text(30), text(200)], label: whole(2) });
  const { oob } = fitSync(problem.columns, optionsFor(problem, { nEstimators: 50 }));
  expect(Math.abs(oob.score - 0.5)).toBeLessThan(4 * standardError('classification', 0.5, 3000));
});

test('predictions stay beside their input rows when rows are dropped', () => {
  const x = range(300).map((row) => (row % 2) + row / 1000);
  const labels = range(300).map((row) => (row % 2 === 0 ? 'even' : 'odd'));
  const target = labels.map((label, row) => (row % 7 === 0 ? null : label));
  const { oob } = fitSync({ x }, { target, dropMissingTarget: true });
  expect(oob.predictions).toEqual(target);
});

test('oobScore can be turned off', () => {
  expect(fitSync({ x: [1, 2, 3, 4] }, { target: [...'aabb'], oobScore: false }).oob).toBeNull();
});
