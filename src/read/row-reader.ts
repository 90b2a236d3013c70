import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import type { Table } from '../data/table.js';
import type { CsvLayout } from './csv-layout.js';
import type { CsvOptions } from './csv-options.js';
import { type Header, readHeader } from './header.js';
import { checkBlankLines, type Origin } from './origin.js';
import { isBlank } from './split-rows.js';
import { type Block, type Row, TableBuilder } from './table-builder.js';

/** Picks the header and the data out of the rows of a file or a sheet, and holds them to one width. */
export class RowReader {
  /** The tables that `endBatch` has cut off. */
  readonly batches: Table[] = [];
  /** The number of cells in the latest row that had a usual number, or 0. */
  width = 0;
  private titleRowsPassed = 0;
  private blankLines = 0;
  private firstRow: Row | undefined;
  private header: Header | undefined;
  private namedWidth = 0;
  private builder: TableBuilder | undefined;
  private isBatchDue = false;
  /** Rows wait here until `flush`, and the latest until it is known that they are not the footer. */
  private waiting: Row[] = [];
  /** The latest blank lines of a table of one column. They are missing values if anything is written below them. */
  private blanks = { line: 0, count: 0 };

  constructor(
    private readonly options: CsvOptions,
    private readonly origin: Origin,
  ) {}

  add(cells: readonly string[], line: number, layout: CsvLayout): void {
    const hasHeader = this.options.header !== false;
    if (cells.every(isBlank)) {
      checkBlankLines(++this.blankLines, line, this.origin.name);
      if (layout.usualWidth > 1 || (hasHeader && !this.firstRow)) return;
      if (this.blanks.count === 0) this.blanks.line = line;
      this.blanks.count++;
    } else if (this.titleRowsPassed < layout.titleRows) this.titleRowsPassed++;
    else {
      this.keepBlanksBefore(line);
      if (this.firstRow || !hasHeader) this.waiting.push({ cells, line, count: 1 });
      this.firstRow ??= { cells: layout.hasRowNames ? ['', ...cells] : cells, line, count: 1 };
    }
  }

  keepBlanksBefore(endLine: number): void {
    const { line } = this.blanks;
    const count = Math.min(this.blanks.count, endLine - line);
    if (count <= 0) return;
    this.waiting.push({ cells: [''], line, count });
    this.blanks = { line: line + count, count: this.blanks.count - count };
  }

  /** Moves the rows that have been added into the table. */
  *flush(layout: CsvLayout): Steps<void> {
    const { firstRow, options, origin } = this;
    if (!firstRow) return;
    if (!this.builder) {
      this.header = yield* readHeader(firstRow.cells, firstRow.line, options, origin);
      this.namedWidth = this.header.isNamed.lastIndexOf(true) + 1;
      this.builder = new TableBuilder(this.header, layout, options, origin);
    }
    const ready = this.waiting.splice(0, this.waiting.length - (options.skipFooter ?? 0));
    const rows = ready.filter((row) => this.checkWidth(row, layout));
    if (rows.length > 0) yield* (yield* this.openBuilder()).addRows(rows);
  }

  /** Takes rows of `width` cells, none of them blank, when nothing waits. */
  *addBlock(block: Block, line: number): Steps<void> {
    this.keepBlanksBefore(line);
    const builder = yield* this.openBuilder();
    yield* builder.addRows(this.waiting.splice(0));
    yield* builder.addBlock(block, line);
  }

  /** Whether a block has nothing beyond the header's last column. */
  fits({ contents }: Block): boolean {
    const { length } = (this.header as Header).names;
    return contents.length <= length || contents.subarray(this.namedWidth).every((bits) => bits === 0);
  }

  /** The rows so far become a batch when the next arrives, since the last row of all is judged differently. */
  endBatch(): void {
    this.isBatchDue = true;
  }

  *finish(): Steps<Table> {
    if (!this.builder) throw new TreefitError('INVALID_FILE', `There is no table in ${this.origin.name}: it is empty.`);
    return yield* this.builder.takeTable(true);
  }

  describeCell(cells: readonly string[], column: number): string {
    const name = this.options.header === false ? undefined : this.firstRow?.cells[column];
    return `${showValue(cells[column])} in column ${name ? showValue(name.trim()) : column + 1}`;
  }

  private *openBuilder(): Steps<TableBuilder> {
    const builder = this.builder as TableBuilder;
    if (this.isBatchDue && builder.rowCount > 0) this.batches.push(yield* builder.takeTable(false));
    this.isBatchDue = false;
    return builder;
  }

  /**
   * Whether to keep the row. A trailing separator is harmless as a habit of the file. In a single row, it may mean that
   * cells have shifted.
   */
  private checkWidth({ cells, line }: Row, { usualWidth, delimiter }: CsvLayout): boolean {
    const { names } = this.header as Header;
    const { namedWidth } = this;
    const { length } = cells;
    const { ragged } = this.options;
    const isTrailing = length > namedWidth && cells.slice(namedWidth).every(isBlank);
    if (length === names.length || length === namedWidth || (isTrailing && length === usualWidth)) {
      this.width = length;
      return true;
    }
    if (ragged === 'skip') return false;
    if (ragged === 'pad' && (length < names.length || isTrailing)) return true;
    const isShort = length < namedWidth;
    const found = `${length} ${length === 1 ? 'cell' : 'cells'} (${showValue(cells.slice(0, 61).join(delimiter))})`;
    const where = isShort
      ? `none for ${showValue(names[length])}`
      : `they go on past ${showValue(names[namedWidth - 1])}`;
    const advice = [
      `Give each row one cell per column, and quote cells that contain ${showValue(delimiter)}.`,
      `Or set \`ragged\` to ${isShort ? "'pad' to count absent cells as missing, or to " : ''}'skip' to leave such rows out.`,
      this.width === 0
        ? 'If the table starts further down, set `skipLines`.'
        : 'For notes below the table, set `skipFooter`.',
    ];
    throw this.origin.error(line, `has ${found}, but the header has ${namedWidth}: ${where}. ${advice.join(' ')}`);
  }
}
