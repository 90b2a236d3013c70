// Turns records, or the rows of a matrix, into columns.

import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { Collector, collectInSlices, type NamedCells } from './collector.js';
import { isList } from './column.js';

export type IsWanted = (name: string) => boolean;

export function* transposeRecords(records: readonly unknown[], isWanted: IsWanted): Steps<NamedCells> {
  const byName = new Map<string, Collector>();
  const collectors: Collector[] = [];
  let wantedCount = 0;
  const findCollector = (name: string): Collector => {
    let collector = byName.get(name);
    if (!collector) {
      checkLimit('features', byName.size + 1, 'The data');
      collector = new Collector(name, isWanted(name), records.length);
      if (collector.isWanted) checkLimit('cells', ++wantedCount * records.length, 'The data');
      byName.set(name, collector);
      collectors.push(collector);
    }
    return collector;
  };
  const expected: Collector[] = [];
  return yield* collectInSlices(
    collectors,
    records.length,
    (start, end) => collectRecords(records, start, end, expected, findCollector),
    Object.keys(records[0] ?? {}).length,
  );
}

/** Records nearly always list their keys as the one before did, and `for...in` reads them without a look-up. */
function collectRecords(
  records: readonly unknown[],
  start: number,
  end: number,
  expected: Collector[],
  findCollector: (name: string) => Collector,
): void {
  for (let row = start; row < end; row++) {
    const record = records[row] as Record<string, unknown>;
    if (typeof record !== 'object' || record === null || Array.isArray(record)) {
      const message = `The data has ${showValue(record)} in row ${row}, where a record such as { age: 39 } is needed.`;
      throw new TreefitError('INVALID_DATA', message);
    }
    let position = 0;
    for (const name in record) {
      if (position === expected.length || expected[position].name !== name) expected[position] = findCollector(name);
      expected[position++].set(row, record[name]);
    }
  }
}

export function* transposeMatrix(
  rows: readonly unknown[],
  names: readonly string[],
  isWanted: IsWanted,
): Steps<NamedCells> {
  const collectors = names.map((name) => new Collector(name, isWanted(name), rows.length));
  return yield* collectInSlices(
    collectors,
    rows.length,
    (start, end) => collectRows(rows, start, end, collectors),
    names.length,
  );
}

function collectRows(rows: readonly unknown[], start: number, end: number, collectors: readonly Collector[]): void {
  const width = collectors.length;
  for (let row = start; row < end; row++) {
    const cells = rows[row];
    if (!isList(cells) || cells.length !== width) {
      const found = isList(cells) ? `${cells.length} values` : showValue(cells);
      throw new TreefitError('INVALID_DATA', `The matrix has ${found} in row ${row}, but ${width} values in row 0.`);
    }
    for (let index = 0; index < width; index++) collectors[index].set(row, cells[index]);
  }
}
