// Under monotonic constraints, a cut of a constrained feature divides its node's bounds halfway between the means of
// its sides. All that grows on one side then stays below all that grows on the other.

import { Statistics } from '../impurity/statistics';
import { Bud, Grower, Node } from './grower';

/** Parting the known values from the missing ones puts nothing in order. */
function directionOf(grower: Grower, node: Node): i32 {
  return node.threshold === Infinity ? 0 : grower.plan.directions[node.feature];
}

function meanAbove(statistics: Statistics, origin: f64, start: i32, end: i32): f64 {
  let weight: f64 = 0;
  let sum: f64 = 0;
  for (let position = start; position < end; position++) {
    const sample = statistics.sampleAt(position);
    const target = statistics.classCount > 0 ? (sample.label as f64) : sample.target;
    weight += sample.weight * statistics.weightScale;
    sum += sample.weight * statistics.weightScale * (target - origin);
  }
  return sum / weight;
}

/** Follows `applySplit`. A split has no other use for its `value`. */
export function recordMiddle(grower: Grower, bud: Bud): void {
  const statistics = grower.search.statistics;
  const node = grower.nodes[bud.node];
  if (directionOf(grower, node) === 0) return;
  const origin = statistics.classCount > 0 ? 0 : statistics.center;
  const left = meanAbove(statistics, origin, 0, bud.leftCount);
  node.value = origin + (left + meanAbove(statistics, origin, bud.leftCount, bud.count)) / 2;
}

/** For a copy of a split bud that is about to become its child. */
export function narrowBounds(grower: Grower, bud: Bud, side: i32): void {
  const node = grower.nodes[bud.node];
  const direction = directionOf(grower, node) * (side * 2 - 1);
  if (direction > 0) bud.lowestMean = node.value;
  if (direction < 0) bud.highestMean = node.value;
}
