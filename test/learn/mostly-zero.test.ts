import { afterEach, expect, test } from 'vitest';
// The built package exports neither the budget nor the choice of form.
import { isSparse } from '../../src/data/sparse-cells.js';
import { crossValidate, fit, fitSync } from '../../src/index.js';
import { BUDGET } from '../../src/learn/stage/capacity.js';
import { sparsifyIfMostlyZero } from '../../src/learn/stage/mostly-zero.js';
import { assertSameBytes } from '../oracles/assertions';
import { makeProblem, optionsFor, repeat } from '../oracles/problems';

const USUAL = { ...BUDGET };
afterEach(() => Object.assign(BUDGET, USUAL));

const rarely = (share, draw) => (random) => (random() < share ? draw(random) : 0);
const amount = (random) => (random() < 0.05 ? Number.NaN : random() * 4 - 1);
const pose = (kind) => makeProblem({ rows: 3000, kinds: repeat(40, kind), criterion: 'squared-error' });

function goesSparse({ columns }) {
  const steps = sparsifyIfMostlyZero(
    Object.values(columns).map((cells) => Float64Array.from(cells)),
    3000,
  );
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value.every(isSparse);
  }
}

test('only columns of many values and few filled cells go sparse', () => {
  const kinds = [rarely(0.06, amount), rarely(0.3, amount), rarely(0.06, () => 1)];
  expect(kinds.map((kind) => goesSparse(pose(kind)))).toEqual([true, false, false]);
});

test.each([{}, { validation: 0.2 }, { loss: 'quantile', maxSamples: 0.7 }])(
  'they give the model and the scores of the dense form, with %j',
  async (settings) => {
    const problem = pose(rarely(0.06, amount));
    const boosting = { algorithm: 'gradient-boosting', criterion: undefined, nEstimators: 5 };
    const options = optionsFor(problem, { ...boosting, ...settings });
    const model = await fit(problem.columns, options);
    const { mean } = await crossValidate(problem.columns, { ...options, folds: 2 });
    BUDGET.sparseShare = 0;
    assertSameBytes(model, fitSync(problem.columns, options));
    expect(mean).toBeCloseTo((await crossValidate(problem.columns, { ...options, folds: 2 })).mean, 10);
  },
);
