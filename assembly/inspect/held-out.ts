// Permutation importance on held-out rows. A whole model's totals are corrected only for the trees whose leaf changes.

import { Column } from '../columns/column';
import { Records, Span } from '../core/span';
import { Forest } from '../predict/forest';
import { addLeaf } from '../predict/leaves';
import { predictionScratchBytes } from '../predict/predict';
import { blendRow, openTrace } from '../predict/trace';
import { ChainLink, loadRows, openPermuter, permuterBytes } from './permuter';
import { findRestarts } from './restarts';
import { rewalk } from './rewalk';

export function importanceScratchBytes(forest: Forest): f64 {
  return forest.isLinked ? predictionScratchBytes(forest, 0, false) : permuterBytes(forest);
}

/** Totals for some features: for each of them, those of all rows. They start as the totals with nothing swapped. */
@unmanaged
export class Shuffled {
  columns: Records<Column>;
  links: Records<ChainLink>;
  /** For each row, the row whose value it takes. */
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
  const permuter = openPermuter(forest, shuffled.links, scratch);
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
