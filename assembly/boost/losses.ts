// What boosting needs of a loss besides its gradients: where to start, Huber's delta, and the loss on validation rows.

import { expWithoutTable } from '../core/exponential';
import { floatPair, secondFloat } from '../core/lanes';
import { findQuantile } from '../core/quantile';
import { Span } from '../core/span';
import { Booster, Loss } from './booster';

/** Enough to place a quantile to about a hundredth. */
export const HUBER_ROWS = 4096;
/** A class with no weight starts this rare, and not at minus infinity. */
const LEAST_SHARE: f64 = 1e-15;

function bestConstant(booster: Booster, output: i32, pairs: Span<v128>): f64 {
  const loss = booster.loss;
  const count = booster.trainingCount;
  if (loss === Loss.Huber || loss === Loss.Quantile) {
    for (let row = 0; row < count; row++) pairs[row] = floatPair(booster.targets[row], booster.weights[row]);
    return findQuantile(pairs, count, loss === Loss.Huber ? 0.5 : booster.quantile);
  }
  const origin = loss === Loss.SquaredError ? booster.targets[0] : 0;
  const label: f64 = loss === Loss.Logistic ? 1 : output;
  let sum: f64 = 0;
  let total: f64 = 0;
  for (let row = 0; row < count; row++) {
    const target = booster.targets[row];
    sum += booster.weights[row] * (loss < Loss.Logistic ? target - origin : (i32(target === label) as f64));
    total += booster.weights[row];
  }
  if (loss === Loss.SquaredError) return origin + sum / total;
  const logMean = Math.log(max(sum / total, LEAST_SHARE * booster.targetUnit));
  return loss === Loss.Logistic ? logMean - Math.log(max(1 - sum / total, LEAST_SHARE)) : logMean;
}

/** `pairs` has room for every training row under Huber's and the quantile loss. */
export function startScores(booster: Booster, output: i32, pairs: Span<v128>): void {
  const baseline = bestConstant(booster, output, pairs);
  const scores = booster.scoresOf(output);
  booster.baselines[output] = baseline;
  for (let row = 0; row < booster.paddedRows; row++) scores[row] = baseline;
}

/** A quantile of the residuals' sizes, so that the loss suits any scale of target. */
export function chooseHuberDelta(booster: Booster, pairs: Span<v128>): void {
  const count = min(booster.trainingCount, HUBER_ROWS);
  let kept = 0;
  for (let index = 0; index < count; index++) {
    const row = (((index as i64) * booster.trainingCount) / count) as i32;
    const size = abs(booster.targets[row] - booster.scores[row]);
    pairs[kept] = floatPair(size, booster.weights[row]);
    // Where most rows are fitted exactly, a delta of 0 would stop all learning.
    kept += i32(size > 0 && secondFloat(pairs[kept]) > 0);
  }
  booster.huberDelta = kept > 0 ? findQuantile(pairs, kept, booster.quantile) : booster.targetUnit;
}

function lossOfRow(booster: Booster, row: i32, delta: f64): f64 {
  const loss = booster.loss;
  const target = booster.targets[row];
  const score = booster.scores[row];
  const residual = target - score;
  if (loss === Loss.SquaredError) return residual * residual;
  if (loss === Loss.Quantile) return residual * (residual > 0 ? booster.quantile : booster.quantile - 1);
  if (loss === Loss.Huber) return min(abs(residual), delta) * (abs(residual) - min(abs(residual), delta) / 2);
  if (loss === Loss.Poisson) return expWithoutTable(score) - target * score;
  if (loss === Loss.Logistic) return max(score, 0) - target * score + Math.log1p(expWithoutTable(-abs(score)));
  let peak = score;
  let sum: f64 = 0;
  for (let output = 1; output < booster.outputCount; output++) peak = max(peak, booster.scoresOf(output)[row]);
  for (let output = 0; output < booster.outputCount; output++)
    sum += expWithoutTable(booster.scoresOf(output)[row] - peak);
  return peak + Math.log(sum) - booster.scoresOf(target as i32)[row];
}

/** Huber's delta shrinks from round to round, so rounds are compared at one that does not. */
export function validationLoss(booster: Booster): f64 {
  if (booster.validationDelta === 0) booster.validationDelta = booster.huberDelta;
  let sum: f64 = 0;
  for (let row = booster.firstValidationRow; row < booster.rowCount; row++) {
    sum += booster.weights[row] * lossOfRow(booster, row, booster.validationDelta);
  }
  return sum;
}
