import type { Steps } from '../core/steps.js';
import type { Feature, NumberArray } from '../data/schema.js';
import type { Region } from './arena.js';
import type { Pointer } from './exports.js';
import type { Kernel } from './instance.js';
import type { Range } from './work.js';

const BYTES_PER_STEP = 1 << 22;

/** Every value of these types is exact as a float32. */
function fitsFloat32(values: NumberArray): boolean {
  return values.BYTES_PER_ELEMENT < 4 || values instanceof Float32Array;
}

/** Copies a range of rows into the arena and returns the kernels' table of columns. */
export function* stageColumns(
  { exports, memory }: Kernel,
  region: Region,
  features: readonly Feature[],
  columns: readonly NumberArray[],
  { start, end }: Range,
): Steps<Pointer> {
  const table = region.allocate(features.length * exports.columnBytes());
  let bytes = 0;
  for (let index = 0; index < features.length; index++) {
    const cells = end - start === columns[index].length ? columns[index] : columns[index].subarray(start, end);
    const { categories } = features[index];
    if (categories) {
      const values = region.allocate((categories.length + 1) * 4);
      exports.describeCategories(
        table,
        index,
        region.copyIn(cells),
        cells.BYTES_PER_ELEMENT,
        values,
        categories.length,
      );
    } else {
      const Values = fitsFloat32(cells) ? Float32Array : Float64Array;
      // Ranking leaves its table of values here, with one more for missing.
      const values = region.allocate((cells.length + 1) * Values.BYTES_PER_ELEMENT);
      new Values(memory.buffer, values, cells.length).set(cells);
      exports.describeValues(table, index, values, Values.BYTES_PER_ELEMENT);
    }
    bytes += cells.byteLength;
    if (bytes < BYTES_PER_STEP) continue;
    bytes = 0;
    yield;
  }
  return table;
}
