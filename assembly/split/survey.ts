// The first look at a feature's codes: bucket them in the cheapest way that suits, and scan.

import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { Bucketing, clearHistogram, fillHistogram, Histogram } from './histogram';
import { scanHistogram } from './scan';
import { Search } from './search';
import { sweepAbsoluteError } from './sweep-absolute';

/** Up to this many rows, comparing every pair is quicker than bounding and refining. */
export const PAIRWISE_ROWS = 48;
const FEWEST_BUCKETS: u32 = 16;
/** Keeps a coarse histogram in the first-level cache. */
const COARSE_BYTES: u32 = 16384;
/** A bucket for each code needs no bounds and no refining, which is worth a histogram of up to this size. */
export const EXACT_BYTES: u32 = 98304;
const EXACT_BYTES_PER_ROW: u32 = 16;

export const MOST_BUCKETS = EXACT_BYTES / 32 + 2;

export function histogramBytes(bucketBytes: f64): f64 {
  return max(EXACT_BYTES as f64, (max(FEWEST_BUCKETS * 3, PAIRWISE_ROWS) as f64) * bucketBytes) + 8 * bucketBytes;
}

/** Equal codes share the last of their ranks, so the highest code always has the last bucket. */
function rankPairwise(codes: Span<u32>, count: i32, ranks: Span<u32>): void {
  const end = codes.addressOf(count);
  for (let index = 0; index < count; index += 8) {
    const front = codes.vector(index);
    const back = codes.vector(index + 4);
    let frontRanks = i32x4.splat(count - 1);
    let backRanks = frontRanks;
    let address = codes.address;
    do {
      const other = v128.load32_splat(address);
      frontRanks = i32x4.add(frontRanks, i32x4.gt_s(other, front));
      backRanks = i32x4.add(backRanks, i32x4.gt_s(other, back));
      address += 4;
    } while (address < end);
    ranks.setVector(index, frontRanks);
    ranks.setVector(index + 4, backRanks);
  }
}

export function fillBuckets(statistics: Statistics, histogram: Histogram, endsNode: bool): void {
  const codes = histogram.codes;
  const count = codes.count as u32;
  const range = codes.highest - codes.lowest;
  let keys = codes.items;
  let bias = 0 - codes.lowest;
  let shift: u32 = 0;
  let bucketCount = range + 1;
  histogram.bucketing = Bucketing.ByCode;
  if (count <= (PAIRWISE_ROWS as u32)) {
    if (range > count + 2) {
      histogram.bucketing = Bucketing.ByRank;
      keys = histogram.ranks;
      rankPairwise(codes.items, count, keys);
      bias = 0;
      bucketCount = count;
    }
  } else {
    const bucketBytes = statistics.bucketBytes as u32;
    if (range >= max(FEWEST_BUCKETS * 3, min(count * EXACT_BYTES_PER_ROW, EXACT_BYTES) / bucketBytes)) {
      const budget = max(FEWEST_BUCKETS, min(min(count >> 2, range >> 3), COARSE_BYTES / bucketBytes));
      histogram.bucketing = Bucketing.Coarse;
      shift = 32 - clz(range / budget);
      bias += (1 << shift) - 1;
      bucketCount = ((codes.highest + bias) >> shift) + 1;
    }
  }
  histogram.shift = shift;
  clearHistogram(statistics, histogram, bucketCount, endsNode);
  fillHistogram(statistics, histogram, keys, bias, shift);
}

/** For codes of the whole node that are not all equal. */
export function surveyCodes(search: Search, histogram: Histogram): void {
  if (search.statistics.scan === Scan.Absolute) {
    sweepAbsoluteError(search, histogram);
    return;
  }
  histogram.direction = search.direction;
  fillBuckets(search.statistics, histogram, true);
  scanHistogram(search.statistics, histogram);
}
