// Filling a histogram costs one addition for each row and byte. So features of few values, such as one-hot columns,
// share a byte that numbers the combinations which occur. Nothing is lost: their own sums follow from the bundle's.

import { Span } from '../core/span';
import { Booster, Bundle, MOST_BINS } from './booster';

const FEW_BINS = 32;
export const BUNDLING_BYTES = MOST_BINS * FEW_BINS * 2 + MOST_BINS * 4;
/** Taking a bundle apart costs its tuples at every node, which must stay small beside the rows. */
const ROWS_PER_TUPLE = 64;
export const BLOCK_BYTES: usize = 48;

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

/** `room` has a byte a row for every second feature. Returns the number of bundles. */
export function bundleFeatures(booster: Booster, room: Span<u8>, scratch: usize): i32 {
  let open = -1;
  booster.bundleCount = 0;
  booster.histogramBytes = 0;
  for (let index = 0; index < booster.featureCount; index++) {
    const feature = booster.features[index];
    const hasFewBins = feature.binCount <= FEW_BINS;
    feature.offset = booster.histogramBytes;
    booster.histogramBytes += (((feature.binCount + 3) >> 2) * BLOCK_BYTES + 63) & ~63;
    if (hasFewBins && open >= 0 && tryToJoin(booster, booster.bundles[open], index, room, scratch)) {
      if (booster.bundles[open].codes === room) room = room.from(booster.paddedRows);
      continue;
    }
    if (hasFewBins) open = booster.bundleCount;
    const bundle = booster.bundles[booster.bundleCount++];
    bundle.codes = feature.bins;
    bundle.firstFeature = index;
    bundle.tupleCount = 0;
    feature.next = -1;
    for (let bin = 0; bin < feature.binCount; bin++) feature.tupleBins[bin] = bin as u8;
  }
  return booster.bundleCount;
}
