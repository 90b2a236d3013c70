import type { Steps } from '../core/steps.js';
import { inSlices } from './slices.js';

/** Columns that were not wanted are there by name, with no cells. */
export type NamedCells = [name: string, cells: ArrayLike<unknown>][];

/** A rare key gets no array until the end, so records with too many keys are refused before those fill the memory. */
const MOST_WAITING = 16;

/** A column being filled. It stays a typed array for as long as it meets only numbers and gaps. */
export class Collector {
  numbers: Float64Array | null = null;
  values: unknown[] | null = null;
  /** Rows and their cells, in turn, that wait for `settle`: making many long arrays in one step would hold the thread. */
  waiting: unknown[] = [];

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
        if (numbers)
          for (let row = start; row < end; row++) values[row] = Number.isNaN(numbers[row]) ? null : numbers[row];
      });
      [this.values, this.numbers] = [values, null];
    }
    for (let index = 0; index < waiting.length; index += 2) this.set(waiting[index] as number, waiting[index + 1]);
    this.waiting = [];
  }

  *finish(): Steps<ArrayLike<unknown>> {
    if (this.waiting.length > 0 || (this.isWanted && !this.values && !this.numbers)) yield* this.settle();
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
    for (const collector of collectors) if (collector.waiting.length > MOST_WAITING) yield* collector.settle();
  }
  const named: NamedCells = [];
  for (const collector of collectors) named.push([collector.name, yield* collector.finish()]);
  return named;
}
