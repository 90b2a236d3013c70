// `treefit/predict` checks fewer settings than the main entry, and in a page has its own kernels and checksum.

import { crc32 } from 'node:zlib';
import { fitSync, load, toText } from 'treefit';
import * as small from 'treefit/predict';
import { expect, test } from 'vitest';
import * as forPages from '../../dist/treefit-predict.min.js';
import { findConflict } from '../../src/core/options/faults.js';
import { CRITERION_TASKS, LOSS_TASKS } from '../../src/core/options/prediction.js';
import { readSettings } from '../../src/model/format/validate-settings.js';
import { checksum } from '../../src/model/format/web-checksum.js';
import { continuous, makeProblem, optionsFor, text, whole, withMissing } from '../oracles/problems';

const kinds = [withMissing(continuous, 0.2), withMissing(text(5), 0.2), text(300), whole(4)];
const boosting = { algorithm: 'gradient-boosting', criterion: undefined, nEstimators: 10 };
const refusal = (text) => expect.objectContaining({ code: 'INVALID_MODEL', message: expect.stringContaining(text) });

test.each([
  ['a forest', { classes: 3 }, { nEstimators: 10 }],
  ['shallow trees', { criterion: 'squared-error' }, { nEstimators: 10, maxDepth: 4 }],
  ['C4.5', { classes: 3 }, { algorithm: 'c4.5', criterion: undefined }],
  ['boosted classes', { classes: 3 }, boosting],
  ['boosted numbers', { criterion: 'squared-error' }, boosting],
])('a page gets the same answers from %s', async (_, shape, settings) => {
  const problem = makeProblem({ rows: 1000, kinds, ...shape });
  const model = fitSync(problem.columns, optionsFor(problem, settings));
  const copy = forPages.load(model.toBytes());
  expect(copy.predictRaw(problem.columns)).toEqual(model.predictRaw(problem.columns));
  expect(await copy.predictAsync(problem.columns)).toEqual(model.predict(problem.columns));
  expect([copy.options, copy.importances, copy.toBytes()]).toEqual([model.options, model.importances, model.toBytes()]);
});

test("a page's checksum is zlib's, whole or in parts", () => {
  const bytes = Uint8Array.from({ length: 5000 }, (_, index) => index ** 2 / 7);
  expect(checksum(bytes) >>> 0).toBe(crc32(bytes));
  expect(checksum(bytes.subarray(99), checksum(bytes.subarray(0, 99))) >>> 0).toBe(crc32(bytes));
});

test('the settings that prediction relies on fit together just when `fit` says so', () => {
  const choices = {
    algorithm: ['random-forest', 'extra-trees', 'gradient-boosting', 'isolation-forest', 'cart', 'id3'],
    task: ['classification', 'regression', 'anomaly-detection'],
    // Prediction takes the gain ratio for entropy, in any algorithm.
    criterion: [null, ...Object.keys(CRITERION_TASKS).filter((name) => name !== 'gain-ratio')],
    loss: [null, ...Object.keys(LOSS_TASKS)],
    nEstimators: [1, 2],
    voting: ['soft', 'hard'],
    keepTargets: [true, false],
  };
  const combinations = Object.entries(choices).reduce(
    (all, [name, values]) => all.flatMap((settings) => values.map((value) => ({ ...settings, [name]: value }))),
    [{ unknownCategory: 'missing' }],
  );
  const isRead = (settings) => {
    try {
      return Boolean(readSettings(settings));
    } catch {
      return false;
    }
  };
  const isWhole = ({ algorithm, criterion, loss }) =>
    algorithm === 'isolation-forest' || (algorithm === 'gradient-boosting' ? loss : criterion);
  expect(combinations.filter(isRead)).toEqual(combinations.filter((each) => isWhole(each) && !findConflict(each)));
});

test('the main entry checks the other settings, even of a model that the small one loaded', () => {
  const data = { size: [1, 2, 3, 4], kind: ['a', 'a', 'b', 'b'] };
  const json = fitSync(data, { target: 'kind', nEstimators: 3 }).toJSON();
  json.settings.maxSamples = -1;
  const model = small.load(json);
  expect(model.predict(data)).toHaveLength(4);
  for (const use of [() => load(json), () => toText(model)]) expect(use).toThrow(refusal('`maxSamples`'));
  expect(() => fitSync(data, { target: 'kind', nEstimators: 4, warmStart: model })).toThrow('`maxSamples`');
});
