import { encodeRows } from '../../data/encode-rows.js';
import { checkExposures, withExposure } from '../../data/exposure.js';
import type { Data } from '../../data/input.js';
import { placeInArray } from '../../data/input.js';
import { columnTitle } from '../../data/names.js';
import type { NumberArray } from '../../data/schema.js';
import { sourceSchema } from '../../features/columns.js';
import type { Engine, Work } from '../../kernel/work.js';
import type { Forest } from '../kind.js';
import { walker } from './walker.js';

/** How to turn totals into what the caller asked for. */
export interface Reading<Item, List extends { [row: number]: Item }> {
  createList(rowCount: number): List;
  /** `exposure` is 1 unless the model reads one. */
  read(totals: Float64Array, row: number, exposure: number): Item;
  /** Takes the place of `read` for a model without exposures. The rows go to `list` from `start`. */
  readAll?(totals: Float64Array, count: number, list: List, start: number): void;
}

export function* predictRows<Item, List extends { [row: number]: Item }>(
  engine: Engine,
  forest: Forest,
  data: Data,
  { createList, read, readAll }: Reading<Item, List>,
  unknownCategory = forest.unknownCategory,
): Work<List> {
  const { schema } = forest;
  // Another entry may load during a pause, and offer a walker that `engine` lacks the kernels for.
  const { findPlainColumns, predictColumns } = walker;
  const reading = withExposure(sourceSchema(schema));
  const rows = findPlainColumns?.(data, reading) ?? (yield* encodeRows(data, reading, unknownCategory));
  const name = schema.roles?.exposure;
  const exposures = name && (rows.columns as NumberArray[]).pop();
  if (exposures) checkExposures(exposures, { title: columnTitle(name), place: placeInArray });
  const list = createList(rows.rowCount);
  yield* predictColumns(engine, forest, rows, (totals, firstRow, count) => {
    if (readAll && !exposures) return readAll(totals, count, list, firstRow);
    for (let row = 0; row < count; row++) {
      list[firstRow + row] = read(totals, row, exposures ? exposures[firstRow + row] : 1);
    }
  });
  return list;
}
