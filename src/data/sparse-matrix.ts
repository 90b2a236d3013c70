// Checks a matrix of compressed sparse rows, and turns it into sparse columns.

import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { type Column, isList, isNumberArray } from './column.js';
import type { NumberArray, SparseMatrix } from './schema.js';
import { inSlices } from './slices.js';
import { type Floats, floatTypeOf, SparseCells } from './sparse-cells.js';
import { SparseColumn } from './sparse-column.js';

/** A matrix whose `indptr` is sound. Its indexes are checked as they are read. */
export interface SparseRows {
  readonly rowCount: number;
  readonly width: number;
  readonly indptr: NumberArray;
  readonly indices: NumberArray;
  readonly data: NumberArray;
}

function refuse(problem: string): never {
  throw new TreefitError('INVALID_DATA', `The sparse matrix ${problem}`);
}

function readList(matrix: SparseMatrix, name: keyof SparseMatrix): NumberArray {
  const list: unknown = matrix[name];
  if (!isList(list)) refuse(`needs an array as \`${name}\`, not ${showValue(list)}.`);
  if (isNumberArray(list)) return list;
  const numbers = new Float64Array(list.length);
  for (let place = 0; place < list.length; place++) {
    const item = name === 'data' ? (list[place] ?? NaN) : list[place];
    if (typeof item !== 'number' && typeof item !== 'bigint')
      refuse(`has ${showValue(item)} at ${place} in \`${name}\`, where a number is needed.`);
    numbers[place] = Number(item);
  }
  // Kernels take whole indexes as they are.
  return name === 'indices' && numbers.every((index) => (index | 0) === index) ? new Int32Array(numbers) : numbers;
}

export function readSparseRows(matrix: SparseMatrix): SparseRows {
  const { format = 'csr' } = matrix as { format?: unknown };
  if (format !== 'csr') refuse(`has the format ${showValue(format)}, but must be stored row by row, as CSR.`);
  const [shape, indptr, indices, data] = (['shape', 'indptr', 'indices', 'data'] as const).map((name) =>
    readList(matrix, name),
  );
  const [rowCount, width] = shape;
  if (shape.length !== 2 || !shape.every((size) => Number.isInteger(size) && size >= 0))
    refuse(`has the \`shape\` [${shape.subarray(0, 4).join(', ')}], but needs two whole numbers: rows and columns.`);
  checkLimit('rows', rowCount, 'The sparse matrix');
  checkLimit('features', width, 'The sparse matrix');
  if (indptr.length !== rowCount + 1) {
    const hint = indptr.length === width + 1 ? ' It must be stored row by row, as CSR, and not as CSC.' : '';
    refuse(
      `has ${rowCount} rows by its \`shape\`, so \`indptr\` needs ${rowCount + 1} numbers, not ${indptr.length}.${hint}`,
    );
  }
  if (indices.length !== data.length)
    refuse(`has ${indices.length} \`indices\`, but ${data.length} values in \`data\`.`);
  checkLimit('cells', data.length, 'The sparse matrix');
  if (indptr[0] !== 0 || indptr[rowCount] !== data.length) {
    const found = `${indptr[0]} to ${indptr[rowCount]}`;
    refuse(`has ${data.length} values, so \`indptr\` must run from 0 to ${data.length}, not from ${found}.`);
  }
  for (let row = 0; row < rowCount; row++) {
    if (indptr[row + 1] >= indptr[row] && Number.isInteger(indptr[row + 1])) continue;
    refuse(`has ${indptr[row + 1]} after ${indptr[row]} in \`indptr\`, which needs whole numbers that never fall.`);
  }
  return { rowCount, width, indptr, indices, data };
}

function refuseIndex(index: number, previous: number, row: number, width: number): never {
  const found = `has the index ${index} in row ${row}`;
  if (!(Number.isInteger(index) && index >= 0 && index < width))
    refuse(`${found}, but its ${width} columns are counted from 0 to ${width - 1}.`);
  if (index === previous) refuse(`${found} twice. Give each cell once, as SciPy's \`sum_duplicates()\` does.`);
  return refuse(`${found} after ${previous}. A row's indexes must ascend, as after SciPy's \`sort_indices()\`.`);
}

/** Checks the indexes of some rows, and counts the cells of each column that are not 0. */
export function countCells(
  { width, indptr, indices, data }: SparseRows,
  counts: Int32Array,
  start: number,
  end: number,
): void {
  for (let row = start; row < end; row++) {
    for (let cell = indptr[row], last = indptr[row + 1], previous = -1; cell < last; cell++) {
      const index = indices[cell];
      if (!(index > previous && index < width) || (index | 0) !== index) refuseIndex(index, previous, row, width);
      previous = index;
      if (data[cell] !== 0) counts[index]++;
    }
  }
}

function holdsOnlyOnes(data: NumberArray): boolean {
  for (let cell = 0; cell < data.length; cell++) if (data[cell] !== 1) return false;
  return true;
}

function dealCells(
  matrix: SparseRows,
  ends: Int32Array,
  rows: Uint32Array,
  values: Floats | null,
  start: number,
  end: number,
): void {
  const { indptr, indices, data } = matrix;
  for (let row = start; row < end; row++) {
    for (let cell = indptr[row], last = indptr[row + 1]; cell < last; cell++) {
      if (!values) rows[ends[indices[cell]]++] = row;
      else if (data[cell] !== 0) {
        const place = ends[indices[cell]]++;
        rows[place] = row;
        values[place] = data[cell];
      }
    }
  }
}

export function* transposeSparseRows(matrix: SparseRows): Steps<SparseCells[]> {
  const { rowCount, width, data } = matrix;
  const cellsPerRow = data.length / rowCount / 4;
  const ends = new Int32Array(width);
  yield* inSlices(rowCount, (start, end) => countCells(matrix, ends, start, end), cellsPerRow);
  let [total, longest] = [0, 0];
  for (let index = 0; index < width; index++) {
    longest = Math.max(longest, ends[index]);
    total += ends[index];
    ends[index] = total - ends[index];
  }
  // Where cells only mark what is present, all the columns share one list of values.
  const ones = holdsOnlyOnes(data) ? new Float32Array(longest).fill(1) : null;
  const rows = new Uint32Array(total);
  const values = ones ?? new (floatTypeOf(data))(total);
  yield* inSlices(
    rowCount,
    (start, end) => dealCells(matrix, ends, rows, ones ? null : values, start, end),
    cellsPerRow,
  );
  return Array.from(ends, (end, index) => {
    const start = index > 0 ? ends[index - 1] : 0;
    return new SparseCells(
      rowCount,
      rows.subarray(start, end),
      ones?.subarray(0, end - start) ?? values.subarray(start, end),
    );
  });
}

/** The inverse of `transposeSparseRows`. */
export function* joinSparseColumns(columns: readonly SparseCells[], rowCount: number): Steps<SparseRows> {
  // Each row's start is kept one place on, where filling the row moves it to the next row's.
  const ends = new Int32Array(rowCount + 2);
  const total = columns.reduce((sum, { rows }) => sum + rows.length, 0);
  const [indices, data] = [new Int32Array(total), new Float64Array(total)];
  const count = (start: number, end: number): void => {
    for (const { rows } of columns.slice(start, end))
      for (let cell = 0; cell < rows.length; cell++) ends[rows[cell] + 2]++;
  };
  const deal = (start: number, end: number): void => {
    for (let index = start; index < end; index++) {
      const { rows, values } = columns[index];
      for (let cell = 0; cell < rows.length; cell++) {
        const place = ends[rows[cell] + 1]++;
        indices[place] = index;
        data[place] = values[cell];
      }
    }
  };
  yield* inSlices(columns.length, count, total / columns.length + 1);
  for (let row = 2; row <= rowCount; row++) ends[row] += ends[row - 1];
  yield* inSlices(columns.length, deal, total / columns.length + 1);
  return { rowCount, width: columns.length, indptr: ends, indices, data };
}

export function* openSparseMatrix(
  given: SparseMatrix,
  nameMatrix: (width: number) => readonly string[],
  place: Column['place'],
): Steps<{ rowCount: number; columns: Map<string, Column>; isMatrix: true }> {
  const matrix = readSparseRows(given);
  const names = nameMatrix(matrix.width);
  const source = { place, denseCells: 0 };
  const columns = new Map<string, Column>();
  for (const [index, cells] of (yield* transposeSparseRows(matrix)).entries()) {
    columns.set(names[index], new SparseColumn(names[index], cells, source));
  }
  return { rowCount: matrix.rowCount, columns, isMatrix: true };
}

/** Some rows of a matrix that has been checked. */
export function takeSparseRows(matrix: SparseMatrix, rows: Uint32Array): SparseMatrix {
  const { width, indptr, indices, data } = readSparseRows(matrix);
  const ends = new Int32Array(rows.length + 1);
  for (const [place, row] of rows.entries()) ends[place + 1] = ends[place] + indptr[row + 1] - indptr[row];
  const count = ends[rows.length];
  const taken = { indices: new Int32Array(count), data: new (floatTypeOf(data))(count) };
  for (const [place, row] of rows.entries()) {
    taken.indices.set(indices.subarray(indptr[row], indptr[row + 1]), ends[place]);
    taken.data.set(data.subarray(indptr[row], indptr[row + 1]), ends[place]);
  }
  return { indptr: ends, ...taken, shape: [rows.length, width] };
}
