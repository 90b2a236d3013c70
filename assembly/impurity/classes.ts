// Class statistics. Only the classes present in a node get slots, so deep nodes are cheap however many there are.

import { firstFloat, floatPair, larger, secondFloat } from '../core/lanes';
import { Span } from '../core/span';
import { Criterion } from './criterion';
import { MOMENT_BYTES, NO_CLASS, Scan, Statistics, setCost, setWeight } from './statistics';

export const ENTROPY_TERM_COUNT = 4096;

export function fillEntropyTerms(terms: Span<f64>): void {
  terms[0] = 0;
  for (let weight = 1; weight < ENTROPY_TERM_COUNT; weight++) terms[weight] = weight * Math.log(weight);
}

/** `weight * ln(weight)`. Most weights are small counts of rows, and are looked up. */
export function entropyTerm(terms: Span<f64>, weight: f64): f64 {
  const whole = (reinterpret<i64>(weight + 4503599627370496.0) as i32) & (ENTROPY_TERM_COUNT - 1);
  if ((whole as f64) === weight) return terms[whole];
  return weight > 0 ? weight * Math.log(weight) : 0;
}

function countAnyClasses(statistics: Statistics): void {
  const classes = statistics.classes;
  const weightOfLabel = statistics.weightOfLabel;
  let present = 0;
  let sample = changetype<usize>(statistics.samples);
  for (const end = sample + ((statistics.count as usize) << 4); sample < end; sample += 16) {
    const label = load<i32>(sample, 8);
    const before = weightOfLabel[label];
    weightOfLabel[label] = before + load<f64>(sample);
    classes[present] = label;
    present += i32(reinterpret<i64>(before) === 0);
  }
  for (let index = 0; index < present; index++) {
    statistics.classWeights[index] = weightOfLabel[classes[index]];
    weightOfLabel[classes[index]] = 0;
  }
  statistics.classCount = present;
}

/** Two sums fit in a register, where sums in memory would wait on each other. */
function countTwoClasses(statistics: Statistics, firstClass: i32, secondClass: i32): void {
  const labels = i32x4(firstClass, firstClass, secondClass, secondClass);
  let sums = f64x2.splat(0);
  let sample = changetype<usize>(statistics.samples);
  for (const end = sample + ((statistics.count as usize) << 4); sample < end; sample += 16) {
    sums = f64x2.add(sums, v128.and(v128.load64_splat(sample), i32x4.eq(v128.load32_splat(sample, 8), labels)));
  }
  const firstPresent = i32(firstFloat(sums) > 0);
  statistics.classes[0] = firstClass;
  statistics.classWeights[0] = firstFloat(sums);
  statistics.classes[firstPresent] = secondClass;
  statistics.classWeights[firstPresent] = secondFloat(sums);
  statistics.classCount = firstPresent + i32(secondFloat(sums) > 0);
}

/** The two classes are those of the parent if it had no others, or else `NO_CLASS`. Returns whether the node is pure. */
export function countClasses(statistics: Statistics, firstClass: i32, secondClass: i32): bool {
  if (firstClass === NO_CLASS) countAnyClasses(statistics);
  else countTwoClasses(statistics, firstClass, secondClass);
  let total: f64 = 0;
  for (let index = 0; index < statistics.classCount; index++) total += statistics.classWeights[index];
  setWeight(statistics, total);
  return statistics.classCount === 1;
}

function prepareTwoClassMoments(statistics: Statistics): void {
  const scale = statistics.weightScale;
  const firstShare = statistics.classWeights[0] / statistics.totalWeight;
  const secondShare = statistics.classWeights[1] / statistics.totalWeight;
  const factors = changetype<Span<v128>>(statistics.running);
  factors[0] = floatPair(scale, -secondShare * scale);
  factors[1] = floatPair(scale, firstShare * scale);
  const secondClass = statistics.classes[1];
  const samples = statistics.samples;
  const slots = statistics.slots;
  const payloads = statistics.payloads;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = samples[index];
    const slot = u32(sample.label === secondClass) << 4;
    slots[index] = slot;
    payloads[index] = f64x2.mul(v128.load64_splat(changetype<usize>(sample)), v128.load(factors.address + slot));
  }
  statistics.scan = Scan.Moments;
  statistics.sumBytes = MOMENT_BYTES;
  statistics.reach = larger(firstShare, secondShare);
  statistics.gainUnit = 2 / scale;
  setCost(statistics, statistics.weight * firstShare * secondShare);
}

function classCost(statistics: Statistics, criterion: Criterion): f64 {
  const weight = statistics.weight;
  let cost = criterion === Criterion.Error ? weight : 0;
  for (let index = 0; index < statistics.classCount; index++) {
    const share = statistics.classShares[index];
    if (criterion === Criterion.Gini) cost += weight * share * (1 - share);
    else if (criterion === Criterion.Error) cost = min(cost, weight * (1 - share));
    else if (share > 0) cost -= weight * share * Math.log(share);
  }
  return cost;
}

/** Two classes share a slot, one in each lane. */
export function prepareClasses(statistics: Statistics, criterion: Criterion): void {
  const classCount = statistics.classCount;
  if (criterion === Criterion.Gini && classCount === 2) {
    prepareTwoClassMoments(statistics);
    return;
  }
  const scale = statistics.weightScale;
  const slotOfLabel = statistics.slotOfLabel;
  const perWeight = 1 / statistics.weight;
  for (let index = 0; index < classCount; index++) {
    slotOfLabel[statistics.classes[index]] = index << 3;
    statistics.classShares[index] = statistics.classWeights[index] * scale * perWeight;
  }
  statistics.classWeights[classCount] = 0;
  statistics.classShares[classCount] = 0;
  // Read from the second float, these give (scale, 0), and from the first, (0, scale).
  const factors = statistics.running;
  factors[0] = 0;
  factors[1] = scale;
  factors[2] = 0;
  const samples = statistics.samples;
  const slots = statistics.slots;
  const payloads = statistics.payloads;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = samples[index];
    const offset = slotOfLabel[sample.label];
    slots[index] = offset & ~15;
    payloads[index] = f64x2.mul(
      v128.load64_splat(changetype<usize>(sample)),
      v128.load(factors.address + (~offset & 8)),
    );
  }
  statistics.scan =
    criterion === Criterion.Gini ? Scan.Gini : criterion === Criterion.Entropy ? Scan.Entropy : Scan.Error;
  statistics.sumBytes = (((classCount + 1) >> 1) as usize) << 4;
  statistics.gainUnit = (criterion === Criterion.Entropy ? Math.LOG2E : 1) / scale;
  setCost(statistics, classCost(statistics, criterion));
  // These gains are differences of terms as large as the weight, and round at that size.
  if (criterion !== Criterion.Gini) statistics.tolerance += statistics.weight * 1e-14;
}
