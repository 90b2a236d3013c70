import { fit, readTable } from 'treefit';
import { describe, expect, test } from 'vitest';
import { mean, range } from '../oracles/impurity';
import { continuous, holdOut, makeProblem, optionsFor, repeat, text } from '../oracles/problems';
import { score, standardError } from '../oracles/scores';
import { describeWithShared, readReference, sharedPath } from '../shared-files';

const PEERS = {
  'random-forest': 'sklearnRandomForest',
  'extra-trees': 'sklearnExtraTrees',
  'gradient-boosting': 'lightgbm',
};

/**
 * Two standard deviations of the gap between one run of ours and scikit-learn's mean. The gap has two sources: the
 * seeds (ours, and the few behind that mean), and the luck of a finite test set, which also covers a reference `sd`
 * that came out near zero by chance.
 */
function lowestScore({ task, testRows, models }, algorithm) {
  const { seeds, accuracy, r2 } = models[PEERS[algorithm]];
  const reference = accuracy ?? r2;
  const seedNoise = (reference.sd ?? 0) * Math.sqrt(1 + 1 / seeds);
  return reference.mean - 2 * Math.hypot(seedNoise, standardError(task, reference.mean, testRows));
}

describeWithShared("default models score as well as scikit-learn's and LightGBM's", () => {
  const sets = readReference('accuracy.json').datasets.filter(
    ({ name, trainRows }) => trainRows > 5000 || name === 'titanic',
  );

  // No column is dropped: titanic keeps the names, tickets and cabins that scikit-learn was spared.
  test.each(sets.map((set) => [set.name, set]))('%s', async (name, set) => {
    const { file, target, task } = set;
    const table = await readTable(sharedPath(`data/${file}`));
    const training = table.take(range(table.rowCount).filter((row) => row % 5 !== 0));
    const heldOut = table.take(range(table.rowCount).filter((row) => row % 5 === 0));
    expect(heldOut.rowCount).toBe(set.testRows);
    // A thousand boosted trees on 784 features take too long for a test.
    for (const algorithm of Object.keys(PEERS).slice(0, name === 'fashion-mnist' ? 2 : 3)) {
      const model = await fit(training, { target, task, algorithm });
      const result = score(task, heldOut.column(target), model.predict(heldOut));
      expect.soft(result, algorithm).toBeGreaterThanOrEqual(lowestScore(set, algorithm));
      if (name === 'shuttle') expect.soft(result, algorithm).toBeGreaterThan(0.999);
      if (name === 'covertype' && algorithm === 'random-forest') expect.soft(result).toBeGreaterThanOrEqual(0.91);
    }
  });
});

describe.each(Object.keys(PEERS))('%s beside a noise column of 300 text values', (algorithm) => {
  const TEST_ROWS = 6000;
  const cases = [2, 8].flatMap((count) => [
    [count, 'gini'],
    [count, 'squared-error'],
  ]);

  test.each(cases)('is no worse than without it: %i real features, %s', async (count, criterion) => {
    const scores = { with: [], without: [] };
    for (const seed of range(2)) {
      // Only the first three columns carry the signal, so the text is added afterwards.
      const problem = makeProblem({ rows: 3000 + TEST_ROWS, kinds: repeat(count, continuous), criterion, seed });
      problem.columns.noise = makeProblem({
        rows: 3000 + TEST_ROWS,
        kinds: [text(300)],
        seed: `noise ${seed}`,
      }).columns.x0;
      const [training, heldOut] = holdOut(problem, 3000);
      for (const [name, options] of [
        ['with', {}],
        ['without', { ignore: ['noise'] }],
      ]) {
        const model = await fit(
          training.columns,
          optionsFor(training, { algorithm, criterion: undefined, nEstimators: 50, seed, ...options }),
        );
        scores[name].push(score(model.task, heldOut.targets, model.predict(heldOut.columns)));
      }
    }
    // Two standard errors of a difference between two scores on all the test rows.
    const without = mean(scores.without);
    const error = standardError(criterion === 'gini' ? 'classification' : 'regression', without, 2 * TEST_ROWS);
    expect(mean(scores.with)).toBeGreaterThanOrEqual(without - 2 * Math.SQRT2 * error);
  });
});
