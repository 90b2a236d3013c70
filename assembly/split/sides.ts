// Which side of a split each cell takes. Its type says what a cell is: `i32` for a code, `f32` or `f64` for a value, and
// `Tossed` for a category that a coin decides, in which case the cut is the seed of the coins.

export type Tossed = u32;

/** Not negative for the categories that go right. */
export function tossCoins(codes: v128, seeds: v128): v128 {
  const mixed = i32x4.mul(i32x4.add(codes, seeds), i32x4.splat(0x9e3779b1));
  return i32x4.mul(v128.xor(mixed, i32x4.shr_u(mixed, 15)), i32x4.splat(0x85ebca6b));
}

/** A word for each of the four cells at an address, which is set if the cell goes right. */
export function sidesOfFour<Cell>(cell: usize, cuts: v128): v128 {
  if (isInteger<Cell>() && !isSigned<Cell>()) return i32x4.gt_s(tossCoins(v128.load(cell), cuts), i32x4.splat(-1));
  const front = v128.gt<Cell>(v128.load(cell), cuts);
  if (sizeof<Cell>() === 4) return front;
  return v128.shuffle<u32>(front, v128.gt<Cell>(v128.load(cell, 16), cuts), 0, 2, 4, 6);
}
