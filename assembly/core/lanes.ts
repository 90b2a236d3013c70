// Reductions and moves across the lanes of a vector.
// A "word" has 32 bits, a "single" is a float32 and a "float" a float64.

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

export function smaller(left: f64, right: f64): f64 {
  return firstFloat(f64x2.pmin(f64x2.splat(left), f64x2.splat(right)));
}

/** The sum of all four words, in every lane. */
export function spreadWordSum(words: v128): v128 {
  const pairs = i32x4.add(words, swapHalves(words));
  return i32x4.add(pairs, swapNeighbours(pairs));
}

export function sumOfWords(words: v128): i32 {
  return i32x4.extract_lane(spreadWordSum(words), 0);
}

export function lowestSingle(singles: v128): f32 {
  const pairs = f32x4.pmin(singles, swapHalves(singles));
  return f32x4.extract_lane(f32x4.pmin(pairs, swapNeighbours(pairs)), 0);
}

export function highestSingle(singles: v128): f32 {
  const pairs = f32x4.pmax(singles, swapHalves(singles));
  return f32x4.extract_lane(f32x4.pmax(pairs, swapNeighbours(pairs)), 0);
}

/** Each lane of `words` takes the one before it, and the first the last of `earlier`. */
export function shiftLanesUp(earlier: v128, words: v128): v128 {
  return v128.shuffle<u32>(earlier, words, 3, 4, 5, 6);
}

/** The low half of each word of `low`, under the high half of each word of `high`. */
export function alternateHalves(low: v128, high: v128): v128 {
  return v128.shuffle<u16>(low, high, 0, 9, 2, 11, 4, 13, 6, 15);
}

export function spreadLastWord(words: v128): v128 {
  return v128.shuffle<u32>(words, words, 3, 3, 3, 3);
}

/** The last two words, as the first two. */
export function backWords(words: v128): v128 {
  return secondLanes(words, words);
}
