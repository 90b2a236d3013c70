// Filling a histogram costs one addition for each row and byte. So features of few values, such as one-hot columns,
// share a byte that numbers the combinations which occur. Nothing is lost: their own sums follow from the bundle's.

import { Span } from '../core/span';
import { BinnedFeature, BLOCK_BYTES, Booster, Bundle, MOST_BINS } from './booster';

const FEW_BINS = 128;
/** Of the latest bundles. */
const MOST_TRIES = 3;
export const BUNDLING_BYTES = MOST_BINS * FEW_BINS * 2 + MOST_BINS * 4;
/** Taking a bundle apart costs its tuples at every node, which must stay small beside the rows. */
const ROWS_PER_TUPLE = 64;

/** Returns false, having changed nothing, if the feature would make too many tuples. */
function tryToJoin(booster: Booster, bundle: Bundle, index: i32, room: Span<u8>, scratch: usize): bool {
  const feature = booster.features[index];
  const bins = feature.bins;
  const codes = bundle.codes;
  const rowCount = booster.trainingCount;
  const most = min(MOST_BINS, rowCount / ROWS_PER_TUPLE);
  const tupleOfPair = changetype<Span<i16>>(scratch);
  const pairOfTuple = changetype<Span<u16>>(tupleOfPair.from(MOST_BINS * FEW_BINS));
  let count = 0;
  memory.fill(scratch, 0xff, MOST_BINS * FEW_BINS * 2);
  for (let row = 0; row < rowCount; row++) {
    const pair = (codes[row] as i32) * FEW_BINS + bins[row];
    if (tupleOfPair[pair] >= 0) continue;
    if (count === most) return false;
    pairOfTuple[count] = pair as u16;
    tupleOfPair[pair] = count++ as i16;
  }
  bundle.codes = bundle.tupleCount === 0 ? room : codes;
  for (let row = 0, joined = bundle.codes; row < rowCount; row++) {
    joined[row] = tupleOfPair[(codes[row] as i32) * FEW_BINS + bins[row]] as u8;
  }
  const before = changetype<Span<u8>>(pairOfTuple.from(MOST_BINS));
  for (let member = bundle.firstFeature; member >= 0; member = booster.features[member].next) {
    const tupleBins = booster.features[member].tupleBins;
    memory.copy(before.address, tupleBins.address, MOST_BINS);
    for (let tuple = 0; tuple < count; tuple++) tupleBins[tuple] = before[pairOfTuple[tuple] / FEW_BINS];
  }
  for (let tuple = 0; tuple < count; tuple++) feature.tupleBins[tuple] = (pairOfTuple[tuple] % FEW_BINS) as u8;
  feature.next = bundle.firstFeature;
  bundle.firstFeature = index;
  bundle.tupleCount = count;
  return true;
}

/** Follows the last join. `counts` has room for each bin. */
function listUnusualTuples(feature: BinnedFeature, tupleCount: i32, counts: Span<i32>): void {
  const tupleBins = feature.tupleBins;
  let usual = 0;
  memory.fill(counts.address, 0, feature.binCount << 2);
  for (let tuple = 0; tuple < tupleCount; tuple++) counts[tupleBins[tuple]] += 1;
  for (let bin = 1; bin < feature.binCount; bin++) if (counts[bin] > counts[usual]) usual = bin;
  feature.usualBin = usual;
  counts[usual] = 0;
  for (let bin = 0, end = 0; bin < feature.binCount; bin++) {
    end += counts[bin];
    feature.binEnds[bin] = end as u8;
    counts[bin] = end;
  }
  for (let tuple = 0; tuple < tupleCount; tuple++) {
    const bin = tupleBins[tuple];
    if (bin === usual) continue;
    counts[bin] -= 1;
    feature.unusualTuples[counts[bin]] = tuple as u8;
  }
}

function startBundle(booster: Booster, index: i32): void {
  const feature = booster.features[index];
  const bundle = booster.bundles[booster.bundleCount++];
  bundle.codes = feature.bins;
  bundle.firstFeature = index;
  bundle.tupleCount = 0;
  feature.next = -1;
  for (let bin = 0; bin < feature.binCount; bin++) feature.tupleBins[bin] = bin as u8;
}

/** Returns the bundle that has taken the feature, or -1. */
function joinRecent(booster: Booster, index: i32, room: Span<u8>, scratch: usize): i32 {
  if (booster.features[index].binCount > FEW_BINS) return -1;
  for (let place = booster.bundleCount - 1, tries = 0; place >= 0 && tries < MOST_TRIES; place--) {
    const bundle = booster.bundles[place];
    if (booster.features[bundle.firstFeature].binCount > FEW_BINS) continue;
    if (tryToJoin(booster, bundle, index, room, scratch)) return place;
    tries++;
  }
  return -1;
}

/** `room` has a byte a row for every second feature. Returns the number of bundles. */
export function bundleFeatures(booster: Booster, room: Span<u8>, scratch: usize): i32 {
  booster.bundleCount = 0;
  booster.histogramBytes = 0;
  for (let index = 0; index < booster.featureCount; index++) {
    const feature = booster.features[index];
    feature.offset = booster.histogramBytes;
    booster.histogramBytes += (((feature.binCount + 3) >> 2) * BLOCK_BYTES + 63) & ~63;
    const joined = joinRecent(booster, index, room, scratch);
    if (joined < 0) startBundle(booster, index);
    else if (booster.bundles[joined].codes === room) room = room.from(booster.paddedRows);
  }
  for (let place = 0; place < booster.bundleCount; place++) {
    const bundle = booster.bundles[place];
    for (let index = bundle.firstFeature; index >= 0; index = booster.features[index].next)
      listUnusualTuples(booster.features[index], bundle.tupleCount, changetype<Span<i32>>(scratch));
  }
  return booster.bundleCount;
}

/** Writes a feature's own buckets to `target`. The usual bin gets what the others leave of `sums`. */
export function unbundle(feature: BinnedFeature, buckets: Span<v128>, sums: v128, target: Span<v128>): void {
  const tuples = feature.unusualTuples;
  for (let bin = 0, index = 0; bin < feature.binCount; bin++) {
    let bucket = i32x4.splat(0);
    for (const end = feature.binEnds[bin] as i32; index < end; index++)
      bucket = i32x4.add(bucket, buckets[tuples[index]]);
    target[bin] = bucket;
    sums = i32x4.sub(sums, bucket);
  }
  target[feature.usualBin] = sums;
}
