import { crossValidate, fitSync, gridSearch, oobCurve, permutationImportance, selectFeatures } from 'treefit';
import { describe, expect, test } from 'vitest';
import { continuous, makeProblem, text, whole, withMissing } from '../oracles/problems';

// Large enough that folds and candidates go on side by side, and that their batches are handed to workers.
const kinds = [withMissing(continuous, 0.05), text(6), whole(50), continuous];
const { columns, targets } = makeProblem({ rows: 18_000, kinds });
const data = { ...columns, y: targets };
const forest = { target: 'y', nEstimators: 10, maxDepth: 7 };
const model = fitSync(data, { ...forest, nEstimators: 24 });
const grid = [
  { nEstimators: [3, 8], maxDepth: [4, 10], algorithm: ['random-forest', 'extra-trees'], ccpAlpha: [0, 0.001] },
  { algorithm: ['c4.5', 'cart'], maxDepth: [6], ccpAlpha: ['cv'] },
];

const CALLS = {
  crossValidate: ['cross-validate', (options) => crossValidate(data, { ...forest, ...options })],
  gridSearch: ['cross-validate', (options) => gridSearch(data, { target: 'y', folds: 2, grid, ...options })],
  "gridSearch of 'cv'": [
    'cross-validate',
    (options) => gridSearch(data, { target: 'y', folds: 2, grid: grid[1], ...options }),
  ],
  'held-out importance': ['permute', (options) => permutationImportance(model, data, { repeats: 2, ...options })],
  'out-of-bag importance': ['permute', (options) => permutationImportance(model, data, { oob: true, ...options })],
  oobCurve: ['out-of-bag', (options) => oobCurve(model, data, options)],
  selectFeatures: ['select', (options) => selectFeatures(data, { ...forest, ...options })],
};

describe.each(Object.entries(CALLS))('%s', (name, [mainPhase, call]) => {
  test('gives the same on any number of threads and after any failure, and its progress only rises', async () => {
    const expected = JSON.stringify(await call({ threads: 1 }));
    const reason = new Error('Stop');
    const fail = () => {
      throw reason;
    };
    const midway =
      (act) =>
      ({ phase, done }) =>
        phase === mainPhase && done > 0 && act();
    const controller = new AbortController();
    const failures = [
      { signal: AbortSignal.abort(reason) },
      { signal: controller.signal, onProgress: midway(() => controller.abort(reason)) },
      { onProgress: midway(fail) },
      ...(mainPhase === 'cross-validate' || name.startsWith('held') ? [{ scoring: fail }] : []),
    ];
    for (const options of failures) await expect(call({ threads: 3, ...options })).rejects.toBe(reason);

    for (const threads of [2, 3]) {
      const latest = new Map();
      const onProgress = ({ phase, done, total }) => {
        const before = latest.get(phase) ?? { done: 0, total };
        expect([done >= before.done, total], phase).toEqual([true, before.total]);
        latest.set(phase, { done, total });
      };
      expect(JSON.stringify(await call({ threads, onProgress }))).toBe(expected);
      expect([...latest.keys()]).toContain(mainPhase);
      for (const { done, total } of latest.values()) expect(done).toBe(total);
    }
  });
});
