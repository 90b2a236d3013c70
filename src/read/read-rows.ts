import type { Steps } from '../core/steps.js';
import type { Table } from '../data/table.js';
import { POINT_STYLE } from '../data/written-number.js';
import { type CsvLayout, countTitleRows, findUsualWidth, SAMPLE_LINES } from './csv-layout.js';
import type { CsvOptions } from './csv-options.js';
import { Origin } from './origin.js';
import { RowReader } from './row-reader.js';
import { cleanCell } from './split-rows.js';

const CELLS_PER_STEP = 1 << 13;

/** Reads every row of a sheet, from its first, blank ones too. Numbers are written with a decimal point. */
export function* tableFromRows(rows: Iterable<string[]>, options: CsvOptions & { name: string }): Steps<Table> {
  const reader = new RowReader(options, new Origin(options.name, 'row'));
  const held: string[][] = [];
  let layout: CsvLayout | undefined;
  let line = 0;
  let heldCells = 0;
  let filledRows = 0;

  function* flush(): Steps<void> {
    layout ??= judgeSheet(held, options);
    const { usualWidth } = layout;
    for (const [index, cells] of held.entries()) {
      // A sheet's rows end where their cells do.
      const width = Math.max(usualWidth, cells.findLastIndex(Boolean) + 1);
      const padded = cells.length === width ? cells : Array.from({ length: width }, (_, column) => cells[column] ?? '');
      reader.add(padded, line - held.length + index + 1, layout);
      if ((index + 1) % Math.ceil(CELLS_PER_STEP / usualWidth) > 0) continue;
      yield* reader.flush(layout);
      yield;
    }
    yield* reader.flush(layout);
    held.length = heldCells = 0;
    yield;
  }

  for (const cells of rows) {
    if (++line <= (options.skipLines ?? 0)) continue;
    held.push(cells);
    heldCells += cells.length + 1;
    if (layout ? heldCells >= CELLS_PER_STEP : cells.some(Boolean) && ++filledRows === SAMPLE_LINES) yield* flush();
  }
  yield* flush();
  return yield* reader.finish();
}

function judgeSheet(start: readonly string[][], options: CsvOptions): CsvLayout {
  const rows = start
    .map((row) => row.slice(0, row.findLastIndex(Boolean) + 1).map(cleanCell))
    .filter((row) => row.some(Boolean));
  return {
    delimiter: ',',
    // `decimal` can speak only of the other mark, in numbers that were typed as text.
    style: { ...POINT_STYLE, stated: options.decimal === '.', options },
    titleRows: countTitleRows(rows, findUsualWidth(rows).width, options),
    usualWidth: rows.reduce((most, { length }) => Math.max(most, length), 1),
  };
}
