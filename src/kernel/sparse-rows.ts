// Copies some rows of a sparse matrix into the arena, with only the features that are wanted.

import type { Steps } from '../core/steps.js';
import { floatTypeOf } from '../data/sparse-cells.js';
import { countCells, type SparseRows } from '../data/sparse-matrix.js';
import type { Region } from './arena.js';
import type { Pointer } from './exports.generated.js';
import type { Kernel } from './instance.js';
import type { Range } from './ranges.js';

/** The rows pass through the arena in pieces of about this many cells, which stay in the cache. */
const PIECE_CELLS = 1 << 14;
const PIECES_PER_STEP = 64;
/** A feature and a value. */
export const BYTES_PER_KEPT_CELL = 12;

/** Gives the kernels' `SparseRows` of the columns that `indexes` lists. */
export function* stageSparseRows(
  { exports, memory }: Kernel,
  region: Region,
  matrix: SparseRows,
  indexes: readonly number[],
  { start, end }: Range,
): Steps<Pointer> {
  const { width, indptr, indices, data } = matrix;
  const Values = floatTypeOf(data);
  const valueBytes = Values.BYTES_PER_ELEMENT;
  const wanted = new Int32Array(width).fill(-1);
  for (let place = 0; place < indexes.length; place++) wanted[indexes[place]] = place;
  const features = region.copyIn(wanted);
  const cellCount = indptr[end] - indptr[start];
  const starts = region.copyIn(new Int32Array(end - start + 1));
  const kept = region.copyIn(Uint32Array.of(starts, region.allocate(cellCount * 4), region.allocate(cellCount * 8)));
  const room = PIECE_CELLS + width;
  const [pieceEnds, pieceIndices, pieceData] = [4, 4, valueBytes].map((size) => region.allocate((room + 5) * size));

  /** Takes as many rows as fit, and gives where they end. */
  function keepPiece(first: number): number {
    const { buffer } = memory;
    let last = first + 1;
    while (last < end && last - first < PIECE_CELLS && indptr[last + 1] - indptr[first] <= PIECE_CELLS) last++;
    const [from, to] = [indptr[first], indptr[last]];
    const check = (): void => countCells(matrix, new Int32Array(width), first, last);
    // A row this long repeats an index, and copying would hide a fraction.
    if (to - from > room || indices instanceof Float64Array || indices instanceof Float32Array) check();
    new Int32Array(buffer, pieceEnds, room + 1).set(indptr.subarray(first, last + 1));
    new Int32Array(buffer, pieceIndices, room).set(indices.subarray(from, to));
    new Values(buffer, pieceData, room).set(data.subarray(from, to));
    const piece = [pieceEnds, pieceIndices, pieceData, valueBytes, last - first] as const;
    if (!exports.keepSparseRows(...piece, width, features, kept, first - start)) check();
    return last;
  }
  for (let row = start, pieces = 1; row < end; pieces++) {
    row = keepPiece(row);
    if (pieces % PIECES_PER_STEP === 0) yield;
  }
  return kept;
}
