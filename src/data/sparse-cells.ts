// A column of numbers that holds only its cells that are not 0.

import { bisectLeft } from 'd3-array';
import type { Steps } from '../core/steps.js';
import { takeValues } from './codes.js';
import type { NumberArray } from './number-array.js';
import { inSlices } from './slices.js';

export type Floats = Float32Array | Float64Array;

export interface FloatType {
  new (length: number): Floats;
  new (buffer: ArrayBufferLike, start: number, length: number): Floats;
  readonly BYTES_PER_ELEMENT: number;
}

/** Float32 where every value of the cells' type is exact in it. */
export function floatTypeOf(cells: NumberArray): FloatType {
  return cells.BYTES_PER_ELEMENT < 4 || cells instanceof Float32Array ? Float32Array : Float64Array;
}

/** Where each row stands in a list of rows, as a chain of places that count from 1. */
interface Places {
  readonly first: Uint32Array;
  readonly next: Uint32Array;
  readonly ascends: boolean;
}

/** The same rows are taken from every column, and a list of rows never changes once it has been used. */
const placesOfLists = new WeakMap<Uint32Array, Places>();

export function findPlaces(picked: Uint32Array, rowCount: number): Places {
  const known = placesOfLists.get(picked);
  if (known?.first.length === rowCount) return known;
  const [first, next] = [new Uint32Array(rowCount), new Uint32Array(picked.length + 1)];
  for (let place = picked.length; place > 0; place--) {
    next[place] = first[picked[place - 1]];
    first[picked[place - 1]] = place;
  }
  const places = { first, next, ascends: picked.every((row, place) => place === 0 || row >= picked[place - 1]) };
  placesOfLists.set(picked, places);
  return places;
}

export class SparseCells {
  constructor(
    readonly length: number,
    /** The rows that are filled, in ascending order. */
    readonly rows: Uint32Array,
    /** None is 0. NaN is missing, as in any column. */
    readonly values: Floats,
  ) {}

  get byteLength(): number {
    return this.rows.byteLength + this.values.byteLength;
  }

  at(row: number): number {
    const place = bisectLeft(this.rows, row);
    return this.rows[place] === row ? this.values[place] : 0;
  }

  /** Writes the filled cells from the row `start` on into `target`, which holds zeros. */
  scatter(target: Floats, start = 0): Floats {
    const { rows, values } = this;
    const end = start + target.length;
    for (let place = start && bisectLeft(rows, start); place < rows.length && rows[place] < end; place++) {
      target[rows[place] - start] = values[place];
    }
    return target;
  }

  /** Unlike a typed array's, this is a dense copy. */
  subarray(start = 0, end = this.length): Floats {
    return this.scatter(new (floatTypeOf(this.values))(Math.min(end, this.length) - start), start);
  }

  /** The given rows, in any order and with any repeats. It takes time for the filled cells alone. */
  take(picked: Uint32Array): SparseCells {
    const { rows, values } = this;
    const { first, next, ascends } = findPlaces(picked, this.length);
    let count = 0;
    for (let cell = 0; cell < rows.length; cell++)
      for (let place = first[rows[cell]]; place; place = next[place]) count++;
    const taken = new SparseCells(picked.length, new Uint32Array(count), new (floatTypeOf(values))(count));
    for (let cell = 0, end = 0; end < count; cell++) {
      for (let place = first[rows[cell]]; place; place = next[place]) {
        taken.rows[end] = place - 1;
        taken.values[end++] = values[cell];
      }
    }
    if (ascends) return taken;
    taken.rows.sort();
    for (let cell = 0; cell < count; cell++) taken.values[cell] = this.at(picked[taken.rows[cell]]);
    return taken;
  }
}

/** Only a numeric feature may be sparse. Both forms have `length`, `at` and `subarray`, and `denseOf` gives an array. */
export type FeatureCells = NumberArray | SparseCells;

export const isSparse = (cells: FeatureCells): cells is SparseCells => !ArrayBuffer.isView(cells);

/** Every cell, the zeros too. */
export const denseOf = (cells: FeatureCells): NumberArray => (isSparse(cells) ? cells.subarray() : cells);

/** The cells that take memory. */
export const storedOf = (cells: FeatureCells): NumberArray => (isSparse(cells) ? cells.values : cells);

/** A range of rows, in the form that the cells have. */
export function sliceCells(cells: FeatureCells, start: number, end: number): FeatureCells {
  if (end - start === cells.length) return cells;
  if (!isSparse(cells)) return cells.subarray(start, end);
  const [first, last] = [bisectLeft(cells.rows, start), bisectLeft(cells.rows, end)];
  const rows = cells.rows.slice(first, last);
  for (let cell = 0; cell < rows.length; cell++) rows[cell] -= start;
  return new SparseCells(end - start, rows, cells.values.subarray(first, last));
}

export function sparseOf(cells: FeatureCells): SparseCells {
  if (isSparse(cells)) return cells;
  let count = 0;
  for (let row = 0; row < cells.length; row++) count += Number(cells[row] !== 0);
  const [rows, values] = [new Uint32Array(count), new (floatTypeOf(cells))(count)];
  for (let row = 0, end = 0; end < count; row++) {
    rows[end] = row;
    end += Number(cells[row] !== 0);
  }
  for (let cell = 0; cell < count; cell++) values[cell] = cells[rows[cell]];
  return new SparseCells(cells.length, rows, values);
}

/** As `takeValues`, in the form that the cells have. */
export function* takeCells(cells: FeatureCells, rows: Uint32Array): Steps<FeatureCells> {
  if (!isSparse(cells)) return yield* takeValues(cells, rows);
  let taken = cells;
  yield* inSlices(1, () => (taken = cells.take(rows)), cells.rows.length);
  return taken;
}
