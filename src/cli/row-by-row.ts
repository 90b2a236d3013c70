// What the commands that answer for each row of a stream share.

import { range } from 'd3-array';
import { NAMES } from '../core/options/rules.js';
import { type OptionTable, pickOptions } from '../core/options/table.js';
import { refuseOption } from '../core/options.js';
import { showValue } from '../core/show-value.js';
import { findRepeat } from '../data/names.js';
import type { Table } from '../data/table.js';
import { count } from '../export/figures.js';
import { writesToFile } from './output.js';
import { showActivity } from './progress.js';

export interface RowOptions {
  readonly keep?: string[];
  readonly threads?: number;
}

export const ROW_OPTIONS: OptionTable = {
  keep: { rule: NAMES, argument: 'columns', help: 'Columns to copy to the output, such as an id.' },
  ...pickOptions('threads'),
};

/** Bounds the answers that are in memory at once. A row's list costs as much as some cells. */
const MOST_CELLS = 1 << 20;
const CELLS_PER_LIST = 8;

export function checkHeader(names: readonly string[], keep: readonly string[]): void {
  const repeat = findRepeat(names);
  if (repeat === undefined) return;
  const flag = keep.includes(repeat) ? '--keep' : '--quantiles';
  refuseOption(`${flag} would give the output two columns named ${showValue(repeat)}.`);
}

export async function* cutUp(batches: AsyncIterable<Table>, cellsPerRow: number): AsyncGenerator<Table> {
  const mostRows = Math.ceil(MOST_CELLS / (cellsPerRow + CELLS_PER_LIST));
  for await (const table of batches) {
    const { rowCount } = table;
    if (rowCount <= mostRows) {
      yield table;
      continue;
    }
    for (const start of range(0, rowCount, mostRows))
      yield table.take(range(start, Math.min(start + mostRows, rowCount)));
  }
}

/** Counts the rows, unless they are being printed and would run into the count. */
export async function* withProgress<Batch extends { readonly rows: readonly unknown[] }>(
  batches: AsyncIterable<Batch>,
  label: string,
  out: string | undefined,
): AsyncGenerator<Batch> {
  if (!writesToFile(out)) return yield* batches;
  let rows = 0;
  showActivity({ label });
  for await (const batch of batches) {
    rows += batch.rows.length;
    showActivity({ label, detail: count(rows, 'row') });
    yield batch;
  }
}
