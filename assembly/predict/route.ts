// The rule of `childOf` in tree/linked.ts, for binary trees, in a form that needs no branch.
//
// A row is a run of cells: one that holds the lowest key, and then one per feature. A cell is a 64-bit key, and a value
// goes right if its key is above the node's test. That one comparison serves every kind of split:
// - A number's key sorts as the number does.
// - A missing number's key is the lowest. A row that may hold one has a second run of cells in which it is the highest,
//   and nodes that send missing values right read that run.
// - In a forest with categories, each cell also has a mask for the test. A number's is all ones. A category's is its own
//   bit and its key is 1, so it goes right unless the test has that bit.
// Only a feature with more categories than a mask has bits takes another way: a search of a list.

import { isOn } from '../core/flag';
import { firstLanes, secondLanes } from '../core/lanes';
import { orderedKey } from '../core/sort';
import { Span } from '../core/span';
import { findCode } from '../tree/linked';

export const LOWEST_KEY = i64.MIN_VALUE;
/** The bit after these is the sign. */
export const MOST_MASKED_CATEGORIES = 62;
/** In `PackedNode.cell`. */
export const TESTS_LIST: u32 = 1;

/** Siblings are adjacent. A leaf or a test of a list reads the first cell, which sends it "left", to itself. */
@unmanaged
export class PackedNode {
  /** Or the address of a `ListTest`. In a leaf: its value, its class, or the address and length of its class shares. */
  test: u64;
  left: usize;
  /** The offset of the cell in its row. 0 in a leaf. */
  cell: u32;
}

/** Followed by its codes, in ascending order. They go to the child that missing values do not go to. */
@unmanaged
export class ListTest {
  left: usize;
  cell: u32;
  missingChild: u32;
  length: i32;

  @inline
  get codes(): Span<u32> {
    return changetype<Span<u32>>(changetype<usize>(this) + offsetof<ListTest>());
  }
}

/** How the rows of one forest are laid out. */
@unmanaged
export class RowLayout {
  featureCount: i32;
  /** For each feature, 0 if it is numeric. */
  categoryCounts: Span<i32>;
  cellBytes: u32;
  /** The offset of the second run. It is a power of two, so a mask turns it off for rows that have none. */
  secondRun: u32;

  @inline
  get hasMasks(): bool {
    return this.cellBytes === 16;
  }

  @inline
  cellOf(feature: i32): u32 {
    return ((feature + 1) as u32) * this.cellBytes;
  }

  @inline
  rowBytes(withSecondRun: bool): usize {
    return this.cellOf(this.featureCount) + (withSecondRun ? this.secondRun : 0);
  }
}

export function describeRows(layout: RowLayout, featureCount: i32, categoryCounts: Span<i32>): void {
  layout.featureCount = featureCount;
  layout.categoryCounts = categoryCounts;
  layout.cellBytes = 8;
  for (let feature = 0; feature < featureCount; feature++) if (categoryCounts[feature] > 0) layout.cellBytes = 16;
  layout.secondRun = (1 as u32) << (32 - clz((layout.rowBytes(false) as u32) - 1));
}

export function keyOfNumber(value: f64): i64 {
  return orderedKey(value) ^ LOWEST_KEY;
}

/** Writes one feature's cells in `count` rows. `secondRun` is 0 if they have none. */
export function writeCells(
  layout: RowLayout,
  feature: i32,
  values: Span<f64>,
  count: i32,
  firstRow: usize,
  secondRun: usize,
): void {
  const rowBytes = layout.rowBytes(secondRun !== 0);
  const categoryCount = layout.categoryCounts[feature];
  let cell = firstRow + layout.cellOf(feature);
  if (categoryCount > 0) {
    for (let index = 0; index < count; index++, cell += rowBytes) {
      const code = values[index] as i32 as u64;
      store<u64>(cell, categoryCount > MOST_MASKED_CATEGORIES ? code : 1);
      store<u64>(cell, (1 as u64) << code, 8);
    }
  } else if (secondRun === 0 && !layout.hasMasks) {
    for (let index = 0; index < count; index++, cell += rowBytes) store<i64>(cell, keyOfNumber(values[index]));
  } else {
    const maskOffset = layout.cellBytes - 8;
    for (let index = 0; index < count; index++, cell += rowBytes) {
      const isMissing = -i64(isNaN<f64>(values[index]));
      // Where there is no mask or no second run, the later store lands on the earlier one.
      store<i64>(cell + secondRun + maskOffset, -1);
      store<u64>(cell + secondRun, (orderedKey(values[index]) | isMissing) ^ LOWEST_KEY);
      store<i64>(cell + maskOffset, -1);
      store<u64>(cell, (orderedKey(values[index]) & ~isMissing) ^ LOWEST_KEY);
    }
  }
}

/** `writeCells` for a stretch of at least two numbers, in rows of one run. Returns false if one of them is missing. */
export function tryToWriteNumbers<Value>(layout: RowLayout, values: Span<Value>, count: i32, firstCell: usize): bool {
  const rowBytes = layout.rowBytes(false);
  const hasMasks = layout.hasMasks;
  const ones = i32x4.splat(-1);
  let known = ones;
  for (let next = 0; next < count; next += 2) {
    const index = min(next, count - 2);
    const loaded = sizeof<Value>() === 8 ? values.vector(index) : f64x2.promote_low_f32x4(values.vector(index));
    const pair = f64x2.add(loaded, f64x2.splat(0));
    const keys = v128.xor(pair, i64x2.shr_u(f64x2.lt(pair, f64x2.splat(0)), 1));
    const cell = firstCell + (index as usize) * rowBytes;
    known = v128.and(known, f64x2.eq(pair, pair));
    if (hasMasks) {
      v128.store(cell, firstLanes(keys, ones));
      v128.store(cell + rowBytes, secondLanes(keys, ones));
    } else {
      v128.store64_lane(cell, keys, 0);
      v128.store64_lane(cell + rowBytes, keys, 1);
    }
  }
  return i64x2.all_true(known);
}

function goRight<WithMasks>(firstCell: usize, secondCell: usize, tests: v128): v128 {
  if (!isOn<WithMasks>()) return i64x2.gt_s(v128.load64_lane(secondCell, v128.load64_zero(firstCell), 1), tests);
  const first = v128.load(firstCell);
  const second = v128.load(secondCell);
  return i64x2.gt_s(firstLanes(first, second), v128.and(tests, secondLanes(first, second)));
}

export const PROBE_BYTES: usize = 64;

/**
 * The first half of a step from the four nodes that `nodes` points at: notes their tests, children and cells in
 * `probe`. `offsetMask` clears the flag, and the second run if there is none.
 */
export function readFourNodes(nodes: usize, rows: v128, offsetMask: v128, probe: usize): void {
  const first = v128.load(load<usize>(nodes));
  const second = v128.load(load<usize>(nodes, 4));
  const third = v128.load(load<usize>(nodes, 8));
  const fourth = v128.load(load<usize>(nodes, 12));
  const front = v128.shuffle<u32>(first, second, 2, 6, 3, 7);
  const back = v128.shuffle<u32>(third, fourth, 2, 6, 3, 7);
  v128.store(probe, i32x4.add(rows, v128.and(secondLanes(front, back), offsetMask)));
  v128.store(probe, firstLanes(first, second), 16);
  v128.store(probe, firstLanes(third, fourth), 32);
  v128.store(probe, firstLanes(front, back), 48);
}

/** The second half: gives the four children. */
export function chooseFourChildren<WithMasks>(probe: usize): v128 {
  const front = goRight<WithMasks>(load<usize>(probe), load<usize>(probe, 4), v128.load(probe, 16));
  const back = goRight<WithMasks>(load<usize>(probe, 8), load<usize>(probe, 12), v128.load(probe, 32));
  return i32x4.sub(v128.load(probe, 48), i32x4.shl(i16x8.narrow_i32x4_s(front, back), 4));
}

export function stepThroughList(node: PackedNode, row: usize): PackedNode {
  const list = changetype<ListTest>(node.test as usize);
  const isListed = findCode(list.codes, list.length, load<u32>(row + list.cell)) >= 0;
  return changetype<PackedNode>(list.left + ((u32(isListed) ^ list.missingChild) << 4));
}

/** The offset of the cell that a split tests. */
export function cellOfNode(node: PackedNode): u32 {
  return node.cell === TESTS_LIST ? changetype<ListTest>(node.test as usize).cell : node.cell;
}

/** A step of one walker, which stays at a leaf or a test of a list. */
export function chooseChild<WithMasks>(node: PackedNode, row: usize, offsetMask: u32): PackedNode {
  const cell = row + (node.cell & offsetMask);
  const test = (node.test as i64) & (isOn<WithMasks>() ? load<i64>(cell, 8) : -1);
  return changetype<PackedNode>(node.left + (u32(load<i64>(cell) > test) << 4));
}
