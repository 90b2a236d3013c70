import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { encodeTrainingData } from '../../src/data/training-data.js';
import { ColumnRecord } from '../../src/kernel/column-record.js';
import { stageData, viewOrder } from '../../src/learn/stage/stage.js';
import { finishInContext } from '../../src/parallel/context.js';

const sign = (random) => (random() < 0.5 ? -1 : 1);
const DRAWS = {
  continuous: (random) => random() * 2 - 1,
  'of every size': (random) => sign(random) * 2 ** (random() * 240 - 120),
  'beyond float32': (random) => sign(random) * 10 ** (random() * 600 - 300),
  'alike in float32': (random) =>
    Math.floor(random() * 3) - 1 + Math.floor(random() * 40) * 2 ** -(20 + 10 * Math.floor(random() * 4)),
  'mostly zeros': (random) => sign(random) * (random() < 0.8 ? 0 : random()),
  'never above zero': (random) => (random() < 0.3 ? 0 : -random()),
  whole: (random) => Math.round(random() * 600 - 300),
  'whole and far out': (random) => -(2 ** 31) + Math.floor(random() * 9),
  'whole and far apart': (random) => Math.floor(random() * 5) * 2 ** 32,
  hundredths: (random) => Math.round(random() * 500 - 100) / 100,
};

function stage(cells, targets) {
  return finishInContext({}, function* (context) {
    const data = yield* encodeTrainingData({ cells, other: targets }, { target: targets, task: 'regression' });
    const staged = yield* stageData(context, data, { needsValues: false, isOrdered: true }, false);
    const column = new ColumnRecord(context.engine, staged.columns, 0);
    return {
      order: [...viewOrder(context.engine, staged.order, cells.length)],
      codes: [...column.viewCells(cells.length, true)],
      table: [...column.viewTable()].map((value) => value + 0),
    };
  });
}

test.each(Object.entries(DRAWS))('values that are %s get the ranks and the order that sorting gives', (name, draw) => {
  const random = seedrandom.alea(name);
  for (const Cells of name === 'beyond float32' ? [Float64Array] : [Float32Array, Float64Array]) {
    for (const length of [1, 2, 3, 49, 500, 3001]) {
      for (const gaps of [0, 0.3, 1]) {
        const cells = Cells.from({ length }, () => (random() < gaps ? NaN : draw(random)));
        const targets = Float64Array.from({ length }, () => Math.max(-1e30, Math.min(1e30, draw(random))));
        const order = [...targets.keys()].sort((left, right) => targets[left] - targets[right]);
        const table = [NaN, ...new Set(cells.filter((cell) => !Number.isNaN(cell)).sort())];
        const codeOf = new Map(table.map((value, code) => [value, code]));
        expect(stage(cells, targets)).toEqual({ order, table, codes: order.map((row) => codeOf.get(cells[row])) });
      }
    }
  }
});
