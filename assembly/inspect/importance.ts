// The two kinds of permutation importance: one tree's loss on its out-of-bag rows, and a whole model's totals.

import { Column } from '../columns/column';
import { randomAt, toIndex } from '../core/random';
import { Records, Span } from '../core/span';
import { Plan } from '../grow/plan';
import { Forest } from '../predict/forest';
import { predictionScratchBytes } from '../predict/predict';
import { blendRow, openTrace } from '../predict/trace';
import { addLeaf } from '../predict/vote';
import { loadRows, openPermuter, permuterBytes } from './permuter';
import { findRestarts } from './restarts';
import { rewalk } from './rewalk';

export function importanceScratchBytes(forest: Forest): f64 {
  return forest.isLinked ? predictionScratchBytes(forest, 0) : permuterBytes(forest);
}

/** Fills `order` with a shuffle of 0 to `count` - 1. */
export function shuffleRows(seed: u64, count: i32, order: Span<i32>): void {
  for (let index = 0; index < count; index++) {
    // The far end of the stream, since a bootstrap from the same seed has used its start.
    const other = toIndex(randomAt(seed, -3 - index), index + 1);
    order[index] = order[other];
    order[other] = index;
  }
}

/** `leaf` is the test of a leaf that was packed for hard voting. */
function lossOf(leaf: u64, isRegression: bool, target: f64): f64 {
  if (!isRegression) return i32((leaf as i32) !== (target as i32)) as f64;
  const distance = reinterpret<f64>(leaf) - target;
  return distance * distance;
}

/**
 * Sets each feature's rise in one tree's mean loss on the rows that it did not draw, and returns their number.
 * `rows` has room for two words a row, and one more.
 */
export function permuteOutOfBag(
  forest: Forest,
  tree: i32,
  columns: Records<Column>,
  plan: Plan,
  seed: u64,
  inBag: Span<u8>,
  rises: Span<f64>,
  rows: Span<i32>,
  scratch: usize,
): i32 {
  const permuter = openPermuter(forest, scratch);
  const isRegression = forest.classCount === 0;
  let total = 0;
  for (let row = 0; row < plan.rowCount; row++) {
    rows[total] = row;
    total += ~((inBag[row >> 3] as i32) >> (row & 7)) & 1;
  }
  // The rows stand in a random ring, and each takes its values from the next. So a row's cells are written only once.
  const order = rows.from(total);
  shuffleRows(seed, total, order);
  order[total] = order[0];
  for (let feature = 0; feature < forest.featureCount; feature++) rises[feature] = 0;
  for (let start = 0; start < total; start += permuter.capacity) {
    const count = min(permuter.capacity, total - start);
    for (let index = 0; index <= count; index++) permuter.listed[index] = rows[order[start + index]];
    loadRows(permuter, columns, count, 1);
    findRestarts(permuter, forest.trees[tree]);
    for (let feature = 0; feature < forest.featureCount; feature++) {
      const restarts = permuter.restartsOf(feature);
      let rise: f64 = 0;
      rewalk(permuter, feature);
      for (let index = 0; index < permuter.restartCounts[feature]; index++) {
        const row = restarts[index].row;
        const target = plan.targets[permuter.listed[row]];
        rise +=
          lossOf(restarts[index].node.test, isRegression, target) -
          lossOf(permuter.leaves[row].test, isRegression, target);
      }
      rises[feature] += rise;
    }
  }
  for (let feature = 0; feature < forest.featureCount && total > 0; feature++) rises[feature] /= total as f64;
  return total;
}

/** Totals for some features: for each of them, those of all rows. They start as the totals with nothing swapped. */
@unmanaged
class Shuffled {
  columns: Records<Column>;
  /** For each row. */
  donors: Span<i32>;
  rowCount: i32;
  features: Span<i32>;
  featureCount: i32;
  totals: Span<f64>;

  @inline
  totalsOf(forest: Forest, place: i32, row: i32): Span<f64> {
    return this.totals.from((place * this.rowCount + row) * forest.totalsPerRow);
  }
}

function blendShuffled(forest: Forest, shuffled: Shuffled, start: i32, end: i32, scratch: usize): void {
  const trace = openTrace(scratch, shuffled.columns, changetype<Span<f64>>(0));
  for (let place = 0; place < shuffled.featureCount; place++) {
    trace.swappedFeature = shuffled.features[place];
    for (let row = start; row < end; row++) {
      trace.row = row;
      trace.swappedRow = shuffled.donors[row];
      blendRow(forest.linked, trace, forest.classCount, shuffled.totalsOf(forest, place, row));
    }
  }
}

/** Corrects the totals of a range of rows, which is no longer than `permuterCapacity`. */
export function permuteRows(forest: Forest, shuffled: Shuffled, start: i32, end: i32, scratch: usize): void {
  if (forest.isLinked) {
    blendShuffled(forest, shuffled, start, end, scratch);
    return;
  }
  const permuter = openPermuter(forest, scratch);
  const hasValues = forest.hasValues;
  const totalsPerRow = forest.totalsPerRow;
  for (let row = start; row < end; row++) {
    permuter.listed[row - start] = row;
    permuter.listed[end - start + row - start] = shuffled.donors[row];
  }
  loadRows(permuter, shuffled.columns, end - start, end - start);
  for (let tree = 0; tree < forest.treeCount; tree++) {
    findRestarts(permuter, forest.trees[tree]);
    for (let place = 0; place < shuffled.featureCount; place++) {
      const feature = shuffled.features[place];
      const restarts = permuter.restartsOf(feature);
      const totals = shuffled.totalsOf(forest, place, start).from(forest.outputOf(tree));
      const total = permuter.restartCounts[feature];
      let changed = 0;
      rewalk(permuter, feature);
      for (let index = 0; index < total; index++) {
        permuter.walking.rows[changed] = index;
        changed += i32(restarts[index].node.test !== permuter.leaves[restarts[index].row].test);
      }
      for (let index = 0; index < changed; index++) {
        const restart = restarts[permuter.walking.rows[index]];
        const sums = totals.from(restart.row * totalsPerRow);
        const before = permuter.leaves[restart.row].test;
        const after = restart.node.test;
        inline.always(addLeaf(before, hasValues, -1, sums));
        inline.always(addLeaf(after, hasValues, 1, sums));
      }
    }
  }
}
