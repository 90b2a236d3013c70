// The planes of a counted node's histogram. Each starts with a vector of zeros, from which its sums can run on.

import { choosePlaces } from '../core/compress';
import { isOn, Off, On } from '../core/flag';

import { shiftLanesUp, sumOfWords } from '../core/lanes';
import { clearVectors, Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { Histogram, STRIPE_BYTES } from '../split/histogram';

const FEWEST_SPARSE_ROWS = 256;

export function planeWords(histogram: Histogram): i32 {
  return (histogram.bucketCount + 7) & ~3;
}

/** The sums of four buckets, each with all before it. */
export function runningSums(counts: v128, before: v128): v128 {
  const zero = i32x4.splat(0);
  const pairs = i32x4.add(counts, shiftLanesUp(zero, counts));
  return i32x4.add(i32x4.add(pairs, v128.shuffle<u32>(zero, pairs, 2, 3, 4, 5)), before);
}

function addWord(address: usize, word: u32): void {
  store<u32>(address, load<u32>(address) + word);
}

function addAllRows<Shifted, Planes>(
  statistics: Statistics,
  keys: Span<u32>,
  bias: u32,
  shift: u32,
  firsts: v128,
  planeBytes: i32,
): void {
  const biases = i32x4.splat(bias);
  const starts = isOn<Shifted>() ? firsts : i32x4.add(firsts, i32x4.shl(biases, 2));
  const strides = i32x4.splat(planeBytes);
  let key = keys.address;
  let plane = statistics.slots.address;
  let word = statistics.words.address;
  const end = keys.addressOf(statistics.count);
  do {
    const buckets = isOn<Shifted>() ? i32x4.shr_u(i32x4.add(v128.load(key), biases), shift) : v128.load(key);
    let cells = i32x4.add(i32x4.shl(buckets, 2), starts);
    if (isOn<Planes>()) cells = i32x4.add(cells, i32x4.mul(v128.load(plane), strides));
    addWord(i32x4.extract_lane(cells, 0), load<u32>(word));
    addWord(i32x4.extract_lane(cells, 1), load<u32>(word, 4));
    addWord(i32x4.extract_lane(cells, 2), load<u32>(word, 8));
    addWord(i32x4.extract_lane(cells, 3), load<u32>(word, 12));
    key += 16;
    if (isOn<Planes>()) plane += 16;
    word += 16;
  } while (key < end);
}

/** Whether ten of twelve keys, from the start, middle and end, are the middle one. */
function hasCommonKey(keys: Span<u32>, count: i32): bool {
  const common = i32x4.splat(keys[count >> 1]);
  const ends = i32x4.add(i32x4.eq(keys.vector(0), common), i32x4.eq(keys.vector(count - 4), common));
  return -sumOfWords(i32x4.add(ends, i32x4.eq(keys.vector(count >> 1), common))) >= 10;
}

/** For mostly zeros and the like: the common key's bucket starts with the whole node, and only other rows are moved. */
function moveOtherRows(
  statistics: Statistics,
  keys: Span<u32>,
  bias: u32,
  shift: u32,
  first: usize,
  planeBytes: i32,
): void {
  const common = keys[statistics.count >> 1];
  const commonOffset = ((common + bias) >> shift) << 2;
  const totals = changetype<Span<u32>>(statistics.classCounts);
  const words = statistics.words;
  for (let plane = 0; plane < statistics.planeCount; plane++)
    store<u32>(first + plane * planeBytes + commonOffset, totals[plane]);
  // Words take a quarter of the payloads' room, and this range wraps round to hold every other key.
  const positions = changetype<Span<i32>>(words.from(statistics.count + 4));
  const count = choosePlaces(keys, statistics.count, common + 1, common - 1, positions, statistics.shuffles);
  for (let index = 0; index < count; index++) {
    const position = positions[index];
    const plane = first + statistics.slots[position] * planeBytes;
    addWord(plane + commonOffset, 0 - words[position]);
    addWord(plane + (((keys[position] + bias) >> shift) << 2), words[position]);
  }
}

/** Adds each row to bucket `(key + bias) >> shift`. */
export function fillPlanes(statistics: Statistics, histogram: Histogram, keys: Span<u32>, bias: u32, shift: u32): void {
  const planeBytes = planeWords(histogram) << 2;
  const first = histogram.below + 16;
  const positions = histogram.positions;
  clearVectors(histogram.below, planeBytes * statistics.planeCount);
  if (positions.address !== 0) {
    for (let index = 0, count = histogram.codes.count; index < count; index++) {
      const position = positions[index];
      const cell = first + (((keys[index] + bias) >> shift) << 2) + statistics.slots[position] * planeBytes;
      addWord(cell, statistics.words[position]);
    }
    return;
  }
  if (statistics.count >= FEWEST_SPARSE_ROWS && hasCommonKey(keys, statistics.count)) {
    moveOtherRows(statistics, keys, bias, shift, first, planeBytes);
    return;
  }
  const bytes = planeBytes * statistics.planeCount;
  // As in `fillHistogram`, stripes keep neighbours from waiting for each other's stores.
  const stripe = bytes <= min(STRIPE_BYTES as i32, statistics.count * 2) ? bytes : 0;
  if (stripe > 0) clearVectors(histogram.below + stripe, stripe * 3);
  const firsts = i32x4.add(i32x4.splat(first), i32x4.mul(i32x4.splat(stripe), i32x4(0, 1, 2, 3)));
  if (statistics.planeCount > 1) {
    if (shift > 0) addAllRows<On, On>(statistics, keys, bias, shift, firsts, planeBytes);
    else addAllRows<Off, On>(statistics, keys, bias, shift, firsts, planeBytes);
  } else if (shift > 0) addAllRows<On, Off>(statistics, keys, bias, shift, firsts, planeBytes);
  else addAllRows<Off, Off>(statistics, keys, bias, shift, firsts, planeBytes);
  for (let cell = histogram.below, last = cell + stripe; cell < last; cell += 16) {
    const others = i32x4.add(v128.load(cell + stripe * 2), v128.load(cell + stripe * 3));
    v128.store(cell, i32x4.add(i32x4.add(v128.load(cell), v128.load(cell + stripe)), others));
  }
}

/** Adds the rows before a bucket of `coarse`, whose scan left running sums, to the first bucket of `fine`. */
export function addRowsBelow(statistics: Statistics, coarse: Histogram, bucket: i32, fine: Histogram): void {
  for (let plane = 0; plane < statistics.planeCount; plane++) {
    const before = load<u32>(coarse.below + ((plane * planeWords(coarse) + bucket - 1) << 2), 16);
    addWord(fine.below + ((plane * planeWords(fine)) << 2) + 16, before);
  }
}

/** Writes out the buckets that hold any row as a node that is not counted has them, and lists their codes. */
export function widenPlanes(
  statistics: Statistics,
  counted: Histogram,
  target: usize,
  lowest: u32,
  present: Span<u32>,
): i32 {
  const planeBytes = planeWords(counted) << 2;
  const planeCount = statistics.planeCount;
  const bucketBytes = statistics.bucketBytes;
  const share = statistics.classWeights[1] / statistics.weight;
  let count = 0;
  for (let index = 0; index < counted.bucketCount; index++) {
    const bucket = target + count * bucketBytes;
    let cell = counted.below + (index << 2);
    let any = load<u32>(cell, 16);
    v128.store(bucket + bucketBytes - 16, f64x2.splat(0));
    if (statistics.scan === Scan.Moments) {
      const weight = ((any & 0xffff) + (any >> 16)) as i32 as f64;
      store<f64>(bucket, weight);
      store<f64>(bucket, ((any >> 16) as i32 as f64) - weight * share, 8);
    } else {
      for (let plane = 0; plane < planeCount; plane++, cell += planeBytes) {
        any |= load<u32>(cell, 16);
        v128.store(bucket + (plane << 4), f64x2.convert_low_i32x4_s(v128.load16x4_u(cell, 16)));
      }
    }
    present[count] = lowest + index;
    count += i32(any !== 0);
  }
  return count;
}
