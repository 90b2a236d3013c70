// The binned features of a table that is mostly zeros. A feature lists only its cells outside the bin of 0, whose sums
// are what the others leave of a node's. Its bins are those that its dense column would get, and so are the trees.
//
// The training cells are kept again by row, each as the slot of a node's histogram that it is added to. A feature is of
// one of three kinds, and the slots are in order of kind.

import { copyRecord, Records, Span } from '../../core/span';
import { newRecord, openAllocators } from '../../core/workspace';
import { BinnedFeature, cutShards, Dataset, DatasetShape, FOUR_BINS_BYTES, MOST_BINS } from '../dataset';

export const enum Kind {
  /** Its cells share one bin, as a word's presence does. It has one slot. */
  Single,
  /** It has hardly more cells than bins, so reading them again is cheaper than keeping bins. One slot sums them all. */
  Rare,
  /** It has a slot for each bin, and a node keeps their running totals, as of a dense feature. */
  Common,
}
export const KIND_COUNT = 3;
/** A rare feature has fewer cells than this for each bin. */
const CELLS_PER_BIN = 3;
const SLOTS_PER_GROUP = 512;
const MOST_GROUPS = 64;
/**
 * A histogram has a line for its label, each group's room for the running totals of one feature, the slots of the single
 * and rare features, and last the running totals of the common ones.
 */
const LABEL_BYTES: usize = 64;
const TOTALS_BYTES: usize = (MOST_BINS / 4) * FOUR_BINS_BYTES;

/** A feature's filled cells: those of training rows, and then those of validation rows. */
@unmanaged
export class SparseColumn {
  /** Ascending rows of the dataset. */
  rows: Span<i32>;
  /** With room for three more. Once they are binned, the feature's edges take their place. */
  values: Span<f64>;
  bins: Span<u8>;
  trainingCount: i32;
  count: i32;
  zeroBin: i32;
  kind: i32;
  firstSlot: i32;
}

@unmanaged
export class SparseDataset extends Dataset {
  columns: Records<SparseColumn>;
  /** The features in order of kind. One of the first two kinds stands at its slot. */
  byKind: Span<i32>;
  /** Where each group's share of each kind starts in `byKind`, and last where they all end. */
  shareStarts: Span<i32>;
  slotCount: i32;
  /** Where each training row's cells start in `cellSlots`, which has their slots, in 16 bits if they fit. */
  rowStarts: Span<i32>;
  cellSlots: Span<u32>;

  @inline
  get hasShortSlots(): bool {
    return this.slotCount <= 1 << 16;
  }

  @inline
  shareStart(kind: Kind, group: i32): i32 {
    return this.shareStarts[kind * this.groupCount + group];
  }

  @inline
  get hasRare(): bool {
    return this.shareStart(Kind.Rare, 0) < this.shareStart(Kind.Common, 0);
  }

  @inline
  slotsOf(histogram: usize): Span<v128> {
    return changetype<Span<v128>>(histogram + LABEL_BYTES + this.groupCount * TOTALS_BYTES);
  }
}

export function asSparse(dataset: Dataset): SparseDataset {
  return changetype<SparseDataset>(dataset);
}

/** As `layOutDataset`, but that it leaves the dataset ready to be binned if it has all its bytes. */
export function layOutSparseDataset(address: usize, shape: DatasetShape, cellCount: i32): f64 {
  const allocators = openAllocators(address);
  const buffers = allocators[1];
  const dataset = newRecord<SparseDataset>(allocators[0]);
  copyRecord<DatasetShape>(dataset, shape);
  cutShards(dataset);
  dataset.isSparse = true;
  dataset.columns = buffers.records<SparseColumn>(shape.featureCount);
  dataset.features = buffers.records<BinnedFeature>(shape.featureCount);
  dataset.byKind = buffers.span<i32>(shape.featureCount);
  dataset.shareStarts = buffers.span<i32>(KIND_COUNT * MOST_GROUPS + 1);
  dataset.rowStarts = buffers.span<i32>(shape.trainingCount + 2);
  dataset.cellSlots = buffers.span<u32>(cellCount);
  return buffers.end - (address as f64);
}

export function describeSparseColumn(
  dataset: SparseDataset,
  index: i32,
  rows: Span<i32>,
  values: Span<f64>,
  bins: Span<u8>,
  trainingCount: i32,
  count: i32,
): void {
  const column = dataset.columns[index];
  column.rows = rows;
  column.values = values;
  column.bins = bins;
  column.trainingCount = trainingCount;
  column.count = count;
}

export function chooseKind(column: SparseColumn, binCount: i32): Kind {
  let cell = 1;
  while (cell < column.trainingCount && column.bins[cell] === column.bins[0]) cell++;
  if (cell >= column.trainingCount) return Kind.Single;
  return column.trainingCount < binCount * CELLS_PER_BIN ? Kind.Rare : Kind.Common;
}

function listByKind(dataset: SparseDataset): void {
  for (let kind = 0, end = 0; kind < KIND_COUNT; kind++) {
    const start = end;
    for (let index = 0; index < dataset.featureCount; index++)
      if (dataset.columns[index].kind === kind) dataset.byKind[end++] = index;
    for (let group = 0; group <= dataset.groupCount; group++)
      dataset.shareStarts[kind * dataset.groupCount + group] = start + ((end - start) * group) / dataset.groupCount;
  }
}

function dealSlots(dataset: SparseDataset): void {
  dataset.slotCount = 0;
  for (let index = 0; index < dataset.featureCount; index++)
    dataset.slotCount += dataset.columns[index].kind === Kind.Common ? dataset.features[index].binCount : 1;
  dataset.groupCount = min(MOST_GROUPS, dataset.slotCount / SLOTS_PER_GROUP + 1);
  listByKind(dataset);
  let end = dataset.slotsOf(0).addressOf(dataset.shareStart(Kind.Common, 0) + 4);
  for (let share = 0, slot = 0; share < KIND_COUNT * dataset.groupCount; share++) {
    for (let place = dataset.shareStarts[share]; place < dataset.shareStarts[share + 1]; place++) {
      const column = dataset.columns[dataset.byKind[place]];
      const feature = dataset.features[dataset.byKind[place]];
      const isCommon = column.kind === Kind.Common;
      column.firstSlot = slot;
      slot += isCommon ? feature.binCount : 1;
      feature.offset = isCommon ? end : LABEL_BYTES + (share % dataset.groupCount) * TOTALS_BYTES;
      if (isCommon) end += ((feature.binCount + 3) >> 2) * FOUR_BINS_BYTES;
    }
  }
  dataset.histogramBytes = (end + 63) & ~63;
}

/** Follows the binning. Each row's start is left one place on, where `listCellsByRow` moves it to the next row's. */
export function planSlots(dataset: SparseDataset): void {
  dealSlots(dataset);
  const starts = dataset.rowStarts;
  memory.fill(starts.address, 0, (dataset.trainingCount + 2) << 2);
  for (let index = 0; index < dataset.featureCount; index++) {
    const rows = dataset.columns[index].rows;
    for (let cell = 0, end = dataset.columns[index].trainingCount; cell < end; cell++) starts[rows[cell] + 2] += 1;
  }
  for (let row = 2; row <= dataset.trainingCount; row++) starts[row] += starts[row - 1];
}

function firstCellFrom(column: SparseColumn, row: i32): i32 {
  let first = 0;
  for (let end = column.trainingCount; first < end; ) {
    const middle = (first + end) >> 1;
    if (column.rows[middle] < row) first = middle + 1;
    else end = middle;
  }
  return first;
}

export function listCellsByRow(dataset: SparseDataset, firstRow: i32, endRow: i32): void {
  const ends = dataset.rowStarts.from(1);
  const cellSlots = dataset.cellSlots;
  const isShort = dataset.hasShortSlots;
  for (let index = 0; index < dataset.featureCount; index++) {
    const column = dataset.columns[index];
    const rows = column.rows;
    const bins = column.bins;
    const firstSlot = column.firstSlot;
    const binMask = column.kind === Kind.Common ? 255 : 0;
    for (let cell = firstCellFrom(column, firstRow), end = firstCellFrom(column, endRow); cell < end; cell++) {
      const place = ends[rows[cell]];
      ends[rows[cell]] = place + 1;
      const slot = firstSlot + (bins[cell] & binMask);
      if (isShort) changetype<Span<u16>>(cellSlots)[place] = slot as u16;
      else cellSlots[place] = slot;
    }
  }
}

/** Writes every row's bin of one feature. */
export function spreadBins(dataset: SparseDataset, index: i32, bins: Span<u8>): Span<u8> {
  const column = dataset.columns[index];
  memory.fill(bins.address, column.zeroBin as u8, dataset.paddedRows);
  for (let cell = 0, end = column.count; cell < end; cell++) bins[column.rows[cell]] = column.bins[cell];
  return bins;
}
