// The best cut under absolute error, which no histogram of sums can score.
//
// The rows, already in order of target, form a linked list. Taking them out in order of code moves the median only a
// step or so each time, which gives the cost of every right side in one pass. The reverse pass gives every left side.

import { keyOf, positionOf, sortTaggedKeys, tagKey } from '../core/sort';
import { Statistics } from '../impurity/statistics';
import { Histogram, NO_GAIN } from './histogram';
import { Search } from './search';

function weightAt(statistics: Statistics, position: i32): f64 {
  return statistics.sampleAt(position).weight * statistics.weightScale;
}

function targetAt(statistics: Statistics, position: i32): f64 {
  return (statistics.sampleAt(position).target - statistics.center) * statistics.targetScale;
}

/** Takes out every row but one, from the lowest code or the highest, and adds the cost of what is left to each edge. */
function addSideCosts(search: Search, fromLowest: bool): void {
  const statistics = search.statistics;
  const count = statistics.count;
  // Offset by one, so that the ends of the list have somewhere to point.
  const previous = search.previous.from(1);
  const next = search.next.from(1);
  // The sums of the rows from the median on, less those of the rows before it.
  let weightBalance: f64 = 0;
  let targetBalance: f64 = 0;
  let median = 0;
  for (let position = 0; position < count; position++) {
    previous[position] = position - 1;
    next[position] = position + 1;
    weightBalance += weightAt(statistics, position);
    targetBalance += weightAt(statistics, position) * targetAt(statistics, position);
  }
  for (let step = 0; step < count - 1; step++) {
    const position = positionOf(search.words[fromLowest ? step : count - 1 - step]);
    const signedWeight = position < median ? -weightAt(statistics, position) : weightAt(statistics, position);
    weightBalance -= signedWeight;
    targetBalance -= signedWeight * targetAt(statistics, position);
    next[previous[position]] = next[position];
    previous[next[position]] = previous[position];
    if (position === median) median = next[position];
    while (median === count || (weightBalance < 0 && previous[median] >= 0)) {
      median = previous[median];
      weightBalance += 2 * weightAt(statistics, median);
      targetBalance += 2 * weightAt(statistics, median) * targetAt(statistics, median);
    }
    while (next[median] < count && weightBalance > 2 * weightAt(statistics, median)) {
      weightBalance -= 2 * weightAt(statistics, median);
      targetBalance -= 2 * weightAt(statistics, median) * targetAt(statistics, median);
      median = next[median];
    }
    const cost = targetBalance - weightBalance * targetAt(statistics, median);
    if (fromLowest) search.edgeCosts[step] = cost;
    else search.edgeCosts[count - 2 - step] += cost;
  }
}

export function sweepAbsoluteError(search: Search, histogram: Histogram): void {
  const statistics = search.statistics;
  const count = statistics.count;
  const words = search.words;
  for (let position = 0; position < count; position++)
    words[position] = tagKey(histogram.codes.items[position], position);
  sortTaggedKeys(words, count, search.spareWords, search.sortCounters);
  addSideCosts(search, true);
  addSideCosts(search, false);
  let bestGain = NO_GAIN;
  let cut: u32 = 0;
  let leftWeight: f64 = 0;
  for (let edge = 0; edge < count - 1; edge++) {
    leftWeight += weightAt(statistics, positionOf(words[edge]));
    const gain = statistics.cost - search.edgeCosts[edge];
    if (keyOf(words[edge]) === keyOf(words[edge + 1]) || gain <= bestGain + statistics.tolerance) continue;
    if (
      !statistics.allowsSide(edge + 1, leftWeight) ||
      !statistics.allowsSide(count - edge - 1, statistics.weight - leftWeight)
    )
      continue;
    bestGain = gain;
    cut = keyOf(words[edge]);
  }
  histogram.settle(cut, bestGain);
}
