// Reductions across the lanes of a vector.

function swapHalves(vector: v128): v128 {
  return v128.shuffle<u64>(vector, vector, 1, 0);
}

function swapNeighbours(vector: v128): v128 {
  return v128.shuffle<u32>(vector, vector, 1, 0, 3, 2);
}

export function lowestWord(words: v128): u32 {
  const pairs = i32x4.min_u(words, swapHalves(words));
  return i32x4.extract_lane(i32x4.min_u(pairs, swapNeighbours(pairs)), 0);
}

export function highestWord(words: v128): u32 {
  const pairs = i32x4.max_u(words, swapHalves(words));
  return i32x4.extract_lane(i32x4.max_u(pairs, swapNeighbours(pairs)), 0);
}

export function firstFloat(floats: v128): f64 {
  return f64x2.extract_lane(floats, 0);
}

export function secondFloat(floats: v128): f64 {
  return f64x2.extract_lane(floats, 1);
}

export function floatPair(first: f64, second: f64): v128 {
  return f64x2.replace_lane(f64x2.splat(first), 1, second);
}

/** The sum of both lanes, in both lanes. */
export function spreadSum(floats: v128): v128 {
  return f64x2.add(floats, swapHalves(floats));
}

export function lowestFloat(floats: v128): f64 {
  return firstFloat(f64x2.pmin(floats, swapHalves(floats)));
}

export function highestFloat(floats: v128): f64 {
  return firstFloat(f64x2.pmax(floats, swapHalves(floats)));
}

export function firstLanes(left: v128, right: v128): v128 {
  return v128.shuffle<u64>(left, right, 0, 2);
}

export function secondLanes(left: v128, right: v128): v128 {
  return v128.shuffle<u64>(left, right, 1, 3);
}

/** One instruction, where the scalar `max` branches to honour NaN and -0. */
export function larger(left: f64, right: f64): f64 {
  return firstFloat(f64x2.pmax(f64x2.splat(left), f64x2.splat(right)));
}
