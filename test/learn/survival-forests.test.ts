import {
  concordanceIndex,
  crossValidate,
  dependenceChart,
  evaluate,
  explain,
  fit,
  fitSync,
  gridSearch,
  load,
  oobCurve,
  partialDependence,
  permutationImportance,
  predictInterval,
  predictQuantiles,
  predictSurvival,
  prune,
  selectFeatures,
  toRules,
  toSvg,
  toText,
} from 'treefit';
import { expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { range, sum } from '../oracles/impurity';
import { childIndex, findLeaf } from '../oracles/router';
import { expectedOf, kaplanMeier, listSteps, logRank, observedOf } from '../oracles/survival';

/** Only age and ward matter. With few `days` to a year, many times are tied, between events and with censored rows. */
function makePatients(count, { seed = 1, days = 20, isWeighted = true } = {}) {
  let state = seed * 7919;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return range(count).map(() => {
    const [age, ward] = [random(), Math.floor(random() * 4)];
    const [death, leaving] = [-Math.log(random()) / Math.exp(3 * age - 2 + (ward % 2)), random() * 3];
    return {
      age,
      ward: 'abcd'[ward],
      noise: random() < 0.2 ? null : Math.floor(random() * 9),
      days: Math.floor(Math.min(death, leaving) * days),
      died: death < leaving,
      weight: isWeighted ? 0.25 + random() * 2 : 1,
    };
  });
}
const patients = makePatients(300);
const SURVIVAL = { target: 'days', event: 'died', sampleWeight: 'weight' };
const FOREST = { ...SURVIVAL, nEstimators: 20 };

function* listTests(rows) {
  for (const name of ['age', 'noise']) {
    for (const cut of new Set(rows.map((row) => row[name] ?? 0))) {
      yield (row) => row[name] !== null && row[name] <= cut;
      if (name === 'noise') yield (row) => row[name] === null || row[name] <= cut;
    }
  }
  yield ({ noise }) => noise === null;
  for (const subset of range(8)) yield ({ ward }) => Boolean((subset >> 'abcd'.indexOf(ward)) & 1);
}

const divide = (rows, goesLeft) => [rows.filter(goesLeft), rows.filter((row) => !goesLeft(row))];

function visitNodes(node, rows, visit) {
  const sides = node.feature ? divide(rows, (row) => childIndex(node, row[node.feature]) === 0) : [];
  visit(node, rows, sides);
  for (const [child, side] of sides.entries()) visitNodes(node.children[child], side, visit);
}

test.each([
  [40, { days: 3 }, {}],
  [60, { days: 1e6, isWeighted: false }, {}],
  [150, { days: 8 }, { maxLeafNodes: 12 }],
  [400, { days: 5 }, { maxDepth: 3 }],
  [400, { days: 10, isWeighted: false }, { maxDepth: 3, minSamplesLeaf: 30 }],
])('every split of %i rows has the highest log-rank statistic: %o, %o', (count, shape, limits) => {
  const options = { ...SURVIVAL, algorithm: 'cart', minSamplesLeaf: 1, ...limits };
  for (const seed of [1, 2, 3]) {
    const all = makePatients(count, { ...shape, seed });
    const [tree] = fitSync(all, options).trees;
    expect(tree.leafCount).toBeGreaterThan(4);
    visitNodes(tree.root, all, (node, rows, sides) => {
      if (sides.length === 0) return;
      const steps = listSteps(rows);
      const statistics = [...listTests(rows)]
        .map((goesLeft) => divide(rows, goesLeft))
        .filter((each) => each.every(({ length }) => length >= options.minSamplesLeaf))
        .map((each) => logRank(each, steps));
      assertClose(logRank(sides, steps), Math.max(...statistics), `seed ${seed}, node ${node.id}`, 1e-8);
    });
  }
});

test.each(['cart', 'extra-trees'].flatMap((algorithm) => [2, 3, 9].map((count) => [algorithm, count])))(
  'in %s, minImpurityDecrease is held against the log-rank statistic of %i rows',
  (algorithm, count) => {
    const rows = range(count).map((row) => ({ age: Number(row > 0), days: row + 1, died: 1, weight: 1 }));
    const perEvent =
      logRank(
        divide(rows, ({ age }) => age === 0),
        listSteps(rows),
      ) / count;
    const options = { ...SURVIVAL, algorithm, minSamplesLeaf: 1, nEstimators: 1 };
    const countLeaves = (share) =>
      fitSync(rows, { ...options, minImpurityDecrease: perEvent * share }).trees[0].leafCount;
    expect([0.99, 1.01].map(countLeaves)).toEqual([2, 1]);
  },
);

test.each(['cart', 'extra-trees'])("in %s, a node's risk is its observed events over those expected", (algorithm) => {
  const rows = makePatients(80);
  const steps = listSteps(rows);
  visitNodes(fitSync(rows, { ...SURVIVAL, algorithm, minSamplesLeaf: 1 }).trees[0].root, rows, (node, members) => {
    const expected = expectedOf(members, steps);
    assertClose(node.weight, expected, 'weight', 1e-8);
    assertClose(node.value, expected > 0 ? observedOf(members) / expected : 0, 'risk', 1e-8);
  });
});

test('the scale of the weights changes no risk', () => {
  const risks = fitSync(patients, FOREST).predict(patients);
  for (const scale of [2 ** -300, 2 ** 300]) {
    const scaled = patients.map((row) => ({ ...row, weight: row.weight * scale }));
    expect(fitSync(scaled, FOREST).predict(patients)).toEqual(risks);
  }
});

test.each(['cart', 'extra-trees', 'random-forest'])('%s takes weights of any range', (algorithm) => {
  for (const weights of [[1e100, 1e-300, 1], [1, 1e-300, 1e-300], [5e-324]]) {
    const rows = patients.map((row, index) => ({ ...row, days: row.age, weight: weights[index % weights.length] }));
    const model = load(fitSync(rows, { ...SURVIVAL, algorithm, minSamplesLeaf: 1, maxDepth: 12 }).toBytes());
    expect(model.predict(rows).every((risk) => risk >= 0 && risk < Infinity)).toBe(true);
  }
});

test.each([true, false])(
  "with kept targets, a curve is Kaplan and Meier's of the rows that share leaves, weighted: %s",
  async (isWeighted) => {
    const rows = makePatients(200, { isWeighted });
    const grown = fitSync(rows, { ...FOREST, nEstimators: 5, keepTargets: true });
    const times = [70, ...range(60), 2.5];
    for (const model of [load(grown.toBytes()), load(JSON.stringify(grown)), prune(grown, { ccpAlpha: 0.01 })]) {
      const curves = await predictSurvival(model, patients.slice(0, 4), { times });
      for (const [index, curve] of curves.entries()) {
        const neighbours = model.trees.flatMap((tree) => {
          const members = rows.filter((row) => findLeaf(tree, row) === findLeaf(tree, patients[index]));
          const total = sum(members, ({ weight }) => weight);
          return members.map((row) => ({ ...row, weight: row.weight / total }));
        });
        for (const [place, chance] of kaplanMeier(neighbours, times).entries())
          assertClose(curve[place], chance, 'chance');
      }
    }
  },
);

test("where no feature matters, the curves are Kaplan and Meier's", async () => {
  const rows = makePatients(2000);
  const times = range(55);
  const expected = kaplanMeier(rows, times);
  const findGap = async (options) => {
    const curves = await predictSurvival(fitSync(rows, { ...FOREST, ...options }), rows, { times });
    return Math.max(...times.map((time) => Math.abs(sum(curves, (curve) => curve[time]) / 2000 - expected[time])));
  };
  expect(await findGap({ minSamplesLeaf: 2000 })).toBeLessThan(1e-12);
  expect(await findGap({ features: ['noise'] })).toBeLessThan(0.01);
  expect(await findGap({ features: ['noise'], keepTargets: true })).toBeLessThan(0.005);
});

test.each(['cart', 'extra-trees', 'random-forest'])(
  'by default %s lists no row, and its curves are as near the truth as with kept targets',
  async (algorithm) => {
    const [rows, times] = [makePatients(2000, { days: 1000 }), [100, 300, 1000, 2000]];
    const findError = async (model) => {
      const curves = await predictSurvival(load(model.toBytes()), patients, { times });
      const errors = patients.flatMap(({ age, ward }, row) => {
        const rate = Math.exp(3 * age - 2 + ('abcd'.indexOf(ward) % 2)) / 1000;
        return times.map((time, place) => (curves[row][place] - Math.exp(-rate * time)) ** 2);
      });
      return Math.sqrt(sum(errors, (error) => error) / errors.length);
    };
    const [model, kept] = [undefined, true].map((keepTargets) =>
      fitSync(rows, { ...SURVIVAL, algorithm, keepTargets }),
    );
    expect(await findError(model)).toBeLessThan((await findError(kept)) * 1.05);
    const saved = model.toJSON();
    expect(saved.kept).toBeUndefined();
    expect(saved.survival.groupChances.flat().length).toBeLessThan(rows.length / 4);
  },
);

test("two groups whose hazards are not proportional each get Kaplan and Meier's curve", async () => {
  const rows = range(400).map((row) => {
    const arm = row % 2;
    return { arm, days: arm ? 1 + (row % 9) : 4 + (row % 3) + 5 * (row % 7 ? 1 : 0), died: row % 5 > 0, weight: 1 };
  });
  const times = range(13);
  const model = fitSync(rows, { ...SURVIVAL, algorithm: 'cart' });
  for (const [arm, curve] of (await predictSurvival(model, { arm: [0, 1] }, { times })).entries()) {
    const members = rows.filter((row) => row.arm === arm);
    for (const [place, chance] of kaplanMeier(members, times).entries()) assertClose(curve[place], chance, 'chance');
  }
});

test('curves are chances that never rise, however few the rows and trees', async () => {
  for (const count of [3, 8, 19, 20, 45, 130]) {
    for (const options of [
      { nEstimators: 1 },
      { nEstimators: 9 },
      { algorithm: 'cart' },
      { algorithm: 'extra-trees' },
    ]) {
      const rows = makePatients(count, { seed: count }).map((row, index) => ({
        ...row,
        died: row.died || index === 0,
      }));
      const model = load(JSON.stringify(fitSync(rows, { ...SURVIVAL, ...options })));
      for (const curve of await predictSurvival(model, patients.slice(0, 20), { times: range(70) }))
        expect(curve.every((chance, place) => chance >= 0 && chance <= (curve[place - 1] ?? 1) + 1e-15)).toBe(true);
    }
  }
});

test.each(['times', 'chances', 'periodEnds', 'risks', 'groupChances'])('damaged %s give no curve', async (key) => {
  const saved = JSON.parse(JSON.stringify(fitSync(patients, FOREST)));
  saved.survival[key].pop();
  await expect(predictSurvival(load(saved), patients, { times: [1] })).rejects.toThrow('curves are not valid');
});

test('the bytes are the same on threads and after a warm start', async () => {
  const rows = makePatients(40_000, { days: 1e4 });
  const options = { ...SURVIVAL, nEstimators: 4 };
  const model = fitSync(rows, options);
  expect(model.options).toMatchObject({ algorithm: 'random-forest', criterion: 'log-rank', keepTargets: false });
  assertSameBytes(await fit(rows, { ...options, threads: 3 }), model);
  const warmStart = fitSync(rows, { ...options, nEstimators: 1 });
  assertSameBytes(fitSync(rows, { ...options, event: undefined, warmStart }), model);
  const single = { ...SURVIVAL, algorithm: 'cart' };
  assertSameBytes(await fit(rows, { ...single, threads: 3 }), fitSync(rows, single));
});

test('out of bag, rows are scored by concordance', () => {
  const model = fitSync(patients, { ...FOREST, nEstimators: 4 });
  const rows = patients.filter((_, row) => model.oob.predictions[row] !== null);
  const [days, event, weights] = ['days', 'died', 'weight'].map((name) => rows.map((row) => row[name]));
  const risks = model.oob.predictions.filter((risk) => risk !== null);
  expect(model.oob.coverage).toBeLessThan(1);
  assertClose(model.oob.score, concordanceIndex(days, risks, { event, weights }), 'score', 1e-6);
  expect(model.validation).toEqual({
    scoring: 'concordanceIndex',
    score: model.oob.score,
    baseline: 0.5,
    method: 'out-of-bag',
  });
});

test('scores, searches, importances and SHAP values find what matters', async () => {
  const [rows, newRows] = [makePatients(1500), makePatients(1500, { seed: 2 })];
  const model = fitSync(rows, FOREST);
  expect(evaluate(model, newRows).concordanceIndex).toBeGreaterThan(0.68);
  const own = await permutationImportance(model, rows, { oob: true, sampleWeight: 'weight' });
  for (const importances of [model.importances, await permutationImportance(model, newRows), own]) {
    expect(importances[0].feature).toBe('age');
  }
  expect(Math.abs(own[2].importance)).toBeLessThan(own[1].importance / 3);
  expect((await selectFeatures(rows, { ...FOREST, top: 2 })).features).toEqual(['age', 'ward']);
  const search = await gridSearch(rows, { ...FOREST, grid: { maxDepth: [1, 3] } });
  const alone = await crossValidate(rows, { ...FOREST, maxDepth: 1 });
  assertClose(search.results.find(({ options }) => options.maxDepth === 1).mean, alone.mean, 'cut back', 1e-9);
  const { baseValues, values } = await explain(model, [rows[0]]);
  assertClose(baseValues[0] + sum(values[0], ([value]) => value), model.predictOne(rows[0]), 'SHAP values', 1e-5);
});

test.each([{}, { loss: 'cox' }])(
  'many categories are told by their events, not by how long they were followed: %o',
  (loss) => {
    const makeRows = (seed) =>
      makePatients(3000, { seed, days: 1000 }).map(({ age, days, died }, row) => {
        const opening = row % 8;
        const followed = 20 * 1.6 ** opening;
        return {
          site: `${Math.floor(age * 6)}-${opening}`,
          days: Math.min(days, followed),
          died: died && days < followed,
        };
      });
    const model = fitSync(makeRows(1), { target: 'days', event: 'died', nEstimators: 10, maxDepth: 2, ...loss });
    expect(evaluate(model, makeRows(2)).concordanceIndex).toBeGreaterThan(0.66);
  },
);

test('a file is refused unless each kept row has an event', () => {
  const saved = JSON.parse(JSON.stringify(fitSync(patients, { ...FOREST, nEstimators: 1, keepTargets: true })));
  saved.kept.at(-1).pop();
  expect(() => load(JSON.stringify(saved))).toThrow('do not each have an event');
});

test('refusals name their cause', async () => {
  const fitWith =
    (options, rows = patients) =>
    () =>
      fitSync(rows, { ...FOREST, ...options });
  expect(fitWith({}, [...patients, { ...patients[0], days: -1 }])).toThrow('Survival needs times of 0 or more');
  expect(fitWith({ event: undefined, criterion: 'log-rank' })).toThrow('Survival needs `event`');
  expect(fitWith({ criterion: 'poisson' })).toThrow('is not for survival');
  expect(fitWith({ monotonic: { age: 1 } })).toThrow("`monotonic` needs `algorithm: 'gradient-boosting'`");
  expect(fitWith({ minWeightFractionLeaf: 0.1 })).toThrow('is not for survival');
  expect(fitWith({ algorithm: 'cart', nEstimators: 1, ccpAlpha: 'cv' })).toThrow('is not for survival');
  const model = fitWith({})();
  expect(() => prune(model, { validation: patients })).toThrow('is not for survival');
  await expect(oobCurve(model, patients)).rejects.toThrow('no out-of-bag curve for survival');
  await expect(predictQuantiles(model, patients)).rejects.toThrow('this model is for survival');
  await expect(predictInterval(model, patients)).rejects.toThrow('this model is for survival');
});

test.each([{}, { loss: 'cox' }])('a risk is never given the name of the time: %o', async (loss) => {
  const model = fitSync(patients, { ...FOREST, nEstimators: 2, ...loss });
  expect((await explain(model, [patients[0]])).outputs).toEqual(['risk']);
  expect(dependenceChart(await partialDependence(model, patients, { feature: 'age' }))).toContain('Predicted risk');
  for (const write of [toText, toRules, toSvg]) {
    expect(write(model)).toContain('risk');
    expect(write(model)).not.toContain('days');
  }
});

test("a file holds no censored row's own time", () => {
  const data = { x: [1, 2, 3, 4, 5, 6], days: [2, 5, 5, 7, 9, 12], died: [0, 0, 1, 0, 1, 0] };
  const [times] = fitSync(data, { target: 'days', event: 'died', nEstimators: 1, keepTargets: true }).toJSON().kept;
  expect(times).toEqual([0, 5, 5, 5, 9, 9]);
});

test('out-of-bag importances need the events of training', async () => {
  const event = patients.map(({ died }) => died);
  const model = fitSync(patients, { ...FOREST, nEstimators: 2, ignore: ['died'], event });
  const options = { oob: true, sampleWeight: 'weight' };
  expect(await permutationImportance(model, patients, { ...options, event })).toHaveLength(3);
  const opposite = event.map((died) => !died);
  await expect(permutationImportance(model, patients, { ...options, event: opposite })).rejects.toThrow('differs');
});
