import type { Steps } from '../core/steps.js';
import { Collector, collectInSlices } from './collector.js';
import { PARSE_COST } from './slices.js';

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
const DATE = 8;
const TIMESTAMP = 10;
const HALF_PRECISION = 0;

export function isArrowTable(data: object): data is ArrowTable {
  return typeof (data as ArrowTable).getChildAt === 'function' && Array.isArray((data as ArrowTable).schema?.fields);
}

export function* readArrowCells(table: ArrowTable, index: number): Steps<ArrayLike<unknown>> {
  const column = table.getChildAt(index) as ArrowColumn;
  const { typeId, precision, scale = 0 } = column.type;
  // `toArray` may give the raw buffer, which knows nothing of nulls, half floats or units of time.
  const isPlain = typeId === INTEGER || (typeId === FLOAT && precision !== HALF_PRECISION);
  if (isPlain && column.nullCount === 0) return column.toArray();
  const cells = column[Symbol.iterator]();
  const collector = new Collector('', true, table.numRows);
  const collect = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const cell: unknown = cells.next().value;
      // A decimal that is not yet a number is an unscaled integer.
      const isUnscaled = typeId === DECIMAL && cell !== null && typeof cell !== 'number';
      const isTime = (typeId === DATE || typeId === TIMESTAMP) && typeof cell === 'number';
      collector.set(row, isUnscaled ? Number(`${cell}e${-scale}`) : isTime ? new Date(Math.floor(cell)) : cell);
    }
  };
  return (yield* collectInSlices([collector], table.numRows, collect, PARSE_COST))[0][1];
}
