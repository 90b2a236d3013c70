import {
  calibrate,
  crossValidate,
  evaluate,
  explain,
  fit,
  fitSync,
  load,
  ndcg,
  permutationImportance,
  toHtmlReport,
} from 'treefit';
import { expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { naiveScores } from '../oracles/boosting';
import { range, sum } from '../oracles/impurity';
import { findLeaf } from '../oracles/router';

/** Queries of very different sizes, whose rows are not adjacent. */
const makeResults = (count, queries) =>
  range(count).map((row) => {
    const [match, noise] = [(row * 37) % 23, (row * 11) % 7];
    const query = Math.floor(queries * ((row * 0.618034) % 1) ** 3);
    return { query, match, noise, relevance: Math.floor((match + ((row * row) % 13)) / 8) };
  });
const results = makeResults(400, 60);
const RANKING = { target: 'relevance', task: 'ranking', groups: 'query', nEstimators: 10 };

/** Each row's gradient and Hessian, pair by pair. */
function differentiate(rows, scores) {
  const slopes = rows.map(() => [0, 0]);
  const gainOf = (row) => 2 ** rows[row].relevance - 1;
  const discount = (rank) => 1 / Math.log2(rank + 2);
  for (const query of new Set(rows.map((row) => row.query))) {
    const ranked = range(rows.length)
      .filter((row) => rows[row].query === query)
      .sort((left, right) => scores[right] - scores[left]);
    const ideal = sum(
      ranked
        .map(gainOf)
        .sort((left, right) => right - left)
        .slice(0, 30),
      (gain, rank) => gain * discount(rank),
    );
    let pull = 0;
    for (const [upper, lower] of range(Math.min(30, ranked.length)).flatMap((first) =>
      range(ranked.length)
        .slice(first + 1)
        .map((second) => [first, second]),
    )) {
      const [better, worse] = [ranked[upper], ranked[lower]].sort((left, right) => gainOf(right) - gainOf(left));
      if (gainOf(better) === gainOf(worse)) continue;
      const lead = scores[better] - scores[worse];
      const distance = scores[ranked[0]] === scores[ranked.at(-1)] ? 1 : 0.01 + Math.abs(lead);
      const stake = ((gainOf(better) - gainOf(worse)) * (discount(upper) - discount(lower))) / ideal / distance;
      const chance = 1 / (1 + Math.exp(lead));
      slopes[better][0] -= stake * chance;
      slopes[worse][0] += stake * chance;
      for (const row of [better, worse]) slopes[row][1] += stake * chance * (1 - chance);
      pull += 2 * stake * chance;
    }
    for (const row of pull > 0 ? ranked : [])
      slopes[row] = slopes[row].map((each) => (each * Math.log2(1 + pull)) / pull);
  }
  return slopes;
}

test('each leaf takes the Newton step of the pairs of its rows', () => {
  const model = fitSync(results, { ...RANKING, nEstimators: 4, maxLeafNodes: 6 });
  expect(model.options).toMatchObject({ algorithm: 'gradient-boosting', loss: 'lambdarank' });
  for (const [round, tree] of model.trees.entries()) {
    const slopes = differentiate(results, naiveScores(model, results, round).flat());
    const values = results.map((row) => findLeaf(tree, row).value);
    expect(new Set(values).size).toBe(6);
    for (const value of new Set(values)) {
      const [gradient, hessian] = [0, 1].map((part) =>
        sum(slopes, (slope, row) => (values[row] === value ? slope[part] : 0)),
      );
      assertClose(value, (-0.1 * gradient) / hessian, `round ${round}`, 1e-4);
    }
  }
});

test('the bytes are the same on any threads and after a warm start, with queries that span shards', async () => {
  const rows = makeResults(30_000, 3000);
  const model = fitSync(rows, { ...RANKING, nEstimators: 4 });
  for (const threads of [2, 3]) assertSameBytes(await fit(rows, { ...RANKING, nEstimators: 4, threads }), model);
  const warmStart = load(fitSync(rows, { ...RANKING, nEstimators: 2 }).toBytes());
  assertSameBytes(fitSync(rows, { target: 'relevance', warmStart, nEstimators: 4 }), model);
});

test('it stops at the round with the best NDCG, and reports that', () => {
  const [train, validation] = [0, 1].map((half) => results.filter(({ query }) => query % 2 === half));
  const options = { ...RANKING, minSamplesLeaf: 3, nEstimators: 12 };
  const scores = range(12).map(
    (round) => evaluate(fitSync(train, { ...options, nEstimators: round + 1 }), validation).ndcg,
  );
  const model = load(fitSync(train, { ...options, validation, earlyStopping: 12 }).toBytes());
  assertClose(
    [model.validation.score, scores[model.options.nEstimators - 1]],
    [Math.max(...scores), Math.max(...scores)],
    'NDCG',
    1e-6,
  );
  expect(model.validation).toMatchObject({ scoring: 'ndcg', method: 'held-out' });
  expect(model.validation.baseline).toBeLessThan(model.validation.score);
});

test('scores, folds, importances and SHAP values go by the queries', async () => {
  const model = load(JSON.stringify(fitSync(results, RANKING)));
  const [relevance, groups] = ['relevance', 'query'].map((name) => results.map((row) => row[name]));
  expect([model.task, model.features]).toEqual(['ranking', ['match', 'noise']]);
  expect(evaluate(model, results)['ndcg@3']).toBe(ndcg(relevance, model.predict(results), { groups, k: 3 }));
  const queries = await crossValidate(results, { ...RANKING, scoring: (scored) => new Set(scored.groups).size });
  expect(sum(queries.scores)).toBe(new Set(groups).size);
  expect(await crossValidate(results, RANKING)).toMatchObject({ scoring: 'ndcg' });
  expect((await permutationImportance(model, results))[0].feature).toBe('match');
  const { values, baseValues } = await explain(model, results.slice(0, 1));
  assertClose(sum(values[0].flat()) + baseValues[0], model.predictOne(results[0]).prediction, 'SHAP', 1e-6);
});

test('refusals name their cause', async () => {
  const fitWith = (options) => () => fitSync(results, { ...RANKING, ...options });
  expect(fitWith({ groups: undefined })).toThrow('Ranking needs `groups`');
  expect(fitWith({ groups: range(400) })).toThrow('nothing to rank');
  expect(fitWith({ target: range(400) })).toThrow('relevances from 0 to 30, but row 31 has 31');
  expect(fitWith({ algorithm: 'auto', nEstimators: undefined })).toThrow("needs `algorithm: 'gradient-boosting'`");
  await expect(crossValidate(results, { ...RANKING, scoring: 'r2' })).rejects.toThrow('is not for ranking');
  const model = fitSync(results, RANKING);
  await expect(calibrate(model, results)).rejects.toThrow('ranking');
  await expect(toHtmlReport(model, results)).rejects.toThrow('ranking');
});

test.each([
  [false, true],
  ['No', 'Yes'],
])('a relevance may be %j or %j', (...answers) => {
  const spell = (spellings) => results.map((row) => ({ ...row, relevance: spellings[Number(row.relevance > 0)] }));
  const [clicks, numbers] = [answers, [0, 1]].map(spell);
  expect(evaluate(fitSync(clicks, RANKING), clicks)).toEqual(evaluate(fitSync(numbers, RANKING), numbers));
  expect(() => fitSync(spell(['poor', 'good']), RANKING)).toThrow('where a number is needed');
});
