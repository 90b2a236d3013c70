import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import type { Table } from '../data/table.js';
import { POINT_STYLE } from '../data/written-number.js';
import { countTitleRows } from './csv-layout.js';
import type { CsvOptions } from './csv-options.js';
import { isBlank } from './split-rows.js';
import { TableBuilder } from './table-builder.js';

/** Reads every row of a sheet, from its first, blank ones too. Numbers are written with a decimal point. */
export function* tableFromRows(rows: Iterable<string[]>, options: CsvOptions & { name: string }): Steps<Table> {
  const { name, header, skipLines, skipFooter } = options;
  const filled = Array.from(rows, (cells, index) => ({ cells, line: index + 1 }))
    .slice(skipLines)
    .filter(({ cells }) => !cells.every(isBlank));
  const usualWidth = filled.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const pad = (cells: string[]): string[] => Array.from({ length: usualWidth }, (_, index) => cells[index] ?? '');
  const sample = filled.slice(0, 500).map(({ cells }) => pad(cells));
  const titleRows = skipLines === undefined && header !== false ? countTitleRows(sample, usualWidth) : 0;
  const [first, ...rest] = filled.slice(titleRows, filled.length - (skipFooter ?? 0));
  if (!first) throw new TreefitError('INVALID_FILE', `There is no table in ${name}: it is empty.`);
  const layout = { delimiter: ',', style: POINT_STYLE, titleRows, usualWidth };
  const builder = new TableBuilder(pad(first.cells), first.line, layout, name, header, 'row');
  for (const { cells, line } of rest) {
    builder.add(pad(cells), line);
    yield;
  }
  return builder.finish(skipFooter === undefined);
}
