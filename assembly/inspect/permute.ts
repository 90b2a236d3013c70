// What a tree answers when one feature of a row is taken from a donor row, for every feature at once.
//
// A row stays on its own path until the first test that the donor's value answers otherwise. So each row is walked once,
// to note where that happens for each feature, and then on from there with one cell swapped.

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
  departures: Records<Restart>;
  /** A bit for each row and feature: whether the feature has led off its path. */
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
  return max(16, min(4096, ((1 << 19) / forest.rowBytes(false)) as i32));
}

export function permuterBytes(forest: Forest): f64 {
  const perRow = forest.rowBytes(true) * 2 + forest.featureCount * 9 + 40;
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
  permuter.departures = carver.records<Restart>(capacity);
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

/** Keeps each feature's first departure from a row's path. A departure's node is the split that it leaves. */
function noteDepartures(permuter: Permuter, count: i32): void {
  const forest = permuter.forest;
  const counts = permuter.restartCounts;
  const met = permuter.met;
  const wordsPerRow = permuter.wordsPerRow;
  const cellMask = ~forest.secondRun;
  const cellShift = ctz(forest.cellBytes);
  for (let index = 0; index < count; index++) {
    const row = permuter.departures[index].row;
    const node = permuter.departures[index].node;
    const feature = (((inline.always(cellOfNode(node)) & cellMask) >> cellShift) as i32) - 1;
    const word = row * wordsPerRow + (feature >> 5);
    const restart = permuter.restartsOf(feature)[counts[feature]];
    restart.row = row;
    restart.node = node;
    counts[feature] += (~met[word] >> feature) & 1;
    met[word] |= 1 << feature;
  }
}

/** Takes each of the first `count` walking rows one step, and returns how many go on. */
function stepRows(permuter: Permuter, count: i32): i32 {
  const forest = permuter.forest;
  const nodes = permuter.nodes;
  const walking = permuter.walking;
  const departures = permuter.departures;
  const cells = permuter.batch.cells;
  const rowBytes = forest.rowBytes(permuter.batch.secondRun !== 0);
  const toDonor = (permuter.count as usize) * rowBytes;
  const offsetMask = offsetMaskOf(forest, permuter.batch);
  const hasMasks = forest.hasMasks;
  let kept = 0;
  let departed = 0;
  for (let index = 0; index < count; index++) {
    const row = walking[index];
    const node = nodes[row];
    const own = cells + (row as usize) * rowBytes;
    const donor = own + toDonor;
    const next = inline.always(stepOnce(node, own, hasMasks, offsetMask));
    const other = inline.always(stepOnce(node, donor, hasMasks, offsetMask));
    departures[departed].row = row;
    departures[departed].node = node;
    departed += i32(other !== next);
    nodes[row] = next;
    walking[kept] = row;
    kept += i32(next.cell !== 0);
  }
  noteDepartures(permuter, departed);
  return kept;
}

/** Takes all rows one step at a time, so that no step waits for the one before it. */
export function findRestarts(permuter: Permuter, tree: PackedTree): void {
  warmUp(permuter.batch, changetype<usize>(tree.root), tree.bytes, permuter.count);
  memory.fill(permuter.restartCounts.address, 0, permuter.forest.featureCount << 2);
  memory.fill(permuter.met.address, 0, (permuter.count * permuter.wordsPerRow) << 2);
  for (let row = 0; row < permuter.count; row++) {
    permuter.nodes[row] = tree.root;
    permuter.walking[row] = row;
  }
  for (let count = tree.root.cell === 0 ? 0 : permuter.count; count > 0; ) count = stepRows(permuter, count);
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
