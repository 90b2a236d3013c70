import { bytesOf } from '../core/arrays.js';
import type { Steps } from '../core/steps.js';
import type { Feature, NumberArray } from '../data/schema.js';
import { footprint, type Region } from './arena.js';
import type { Pointer } from './exports.js';
import type { Kernel } from './instance.js';
import type { Range } from './ranges.js';

const BYTES_PER_STEP = 1 << 22;

/** Words of the `Column` record of assembly/columns/column.ts. */
const [CELLS, CELL_BYTES, TABLE, VALUE_BYTES, CODE_COUNT, IS_EVENLY_SPACED] = [0, 1, 2, 3, 4, 6];

export type Values = Float32Array | Float64Array;

/** Float32 where every value of the cells' type is exact in it. */
export function valueTypeOf(cells: NumberArray): typeof Float32Array | typeof Float64Array {
  return cells.BYTES_PER_ELEMENT < 4 || cells instanceof Float32Array ? Float32Array : Float64Array;
}

/** Room for a feature's values, or for the table of them that ranking leaves in their place, with one for missing. */
export function valueRoomOf({ categories }: Feature, cells: NumberArray): number {
  return categories ? (categories.length + 1) * 4 : (cells.length + 1) * valueTypeOf(cells).BYTES_PER_ELEMENT;
}

/** Copies a feature's cells in: numbers to `values`, and categories to `codes`. */
export function stageColumn(
  { exports, memory }: Kernel,
  { categories }: Feature,
  cells: NumberArray,
  { columns, index, values, codes }: { columns: Pointer; index: number; values: Pointer; codes: Pointer },
): void {
  if (categories) {
    new Uint8Array(memory.buffer, codes, cells.byteLength).set(bytesOf(cells));
    exports.describeCategories(columns, index, codes, cells.BYTES_PER_ELEMENT, values, categories.length);
  } else {
    const Values = valueTypeOf(cells);
    new Values(memory.buffer, values, cells.length).set(cells);
    exports.describeValues(columns, index, values, Values.BYTES_PER_ELEMENT);
  }
}

/** Copies a range of rows into the arena and returns the kernels' table of columns. */
export function* stageColumns(
  kernel: Kernel,
  region: Region,
  features: readonly Feature[],
  sources: readonly NumberArray[],
  { start, end }: Range,
): Steps<Pointer> {
  const columns = region.allocate(features.length * kernel.exports.columnBytes());
  let bytes = 0;
  for (const [index, feature] of features.entries()) {
    const cells = end - start === sources[index].length ? sources[index] : sources[index].subarray(start, end);
    const values = region.allocate(valueRoomOf(feature, cells));
    const codes = feature.categories ? region.allocate(cells.byteLength) : 0;
    stageColumn(kernel, feature, cells, { columns, index, values, codes });
    bytes += cells.byteLength;
    if (bytes < BYTES_PER_STEP) continue;
    bytes = 0;
    yield;
  }
  return columns;
}

/** One staged column, in a shared memory. */
export class ColumnRecord {
  readonly #memory: WebAssembly.Memory;
  readonly #words: Uint32Array;

  constructor({ exports, memory }: Kernel, columns: Pointer, index: number) {
    this.#memory = memory;
    this.#words = new Uint32Array(memory.buffer, columns + index * exports.columnBytes(), IS_EVENLY_SPACED + 1);
  }

  get tableBytes(): number {
    const words = this.#words;
    return words[TABLE] ? (words[CODE_COUNT] + 1) * words[VALUE_BYTES] : 0;
  }

  get cellBytes(): number {
    return this.#words[CELL_BYTES];
  }

  viewTable(): Values | undefined {
    const words = this.#words;
    return words[TABLE] ? this.#viewValues(words[TABLE], words[CODE_COUNT] + 1) : undefined;
  }

  viewCells(rowCount: number, areCodes: boolean): Values | Uint8Array | Uint16Array | Uint32Array {
    const words = this.#words;
    if (!areCodes) return this.#viewValues(words[CELLS], rowCount);
    const Codes = words[CELL_BYTES] === 1 ? Uint8Array : words[CELL_BYTES] === 2 ? Uint16Array : Uint32Array;
    return new Codes(this.#memory.buffer, words[CELLS], rowCount);
  }

  /** Gives a copy of the table, and leaves the column with codes alone. */
  takeTable(): Values {
    const table = (this.viewTable() as Values).slice();
    this.setTable(0);
    return table;
  }

  /** Marks the cells as codes of `table`, wherever that is kept. */
  setRanked(table: Values, isEvenlySpaced: boolean): void {
    this.#words[VALUE_BYTES] = table.BYTES_PER_ELEMENT;
    this.#words[CODE_COUNT] = table.length - 1;
    this.#words[IS_EVENLY_SPACED] = Number(isEvenlySpaced);
  }

  setTable(table: Pointer): void {
    this.#words[TABLE] = table;
  }

  /** Moves the table and then the cells down to `target`, and returns where the next column may go. */
  moveDown(target: Pointer, rowCount: number): Pointer {
    const cells = this.#words[TABLE] ? this.#move(TABLE, this.tableBytes, target) : target;
    return this.#move(CELLS, rowCount * this.cellBytes, cells);
  }

  #viewValues(start: Pointer, length: number): Values {
    return new (this.#words[VALUE_BYTES] === 4 ? Float32Array : Float64Array)(this.#memory.buffer, start, length);
  }

  #move(field: number, bytes: number, target: Pointer): Pointer {
    const distance = this.#words[field] - target;
    if (distance > 0) new Uint8Array(this.#memory.buffer, target, distance + bytes).copyWithin(0, distance);
    this.#words[field] = target;
    return target + footprint(bytes);
  }
}
