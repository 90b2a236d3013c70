import { writeFileSync } from 'node:fs';
import * as treefit from 'treefit';
import { beforeAll, expect, test } from 'vitest';
import { sum } from '../oracles/impurity';
import { continuous, text, toCsv } from '../oracles/problems';
import { makeTargets } from '../oracles/several-targets';
import { enterFolder, read, run, runJson } from './in-process';

enterFolder();
const tableOf = (hasLabels) => makeTargets({ rows: 80, kinds: [continuous, text(3)], count: 2, hasLabels }).data;
const tables = { amounts: tableOf(false), labels: tableOf(true) };
const linesOf = async (line) => (await run(line)).stdout.trim().split('\n');
beforeAll(async () => {
  for (const [name, data] of Object.entries(tables)) {
    writeFileSync(`${name}.csv`, toCsv(data));
    await run(`fit ${name}.csv --targets y0,y1 --n-estimators 5 --out ${name}.treefit`);
  }
});

test.each(['amounts', 'labels'])('the commands answer as the library does, for %s', async (name) => {
  const model = await treefit.loadModel(`${name}.treefit`);
  const data = tables[name];
  const files = `${name}.treefit ${name}.csv`;
  const predictions = model.predict(data);
  expect(await linesOf(`predict ${files}`)).toEqual(['prediction_y0,prediction_y1', ...predictions.map(String)]);
  expect(await runJson(`predict ${files}`)).toEqual(predictions.map((prediction) => ({ prediction })));
  expect(await runJson(`evaluate ${files}`)).toEqual(treefit.evaluate(model, data));
  expect((await run(`evaluate ${files}`)).stdout).toMatch(/^Target .*\ny0 .*\ny1 /m);
  expect((await run(`fit ${name}.csv --targets y0,y1 --n-estimators 2`)).stdout).toMatch(/^Targets +y0, y1$/m);
  const { mean } = await treefit.crossValidate(data, { targets: ['y0', 'y1'], algorithm: 'cart' });
  expect(await runJson(`cv ${name}.csv --targets y0,y1 --algorithm cart`)).toMatchObject({ mean });
  expect((await run(`show ${files} --row 1`)).stdout).toMatch(/predict y0 = .*, y1 = /);

  const [header, ...lines] = await linesOf(`explain ${files} --keep x1`);
  expect(header).toBe('x1,prediction,explained,base,shap_x0,shap_x1');
  const found = lines
    .map((line) => line.split(','))
    .map(([kept, , target, ...parts]) => [kept, target, sum(parts, Number)]);
  const raw = model.predictRaw(data);
  expect(found).toEqual(
    raw.flatMap((row, place) => row.map((value, target) => [data.x1[place], `y${target}`, expect.closeTo(value, 10)])),
  );
  for (const line of [
    `importance ${files}`,
    `importance ${files} --no-oob`,
    `chart oob ${files}`,
    `tune ${name}.csv --targets y0,y1 --algorithm cart --grid maxDepth=1,2`,
  ])
    expect(await run(line), line).toMatchObject({ status: 0 });
});

test('--proba adds a probability for each label', async () => {
  const model = await treefit.loadModel('labels.treefit');
  const answer = model.predictOne({ x0: tables.labels.x0[0], x1: tables.labels.x1[0] });
  expect((await linesOf('predict labels.treefit labels.csv --proba')).slice(0, 2)).toEqual([
    'prediction_y0,prediction_y1,probability_y0,probability_y1',
    [...answer.prediction, ...Object.values(answer.probabilities)].join(),
  ]);
  expect((await runJson('predict labels.treefit labels.csv --proba'))[0]).toEqual(answer);
});

test('`target` saves the model of one target, for the commands that take only one', async () => {
  for (const line of [
    'export labels.treefit --out a.onnx',
    'report labels.treefit labels.csv --out a.html',
    'chart roc labels.treefit labels.csv',
  ])
    expect((await run(line)).stderr, line).toContain('treefit target');
  await run('target labels.treefit y1 --out y1.treefit');
  const expected = (await treefit.loadModel('labels.treefit')).predict(tables.labels).map(([, second]) => second);
  expect((await treefit.loadModel('y1.treefit')).predict(tables.labels)).toEqual(expected);
  expect((await run('fit labels.csv --target y0,y1')).stderr).toContain('--targets');
});

test.each([
  ['amounts', 'prediction_y0,prediction_y1'],
  ['labels', 'prediction_y0,prediction_y1,probability_y0,probability_y1'],
])('cv writes a column for each target of %s', async (name, header) => {
  await run(`cv ${name}.csv --targets y0,y1 --algorithm cart --time-ordered --predictions folds.csv`);
  const options = { targets: ['y0', 'y1'], algorithm: 'cart', timeOrdered: true, keepPredictions: true };
  const { predictions, probabilities } = await treefit.crossValidate(tables[name], options);
  // The earliest rows are never tested.
  expect(predictions[0]).toBe(null);
  const blanks = header.replace(/[^,]/g, '');
  expect(read('folds.csv').trim().split('\n')).toEqual([
    header,
    ...predictions.map((answers, row) => (answers ? [...answers, ...(probabilities?.[row] ?? [])].join() : blanks)),
  ]);
});

test('a second --target is refused, since the first would become a feature', async () => {
  const { status, stderr } = await run('fit amounts.csv --target y0 --target y1');
  expect([status > 0, stderr]).toEqual([true, expect.stringContaining('Several targets go in --targets')]);
});
