// Regression statistics. A payload is (weight, weight * (target - mean)). Rows below the mean take a bucket's first
// slot and the others its second, which tells a scan how far the sum can swing inside the bucket.

import { firstFloat, floatPair, larger, secondFloat } from '../core/lanes';
import { Criterion, poissonDeviance } from './criterion';
import { MOMENT_BYTES, Scan, Statistics, scaleToUnit, setCost, setWeight } from './statistics';

/** Leaves the mean in `center`, and returns whether all targets are equal. */
export function findMean(statistics: Statistics): bool {
  const samples = statistics.samples;
  // Summing from the first target loses nothing to a large offset, and gives equal targets back exactly.
  const origin = samples[0].target;
  let weight: f64 = 0;
  let sum: f64 = 0;
  let furthest = f64x2.splat(0);
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = samples[index];
    const distance = sample.target - origin;
    weight += sample.weight;
    sum += sample.weight * distance;
    furthest = f64x2.pmax(furthest, f64x2.splat(abs(distance)));
  }
  setWeight(statistics, weight);
  statistics.center = origin + sum / weight;
  statistics.targetScale = scaleToUnit(firstFloat(furthest));
  return firstFloat(furthest) === 0;
}

/** The mean is rounded to the size of the targets, which may dwarf their spread. This takes out what that left. */
function removeDrift(statistics: Statistics, drift: f64): void {
  const payloads = statistics.payloads;
  for (let index = 0; index < statistics.count; index++) {
    const weight = firstFloat(payloads[index]);
    const deviation = secondFloat(payloads[index]) - weight * drift;
    payloads[index] = floatPair(weight, deviation);
    statistics.slots[index] = u32(deviation > 0) << 4;
  }
}

export function prepareMoments(statistics: Statistics, criterion: Criterion): void {
  const samples = statistics.samples;
  const slots = statistics.slots;
  const payloads = statistics.payloads;
  const mean = statistics.center;
  const weightScale = statistics.weightScale;
  const targetScale = statistics.targetScale;
  let sum: f64 = 0;
  let squares: f64 = 0;
  let furthest = f64x2.splat(0);
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = samples[index];
    const weight = sample.weight * weightScale;
    const distance = (sample.target - mean) * targetScale;
    const deviation = weight * distance;
    slots[index] = u32(distance > 0) << 4;
    payloads[index] = floatPair(weight, deviation);
    sum += deviation;
    squares += deviation * distance;
    furthest = f64x2.pmax(furthest, f64x2.splat(abs(distance)));
  }
  const drift = sum / statistics.weight;
  if (sum * drift > squares * 1e-26) removeDrift(statistics, drift);
  const cost = larger(squares - sum * drift, 0);
  statistics.sumBytes = MOMENT_BYTES;
  statistics.reach = firstFloat(furthest) + abs(drift);
  if (criterion === Criterion.Poisson) {
    // This is above the true deviance, which is all that a search needs, and it takes no logarithms.
    setCost(statistics, cost / (mean * targetScale));
    statistics.scan = Scan.Poisson;
    statistics.gainUnit = 1 / weightScale / targetScale;
  } else {
    setCost(statistics, cost);
    statistics.scan = Scan.Moments;
    statistics.gainUnit = 1 / (weightScale * targetScale * targetScale);
  }
}

/** The weighted mean loss of predicting `center`. */
export function regressionImpurity(statistics: Statistics, criterion: Criterion): f64 {
  const center = statistics.center;
  let cost: f64 = 0;
  for (let index = 0; index < statistics.count; index++) {
    const sample = statistics.samples[index];
    const weight = sample.weight * statistics.weightScale;
    const distance = sample.target - center;
    if (criterion === Criterion.SquaredError) cost += weight * distance * distance;
    else if (criterion === Criterion.AbsoluteError) cost += weight * abs(distance);
    else if (center > 0) cost += weight * center * poissonDeviance(distance / center);
  }
  return larger(cost / statistics.weight, 0);
}
