// Quantizes a tree's gradients and Hessians, and draws the rows of its root.

import { GOLDEN_STEP, randomAt, toFraction } from '../core/random';
import { Span } from '../core/span';
import { GrowingTree, rowsOf, ThreadContext } from './growing-tree';
import { listShard, setFirstBits, wordsOf } from './masks';
import { powerOfTwoBelow } from './objectives/statistics';

/** The sizes of the quantized gradients add up to this, and the Hessians to at least half of it. */
const QUANTIZED_TOTAL: f64 = 1073741824;
const LEAST_SUM: f64 = 1e-25;
/** The least Hessian of a leaf, as a share of the lightest row's. */
const LEAST_HESSIAN: f64 = 1e-3;
/** Rounding to the nearest unit is off by 0.2% at most from this size on. Smaller values are rounded stochastically. */
export const FINE_UNITS: f64 = 256;

/** Chooses the units of the quantized sums from what `differentiateShard` added up, and puts the rules in them. */
export function chooseUnits(tree: GrowingTree): void {
  const booster = tree.booster;
  let sums = f32x4.splat(0);
  for (let shard = 0; shard < tree.dataset.trainingShards; shard++) sums = f32x4.add(sums, tree.shardSums[shard]);
  const hessian = max<f64>(f32x4.extract_lane(sums, 1), LEAST_SUM);
  tree.gradientUnit = max<f64>(f32x4.extract_lane(sums, 0), LEAST_SUM) / QUANTIZED_TOTAL;
  // A power of two keeps the Hessians of unweighted squared error exact.
  tree.hessianUnit = (powerOfTwoBelow(hessian) * 2) / QUANTIZED_TOTAL;
  const hessianUnit = booster.weightUnit * booster.objective.hessianUnit;
  tree.l1 = min(booster.l1 / (hessianUnit * booster.objective.scoreUnit) / tree.gradientUnit, 1e16);
  tree.l2 = min(booster.l2 / hessianUnit / tree.hessianUnit, 1e16);
  tree.meanHessian = hessian / tree.hessianUnit / tree.dataset.trainingCount;
  tree.leastHessian = (LEAST_HESSIAN * booster.leastWeight * booster.objective.leastRowHessian) / tree.hessianUnit;
  tree.fineHessian = tree.leastHessian < FINE_UNITS ? FINE_UNITS / booster.minimumLeafRows : 0;
  tree.leastQuantizedHessian = min(floor(tree.leastHessian), QUANTIZED_TOTAL) as i32;
  tree.quantizedL2 = tree.leastQuantizedHessian > 0 ? tree.l2 : max(tree.l2, 0.25);
  // The pooled estimate alone can exceed all that there is to gain, once a few rows hold most of the curvature.
  const pooled = f32x4.extract_lane(sums, 2) / hessian;
  const chanceGain = min(pooled, (f32x4.extract_lane(sums, 3) as f64) / tree.dataset.trainingCount);
  tree.chanceGain = chanceGain / tree.gainUnit;
}

/**
 * Returns the sums of the gradients and of the Hessians in its first two lanes, and in its last whether any Hessian is
 * coarse. Small values are rounded up or down at random, so that the sum of many is right though each is not.
 */
function quantize(tree: GrowingTree, row: i32, end: i32): v128 {
  const gradientPairs = tree.gradientPairs;
  const quantizedPairs = tree.quantizedPairs;
  const perGradient = (1 / tree.gradientUnit) as f32;
  const perHessian = (1 / tree.hessianUnit) as f32;
  const scales = f32x4(perGradient, perHessian, perGradient, perHessian);
  const fine = f32x4.splat(FINE_UNITS as f32);
  const phase = (tree.seed as i32) + row * GOLDEN_STEP;
  let phases = i32x4(phase, phase, phase + GOLDEN_STEP, phase + GOLDEN_STEP);
  let sums = i32x4.splat(0);
  let least = i32x4.splat(-1);
  do {
    const scaled = f32x4.mul(gradientPairs.vector(row), scales);
    const dither = f32x4.mul(f32x4.convert_i32x4_s(phases), f32x4.splat(1.0 / 4294967296.0));
    const rounded = f32x4.nearest(f32x4.add(scaled, v128.and(dither, f32x4.lt(f32x4.abs(scaled), fine))));
    const whole = i32x4.trunc_sat_f32x4_s(rounded);
    quantizedPairs.setVector(row, whole);
    sums = i32x4.add(sums, whole);
    // Floats that are not negative compare as their bits do, and subtracting 1 puts the padding's zeros last.
    least = i32x4.min_u(least, i32x4.sub(scaled, i32x4.splat(1)));
    phases = i32x4.add(phases, i32x4.splat(GOLDEN_STEP * 2));
    row += 2;
  } while (row < end);
  const leastBits = min<u32>(i32x4.extract_lane(least, 1), i32x4.extract_lane(least, 3));
  const isCoarse = leastBits < reinterpret<u32>(tree.fineHessian as f32);
  return i32x4.replace_lane(i32x4.add(sums, v128.shuffle<u64>(sums, sums, 1, 0)), 3, i32(isCoarse));
}

/** Draws a shard's rows into `drawn`. Returns `sums` less those of the other rows. */
function drawRows(tree: GrowingTree, start: i32, end: i32, drawn: Span<u64>, sums: v128): v128 {
  const quantizedPairs = tree.quantizedPairs;
  const rowShare = tree.booster.rowShare;
  const seed = randomAt(tree.booster.seed, ~tree.booster.round);
  for (let first = start; first < end; first += 64) {
    let bits: u64 = 0;
    for (let row = min(first + 64, end) - 1; row >= first; row--) {
      const isDrawn = i32(toFraction(randomAt(seed, row)) < rowShare);
      const pair = v128.load64_lane(quantizedPairs.addressOf(row), i32x4(0, 0, 1, 0), 0);
      bits = (bits << 1) | isDrawn;
      sums = i32x4.sub(sums, v128.and(pair, i32x4.splat(isDrawn - 1)));
    }
    drawn[(first - start) >> 6] = bits;
  }
  return sums;
}

/** Quantizes a shard and gives its rows to the root. Its entry of `shardSums` gets the sums of the rows drawn. */
export function quantizeShard(_thread: ThreadContext, tree: GrowingTree, shard: i32): void {
  const start = tree.dataset.shardStart(shard);
  const end = tree.dataset.shardEnd(shard);
  const drawn = wordsOf(tree, tree.drawnMask, shard);
  let sums = i32x4.splat(0);
  if (shard < tree.dataset.trainingShards) {
    sums = i32x4.replace_lane(quantize(tree, start, end), 2, end - start);
    if (tree.booster.rowShare < 1) sums = drawRows(tree, start, end, drawn, sums);
    else if (tree.isNew) setFirstBits(drawn, end - start);
  } else if (tree.isNew) memory.fill(drawn.address, 0, tree.dataset.shardRows >> 3);
  tree.shardSums[shard] = sums;
  const runs = tree.runsOf(0);
  runs[shard * 2].start = start;
  runs[shard * 2].end = start + rowsOf(sums);
  runs[shard * 2 + 1].start = start + rowsOf(sums);
  runs[shard * 2 + 1].end = end;
  setFirstBits(wordsOf(tree, tree.masks, shard), end - start);
  if (tree.isNew || tree.booster.rowShare < 1) listShard(tree, 0, shard);
  if (!tree.isNew) return;
  // Loops read past the end of a run, where no node may have been listed yet.
  memory.fill(tree.evenRows.addressOf(start), 0, (end - start) << 2);
  memory.fill(tree.oddRows.addressOf(start), 0, (end - start) << 2);
}
