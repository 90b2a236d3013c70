import { decisionPath, fitSync } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { range, sum } from '../oracles/impurity';
import { findLeaf, listNodes } from '../oracles/router';
import { fitMixed, fitTree, fitWithEmptyLeaf } from './sample-models';

const textsOf = (model, record) => decisionPath(model, record).map(({ text }) => text);

const HOLDS = {
  '<=': ({ value, threshold }) => value <= threshold,
  '>': ({ value, threshold }) => value > threshold,
  in: ({ value, categories }) => categories.includes(value),
  'not in': ({ value, categories }) => !categories.includes(value),
  'is missing': () => false,
  'is not missing': () => true,
};

test('the steps are true of the record, and lead from the root to its leaf', () => {
  const { model, records } = fitMixed({ algorithm: 'cart' }, 2);
  for (const record of records) {
    const steps = decisionPath(model, record);
    expect([...steps.map(({ node }) => node), findLeaf(model.trees[0], record).id]).toEqual([
      0,
      ...steps.map(({ child }) => child),
    ]);
    const known = steps.filter(({ value }) => value !== null);
    expect(known.filter((step) => step.value !== record[step.feature] || !HOLDS[step.operator](step))).toEqual([]);
  }
});

test.each(['id3', 'c4.5'])('the shares of the leaves of %s blend into the prediction', (algorithm) => {
  const { model, records } = fitMixed({ algorithm }, 2);
  const nodes = new Map(listNodes(model.trees[0]).map((node) => [node.id, node]));
  const probabilities = model.predictProba(records);
  for (const [row, record] of records.entries()) {
    const ends = decisionPath(model, record).filter(({ child }) => nodes.get(child).feature === null);
    const blend = range(3).map((label) =>
      sum(ends, ({ node, child, share }) => share * nodes.get(child ?? node).value[label]),
    );
    assertClose(blend, probabilities[row], `row ${row}`);
  }
});

test('a step holds its test, and says it in words', () => {
  const model = fitTree({ x: [0.1, 0.2, 0.2, 0.2, 0.2, 0.2], hue: [...'rrrggg'] }, [...'abbccc'], {
    sampleWeight: [9, 1, 1, 1, 1, 1],
  });
  expect(decisionPath(model, { x: '0.1', hue: 'r' })).toEqual([
    {
      node: 0,
      child: 1,
      depth: 0,
      feature: 'x',
      value: 0.1,
      operator: '<=',
      threshold: 0.15000000000000002,
      categories: null,
      share: 1,
      text: 'x <= 0.15 (it is 0.1)',
    },
  ]);
  expect(textsOf(model, { x: 0.1 + 0.05, hue: 'r' })).toEqual(['x <= 0.15000000000000002 (it is 0.15000000000000002)']);
  expect(textsOf(model, { x: null, hue: 'pink' })).toEqual([
    'x is missing, so it follows x > 0.15',
    'hue is missing or unseen, so it follows hue != r',
  ]);
  expect(() => decisionPath(model, { x: 1 })).toThrow('"hue"');
});

test('a shared record is followed down one branch after another, to an empty leaf too', () => {
  const steps = decisionPath(fitWithEmptyLeaf(), { size: null, colour: 'red' });
  expect(steps.map(({ child, depth, share, text }) => [child, depth, share, text])).toEqual([
    [1, 0, 10 / 22, 'size is missing, so 45.5% of the record follows size <= 1'],
    [null, 1, 10 / 22, 'colour = red'],
    [2, 0, 12 / 22, 'size is missing, so 54.5% of the record follows size > 1'],
  ]);
  expect(textsOf(fitWithEmptyLeaf('id3'), { size: 1, colour: 'red' })[1]).toBe(
    'colour has no branch for red, so 60% of the record follows colour = blue',
  );
});

test('any tree of a forest can be followed', () => {
  const x = range(50);
  const forest = fitSync({ x }, { target: x.map((row) => row % 3 === 0), nEstimators: 3 });
  expect(decisionPath(forest, [17], { tree: 2 }).at(-1).child).toBe(findLeaf(forest.trees[2], { x: 17 }).id);
  expect(() => decisionPath(forest, [17], { tree: 3 })).toThrow('trees 0 to 2');
});
