// Tells the state of a U.S. postal code from its place. Data: GeoNames (CC BY 4.0), as shipped in vega-datasets.

import { availableParallelism } from 'node:os';
import { fit, readTable } from 'treefit';

const TARGET = 'state';
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

const table = await readTable(new URL('../data/zipcodes.csv', import.meta.resolve('vega-datasets')));
const rows = Array.from({ length: table.rowCount }, (_, row) => row);
const train = table.take(rows.filter((row) => row % 5 !== 0));
const test = table.take(rows.filter((row) => row % 5 === 0));

const started = performance.now();
const model = await fit(train, { target: TARGET, ignore: ['zip_code'] });
const milliseconds = Math.round(performance.now() - started);

const actual = test.text(TARGET);
const correct = model.predict(test).filter((label, row) => label === actual[row]).length;
const commonest = Math.max(...model.classes.map((label) => actual.filter((value) => value === label).length));

console.log(`Trained ${model.trees.length} trees on ${train.rowCount} postal codes to predict "${TARGET}"`);
console.log(`in ${milliseconds} ms on ${availableParallelism()} threads.\n`);
console.log(`Held-out accuracy: ${percent(correct / test.rowCount)}`);
console.log(`Always guessing the commonest state: ${percent(commonest / test.rowCount)}\n`);
console.log('Top features:');
for (const { feature, importance, std } of model.importances) {
  console.log(`  ${feature.padEnd(12)}${percent(importance).padStart(6)} ± ${percent(std)}`);
}
