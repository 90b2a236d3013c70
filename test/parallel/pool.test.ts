import { fit, fitSync } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, assertSameBytes, treefitError } from '../oracles/assertions';
import { continuous, makeProblem, optionsFor, repeat } from '../oracles/problems';

const problem = makeProblem({ rows: 20_000, kinds: repeat(10, continuous) });
const { columns, targets } = problem;
const train = (options, data = columns) => fit(data, optionsFor(problem, { nEstimators: 12, threads: 2, ...options }));

const expected = fitSync(columns, optionsFor(problem, { nEstimators: 12 }));
const expectWorkingPool = async () => assertSameBytes(await train(), expected);

test('progress passes through each phase in order, only rises, and ends complete', async () => {
  const reports = [];
  assertSameBytes(await train({ onProgress: (report) => reports.push({ ...report }) }), expected);
  const phases = reports.map(({ phase }) => phase).filter((phase, index, all) => phase !== all[index - 1]);
  expect(phases).toEqual(['rank', 'grow', 'out-of-bag']);
  for (const phase of phases) {
    const steps = reports.filter((report) => report.phase === phase);
    const counts = steps.map(({ done }) => done);
    expect(counts).toEqual(counts.toSorted((first, second) => first - second));
    expect(new Set(steps.map(({ total }) => total))).toEqual(new Set([counts.at(-1)]));
  }
  expect(reports.findLast(({ phase }) => phase === 'grow').total).toBe(12);
});

test('the event loop turns while trees grow', async () => {
  let hasTurned = false;
  let turnedBeforeTheEnd = false;
  const onProgress = ({ phase }) => {
    if (phase !== 'grow') return;
    turnedBeforeTheEnd = hasTurned;
    setImmediate(() => {
      hasTurned = true;
    });
  };
  await train({ threads: 1, nEstimators: 30, onProgress });
  expect(turnedBeforeTheEnd).toBe(true);
});

describe('the pool still works after', () => {
  const reason = new Error('Stopped by the caller');

  test('an abort before the start', async () => {
    const signal = AbortSignal.abort(reason);
    await expect(train({ signal })).rejects.toBe(reason);
    await expect(fit({ x: [1, 2] }, { target: ['a', 'b'], signal })).rejects.toBe(reason);
    await expect(expected.predictAsync(columns, { signal })).rejects.toBe(reason);
    await expectWorkingPool();
  });

  test.each(['rank', 'grow'])('an abort in the %s phase', async (stopAt) => {
    const controller = new AbortController();
    let grown = 0;
    const onProgress = ({ phase, done }) => {
      if (phase === 'grow') grown = done;
      if (phase === stopAt && done > 0) controller.abort(reason);
    };
    await expect(train({ nEstimators: 400, signal: controller.signal, onProgress })).rejects.toBe(reason);
    await expectWorkingPool();
    expect(grown).toBeLessThan(400);
  });

  test('an abort of a prediction under way', async () => {
    const controller = new AbortController();
    const model = await train({ nEstimators: 60 });
    const pending = model.predictAsync(columns, { threads: 2, signal: controller.signal });
    controller.abort(reason);
    await expect(pending).rejects.toBe(reason);
    await expectWorkingPool();
  });

  test.each(['rank', 'grow', 'out-of-bag'])('onProgress throws in the %s phase', async (throwAt) => {
    const onProgress = ({ phase, done }) => {
      if (phase === throwAt && done > 0) throw reason;
    };
    await expect(train({ onProgress })).rejects.toBe(reason);
    await expectWorkingPool();
  });

  test('bad data', async () => {
    const refuses = (pending, code, words) =>
      expect(pending).rejects.toMatchObject({ ...treefitError(code), message: expect.stringMatching(words) });
    await refuses(train({}, { ...columns, x7: columns.x7.with(19_000, Infinity) }), 'INVALID_DATA', /x7/);
    await refuses(train({}, { ...columns, x3: columns.x3.slice(1) }), 'INVALID_DATA', /x3/);
    await refuses(train({ target: targets.with(5, null) }), 'MISSING_TARGET', /dropMissingTarget/);
    await refuses(train({ target: 'absent' }), 'MISSING_COLUMN', /absent/);
    await refuses(fit(columns, { target: targets.map((_, row) => row % 5) }), 'AMBIGUOUS_TASK', /task/);
    await expectWorkingPool();
  });

  test('bad options', async () => {
    const mistakes = { nTrees: 5, nEstimators: 0, maxDepth: -1, criterion: 'poisson', threads: 0, maxFeatures: 'most' };
    for (const [name, value] of Object.entries(mistakes)) {
      const refusal = { ...treefitError('INVALID_OPTION'), message: expect.stringContaining(name) };
      await expect(train({ [name]: value })).rejects.toMatchObject(refusal);
    }
    await expectWorkingPool();
  });
});

test('jobs that overlap do not disturb each other', async () => {
  const other = makeProblem({ rows: 15_000, kinds: repeat(6, continuous), criterion: 'squared-error', seed: 1 });
  const otherOptions = optionsFor(other, { nEstimators: 8 });
  const controller = new AbortController();
  const meanwhile = [];
  const interfere = ({ phase, done }) => {
    if (phase === 'grow' && done > 0 && meanwhile.length === 0) meanwhile.push(fitSync(other.columns, otherOptions));
  };
  const abortOnGrowth = ({ phase }) => phase === 'grow' && controller.abort('enough');
  const [first, aborted, second, predictions, third] = await Promise.all([
    train({ onProgress: interfere }),
    train({ nEstimators: 200, signal: controller.signal, onProgress: abortOnGrowth }).catch((reason) => reason),
    fit(other.columns, { ...otherOptions, threads: 3 }),
    expected.predictAsync(columns, { threads: 2 }),
    train({ threads: 1 }),
  ]);
  assertSameBytes(first, expected);
  assertSameBytes(third, expected);
  assertSameBytes(second, meanwhile[0]);
  expect(aborted).toBe('enough');
  assertClose(predictions, expected.predict(columns), 'predictions', 0);
});
