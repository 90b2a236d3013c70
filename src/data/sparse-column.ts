import { TreefitError } from '../core/errors.js';
import { MODEL_LIMITS } from '../core/model-limits.js';
import type { Column } from './column.js';
import { columnTitle } from './names.js';
import type { Floats, SparseCells } from './sparse-cells.js';

/** What the sparse columns of one table share. */
export interface SparseSource {
  readonly place: Column['place'];
  /** How many cells its columns have been spelled out to. */
  denseCells: number;
}

/** A feature reads `sparse`. Any other use, such as a target or categories, reads `cells`, which spells out the zeros. */
export class SparseColumn implements Column {
  readonly place: Column['place'];
  #dense: Floats | undefined;

  constructor(
    private readonly name: string,
    readonly sparse: SparseCells,
    private readonly source: SparseSource,
    readonly labelsRows?: boolean,
  ) {
    this.place = source.place;
  }

  get title(): string {
    return columnTitle(this.name);
  }

  get cells(): Floats {
    if (this.#dense) return this.#dense;
    if (this.source.denseCells + this.sparse.length > MODEL_LIMITS.cells) {
      const problem = `Sparse columns that are not read as plain numbers go dense, and these have more than ${MODEL_LIMITS.cells} cells.`;
      throw new TreefitError(
        'LIMIT_EXCEEDED',
        `${problem} List fewer in \`categorical\`, or use a sample of the rows.`,
      );
    }
    this.source.denseCells += this.sparse.length;
    this.#dense = this.sparse.subarray();
    return this.#dense;
  }

  take(rows: Uint32Array): SparseColumn {
    let source = takenSources.get(rows);
    if (source?.from !== this.source) {
      const { place } = this;
      source = { from: this.source, place: (row) => place(rows[row]), denseCells: 0 };
      takenSources.set(rows, source);
    }
    return new SparseColumn(this.name, this.sparse.take(rows), source, this.labelsRows);
  }
}

/** Columns of one table that are taken by one list of rows are again of one table. */
const takenSources = new WeakMap<Uint32Array, SparseSource & { readonly from: SparseSource }>();
