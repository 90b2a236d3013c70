// Which child a value goes to. This is the only definition: prediction and out-of-bag scoring both follow it.
//
// A row is a run of 64-bit cells, one per feature after a first that is always 0. A number's cell is its ordered key, a
// category's is its code, and a missing value's is 0.

import { orderedKey } from '../core/sort';
import { Span } from '../core/span';

export const MISSING_GOES_RIGHT: u32 = 1;
export const TESTS_MASK: u32 = 2;
export const TESTS_LIST: u32 = 4;
const FLAGS: u32 = 7;
export const MOST_MASKED_CATEGORIES = 63;

/** Siblings are adjacent. A leaf reads the first cell, which sends it "left", to itself. */
@unmanaged
export class PackedNode {
  /**
   * The key of a threshold; a mask of the codes that go right; or the address and length of a list of the codes that do
   * not follow missing values. In a leaf: its value, or the address and length of its class shares.
   */
  test: u64;
  left: usize;
  /** The offset of the cell in its row, with the flags in the low bits. 0 in a leaf. */
  cellAndFlags: u32;
}

export function toCell(value: f64, isCategory: bool): u64 {
  if (isCategory) return value as u32;
  return orderedKey(value) & (u64(isNaN<f64>(value)) - 1);
}

export function addressAndLength(address: usize, length: i32): u64 {
  return (address as u64) | ((length as u64) << 32);
}

/** For numeric splits, on rows with nothing missing. */
export function stepOnNumbers(node: PackedNode, row: usize): PackedNode {
  const goesRight = u32(load<u64>(row + (node.cellAndFlags & ~FLAGS)) > node.test);
  return changetype<PackedNode>(node.left + (goesRight << 4));
}

function isListed(list: u64, code: u32): bool {
  let codes = changetype<Span<u32>>(list as usize);
  for (let length = (list >> 32) as i32; length > 1; length -= length >> 1) {
    codes = codes.from((length >> 1) & -i32(codes[length >> 1] <= code));
  }
  return codes[0] === code;
}

export function step(node: PackedNode, row: usize): PackedNode {
  const flags = node.cellAndFlags;
  const cell = load<u64>(row + (flags & ~FLAGS));
  const test = node.test;
  const missingGoesRight = flags & MISSING_GOES_RIGHT;
  // Taking one from both sides changes nothing, except that a missing cell wraps round to the top.
  const isAbove = u32(cell - missingGoesRight > test - missingGoesRight);
  let goesRight = isAbove ^ ((isAbove ^ ((test >> cell) as u32)) & (flags >> 1) & 1);
  if (flags & TESTS_LIST) goesRight = u32(isListed(test, cell as u32)) ^ missingGoesRight;
  return changetype<PackedNode>(node.left + (goesRight << 4));
}
