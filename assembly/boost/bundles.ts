// Filling a histogram costs one addition for each row and byte. So features of few values, such as one-hot columns,
// share a byte that numbers the tuples of their bins which occur. Unlike LightGBM's bundles, these need not be
// exclusive, and nothing is lost: a feature's sums follow from its bundle's.

import { Span } from '../core/span';
import { BinnedFeature, Bundle, Dataset, FOUR_BINS_BYTES, MOST_BINS } from './dataset';
import { asSparse, planSlots } from './sparse/dataset';

const FEW_BINS = 128;
/** A feature tries to join only this many of the latest bundles. */
const MOST_TRIES = 3;
export const BUNDLING_BYTES = MOST_BINS * FEW_BINS * 2 + MOST_BINS * 4;
/** Taking a bundle apart costs a step for each tuple at every node, so tuples must be few beside the rows. */
const ROWS_PER_TUPLE = 64;

/** Returns false, having changed nothing, if the feature would make too many tuples. */
function tryToJoin(dataset: Dataset, bundle: Bundle, index: i32, room: Span<u8>, scratch: usize): bool {
  const feature = dataset.features[index];
  const bins = feature.bins;
  const codes = bundle.codes;
  const rowCount = dataset.trainingCount;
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
  for (let member = bundle.firstFeature; member >= 0; member = dataset.features[member].next) {
    const tupleBins = dataset.features[member].tupleBins;
    memory.copy(before.address, tupleBins.address, MOST_BINS);
    for (let tuple = 0; tuple < count; tuple++) tupleBins[tuple] = before[pairOfTuple[tuple] / FEW_BINS];
  }
  for (let tuple = 0; tuple < count; tuple++) feature.tupleBins[tuple] = (pairOfTuple[tuple] % FEW_BINS) as u8;
  feature.next = bundle.firstFeature;
  bundle.firstFeature = index;
  bundle.tupleCount = count;
  bundle.codeCount = count;
  return true;
}

/** Prepares a feature for `unbundle`, once its bundle is complete. `counts` has room for each bin. */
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

function startBundle(dataset: Dataset, index: i32): void {
  const feature = dataset.features[index];
  const bundle = dataset.bundles[dataset.bundleCount++];
  bundle.codes = feature.bins;
  bundle.firstFeature = index;
  bundle.tupleCount = 0;
  bundle.codeCount = feature.binCount;
  feature.next = -1;
  for (let bin = 0; bin < feature.binCount; bin++) feature.tupleBins[bin] = bin as u8;
}

/** Returns the bundle that has taken the feature, or -1. */
function joinRecent(dataset: Dataset, index: i32, room: Span<u8>, scratch: usize): i32 {
  if (dataset.features[index].binCount > FEW_BINS) return -1;
  for (let place = dataset.bundleCount - 1, tries = 0; place >= 0 && tries < MOST_TRIES; place--) {
    const bundle = dataset.bundles[place];
    if (dataset.features[bundle.firstFeature].binCount > FEW_BINS) continue;
    if (tryToJoin(dataset, bundle, index, room, scratch)) return place;
    tries++;
  }
  return -1;
}

/** `room` has a byte for each row and every second feature. Returns the number of bundles. */
export function bundleFeatures(dataset: Dataset, room: Span<u8>, scratch: usize): i32 {
  dataset.bundleCount = 0;
  if (dataset.isSparse) {
    planSlots(asSparse(dataset));
    return 0;
  }
  dataset.histogramBytes = 0;
  for (let index = 0; index < dataset.featureCount; index++) {
    const feature = dataset.features[index];
    feature.offset = dataset.histogramBytes;
    dataset.histogramBytes += (((feature.binCount + 3) >> 2) * FOUR_BINS_BYTES + 63) & ~63;
    const joined = joinRecent(dataset, index, room, scratch);
    if (joined < 0) startBundle(dataset, index);
    else if (dataset.bundles[joined].codes === room) room = room.from(dataset.paddedRows);
  }
  for (let place = 0; place < dataset.bundleCount; place++) {
    const bundle = dataset.bundles[place];
    for (let index = bundle.firstFeature; index >= 0; index = dataset.features[index].next)
      listUnusualTuples(dataset.features[index], bundle.tupleCount, changetype<Span<i32>>(scratch));
  }
  return dataset.bundleCount;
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
