import { fitSync, LIMITS, toDot, toMermaid, toRules, toSvg, toText } from 'treefit';
import { describe, expect, test } from 'vitest';
import { treefitError } from '../oracles/assertions';
import { range } from '../oracles/impurity';
import { listNodes } from '../oracles/router';
import { fitMixed, fitTree, fitWithEmptyLeaf } from './sample-models';
import { readSvg, tagged, textsOf } from './xml';

const FORMS = [toText, toRules, toDot, toMermaid, toSvg];

// Each reader gives the lines of text that its program would draw.
const READERS = [
  [toSvg, textsOf],
  [
    toDot,
    (dot) =>
      [...dot.matchAll(/label="((?:[^"\\\n]|\\["\\n])*)"(?:\];|, fillcolor="#)/g)].flatMap(([, label]) =>
        JSON.parse(`"${label}"`)
          .replace(/&(amp;)?/g, (_, entity) => (entity ? '&' : '?'))
          .split('\n'),
      ),
  ],
  [
    toMermaid,
    (chart) =>
      [...chart.matchAll(/"((?:[\p{L}\p{N} ,=≤≥….:_-]|#\d+;|<br>)*)"(?:[\])]$|\| n\d+$)/gmu)].flatMap(([, label]) =>
        label
          .split('<br>')
          .map((line) => line.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code)).replaceAll('\u2060', '')),
      ),
  ],
];

describe('text', () => {
  test('has a line for each branch, with weights and the way of missing values', () => {
    const model = fitTree({ x: [1, 2, 2, 2, 2, 2], hue: [...'rrrggg'], y: [...'abbccb'] }, 'y', {
      sampleWeight: [3, 1, 1, 1, 1, 0.5],
    });
    expect(toText(model).split('\n')).toEqual([
      'x <= 1.5: a (3)',
      'x > 1.5 or missing',
      '|   hue = r: b (2)',
      '|   hue = g or missing: c (2.5/0.5)',
      '',
    ]);
    expect(toText(model, { maxDepth: 1, nodeIds: true, showMissing: false })).toBe(
      'x <= 1.5: a (3) #1\nx > 1.5: b (4.5/2) [subtree] #2\n',
    );
  });

  test('shows the empty leaves of C4.5, and says that values are shared', () => {
    expect(toText(fitWithEmptyLeaf(), { nodeIds: true }).split('\n')).toEqual([
      'size <= 1 #1',
      '|   colour = blue: a (6) #3',
      '|   colour = green: b (4) #4',
      '|   colour = red: a (0)',
      'size > 1: c (12) #2',
      '',
      expect.stringContaining('shared among the branches'),
      '',
    ]);
  });

  test('shows a test of being missing, and a lone root', () => {
    expect(toText(fitTree({ x: [5, 5, null, null] }, [...'aabb']))).toBe(
      'x is not missing: a (2)\nx is missing: b (2)\n',
    );
    expect(toText(fitTree({ x: [1, 2] }, [...'kk']))).toBe('k (2)\n');
  });

  test.each([
    [2.4499999999999997, 'x < 2.45', 'x < 2.45'],
    [0.15000000000000002, 'x <= 0.15', 'x <= 0.15000000000000002'],
    [2.3742763996124268, 'x <= 2.37427…', 'x <= 2.3742763996124268'],
    [47.6062095, 'x <= 47.6062095', 'x <= 47.6062095'],
    [1700000000000001, 'x <= 1700000000000001', 'x <= 1700000000000001'],
  ])('writes the threshold %d briefly, or exactly on request', (threshold, brief, exact) => {
    // Between neighbouring floats the cut is the lower one.
    const [bits] = new BigInt64Array(Float64Array.of(threshold).buffer);
    const model = fitTree({ x: new Float64Array(BigInt64Array.of(bits, bits + 1n).buffer) }, ['a', 'b']);
    expect(model.trees[0].root.threshold).toBe(threshold);
    expect(toText(model).split(':')[0]).toBe(brief);
    expect(toText(model, { exact: true }).split(':')[0]).toBe(exact);
  });

  test.each([[[1e9 + 0.25, 1e9 + 0.5]], [[1.5e-12, 2.5e-12]], [[1e99, -1e99]]])('tells apart the leaves %j', (y) => {
    const lines = toText(fitTree({ x: [1, 2] }, y, { task: 'regression' }));
    expect(Array.from(lines.matchAll(/: (\S+)/g), ([, value]) => Number(value))).toEqual(y);
  });
});

describe.each(READERS)('%o', (form, read) => {
  test.each(['pipe 3" <max>', 'R&D &amp; #35;', 'a\\nb\\N\\', '`**b**` _i_ $$x$$', 'end', '是否周末', '%%|]) -->'])(
    'keeps %s as text',
    (name) => {
      const cells = [name, name, 'zz', 'zz', 'zz'];
      const lines = read(form(fitTree({ [name]: cells }, cells))).map((line) => line.trim());
      expect(lines.filter((line) => line === name).length).toBe(3);
    },
  );

  test('spells out what cannot be printed', () => {
    const model = fitTree({ 'a\n\0\x85': [1, 2] }, ['\ud800', '\u202e']);
    expect(read(form(model))).toEqual(expect.arrayContaining(['"a\\n\\u0000\\u0085"', '"\\ud800"', '"\\u202e"']));
  });

  test('sums the classes of every split as its view does', () => {
    const { model } = fitMixed({ algorithm: 'cart' }, 0);
    const mixed = listNodes(model.trees[0]).filter(({ children }) => children.length > 0);
    const expected = mixed.flatMap(({ value, weight }) =>
      value.flatMap((share, label) => (share > 0 ? `class ${label}: ${Number((share * weight).toFixed(2))}` : [])),
    );
    expect(read(form(model)).filter((line) => /^class \d:/.test(line))).toEqual(expected);
  });

  test('shortens a long list of categories unless it is to be exact', () => {
    const codes = range(120).map((row) => row % 30);
    const model = fitTree(
      { x: codes.map((code) => `v${code}`) },
      codes.map((code) => code < 12),
    );
    const count = (options) => read(form(model, options)).join(' ').match(/v\d+/g).length;
    expect([count({}), count({ exact: true })]).toEqual([16, 24]);
  });
});

test('Mermaid is shown none of the words that it obeys inside quotes', () => {
  const model = fitTree({ 'direction TB': [1, 2] }, ['$$x$$', 'fa:fa-car']);
  const decoded = toMermaid(model).replace(/#(36|58);/g, (_, code) => String.fromCharCode(code));
  expect(decoded).not.toMatch(/direction\s|\$\$|fa:fa/);
});

test.each([
  ['cart', 'gini'],
  ['extra-trees', 'poisson'],
  ['id3', 'entropy'],
  ['c4.5', 'entropy'],
])('the boxes of %s stay apart and on the sheet', (algorithm, criterion) => {
  const { model } = fitMixed({ algorithm, criterion }, 1);
  const [sheet, ...boxes] = tagged(toSvg(model), 'rect');
  expect(boxes.length).toBe(listNodes(model.trees[0]).length);
  expect(
    boxes.filter(({ x, y, width, height }) => x < 0 || x + width > sheet.width || y + height > sheet.height),
  ).toEqual([]);
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  expect(boxes.filter((box, index) => boxes.slice(0, index).some((other) => overlap(box, other)))).toEqual([]);
});

test('a box is wide enough for wide letters, and a long name is wrapped whole', () => {
  const name = '是否周末'.repeat(10);
  const elements = readSvg(toSvg(fitTree({ [name]: [1, 2] }, ['a', 'b'])));
  const lines = elements
    .filter(({ tag, text }) => tag === 'text' && /^[是否周末]+$/.test(text))
    .map(({ text }) => text);
  expect(lines.join('')).toBe(name);
  expect(lines.length).toBeGreaterThan(1);
  expect(elements.filter(({ tag }) => tag === 'rect')[1].width).toBeGreaterThan(lines[0].length * 12);
});

describe.each(FORMS)('%o', (form) => {
  const x = range(40);
  const forest = fitSync({ x }, { target: x.map((row) => row % 3 === 0), nEstimators: 3 });

  test('shows the chosen tree, to the chosen depth', () => {
    const { root } = forest.trees[2];
    const shown = form(forest, { tree: 2, maxDepth: 1 });
    expect(shown).toMatch(new RegExp(`[=≤] ${root.threshold}\\b`));
    expect(shown).toContain('Tree 2, one of the 3');
    expect(shown.length).toBeLessThan(form(forest, { tree: 2 }).length / 2);
  });

  test('refuses what is not a model, a tree or an option', () => {
    expect(() => form({})).toThrow(`\`${form.name}\` takes a fitted`);
    expect(() => form(forest, { tree: 3 })).toThrow('trees 0 to 2');
    expect(() => form(forest, { maxDepth: -1 })).toThrow(expect.objectContaining(treefitError('INVALID_OPTION')));
  });
});

test('a chain 20,000 deep comes out whole, in a size that grows as its nodes do', () => {
  const x = range(20_000);
  const model = fitTree(
    { x },
    x.map((row) => row % 2),
  );
  expect(model.trees[0].depth).toBe(19_999);
  for (const form of FORMS) {
    const shown = form(model);
    expect(shown).toContain(' 19998.5');
    expect(shown.length).toBeLessThan(40_000 * 700);
  }
});

test('too much output is refused, with advice', () => {
  const refusal = expect.objectContaining({
    ...treefitError('LIMIT_EXCEEDED'),
    message: expect.stringContaining('`maxDepth`'),
  });
  const x = range(200);
  const wordy = fitTree(
    { ['x'.repeat(LIMITS.shownCharacters / 100)]: x },
    x.map((row) => row % 2),
  );
  for (const form of [toText, toRules]) expect(() => form(wordy)).toThrow(refusal);

  const rows = Float64Array.from(range(LIMITS.shownNodes / 2 + 1));
  const large = fitTree({ rows }, rows, { task: 'regression' });
  expect(() => toSvg(large)).toThrow(refusal);
  expect(tagged(toSvg(large, { maxDepth: 2 }), 'rect').length).toBe(1 + 7);
});
