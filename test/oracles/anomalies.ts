import { readTable } from 'treefit';
import { sharedPath } from '../shared-files';
import { continuous, makeProblem, mapColumns, skewed, whole, withMissing } from './problems';

/** Every 20th row lies off the line that ties `x1` to `x0`, and is spread more widely. */
export function generateAnomalies() {
  const kinds = [continuous, continuous, skewed, whole(4), withMissing(continuous, 0.1)];
  const { columns } = makeProblem({ rows: 3000, kinds });
  const isAnomaly = columns.x0.map((_, row) => row % 20 === 0);
  columns.x1 = columns.x1.map((value, row) => (isAnomaly[row] ? 3 * value - 1 : columns.x0[row] + value / 5));
  return { columns, isAnomaly };
}

/** The usual benchmark: the second largest class is left out, and all but the largest are anomalies. */
export async function readShuttle() {
  const table = await readTable(sharedPath('data/shuttle.csv.gz'));
  const all = Object.fromEntries(table.names.map((name) => [name, Array.from(table.column(name))]));
  const { Class, ...columns } = mapColumns(all, (cells) => cells.filter((_, row) => all.Class[row] !== 'High'));
  return { columns, isAnomaly: Class.map((label) => label !== 'Rad.Flow') };
}
