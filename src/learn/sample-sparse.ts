// Gives sparse columns the samples and bounds that `sampleCells` gives dense ones, from their filled cells.

import { listIndexes } from '../core/arrays.js';
import { PROFILED_ROWS } from '../core/kernel-constants.generated.js';
import type { Steps } from '../core/steps.js';
import type { EncodedRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { findPlaces, isSparse, type SparseCells } from '../data/sparse-cells.js';
import type { Pointer } from '../kernel/exports.generated.js';
import type { Context } from '../parallel/context.js';
import { visitCells } from './visit-cells.js';

/** `sample` holds zeros. `bounds` get the lowest and the highest cell that is not missing. */
function sampleFilled(cells: SparseCells, picked: Uint32Array, sample: Float64Array, bounds: Float64Array): void {
  const { rows, values } = cells;
  const { first, next } = findPlaces(picked, cells.length);
  let low = values.length < cells.length ? 0 : Infinity;
  let high = 0 - low;
  for (let cell = 0; cell < rows.length; cell++) {
    const value = values[cell];
    if (value < low) low = value;
    if (value > high) high = value;
    for (let place = first[rows[cell]]; place; place = next[place]) sample[place - 1] = value;
  }
  bounds[0] = low;
  bounds[1] = high;
}

/** Fills `sample` and the start of `summary` for each wanted column in turn, and calls `onSample`. */
export function* sampleSparse(
  { engine, region }: Pick<Context, 'engine' | 'region'>,
  { rowCount, columns }: EncodedRows,
  { sample, summary }: Record<'sample' | 'summary', Pointer>,
  isWanted: (index: number) => boolean,
  onSample: (index: number) => void,
): Steps<void> {
  // The sample of a column of row numbers tells which rows the kernel takes.
  yield* visitCells(engine, region, { rowCount, columns: [listIndexes(rowCount)] }, (_, values, bytes, start, end) =>
    engine.exports.sampleCells(values, bytes, start, end, rowCount, sample, summary),
  );
  const sampled = new Float64Array(engine.memory.buffer, sample, Math.min(rowCount, PROFILED_ROWS));
  const bounds = new Float64Array(engine.memory.buffer, summary, 2);
  const picked = new Uint32Array(sampled);
  for (const [index, cells] of columns.entries()) {
    if (!isSparse(cells) || !isWanted(index)) continue;
    const visit = (): void => {
      sampleFilled(cells, picked, sampled.fill(0), bounds);
      onSample(index);
    };
    yield* inSlices(1, visit, (sampled.length + cells.rows.length) / 4);
  }
}
