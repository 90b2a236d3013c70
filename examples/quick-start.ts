// Tells the phase of a flight from the report of a bird strike. Data: the U.S. FAA's Wildlife Strike Database, as
// shipped in vega-datasets.

import { availableParallelism } from 'node:os';
import { fit, readTable } from 'treefit';

const TARGET = 'Phase of flight';
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

const table = await readTable(new URL('../data/birdstrikes.csv', import.meta.resolve('vega-datasets')));
const rows = Array.from({ length: table.rowCount }, (_, row) => row);
const train = table.take(rows.filter((row) => row % 5 !== 0));
const test = table.take(rows.filter((row) => row % 5 === 0));

const started = performance.now();
const model = await fit(train, { target: TARGET, task: 'classification' });
const milliseconds = Math.round(performance.now() - started);

const actual = test.text(TARGET);
const correct = model.predict(test).filter((label, row) => label === actual[row]).length;
const commonest = Math.max(...model.classes.map((label) => actual.filter((value) => value === label).length));

console.log(`Trained ${model.trees.length} trees on ${train.rowCount} bird strikes to predict "${TARGET}"`);
console.log(`in ${milliseconds} ms on ${availableParallelism()} threads.\n`);
console.log(`Held-out accuracy: ${percent(correct / test.rowCount)}`);
console.log(`Always guessing the commonest phase: ${percent(commonest / test.rowCount)}\n`);
console.log('Top features:');
for (const { feature, importance, std } of model.importances.slice(0, 5)) {
  console.log(`  ${feature.padEnd(28)}${percent(importance).padStart(6)} ± ${percent(std)}`);
}
