import { MODEL_LIMITS } from '../core/model-limits.js';
import { isNumberArray } from './column.js';
import { nameMatrixBySchema } from './encode-rows.js';
import type { Columns, Data } from './input.js';
import type { EncodedRows, Feature, NumberArray, Schema, SparseMatrix } from './schema.js';
import { readSparseRows, type SparseRows } from './sparse-matrix.js';

/** A sparse matrix that is left in rows, and so has no `columns`. `positions` has each feature's index in it. */
export interface MatrixRows extends EncodedRows {
  readonly matrix: SparseRows;
  readonly positions: Int32Array;
}

const isPlain = ({ categories, missing, isEmpty, isDate, isTime, isText }: Feature): boolean =>
  !(categories || missing || isEmpty || isDate || isTime || isText);

/** False if some feature is not plain. */
const plainNames = new WeakMap<readonly Feature[], string[] | false>();

/** For the latest width. Finding them takes longer than predicting a few rows of a wide matrix. */
const knownPositions = new WeakMap<Schema, { width: number; positions: Int32Array }>();

function findMatrixRows(given: SparseMatrix, schema: Schema): MatrixRows | undefined {
  const matrix = readSparseRows(given);
  const { width, rowCount } = matrix;
  let known = knownPositions.get(schema);
  if (known?.width !== width) {
    if (schema.roles?.exposure || !schema.features.every(isPlain)) return undefined;
    const places = new Map(nameMatrixBySchema(schema, width).map((name, place) => [name, place]));
    known = { width, positions: Int32Array.from(schema.features, ({ name }) => places.get(name) ?? -1) };
    if (known.positions.includes(-1)) return undefined;
    knownPositions.set(schema, known);
  }
  return { rowCount, columns: [], matrix, positions: known.positions };
}

/**
 * Typed columns of plain numbers under their exact names need only be found, which matters when they are many. Any
 * other data, faulty data included, is left to `encodeRows`.
 */
export function findPlainColumns(data: Data, schema: Schema): EncodedRows | undefined {
  if (data?.constructor !== Object) return undefined;
  if ('indptr' in data) return findMatrixRows(data as SparseMatrix, schema);
  const { features } = schema;
  const names = plainNames.get(features) ?? (features.every(isPlain) && features.map(({ name }) => name));
  plainNames.set(features, names);
  if (!names) return undefined;
  const columns: NumberArray[] = [];
  for (const name of names) {
    const cells = (data as Columns)[name];
    if (!isNumberArray(cells)) return undefined;
    columns.push(cells);
    if (cells.length !== columns[0].length) return undefined;
  }
  const rowCount = columns[0].length;
  return rowCount <= MODEL_LIMITS.rows ? { rowCount, columns } : undefined;
}
