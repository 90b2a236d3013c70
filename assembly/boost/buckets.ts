// Adds a node's rows to buckets, which are its raw histograms: one vector of sums for each code of each bundle.
//
// A small node's rows stay in the cache, so each group goes through all of them by itself. A large node's would be
// fetched again for every group. There each thread takes a part of the rows through a whole block, a chunk at a time,
// and a group then collects its buckets from the parts.

import { isOn, Off, On } from '../core/flag';
import { clearVectors } from '../core/span';
import { FeatureBlock, FeatureGroup, MOST_BINS } from './dataset';
import { WIDEST_GROUP } from './feature-blocks';
import { GrowingTree, rowsOf, ThreadContext } from './growing-tree';

/** The extra cache line keeps equal bins of neighbouring bundles from lying 4 KiB apart, which would stall loads. */
export const BUCKET_BYTES: usize = MOST_BINS * 16 + 64;
export const CHUNK_ROWS = 2048;

/** Adds rows to the buckets of 1 to 8 bundles: one more than the flags spell in binary. */
function addRows<Four, Two, One>(
  buckets: usize,
  rowCodes: usize,
  stride: usize,
  quantizedPairs: usize,
  start: usize,
  end: usize,
): void {
  const width: usize = 1 + (isOn<Four>() ? 4 : 0) + (isOn<Two>() ? 2 : 0) + (isOn<One>() ? 1 : 0);
  const oneRow = i32x4(0, 0, 1, 0);
  // Each pass fetches the next row, so that no addition waits for its address. A row must therefore follow the list.
  let row = load<u32>(start);
  let nextCodes = load<u64>(rowCodes + row * stride);
  let nextPair = v128.load64_lane(quantizedPairs + (row << 3), oneRow, 0);
  row = load<u32>(start, 4);
  for (let place = start; place < end; place += 4) {
    const codes = nextCodes;
    const pair = nextPair;
    nextCodes = load<u64>(rowCodes + row * stride);
    nextPair = v128.load64_lane(quantizedPairs + (row << 3), oneRow, 0);
    row = load<u32>(place, 8);
    let bucket = buckets + (((codes as usize) << 4) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket), pair));
    if (width === 1) continue;
    bucket = buckets + (((codes >> 4) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 1), pair), BUCKET_BYTES * 1);
    if (width === 2) continue;
    bucket = buckets + (((codes >> 12) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 2), pair), BUCKET_BYTES * 2);
    if (width === 3) continue;
    bucket = buckets + (((codes >> 20) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 3), pair), BUCKET_BYTES * 3);
    if (width === 4) continue;
    bucket = buckets + (((codes >> 28) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 4), pair), BUCKET_BYTES * 4);
    if (width === 5) continue;
    bucket = buckets + (((codes >> 36) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 5), pair), BUCKET_BYTES * 5);
    if (width === 6) continue;
    bucket = buckets + (((codes >> 44) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 6), pair), BUCKET_BYTES * 6);
    if (width === 7) continue;
    bucket = buckets + (((codes >> 52) as usize) & 0xff0);
    v128.store(bucket, i32x4.add(v128.load(bucket, BUCKET_BYTES * 7), pair), BUCKET_BYTES * 7);
  }
}

/** Adds the rows listed from `start` to `end` to the buckets of a few neighbouring bundles. */
function addListed(
  tree: GrowingTree,
  block: FeatureBlock,
  first: i32,
  width: i32,
  buckets: usize,
  start: usize,
  end: usize,
): void {
  const rowCodes = block.rowCodes + first - block.firstBundle;
  const stride = block.width;
  const quantizedPairs = tree.quantizedPairs.address;
  if (width === 8) addRows<On, On, On>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 7) addRows<On, On, Off>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 6) addRows<On, Off, On>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 5) addRows<On, Off, Off>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 4) addRows<Off, On, On>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 3) addRows<Off, On, Off>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else if (width === 2) addRows<Off, Off, On>(buckets, rowCodes, stride, quantizedPairs, start, end);
  else addRows<Off, Off, Off>(buckets, rowCodes, stride, quantizedPairs, start, end);
}

function isDrawn(tree: GrowingTree, first: i32, width: i32): bool {
  for (let bundle = first; bundle < first + width; bundle++) {
    for (let index = tree.dataset.bundles[bundle].firstFeature; index >= 0; index = tree.dataset.features[index].next) {
      if (tree.drawn[index] !== 0) return true;
    }
  }
  return false;
}

function addChunk(thread: ThreadContext, tree: GrowingTree, block: FeatureBlock, count: i32): void {
  const chunk = thread.chunk;
  const rowCodes = block.rowCodes;
  const stride = block.width as usize;
  const quantizedPairs = tree.quantizedPairs;
  // This loop only prefetches. Being short, it has many more reads under way at once than the loop that adds.
  let bits = 0;
  for (let index = 0; index < count; index++) {
    const row = chunk[index];
    bits |=
      load<u8>(rowCodes + row * stride) |
      load<u8>(rowCodes + row * stride + stride - 1) |
      load<u8>(quantizedPairs.addressOf(row));
  }
  chunk[count] = chunk[0];
  chunk[count + 1] = bits;
  for (let left = (block.width - 1) / WIDEST_GROUP + 1, taken = 0; left > 0; left--) {
    const first = block.firstBundle + taken;
    const width = (block.width - taken) / left;
    const buckets = thread.blockBuckets + taken * BUCKET_BYTES;
    if (isDrawn(tree, first, width))
      addListed(tree, block, first, width, buckets, chunk.address, chunk.addressOf(count));
    taken += width;
  }
}

/** The parts of a step cover one block, or all of them if they stay in the cache. */
function bucketsOffset(tree: GrowingTree, bundle: i32): usize {
  return (bundle - tree.dataset.groups[tree.firstGroup].firstBundle) * BUCKET_BYTES;
}

function addCached(thread: ThreadContext, tree: GrowingTree, start: usize, end: usize): void {
  for (let index = 0; index < tree.dataset.blockCount; index++) {
    const block = tree.dataset.blocks[index];
    const first = block.firstBundle;
    if (isDrawn(tree, first, block.width))
      addListed(tree, block, first, block.width, thread.blockBuckets + first * BUCKET_BYTES, start, end);
  }
}

/** A thread clears its own buckets, so that their cache lines return to it in order, and not one for each row added. */
function openPart(thread: ThreadContext, tree: GrowingTree, part: i32): void {
  const isOpen = thread.partSearch === tree.search && thread.partGroup === tree.firstGroup;
  tree.parts[part] = isOpen ? 0 : thread.blockBuckets;
  if (isOpen) return;
  thread.partSearch = tree.search;
  thread.partGroup = tree.firstGroup;
  const dataset = tree.dataset;
  const block = dataset.groups[tree.firstGroup].block;
  const end = dataset.staysInCache ? dataset.bundleCount : block.firstBundle + block.width;
  for (let bundle = block.firstBundle; bundle < end; bundle++)
    clearVectors(thread.blockBuckets + bucketsOffset(tree, bundle), dataset.bundles[bundle].codeCount << 4);
}

/** Adds one of `partCount` equal parts of the node's rows to this thread's buckets. */
export function fillPart(thread: ThreadContext, tree: GrowingTree, part: i32): void {
  const block = tree.dataset.groups[tree.firstGroup].block;
  const staysInCache = tree.dataset.staysInCache;
  const rows = tree.rowListOf(tree.filled);
  const runs = tree.runsOf(tree.filled);
  const total = rowsOf(tree.nodes[tree.filled].sums) as i64;
  let skipped = ((total * part) / tree.partCount) as i32;
  let left = (((total * (part + 1)) / tree.partCount) as i32) - skipped;
  openPart(thread, tree, part);
  for (let shard = 0, count = 0; left > 0; ) {
    const run = runs[shard * 2];
    const taken = min(run.end - run.start - skipped, staysInCache ? left : min(left, CHUNK_ROWS - count));
    if (taken <= 0) {
      skipped -= run.end - run.start;
      shard++;
      continue;
    }
    const first = rows.from(run.start + skipped);
    skipped += taken;
    left -= taken;
    if (staysInCache) {
      addCached(thread, tree, first.address, first.addressOf(taken));
      continue;
    }
    memory.copy(thread.chunk.addressOf(count), first.address, taken << 2);
    count += taken;
    if (count < CHUNK_ROWS && left > 0) continue;
    addChunk(thread, tree, block, count);
    count = 0;
  }
}

function collect(source: usize, target: usize, count: i32): void {
  for (const end = source + (count << 4); source < end; source += 64, target += 64) {
    v128.store(target, i32x4.add(v128.load(target), v128.load(source)));
    v128.store(target, i32x4.add(v128.load(target, 16), v128.load(source, 16)), 16);
    v128.store(target, i32x4.add(v128.load(target, 32), v128.load(source, 32)), 32);
    v128.store(target, i32x4.add(v128.load(target, 48), v128.load(source, 48)), 48);
  }
}

/** Fills the thread's buckets for a group. Returns false if they are still empty, since the tree has no use for them. */
export function fillGroup(thread: ThreadContext, tree: GrowingTree, group: FeatureGroup): bool {
  for (let part = 0; part < tree.partCount; part++) {
    for (let place = 0; place < group.width && tree.parts[part] !== 0; place++) {
      const bundle = group.firstBundle + place;
      const source = tree.parts[part] + bucketsOffset(tree, bundle);
      collect(source, thread.buckets + place * BUCKET_BYTES, tree.dataset.bundles[bundle].codeCount);
    }
  }
  if (tree.partCount > 0) return true;
  if (!isDrawn(tree, group.firstBundle, group.width)) return false;
  const rows = tree.rowListOf(tree.filled);
  const runs = tree.runsOf(tree.filled);
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) {
    const run = runs[shard * 2];
    addListed(
      tree,
      group.block,
      group.firstBundle,
      group.width,
      thread.buckets,
      rows.addressOf(run.start),
      rows.addressOf(run.end),
    );
  }
  return true;
}
