import { showValue } from '../core/show-value.js';
import { columnTitle } from '../data/names.js';
import type { Table } from '../data/table.js';
import type { Flags } from './flags.js';

const FEWEST_ROWS = 10;
const MOST_NOTES = 3;

/** A column that counts the rows looks the strongest of all in a file that is sorted by its target. */
export function noteRowNumbers(table: Table, flags: Flags): string[] {
  const { features, warmStart, ignore = [], target, sampleWeight, groups, timeOrdered } = flags;
  if (features || warmStart || table.rowCount < FEWEST_ROWS) return [];
  const meant = new Set([ignore, target, sampleWeight, groups, timeOrdered].flat());
  const counters = [firstRows(table), table].reduce(
    (names, rows) => names.filter((name) => countsRows(rows.text(name))),
    table.names.filter((name) => !meant.has(name)),
  );
  return counters
    .slice(0, MOST_NOTES)
    .map((name) => `${columnTitle(name)} counts the rows. If it is only an id, add \`ignore: [${showValue(name)}]\`.`);
}

/** They rule out most columns cheaply. */
function firstRows(table: Table): Table {
  return table.take(Array.from({ length: FEWEST_ROWS }, (_, row) => row));
}

function countsRows(texts: readonly (string | null)[]): boolean {
  const first = Number(texts[0]);
  return Number.isSafeInteger(first) && texts.every((text, row) => text === String(first + row));
}
