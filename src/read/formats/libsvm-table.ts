// The table of a libsvm file. Its columns are named by their indexes as written, so that two files always agree.

import { TreefitError } from '../../core/errors.js';
import type { Steps } from '../../core/steps.js';
import type { Column } from '../../data/column.js';
import { columnTitle } from '../../data/names.js';
import { SparseCells, sparseOf } from '../../data/sparse-cells.js';
import { SparseColumn, type SparseSource } from '../../data/sparse-column.js';
import { transposeSparseRows } from '../../data/sparse-matrix.js';
import { Table } from '../../data/table.js';
import type { Origin } from '../origin.js';

export interface LibsvmRows {
  /** As `indptr`. */
  readonly ends: number[];
  /** These three have holes for the rows without. */
  readonly labels: number[];
  readonly labelLists: number[][];
  readonly queries: string[];
  readonly lines: number[];
  readonly indices: Int32Array;
  readonly values: Float64Array;
  /** One more than the highest index. */
  readonly width: number;
  /** Unset if the file has no index 0, and the user has not said. */
  readonly firstIndex: number | undefined;
  /** Whether a line so far has had several labels. Each label then gets a column of 0 and 1. */
  readonly hasLabelLists: boolean;
}

/** A file's column, or a matrix's. */
const INDEXED_NAME = /^([fx])(0|[1-9]\d*)$/;
const LABEL_NAME = /^label(0|[1-9]\d*)$/;

/** A file does not say how wide it is or which labels there are, so a column that it never mentions holds zeros. */
class LibsvmColumns extends Map<string, Column> {
  constructor(
    readonly zeros: SparseCells,
    readonly source: SparseSource,
    readonly firstIndex: number | undefined,
    readonly fileName: string,
    readonly hasLabelLists: boolean,
  ) {
    super();
  }

  override has(name: string): boolean {
    return super.has(name) || INDEXED_NAME.test(name) || this.#isLabel(name);
  }

  override get(name: string): Column | undefined {
    const column = super.get(name) ?? (this.#isLabel(name) ? this.#markLabel(name) : undefined);
    const match = column ? null : INDEXED_NAME.exec(name);
    if (!match) return column;
    if (match[1] === 'f') return new SparseColumn(name, this.zeros, this.source);
    if (this.firstIndex !== undefined) return this.get(`f${Number(match[2]) + this.firstIndex}`);
    const problem = `${columnTitle(name)} is that of a matrix, and ${this.fileName} does not show whether its indexes count from 0 or 1.`;
    throw new TreefitError('MISSING_COLUMN', `${problem} Read it with \`firstIndex\` set to one of them.`);
  }

  #isLabel(name: string): boolean {
    return LABEL_NAME.test(name) && (this.hasLabelLists || super.has('label'));
  }

  /** A file to score may happen to have just one label on each line. */
  #markLabel(name: string): Column {
    const labels = super.get('label')?.cells as Float64Array | undefined;
    const wanted = Number(name.slice('label'.length));
    const marks = labels ? sparseOf(labels.map((label) => Number(label === wanted))) : this.zeros;
    return new SparseColumn(name, marks, this.source, true);
  }
}

class LibsvmTable extends Table {
  override take(rowIndexes: ArrayLike<number>): Table {
    const { zeros, source, firstIndex, fileName, hasLabelLists } = this.sourceColumns as LibsvmColumns;
    const { sourceColumns, rowCount } = super.take(rowIndexes);
    const rows = Uint32Array.from(rowIndexes);
    const place = (row: number): string => source.place(rows[row]);
    const columns = new LibsvmColumns(zeros.take(rows), { place, denseCells: 0 }, firstIndex, fileName, hasLabelLists);
    for (const [name, column] of sourceColumns) columns.set(name, column);
    return new LibsvmTable(columns, rowCount);
  }
}

function narrow(values: Float64Array): Float32Array | Float64Array {
  for (let cell = 0; cell < values.length; cell++) {
    if (Math.fround(values[cell]) !== values[cell] && !Number.isNaN(values[cell])) return values;
  }
  return new Float32Array(values);
}

/** The rows that have each label, in the order of the labels. */
function listLabelledRows({ labels, labelLists, lines }: LibsvmRows, origin: Origin): [number, number[]][] {
  const byLabel = new Map<number, number[]>();
  for (let row = 0; row < lines.length; row++) {
    for (const label of labelLists[row] ?? (row in labels ? [labels[row]] : [])) {
      if (!Number.isSafeInteger(label) || label < 0)
        throw origin.error(
          lines[row],
          `has the label ${label}, but in a file with lists of labels each is a whole number, 0 or more.`,
        );
      const rows = byLabel.get(label);
      if (!rows) byLabel.set(label, [row]);
      else if (rows.at(-1) !== row) rows.push(row);
    }
  }
  return [...byLabel].sort(([left], [right]) => left - right);
}

export function* makeLibsvmTable(rows: LibsvmRows, origin: Origin): Steps<Table> {
  const { ends, labels, queries, indices, values, width, firstIndex, hasLabelLists } = rows;
  const lines = Uint32Array.from(rows.lines);
  const rowCount = lines.length;
  const place = (row: number): string => origin.place(lines[row]);
  const source = { place, denseCells: 0 };
  const zeros = new SparseCells(rowCount, new Uint32Array(), new Float32Array());
  const columns = new LibsvmColumns(zeros, source, firstIndex, origin.name, hasLabelLists);
  // One label would give another away, so they all count as labelling the rows, and are no features.
  if (hasLabelLists) {
    for (const [label, marked] of listLabelledRows(rows, origin)) {
      const cells = new SparseCells(rowCount, Uint32Array.from(marked), new Float32Array(marked.length).fill(1));
      columns.set(`label${label}`, new SparseColumn(`label${label}`, cells, source, true));
    }
  } else if (labels.length > 0) {
    const cells = new Float64Array(rowCount).fill(NaN);
    cells.set(labels);
    columns.set('label', { cells, title: columnTitle('label'), place, labelsRows: true });
  }
  if (queries.length > 0) {
    const cells = Array.from(lines, (_, row) => queries[row] ?? null);
    columns.set('qid', { cells, title: columnTitle('qid'), place, labelsRows: true });
  }
  const matrix = { rowCount, width, indptr: Uint32Array.from(ends), indices, data: narrow(values) };
  for (const [index, cells] of (yield* transposeSparseRows(matrix)).entries()) {
    if (index >= (firstIndex ?? 1)) columns.set(`f${index}`, new SparseColumn(`f${index}`, cells, source));
  }
  return new LibsvmTable(columns, rowCount);
}
