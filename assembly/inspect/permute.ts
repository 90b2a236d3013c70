// What a tree answers when one feature of a row is taken from a donor row, for every feature at once.
//
// A row stays on its own path until the first test that the donor's value answers otherwise. So each row is walked once,
// to note where that happens for each feature, and then on from there with one cell swapped.

import { Column } from '../columns/column';
import { Carver } from '../core/carver';
import { storeChosen } from '../core/compress';
import { Off, On } from '../core/flag';
import { Records, Span } from '../core/span';
import { BATCH_BYTES, Batch, fillCells, offsetMaskOf, openBatch, walkBatch, warmUp } from '../predict/batch';
import { Forest } from '../predict/forest';
import { PackedTree } from '../predict/pack';
import {
  cellOfNode,
  chooseFourChildren,
  PackedNode,
  PROBE_BYTES,
  readFourNodes,
  stepThroughList,
  TESTS_LIST,
} from '../predict/route';
import { placeWalker, WALKERS } from '../predict/walk';

const PROBES_BYTES = (WALKERS / 4) * PROBE_BYTES;
/** A feature has up to two cells in a row, of up to two words. */
const HELD_WORDS = WALKERS * 4;

@unmanaged
export class Restart {
  row: i32;
  node: PackedNode;
}

/** Rows, and the node where each stands. */
@unmanaged
class Walkers {
  rows: Span<i32>;
  nodes: Span<PackedNode>;
}

/** A block of rows and their donors. */
@unmanaged
export class Permuter {
  forest: Forest;
  batch: Batch;
  capacity: i32;
  count: i32;
  /** How many places after a row its donor is listed. */
  donorDistance: i32;
  listed: Span<i32>;
  /** Where each row's own walk ends. */
  leaves: Span<PackedNode>;
  walking: Walkers;
  /** In the last step, their donors went the other way. */
  departed: Walkers;
  stopped: Walkers;
  probes: usize;
  held: Span<u64>;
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
  get rowBytes(): usize {
    return this.forest.rowBytes(this.batch.secondRun !== 0);
  }

  /** From a row's cells to its donor's. */
  @inline
  get toDonor(): usize {
    return (this.donorDistance as usize) * this.rowBytes;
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
  const perRow = forest.rowBytes(true) * 2 + forest.featureCount * 9 + 48;
  return (
    (BATCH_BYTES as f64) +
    4096 +
    (PROBES_BYTES as f64) +
    HELD_WORDS * 8 +
    (perRow as f64) * (permuterCapacity(forest) + 2)
  );
}

function carveWalkers(carver: Carver, capacity: i32): Walkers {
  const walkers = carver.records<Walkers>(1)[0];
  walkers.rows = carver.span<i32>(capacity + 4);
  walkers.nodes = carver.span<PackedNode>(capacity + 4);
  return walkers;
}

export function openPermuter(forest: Forest, scratch: usize): Permuter {
  const carver = changetype<Carver>(scratch);
  carver.end = (scratch as f64) + 64;
  const permuter = carver.records<Permuter>(1)[0];
  const capacity = permuterCapacity(forest);
  permuter.forest = forest;
  permuter.capacity = capacity;
  permuter.listed = carver.span<i32>(capacity * 2);
  permuter.leaves = carver.span<PackedNode>(capacity);
  permuter.walking = carveWalkers(carver, capacity);
  permuter.departed = carveWalkers(carver, capacity);
  permuter.stopped = carveWalkers(carver, capacity);
  permuter.probes = carver.bytes(PROBES_BYTES);
  permuter.held = carver.span<u64>(HELD_WORDS);
  permuter.met = carver.span<u32>(capacity * permuter.wordsPerRow);
  permuter.restarts = carver.records<Restart>((capacity + 1) * forest.featureCount);
  permuter.restartCounts = carver.span<i32>(forest.featureCount);
  permuter.batch = openBatch(carver.bytes(0));
  return permuter;
}

/** Follows the filling of `listed`. */
export function loadRows(permuter: Permuter, columns: Records<Column>, count: i32, donorDistance: i32): void {
  permuter.count = count;
  permuter.donorDistance = donorDistance;
  fillCells(permuter.forest, permuter.batch, columns, permuter.listed, 0, count + donorDistance);
}

/** Keeps each feature's first departure from a row's path. */
function noteDepartures(permuter: Permuter, count: i32): void {
  const forest = permuter.forest;
  const counts = permuter.restartCounts;
  const met = permuter.met;
  const rows = permuter.departed.rows;
  const nodes = permuter.departed.nodes;
  const restarts = permuter.restarts;
  const room = permuter.capacity + 1;
  const wordsPerRow = permuter.wordsPerRow;
  const cellMask = ~forest.secondRun;
  const cellShift = ctz(forest.cellBytes);
  for (let index = 0; index < count; index++) {
    const row = rows[index];
    const node = nodes[index];
    const feature = (((inline.always(cellOfNode(node)) & cellMask) >> cellShift) as i32) - 1;
    const word = row * wordsPerRow + (feature >> 5);
    const seen = met[word];
    const place = counts[feature];
    const restart = restarts[feature * room + place];
    restart.row = row;
    restart.node = node;
    counts[feature] = place + ((~seen >> feature) & 1);
    met[word] = seen | (1 << feature);
  }
}

/** Adds the chosen lanes to a list of `count` walkers, and returns their new number. */
function append(list: Walkers, count: i32, rows: v128, nodes: v128, choice: i32, shuffles: usize): i32 {
  storeChosen(list.rows.addressOf(count), rows, choice, shuffles);
  storeChosen(list.nodes.addressOf(count), nodes, choice, shuffles);
  return count + popcnt(choice);
}

/** Of the rows that stopped, those at a leaf are done. Those at a test of a list take their step here, and go on. */
function settleStopped(permuter: Permuter, count: i32, kept: i32): i32 {
  const rowBytes = permuter.rowBytes;
  let departed = 0;
  for (let index = 0; index < count; index++) {
    const row = permuter.stopped.rows[index];
    const node = permuter.stopped.nodes[index];
    permuter.leaves[row] = node;
    if (node.cell !== TESTS_LIST) continue;
    const cells = permuter.batch.cells + (row as usize) * rowBytes;
    const next = stepThroughList(node, cells);
    permuter.departed.rows[departed] = permuter.walking.rows[kept] = row;
    permuter.departed.nodes[departed] = node;
    permuter.walking.nodes[kept++] = next;
    departed += i32(next !== stepThroughList(node, cells + permuter.toDonor));
  }
  noteDepartures(permuter, departed);
  return kept;
}

/** Takes the `count` walking rows one step, four at a time, and their donors beside them. Returns how many go on. */
function stepRows<WithMasks>(permuter: Permuter, count: i32): i32 {
  const walking = permuter.walking;
  const departures = permuter.departed;
  const halted = permuter.stopped;
  const shuffles = permuter.forest.shuffles;
  const cells = i32x4.splat(permuter.batch.cells as i32);
  const rowBytes = i32x4.splat(permuter.rowBytes as i32);
  const toDonor = i32x4.splat(permuter.toDonor as i32);
  const offsetMask = i32x4.splat(offsetMaskOf(permuter.forest, permuter.batch));
  walking.rows.setVector(count, v128.load32_splat(walking.rows.address));
  walking.nodes.setVector(count, v128.load32_splat(walking.nodes.address));
  let kept = 0;
  let departed = 0;
  let stopped = 0;
  for (let start = 0; start < count; start += WALKERS) {
    const end = min(count, start + WALKERS);
    for (let index = start, probe = permuter.probes; index < end; index += 4, probe += PROBE_BYTES) {
      const rowCells = i32x4.add(cells, i32x4.mul(walking.rows.vector(index), rowBytes));
      const nodesAt = walking.nodes.addressOf(index);
      inline.always(readFourNodes(nodesAt, rowCells, offsetMask, probe));
    }
    for (let index = start, probe = permuter.probes; index < end; index += 4, probe += PROBE_BYTES) {
      const rows = walking.rows.vector(index);
      const nodes = walking.nodes.vector(index);
      const next = inline.always(chooseFourChildren<WithMasks>(probe));
      v128.store(probe, i32x4.add(v128.load(probe), toDonor));
      const other = inline.always(chooseFourChildren<WithMasks>(probe));
      const present = (1 << min(end - index, 4)) - 1;
      const moves = i32x4.bitmask(i32x4.ne(next, nodes)) & present;
      const departs = i32x4.bitmask(i32x4.ne(next, other)) & present;
      const stops = moves ^ present;
      kept = inline.always(append(walking, kept, rows, next, moves, shuffles));
      departed = inline.always(append(departures, departed, rows, nodes, departs, shuffles));
      stopped = inline.always(append(halted, stopped, rows, nodes, stops, shuffles));
    }
  }
  noteDepartures(permuter, departed);
  return settleStopped(permuter, stopped, kept);
}

/** Takes all rows one step at a time, so that no step waits for the one before it. */
export function findRestarts(permuter: Permuter, tree: PackedTree): void {
  warmUp(permuter.batch, changetype<usize>(tree.root), tree.bytes, permuter.count);
  memory.fill(permuter.restartCounts.address, 0, permuter.forest.featureCount << 2);
  memory.fill(permuter.met.address, 0, (permuter.count * permuter.wordsPerRow) << 2);
  for (let row = 0; row < permuter.count; row++) {
    permuter.walking.nodes[row] = tree.root;
    permuter.walking.rows[row] = row;
  }
  for (let count = permuter.count; count > 0; ) {
    count = permuter.forest.hasMasks ? stepRows<On>(permuter, count) : stepRows<Off>(permuter, count);
  }
}

/**
 * Trades one feature's cells in the rows of the walkers for those in `held`. With `fetches`, those are first read from
 * the donors, all before any is written, since a donor may be a walker too.
 */
function swapCells(permuter: Permuter, feature: i32, count: i32, fetches: bool): void {
  const forest = permuter.forest;
  const batch = permuter.batch;
  const rowCells = batch.rowCells;
  const toDonor = permuter.toDonor;
  let held = permuter.held;
  for (let run = 0; run <= i32(batch.secondRun !== 0); run++) {
    const cell = forest.cellOf(feature) + run * batch.secondRun;
    for (let offset = cell; offset < cell + forest.cellBytes; offset += 8, held = held.from(WALKERS)) {
      if (fetches)
        for (let index = 0; index < count; index++) held[index] = load<u64>(rowCells[index] + offset + toDonor);
      for (let index = 0; index < count; index++) {
        const address = rowCells[index] + offset;
        const word = load<u64>(address);
        store<u64>(address, held[index]);
        held[index] = word;
      }
    }
  }
}

/** Walks on from a feature's restarts with its cells swapped, and leaves in each the leaf that it comes to. */
export function rewalk(permuter: Permuter, feature: i32): void {
  const batch = permuter.batch;
  const restarts = permuter.restartsOf(feature);
  const total = permuter.restartCounts[feature];
  const rowBytes = permuter.rowBytes;
  for (let start = 0; start < total; start += WALKERS) {
    const count = min(WALKERS, total - start);
    for (let index = 0; index < count; index++) {
      const restart = restarts[start + index];
      const cells = batch.cells + (restart.row as usize) * rowBytes;
      batch.rowCells[index] = cells;
      placeWalker(batch.walk, index, restart.node, cells, index);
    }
    swapCells(permuter, feature, count, true);
    walkBatch(permuter.forest, batch, count);
    swapCells(permuter, feature, count, false);
    for (let index = 0; index < count; index++) restarts[start + index].node = batch.leaves[index];
  }
}
