// The kernels' signatures, as assembly/inference.ts and assembly/training.ts export them.
// A returned pointer is signed, so it needs `>>> 0`.

import type { Criterion } from '../core/settings.js';

export type Pointer = number;
type Flag = boolean;

/** A criterion's number is its place here. */
export const CRITERIA: readonly Criterion[] = [
  'gini',
  'entropy',
  'error',
  'squared-error',
  'absolute-error',
  'poisson',
];

export interface InferenceExports {
  readonly FOREST_BYTES: WebAssembly.Global;
  readonly PACKING_BYTES: WebAssembly.Global;
  columnBytes(): number;
  describeValues(columns: Pointer, index: number, values: Pointer, valueBytes: number): void;
  describeCategories(
    columns: Pointer,
    index: number,
    codes: Pointer,
    codeBytes: number,
    table: Pointer,
    categoryCount: number,
  ): void;
  packTree(tree: Pointer, forest: Pointer, votesHard: Flag, packed: Pointer, scratch: Pointer): void;
  describeForest(
    forest: Pointer,
    trees: Pointer,
    treeCount: number,
    featureCount: number,
    classCount: number,
    categoryCounts: Pointer,
  ): void;
  predictionScratchBytes(forest: Pointer, rowCount: number): number;
  predictRows(
    forest: Pointer,
    columns: Pointer,
    firstRow: number,
    rowCount: number,
    inBag: Pointer,
    totals: Pointer,
    scratch: Pointer,
  ): void;
  predictRow(forest: Pointer, values: Pointer, totals: Pointer, scratch: Pointer): void;
  summarizeTree(tree: Pointer, criterion: number, classCount: number, output: Pointer): void;
}

export interface TrainingExports extends InferenceExports {
  readonly RECORD_BYTES: WebAssembly.Global;
  rankScratchBytes(rowCount: number): number;
  rankColumn(
    columns: Pointer,
    index: number,
    rowCount: number,
    codes: Pointer,
    scratch: Pointer,
    onlyToShrink: Flag,
  ): void;
  orderRowsByValue(values: Pointer, rowCount: number, order: Pointer, scratch: Pointer): void;
  reorderCells(cells: Pointer, cellBytes: number, order: Pointer, rowCount: number, scratch: Pointer): void;
  reorderColumn(columns: Pointer, index: number, order: Pointer, rowCount: number, scratch: Pointer): void;
  planBytes(): number;
  planData(
    plan: Pointer,
    columns: Pointer,
    featureCount: number,
    rowCount: number,
    classCount: number,
    targets: Pointer,
    weights: Pointer,
  ): void;
  planDraws(
    plan: Pointer,
    drawCount: number,
    balancesEachDraw: Flag,
    cumulativeWeights: Pointer,
    firstRowOfSlice: Pointer,
  ): void;
  planSplits(
    plan: Pointer,
    criterion: number,
    cutsAtRandom: Flag,
    tiesToEarliestColumn: Flag,
    featuresPerTree: number,
    featuresPerSplit: number,
  ): void;
  planStops(
    plan: Pointer,
    maximumDepth: number,
    minimumSplitRows: number,
    minimumLeafRows: number,
    maximumLeaves: number,
    minimumWeightShare: number,
    minimumDecrease: number,
  ): void;
  layOutWorkspace(plan: Pointer, workspace: Pointer): number;
  openWorkspace(plan: Pointer, workspace: Pointer, cancelFlag: Pointer): Pointer;
  plantRoot(grower: Pointer, seed: bigint): void;
  growTree(grower: Pointer, seed: bigint, sharedRows: number): number;
  emitTree(grower: Pointer): Pointer;
  handedOverCount(grower: Pointer): number;
  handedOverBud(grower: Pointer, index: number): Pointer;
  firstBud(grower: Pointer): Pointer;
  budPart(grower: Pointer, bud: Pointer, part: number): Pointer;
  budPartBytes(bud: Pointer, part: number): number;
  markRowsInBag(plan: Pointer, seed: bigint, bits: Pointer): void;
}
