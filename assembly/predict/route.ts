// The rule of `childOf` in tree/linked.ts, for binary trees, in a form that needs no branch: a row goes right if its
// cell is above the node's test. cells.ts says how every kind of value is made to fit that.

import { isOn } from '../core/flag';
import { firstLanes, secondLanes } from '../core/lanes';
import { Span } from '../core/span';
import { findCode } from '../tree/linked';
import { HIGHEST_CATEGORY_KEY } from './cells';

/** This value of `PackedNode.cell` marks a split that looks its category up in a list. */
export const TESTS_LIST: u32 = 1;

/** Siblings are adjacent. A leaf or a test of a list reads the first cell, which sends it "left", to itself. */
@unmanaged
export class PackedNode {
  /**
   * A split holds a key, a mask or the address of a `ListTest`. A leaf holds its value, its class, or the address and
   * length of its class shares.
   */
  test: u64;
  left: usize;
  /** The offset of the cell in its row. 0 in a leaf. */
  cell: u32;
}

/**
 * Followed by its codes in ascending order or, where that takes no more room, by a bit for each category. They go to
 * the child that missing values do not go to.
 */
@unmanaged
export class ListTest {
  left: usize;
  cell: u32;
  missingChild: u32;
  /** The number of codes, or 0 if the categories are held as bits. */
  length: i32;

  @inline
  get codes(): Span<u32> {
    return changetype<Span<u32>>(changetype<usize>(this) + offsetof<ListTest>());
  }
}

/** `addresses` holds those of two cells. Loads limit the speed, so they came in one. */
function goRight<WithMasks>(addresses: u64, tests: v128): v128 {
  const cells = v128.load64_lane((addresses >> 32) as usize, v128.load64_zero(addresses as usize), 1);
  if (!isOn<WithMasks>()) return i64x2.gt_s(cells, tests);
  return i64x2.gt_s(cells, v128.and(tests, v128.or(cells, i64x2.gt_s(cells, i64x2.splat(HIGHEST_CATEGORY_KEY)))));
}

export const PROBE_BYTES: usize = 64;

/**
 * The first half of a step from the four nodes that `nodes` points at: notes their tests, children and cells in
 * `probe`. `offsetMask` clears the flag, and the second run if there is none.
 */
export function readFourNodes(nodes: usize, rows: v128, offsetMask: v128, probe: usize): void {
  const earlier = load<u64>(nodes);
  const later = load<u64>(nodes, 8);
  const first = v128.load(earlier as usize);
  const second = v128.load((earlier >> 32) as usize);
  const third = v128.load(later as usize);
  const fourth = v128.load((later >> 32) as usize);
  const front = v128.shuffle<u32>(first, second, 2, 6, 3, 7);
  const back = v128.shuffle<u32>(third, fourth, 2, 6, 3, 7);
  v128.store(probe, i32x4.add(rows, v128.and(secondLanes(front, back), offsetMask)));
  v128.store(probe, firstLanes(first, second), 16);
  v128.store(probe, firstLanes(third, fourth), 32);
  v128.store(probe, firstLanes(front, back), 48);
}

/** The second half: gives the four children. */
export function chooseFourChildren<WithMasks>(probe: usize): v128 {
  const front = goRight<WithMasks>(load<u64>(probe), v128.load(probe, 16));
  const back = goRight<WithMasks>(load<u64>(probe, 8), v128.load(probe, 32));
  return i32x4.sub(v128.load(probe, 48), i32x4.shl(i16x8.narrow_i32x4_s(front, back), 4));
}

export function stepThroughList(node: PackedNode, row: usize): PackedNode {
  const list = changetype<ListTest>(node.test as usize);
  const code = load<u32>(row + list.cell);
  const hasBits = !isDefined(COMPACT) && list.length === 0;
  const isListed = hasBits ? (list.codes[code >> 5] >> code) & 1 : u32(findCode(list.codes, list.length, code) >= 0);
  return changetype<PackedNode>(list.left + ((isListed ^ list.missingChild) << 4));
}

/** The offset of the cell that a split tests. */
export function cellOfNode(node: PackedNode): u32 {
  return node.cell === TESTS_LIST ? changetype<ListTest>(node.test as usize).cell : node.cell;
}
