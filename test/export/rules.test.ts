import { toRules } from 'treefit';
import { expect, test } from 'vitest';
import { range } from '../oracles/impurity';
import { isMissing, listNodes } from '../oracles/router';
import { fitMixed, fitTree, fitWithEmptyLeaf } from './sample-models';

const COMPARISONS = { '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b };
const unquote = (word) => (word.startsWith('"') ? JSON.parse(word) : word);

/** Reads one condition, knowing nothing of the model. */
function readCondition(words) {
  const orMissing = words[0] === '(';
  const tokens = orMissing ? words.slice(1, -3) : words;
  const lower = /^-?\d/.test(tokens[0]) ? tokens.splice(0, 2) : null;
  const [name, operator, ...rest] = tokens;
  const listed = rest.slice(Number(operator === 'not')).flatMap((word) => (/^[{},]$/.test(word) ? [] : unquote(word)));
  const holds = (value) => {
    if (operator === 'is') return isMissing(value) === (rest[0] === 'missing');
    if (isMissing(value)) return orMissing;
    if (operator === '=' || operator === 'in') return listed.includes(value);
    if (operator === '!=' || operator === 'not') return !listed.includes(value);
    return COMPARISONS[operator](value, Number(rest[0])) && (!lower || COMPARISONS[lower[1]](Number(lower[0]), value));
  };
  return { feature: unquote(name), holds };
}

function readRules(model) {
  const lines = toRules(model).split('\n\n')[0].trim().split('\n');
  return lines.map((line) => {
    const words = line.match(/"(?:[^"\\]|\\.)*"|[(){},]|[^\s(){},]+/g);
    const groups = [[]];
    for (const word of words.slice(1, words.indexOf('THEN')))
      word === 'AND' ? groups.push([]) : groups.at(-1).push(word);
    return { conditions: groups.map(readCondition), answer: unquote(words[words.indexOf('THEN') + 3]) };
  });
}

function expectRulesToPredict(model, records) {
  const rules = readRules(model);
  const meets =
    (record) =>
    ({ conditions }) =>
      conditions.every(({ feature, holds }) => holds(record[feature]));
  const answers = records.map((record) => rules.filter(meets(record)).map(({ answer }) => answer));
  expect(answers).toEqual(Array.from(model.predict(records), (prediction) => [String(prediction)]));
  expect(rules.length).toBe(model.trees[0].leafCount);
  const repeats = ({ conditions }) => new Set(conditions.map(({ feature }) => feature)).size < conditions.length;
  expect(rules.filter(repeats)).toEqual([]);
}

/** Records that lie on each threshold, on the decimal nearest to it, and on the floats beside it. */
function onThresholds(model, records) {
  const splits = listNodes(model.trees[0]).filter(({ threshold }) => Number.isFinite(threshold));
  return splits.flatMap(({ feature, threshold }, split) => {
    const beside = [-1n, 0n, 1n].map((step) => {
      const bits = new BigInt64Array(Float64Array.of(threshold).buffer);
      return new Float64Array(bits.map((word) => word + step).buffer)[0];
    });
    const values = [...beside, Number(threshold.toPrecision(10))];
    return values.flatMap((value) =>
      range(6).map((row) => ({ ...records[(7 * split + row) % records.length], [feature]: value })),
    );
  });
}

test.each([
  ['cart', 'gini'],
  ['cart', 'squared-error'],
  ['random-forest', 'entropy'],
  ['extra-trees', 'absolute-error'],
])('exactly one rule of %s by %s fits each record, and gives its prediction', (algorithm, criterion) => {
  for (const seed of range(3)) {
    const { model, records } = fitMixed({ algorithm, criterion }, seed);
    expectRulesToPredict(model, [...records, ...onThresholds(model, records)]);
  }
});

test('the rules of C4.5 predict every record that needs no sharing', () => {
  for (const seed of range(3)) {
    const { model, records } = fitMixed({ algorithm: 'c4.5' }, seed);
    const isComplete = (record) => !Object.values(record).some(isMissing) && record.x1 < 'v7';
    expectRulesToPredict(model, [...records, ...onThresholds(model, records)].filter(isComplete));
  }
  expectRulesToPredict(fitWithEmptyLeaf(), [{ size: 1, colour: 'red' }]);
});

test.each([
  [[1, 1 + 2 ** -52, 1 + 2 ** -51, 1 + 3 * 2 ** -52]],
  [[1700000000000000, 1700000000000001, 1700000000000002, 1700000000000003]],
  [[-3e-300, 1e-9, 3e-9, 1.2e308]],
  [[0.1, 0.2, 0.3, 0.1 + 0.2]],
])('rules tell apart %j', (x) => {
  const model = fitTree({ x }, ['a', 'b', 'c', 'd']);
  const records = x.map((value) => ({ x: value }));
  expectRulesToPredict(model, [...records, ...onThresholds(model, records)]);
});

test('names that look like syntax are quoted', () => {
  const names = ['AND', 'missing', 'a, b}', 'x" THEN y', 'new\nline', '5', '<=50K', '__proto__', '天气', 'or missing)'];
  const rows = names.flatMap((name) => [name, name, name]);
  for (const feature of names) {
    const records = rows.map((name) => ({ [feature]: name }));
    expectRulesToPredict(fitTree(records, rows), records);
  }
});

test('tests of one feature merge into a range, with ids on request', () => {
  const model = fitTree({ x: [1, 2, 2, 2, 3, 3], y: [...'abbbcc'] }, 'y');
  expect(toRules(model, { nodeIds: true })).toBe(
    'IF x <= 1.5 THEN y = a (1) #3\nIF (1.5 < x <= 2.5 or missing) THEN y = b (3) #4\nIF x > 2.5 THEN y = c (2) #2\n',
  );
  expect(toRules(model, { maxDepth: 0 })).toBe('ALWAYS y = b (6/3) [subtree]\n');
});
