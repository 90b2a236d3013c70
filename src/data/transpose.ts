import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { isList } from './column.js';
import { inSlices } from './slices.js';

/** A column being filled. It stays a typed array for as long as it meets only numbers and gaps. */
export class Collector {
  numbers: Float64Array | null = null;
  values: unknown[] | null = null;
  /** Rows and their cells, in turn, that wait for `settle`: making many long arrays in one step would hold the thread. */
  private waiting: unknown[] = [];

  constructor(
    readonly name: string,
    readonly isWanted: boolean,
    private readonly rowCount: number,
  ) {}

  set(row: number, cell: unknown): void {
    if (this.numbers !== null && typeof cell === 'number') this.numbers[row] = cell;
    else if (this.values !== null) this.values[row] = cell;
    else if (this.isWanted && cell !== null && cell !== undefined) this.waiting.push(row, cell);
  }

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  /** Makes the array that the waiting cells need. */
  *settle(): Steps<void> {
    const { waiting, numbers, rowCount } = this;
    if (waiting.every((item) => typeof item === 'number')) {
      const gaps = new Float64Array(rowCount);
      yield* inSlices(rowCount, (start, end) => gaps.fill(NaN, start, end));
      this.numbers = gaps;
    } else {
      const values: unknown[] = new Array(rowCount);
      yield* inSlices(rowCount, (start, end) => {
        for (let row = start; row < end; row++)
          values[row] = numbers && !Number.isNaN(numbers[row]) ? numbers[row] : null;
      });
      [this.values, this.numbers] = [values, null];
    }
    for (let index = 0; index < waiting.length; index += 2) this.set(waiting[index] as number, waiting[index + 1]);
    this.waiting = [];
  }

  *finish(): Steps<ArrayLike<unknown>> {
    if (this.isWaiting || (this.isWanted && !this.values && !this.numbers)) yield* this.settle();
    return this.values ?? this.numbers ?? [];
  }
}

/** Runs `collect` over the rows, and settles the collectors as it goes. They may grow in number meanwhile. */
export function* collectInSlices(
  collectors: readonly Collector[],
  rowCount: number,
  collect: (start: number, end: number) => void,
  cellsPerRow: number,
): Steps<NamedCells> {
  const slices = inSlices(rowCount, collect, cellsPerRow);
  while (!slices.next().done) {
    yield;
    for (const collector of collectors) if (collector.isWaiting) yield* collector.settle();
  }
  const named: NamedCells = [];
  for (const collector of collectors) named.push([collector.name, yield* collector.finish()]);
  return named;
}

export type IsWanted = (name: string) => boolean;
/** Columns that were not wanted are there by name, with no cells. */
export type NamedCells = [name: string, cells: ArrayLike<unknown>][];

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
