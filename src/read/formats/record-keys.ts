// A table does not tell a key that a record omitted from a null, though a model of sparse data takes one as 0.

import { bisectRight } from 'd3-array';
import { MODEL_LIMITS } from '../../core/model-limits.js';
import type { Column } from '../../data/column.js';
import { listParents } from '../../data/names.js';
import { readNested } from '../../data/nested.js';

/** Notes which records of a file have a key whose value may be read as missing. */
export class RecordKeys {
  /** By dotted name: where each run of such rows starts and ends. */
  #edges = new Map<string, number[]>();

  /** `toName` gives the column of a dotted name. With `notesNumbers`, a number too may be missing. */
  constructor(
    private readonly toName: (path: string) => string,
    private readonly notesNumbers: boolean,
  ) {}

  /** Rows must come in order. */
  add(row: number, record: Record<string, unknown>, prefix = '', depth = 0): void {
    for (const key in record) {
      const cell = record[key];
      if (Number.isFinite(cell) && !this.notesNumbers) continue;
      const [nested, path] = [readNested(cell), prefix + key];
      if (nested && depth < MODEL_LIMITS.nesting) this.add(row, nested, `${path}.`, depth + 1);
      else this.#note(row, path);
    }
  }

  /** Takes out the rows so far. A part of a nested object is not omitted where the object is null. */
  finish(): Column['isOmitted'] {
    const byName = new Map(Array.from(this.#edges, ([path, edges]) => [this.toName(path), edges]));
    this.#edges = new Map();
    const lacksKey = (row: number, name: string): boolean => bisectRight(byName.get(name) ?? [], row) % 2 === 0;
    return (row, name) =>
      lacksKey(row, name) && (!name.includes('.') || [...listParents([name])].every((parent) => lacksKey(row, parent)));
  }

  #note(row: number, path: string): void {
    const edges = this.#edges.get(path);
    if (!edges) this.#edges.set(path, [row, row + 1]);
    else if (edges[edges.length - 1] === row) edges[edges.length - 1]++;
    else if (edges[edges.length - 1] < row) edges.push(row, row + 1);
  }
}
