// Adds what packed leaves hold to the totals of their rows.

import { Records, Span } from '../core/span';
import { Batch } from './batch';
import { Forest } from './forest';
import { ClassShare } from './pack';

/** `leaf` is the test of a packed leaf. */
export function addLeaf(leaf: u64, hasValues: bool, sign: f64, sums: Span<f64>): void {
  const shareCount = (leaf >> 32) as i32;
  if (hasValues) sums[0] += sign * reinterpret<f64>(leaf);
  else if (shareCount === 0) sums[leaf as i32] += sign;
  else {
    const shares = changetype<Records<ClassShare>>(leaf as usize);
    for (let entry = 0; entry < shareCount; entry++) sums[shares[entry].label] += sign * shares[entry].share;
  }
}

/** The shares of two classes. Whether a leaf is pure cannot be predicted, so a pure one reads its own from a table. */
function sharesOfTwo(leaf: u64, pureShares: Records<ClassShare>): v128 {
  const isMixed = -(u32(leaf >> 32 !== 0) as usize);
  const pure = changetype<usize>(pureShares[1 - (leaf as i32)]);
  const shares = ((leaf as usize) & isMixed) | (pure & ~isMixed);
  return v128.load64_lane(shares + offsetof<ClassShare>(), v128.load64_zero(shares), 1);
}

/** Adds the leaves that the walkers of a batch have reached. The commonest kinds have loops of their own. */
export function addLeaves(forest: Forest, batch: Batch, count: i32, totals: Span<f64>): void {
  const hasValues = forest.hasValues;
  const leaves = batch.leaves;
  const rows = batch.rows;
  if (!isDefined(COMPACT) && batch.skipsRows && !forest.isBoosted) {
    const votes = totals.from(forest.totalsPerRow - 1);
    for (let index = 0; index < count; index++) votes[rows[index]] += 1;
  }
  if (!isDefined(COMPACT) && hasValues) {
    for (let index = 0; index < count; index++) totals[rows[index]] += reinterpret<f64>(leaves[index].test);
  } else if (!isDefined(COMPACT) && forest.classCount === 2) {
    const pureShares = batch.pureShares;
    for (let index = 0; index < count; index++) {
      const leaf = leaves[index].test;
      const sums = totals.from(rows[index]);
      sums.setVector(0, f64x2.add(sums.vector(0), inline.always(sharesOfTwo(leaf, pureShares))));
    }
  } else {
    for (let index = 0; index < count; index++) {
      const leaf = leaves[index].test;
      const sums = totals.from(rows[index]);
      inline.always(addLeaf(leaf, hasValues, 1, sums));
    }
  }
}

/** Notes that every tree has voted on some rows. */
export function countVotes(forest: Forest, rowCount: i32, totals: Span<f64>): void {
  if (forest.isBoosted) return;
  for (let row = 1; row <= rowCount; row++) totals[row * forest.totalsPerRow - 1] += forest.treeCount;
}
