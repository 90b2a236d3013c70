import type { Steps } from '../../core/steps.js';
import { type Column, isNumberArray } from '../../data/column.js';
import type { Floats } from '../../data/number-array.js';
import { inSlices } from '../../data/slices.js';
import { isAmbiguousPoint } from '../../data/text/spelling.js';
import { WrittenCellsBuilder } from '../../data/text/written-cells.js';
import { cellToNumber, listMissingNumbers, POINT_STYLE } from '../../data/text/written-number.js';
import type { Temporal } from '../../data/typed-cells.js';
import type { CsvOptions } from '../csv-options.js';
import { spellCell, TemporalCells, toTime } from './cells.js';

/**
 * Gathers one column from runs of cells. Numbers stay numbers. Once there is anything else, the column is held as a CSV
 * file would spell it, so that one set of rules decides what it is.
 */
export class ColumnCollector {
  /** Set where its numbers are milliseconds. */
  holds: Temporal | undefined;
  #runs: { start: number; numbers: Floats }[] = [];
  #text: WrittenCellsBuilder | undefined;
  #textLength = 0;
  #firstNestedRow: number | undefined;
  #groupsByPoint = false;

  constructor(private readonly options: CsvOptions) {}

  get isNested(): boolean {
    return this.#firstNestedRow !== undefined;
  }

  get isBlank(): boolean {
    return !this.isNested && !this.#text && this.#runs.every(({ numbers }) => numbers.every(Number.isNaN));
  }

  /** For a cell that is a list, an object or binary data. The column can then be named, but not used. */
  markNested(row: number): void {
    this.#firstNestedRow ??= row;
    this.#runs = [];
    this.#text = undefined;
  }

  /** Copies cells that start at row `start`. Rows that are passed over are missing. */
  add(start: number, cells: ArrayLike<unknown>): void {
    if (this.isNested) return;
    const numbers = this.#text ? undefined : copyNumbers(cells);
    if (numbers)
      this.#runs.push({ start, numbers: this.#dropMissing(this.holds === 'dates' ? numbers.map(toTime) : numbers) });
    else {
      for (const run of this.#runs.splice(0)) this.#spell(run.start, run.numbers);
      this.#spell(start, cells);
    }
  }

  /** Takes out the cells so far. */
  *finish(rowCount: number, naming: Omit<Column, 'cells'>): Steps<Column> {
    const [runs, text, nestedRow] = [this.#runs, this.#text, this.#firstNestedRow];
    if (text) this.#spell(rowCount, []);
    [this.#runs, this.#text, this.#textLength, this.#firstNestedRow] = [[], undefined, 0, undefined];
    if (nestedRow !== undefined) {
      // Every cell is one object, which whatever reads the column refuses, even from a part of the rows.
      return { ...naming, cells: new Array(rowCount).fill({}), place: () => naming.place(nestedRow) };
    }
    if (text) return { ...naming, cells: text.finish(), groupsByPoint: this.#groupsByPoint };
    const isNarrow = runs.length > 0 && runs.every(({ numbers }) => numbers instanceof Float32Array);
    const cells = new (isNarrow ? Float32Array : Float64Array)(rowCount);
    yield* inSlices(rowCount, (start, end) => cells.fill(NaN, start, end));
    for (const { start, numbers } of runs) {
      cells.set(numbers, start);
      yield;
    }
    const missing = listMissingNumbers({ ...POINT_STYLE, options: this.options });
    return { ...naming, cells: this.holds ? new TemporalCells(cells, this.holds) : cells, missing };
  }

  #dropMissing(numbers: Floats): Floats {
    const round = numbers instanceof Float32Array ? Math.fround : Number;
    const missing = this.options.missing?.map((text) => round(cellToNumber(text) ?? NaN));
    return missing ? numbers.map((value) => (missing.includes(value) ? NaN : value)) : numbers;
  }

  #spell(start: number, cells: ArrayLike<unknown>): void {
    this.#text ??= new WrittenCellsBuilder({ ...POINT_STYLE, options: this.options });
    const text = this.#text;
    for (let row = this.#textLength; row < start; row++) text.add('');
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      this.#groupsByPoint ||= this.options.decimal === ',' && typeof cell === 'string' && isAmbiguousPoint(cell.trim());
      const spelling = spellCell(cell, this.options);
      if (spelling !== undefined) text.add(spelling);
      else {
        this.markNested(start + index);
        return;
      }
    }
    this.#textLength = start + cells.length;
  }
}

/** Undefined unless every cell is missing or a number that a float holds exactly. */
function copyNumbers(cells: ArrayLike<unknown>): Floats | undefined {
  if (isNumberArray(cells)) return new (cells instanceof Float32Array ? Float32Array : Float64Array)(cells);
  const numbers = new Float64Array(cells.length);
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (typeof cell === 'number') numbers[index] = cell;
    else if (cell === null || cell === undefined) numbers[index] = NaN;
    else if (typeof cell === 'bigint' && Number.isSafeInteger(Number(cell))) numbers[index] = Number(cell);
    else if (cell instanceof Date) numbers[index] = cell.getTime();
    else return undefined;
  }
  return numbers;
}
