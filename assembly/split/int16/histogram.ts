// Fills the 16-bit histogram of a node. It has one array of buckets for each pair of classes, and each array starts
// with a vector of zeros, from which its running sums begin.

import { choosePlaces } from '../../core/compress';
import { isOn, Off, On } from '../../core/flag';
import { shiftLanesUp, sumOfWords } from '../../core/lanes';
import { clearVectors, Span } from '../../core/span';
import { Scan, Statistics } from '../../impurity/statistics';
import { Histogram, STRIPE_BYTES } from '../histogram';

const FEWEST_SPARSE_ROWS = 256;

export function wordsPerClassPair(histogram: Histogram): i32 {
  return (histogram.bucketCount + 7) & ~3;
}

/** Gives the running sums of four buckets, starting from `before`. */
export function runningSums(counts: v128, before: v128): v128 {
  const zero = i32x4.splat(0);
  const pairs = i32x4.add(counts, shiftLanesUp(zero, counts));
  return i32x4.add(i32x4.add(pairs, v128.shuffle<u32>(zero, pairs, 2, 3, 4, 5)), before);
}

function addWord(address: usize, word: u32): void {
  store<u32>(address, load<u32>(address) + word);
}

function addAllRows<Shifted, SeveralPairs>(
  statistics: Statistics,
  keys: Span<u32>,
  bias: u32,
  shift: u32,
  firsts: v128,
  classPairBytes: i32,
): void {
  const biases = i32x4.splat(bias);
  const starts = isOn<Shifted>() ? firsts : i32x4.add(firsts, i32x4.shl(biases, 2));
  const strides = i32x4.splat(classPairBytes);
  let key = keys.address;
  let classPair = statistics.slots.address;
  let word = statistics.words.address;
  const end = keys.addressOf(statistics.count);
  do {
    const buckets = isOn<Shifted>() ? i32x4.shr_u(i32x4.add(v128.load(key), biases), shift) : v128.load(key);
    let addresses = i32x4.add(i32x4.shl(buckets, 2), starts);
    if (isOn<SeveralPairs>()) addresses = i32x4.add(addresses, i32x4.mul(v128.load(classPair), strides));
    addWord(i32x4.extract_lane(addresses, 0), load<u32>(word));
    addWord(i32x4.extract_lane(addresses, 1), load<u32>(word, 4));
    addWord(i32x4.extract_lane(addresses, 2), load<u32>(word, 8));
    addWord(i32x4.extract_lane(addresses, 3), load<u32>(word, 12));
    key += 16;
    if (isOn<SeveralPairs>()) classPair += 16;
    word += 16;
  } while (key < end);
}

/** Samples twelve keys from the start, middle and end, and tells whether ten of them equal the middle key. */
function hasCommonKey(keys: Span<u32>, count: i32): bool {
  const common = i32x4.splat(keys[count >> 1]);
  const ends = i32x4.add(i32x4.eq(keys.vector(0), common), i32x4.eq(keys.vector(count - 4), common));
  return -sumOfWords(i32x4.add(ends, i32x4.eq(keys.vector(count >> 1), common))) >= 10;
}

/** In a sparse column, the common key's bucket starts with the whole node, and only the other rows are moved. */
function moveOtherRows(
  statistics: Statistics,
  keys: Span<u32>,
  bias: u32,
  shift: u32,
  first: usize,
  classPairBytes: i32,
): void {
  const common = keys[statistics.count >> 1];
  const commonOffset = ((common + bias) >> shift) << 2;
  const totals = changetype<Span<u32>>(statistics.classCounts);
  const words = statistics.words;
  for (let classPair = 0; classPair < statistics.classPairCount; classPair++)
    store<u32>(first + classPair * classPairBytes + commonOffset, totals[classPair]);
  // Words take a quarter of the room for row statistics, and this range wraps round to hold every other key.
  const positions = changetype<Span<i32>>(words.from(statistics.count + 4));
  const count = choosePlaces(keys, statistics.count, common + 1, common - 1, positions, statistics.shuffles);
  for (let index = 0; index < count; index++) {
    const position = positions[index];
    const classPair = first + statistics.slots[position] * classPairBytes;
    addWord(classPair + commonOffset, 0 - words[position]);
    addWord(classPair + (((keys[position] + bias) >> shift) << 2), words[position]);
  }
}

/** Adds each row to bucket `(key + bias) >> shift`. */
export function fill16BitHistogram(
  statistics: Statistics,
  histogram: Histogram,
  keys: Span<u32>,
  bias: u32,
  shift: u32,
): void {
  const classPairBytes = wordsPerClassPair(histogram) << 2;
  const first = histogram.below + 16;
  const positions = histogram.positions;
  clearVectors(histogram.below, classPairBytes * statistics.classPairCount);
  if (positions.address !== 0) {
    for (let index = 0, count = histogram.codes.count; index < count; index++) {
      const position = positions[index];
      const address = first + (((keys[index] + bias) >> shift) << 2) + statistics.slots[position] * classPairBytes;
      addWord(address, statistics.words[position]);
    }
    return;
  }
  if (statistics.count >= FEWEST_SPARSE_ROWS && hasCommonKey(keys, statistics.count)) {
    moveOtherRows(statistics, keys, bias, shift, first, classPairBytes);
    return;
  }
  const bytes = classPairBytes * statistics.classPairCount;
  // As in `fillHistogram`, stripes keep neighbours from waiting for each other's stores.
  const stripe = bytes <= min(STRIPE_BYTES as i32, statistics.count * 2) ? bytes : 0;
  if (stripe > 0) clearVectors(histogram.below + stripe, stripe * 3);
  const firsts = i32x4.add(i32x4.splat(first), i32x4.mul(i32x4.splat(stripe), i32x4(0, 1, 2, 3)));
  if (statistics.classPairCount > 1) {
    if (shift > 0) addAllRows<On, On>(statistics, keys, bias, shift, firsts, classPairBytes);
    else addAllRows<Off, On>(statistics, keys, bias, shift, firsts, classPairBytes);
  } else if (shift > 0) addAllRows<On, Off>(statistics, keys, bias, shift, firsts, classPairBytes);
  else addAllRows<Off, Off>(statistics, keys, bias, shift, firsts, classPairBytes);
  for (let address = histogram.below, last = address + stripe; address < last; address += 16) {
    const others = i32x4.add(v128.load(address + stripe * 2), v128.load(address + stripe * 3));
    v128.store(address, i32x4.add(i32x4.add(v128.load(address), v128.load(address + stripe)), others));
  }
}

/** Adds the rows before a bucket of `coarse`, whose scan left running sums, to the first bucket of `fine`. */
export function addRowsBelow(statistics: Statistics, coarse: Histogram, bucket: i32, fine: Histogram): void {
  for (let classPair = 0; classPair < statistics.classPairCount; classPair++) {
    const before = load<u32>(coarse.below + ((classPair * wordsPerClassPair(coarse) + bucket - 1) << 2), 16);
    addWord(fine.below + ((classPair * wordsPerClassPair(fine)) << 2) + 16, before);
  }
}

/** Converts the buckets that hold any row to the float64 layout, and lists their codes. */
export function widen16BitHistogram(
  statistics: Statistics,
  histogram: Histogram,
  target: usize,
  lowest: u32,
  present: Span<u32>,
): i32 {
  const classPairBytes = wordsPerClassPair(histogram) << 2;
  const classPairCount = statistics.classPairCount;
  const bucketBytes = statistics.bucketBytes;
  const share = statistics.classWeights[1] / statistics.weight;
  let count = 0;
  for (let index = 0; index < histogram.bucketCount; index++) {
    const bucket = target + count * bucketBytes;
    let address = histogram.below + (index << 2);
    let any = load<u32>(address, 16);
    v128.store(bucket + bucketBytes - 16, f64x2.splat(0));
    if (statistics.scan === Scan.Moments) {
      const weight = ((any & 0xffff) + (any >> 16)) as i32 as f64;
      store<f64>(bucket, weight);
      store<f64>(bucket, ((any >> 16) as i32 as f64) - weight * share, 8);
    } else {
      for (let classPair = 0; classPair < classPairCount; classPair++, address += classPairBytes) {
        any |= load<u32>(address, 16);
        v128.store(bucket + (classPair << 4), f64x2.convert_low_i32x4_s(v128.load16x4_u(address, 16)));
      }
    }
    present[count] = lowest + index;
    count += i32(any !== 0);
  }
  return count;
}
