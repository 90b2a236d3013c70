// The gain of one given cut, for extra trees. sides.ts says what a cell can be, and which go right.

import { firstFloat, secondLanes } from '../core/lanes';
import { Span } from '../core/span';
import { Scan, Statistics } from '../impurity/statistics';
import { gainOf16BitCut } from './int16/scan';
import { scanHistogram } from './scan';
import { squaredErrorGain } from './scan-moments';
import { Search } from './search';
import { sidesOfFour } from './sides';
import { surveyCodes } from './survey';
import { gainOfTargetsCut } from './targets/gain';

/** These four functions each give the statistics of one of four rows, or zeros unless its word of `sides` is set. */
function firstChosen(rowStatistic: usize, sides: v128): v128 {
  return v128.and(v128.load(rowStatistic), v128.shuffle<u32>(sides, sides, 0, 0, 0, 0));
}

function secondChosen(rowStatistic: usize, sides: v128): v128 {
  return v128.and(v128.load(rowStatistic, 16), v128.shuffle<u32>(sides, sides, 1, 1, 1, 1));
}

function thirdChosen(rowStatistic: usize, sides: v128): v128 {
  return v128.and(v128.load(rowStatistic, 32), v128.shuffle<u32>(sides, sides, 2, 2, 2, 2));
}

function fourthChosen(rowStatistic: usize, sides: v128): v128 {
  return v128.and(v128.load(rowStatistic, 48), v128.shuffle<u32>(sides, sides, 3, 3, 3, 3));
}

/** One pair of sums needs no histogram: it stays in a register. `cells` are codes or values, as `cut` is. */
function momentGain<Cell>(statistics: Statistics, cells: Span<Cell>, cut: Cell): f64 {
  const cuts = v128.splat<Cell>(cut);
  let sums = f64x2.splat(0);
  let rowStatistic = statistics.rowStatistics.address;
  let cell = cells.address;
  const end = cells.addressOf(statistics.count);
  do {
    // These are the sums of the right side, which gives the same gain.
    const sides = sidesOfFour<Cell>(cell, cuts);
    const front = f64x2.add(firstChosen(rowStatistic, sides), secondChosen(rowStatistic, sides));
    sums = f64x2.add(
      sums,
      f64x2.add(front, f64x2.add(thirdChosen(rowStatistic, sides), fourthChosen(rowStatistic, sides))),
    );
    cell += 4 * sizeof<Cell>();
    rowStatistic += 64;
  } while (cell < end);
  const least = f64x2.splat(statistics.leastWeight);
  const left = f64x2.pmax(least, f64x2.sub(f64x2.splat(statistics.weight), sums));
  return firstFloat(
    squaredErrorGain(f64x2.mul(secondLanes(sums, sums), secondLanes(sums, sums)), left, f64x2.pmax(least, sums)),
  );
}

/**
 * Each class is a run of rows, so its weight on the left is the rise of one running sum over that run. A histogram
 * would add neighbours to one bucket, each waiting for the last.
 */
function classGain<Cell>(search: Search, cells: Span<Cell>, cut: Cell): f64 {
  const statistics = search.statistics;
  const histogram = search.current;
  const cuts = v128.splat<Cell>(cut);
  const sums = search.runningSums;
  let running = f64x2.splat(0);
  let rowStatistic = statistics.rowStatistics.address;
  let sum = sums.address;
  let cell = cells.address;
  const end = cells.addressOf(statistics.count);
  do {
    const sides = v128.not(sidesOfFour<Cell>(cell, cuts));
    const first = firstChosen(rowStatistic, sides);
    const second = f64x2.add(first, secondChosen(rowStatistic, sides));
    const third = f64x2.add(second, thirdChosen(rowStatistic, sides));
    const fourth = f64x2.add(third, fourthChosen(rowStatistic, sides));
    v128.store(sum, f64x2.add(running, first));
    v128.store(sum, f64x2.add(running, second), 16);
    v128.store(sum, f64x2.add(running, third), 32);
    running = f64x2.add(running, fourth);
    v128.store(sum, running, 48);
    cell += 4 * sizeof<Cell>();
    rowStatistic += 64;
    sum += 64;
  } while (cell < end);
  const left = changetype<Span<v128>>(histogram.bucket(statistics, 0));
  const lastClass = statistics.classCount - 1;
  let before = f64x2.splat(0);
  for (let pair = 0; pair < ((statistics.sumBytes >> 4) as i32); pair++) {
    const after = sums[statistics.classEnds[min(pair * 2 + 1, lastClass)] - 1];
    left[pair] = f64x2.sub(after, before);
    before = after;
  }
  histogram.bucketCount = 1;
  histogram.edgeCount = 1;
  scanHistogram(statistics, histogram);
  return histogram.bestGain;
}

/** Code 0 for the left side and 1 for the right. `sides` may be the cells themselves. */
function codeSides<Cell>(cells: Span<Cell>, count: i32, cut: Cell, sides: Span<u32>): void {
  const cuts = v128.splat<Cell>(cut);
  for (let index = 0; index < count; index += 4) {
    sides.setVector(index, i32x4.neg(sidesOfFour<Cell>(cells.addressOf(index), cuts)));
  }
}

export function gainOfCut<Cell>(search: Search, cells: Span<Cell>, cut: Cell): f64 {
  const statistics = search.statistics;
  if (isDefined(TARGETS)) return gainOfTargetsCut<Cell>(statistics, cells, cut);
  if (statistics.is16Bit) return gainOf16BitCut<Cell>(search, cells, cut);
  if (!statistics.hasTally && statistics.scan <= Scan.Error) {
    return statistics.scan === Scan.Moments
      ? momentGain<Cell>(statistics, cells, cut)
      : classGain<Cell>(search, cells, cut);
  }
  const codes = search.current.codes;
  codeSides<Cell>(cells, statistics.count, cut, codes.items);
  codes.count = statistics.count;
  codes.lowest = 0;
  codes.highest = 1;
  surveyCodes(search, search.current);
  return search.current.bestGain;
}
