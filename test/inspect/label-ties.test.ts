import seedrandom from 'seedrandom';
import { fitSync, oobCurve } from 'treefit';
import { expect, test } from 'vitest';

test('the out-of-bag curve of several labels breaks ties as predictions do', async () => {
  const random = seedrandom('label ties');
  const label = () => (random() < 0.35 ? 'fraud' : 'ok');
  const rows = Array.from({ length: 300 }, () => ({ x: random(), first: label(), second: label() }));
  const model = fitSync(rows, { targets: ['first', 'second'], nEstimators: 6 });
  // The positive class sorts first, so a tie goes to the second of `classes`.
  expect(model.classes).toEqual(['ok', 'fraud']);
  const errors = model.oob.predictions.flatMap((labels, row) =>
    labels ? [labels[0] !== rows[row].first, labels[1] !== rows[row].second] : [],
  );
  expect((await oobCurve(model, rows)).errors.at(-1)).toBeCloseTo(errors.filter(Boolean).length / errors.length, 12);
});
