import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { isList } from './column.js';
import { inSlices } from './slices.js';

/** A column being filled. It stays a typed array for as long as it meets only numbers and gaps. */
class Collector {
  numbers: Float64Array | null = null;
  values: unknown[] | null = null;

  constructor(
    readonly name: string,
    readonly isWanted: boolean,
    private readonly rowCount: number,
  ) {}

  set(row: number, cell: unknown): void {
    if (this.numbers !== null && typeof cell === 'number') this.numbers[row] = cell;
    else if (this.values !== null) this.values[row] = cell;
    else if (this.isWanted && cell !== null && cell !== undefined) this.begin(row, cell);
  }

  finish(): ArrayLike<unknown> {
    return this.values ?? this.numbers ?? new Float64Array(this.isWanted ? this.rowCount : 0).fill(NaN);
  }

  private begin(row: number, cell: unknown): void {
    if (typeof cell === 'number') {
      this.numbers = new Float64Array(this.rowCount).fill(NaN);
    } else {
      this.values = this.numbers ? Array.from(this.numbers) : new Array(this.rowCount).fill(null);
      this.numbers = null;
    }
    this.set(row, cell);
  }
}

export type IsWanted = (name: string) => boolean;
/** Columns that were not wanted are there by name, with no cells. */
export type NamedCells = [name: string, cells: ArrayLike<unknown>][];

export function* transposeRecords(records: readonly unknown[], isWanted: IsWanted): Steps<NamedCells> {
  const byName = new Map<string, Collector>();
  const findCollector = (name: string): Collector => {
    let collector = byName.get(name);
    if (!collector) {
      checkLimit('features', byName.size + 1, 'The data');
      collector = new Collector(name, isWanted(name), records.length);
      byName.set(name, collector);
    }
    return collector;
  };
  const expected: Collector[] = [];
  yield* inSlices(
    records.length,
    (start, end) => collectRecords(records, start, end, expected, findCollector),
    Object.keys(records[0] ?? {}).length,
  );
  return finishAll([...byName.values()]);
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
  yield* inSlices(rows.length, (start, end) => collectRows(rows, start, end, collectors), names.length);
  return finishAll(collectors);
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

function finishAll(collectors: readonly Collector[]): NamedCells {
  return collectors.map((collector) => [collector.name, collector.finish()]);
}
