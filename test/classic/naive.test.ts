import { fitSync, load, splitGains } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose, assertSameBytes } from '../oracles/assertions';
import { naiveClassic } from '../oracles/classic';
import { range } from '../oracles/impurity';
import { createPicker, mixProblem, pickOptions } from '../oracles/mixes';
import { continuous, makeProblem, text, toRecords, whole, withMissing } from '../oracles/problems';
import { listNodes } from '../oracles/router';
import { assertSameTree, assertTotals, blend } from '../oracles/views';

const STOPS = { maxDepth: [1, 3], minSamplesLeaf: [1, 3, 6], minSamplesSplit: [5, 12] };
const CHOICES = {
  id3: { ...STOPS, criterion: ['gini', 'error', 'gain-ratio'], minImpurityDecrease: [0.013, 0.11] },
  'c4.5': { ...STOPS, maxDepth: [4], confidenceFactor: [0.01, 0.1, 0.5, 0.7] },
};

const dataOptions = ({ targets, weights, columns }) => ({
  target: targets,
  sampleWeight: weights,
  features: Object.keys(columns),
});

function compare(problem, options, counts) {
  const model = fitSync(problem.columns, { ...dataOptions(problem), ...options });
  const { root } = naiveClassic(problem, options, counts);
  assertSameTree(model.trees[0].root, root);
  return { model, root };
}

/** Cells of different rows side by side, with some missing and some unknown. */
function mixRecords({ columns }, pick) {
  const pickCell = (cells) =>
    pick([pick(cells), pick(cells), pick(cells), null, typeof cells[0] === 'string' ? 'new' : null]);
  return range(20).map(() =>
    Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, pickCell(cells)])),
  );
}

test.each([
  ['id3', {}],
  ['c4.5', {}],
  ['c4.5', { pruning: false, confidenceFactor: undefined }],
])('%s %o grows and predicts as the naive one does', (algorithm, fixed) => {
  const counts = { raised: 0, collapsed: 0 };
  for (const seed of range(50)) {
    const pick = createPicker(seed);
    const problem = mixProblem(pick, { rows: pick([8, 30, 70]), target: pick(['signal', 'signal', 'noise']) });
    const { model, root } = compare(problem, { algorithm, ...pickOptions(pick, CHOICES[algorithm]), ...fixed }, counts);
    assertTotals(model.trees[0]);
    const records = mixRecords(problem, pick);
    const expected = records.map((record) => blend(root, record));
    const copy = load(seed % 2 ? model.toBytes() : JSON.stringify(model));
    assertSameBytes(copy, model);
    assertClose(copy.predictProba(records), expected, `seed ${seed}`);
    const { probabilities } = model.predictOne(records[0]);
    assertClose(Object.values(probabilities), expected[0], `seed ${seed}`);
  }
  if (algorithm === 'c4.5') expect(counts.collapsed).toBeGreaterThan(5);
});

test('C4.5 raises subtrees as the naive one does', () => {
  const counts = { raised: 0, collapsed: 0 };
  const kinds = [withMissing(text(3), 0.1), whole(5), withMissing(whole(6), 0.1), whole(2), whole(3), text(4)];
  // Where no row is shared, a subtree that raising adds no row to is not visited again.
  const known = [text(3), whole(9), text(2), whole(5), whole(4), whole(3)];
  for (const seed of range(8)) {
    compare(
      makeProblem({ rows: 200, kinds: seed % 2 ? kinds : known, classes: 3, seed }),
      { algorithm: 'c4.5' },
      counts,
    );
  }
  expect(counts.raised).toBeGreaterThan(4);
});

// Few codes in a node are swept as buckets, and many as sorted rows.
test.each([
  ['few values', whole(8), 1500, 2],
  ['many values and classes', continuous, 150, 20],
])('both algorithms find the best cut among %s', (_, kind, rows, classes) => {
  const problem = makeProblem({ rows, kinds: [kind, withMissing(kind, 0.2)], classes, weights: 'fractional' });
  for (const algorithm of ['id3', 'c4.5']) {
    expect(compare(problem, { algorithm, maxDepth: 3 }).model.trees[0].depth).toBe(3);
  }
});

test('a tree that outgrows its first workspace is grown again in a larger one', () => {
  const kinds = range(4).map(() => withMissing(text(9), 0.6));
  const problem = makeProblem({ rows: 300, kinds, classes: 12, target: 'noise' });
  const heavy = { ...problem, weights: problem.weights.map(() => 1000) };
  const { model } = compare(heavy, { algorithm: 'c4.5', pruning: false });
  expect(model.toJSON().trees[0].weights.length).toBeGreaterThan(2 * 300 + 4096);
});

test('one very light row does not make an ID3 tree swell', () => {
  const { columns, targets } = makeProblem({ rows: 300, kinds: range(10).map(() => withMissing(text(4), 0.3)) });
  const sampleWeight = targets.map((_, row) => (row === 0 ? 1e-9 : 1));
  expect(fitSync(columns, { target: targets, sampleWeight, algorithm: 'id3' }).trees[0].leafCount).toBeLessThan(900);
});

test('splitGains gives the gains of the naive splits', () => {
  for (const seed of range(25)) {
    const problem = mixProblem(createPicker(seed), { rows: 40 });
    const { impurity, features } = splitGains(problem.columns, dataOptions(problem));
    for (const criterion of ['gini', 'error', 'entropy']) {
      const { root, propose } = naiveClassic(problem, { algorithm: 'id3', criterion, maxDepth: 0 });
      assertClose(impurity[criterion], root.impurity, criterion);
      for (const found of features) {
        const { gain = 0, splitInfo = 0, threshold = null } = propose(found.feature) ?? {};
        assertClose(found.gain[criterion], gain, `seed ${seed} ${found.feature} ${criterion}`);
        if (criterion !== 'entropy') continue;
        assertClose([found.splitInfo, found.gainRatio], [splitInfo, gain && gain / splitInfo], found.feature);
        expect(found.threshold).toBe(threshold);
      }
    }
  }
});

test('whole weights act in C4.5 as repeated rows', () => {
  const problem = makeProblem({ rows: 200, kinds: [text(4), withMissing(text(3), 0.2), text(5)], weights: 'whole' });
  const repeated = (items) => items.flatMap((item, row) => range(problem.weights[row]).map(() => item));
  const weighted = fitSync(problem.columns, { ...dataOptions(problem), algorithm: 'c4.5' });
  const records = toRecords(problem.columns);
  const plain = fitSync(repeated(records), { target: repeated(problem.targets), algorithm: 'c4.5' });
  expect(plain.trees[0].leafCount).toBeGreaterThan(10);
  assertClose(weighted.predictProba(records), plain.predictProba(records), 'probabilities');
});

test.each([2 ** -300, 2 ** 300])('weights of scale %d give ID3 the same tree', (scale) => {
  const problem = makeProblem({ rows: 200, kinds: [text(4), withMissing(continuous, 0.2)], weights: 'fractional' });
  const outline = (sampleWeight) =>
    listNodes(fitSync(problem.columns, { target: problem.targets, sampleWeight, algorithm: 'id3' }).trees[0]).map(
      ({ feature, threshold }) => [feature, threshold],
    );
  expect(outline(problem.weights.map((weight) => weight * scale))).toEqual(outline(problem.weights));
});
