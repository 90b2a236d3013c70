// Class statistics. The root's rows are in order of class and partitions are stable, so each class of a node is one run
// of rows. Only the classes that are present get slots, so deep nodes are cheap however many there are.

import { firstFloat, firstLanes, larger, secondFloat, spreadSum } from '../core/lanes';
import { Span } from '../core/span';
import { Criterion } from './criterion';
import { storeMoments } from './moments';
import { fetchSample, MOMENT_BYTES, NO_CLASS, Scan, Statistics, setCost, setWeight } from './statistics';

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

const LANE_MASKS = memory.data<i64>([-1, 0, 0, -1], 16);

function sumOfRun(payloads: Span<v128>, start: i32, end: i32): f64 {
  let sums = v128.and(payloads[start], i32x4.splat(-((end - start) & 1)));
  for (let index = start + ((end - start) & 1); index < end; index += 2) {
    sums = f64x2.add(sums, f64x2.add(payloads[index], payloads[index + 1]));
  }
  return firstFloat(spreadSum(sums));
}

/** Also gives each row its slot and payload. Two classes share a slot, one in each lane. */
function countRuns(statistics: Statistics): i32 {
  const samples = statistics.samples;
  const rows = statistics.rows;
  const slots = statistics.slots;
  const payloads = statistics.payloads;
  const ends = statistics.classEnds;
  let run = -1;
  let previous = NO_CLASS;
  for (let index = 0, count = statistics.count; index < count; index++) {
    const sample = samples[rows[index]];
    const label = sample.label;
    run += i32(label !== previous);
    previous = label;
    ends[run] = index + 1;
    slots[index] = (run >> 1) << 4;
    payloads[index] = v128.and(v128.load64_splat(changetype<usize>(sample)), v128.load(LANE_MASKS + ((run & 1) << 4)));
  }
  for (let index = 0, start = 0; index <= run; start = ends[index++]) {
    statistics.classes[index] = statistics.sampleAt(start).label;
    statistics.classWeights[index] = sumOfRun(payloads, start, ends[index]);
  }
  return run + 1;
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

/**
 * Returns whether the node is pure. The two classes are those of the parent if Gini is the criterion and it had no
 * others, or else `NO_CLASS`.
 */
export function countClasses(statistics: Statistics, firstClass: i32, secondClass: i32): bool {
  statistics.holdsSamples = firstClass !== NO_CLASS;
  statistics.classCount = statistics.holdsSamples
    ? countTwoClasses(statistics, firstClass, secondClass)
    : countRuns(statistics);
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

export function prepareClasses(statistics: Statistics, criterion: Criterion): void {
  const classCount = statistics.classCount;
  if (criterion === Criterion.Gini && classCount === 2) {
    if (!statistics.holdsSamples) countTwoClasses(statistics, statistics.classes[0], statistics.classes[1]);
    prepareTwoClassMoments(statistics);
    return;
  }
  const scale = statistics.weightScale;

  const perWeight = 1 / statistics.weight;
  for (let index = 0; index < classCount; index++) {
    statistics.classShares[index] = statistics.classWeights[index] * scale * perWeight;
  }
  statistics.classWeights[classCount] = 0;
  statistics.classShares[classCount] = 0;
  for (let index = 0; scale !== 1 && index < statistics.count; index++) {
    statistics.payloads[index] = f64x2.mul(statistics.payloads[index], f64x2.splat(scale));
  }
  statistics.scan =
    criterion === Criterion.Gini ? Scan.Gini : criterion === Criterion.Entropy ? Scan.Entropy : Scan.Error;
  statistics.sumBytes = (((classCount + 1) >> 1) as usize) << 4;
  statistics.gainUnit = (criterion === Criterion.Entropy ? Math.LOG2E : 1) / scale;
  setCost(statistics, classCost(statistics, criterion));
  // These gains are differences of terms as large as the weight, and round at that size.
  if (criterion !== Criterion.Gini) statistics.tolerance += statistics.weight * 1e-14;
}
