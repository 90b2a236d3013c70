import { crossValidate, evaluate, fit, fitSync, load, prune, readTable, selectTarget, splitGains } from 'treefit';
import { describe, expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { listOutOfBag } from '../oracles/draws';
import { mean, range } from '../oracles/impurity';
import { continuous, mapColumns, repeat, text, toRecords, whole, withMissing } from '../oracles/problems';
import { findLeaf, naiveOutput } from '../oracles/router';
import { checkTargetsTree, makeTargets } from '../oracles/several-targets';
import { describeWithShared, sharedPath } from '../shared-files';

const MIXED = [continuous, withMissing(text(4), 0.1), withMissing(whole(9), 0.2), withMissing(continuous, 0.1)];
const slice = (data, start, end?) => mapColumns(data, (cells) => cells.slice(start, end));

describe('a tree against the slow oracle', () => {
  const RULES = [{}, { minSamplesLeaf: 4 }, { minWeightFractionLeaf: 0.06, maxDepth: 4 }];
  const cases = [1, 2, 3, 5, 8, 13].flatMap((count) => [false, true].map((hasLabels) => ({ count, hasLabels })));
  test.each(cases)('$count targets, labels: $hasLabels', ({ count, hasLabels }) => {
    for (const [seed, rules] of RULES.entries()) {
      const weights = ['none', 'whole', 'fractional'][(seed + count) % 3];
      const problem = makeTargets({ rows: 70, kinds: MIXED, count, hasLabels, weights, seed });
      const { data, targets, sampleWeight } = problem;
      const options = { targets, sampleWeight, ...rules };
      checkTargetsTree(fitSync(data, { ...options, algorithm: 'cart' }).trees[0], problem, rules);
      const whole = { ...options, nEstimators: 1, bootstrap: false, maxFeatures: 'all' };
      checkTargetsTree(fitSync(data, whole).trees[0], problem, rules);
      const random = fitSync(data, { ...whole, algorithm: 'extra-trees' });
      checkTargetsTree(random.trees[0], problem, { ...rules, isExact: false });
    }
  });

  test('nodes of every size are sorted rightly', () => {
    // A node of over 96 rows with widely spread codes is sorted by radix.
    const problem = makeTargets({ rows: 1200, kinds: repeat(2, continuous), count: 2 });
    const [tree] = fitSync(problem.data, { targets: problem.targets, algorithm: 'cart', minSamplesLeaf: 45 }).trees;
    const half = tree.root.children[0].children[0].children[0];
    expect(half.children).toHaveLength(2);
    checkTargetsTree(tree, problem, { minSamplesLeaf: 45 });
  });

  test('many categories are parted along the direction in which they differ', () => {
    const kind = range(400).map((row) => `k${row % 20}`);
    const level = range(400).map((row) => ((row % 20) * 7) % 20);
    const data = {
      kind,
      up: level.map((each) => Number(each > 12) + 0.5),
      down: level.map((each) => -3.5 * Number(each > 12)),
    };
    const [tree] = fitSync(data, { targets: ['up', 'down'], algorithm: 'cart' }).trees;
    expect(tree.leafCount).toBe(2);
  });

  test.each([1e-90, 1e90])('a scale of %d gives the same splits', (scale) => {
    const { data, columns, targets } = makeTargets({ rows: 200, kinds: MIXED, count: 3 });
    const scaled = mapColumns(data, (cells, name) => (name in columns ? cells : cells.map((cell) => cell * scale)));
    const [plain, other] = [data, scaled].map((each) => fitSync(each, { targets, algorithm: 'cart', maxDepth: 4 }));
    assertClose(
      other
        .predict(data)
        .flat()
        .map((value) => value / scale),
      plain.predict(data).flat(),
      'predictions',
    );
  });
});

// Figures of scikit-learn 1.9.1: its leaves, the importance of the first column, and its metrics on the last 300 rows.
test.each([
  [false, { minSamplesLeaf: 12 }, 40, 0.239132555, { r2: 0.692564696, rmse: 0.652170626, mae: 0.522960145 }],
  [false, { maxLeafNodes: 14 }, 14, 0.199544364, { r2: 0.584786184 }],
  [false, { minSamplesLeaf: 8, minImpurityDecrease: 0.002 }, 49, 0.267734136, { r2: 0.708680571 }],
  [false, { minSamplesLeaf: 8, ccpAlpha: 0.004 }, 34, 0.262786613, { r2: 0.705377356 }],
  [true, { minSamplesLeaf: 12 }, 39, 0.39298437, { accuracy: 0.536666667, hammingLoss: 0.146666667, f1: 0.846730377 }],
  [true, { maxLeafNodes: 14 }, 14, 0.350051565, { f1Micro: 0.824817518, rocAuc: 0.861468246 }],
  [true, { minSamplesLeaf: 8, minImpurityDecrease: 0.002 }, 27, 0.39859285, { rocAuc: 0.913615387 }],
  [true, { minSamplesLeaf: 8, ccpAlpha: 0.004 }, 22, 0.406792529, { rocAuc: 0.899251869 }],
])("CART is scikit-learn's (labels: %s, %j)", (hasLabels, rules, leafCount, importance, scores) => {
  const kinds = repeat(5, (random) => Math.floor(random() * 512) / 256);
  const { data, targets, sampleWeight } = makeTargets({ rows: 900, kinds, count: 5, hasLabels, weights: 'fractional' });
  const model = fitSync(slice(data, 0, 600), {
    targets,
    algorithm: 'cart',
    sampleWeight: sampleWeight.slice(0, 600),
    ...rules,
  });
  expect(model.trees[0].leafCount).toBe(leafCount);
  expect(model.importances.find(({ feature }) => feature === 'x0').importance).toBeCloseTo(importance, 8);
  const found = evaluate(model, slice(data, 600));
  for (const [name, score] of Object.entries(scores)) expect(found[name], name).toBeCloseTo(score, 8);
});

describe.each([false, true])('with labels: %s', (hasLabels) => {
  const decide = (values) => (hasLabels ? values.map((share) => Number(share > 0.5)) : values);

  test.each([1, 2, 3, 9])('a forest of %d targets predicts the mean of its leaves', async (count) => {
    const { data, columns, targets } = makeTargets({ rows: 150, kinds: MIXED, count, hasLabels });
    const records = toRecords(columns);
    for (const maxDepth of [3, null]) {
      const model = fitSync(data, { targets, nEstimators: 11, maxDepth });
      const values = model.predictRaw(data);
      assertClose(
        values,
        records.map((record) => naiveOutput(model.trees, record)),
        'values',
      );
      expect(model.predict(data)).toEqual(values.map(decide));
      expect(await model.predictAsync(records)).toEqual(values.map(decide));
      expect(records.map((record) => model.predictOne(record).prediction)).toEqual(values.map(decide));
      if (hasLabels) expect(model.predictProba(data)).toEqual(values);
      for (const saved of [model.toBytes(), JSON.stringify(model)])
        expect(load(saved).predictRaw(data)).toEqual(values);
    }
  });

  test('out-of-bag predictions are of the trees that did not draw the row', () => {
    const { data, columns, values, targets } = makeTargets({ rows: 80, kinds: MIXED, count: 3, hasLabels });
    const model = fitSync(data, { targets, nEstimators: 5 });
    const bags = range(5).map((tree) => listOutOfBag(model, values[0], tree));
    const expected = toRecords(columns).map((record, row) => {
      const voters = model.trees.filter((_, tree) => bags[tree].includes(row));
      return voters.length > 0 ? decide(naiveOutput(voters, record)) : null;
    });
    const covered = range(80).filter((row) => expected[row]);
    expect(model.oob.predictions.map(Boolean)).toEqual(expected.map(Boolean));
    for (const row of covered) assertClose(model.oob.predictions[row], expected[row], `row ${row}`);
    const r2Of = (cells, target) => {
      const center = mean(covered, (row) => cells[row]);
      return (
        1 -
        mean(covered, (row) => (cells[row] - expected[row][target]) ** 2) /
          mean(covered, (row) => (cells[row] - center) ** 2)
      );
    };
    const score = hasLabels
      ? mean(covered, (row) => Number(values.every((cells, target) => cells[row] === expected[row][target])))
      : mean(values.map(r2Of));
    expect(model.oob).toMatchObject({ score: expect.closeTo(score, 10), coverage: covered.length / 80 });
  });

  test.each([1, 2, 4])('boosting gives each of %d targets the trees that it would have alone', (count) => {
    const { data, columns, targets } = makeTargets({ rows: 200, kinds: MIXED, count, hasLabels });
    const options = { algorithm: 'gradient-boosting', nEstimators: 6, maxSamples: 0.8, features: Object.keys(columns) };
    const model = load(fitSync(data, { ...options, targets }).toBytes());
    const alone = targets.map((target) => fitSync(data, { ...options, target }));
    const byRow = (read) =>
      alone.map(read).reduce((rows, column) => rows.map((row, place) => [...row, column[place]]), repeat(200, []));
    expect(model.predict(data)).toEqual(byRow((each) => each.predict(data)));
    if (!hasLabels) return;
    const probabilities = byRow((each) => each.predictProba(data).map(([, second]) => second));
    assertClose(model.predictProba(data), probabilities, 'probabilities');
    const byName = Object.fromEntries(
      targets.map((name, place) => [name, expect.closeTo(probabilities[0][place], 12)]),
    );
    expect(model.predictOne(toRecords(columns)[0]).probabilities).toEqual(byName);
  });

  test.each(['random-forest', 'extra-trees', 'gradient-boosting'])(
    '%s has the same bytes on threads, and in two steps',
    async (algorithm) => {
      const { data, targets } = makeTargets({ rows: 3000, kinds: MIXED, count: 5, hasLabels });
      const options = { targets, algorithm, nEstimators: 24 };
      const model = fitSync(data, options);
      assertSameBytes(await fit(data, { ...options, threads: 3 }), model);
      const warmStart = fitSync(data, { ...options, nEstimators: 10 });
      expect(fitSync(data, { ...options, warmStart }).predictRaw(data)).toEqual(model.predictRaw(data));
    },
  );

  test('pruning gives the tree that growing with the same rule would', () => {
    const problem = makeTargets({ rows: 200, kinds: MIXED, count: 3, hasLabels });
    const options = { targets: problem.targets, algorithm: 'cart' };
    const whole = fitSync(problem.data, options);
    const chosen = fitSync(problem.data, { ...options, ccpAlpha: 'cv' });
    expect(chosen.trees[0].leafCount).toBeLessThan(whole.trees[0].leafCount);
    expect(chosen.trees[0].leafCount).toBeGreaterThan(3);
    checkTargetsTree(chosen.trees[0], problem, { isExact: false });
    expect(prune(whole, { ccpAlpha: chosen.options.ccpAlpha }).predictRaw(problem.data)).toEqual(
      chosen.predictRaw(problem.data),
    );
  });
});

test('boosting learns targets of very different scales, and stops each by itself', () => {
  const { data, columns } = makeTargets({ rows: 1500, kinds: repeat(3, continuous), count: 3 });
  const noise = makeTargets({ rows: 1500, kinds: [continuous], count: 1, seed: 9 }).columns.x0;
  const scaled = {
    ...columns,
    huge: data.y0.map((value) => value * 1e9),
    tiny: data.y1.map((value) => value * 1e-9),
    noise,
  };
  const targets = ['huge', 'tiny', 'noise'];
  const model = fitSync(slice(scaled, 0, 1000), { targets, algorithm: 'gradient-boosting', earlyStopping: true });
  const [huge, tiny, unlearnable] = evaluate(model, slice(scaled, 1000)).perTarget.map(({ r2 }) => r2);
  expect(Math.min(huge, tiny)).toBeGreaterThan(0.7);
  expect(unlearnable).toBeGreaterThan(-0.03);
  expect(model.trees.slice(-3).map(({ leafCount }) => leafCount > 1)).toEqual(expect.arrayContaining([true]));
  expect(model.trees.at(-1).leafCount).toBe(1);
  expect(model.validation).toMatchObject({ method: 'held-out', score: expect.closeTo((huge + tiny) / 3, 1) });
  const byData = fitSync(slice(scaled, 0, 1000), {
    targets,
    algorithm: 'gradient-boosting',
    validation: slice(scaled, 1000),
  });
  expect(byData.validation.score).toBeCloseTo(evaluate(byData, slice(scaled, 1000)).r2, 10);
});

test("boosting's importances count every target alike", () => {
  const { columns } = makeTargets({ rows: 300, kinds: repeat(2, continuous), count: 1 });
  const data = { ...columns, huge: columns.x0.map((cell) => cell * 1e6), tiny: columns.x1 };
  const { importances } = fitSync(data, { targets: ['huge', 'tiny'], algorithm: 'gradient-boosting', nEstimators: 10 });
  expect(importances.map(({ importance }) => importance)).toEqual(repeat(2, expect.closeTo(0.5, 2)));
});

describe('means by category', () => {
  const { columns } = makeTargets({ rows: 1500, kinds: [text(150), text(700), continuous, continuous], count: 1 });
  const effect = (row) => Math.sin(Number(columns.x0[row].slice(1)) * 7);
  const data = {
    shop: columns.x0,
    id: columns.x1,
    noise: columns.x2,
    sales: columns.x3.map((cell, row) => cell + effect(row)),
  };
  const targets = ['noise', 'sales'];

  test.each([
    { nEstimators: 30, minSamplesLeaf: 10 },
    { algorithm: 'gradient-boosting', earlyStopping: true },
  ])('are of each target, and flatter no estimate (%j)', async (options) => {
    const model = load(fitSync(slice(data, 0, 1000), { targets, ...options }).toBytes());
    expect(model.toJSON().derived.map(({ name }) => name)).toContain('mean sales by shop');
    const { r2, perTarget } = evaluate(model, slice(data, 1000));
    expect(perTarget[1].r2).toBeGreaterThan(0.7);
    expect(model.validation.score).toBeLessThan(r2 + 0.05);
    const { mean: folded } = await crossValidate(slice(data, 0, 1000), { targets, ...options });
    expect(folded).toBeCloseTo(r2, 1);
    expect([...load(selectTarget(model, 'sales').toBytes()).predict(data)]).toEqual(
      model.predict(data).map(([, sales]) => sales),
    );
  });
});

describe('reading the targets', () => {
  test('labels may differ in letter case from column to column', () => {
    const data = { x: [1, 2, 3], a: ['Yes', 'no', 'no'], b: ['NO', 'yes', 'NO'], c: ['no', 'no', 'no'] };
    const model = fitSync(data, { targets: ['a', 'b', 'c'], algorithm: 'cart' });
    expect(model.predict(data).map(String)).toEqual(['Yes,no,no', 'no,Yes,no', 'no,no,no']);
    expect(evaluate(model, data).accuracy).toBe(1);
  });

  const x = [1, 2, 3, 4];
  const train = (columns, options?) =>
    fitSync({ x, ...columns }, { targets: ['a', 'b'], algorithm: 'cart', ...options });

  test.each([
    [
      [false, false, true, true],
      [true, true, true, true],
    ],
    [
      ['no', 'yes', 'no', 'yes'],
      ['no', 'no', 'no', 'no'],
    ],
    [
      [1, 1, 1, 1],
      [0, 1, 1, 0],
    ],
    [
      [0, 3, 5, 1],
      [2, 2, 7, 7],
    ],
    [
      [0.5, 1.5, 2.5, 3],
      [4, 4, 4, 4],
    ],
  ])('%j and %j come back as they went in', (a, b) => {
    const model = train({ a, b });
    expect(model.predict({ x })).toEqual(x.map((_, row) => [a[row], b[row]]));
    expect([model.targets, model.features]).toEqual([['a', 'b'], ['x']]);
    expect(findLeaf(model.trees[0], { x: 1 }).value).toHaveLength(2);
  });

  test('rows that lack any target are dropped on request', () => {
    const model = train({ a: [0.5, null, 2, 3], b: [1.5, 2, null, 4] }, { dropMissingTarget: true });
    expect(model.predict({ x: [1, 4] })).toEqual([
      [0.5, 1.5],
      [3, 4],
    ]);
    expect(model.notes).toEqual(['Dropped 2 of 4 rows for lacking a target.']);
  });

  const [amounts, flags] = [
    [0.5, 1.5, 2.5, 3],
    [0, 1, 0, 1],
  ];
  const numbers = { a: amounts, b: amounts };
  test.each([
    [{ a: amounts, b: ['p', 'q', 'p', 'q'] }, {}, 'Column "a" holds numbers, but column "b" holds "p" and "q"'],
    [{ a: amounts, b: flags }, {}, "set `task` to 'regression'"],
    [{ a: flags, b: flags.map(Boolean) }, {}, 'holds 0 and 1, but column "b" holds false and true'],
    [{ a: flags, b: ['p', 'q', 'r', 'q'] }, {}, 'Column "b" holds 3 classes'],
    [{ a: flags, b: [0, 1, 2, 3] }, { task: 'classification' }, 'Column "b" holds 4 classes'],
    [{ a: [0, 0, 0, 0], b: [0, 0, 0, 0] }, {}, 'Every target is 0 in every row'],
    [{ a: amounts, b: [1.5, 2, null, 4] }, {}, 'Column "b" has no value in 1 of 4 rows, first in row 2'],
    [{ a: flags, b: [null, null, null, null] }, {}, 'Column "b" has no values'],
    [{ a: [0.5, 1.5, null, null], b: [null, null, 0.5, 1.5] }, { dropMissingTarget: true }, 'No row has all'],
    [{ a: amounts, b: [1.5, 2, Infinity, 4] }, {}, 'Column "b" has Infinity in row 2'],
    [{ a: amounts }, {}, 'no column "b", which `targets` names'],
    [numbers, { target: 'a' }, '`targets` takes the place of `target`'],
    [numbers, { targets: [] }, '`targets` is empty'],
    [numbers, { targets: ['a', 'a'] }, '"a" twice'],
    [numbers, { features: ['x', 'b'] }, 'The target "b" cannot also be a feature'],
    [numbers, { targets: undefined, target: ['a', 'b'] }, 'name them in `targets`'],
    [numbers, { targets: undefined, target: 'a,b' }, 'name them in `targets`'],
    [numbers, { targets: undefined, target: x.map(() => [1, 2]) }, 'name them in `targets`'],
    [numbers, { algorithm: 'auto' }, "`algorithm: 'auto'` cannot learn several `targets`"],
    [numbers, { algorithm: 'c4.5' }, 'cannot learn several'],
    [numbers, { algorithm: 'isolation-forest' }, 'cannot learn several'],
    [numbers, { criterion: 'poisson' }, 'is not for several'],
    [numbers, { event: 'x' }, '`event` is for one `target`'],
    [numbers, { monotonic: { x: 1 } }, '`monotonic` needs'],
    [{ a: flags, b: flags }, { classWeight: 'balanced' }, '`classWeight` is for one `target`'],
    [{ a: amounts, b: [1.5, -2, 3, 4] }, { algorithm: 'gradient-boosting', loss: 'poisson' }, 'in the target "b"'],
  ])('%j with %j is refused', (columns, options, message) => {
    expect(() => train(columns, options)).toThrow(
      expect.objectContaining({ name: 'TreefitError', message: expect.stringContaining(message) }),
    );
  });

  test('targets may be members of a nested object', () => {
    const records = x.map((cell) => ({ x: cell, order: { cost: cell + 0.5, days: cell * 2.5 } }));
    const model = fitSync(records, { targets: ['order.cost', 'order.days'], algorithm: 'cart' });
    expect(evaluate(model, records).r2).toBe(1);
  });

  test('a tree says when one target drowns another', () => {
    const columns = { a: amounts, b: amounts.map((amount) => amount * 100.5) };
    expect(train(columns).notes).toEqual([expect.stringContaining('"b" varies over 30 times as much as "a"')]);
    expect(train(columns, { algorithm: 'gradient-boosting' }).notes).toEqual([]);
  });

  describe.each(['cart', 'random-forest', 'gradient-boosting'])('under %s', (algorithm) => {
    test.each([
      ['ja', 'nein', 'ja'],
      ['nein', 'ja', 'ja'],
      ['fraud', 'honest', 'fraud'],
      ['no', 'yes', 'yes'],
      ['spam', 'ham', 'spam'],
      [1, 2, 1],
    ])('with %s rarer than %s, all is of %s, as for one target', (rare, common, positive) => {
      const spell = (isRare) => range(120).map((row) => (isRare(row) ? rare : common));
      // Rows with the same `x` and different labels make ties.
      const data = {
        x: range(120).map((row) => row >> 1),
        a: spell((row) => row < 20 || row % 14 === 0),
        b: spell((row) => row > 90),
      };
      const options = { algorithm, ...(algorithm !== 'cart' && { nEstimators: 8 }) };
      const model = load(fitSync(data, { ...options, targets: ['a', 'b'] }).toBytes());
      expect([model.positive, model.classes[1], model.notes]).toEqual([positive, positive, []]);
      expect(fitSync(data, { ...options, target: 'a', ignore: ['b'] }).positive).toBe(positive);

      const flags = {
        x: data.x,
        ...mapColumns({ a: data.a, b: data.b }, (cells) => cells.map((cell) => cell === positive)),
      };
      const probabilities = model.predictProba(data);
      expect(probabilities).toEqual(fitSync(flags, { ...options, targets: ['a', 'b'] }).predictProba(data));

      const one = load(selectTarget(model, 'a').toBytes());
      expect([one.classes, one.positive]).toEqual([[rare, common].sort(), positive]);
      expect(one.predict(data)).toEqual(model.predict(data).map(([label]) => label));
      for (const [row, both] of one.predictProba(data).entries())
        expect(both[one.classes.indexOf(positive)]).toBeCloseTo(probabilities[row][0], 12);
      const { f1, precision, recall } = evaluate(one, data);
      expect(evaluate(model, data).perTarget[0]).toMatchObject({ f1, precision, recall });
      if (algorithm === 'cart') return;
      const longer = { ...options, targets: ['a', 'b'], nEstimators: 10 };
      expect(fitSync(data, { ...longer, warmStart: model }).predict(data)).toEqual(fitSync(data, longer).predict(data));
    });
  });

  test('the queue is refused before it is opened', async () => {
    const executor = { open: () => expect.unreachable() };
    await expect(fit({ x, ...numbers }, { targets: ['a', 'b'], executor })).rejects.toThrow(
      'The queue cannot train on several `targets`',
    );
  });

  test('`splitGains` says that it is of one target', () => {
    expect(() => splitGains({ x, ...numbers }, { targets: ['a', 'b'] })).toThrow(
      'one `target`, so it takes no `targets`',
    );
    expect(() => splitGains({ x, flags }, { target: 'x', event: 'flags' })).toThrow('so it takes no `event`');
  });

  test('a warm start keeps its targets', () => {
    const warmStart = train(numbers, { algorithm: 'random-forest', nEstimators: 2 });
    for (const others of [{ targets: ['b', 'a'] }, { target: 'a' }])
      expect(() => fitSync({ x, ...numbers }, { ...others, warmStart, nEstimators: 3 })).toThrow('"a", "b"');
  });
});

describeWithShared('forests on real tables', () => {
  // The mean out-of-bag scores of scikit-learn 1.9.1 over three seeds.
  test.each([
    ['water-quality', 'taxon_', 0.1719],
    ['yeast', 'Class', 0.1596],
  ])("score as scikit-learn's on %s", async (file, prefix, score) => {
    const table = await readTable(sharedPath(`suite/tasks/${file}.csv.gz`));
    const model = await fit(table, { targets: table.names.filter((name) => name.startsWith(prefix)) });
    expect(Math.abs(model.oob.score - score)).toBeLessThan(0.01);
  });
});
