/** The part of a table that apache-arrow and flechette have in common. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChildAt(index: number): unknown;
}

interface ArrowColumn extends Iterable<unknown> {
  readonly type: { readonly typeId: number; readonly precision?: number; readonly scale?: number };
  readonly nullCount: number;
  toArray(): ArrayLike<unknown>;
}

// Fixed by the Arrow format.
const INTEGER = 2;
const FLOAT = 3;
const DECIMAL = 7;
const HALF_PRECISION = 0;

export function isArrowTable(data: object): data is ArrowTable {
  return typeof (data as ArrowTable).getChildAt === 'function' && Array.isArray((data as ArrowTable).schema?.fields);
}

export function readArrowCells(table: ArrowTable, index: number): ArrayLike<unknown> {
  const column = table.getChildAt(index) as ArrowColumn;
  const { typeId, precision, scale = 0 } = column.type;
  // `toArray` may give the raw buffer, which knows nothing of nulls, half floats or units of time.
  const isPlain = typeId === INTEGER || (typeId === FLOAT && precision !== HALF_PRECISION);
  if (isPlain && column.nullCount === 0) return column.toArray();
  if (typeId !== DECIMAL) return Array.from(column);
  // A decimal that is not yet a number is an unscaled integer.
  return Array.from(column, (cell) => (cell === null || typeof cell === 'number' ? cell : Number(`${cell}e${-scale}`)));
}
