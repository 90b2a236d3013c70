// Adds a node's rows to buckets, one vector of sums for each code of each bundle.
//
// A small node's rows stay in the cache, so each group goes through all of them by itself. A large node's would be
// fetched again for every group. There each thread takes a part of the rows through a whole panel, a chunk at a time,
// and a group then collects its buckets from the parts.

import { isOn, Off, On } from '../core/flag';
import { Group, MOST_BINS, Panel } from './booster';
import { WIDEST_GROUP } from './panels';
import { Hand, rowsOf, Sapling } from './sapling';

/** The extra line keeps equal bins of neighbouring features from looking like one address to the processor. */
export const BUCKET_BYTES: usize = MOST_BINS * 16 + 64;
export const CHUNK_ROWS = 2048;

/** The number of bundles is one more than the flags spell in binary. */
function addRows<Four, Two, One>(
  buckets: usize,
  cells: usize,
  stride: usize,
  payloads: usize,
  start: usize,
  end: usize,
): void {
  const width: usize = 1 + (isOn<Four>() ? 4 : 0) + (isOn<Two>() ? 2 : 0) + (isOn<One>() ? 1 : 0);
  const oneRow = i32x4(0, 0, 1, 0);
  for (let place = start; place < end; place += 4) {
    const row = load<u32>(place);
    const codes = load<u64>(cells + row * stride);
    const payload = v128.load64_lane(payloads + (row << 3), oneRow, 0);
    let bucket = buckets + (((codes as usize) << 4) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket), payload));
    if (width === 1) continue;
    bucket = buckets + (((codes >> 4) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 1), payload), BUCKET_BYTES * 1);
    if (width === 2) continue;
    bucket = buckets + (((codes >> 12) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 2), payload), BUCKET_BYTES * 2);
    if (width === 3) continue;
    bucket = buckets + (((codes >> 20) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 3), payload), BUCKET_BYTES * 3);
    if (width === 4) continue;
    bucket = buckets + (((codes >> 28) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 4), payload), BUCKET_BYTES * 4);
    if (width === 5) continue;
    bucket = buckets + (((codes >> 36) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 5), payload), BUCKET_BYTES * 5);
    if (width === 6) continue;
    bucket = buckets + (((codes >> 44) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 6), payload), BUCKET_BYTES * 6);
    if (width === 7) continue;
    bucket = buckets + (((codes >> 52) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 7), payload), BUCKET_BYTES * 7);
  }
}

/** Adds the rows listed from `start` to `end` to the buckets of a few neighbouring bundles. */
function addListed(
  sapling: Sapling,
  panel: Panel,
  first: i32,
  width: i32,
  buckets: usize,
  start: usize,
  end: usize,
): void {
  const cells = panel.cells + first - panel.firstBundle;
  const stride = panel.width;
  const payloads = sapling.payloads.address;
  if (width === 8) addRows<On, On, On>(buckets, cells, stride, payloads, start, end);
  else if (width === 7) addRows<On, On, Off>(buckets, cells, stride, payloads, start, end);
  else if (width === 6) addRows<On, Off, On>(buckets, cells, stride, payloads, start, end);
  else if (width === 5) addRows<On, Off, Off>(buckets, cells, stride, payloads, start, end);
  else if (width === 4) addRows<Off, On, On>(buckets, cells, stride, payloads, start, end);
  else if (width === 3) addRows<Off, On, Off>(buckets, cells, stride, payloads, start, end);
  else if (width === 2) addRows<Off, Off, On>(buckets, cells, stride, payloads, start, end);
  else addRows<Off, Off, Off>(buckets, cells, stride, payloads, start, end);
}

function isDrawn(sapling: Sapling, first: i32, width: i32): bool {
  const booster = sapling.booster;
  for (let bundle = first; bundle < first + width; bundle++) {
    for (let index = booster.bundles[bundle].firstFeature; index >= 0; index = booster.features[index].next) {
      if (sapling.drawn[index] !== 0) return true;
    }
  }
  return false;
}

function addChunk(hand: Hand, sapling: Sapling, panel: Panel, count: i32): void {
  const chunk = hand.chunk;
  const cells = panel.cells;
  const stride = panel.width as usize;
  const payloads = sapling.payloads;
  // A short loop has many more reads from memory under way at once than the one that adds.
  let bits = 0;
  for (let index = 0; index < count; index++) {
    const row = chunk[index];
    bits |=
      load<u8>(cells + row * stride) | load<u8>(cells + row * stride + stride - 1) | load<u8>(payloads.addressOf(row));
  }
  chunk[count] = bits;
  for (let left = (panel.width - 1) / WIDEST_GROUP + 1, taken = 0; left > 0; left--) {
    const first = panel.firstBundle + taken;
    const width = (panel.width - taken) / left;
    const buckets = hand.panelBuckets + taken * BUCKET_BYTES;
    if (isDrawn(sapling, first, width))
      addListed(sapling, panel, first, width, buckets, chunk.address, chunk.addressOf(count));
    taken += width;
  }
}

/** Adds one of `partCount` equal parts of the node's rows to this thread's buckets for the panel. */
export function fillPart(hand: Hand, sapling: Sapling, part: i32): void {
  const panel = sapling.booster.groups[sapling.firstGroup].panel;
  const rows = sapling.rowsOf(sapling.filled);
  const runs = sapling.runsOf(sapling.filled);
  const total = rowsOf(sapling.twigs[sapling.filled].sums) as i64;
  let skipped = ((total * part) / sapling.partCount) as i32;
  let left = (((total * (part + 1)) / sapling.partCount) as i32) - skipped;
  sapling.parts[part] = hand.panelBuckets;
  for (let shard = 0, count = 0; left > 0; ) {
    const run = runs[shard * 2];
    const taken = min(run.end - run.start - skipped, min(left, CHUNK_ROWS - count));
    if (taken <= 0) {
      skipped -= run.end - run.start;
      shard++;
      continue;
    }
    memory.copy(hand.chunk.addressOf(count), rows.addressOf(run.start + skipped), taken << 2);
    skipped += taken;
    count += taken;
    left -= taken;
    if (count < CHUNK_ROWS && left > 0) continue;
    addChunk(hand, sapling, panel, count);
    count = 0;
  }
}

/** It leaves zeros behind, so a thread that took two parts counts once. */
function collect(source: usize, target: usize, bytes: usize): void {
  for (const end = source + bytes; source < end; source += 16, target += 16) {
    v128.store(target, i32x4.add(v128.load(target), v128.load(source)));
    v128.store(source, i32x4.splat(0));
  }
}

/** Fills the hand's buckets for a group. Returns false if they are still empty, since the tree has no use for them. */
export function fillGroup(hand: Hand, sapling: Sapling, group: Group): bool {
  const offset = (group.firstBundle - group.panel.firstBundle) * BUCKET_BYTES;
  for (let part = 0; part < sapling.partCount; part++)
    collect(sapling.parts[part] + offset, hand.buckets, group.width * BUCKET_BYTES);
  if (sapling.partCount > 0) return true;
  if (!isDrawn(sapling, group.firstBundle, group.width)) return false;
  const rows = sapling.rowsOf(sapling.filled);
  const runs = sapling.runsOf(sapling.filled);
  for (let shard = 0; shard < sapling.booster.trainingShards; shard++) {
    const run = runs[shard * 2];
    addListed(
      sapling,
      group.panel,
      group.firstBundle,
      group.width,
      hand.buckets,
      rows.addressOf(run.start),
      rows.addressOf(run.end),
    );
  }
  return true;
}
