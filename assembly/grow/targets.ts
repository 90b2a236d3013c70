// Grows trees of several targets by the loops of tree.ts. While a tree grows, a leaf's value is only the number
// of its means, which are looked up once the tree has been written out.

import { BumpAllocator } from '../core/allocator';
import { copyRecord, Span } from '../core/span';
import { Criterion } from '../impurity/criterion';
import { TargetSums, TargetTable } from '../impurity/target-sums';
import { TreeArrays } from '../tree/arrays';
import { emitTree } from './emit';
import { Grower } from './grower';
import { PLAN_BYTES, Plan } from './plan';
import { mostCategoriesOf } from './search-buffers';
import { growTree } from './tree';
import { layOutWorkspace, openWorkspace } from './workspace';

/** Makes `copy` the plan of a regression whose target is each row's own number. A `TargetTable` follows it. */
export function planTargets(plan: Plan, copy: Plan, rowNumbers: Span<f64>): void {
  copyRecord<Plan>(copy, plan);
  copy.classCount = 0;
  copy.criterion = Criterion.SquaredError;
  copy.targets = rowNumbers;
  for (let row = 0; row < plan.rowCount; row++) rowNumbers[row] = row;
}

/** The record and its allocator come first in the workspace, and its buffers after them. Returns where those end. */
function layOutSums(plan: Plan, workspace: usize): f64 {
  const table = changetype<TargetTable>(changetype<usize>(plan) + PLAN_BYTES);
  const sums = changetype<TargetSums>(workspace);
  const buffers = changetype<BumpAllocator>(workspace + ((offsetof<TargetSums>() + 15) & ~15));
  const rowCount = plan.rowCount as f64;
  const rowBytes = table.rowBytes as f64;
  const categories = min(mostCategoriesOf(plan) + 1, plan.rowCount) as f64;
  copyRecord<TargetTable>(sums, table);
  buffers.end = (workspace as f64) + 256;
  sums.means = buffers.bytes(rowBytes);
  sums.direction = buffers.bytes(rowBytes);
  sums.running = buffers.bytes(rowBytes);
  sums.weights = buffers.span<f64>(rowCount);
  // The values of a finished part take this room too.
  sums.deviations = buffers.bytes(rowCount * rowBytes);
  sums.order = buffers.span<i32>(rowCount);
  sums.squares = buffers.span<v128>(rowCount);
  sums.words = buffers.span<u64>(rowCount);
  sums.spareWords = buffers.span<u64>(rowCount);
  sums.categorySums = buffers.bytes(categories * rowBytes);
  sums.categoryTallies = buffers.span<v128>(categories);
  // A tree that grows best first makes even leaves of one row the slow way.
  sums.leafMeans = buffers.bytes((plan.maximumLeaves > 0 ? plan.maximumLeaves : rowCount / 2 + 1) * rowBytes);
  return buffers.end;
}

/** Writes only to the first `RECORD_BYTES`, and returns the size of the whole. */
export function layOutTargetsWorkspace(plan: Plan, workspace: usize, room: i32): f64 {
  const ownBytes = layOutSums(plan, workspace) - (workspace as f64);
  return ownBytes + layOutWorkspace(plan, workspace, room);
}

export function openTargetsWorkspace(plan: Plan, workspace: usize, room: i32, cancelFlag: usize): Grower {
  const grower = openWorkspace(plan, layOutSums(plan, workspace) as u64 as usize, room, cancelFlag);
  grower.search.statistics.targets = changetype<TargetSums>(workspace);
  return grower;
}

export function growTargetsTree(grower: Grower, sharedRows: i32): bool {
  grower.search.statistics.targets.leafCount = 0;
  return growTree(grower, sharedRows);
}

/** The values have a run for each target. The arrays last until the grower is next used. */
export function emitTargetsTree(grower: Grower): TreeArrays {
  const sums = grower.search.statistics.targets;
  const tree = emitTree(grower);
  const leafCount = tree.values.length;
  const values = changetype<Span<f64>>(sums.deviations);
  for (let leaf = 0; leaf < leafCount; leaf++) {
    const means = changetype<Span<f64>>(sums.valuesOf(tree.values.items[leaf] as i32));
    for (let target = 0; target < sums.targetCount; target++) values[target * leafCount + leaf] = means[target];
  }
  tree.values.items = values;
  tree.values.length = leafCount * sums.targetCount;
  return tree;
}
