// Class statistics. Only the classes present in a node get slots, so deep nodes are cheap however many there are.

import { firstFloat, firstLanes, larger, secondFloat, spreadSum } from '../core/lanes';
import { Span } from '../core/span';
import { Criterion } from './criterion';
import { storeMoments } from './moments';
import { fetchSample, MOMENT_BYTES, NO_CLASS, Sample, Scan, Statistics, setCost, setWeight } from './statistics';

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

/** From this many rows, neighbours add to different copies of the sums, so that they need not wait for each other. */
const STRIPED_ROWS_PER_CLASS = 8;
export const STRIPES = 4;

function countManyRows(statistics: Statistics, labelCount: i32): i32 {
  const weights = statistics.weightOfLabel;
  const samples = changetype<usize>(statistics.samples);
  const rows = statistics.rows;
  const payloads = statistics.payloads;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = fetchSample(samples, rows.addressOf(index), payloads.addressOf(index));
    weights[i32x4.extract_lane(sample, 2) * STRIPES + (index & (STRIPES - 1))] += firstFloat(sample);
  }
  let present = 0;
  for (let label = 0; label < labelCount; label++) {
    const weight = firstFloat(
      spreadSum(f64x2.add(weights.vector(label * STRIPES), weights.vector(label * STRIPES + 2))),
    );
    weights.setVector(label * STRIPES, f64x2.splat(0));
    weights.setVector(label * STRIPES + 2, f64x2.splat(0));
    statistics.classes[present] = label;
    statistics.classWeights[present] = weight;
    present += i32(weight > 0);
  }
  return present;
}

function countFewRows(statistics: Statistics): i32 {
  const classes = statistics.classes;
  const weights = statistics.weightOfLabel;
  const samples = changetype<usize>(statistics.samples);
  const rows = statistics.rows;
  const payloads = statistics.payloads;
  let present = 0;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = fetchSample(samples, rows.addressOf(index), payloads.addressOf(index));
    const label = i32x4.extract_lane(sample, 2);
    const before = weights[label];
    weights[label] = before + firstFloat(sample);
    classes[present] = label;
    present += i32(reinterpret<i64>(before) === 0);
  }
  for (let index = 0; index < present; index++) {
    statistics.classWeights[index] = weights[classes[index]];
    weights[classes[index]] = 0;
  }
  return present;
}

/** The weight in the lane of the sample's class. */
function weightByClass(sample: v128, labels: v128): v128 {
  return v128.and(firstLanes(sample, sample), i32x4.eq(v128.shuffle<u32>(sample, sample, 2, 2, 2, 2), labels));
}

/** Two sums fit in a register, where sums in memory would wait on each other. */
function countTwoClasses(statistics: Statistics, firstClass: i32, secondClass: i32): i32 {
  const labels = i32x4(firstClass, firstClass, secondClass, secondClass);
  const samples = changetype<usize>(statistics.samples);
  let row = statistics.rows.address;
  let payload = statistics.payloads.address;
  const last = statistics.rows.addressOf(statistics.count - 1);
  let sums = f64x2.splat(0);
  for (; row < last; row += 8, payload += 32) {
    const first = weightByClass(fetchSample(samples, row, payload), labels);
    sums = f64x2.add(sums, f64x2.add(first, weightByClass(fetchSample(samples, row + 4, payload + 16), labels)));
  }
  const odd = v128.and(weightByClass(fetchSample(samples, last, payload), labels), i32x4.splat(-i32(row === last)));
  sums = f64x2.add(sums, odd);
  const firstPresent = i32(firstFloat(sums) > 0);
  statistics.classes[0] = firstClass;
  statistics.classWeights[0] = firstFloat(sums);
  statistics.classes[firstPresent] = secondClass;
  statistics.classWeights[firstPresent] = secondFloat(sums);
  return firstPresent + i32(secondFloat(sums) > 0);
}

/** The two classes are those of the parent if it had no others, or else `NO_CLASS`. Returns whether the node is pure. */
export function countClasses(statistics: Statistics, labelCount: i32, firstClass: i32, secondClass: i32): bool {
  if (firstClass !== NO_CLASS) statistics.classCount = countTwoClasses(statistics, firstClass, secondClass);
  else if (statistics.count < labelCount * STRIPED_ROWS_PER_CLASS) statistics.classCount = countFewRows(statistics);
  else statistics.classCount = countManyRows(statistics, labelCount);
  let total: f64 = 0;
  for (let index = 0; index < statistics.classCount; index++) total += statistics.classWeights[index];
  setWeight(statistics, total);
  return statistics.classCount === 1;
}

function prepareTwoClassMoments(statistics: Statistics): void {
  const scale = statistics.weightScale;
  const firstShare = statistics.classWeights[0] / statistics.totalWeight;
  const secondShare = statistics.classWeights[1] / statistics.totalWeight;
  const secondClass = i32x4.splat(statistics.classes[1]);
  const scales = f64x2.splat(scale);
  const firstDistance = f64x2.splat(-secondShare);
  const secondDistance = f64x2.splat(firstShare);
  let slot = statistics.slots.address;
  let payload = statistics.payloads.address;
  const end = statistics.payloads.addressOf(statistics.count);
  do {
    const first = v128.load(payload);
    const second = v128.load(payload, 16);
    const weights = f64x2.mul(firstLanes(first, second), scales);
    const isSecond = i32x4.eq(v128.shuffle<u32>(first, second, 2, 2, 6, 6), secondClass);
    storeMoments(
      payload,
      slot,
      weights,
      f64x2.mul(weights, v128.bitselect(secondDistance, firstDistance, isSecond)),
      isSecond,
    );
    slot += 8;
    payload += 32;
  } while (payload < end);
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
  const slots = statistics.slots;
  const payloads = statistics.payloads;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = payloads.addressOf(index);
    const offset = slotOfLabel[changetype<Sample>(sample).label];
    slots[index] = offset & ~15;
    payloads[index] = f64x2.mul(v128.load64_splat(sample), v128.load(factors.address + (~offset & 8)));
  }
  statistics.scan =
    criterion === Criterion.Gini ? Scan.Gini : criterion === Criterion.Entropy ? Scan.Entropy : Scan.Error;
  statistics.sumBytes = (((classCount + 1) >> 1) as usize) << 4;
  statistics.gainUnit = (criterion === Criterion.Entropy ? Math.LOG2E : 1) / scale;
  setCost(statistics, classCost(statistics, criterion));
  // These gains are differences of terms as large as the weight, and round at that size.
  if (criterion !== Criterion.Gini) statistics.tolerance += statistics.weight * 1e-14;
}
