import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fitSync, parseCsv, splitGains } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { listNodes } from '../oracles/router';
import { describeWithShared, readReference, sharedPath } from '../shared-files';

const readCsv = (path) => parseCsv(readFileSync(path, 'utf8'));
const readExample = (file) => readCsv(new URL(`../../examples/data/${file}`, import.meta.url));

test('play-tennis has the figures of the textbooks', () => {
  const table = readExample('play-tennis.csv');
  const { impurity, features } = splitGains(table, { target: 'PlayTennis' });
  expect(impurity.entropy.toFixed(3)).toBe('0.940');
  expect(
    features.map(({ feature, gain, gainRatio }) => [feature, gain.entropy.toFixed(3), gainRatio.toFixed(3)]),
  ).toEqual([
    ['Outlook', '0.247', '0.156'],
    ['Temperature', '0.029', '0.019'],
    ['Humidity', '0.152', '0.152'],
    ['Wind', '0.048', '0.049'],
  ]);
  for (const algorithm of ['id3', 'c4.5']) {
    const model = fitSync(table, { target: 'PlayTennis', algorithm });
    const { root } = model.trees[0];
    expect([root.feature, root.categories]).toEqual(['Outlook', ['Overcast', 'Rain', 'Sunny']]);
    expect(root.children.map(({ feature }) => feature)).toEqual([null, 'Wind', 'Humidity']);
    expect(model.predict(table)).toEqual(table.column('PlayTennis'));
  }
});

test('the textbook example runs', () => {
  const cwd = new URL('../../', import.meta.url);
  const output = execFileSync(process.execPath, ['--import', 'tsx', 'examples/textbook.ts'], { cwd, encoding: 'utf8' });
  expect(output).toMatch(/0\.940.*Outlook.*0\.247.*是否周末.*Travel cost/s);
});

describeWithShared('the textbook tables', () => {
  test.each(readReference('textbook.json').tables.map((entry) => [entry.name, entry]))('%s', (_, entry) => {
    const { file, target, attributes, idColumn } = entry;
    const table = readExample(file);
    const figures = { ...attributes, ...(idColumn && { [idColumn.name]: idColumn }) };
    const gains = splitGains(table, { target, categorical: Object.keys(figures) });
    expect(gains.features.map(({ feature }) => feature).sort()).toEqual(Object.keys(figures).sort());
    const flatten = ({ entropy, gini, error }) => [entropy, gini, error];
    const row = ({ gain, splitInfo, gainRatio }) => [...flatten(gain), splitInfo, gainRatio];
    assertClose(flatten(gains.impurity), flatten(entry.impurity), 'impurity', 1e-12);
    for (const found of gains.features) assertClose(row(found), row(figures[found.feature]), found.feature, 1e-12);

    const features = Object.keys(attributes);
    const model = fitSync(table, { target, algorithm: 'id3', features, categorical: features });
    function check(node, { samples, counts, attribute = null, branches = {} }) {
      expect([node.feature, node.samples, node.categories ?? []]).toEqual([
        attribute,
        samples,
        Object.keys(branches).sort(),
      ]);
      assertClose(
        node.value,
        model.classes.map((label) => (counts[label] ?? 0) / samples),
        'shares',
        1e-12,
      );
      for (const [branch, child] of node.children.entries()) check(child, branches[node.categories[branch]]);
    }
    check(model.trees[0].root, entry.id3);
  });
});

/** From the tests on the way to each of Weka's leaves, to its label, weight and errors. */
function parseWekaLeaves(text) {
  const path = [];
  const leaves = new Map();
  for (const line of text.split('\n')) {
    const [, bars, condition, label, weight, errors = 0] =
      /^((?:\| +)*)(.*?)(?:: (.*?)(?: \(([\d.]+)(?:\/([\d.]+))?\))?)?$/.exec(line);
    path.splice(bars.split('|').length - 1, Infinity, condition);
    if (label !== undefined && label !== 'null') leaves.set(path.join(' & '), { label, weight, errors });
  }
  return leaves;
}

function listLeaves(node, path = []) {
  const conditions = node.categories?.map((value) => `= ${value}`) ?? [`<= ${node.threshold}`, `> ${node.threshold}`];
  if (node.children.length === 0) return [[path.join(' & '), node]];
  return node.children.flatMap((child, branch) =>
    listLeaves(child, [...path, `${node.feature} ${conditions[branch]}`]),
  );
}

describeWithShared("Weka's trees", () => {
  const OPTIONS = {
    id3: { algorithm: 'id3' },
    j48: { algorithm: 'c4.5' },
    'j48-unpruned': { algorithm: 'c4.5', pruning: false },
  };

  test.each(readReference('c45.json').cases.map((entry) => [entry.id, entry]))('%s', (_, entry) => {
    const table = readCsv(sharedPath(`data/${entry.file}`));
    const { target, dropped, numeric } = entry;
    const features = table.names.filter((name) => name !== target && !dropped.includes(name));
    const categorical = features.filter((name) => !numeric.includes(name));
    const model = fitSync(table, { target, features, categorical, ...OPTIONS[entry.algorithm] });
    const [tree] = model.trees;
    // Weka's Id3 has a leaf for each value that did not reach a node, and ours has none.
    const absent = entry.algorithm === 'id3' ? entry.emptyLeaves : 0;
    expect([tree.leafCount + absent, listNodes(tree).length + absent]).toEqual([entry.leaves, entry.size]);

    const expected = parseWekaLeaves(entry.tree);
    const leaves = listLeaves(tree.root);
    expect(leaves.map(([path]) => path).sort()).toEqual([...expected.keys()].sort());
    for (const [path, { value, weight }] of leaves) {
      const { label, ...printed } = expected.get(path);
      // Of classes that tie, Weka takes the first declared.
      assertClose(value[model.classes.indexOf(label)], Math.max(...value), path);
      if (printed.weight === undefined) continue;
      expect(Math.abs(weight - printed.weight), path).toBeLessThan(0.01);
      expect(Math.abs(weight * (1 - Math.max(...value)) - printed.errors), path).toBeLessThan(0.01);
    }

    const actual = table.text(target);
    expect(model.predict(table).filter((label, row) => label === actual[row])).toHaveLength(entry.correct);
    for (const { row, proba } of entry.probes ?? []) {
      const [found] = model.predictProba(table.take([row]));
      assertClose(
        entry.classes.map((label) => found[model.classes.indexOf(label)]),
        proba,
        `row ${row}`,
      );
    }
  });
});
