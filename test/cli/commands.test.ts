import { readFileSync, writeFileSync } from 'node:fs';
import * as treefit from 'treefit';
import { beforeAll, describe, expect, test } from 'vitest';
import { repository } from '../oracles/processes';
import { BODY, enterFolder, FIT, ROWS, read, run, runJson } from './in-process';

enterFolder();
const textbook = (name) => readFileSync(`${repository}/examples/data/${name}`);
const asJson = (value) => JSON.parse(JSON.stringify(value));
const OPTIONS = { target: 'kind', ignore: ['price'] };
/** A task that no tree solves, so that scores differ and trees have something to prune. */
const HARD = '--target colour --features size,grade';
const HARD_OPTIONS = { target: 'colour', features: ['size', 'grade'] };

let table: treefit.Table;
let forest: treefit.Model;
let tree: treefit.Model;
beforeAll(async () => {
  for (const name of ['sales.csv', 'play-tennis.csv']) writeFileSync(name, textbook(name));
  writeFileSync('other.csv', read('data.csv').replaceAll('red', 'blue'));
  await run(`fit data.csv ${FIT} --out forest.treefit`);
  await run(`fit data.csv ${HARD} --algorithm cart --out tree.treefit`);
  await run('fit data.csv --target price --features size --algorithm cart --out price.treefit');
  table = await treefit.readTable('data.csv');
  [forest, tree] = await Promise.all(['forest.treefit', 'tree.treefit'].map(treefit.loadModel));
});

test('every command has help with examples, and --json', async () => {
  const listed = async (line) =>
    (await run(line)).stdout.split('Commands:')[1].match(/(?<=^ {2})(?!help|treefit)\S+/gm);
  const charts = (await listed('chart --help')).map((kind) => `chart ${kind}`);
  const names = [...(await listed('--help')).filter((name) => name !== 'chart'), ...charts];
  expect(names).toEqual(expect.arrayContaining(['fit', 'prune', 'chart roc']));
  for (const name of names) {
    // A report is only a page.
    const json = name === 'report' ? '' : '--json.*';
    expect((await run(`${name} --help`)).stdout).toMatch(new RegExp(`${json}Examples:\n  treefit ${name} `, 's'));
  }
  expect(await run('help tune')).toEqual(await run('tune --help'));
});

describe('fit', () => {
  test('sums up a forest', async () => {
    const { stdout, stderr } = await run(`fit data.csv ${FIT} --out again.treefit`);
    expect(stderr).toBe('');
    expect(stdout).toMatch(
      /classification of kind\n.*Rows +60\nFeatures +3\n +Numeric +size, grade\n +Categorical +colour\n/s,
    );
    expect(stdout).toMatch(
      /Left out +price\n.*100 trees, \d+ leaves, depth \d+\nScore +out-of-bag accuracy (1|0\.9).*decrease\nsize /s,
    );
  });

  test("gives a single tree's size, and no score", async () => {
    const { stdout } = await run('fit play-tennis.csv --target PlayTennis --algorithm id3');
    expect(stdout).toMatch(/id3, 5 leaves, depth 2\nScore +none/);
  });

  test('--json shows the flags as options', async () => {
    const { stdout, stderr } = await run(
      `fit data.csv ${FIT} --json --no-bootstrap --n-estimators 3 --class-weight small=2`,
    );
    const options = { bootstrap: false, nEstimators: 3, classWeight: [1, 2] };
    expect(JSON.parse(stdout)).toMatchObject({ rows: 60, leftOut: ['price'], oob: null, out: null, options });
    expect(stderr).toContain('not saved');
  });

  test('reads a file with a title and no header as the flags say', async () => {
    writeFileSync('bare.csv', `Sizes\n${BODY}`);
    const summary = await runJson('fit bare.csv --skip-lines 1 --header false --target x4');
    expect(summary).toMatchObject({ rows: 60, features: ['x0', 'x1', 'x2', 'x3'] });
  });

  test('a warm start may replace its own file, and gives the model of one run', async () => {
    await run(`fit data.csv ${FIT} --n-estimators 40 --out warm.treefit`);
    await run(`fit data.csv ${FIT} --n-estimators 100 --warm-start warm.treefit --out warm.treefit`);
    expect(readFileSync('warm.treefit')).toEqual(readFileSync('forest.treefit'));
  });

  test.each([
    ['--early-stopping data.csv', () => ({ earlyStopping: true })],
    ['data.csv --validation other.csv', async () => ({ validation: await treefit.readTable('other.csv') })],
  ])('boosts with %s', async (words, makeOptions) => {
    await run(`fit ${HARD} --algorithm gradient-boosting --out boosted.treefit ${words}`);
    const model = treefit.fitSync(table, { ...HARD_OPTIONS, algorithm: 'gradient-boosting', ...(await makeOptions()) });
    expect(new Uint8Array(readFileSync('boosted.treefit'))).toEqual(model.toBytes());
  });

  test('points out a column that counts the rows', async () => {
    expect((await run('fit sales.csv --target 销量')).stderr).toContain('--ignore "序号"');
    expect((await run('cv sales.csv --target 销量 --ignore 序号')).stderr).toBe('');
  });
});

describe('predict', () => {
  test('prints labels and numbers as CSV', async () => {
    const column = (index) => `prediction\n${ROWS.map((row) => `${row[index]}\n`).join('')}`;
    expect(await run('predict forest.treefit data.csv')).toEqual({ status: 0, stderr: '', stdout: column(4) });
    expect((await run('predict price.treefit data.csv --threads 1')).stdout).toBe(column(3));
  });

  test('takes a JSON model, and writes probabilities as JSON to a file', async () => {
    writeFileSync('forest.json', JSON.stringify(forest, null, 1));
    expect(await run('predict forest.json data.csv --proba --json --out out.json')).toMatchObject({ stdout: '' });
    const expected = ROWS.map(([size, colour, grade]) => forest.predictOne({ size, colour, grade }));
    expect(JSON.parse(read('out.json'))).toEqual(expected);
  });
});

test('gains prints the table of the textbooks', async () => {
  const { stdout } = await run('gains play-tennis.csv --target PlayTennis');
  expect(stdout).toMatch(/entropy 0\.9403 bits.*\nOutlook +0\.2467 +0\.1163 +0\.0714 +1\.5774 +0\.1564\n/s);
  expect((await run(`gains data.csv ${FIT}`)).stdout).toMatch(/\nsize +1\.0000 .* <= 79\.5\n/);
  expect(await runJson(`gains data.csv ${FIT}`)).toEqual(treefit.splitGains(table, OPTIONS));
});

test('evaluate prints scores, classes and confusions', async () => {
  const { stdout } = await run('evaluate tree.treefit other.csv');
  expect(stdout).toMatch(/Accuracy +0\.6667 +0\.6667\n.*\nblue +1\.0000 +0\.5000 +0\.6667 +40\n/s);
  expect(stdout).toMatch(/predicted +blue +green +red\nblue +20 +0 +20\n/);
  expect((await run('evaluate price.treefit data.csv')).stdout).toMatch(
    /RMSE +0\.0000 +[\d.]+\n.*R2 +1\.0000 +0\.0000\n$/s,
  );
  const expected = treefit.evaluate(forest, table, { positive: 'large' });
  expect(await runJson('evaluate forest.treefit data.csv --positive large')).toEqual(expected);
});

describe('show', () => {
  test.each([
    ['txt', 'text', treefit.toText],
    ['rules', 'rules', treefit.toRules],
    ['gv', 'dot', treefit.toDot],
    ['mmd', 'mermaid', treefit.toMermaid],
    ['SVG', 'svg', treefit.toSvg],
  ])('.%s is %s', async (extension, format, write) => {
    const line = 'show forest.treefit --tree 3 --max-depth 1';
    await run(`${line} --out tree.${extension}`);
    const expected = write(forest, { tree: 3, maxDepth: 1 });
    expect([read(`tree.${extension}`), (await run(`${line} --format ${format}`)).stdout]).toEqual([expected, expected]);
  });

  test('--json lists the nodes', async () => {
    const { nodes } = await runJson('show tree.treefit');
    expect(nodes.filter(({ feature }) => feature === null)).toHaveLength(tree.trees[0].leafCount);
    expect(nodes.slice(0, 2)).toMatchObject([
      { id: 0, parent: null, samples: 60 },
      { id: 1, parent: 0, depth: 1 },
    ]);
  });

  test('follows a record given as pairs, as JSON or as a row', async () => {
    const record = { size: 5.5, grade: null };
    const expected = { steps: treefit.decisionPath(tree, record), ...tree.predictOne(record) };
    writeFileSync('commas.csv', 'grade;size\n1;0,5\n;5,5\n');
    for (const words of ['--record size=5.5,grade=', `--record ${JSON.stringify(record)}`, 'commas.csv --row 2']) {
      expect(await runJson(`show tree.treefit ${words}`)).toEqual(expected);
    }
    expect((await run('show tree.treefit data.csv --row 2')).stdout).toMatch(/\(it is 1\)\n.*Prediction: green/s);
  });
});

test.each([
  [`data.csv ${HARD} --folds 3 --no-shuffle --scoring f1-macro`, { folds: 3, shuffle: false, scoring: 'f1-macro' }],
  [`data.csv --time-ordered ${HARD}`, { timeOrdered: true }],
  [`${HARD} --time-ordered data.csv`, { timeOrdered: true }],
  [`data.csv --time-ordered price ${HARD}`, { timeOrdered: 'price' }],
  [`--time-ordered price data.csv ${HARD}`, { timeOrdered: 'price' }],
])('cv %s', async (words, options) => {
  const expected = await treefit.crossValidate(table, { ...HARD_OPTIONS, ...options, nEstimators: 5 });
  expect(await runJson(`cv --n-estimators 5 ${words}`)).toEqual(expected);
  expect((await run(`cv --n-estimators 5 ${words}`)).stdout).toMatch(
    new RegExp(`\nMean +${expected.mean.toFixed(4)}\n`),
  );
});

describe('tune', () => {
  const line = `tune data.csv ${HARD} --algorithm cart`;
  const options = { ...HARD_OPTIONS, algorithm: 'cart' } as const;

  test('searches a grid of lists or of JSON, ranks it, and saves the best', async () => {
    const grid = { maxDepth: [1, null], criterion: ['gini', 'entropy'] } as const;
    const { model, ...search } = await treefit.gridSearch(table, { ...options, grid });
    expect(await runJson(`${line} --grid ${JSON.stringify(grid)}`)).toMatchObject(search);
    const { stdout } = await run(`${line} --grid max-depth=1,null --grid criterion=gini,entropy --out best.treefit`);
    expect(stdout.match(/(?<=^ +)\d/gm).map(Number)).toEqual(search.results.map(({ rank }) => rank).sort());
    expect(stdout).toContain(`--max-depth ${search.bestOptions.maxDepth} --criterion ${search.bestOptions.criterion}`);
    expect(new Uint8Array(readFileSync('best.treefit'))).toEqual(model.toBytes());
  });

  test('takes an option with a digit in its name', async () => {
    const words = '--algorithm gradient-boosting --n-estimators 2 --folds 2 --grid l2-regularization=0,5';
    const { results } = await runJson(`tune data.csv ${HARD} ${words}`);
    expect(results.map(({ options }) => options)).toEqual([{ l2Regularization: 0 }, { l2Regularization: 5 }]);
  });

  test('draws from intervals', async () => {
    const grid = { maxDepth: { min: 2, max: 9 }, ccpAlpha: { min: 0.001, max: 0.1, log: true } };
    const { results } = await treefit.randomSearch(table, { ...options, grid, iterations: 4 });
    const words = '--iterations 4 --grid max-depth=2..9 --grid ccp-alpha=0.001..0.1:log';
    expect((await runJson(`${line} ${words}`)).results).toEqual(results);
  });
});

test('select lists its rounds, and calls no figure an accuracy', async () => {
  const { model, ...selection } = await treefit.selectFeatures(table, OPTIONS);
  expect(await runJson(`select data.csv ${FIT}`)).toMatchObject(asJson(selection));
  const { stdout } = await run(`select data.csv ${FIT} --out few.treefit`);
  expect(stdout).toMatch(/\n\* +1 +0\.0000 .*only compare rounds.*Kept 1 of 3 features.*\nsize /s);
  expect(stdout).not.toMatch(/accuracy/i);
  expect(new Uint8Array(readFileSync('few.treefit'))).toEqual(model.toBytes());
});

describe('prune', () => {
  test.each([
    ['--ccp-alpha 0.012', () => ({ ccpAlpha: 0.012 })],
    ['--nodes 1,5', () => ({ nodes: [1, 5] })],
    ['--validation other.csv', async () => ({ validation: await treefit.readTable('other.csv') })],
  ])('%s', async (words, makeOptions) => {
    const expected = treefit.prune(tree, await makeOptions());
    const { before, after } = await runJson(`prune tree.treefit ${words} --out small.treefit`);
    expect([before.leaves, after.leaves]).toEqual([tree, expected].map(({ trees }) => trees[0].leafCount));
    expect(new Uint8Array(readFileSync('small.treefit'))).toEqual(expected.toBytes());
  });

  test('each alpha, as it is printed, gives the leaves beside it', async () => {
    for (const name of ['tree.treefit', 'price.treefit']) {
      const model = await treefit.loadModel(name);
      const lines = (await run(`prune ${name}`)).stdout.trim().split('\n').slice(1);
      const rows = lines.map((line) => line.split(/ +/).map(Number));
      const leaves = rows.map(([ccpAlpha]) => treefit.prune(model, { ccpAlpha }).trees[0].leafCount);
      expect([leaves, leaves.at(-1)]).toEqual([rows.map((row) => row[1]), 1]);
    }
  });
});

test.each([
  ['', 'impurity', () => forest.importances],
  [' data.csv', 'out-of-bag', () => treefit.permutationImportance(forest, table, { oob: true })],
  [
    ' data.csv --no-oob --seed 2 --scoring accuracy',
    'held-out',
    () => treefit.permutationImportance(forest, table, { seed: 2 }),
  ],
  [
    ' other.csv --scoring accuracy',
    'held-out',
    async () => treefit.permutationImportance(forest, await treefit.readTable('other.csv')),
  ],
])('importance%s is %s', async (words, method, measure) => {
  const ranking = await runJson(`importance forest.treefit${words}`);
  // The classes are of one size, so weighing them alike changes only the rounding.
  const importances = (await measure()).map(({ feature, importance }) => ({
    feature,
    importance: expect.closeTo(importance, 12),
  }));
  expect(ranking).toMatchObject({ method, importances });
  expect((await run(`importance forest.treefit${words}`)).stdout).toMatch(new RegExp(`${ranking.measure}.*\nsize `));
});

test.each([
  ['importance forest.treefit data.csv --top 2', /Out-of-bag balanced error/, 'importances'],
  ['oob forest.treefit data.csv', /Number of trees/, 'errors'],
  ['roc tree.treefit other.csv', /green.*AUC/, '0.roc'],
  ['precision-recall forest.treefit data.csv --positive large', /Recall.*large/s, '0.precisionRecall'],
  ['confusion forest.treefit data.csv --normalize', /100%/, 'confusion'],
  ['calibration forest.treefit data.csv', /Observed share/, 'observed'],
  ['threshold forest.treefit data.csv', /Threshold on the/, 'thresholds'],
  ['pruning tree.treefit', /Leaves/, 'alphas'],
])('chart %s', async (words, content, field) => {
  expect(await run(`chart ${words} --title Heading --out chart.svg`)).toMatchObject({ status: 0, stdout: '' });
  for (const part of [/^<svg/, />Heading</, content]) expect(read('chart.svg')).toMatch(part);
  expect(await runJson(`chart ${words}`)).toHaveProperty(field);
});

test('no command passes control characters to a terminal', async () => {
  const odd = '\x1b[2J\x9b\u202e';
  writeFileSync('odd.csv', read('data.csv').replace(/size|small|red/g, `$&${odd}`));
  const lines = [`fit odd.csv ${FIT} --out odd.treefit`, `gains odd.csv ${FIT}`, `select odd.csv ${FIT}`];
  lines.push(...['predict', 'evaluate', 'importance', 'show --row 1'].map((name) => `${name} odd.treefit odd.csv`));
  for (const line of [...lines, 'show odd.treefit', 'fit odd.csv --target size', `fit --${odd}`]) {
    for (const words of [line, `${line} --json`]) {
      const { stdout, stderr } = await run(words, { isTTY: line.startsWith('predict') });
      expect(stdout + stderr).toContain('[2J');
      expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
    }
  }
});
