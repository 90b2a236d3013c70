import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type Column, takeRows } from '../data/column.js';
import { columnTitle } from '../data/names.js';
import { inSlices, PARSE_COST, TEXT_COST } from '../data/slices.js';
import { Table } from '../data/table.js';
import type { WrittenCells } from '../data/text/written-column.js';
import { type CellRun, CsvColumnBuilder } from './csv-column-builder.js';
import type { CsvLayout } from './csv-layout.js';
import type { CsvOptions } from './csv-options.js';
import type { Header } from './header.js';
import type { Origin } from './origin.js';
import { cleanCell } from './split-rows.js';
import { TotalsFinder } from './totals-row.js';

/** `count` rows with these cells, on one line each from `line`. */
export interface Row {
  readonly cells: readonly string[];
  readonly line: number;
  readonly count: number;
}

/** Rows on consecutive lines, as a kernel read them: column after column, with the bits of each in `contents`. */
export interface Block extends CellRun {
  readonly rowCount: number;
  readonly contents: Uint8Array;
}

/** Rows mostly follow line by line, so only the breaks in that are kept. */
interface Jumps {
  readonly rows: number[];
  readonly lines: number[];
}

/** How many cells are copied from a block between pauses. Any of them may be a new text. */
const CELLS_PER_STEP = 1 << 13;

/** Gathers rows of data into columns. Cells beyond the header are dropped, and absent ones are empty. */
export class TableBuilder {
  rowCount = 0;
  private builders: CsvColumnBuilder[] = [];
  private jumps: Jumps = { rows: [], lines: [] };
  private nextLine = 0;
  private isFirstTable = true;
  private readonly totals: TotalsFinder;

  constructor(
    private readonly header: Header,
    private readonly layout: CsvLayout,
    private readonly options: CsvOptions,
    private readonly origin: Origin,
  ) {
    this.totals = new TotalsFinder(options.skipFooter === 0);
  }

  *addRows(rows: readonly Row[]): Steps<void> {
    const first = this.rowCount;
    for (const { line, count } of rows) this.countRows(line, count);
    const count = this.rowCount - first;
    const builders = yield* this.openColumns();
    for (const builder of builders) if (!builder.hasRoom(count)) yield* this.reserve(builder, count, 0);
    for (const { cells, count } of rows) {
      const add = (start: number, end: number): void => {
        for (let cell = start; cell < end; cell++) {
          const column = count === 1 ? cell : cell % builders.length;
          builders[column].add(column < cells.length ? cleanCell(cells[column]) : '');
        }
      };
      const cellCount = count * builders.length;
      if (cellCount > CELLS_PER_STEP) yield* inSlices(cellCount, add, TEXT_COST);
      else add(0, cellCount);
    }
  }

  *addBlock(block: Block, line: number): Steps<void> {
    const { rowCount } = block;
    this.countRows(line, rowCount);
    const builders = yield* this.openColumns();
    let copied = 0;
    for (let column = 0; column < builders.length; column++) {
      const builder = builders[column];
      const contents = block.contents[column] ?? 0;
      if (!builder.hasRoom(rowCount, contents)) yield* this.reserve(builder, rowCount, contents);
      for (let row = 0; row < rowCount; row += CELLS_PER_STEP) {
        const count = Math.min(CELLS_PER_STEP, rowCount - row);
        if (column < block.contents.length) builder.addRun(block, column * rowCount + row, count, contents);
        else for (let index = 0; index < count; index++) builder.add('');
        copied += count;
        if (copied < CELLS_PER_STEP) continue;
        copied = 0;
        yield;
      }
    }
  }

  /** Takes out the rows so far. */
  *takeTable(isLast: boolean): Steps<Table> {
    const { header, jumps, origin, options, rowCount } = this;
    const builders = yield* this.openColumns();
    const lineOf = findLines(jumps);
    const place = createPlace(origin, lineOf);
    // An empty column without a name is dropped, but the batches of a file must agree on those among the named.
    const firstDropped = isLast && this.isFirstTable ? 0 : header.isNamed.lastIndexOf(true);
    const columns = new Map<string, Column & { cells: WrittenCells }>();
    const firstNamed = header.isNamed.indexOf(true);
    const finished: WrittenCells[] = [];
    const finishColumns = (start: number, end: number): void => {
      for (let index = start; index < end; index++) {
        finished.push(builders[index].finish());
        if (index >= firstDropped && !header.isNamed[index] && builders[index].isBlank && rowCount > 0) continue;
        const name = header.names[index];
        columns.set(name, { cells: finished[index], title: columnTitle(name), place, labelsRows: index < firstNamed });
      }
    };
    yield* inSlices(builders.length, finishColumns, PARSE_COST);
    [this.builders, this.jumps, this.rowCount, this.isFirstTable] = [[], { rows: [], lines: [] }, 0, false];

    const repeats = yield* findRepeatedHeaders(finished, header.cells);
    const totals = options.totals === 'keep' || rowCount === 0 ? [] : yield* this.totals.find(columns, isLast);
    if (totals.length === 0 || options.totals === 'skip')
      return yield* dropRows(columns, rowCount, new Set([...repeats, ...totals]));
    const cells = Array.from(columns.values(), ({ cells }) => cells.textAt(totals[0]));
    const footer = totals[0] === rowCount - 1 ? ' Or set `skipFooter`.' : '';
    const advice = `Set \`totals\` to 'skip' to leave such rows out, or to 'keep' if they are data.${footer}`;
    throw origin.error(
      lineOf(totals[0]),
      `looks like a row of totals (${showValue(cells.join(this.layout.delimiter))}). ${advice}`,
    );
  }

  private countRows(line: number, count: number): void {
    if (line !== this.nextLine || this.rowCount === 0) {
      this.jumps.rows.push(this.rowCount);
      this.jumps.lines.push(line);
    }
    this.nextLine = line + count;
    this.rowCount += count;
    this.origin.checkLimit('rows', this.rowCount);
    this.origin.checkLimit('cells', this.rowCount * this.header.names.length);
  }

  private *openColumns(): Steps<CsvColumnBuilder[]> {
    const { builders } = this;
    const open = (start: number, end: number): void => {
      for (let index = start; index < end; index++) builders.push(new CsvColumnBuilder(this.layout.style));
    };
    yield* inSlices(this.header.names.length - builders.length, open, TEXT_COST);
    return builders;
  }

  private *reserve(builder: CsvColumnBuilder, count: number, contents: number): Steps<void> {
    yield* builder.reserve(count, contents);
    yield;
  }
}

// These two stand alone so that a table does not keep its builder alive.
function findLines({ rows, lines }: Jumps): (row: number) => number {
  return (row) => {
    const jump = rows.findLastIndex((first) => first <= row);
    return lines[jump] + row - rows[jump];
  };
}

function createPlace(origin: Origin, lineOf: (row: number) => number): Column['place'] {
  return (row) => origin.place(lineOf(row));
}

/** Files that were joined end to end each bring their header. */
function* findRepeatedHeaders(columns: readonly WrittenCells[], names: readonly string[]): Steps<number[]> {
  // A number is never among a column's texts, and one name alone may as well be a value.
  const worded = names.flatMap((name, index) => (/\p{L}/u.test(name) ? index : []));
  if (names.length < 2 || worded.length === 0 || worded.some((index) => columns[index].isPlain)) return [];
  const rows = yield* columns[worded[0]].findRows((text) => text === names[worded[0]]);
  return rows.filter((row) => names.every((name, index) => columns[index].textAt(row) === name));
}

function* dropRows(columns: Map<string, Column>, rowCount: number, dropped: ReadonlySet<number>): Steps<Table> {
  if (dropped.size === 0) return new Table(columns, rowCount);
  const kept = new Uint32Array(rowCount - dropped.size);
  let count = 0;
  yield* inSlices(rowCount, (start, end) => {
    for (let row = start; row < end; row++) if (!dropped.has(row)) kept[count++] = row;
  });
  for (const [name, column] of columns) columns.set(name, yield* takeRows(column, kept));
  return new Table(columns, kept.length);
}
