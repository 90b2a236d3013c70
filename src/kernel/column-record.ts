import { footprint } from './arena.js';
import type { Values } from './columns.js';
import type { Pointer } from './exports.js';
import type { Kernel } from './instance.js';

/** Words of the `Column` record of assembly/columns/column.ts. */
const [CELLS, CELL_BYTES, TABLE, VALUE_BYTES, CODE_COUNT, IS_EVENLY_SPACED] = [0, 1, 2, 3, 4, 6];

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
