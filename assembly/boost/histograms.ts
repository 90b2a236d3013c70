// One group's share of a node's histogram, and of its sibling's by subtraction.
//
// In place of buckets, a kept histogram has running totals, in blocks of four bins: their gradients, their Hessians
// and their rows. That is the form that a scan reads.

import { isOn, Off, On } from '../core/flag';
import { firstLanes, secondLanes } from '../core/lanes';
import { clearVectors, Span } from '../core/span';
import { BLOCK_BYTES, MOST_BINS } from './booster';
import { BUCKET_BYTES, fillGroup } from './buckets';
import { unbundle } from './bundles';
import { Drawn, Hand, NO_NODE, NO_SPLIT, Sapling } from './sapling';
import { proposeBinCut } from './scan';
import { proposeBinSubset } from './subset';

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

/** Fills one group's histograms, and leaves its best split of each node in `proposals`. */
export function searchGroup(hand: Hand, sapling: Sapling, piece: i32): void {
  const booster = sapling.booster;
  const groupIndex = sapling.firstGroup + piece;
  const group = booster.groups[groupIndex];
  for (let child = 0; child < 2; child++) {
    sapling.proposals[groupIndex * 2 + child].feature = NO_SPLIT;
    sapling.proposals[groupIndex * 2 + child].score = 0;
  }
  if (!fillGroup(hand, sapling, group)) return;
  const sums = sapling.twigs[sapling.filled].sums;
  for (let place = 0; place < group.width; place++) {
    const bundle = booster.bundles[group.firstBundle + place];
    const buckets = hand.buckets + place * BUCKET_BYTES;
    if (bundle.tupleCount === 0 && sapling.drawn[bundle.firstFeature] !== 0) {
      proposeFeature(hand, sapling, bundle.firstFeature, buckets, groupIndex);
      continue;
    }
    for (let index = bundle.firstFeature; index >= 0; index = booster.features[index].next) {
      if (sapling.drawn[index] === 0) continue;
      unbundle(
        booster.features[index],
        changetype<Span<v128>>(buckets),
        sums,
        changetype<Span<v128>>(hand.featureBuckets),
      );
      proposeFeature(hand, sapling, index, hand.featureBuckets, groupIndex);
    }
    clearVectors(buckets, MOST_BINS * 16);
  }
}
