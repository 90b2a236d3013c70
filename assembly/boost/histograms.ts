// One group's share of a node's histogram, and of its sibling's by subtraction.
//
// Rows are added to buckets of one vector each. A kept histogram has running totals instead, in blocks of four bins:
// their gradients, their Hessians and their rows. That is the form that a scan reads.

import { isOn, Off, On } from '../core/flag';
import { firstLanes, secondLanes } from '../core/lanes';
import { clearVectors } from '../core/span';
import { BinnedFeature, Bundle, Group, MOST_BINS } from './booster';
import { BLOCK_BYTES } from './bundles';
import { Drawn, Hand, NO_NODE, NO_SPLIT, Sapling } from './sapling';
import { proposeBinCut } from './scan';
import { proposeBinSubset } from './subset';

/** The extra line keeps equal bins of neighbouring features from looking like one address to the processor. */
export const BUCKET_BYTES: usize = MOST_BINS * 16 + 64;

function addToBucket(bucket: usize, payload: v128): void {
  v128.store(bucket, i32x4.add(v128.load(bucket), payload));
}

/** The group's width is one more than the flags spell in binary. */
function addRows<Four, Two, One>(buckets: usize, cells: usize, payloads: usize, start: usize, end: usize): void {
  const width: usize = 1 + (isOn<Four>() ? 4 : 0) + (isOn<Two>() ? 2 : 0) + (isOn<One>() ? 1 : 0);
  const oneRow = i32x4(0, 0, 1, 0);
  for (let place = start; place < end; place += 4) {
    const row = load<u32>(place);
    const cell = cells + row * width;
    const payload = v128.load64_lane(payloads + (row << 3), oneRow, 0);
    let bucket = buckets + ((load<u8>(cell) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket), payload));
    if (width === 1) continue;
    bucket = buckets + ((load<u8>(cell, 1) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 1), payload), BUCKET_BYTES * 1);
    if (width === 2) continue;
    bucket = buckets + ((load<u8>(cell, 2) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 2), payload), BUCKET_BYTES * 2);
    if (width === 3) continue;
    bucket = buckets + ((load<u8>(cell, 3) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 3), payload), BUCKET_BYTES * 3);
    if (width === 4) continue;
    bucket = buckets + ((load<u8>(cell, 4) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 4), payload), BUCKET_BYTES * 4);
    if (width === 5) continue;
    bucket = buckets + ((load<u8>(cell, 5) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 5), payload), BUCKET_BYTES * 5);
    if (width === 6) continue;
    bucket = buckets + ((load<u8>(cell, 6) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 6), payload), BUCKET_BYTES * 6);
    if (width === 7) continue;
    bucket = buckets + ((load<u8>(cell, 7) as usize) << 4);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 7), payload), BUCKET_BYTES * 7);
  }
}

function addRun(buckets: usize, group: Group, payloads: usize, start: usize, end: usize): void {
  const width = group.width;
  if (width === 8) addRows<On, On, On>(buckets, group.cells, payloads, start, end);
  else if (width === 7) addRows<On, On, Off>(buckets, group.cells, payloads, start, end);
  else if (width === 6) addRows<On, Off, On>(buckets, group.cells, payloads, start, end);
  else if (width === 5) addRows<On, Off, Off>(buckets, group.cells, payloads, start, end);
  else if (width === 4) addRows<Off, On, On>(buckets, group.cells, payloads, start, end);
  else if (width === 3) addRows<Off, On, Off>(buckets, group.cells, payloads, start, end);
  else if (width === 2) addRows<Off, Off, On>(buckets, group.cells, payloads, start, end);
  else addRows<Off, Off, Off>(buckets, group.cells, payloads, start, end);
}

/** Turns buckets into running totals, and clears them. With `Derives`, it takes those from the parent's too. */
function keepTotals<Derives>(buckets: usize, binCount: i32, block: usize, parentBlock: usize): void {
  const zero = i32x4.splat(0);
  let fourth = zero;
  for (const end = buckets + (binCount << 4); buckets < end; buckets += 64) {
    const first = i32x4.add(fourth, v128.load(buckets));
    const second = i32x4.add(first, v128.load(buckets, 16));
    const third = i32x4.add(second, v128.load(buckets, 32));
    fourth = i32x4.add(third, v128.load(buckets, 48));
    v128.store(buckets, zero);
    v128.store(buckets, zero, 16);
    v128.store(buckets, zero, 32);
    v128.store(buckets, zero, 48);
    const front = v128.shuffle<u32>(first, second, 0, 4, 1, 5);
    const back = v128.shuffle<u32>(third, fourth, 0, 4, 1, 5);
    const gradients = firstLanes(front, back);
    const hessians = secondLanes(front, back);
    const rows = firstLanes(v128.shuffle<u32>(first, second, 2, 6, 3, 7), v128.shuffle<u32>(third, fourth, 2, 6, 3, 7));
    v128.store(block, gradients);
    v128.store(block, hessians, 16);
    v128.store(block, rows, 32);
    block += BLOCK_BYTES;
    if (!isOn<Derives>()) continue;
    v128.store(parentBlock, i32x4.sub(v128.load(parentBlock), gradients));
    v128.store(parentBlock, i32x4.sub(v128.load(parentBlock, 16), hessians), 16);
    v128.store(parentBlock, i32x4.sub(v128.load(parentBlock, 32), rows), 32);
    parentBlock += BLOCK_BYTES;
  }
}

function unbundle(bundle: Bundle, buckets: usize, feature: BinnedFeature, target: usize): void {
  const tupleBins = feature.tupleBins;
  for (let tuple = 0, count = bundle.tupleCount; tuple < count; tuple++) {
    addToBucket(target + ((tupleBins[tuple] as usize) << 4), v128.load(buckets + (tuple << 4)));
  }
}

function proposeFeature(hand: Hand, sapling: Sapling, index: i32, buckets: usize, group: i32): void {
  const feature = sapling.booster.features[index];
  const totals = sapling.twigs[sapling.filled].histogram + feature.offset;
  if (sapling.derived === NO_NODE) keepTotals<Off>(buckets, feature.binCount, totals, 0);
  else keepTotals<On>(buckets, feature.binCount, totals, sapling.twigs[sapling.derived].histogram + feature.offset);
  for (let child = 0; child < 2; child++) {
    if ((sapling.drawn[index] & (Drawn.ForFilled << child)) === 0) continue;
    const twig = sapling.twigs[child === 0 ? sapling.filled : sapling.derived];
    if (feature.isCategorical) proposeBinSubset(hand, sapling, twig, index, sapling.proposals[group * 2 + child]);
    else proposeBinCut(hand, sapling, twig, index, sapling.proposals[group * 2 + child]);
  }
}

function isDrawn(sapling: Sapling, group: Group): bool {
  const booster = sapling.booster;
  for (let bundle = group.firstBundle; bundle < group.firstBundle + group.width; bundle++) {
    for (let index = booster.bundles[bundle].firstFeature; index >= 0; index = booster.features[index].next) {
      if (sapling.drawn[index] !== 0) return true;
    }
  }
  return false;
}

/** Fills one group's histograms, and leaves its best split of each node in `proposals`. */
export function searchGroup(hand: Hand, sapling: Sapling, groupIndex: i32): void {
  const booster = sapling.booster;
  const group = booster.groups[groupIndex];
  for (let child = 0; child < 2; child++) {
    sapling.proposals[groupIndex * 2 + child].feature = NO_SPLIT;
    sapling.proposals[groupIndex * 2 + child].score = 0;
  }
  if (!isDrawn(sapling, group)) return;
  const rows = sapling.rowsOf(sapling.filled);
  const runs = sapling.runsOf(sapling.filled);
  for (let shard = 0; shard < booster.trainingShards; shard++) {
    const run = runs[shard * 2];
    addRun(hand.buckets, group, sapling.payloads.address, rows.addressOf(run.start), rows.addressOf(run.end));
  }
  for (let place = 0; place < group.width; place++) {
    const bundle = booster.bundles[group.firstBundle + place];
    const buckets = hand.buckets + place * BUCKET_BYTES;
    if (bundle.tupleCount === 0 && sapling.drawn[bundle.firstFeature] !== 0) {
      proposeFeature(hand, sapling, bundle.firstFeature, buckets, groupIndex);
      continue;
    }
    for (let index = bundle.firstFeature; index >= 0; index = booster.features[index].next) {
      if (sapling.drawn[index] === 0) continue;
      unbundle(bundle, buckets, booster.features[index], hand.featureBuckets);
      proposeFeature(hand, sapling, index, hand.featureBuckets, groupIndex);
    }
    clearVectors(buckets, MOST_BINS * 16);
  }
}
