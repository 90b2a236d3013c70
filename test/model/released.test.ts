// Models that earlier releases saved, with the answers that those releases gave.

import { readFileSync } from 'node:fs';
import * as main from 'treefit';
import * as small from 'treefit/predict';
import { describe, expect, test } from 'vitest';

const RECORDS = [
  { size: 2, colour: 'red' },
  { size: 9, colour: 'blue' },
  { size: null, colour: 'green' },
];

describe.each([
  ['treefit', main],
  ['treefit/predict', small],
])('%s opens', (_, { load }) => {
  const open = (name) => load(readFileSync(new URL(`released/${name}.treefit`, import.meta.url)));

  test('a random forest of 0.1.0', () => {
    const model = open('0.1.0-classifier');
    expect(model.predictProba(RECORDS)).toEqual([
      [1, 0],
      [1 / 3, 2 / 3],
      [0, 1],
    ]);
    expect(model.oob).toMatchObject({ score: 0.5, coverage: 0.75 });
    expect(model.importances[0].importance).toBeCloseTo(0.904158736492824, 12);
    expect(model.options).toMatchObject({ nEstimators: 3, seed: 1, ccpAlpha: 0, loss: null });
  });

  test('extra trees of 0.1.0, and saves them again', () => {
    const model = main.load(open('0.1.0-regressor').toBytes());
    expect([...model.predict(RECORDS)]).toEqual([7.5, 21, 16]);
  });
});
