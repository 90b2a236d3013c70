import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import { checkLimit } from '../data/check-limit.js';
import type { Column } from '../data/column.js';
import { columnTitle, findRepeat, positionalNames } from '../data/names.js';
import { parseDecimal } from '../data/spelling.js';
import { Table } from '../data/table.js';
import { WrittenCellsBuilder } from '../data/written-cells.js';
import type { CsvLayout } from './csv-layout.js';
import { cleanCell, isBlank } from './split-rows.js';
import { isTotalsRow } from './totals-row.js';

/** Turns rows of text, the first of which is usually a header, into a table. */
export class TableBuilder {
  /** Empty for a column that has no name. */
  private readonly names: readonly string[];
  private readonly namedWidth: number;
  private readonly builders: readonly WrittenCellsBuilder[];
  private rowCount = 0;
  // Rows mostly follow line by line, so only the breaks in that are kept.
  private readonly jumps: { row: number; line: number }[] = [];
  private nextLine = 0;
  private lastRow: readonly string[] = [];

  constructor(
    firstRow: readonly string[],
    line: number,
    private readonly layout: CsvLayout,
    private readonly fileName: string,
    hasHeader: boolean | undefined,
    private readonly unit = 'line',
  ) {
    checkLimit('features', firstRow.length, fileName);
    const cells = firstRow.map((cell) => cleanCell(cell).normalize());
    if (hasHeader === undefined && looksLikeData(cells)) {
      const advice = 'Set `header` to false if the file has no header, or to true if these are the names.';
      throw this.lineError(line, `has numbers where column names are expected. ${advice}`);
    }
    this.names = hasHeader === false ? positionalNames(cells.length) : cells;
    const repeat = findRepeat(this.names.filter(Boolean));
    if (repeat !== undefined) throw this.lineError(line, `names two columns ${showValue(repeat)}. Rename one.`);
    this.namedWidth = this.names.findLastIndex(Boolean) + 1;
    this.builders = this.names.map(() => new WrittenCellsBuilder(layout.style));
    if (hasHeader === false) this.add(firstRow, line);
  }

  add(row: readonly string[], line: number): void {
    const { builders } = this;
    if (row.length !== builders.length) this.checkWidth(row, line);
    for (let index = 0; index < builders.length; index++) {
      builders[index].add(index < row.length ? cleanCell(row[index]) : '');
    }
    if (line !== this.nextLine) this.jumps.push({ row: this.rowCount, line });
    this.nextLine = line + 1;
    this.lastRow = row;
    checkLimit('rows', ++this.rowCount, this.fileName);
  }

  finish(mayEndInTotals: boolean): Table {
    const cells = this.builders.map((builder) => builder.finish());
    if (mayEndInTotals && isTotalsRow(this.lastRow.map(cleanCell), cells)) {
      const found = showValue(this.lastRow.join(this.layout.delimiter));
      const advice = 'Set `skipFooter` to 1 to leave it out, or to 0 if it is data.';
      throw this.lineError(this.nextLine - 1, `looks like a row of totals (${found}). ${advice}`);
    }
    const place = createPlace(this.jumps, this.fileName, this.unit);
    const columns = new Map<string, Column>();
    for (const [index, builder] of this.builders.entries()) {
      let name = this.names[index];
      if (name === '') {
        if (builder.isBlank) continue;
        name = `x${index}`;
        while (this.names.includes(name)) name += '_';
      }
      columns.set(name, { cells: cells[index], title: columnTitle(name), place });
    }
    return new Table(columns, this.rowCount);
  }

  /** A trailing separator is harmless as a habit of the file. In a single row, it may mean that cells have shifted. */
  private checkWidth(row: readonly string[], line: number): void {
    const { namedWidth } = this;
    if (row.length === namedWidth) return;
    if (row.length > namedWidth && row.length === this.layout.usualWidth && row.slice(namedWidth).every(isBlank))
      return;
    const { delimiter } = this.layout;
    const advice = `Give each row one cell per column, and quote cells that contain ${showValue(delimiter)}.`;
    const start = this.rowCount === 0 ? ' If the table starts further down, set `skipLines`.' : '';
    const found = `${row.length} ${row.length === 1 ? 'cell' : 'cells'} (${showValue(row.join(delimiter))})`;
    throw this.lineError(line, `has ${found}, but the header has ${namedWidth}. ${advice}${start}`);
  }

  private lineError(line: number, problem: string): TreefitError {
    return lineError(this.fileName, line, problem, this.unit);
  }
}

export function lineError(fileName: string, line: number, problem: string, unit = 'line'): TreefitError {
  return new TreefitError('INVALID_FILE', `In ${fileName}, ${unit} ${line} ${problem}`);
}

function createPlace(jumps: readonly { row: number; line: number }[], fileName: string, unit: string): Column['place'] {
  return (row) => {
    const jump = jumps.findLast((jump) => jump.row <= row) ?? jumps[0];
    return `${unit} ${jump.line + row - jump.row} of ${fileName}`;
  };
}

/** Whole numbers that count upwards are names, such as years or the 0, 1, 2 that pandas writes. */
function looksLikeData(cells: readonly string[]): boolean {
  const numbers = cells.map((cell) => parseDecimal(cell.replace(',', '.'))).filter((value) => value !== undefined);
  if (2 * numbers.length < cells.filter(Boolean).length || numbers.length === 0) return false;
  const countsUp = numbers.every((value, index) => Number.isInteger(value) && value === numbers[0] + index);
  return !countsUp || (numbers.length < 3 && numbers[0] !== 0 && numbers.length === cells.length);
}
