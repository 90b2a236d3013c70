import { HAS_TEXTS, TEXT } from '../core/kernel-constants.generated.js';
import { WrittenCellsBuilder } from '../data/text/written-cells.js';

/** Cells that the CSV kernel has read. Where the form is `TEXT`, the number is an index into `texts`. */
export interface CellRun {
  readonly forms: Uint8Array;
  readonly numbers: Float64Array;
  readonly texts: readonly string[];
  /** For each text, the builder that last met it and the form that it gave. Saves looking the text up in each row. */
  readonly lastReaders: unknown[];
  readonly lastForms: Uint32Array;
}

/** A shorter run is copied faster cell by cell than through views. */
const SHORTEST_BULK_COPY = 33;

/** Builds a column of a file, from single cells and from the kernel's runs of them. */
export class CsvColumnBuilder extends WrittenCellsBuilder {
  get isBlank(): boolean {
    return this.numbers === null && this.texts.length === 0;
  }

  /** `contents` are the `HAS_` bits of the cells to come. */
  hasRoom(count: number, contents = 0): boolean {
    return this.length + count <= this.forms.length && this.holds(contents);
  }

  /** Takes `count` cells of `run` from `start`. There must be room. */
  addRun(run: CellRun, start: number, count: number, contents: number): void {
    const first = this.length;
    const { forms, numbers } = this;
    this.length += count;
    if (!(contents & HAS_TEXTS) && count >= SHORTEST_BULK_COPY) {
      forms.set(run.forms.subarray(start, start + count), first);
      numbers?.set(run.numbers.subarray(start, start + count), first);
      return;
    }
    for (let index = start, row = first; row < this.length; index++, row++) {
      if (run.forms[index] === TEXT) this.writeRunText(row, run, run.numbers[index]);
      else this.put(row, run.forms[index], run.numbers[index]);
    }
  }

  private writeRunText(row: number, { texts, lastReaders, lastForms }: CellRun, index: number): void {
    if (lastReaders[index] === this) {
      this.put(row, lastForms[index], NaN);
      return;
    }
    this.write(row, texts[index]);
    if (this.forms[row] < TEXT) return;
    lastReaders[index] = this;
    lastForms[index] = this.forms[row];
  }
}
