// What a tree answers when one feature of a row is taken from a donor row, for every feature at once.
//
// Only a feature that is tested on the row's own path can change its leaf, and nothing changes above the first such
// test. So each row is walked once, to note those nodes, and then again from each of them with one cell swapped.

import { Column } from '../columns/column';
import { Carver } from '../core/carver';
import { Records, Span } from '../core/span';
import { BATCH_BYTES, Batch, fillCells, offsetMaskOf, openBatch, walkBatch, warmUp } from '../predict/batch';
import { Forest } from '../predict/forest';
import { PackedTree } from '../predict/pack';
import { cellOfNode, PackedNode, stepOnce } from '../predict/route';
import { placeWalker, WALKERS } from '../predict/walk';

@unmanaged
export class Restart {
  row: i32;
  node: PackedNode;
}

/** A block of rows and their donors. */
@unmanaged
export class Permuter {
  forest: Forest;
  batch: Batch;
  capacity: i32;
  count: i32;
  /** The rows, and then their donors. */
  listed: Span<i32>;
  /** Where each row's own walk stands, and in the end its leaf. */
  nodes: Span<PackedNode>;
  walking: Span<i32>;
  /** A bit for each row and feature: whether its path has met the feature. */
  met: Span<u32>;
  /** For each feature, room for `capacity` and one more. `rewalk` puts the new leaf in the place of the node. */
  restarts: Records<Restart>;
  restartCounts: Span<i32>;

  @inline
  restartsOf(feature: i32): Records<Restart> {
    return changetype<Records<Restart>>(this.restarts[feature * (this.capacity + 1)]);
  }

  @inline
  get wordsPerRow(): i32 {
    return (this.forest.featureCount + 31) >> 5;
  }
}

/** Enough to fill the walkers for each feature, and few enough to stay in the cache. */
export function permuterCapacity(forest: Forest): i32 {
  return max(16, min(8192, ((1 << 21) / forest.rowBytes(false)) as i32));
}

export function permuterBytes(forest: Forest): f64 {
  const perRow = forest.rowBytes(true) * 2 + forest.featureCount * 9 + 32;
  return (BATCH_BYTES as f64) + 2048 + (perRow as f64) * (permuterCapacity(forest) + 2);
}

export function openPermuter(forest: Forest, scratch: usize): Permuter {
  const carver = changetype<Carver>(scratch);
  carver.end = (scratch as f64) + 64;
  const permuter = carver.records<Permuter>(1)[0];
  const capacity = permuterCapacity(forest);
  permuter.forest = forest;
  permuter.capacity = capacity;
  permuter.listed = carver.span<i32>(capacity * 2);
  permuter.nodes = carver.span<PackedNode>(capacity);
  permuter.walking = carver.span<i32>(capacity);
  permuter.met = carver.span<u32>(capacity * permuter.wordsPerRow);
  permuter.restarts = carver.records<Restart>((capacity + 1) * forest.featureCount);
  permuter.restartCounts = carver.span<i32>(forest.featureCount);
  permuter.batch = openBatch(carver.bytes(0));
  return permuter;
}

/** Follows the filling of `listed`. */
export function loadRows(permuter: Permuter, columns: Records<Column>, count: i32): void {
  permuter.count = count;
  fillCells(permuter.forest, permuter.batch, columns, permuter.listed, 0, count * 2);
}

/** Takes all rows one step at a time, so that no step waits for the one before it. */
export function findRestarts(permuter: Permuter, tree: PackedTree): void {
  const forest = permuter.forest;
  const batch = permuter.batch;
  const nodes = permuter.nodes;
  const walking = permuter.walking;
  const counts = permuter.restartCounts;
  const met = permuter.met;
  const wordsPerRow = permuter.wordsPerRow;
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  const offsetMask = offsetMaskOf(forest, batch);
  const cellMask = ~forest.secondRun;
  const cellShift = ctz(forest.cellBytes);
  const hasMasks = forest.hasMasks;
  const cells = batch.cells;
  warmUp(batch, changetype<usize>(tree.root), tree.bytes, permuter.count);
  memory.fill(counts.address, 0, forest.featureCount << 2);
  memory.fill(met.address, 0, (permuter.count * wordsPerRow) << 2);
  for (let row = 0; row < permuter.count; row++) {
    nodes[row] = tree.root;
    walking[row] = row;
  }
  for (let count = tree.root.cell === 0 ? 0 : permuter.count, kept = 0; count > 0; count = kept, kept = 0) {
    for (let index = 0; index < count; index++) {
      const row = walking[index];
      const node = nodes[row];
      const feature = (((inline.always(cellOfNode(node)) & cellMask) >> cellShift) as i32) - 1;
      const word = row * wordsPerRow + (feature >> 5);
      const restart = permuter.restartsOf(feature)[counts[feature]];
      restart.row = row;
      restart.node = node;
      counts[feature] += (~met[word] >> feature) & 1;
      met[word] |= 1 << feature;
      const rowCells = cells + (row as usize) * rowBytes;
      const next = inline.always(stepOnce(node, rowCells, hasMasks, offsetMask));
      nodes[row] = next;
      walking[kept] = row;
      kept += i32(next.cell !== 0);
    }
  }
}

function swapWords(first: usize, second: usize): void {
  const word = load<u64>(first);
  store<u64>(first, load<u64>(second));
  store<u64>(second, word);
}

/** Trades one feature between the rows of the walkers and their donors. */
function swapCells(permuter: Permuter, feature: i32, count: i32): void {
  const forest = permuter.forest;
  const batch = permuter.batch;
  const rowCells = batch.rowCells;
  const toDonor = (permuter.count as usize) * forest.rowBytes(batch.secondRun !== 0);
  for (let run = 0; run <= i32(batch.secondRun !== 0); run++) {
    const cell = forest.cellOf(feature) + run * batch.secondRun;
    for (let offset = cell; offset < cell + forest.cellBytes; offset += 8) {
      for (let index = 0; index < count; index++) {
        const word = rowCells[index] + offset;
        inline.always(swapWords(word, word + toDonor));
      }
    }
  }
}

/** Walks on from a feature's restarts with its cells swapped, and leaves in each the leaf that it comes to. */
export function rewalk(permuter: Permuter, feature: i32): void {
  const batch = permuter.batch;
  const restarts = permuter.restartsOf(feature);
  const total = permuter.restartCounts[feature];
  const rowBytes = permuter.forest.rowBytes(batch.secondRun !== 0);
  for (let start = 0; start < total; start += WALKERS) {
    const count = min(WALKERS, total - start);
    for (let index = 0; index < count; index++) {
      const restart = restarts[start + index];
      const cells = batch.cells + (restart.row as usize) * rowBytes;
      batch.rowCells[index] = cells;
      placeWalker(batch.walk, index, restart.node, cells, index);
    }
    swapCells(permuter, feature, count);
    walkBatch(permuter.forest, batch, count);
    swapCells(permuter, feature, count);
    for (let index = 0; index < count; index++) restarts[start + index].node = batch.leaves[index];
  }
}
