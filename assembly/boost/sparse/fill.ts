// Adds a node's rows to the slots of a sparse dataset. Each thread adds a part of the rows to slots of its own, which the
// groups then collect. A root of all the rows may have no parts, and each group then sums its features' columns.

import { Span } from '../../core/span';
import { GrowingTree, NO_NODE, rowsOf, ThreadContext } from '../growing-tree';
import { asSparse, SparseColumn } from './dataset';

function addRows<Slot>(thread: ThreadContext, tree: GrowingTree, rows: Span<i32>, count: i32): void {
  const dataset = asSparse(tree.dataset);
  const starts = dataset.rowStarts;
  const cellSlots = changetype<Span<Slot>>(dataset.cellSlots);
  const slots = changetype<Span<v128>>(thread.blockBuckets);
  for (let place = 0; place < count; place++) {
    const row = rows[place];
    const pair = v128.load64_lane(tree.quantizedPairs.addressOf(row), i32x4(0, 0, 1, 0), 0);
    const end = cellSlots.addressOf(starts[row + 1]);
    let cell = cellSlots.addressOf(starts[row]);
    for (; cell + 3 * sizeof<Slot>() < end; cell += 4 * sizeof<Slot>()) {
      const first = slots.addressOf(load<Slot>(cell) as i32);
      const second = slots.addressOf(load<Slot>(cell, sizeof<Slot>()) as i32);
      const third = slots.addressOf(load<Slot>(cell, 2 * sizeof<Slot>()) as i32);
      const fourth = slots.addressOf(load<Slot>(cell, 3 * sizeof<Slot>()) as i32);
      v128.store(first, i32x4.add(v128.load(first), pair));
      v128.store(second, i32x4.add(v128.load(second), pair));
      v128.store(third, i32x4.add(v128.load(third), pair));
      v128.store(fourth, i32x4.add(v128.load(fourth), pair));
    }
    for (; cell < end; cell += sizeof<Slot>()) {
      const slot = slots.addressOf(load<Slot>(cell) as i32);
      v128.store(slot, i32x4.add(v128.load(slot), pair));
    }
  }
  if (!dataset.hasRare) return;
  for (let place = 0; place < count; place++) tree.rowLabels[rows[place]] = labelOf(tree.nodes[tree.filled].histogram);
}

/**
 * The rows that a histogram sums bear its label, by which a rare feature's cells are sorted out. A sibling that is found
 * by subtraction has its parent's histogram, and so needs no labelling.
 */
export function labelOf(histogram: usize): u16 {
  return load<u16>(histogram);
}

export function labelFilledNode(tree: GrowingTree): void {
  store<u16>(tree.nodes[tree.filled].histogram, tree.filled as u16);
  if (tree.filled === 0 && asSparse(tree.dataset).hasRare)
    memory.fill(tree.rowLabels.address, tree.partCount === 0 ? 0 : 255, tree.dataset.trainingCount << 1);
}

/** Adds one of `partCount` equal parts of the node's rows. */
export function fillSparsePart(thread: ThreadContext, tree: GrowingTree, part: i32): void {
  const total = rowsOf(tree.nodes[tree.filled].sums) as i64;
  const first = ((total * part) / tree.partCount) as i32;
  const last = ((total * (part + 1)) / tree.partCount) as i32;
  tree.parts[part] = thread.blockBuckets;
  for (let shard = 0, before = 0; before < last; shard++) {
    const run = tree.runsOf(tree.filled)[shard * 2];
    const skipped = max(0, first - before);
    const count = min(run.end - run.start, last - before) - skipped;
    const rows = tree.rowListOf(tree.filled).from(run.start + skipped);
    if (asSparse(tree.dataset).hasShortSlots) addRows<u16>(thread, tree, rows, count);
    else addRows<u32>(thread, tree, rows, count);
    before += run.end - run.start;
  }
}

function sumColumn(tree: GrowingTree, column: SparseColumn): v128 {
  const pairs = tree.quantizedPairs;
  const end = column.rows.addressOf(column.trainingCount);
  let front = i32x4.splat(0);
  let back = front;
  let cell = column.rows.address;
  for (; cell + 12 < end; cell += 16) {
    front = i32x4.add(front, v128.load64_zero(pairs.addressOf(load<i32>(cell))));
    back = i32x4.add(back, v128.load64_zero(pairs.addressOf(load<i32>(cell, 4))));
    front = i32x4.add(front, v128.load64_zero(pairs.addressOf(load<i32>(cell, 8))));
    back = i32x4.add(back, v128.load64_zero(pairs.addressOf(load<i32>(cell, 12))));
  }
  for (; cell < end; cell += 4) front = i32x4.add(front, v128.load64_zero(pairs.addressOf(load<i32>(cell))));
  return i32x4.replace_lane(i32x4.add(front, back), 2, column.trainingCount);
}

/**
 * Moves some slots from the parts to the filled node, and takes them from its sibling's. The last lane of a slot keeps
 * what is known of a rare feature only while the slot loses no row.
 */
export function collectSlots(tree: GrowingTree, start: i32, end: i32): void {
  const dataset = asSparse(tree.dataset);
  const zero = i32x4.splat(0);
  const filled = dataset.slotsOf(tree.nodes[tree.filled].histogram);
  for (let slot = start; tree.partCount === 0 && slot < end; slot++)
    filled[slot] = sumColumn(tree, dataset.columns[dataset.byKind[slot]]);
  for (let part = 0; part < tree.partCount; part++) {
    const source = changetype<Span<v128>>(tree.parts[part]);
    const kept = i32x4.splat(-i32(part > 0));
    for (let slot = start; slot < end; slot++) {
      filled[slot] = i32x4.add(v128.and(filled[slot], kept), source[slot]);
      source[slot] = zero;
    }
  }
  if (tree.derived === NO_NODE) return;
  const derived = dataset.slotsOf(tree.nodes[tree.derived].histogram);
  for (let slot = start; slot < end; slot++) {
    const sums = filled[slot];
    const isLost = i32x4.gt_s(v128.shuffle<u32>(sums, sums, 3, 3, 3, 2), zero);
    derived[slot] = v128.andnot(i32x4.sub(derived[slot], sums), isLost);
  }
}

/** Moves a common feature's slots from the parts to `buckets`, which are zero. */
export function collectBins(tree: GrowingTree, column: SparseColumn, binCount: i32, buckets: Span<v128>): void {
  const rows = column.rows;
  const bins = column.bins;
  const pairs = tree.quantizedPairs;
  let rest = tree.nodes[tree.filled].sums;
  for (let cell = 0, end = tree.partCount === 0 ? column.trainingCount : 0; cell < end; cell++) {
    const pair = v128.load64_lane(pairs.addressOf(rows[cell]), i32x4(0, 0, 1, 0), 0);
    buckets[bins[cell]] = i32x4.add(buckets[bins[cell]], pair);
    rest = i32x4.sub(rest, pair);
  }
  for (let part = 0; part < tree.partCount; part++) {
    const source = changetype<Span<v128>>(tree.parts[part]).from(column.firstSlot);
    for (let bin = 0; bin < binCount; bin++) {
      const sums = source[bin];
      source[bin] = i32x4.splat(0);
      buckets[bin] = i32x4.add(buckets[bin], sums);
      rest = i32x4.sub(rest, sums);
    }
  }
  buckets[column.zeroBin] = rest;
}
