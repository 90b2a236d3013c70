import { footprint } from './arena.js';
import type { Values } from './columns.js';
import type { Pointer } from './exports.generated.js';
import type { Kernel } from './instance.js';
import { COLUMN, type Column } from './records.generated.js';

/** Every field of a column is a word. */
const wordOf = (field: keyof Column): number => COLUMN.fields[field][0] / 4;

/** One staged column, in a shared memory. */
export class ColumnRecord {
  readonly #memory: WebAssembly.Memory;
  readonly #words: Uint32Array;

  constructor({ memory }: Kernel, columns: Pointer, index: number) {
    this.#memory = memory;
    this.#words = new Uint32Array(memory.buffer, columns + index * COLUMN.bytes, COLUMN.bytes / 4);
  }

  get tableBytes(): number {
    const words = this.#words;
    return words[wordOf('table')] ? (words[wordOf('codeCount')] + 1) * words[wordOf('valueBytes')] : 0;
  }

  get cellBytes(): number {
    return this.#words[wordOf('cellBytes')];
  }

  /** 0 unless the column is listed. */
  get filledRows(): Pointer {
    return this.#words[wordOf('filledRows')];
  }

  viewTable(): Values | undefined {
    const words = this.#words;
    return words[wordOf('table')]
      ? this.#viewValues(words[wordOf('table')], words[wordOf('codeCount')] + 1)
      : undefined;
  }

  viewCells(rowCount: number, areCodes: boolean): Values | Uint8Array | Uint16Array | Uint32Array {
    const words = this.#words;
    if (!areCodes) return this.#viewValues(words[wordOf('cells')], rowCount);
    const Codes =
      words[wordOf('cellBytes')] === 1 ? Uint8Array : words[wordOf('cellBytes')] === 2 ? Uint16Array : Uint32Array;
    return new Codes(this.#memory.buffer, words[wordOf('cells')], rowCount);
  }

  /** Gives a copy of the table, and leaves the column with codes alone. */
  takeTable(): Values {
    const table = (this.viewTable() as Values).slice();
    this.setTable(0);
    return table;
  }

  /** Marks the cells as codes of `table`, wherever that is kept. */
  setRanked(table: Values, isEvenlySpaced: boolean): void {
    this.#words[wordOf('valueBytes')] = table.BYTES_PER_ELEMENT;
    this.#words[wordOf('codeCount')] = table.length - 1;
    this.#words[wordOf('isEvenlySpaced')] = Number(isEvenlySpaced);
  }

  setTable(table: Pointer): void {
    this.#words[wordOf('table')] = table;
  }

  setCells(cells: Pointer, filledRows: Pointer): void {
    this.#words[wordOf('cells')] = cells;
    this.#words[wordOf('filledRows')] = filledRows;
  }

  /** Moves the table and then the cells down to `target`, and returns where the next column may go. */
  moveDown(target: Pointer, rowCount: number): Pointer {
    const cells = this.#words[wordOf('table')] ? this.#move(wordOf('table'), this.tableBytes, target) : target;
    return this.#move(wordOf('cells'), rowCount * this.cellBytes, cells);
  }

  #viewValues(start: Pointer, length: number): Values {
    return new (this.#words[wordOf('valueBytes')] === 4 ? Float32Array : Float64Array)(
      this.#memory.buffer,
      start,
      length,
    );
  }

  #move(field: number, bytes: number, target: Pointer): Pointer {
    const distance = this.#words[field] - target;
    if (distance > 0) new Uint8Array(this.#memory.buffer, target, distance + bytes).copyWithin(0, distance);
    this.#words[field] = target;
    return target + footprint(bytes);
  }
}
