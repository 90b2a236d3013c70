import { setTimeout } from 'node:timers/promises';
import { range } from 'd3-array';
import { type FitOptions, fit } from 'treefit';
import { type Figure, type Scenario, time } from './figure.js';
import { FULL_ROWS, makeSample, watchEventLoop } from './trials.js';

export const LONGEST_HOLD = 50;

async function measureHold(what: string, data: Parameters<typeof fit>[0], options: FitOptions): Promise<Figure> {
  // Lets the engine clear up after the making of the data.
  await setTimeout(100);
  const [, hold] = await watchEventLoop(() => fit(data, options));
  return time(`Longest hold of the event loop: ${what}`, hold, LONGEST_HOLD);
}

export const fromColumns: Scenario = async (scale) => {
  const { columns, target } = makeSample(FULL_ROWS * scale);
  const amounts = Float64Array.from(target, (label, row) => label + columns.x0[row]);
  const sampleWeight = amounts.map(Math.abs);
  const balanced = { target, sampleWeight, classWeight: 'balanced', nEstimators: 2, maxDepth: 8 } as const;
  return [
    await measureHold('a forest', columns, { target, nEstimators: 4 }),
    await measureHold('class and sample weights', columns, balanced),
    await measureHold('a regression forest', columns, { target: amounts, nEstimators: 2, maxFeatures: 3 }),
    await measureHold('one tree on all threads', columns, { target: amounts, algorithm: 'cart', maxFeatures: 3 }),
    await measureHold('gradient boosting', columns, { target, algorithm: 'gradient-boosting', nEstimators: 10 }),
  ];
};

/** Dates, categories and text give derived features. `'auto'` trains many models, so it gets a tenth of the rows. */
export const withDerivedFeatures: Scenario = async (scale) => {
  const { columns, target } = makeSample(FULL_ROWS * scale);
  const { x0, x1, x2, x3, x4, x5 } = columns;
  const pickFrom = (texts: string[], cells: Float32Array): string[] =>
    Array.from(cells, (cell) => texts[Math.floor(Math.abs(cell) * 1e4) % texts.length]);
  const shops = range(2000).map((shop) => `shop${shop}`);
  const days = range(1000).map((day) => new Date(Date.UTC(2020, 0, day + 1)).toISOString().slice(0, 10));
  const remarks = range(20_000).map(
    (index) => `${shops[index % 1999]} sold ${shops[index % 97]} to ${shops[index % 13]}`,
  );
  const data = { x0, x1, x2, shop: pickFrom(shops, x3), day: pickFrom(days, x4), remark: pickFrom(remarks, x5) };
  const tenth = Math.ceil(target.length / 10);
  const few = Object.fromEntries(Object.entries(data).map(([name, cells]) => [name, cells.slice(0, tenth)]));
  const boosted = { target, text: ['remark'], algorithm: 'gradient-boosting', nEstimators: 3 } as const;
  return [
    await measureHold('boosting', data, boosted),
    await measureHold("'auto'", few, { target: target.slice(0, tenth), algorithm: 'auto', effort: 'fast' }),
  ];
};

/** Each of these sorts or shuffles all the rows on the calling thread, so the trees can be few and small. */
export const withOtherTasks: Scenario = async (scale) => {
  const { columns, target } = makeSample(FULL_ROWS * scale);
  const { x0, x1, x2, x3 } = columns;
  const data = { x0, x1, x2 };
  const times = x3.map(Math.abs);
  const groups = Float64Array.from(target, (_, row) => row >> 3);
  const small = { nEstimators: 2, maxDepth: 4 };
  const stopped = { ...small, algorithm: 'gradient-boosting', earlyStopping: true } as const;
  return [
    await measureHold('stopping in time order', data, { ...stopped, target, timeOrdered: 'x2' }),
    await measureHold('ranking', data, { ...stopped, target, task: 'ranking', groups }),
    await measureHold('a survival forest', data, { ...small, target: times, event: target }),
    await measureHold('a quantile forest', data, { ...small, target: times, keepTargets: true }),
  ];
};

export const fromRecords: Scenario = async (scale) => {
  const { columns, target } = makeSample(FULL_ROWS * scale);
  const entries = Object.entries(columns);
  // Copies of one object share its layout, as parsed records do.
  const blank = Object.fromEntries([...entries.map(([name]) => [name, 0.5]), ['label', '']]);
  const records = Array.from(target, (label, row) => {
    const record = { ...blank };
    for (const [name, cells] of entries) record[name] = cells[row];
    record.label = label ? 'yes' : 'no';
    return record;
  });
  return [await measureHold('a forest', records, { target: 'label', nEstimators: 4 })];
};
