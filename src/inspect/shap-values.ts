// Runs the kernels of assembly/explain. Each row meets the trees in order, so its sums never depend on the threads.

import { TILE_ROWS } from '../core/kernel-constants.generated.js';
import type { Steps } from '../core/steps.js';
import type { EncodedRows, FeatureCells } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { columnsOf } from '../features/columns.js';
import { sweepJob } from '../jobs/explain.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { type Range, runRanges, slabsOf } from '../kernel/ranges.js';
import { EXPLANATION } from '../kernel/records.generated.js';
import { type Work, withRegion } from '../kernel/work.js';
import { type Forest, leafClasses } from '../model/kind.js';
import { narrowOnce } from '../model/predict/narrow-forest.js';
import { requireStatistics } from '../model/tree/statistics.js';
import type { Context } from '../parallel/context.js';
import { inspectionKernels } from '../parallel/inspection-kernels.js';
import { listGroups, type PreorderTree, writePreorderTrees } from './preorder-trees.js';
import { addMeans, countOutputs, divisorOf, readRow, startBaseSums } from './shap-outputs.js';

const NODE_TILES_PER_MILLISECOND = 40_000;

export interface ShapValues {
  /** For each output, its mean over the rows that the trees were grown on. */
  readonly baseValues: number[];
  /** `values[row][feature][output]`. */
  readonly values: number[][][];
}

/** Some rows in the arena, padded to whole tiles, with their sums. */
interface Slab {
  readonly tileCount: number;
  readonly values: Pointer;
  readonly sums: Float64Array;
}

function* stageSlab(
  { engine }: Context,
  region: Region,
  columns: readonly FeatureCells[],
  { start, end }: Range,
  outputCount: number,
): Steps<Slab> {
  const tileCount = Math.ceil((end - start) / TILE_ROWS);
  const length = tileCount * TILE_ROWS;
  const allocate = (count: number): Float64Array => {
    const pointer = region.allocate(count * 8);
    return new Float64Array(engine.memory.buffer, pointer, count);
  };
  const [cells, sums] = [allocate(columns.length * length), allocate(columns.length * outputCount * length)];
  const copy = (first: number, last: number): void => {
    cells.fill(0, first * length, last * length);
    for (let feature = first; feature < last; feature++)
      cells.set(columns[feature].subarray(start, end), feature * length);
  };
  yield* inSlices(columns.length, copy, length / 8);
  yield* inSlices(sums.length, (first, last) => sums.fill(0, first, last));
  return { tileCount, values: cells.byteOffset, sums };
}

function sweepPreorderTrees(
  region: Region,
  forest: Forest,
  { tileCount, values, sums }: Slab,
  preorderTrees: readonly PreorderTree[],
  nodeCount: number,
  onTiles: (count: number) => void,
): Work<void> {
  const explanation = region.copyInRecord(EXPLANATION, {
    preorderTrees: region.copyIn(Uint32Array.from(preorderTrees, ({ pointer }) => pointer)),
    treeCount: preorderTrees.length,
    values,
    columnBytes: tileCount * TILE_ROWS * 8,
    sums: sums.byteOffset,
    featureCount: forest.schema.features.length,
    outputCount: countOutputs(forest),
  });
  // About as many classes as this are present below a split.
  const breadth = Math.sqrt(leafClasses(forest)?.length ?? 1);
  return runRanges({
    job: sweepJob,
    milliseconds: (tileCount * nodeCount * breadth) / NODE_TILES_PER_MILLISECOND,
    workspaceBytes: preorderTrees.reduce((most, { sweepBytes }) => Math.max(most, sweepBytes), 0),
    count: tileCount,
    inputOf: (tiles) => ({ explanation, tiles }),
    accept: (_, tiles) => onTiles(tiles.end - tiles.start),
  });
}

function* sweepSlabs(context: Context, forest: Forest, { rowCount, columns }: EncodedRows): Work<ShapValues> {
  requireStatistics(forest, 'A SHAP value', 'weights');
  const { engine, report } = context;
  const { trees } = forest;
  const outputCount = countOutputs(forest);
  const divisor = divisorOf(forest);
  const baseSums = startBaseSums(forest);
  const values = new Array<number[][]>(rowCount);
  const bytesPerRow = columns.length * (outputCount + 1) * 8;
  // The base values are wanted even of no rows.
  for (const { start, end } of slabsOf(rowCount || 1, bytesPerRow)) {
    yield* withRegion(engine, function* (slabRegion) {
      const count = Math.min(rowCount, end) - start;
      yield { claimedBytes: count * bytesPerRow };
      const slab = yield* stageSlab(context, slabRegion, columns, { start, end: start + count }, outputCount);
      let swept = 0;
      for (const group of listGroups(trees)) {
        yield* withRegion(engine, function* (region) {
          const preorderTrees = yield* writePreorderTrees(inspectionKernels(), region, forest, group);
          if (start === 0) addMeans(baseSums, preorderTrees);
          yield* sweepPreorderTrees(region, forest, slab, preorderTrees, group.nodeCount, (tileCount) => {
            swept += tileCount * preorderTrees.length;
            const done = start + Math.floor((count * swept) / (slab.tileCount * trees.length));
            report({ phase: 'explain', done, total: rowCount });
          });
        });
      }
      const read = (first: number, last: number): void => {
        for (let row = first; row < last; row++) values[start + row] = readRow(forest, slab.sums, row, divisor);
      };
      yield* inSlices(count, read, columns.length * outputCount);
    });
  }
  return { baseValues: baseSums.map((sum) => sum / divisor), values };
}

const sharesZeros = ({ schema }: Forest): boolean => schema.isSparse === true && !schema.columns;

/** How many of a row's columns have a list of their own. */
export function countOwnLists(forest: Forest): number {
  return (sharesZeros(forest) ? narrowOnce(forest).indexes : columnsOf(forest.schema)).length;
}

/** Of the very many columns of sparse data, those that no tree tests all share one frozen list of zeros. */
export function* findShapValues(context: Context, whole: Forest, rows: EncodedRows): Work<ShapValues> {
  if (!sharesZeros(whole)) return yield* sweepSlabs(context, whole, rows);
  const { forest, indexes } = narrowOnce(whole);
  const columns = indexes.map((index) => rows.columns[index]);
  const { baseValues, values } = yield* sweepSlabs(context, forest, { ...rows, columns });
  const zeros = Object.freeze(baseValues.map(() => 0)) as number[];
  const blank = whole.schema.features.map(() => zeros);
  const widen = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const tested = values[row];
      values[row] = blank.slice();
      for (const [place, index] of indexes.entries()) values[row][index] = tested[place];
    }
  };
  yield* inSlices(values.length, widen, indexes.length + blank.length / 8);
  return { baseValues, values };
}
