// Starts a tree from the gradients: chooses units in which they are whole numbers, and draws the root's rows.

import { randomAt, toFraction } from '../core/random';
import { Loss } from './booster';
import { Sapling } from './sapling';

const WHOLE_RANGE: f64 = 1073741824;
const LEAST_SUM: f64 = 1e-25;
/** Of a leaf, where the mean row weighs 1. */
const LEAST_HESSIAN: f64 = 1e-3;

/** Follows `differentiateShard`. */
export function chooseUnits(sapling: Sapling): void {
  const booster = sapling.booster;
  let sums = f32x4.splat(0);
  for (let shard = 0; shard < booster.trainingShards; shard++) sums = f32x4.add(sums, sapling.shardSums[shard]);
  const hessian = max<f64>(f32x4.extract_lane(sums, 1), LEAST_SUM);
  sapling.gradientUnit = max<f64>(f32x4.extract_lane(sums, 0), LEAST_SUM) / WHOLE_RANGE;
  sapling.hessianUnit = hessian / WHOLE_RANGE;
  const hessianUnit = booster.weightUnit * (booster.loss === Loss.Poisson ? booster.targetUnit : 1);
  sapling.l2 = min(booster.l2 / hessianUnit / sapling.hessianUnit, 1e16);
  sapling.minimumHessian = min(ceil(LEAST_HESSIAN / sapling.hessianUnit), WHOLE_RANGE) as i32;
  // The pooled estimate alone can exceed all that there is to gain, once a few rows hold most of the curvature.
  const pooled = f32x4.extract_lane(sums, 2) / hessian;
  const chanceGain = min(pooled, (f32x4.extract_lane(sums, 3) as f64) / booster.trainingCount);
  sapling.chanceGain = chanceGain / (sapling.gradientUnit * sapling.stepUnit);
}

/** Returns the sums of the gradients and of the Hessians in its first two lanes. */
function makeWhole(sapling: Sapling, row: i32, end: i32): v128 {
  const payloads = sapling.payloads;
  const perGradient = (1 / sapling.gradientUnit) as f32;
  const perHessian = (1 / sapling.hessianUnit) as f32;
  const scales = f32x4(perGradient, perHessian, perGradient, perHessian);
  let sums = i32x4.splat(0);
  do {
    const whole = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(payloads.vector(row), scales)));
    payloads.setVector(row, whole);
    sums = i32x4.add(sums, whole);
    row += 2;
  } while (row < end);
  return i32x4.add(sums, v128.shuffle<u64>(sums, sums, 1, 0));
}

/** Makes the shard's payloads whole and its rows the root's. Leaves in its sums those of the rows that are drawn. */
export function plantShard(sapling: Sapling, shard: i32): void {
  const booster = sapling.booster;
  const payloads = sapling.payloads;
  const rows = sapling.evenRows;
  const start = booster.shardStart(shard);
  const end = booster.shardEnd(shard);
  const isTraining = shard < booster.trainingShards;
  let sums = isTraining ? makeWhole(sapling, start, end) : i32x4.splat(0);
  let drawnEnd = isTraining ? end : start;
  if (isTraining && booster.rowShare < 1) {
    const seed = randomAt(booster.seed, ~booster.round);
    drawnEnd = start;
    for (let row = start, last = end - 1; row < end; row++) {
      const isDrawn = i32(toFraction(randomAt(seed, row)) < booster.rowShare);
      rows[drawnEnd] = row;
      rows[last] = row;
      drawnEnd += isDrawn;
      last -= isDrawn ^ 1;
      sums = i32x4.sub(sums, v128.and(v128.load64_zero(payloads.addressOf(row)), i32x4.splat(isDrawn - 1)));
    }
  } else for (let row = start; row < end; row += 4) rows.setVector(row, i32x4.add(i32x4.splat(row), i32x4(0, 1, 2, 3)));
  sapling.shardSums[shard] = i32x4.replace_lane(sums, 2, drawnEnd - start);
  const runs = sapling.runsOf(0);
  runs[shard * 2].start = start;
  runs[shard * 2].end = drawnEnd;
  runs[shard * 2 + 1].start = drawnEnd;
  runs[shard * 2 + 1].end = end;
}
