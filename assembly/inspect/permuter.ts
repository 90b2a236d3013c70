// What a tree answers when one feature of a row is taken from a donor row, for every feature at once.
//
// A row stays on its own path until the first test that the donor's value answers otherwise. So each row is walked
// once, to note where that happens for each feature (restarts.ts), and then on from there with one cell swapped
// (rewalk.ts).

import { Column } from '../columns/column';
import { BumpAllocator, openAllocator } from '../core/allocator';
import { Records, Span } from '../core/span';
import { BATCH_BYTES, Batch, fillCells, openBatch } from '../predict/batch';
import { Forest } from '../predict/forest';
import { PackedNode, PROBE_BYTES } from '../predict/route';
import { WALKERS } from '../predict/walk';

const PROBES_BYTES = (WALKERS / 4) * PROBE_BYTES;

@unmanaged
class Restart {
  row: i32;
  node: PackedNode;
}

/** The features that are derived from one column are swapped together. They form a chain, known by its first. */
@unmanaged
export class ChainLink {
  first: i32;
  /** -1 at the end. */
  next: i32;
}

/** Rows, and the node where each stands. */
@unmanaged
export class Walkers {
  rows: Span<i32>;
  nodes: Span<PackedNode>;
}

/** A block of rows and their donors. */
@unmanaged
export class Permuter {
  forest: Forest;
  /** One for each feature. */
  links: Records<ChainLink>;
  batch: Batch;
  capacity: i32;
  count: i32;
  /** How many places after a row its donor is listed. */
  donorDistance: i32;
  listed: Span<i32>;
  /** Where each row's own walk ends. */
  leaves: Span<PackedNode>;
  walking: Walkers;
  /** The rows whose donors went the other way in the last step. */
  departed: Walkers;
  stopped: Walkers;
  probes: usize;
  /** Room for the cells that are swapped out of `capacity` rows. */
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

  /** The bytes from a row's cells to its donor's. */
  @inline
  get toDonor(): usize {
    return (this.donorDistance as usize) * this.rowBytes;
  }

  @inline
  get wordsPerRow(): i32 {
    return (this.forest.featureCount + 31) >> 5;
  }
}

/** Gives a number of rows that fills the walkers for each feature, and is small enough to stay in the cache. */
export function permuterCapacity(forest: Forest): i32 {
  return max(16, min(4096, ((1 << 19) / forest.rowBytes(false)) as i32));
}

export function permuterBytes(forest: Forest): f64 {
  const perRow = forest.rowBytes(true) * 3 + forest.featureCount * 9 + 48;
  return (BATCH_BYTES as f64) + 4096 + (PROBES_BYTES as f64) + (perRow as f64) * (permuterCapacity(forest) + 2);
}

function allocateWalkers(allocator: BumpAllocator, capacity: i32): Walkers {
  const walkers = allocator.records<Walkers>(1)[0];
  walkers.rows = allocator.span<i32>(capacity + 4);
  walkers.nodes = allocator.span<PackedNode>(capacity + 4);
  return walkers;
}

export function openPermuter(forest: Forest, links: Records<ChainLink>, scratch: usize): Permuter {
  const allocator = openAllocator(scratch);
  const permuter = allocator.records<Permuter>(1)[0];
  const capacity = permuterCapacity(forest);
  permuter.forest = forest;
  permuter.links = links;
  permuter.capacity = capacity;
  permuter.listed = allocator.span<i32>(capacity * 2);
  permuter.leaves = allocator.span<PackedNode>(capacity);
  permuter.walking = allocateWalkers(allocator, capacity);
  permuter.departed = allocateWalkers(allocator, capacity);
  permuter.stopped = allocateWalkers(allocator, capacity);
  permuter.probes = allocator.bytes(PROBES_BYTES);
  permuter.held = allocator.span<u64>(capacity * ((forest.rowBytes(true) >> 3) as i32));
  permuter.met = allocator.span<u32>(capacity * permuter.wordsPerRow);
  permuter.restarts = allocator.records<Restart>((capacity + 1) * forest.featureCount);
  permuter.restartCounts = allocator.span<i32>(forest.featureCount);
  permuter.batch = openBatch(allocator.bytes(0));
  return permuter;
}

/** Turns the rows in `listed` into keys, together with their donors. */
export function loadRows(permuter: Permuter, columns: Records<Column>, count: i32, donorDistance: i32): void {
  permuter.count = count;
  permuter.donorDistance = donorDistance;
  fillCells(permuter.forest, permuter.batch, columns, permuter.listed, 0, count + donorDistance);
}
