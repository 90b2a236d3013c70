import { showValue } from '../../core/show-value.js';
import type { Steps } from '../../core/steps.js';
import { checkLimit } from '../../data/check-limit.js';
import type { Column } from '../../data/column.js';
import { columnTitle, findRepeat, listParents } from '../../data/names.js';
import { Table } from '../../data/table.js';
import { foldSpelling } from '../../data/text/spelling.js';
import type { ReadSettings } from '../read-options.js';
import { ColumnCollector } from './column-collector.js';
import type { RecordKeys } from './record-keys.js';
import { refuseFile } from './refusals.js';

const BATCH_CELLS = 1 << 19;
const BATCH_ROWS = 1 << 16;

/** Gathers a table from blocks of rows: `beginRows`, then the cells of each column that has any, then `endRows`. */
export class TableCollector {
  /** Of the rows that have ended and are not yet in a table. */
  rowCount = 0;
  /** Set if the rows are records. */
  keys?: RecordKeys;
  #earlierRows = 0;
  #blockRows = 0;
  #lines: number[] = [];
  readonly #columns = new Map<string, ColumnCollector>();

  constructor(
    private readonly settings: ReadSettings,
    private readonly inBatches: boolean,
  ) {}

  get isFullBatch(): boolean {
    const isLarge = this.rowCount >= BATCH_ROWS || this.rowCount * this.#columns.size >= BATCH_CELLS;
    return this.inBatches && this.#blockRows === 0 && isLarge;
  }

  /** Whether each name is there, spelled as loosely as prediction allows. */
  hasColumns(names: readonly string[]): boolean {
    const present = new Set([...this.#columns.keys()].map(foldSpelling));
    return names.every((name) => present.has(foldSpelling(name)));
  }

  /** The columns of these names, which are cleaned as a CSV header's are. New ones are added. */
  open(givenNames: readonly string[]): ColumnCollector[] {
    const names = givenNames.map((name, index) => name.trim().normalize() || `x${index}`);
    const repeat = findRepeat(names);
    if (repeat !== undefined)
      refuseFile(`${this.settings.name} has two columns named ${showValue(repeat)}. Rename one.`);
    const columns = names.map((name) => {
      const column = this.#columns.get(name) ?? new ColumnCollector(this.settings);
      this.#columns.set(name, column);
      return column;
    });
    this.#checkSize(this.rowCount + this.#blockRows);
    return columns;
  }

  /** Refuses at once a file that declares too many rows. */
  expectRows(count: number): void {
    if (!this.inBatches) this.#checkSize(count);
  }

  /** Gives the row at which the block starts. */
  beginRows(count: number): number {
    this.#checkSize(this.rowCount + count);
    this.#blockRows = count;
    return this.rowCount;
  }

  /** Messages name a row by its line, if it has one. */
  endRows(lines: readonly number[] = []): void {
    for (const line of lines) this.#lines.push(line);
    this.rowCount += this.#blockRows;
    this.#blockRows = 0;
  }

  /** Takes out the rows so far. The columns stay. */
  *finish(): Steps<Table> {
    const [{ rowCount }, fileName] = [this, this.settings.name];
    if (this.#columns.size === 0) refuseFile(`There is no table in ${fileName}: it is empty.`);
    const place = createPlace(Float64Array.from(this.#lines), this.#earlierRows, fileName);
    const isOmitted = this.keys?.finish();
    const columns = new Map<string, Column>();
    // A block of JSON records in which a nested object is always null gives an empty column of the object's own name.
    const parents = listParents(this.settings.format?.startsWith('json') ? this.#columns.keys() : []);
    for (const [name, column] of this.#columns) {
      if (parents.has(name) && column.isBlank) this.#columns.delete(name);
      else columns.set(name, yield* column.finish(rowCount, { title: columnTitle(name), place, isOmitted }));
    }
    this.#earlierRows += rowCount;
    this.rowCount = 0;
    this.#lines = [];
    return new Table(columns, rowCount);
  }

  #checkSize(rowCount: number): void {
    const width = this.#columns.size;
    checkLimit('features', width, this.settings.name);
    checkLimit('rows', rowCount, this.settings.name);
    checkLimit('cells', rowCount * width, this.settings.name);
  }
}

function createPlace(lines: Float64Array, earlierRows: number, fileName: string): Column['place'] {
  return (row) => `${lines.length > 0 ? `line ${lines[row]}` : `row ${earlierRows + row + 1}`} of ${fileName}`;
}
