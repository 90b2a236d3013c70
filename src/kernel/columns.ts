// Copies cells into the arena, as the kernels' columns.

import { bytesOf } from '../core/arrays.js';
import type { Steps } from '../core/steps.js';
import type { EncodedRows, Feature, FeatureCells, NumberArray } from '../data/schema.js';
import { denseOf, type FloatType, floatTypeOf, isSparse, sliceCells, storedOf } from '../data/sparse-cells.js';
import type { Region } from './arena.js';
import type { Pointer } from './exports.generated.js';
import type { Kernel } from './instance.js';
import type { Range } from './ranges.js';
import { writeField } from './record.js';
import { COLUMN } from './records.generated.js';

const BYTES_PER_STEP = 1 << 22;

export type Values = Float32Array | Float64Array;

export function valueTypeOf(cells: FeatureCells): FloatType {
  return floatTypeOf(storedOf(cells));
}

/** Room for a feature's values, or for the table of them that ranking leaves in their place, with one for missing. */
export function valueRoomOf({ categories }: Feature, cells: FeatureCells): number {
  return categories ? (categories.length + 1) * 4 : (cells.length + 1) * valueTypeOf(cells).BYTES_PER_ELEMENT;
}

/** Copies a feature's cells in: numbers to `values`, and categories to `codes`. */
export function stageColumn(
  { exports, memory }: Kernel,
  { categories }: Feature,
  cells: FeatureCells,
  { columns, index, values, codes }: { columns: Pointer; index: number; values: Pointer; codes: Pointer },
): void {
  if (categories) {
    const dense = denseOf(cells);
    new Uint8Array(memory.buffer, codes, dense.byteLength).set(bytesOf(dense));
    exports.describeCategories(columns, index, codes, dense.BYTES_PER_ELEMENT, values, categories.length);
  } else {
    const Values = valueTypeOf(cells);
    const target = new Values(memory.buffer, values, cells.length);
    if (isSparse(cells)) cells.scatter(target.fill(0));
    else target.set(cells);
    exports.describeValues(columns, index, values, Values.BYTES_PER_ELEMENT);
  }
}

/** Makes a column's staged `values` a table, in which each row has a place. */
function stagePlaces({ memory }: Kernel, region: Region, column: Pointer, values: Pointer, places: NumberArray): void {
  writeField(memory, column, COLUMN, 'table', values);
  writeField(memory, column, COLUMN, 'cells', region.copyIn(places));
  writeField(memory, column, COLUMN, 'cellBytes', places.BYTES_PER_ELEMENT);
}

/** Copies a range of rows into the arena and returns the kernels' table of columns. */
export function* stageColumns(
  kernel: Kernel,
  region: Region,
  features: readonly Feature[],
  sources: readonly FeatureCells[],
  { start, end }: Range,
  tables?: EncodedRows['tables'],
): Steps<Pointer> {
  const columns = region.allocate(features.length * COLUMN.bytes);
  let bytes = 0;
  for (let index = 0; index < features.length; index++) {
    const feature = features[index];
    const cells = sliceCells(sources[index], start, end);
    const table = tables?.[index];
    const values = region.allocate(valueRoomOf(feature, table ?? cells));
    const codes = feature.categories ? region.allocate(cells.byteLength) : 0;
    stageColumn(kernel, feature, table ?? cells, { columns, index, values, codes });
    if (table) stagePlaces(kernel, region, columns + index * COLUMN.bytes, values, cells as NumberArray);
    bytes += cells.length * 4;
    if (bytes < BYTES_PER_STEP) continue;
    bytes = 0;
    yield;
  }
  return columns;
}

/** One list of the columns of several lists, each given with its length. No cell is copied. */
export function joinColumns(engine: Kernel, region: Region, ...lists: (readonly [Pointer, number])[]): Pointer {
  const size = COLUMN.bytes;
  const joined = region.allocate(lists.reduce((bytes, [, count]) => bytes + count * size, 0));
  let end = joined;
  for (const [list, count] of lists) {
    new Uint8Array(engine.memory.buffer, end, count * size).set(
      new Uint8Array(engine.memory.buffer, list, count * size),
    );
    end += count * size;
  }
  return joined;
}

/** A list of some staged columns. No cell is copied. */
export function pickColumns(engine: Kernel, region: Region, columns: Pointer, indexes: readonly number[]): Pointer {
  const size = COLUMN.bytes;
  const picked = region.allocate(indexes.length * size);
  const viewOf = (list: Pointer, index: number) => new Uint8Array(engine.memory.buffer, list + index * size, size);
  for (const [place, index] of indexes.entries()) viewOf(picked, place).set(viewOf(columns, index));
  return picked;
}
