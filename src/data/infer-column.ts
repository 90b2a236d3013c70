import type { Steps } from '../core/steps.js';
import { settleBooleans } from './booleans.js';
import {
  type CodedText,
  type Column,
  cellError,
  isNumberArray,
  isWritten,
  NOT_A_VALUE,
  readNumbers,
  readText,
} from './column.js';
import { inferWritten } from './infer-written.js';
import type { NumberArray } from './schema.js';
import { inSlices, PARSE_COST } from './slices.js';
import { cellToText } from './spelling.js';
import type { TextLimit } from './text-coder.js';
import { type WrittenCells, WrittenCellsBuilder } from './written-cells.js';
import { POINT_STYLE } from './written-number.js';

export const CELL_KINDS = { number: 1, bigint: 2, string: 4, boolean: 8 } as const;
const NUMERIC_KINDS = CELL_KINDS.number | CELL_KINDS.bigint;

/** The `CELL_KINDS` found among the cells that are not missing. Dates count as numbers. */
export function* findCellKinds(column: Column, cells: ArrayLike<unknown>): Steps<number> {
  if (isNumberArray(cells)) return CELL_KINDS.number;
  let kinds = 0;
  yield* inSlices(cells.length, (start, end) => {
    let found = 0;
    for (let row = start; row < end; row++) {
      const cell = cells[row];
      if (typeof cell === 'string') found |= cell === '' ? 0 : CELL_KINDS.string;
      else if (typeof cell === 'number') found |= Number.isNaN(cell) ? 0 : CELL_KINDS.number;
      else if (typeof cell === 'boolean') found |= CELL_KINDS.boolean;
      else if (typeof cell === 'bigint') found |= CELL_KINDS.bigint;
      else if (cell instanceof Date) found |= CELL_KINDS.number;
      else if (cell !== null && cell !== undefined)
        throw cellError(column, row, cell, `${NOT_A_VALUE} To leave the column out, list it in \`ignore\`.`);
    }
    kinds |= found;
  });
  return kinds;
}

/** Decides whether a column holds numbers or text, and reads it. Refuses numbers with stray text among them. */
export function* inferColumn(column: Column, categorical = false, limit?: TextLimit): Steps<NumberArray | CodedText> {
  const { cells } = column;
  if (isWritten(cells)) return yield* inferWritten(column, cells, categorical, limit);
  const kinds = yield* findCellKinds(column, cells);
  if (kinds & NUMERIC_KINDS && kinds & ~NUMERIC_KINDS) {
    return yield* inferWritten(column, yield* writeOut(cells), categorical, limit);
  }
  if (kinds & CELL_KINDS.boolean) return yield* settleBooleans(yield* readText(column, limit));
  return categorical || kinds & ~NUMERIC_KINDS ? yield* readText(column, limit) : yield* readNumbers(column);
}

/** A mix of numbers and text is judged as it would be in a file. */
function* writeOut(cells: ArrayLike<unknown>): Steps<WrittenCells> {
  const builder = new WrittenCellsBuilder(POINT_STYLE);
  yield* builder.reserve(cells.length);
  const write = (start: number, end: number): void => {
    for (let row = start; row < end; row++) builder.add((cellToText(cells[row]) as string).trim());
  };
  yield* inSlices(cells.length, write, PARSE_COST);
  return builder.finish();
}
