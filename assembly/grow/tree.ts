// The loops that grow a tree: depth first, or best gain first when the number of leaves is limited.

import { randomAt } from '../core/random';
import { copyRecord } from '../core/span';
import { HEAVIEST_COUNTED } from '../counts/rows';
import { listRootRows } from './bootstrap';
import { narrowBounds } from './bounds';
import { drawTreeFeatures } from './feature-draw';
import { Bud, Grower, HANDED_OVER, INDEPENDENT_ROWS } from './grower';
import { growNode, makeLeaf, makeLeafOfOneRow, padRows, summarizeNode } from './node';
import { tryToSplitPair } from './pair';
import { undealRows } from './partition';

/** Handing over a sliver and the rest would gain nothing, and copy the rest. */
const SMALLEST_SHARE = 16;

function isCancelled(grower: Grower): bool {
  return atomic.load<i32>(grower.cancelFlag) !== 0;
}

/** Turns a copy of a split bud into one of its children. */
function descend(grower: Grower, bud: Bud, firstChild: i32, side: i32): void {
  if (grower.plan.isMonotonic) narrowBounds(grower, bud, side);
  if (bud.count >= INDEPENDENT_ROWS) bud.constantCount = 0;
  bud.seed = randomAt(~bud.seed, side);
  bud.node = firstChild + side;
  bud.start += bud.leftCount & -side;
  bud.count = select<i32>(bud.count - bud.leftCount, bud.leftCount, side);
  bud.depth += 1;
}

function addChildNodes(grower: Grower, bud: Bud): i32 {
  const firstChild = grower.nodeCount;
  grower.nodes[bud.node].link = firstChild;
  grower.nodeCount += 2;
  return firstChild;
}

function handOver(grower: Grower, bud: Bud): void {
  grower.nodes[bud.node].feature = HANDED_OVER;
  grower.nodes[bud.node].link = grower.handedOverCount;
  copyRecord<Bud>(grower.handedOver[grower.handedOverCount++], bud);
}

function growDepthFirst(grower: Grower, sharedRows: i32): void {
  const splitsEveryPair = grower.plan.splitsEveryPair;
  for (let top = 0; top >= 0 && !isCancelled(grower); ) {
    if (max(grower.nodeCount, grower.categoryCount) > grower.partSize) {
      for (grower.pausedCount = top + 1; top >= 0; top--) handOver(grower, grower.buds[top]);
      return;
    }
    const bud = grower.buds[top];
    const isShared = bud.count >= sharedRows;
    const isPairSplit = bud.count === 2 && splitsEveryPair && tryToSplitPair(grower, bud);
    if (!isPairSplit && !growNode(grower, bud, !isShared)) {
      top--;
      continue;
    }
    const firstChild = addChildNodes(grower, bud);
    const smallerSide = i32(bud.leftCount * 2 > bud.count);
    if (min(bud.leftCount, bud.count - bud.leftCount) === 1 && !grower.plan.isMonotonic) {
      makeLeafOfOneRow(grower, bud, firstChild + smallerSide, bud.start + (bud.leftCount & -smallerSide));
      if (bud.count === 2) {
        makeLeafOfOneRow(grower, bud, firstChild + 1, bud.start + 1);
        top--;
      } else descend(grower, bud, firstChild, smallerSide ^ 1);
      continue;
    }
    const smaller = grower.buds[top + 1];
    copyRecord<Bud>(smaller, bud);
    descend(grower, smaller, firstChild, smallerSide);
    descend(grower, bud, firstChild, smallerSide ^ 1);
    if (isShared && smaller.count * SMALLEST_SHARE >= smaller.count + bud.count) {
      handOver(grower, bud);
      handOver(grower, smaller);
      top--;
    } else top++;
  }
}

function comesBefore(grower: Grower, left: i32, right: i32): bool {
  const leftGain = grower.buds[left].gain;
  return leftGain > grower.buds[right].gain || (leftGain === grower.buds[right].gain && left < right);
}

function pushToHeap(grower: Grower, size: i32, bud: i32): void {
  const heap = grower.heap;
  let place = size;
  for (; place > 0 && comesBefore(grower, bud, heap[(place - 1) >> 1]); place = (place - 1) >> 1) {
    heap[place] = heap[(place - 1) >> 1];
  }
  heap[place] = bud;
}

/** `size` is the size after the pop. */
function popFromHeap(grower: Grower, size: i32): i32 {
  const heap = grower.heap;
  const best = heap[0];
  let place = 0;
  for (let child = 1; child < size; child = place * 2 + 1) {
    if (child + 1 < size && comesBefore(grower, heap[child + 1], heap[child])) child++;
    heap[place] = heap[child];
    place = child;
  }
  pushToHeap(grower, place, heap[size]);
  return best;
}

/** A bud's number is its node's. A split that is never taken up becomes a leaf. */
function growBestFirst(grower: Grower): void {
  let size = 0;
  if (growNode(grower, grower.buds[0], false)) pushToHeap(grower, size++, 0);
  for (let leaves = 1; size > 0 && !isCancelled(grower); leaves++) {
    const bud = grower.buds[popFromHeap(grower, --size)];
    if (leaves >= grower.plan.maximumLeaves) {
      undealRows(grower, bud);
      const displaced = padRows(grower, bud);
      summarizeNode(grower, bud);
      grower.rows.setVector(bud.start + bud.count, displaced);
      makeLeaf(grower, bud);
      continue;
    }
    const firstChild = addChildNodes(grower, bud);
    for (let side = 0; side < 2; side++) {
      const child = grower.buds[firstChild + side];
      copyRecord<Bud>(child, bud);
      descend(grower, child, firstChild, side);
      // Other branches have reshuffled the constants since this one was searched.
      child.constantCount = 0;
      if (growNode(grower, child, false)) pushToHeap(grower, size++, firstChild + side);
    }
  }
}

/** Gives every class in the draw the same total weight. */
function balanceClasses(grower: Grower, root: Bud): void {
  const statistics = grower.search.statistics;
  const factors = grower.search.projection;
  summarizeNode(grower, root);
  for (let index = 0; index < statistics.classCount; index++) {
    factors[statistics.classes[index]] =
      statistics.totalWeight / (statistics.classWeights[index] * statistics.classCount);
  }
  for (let index = 0; index < root.count; index++) {
    const sample = statistics.sampleAt(index);
    sample.weight *= factors[sample.label];
  }
}

/** Draws the tree's features and rows, and makes them the first bud. */
export function plantRoot(grower: Grower, seed: u64): void {
  const plan = grower.plan;
  const root = grower.buds[0];
  drawTreeFeatures(grower, seed);
  root.isCounted = i32(plan.counts && (plan.drawCount > 0 ? plan.drawCount : plan.rowCount) <= HEAVIEST_COUNTED);
  root.count = listRootRows(plan, seed, grower.rows, grower.blocks[0], root.isCounted === 0);
  root.seed = randomAt(seed, -2);
  root.start = 0;
  root.depth = 0;
  root.constantCount = 0;
  root.block = 0;
  root.lowestMean = -Infinity;
  root.highestMean = Infinity;
  if (grower.plan.balancesEachDraw) balanceClasses(grower, root);
}

/**
 * Grows the first bud, and returns false if cancelled. With `sharedRows` above zero, the children of a node that has
 * that many rows are left for other jobs.
 */
export function growTree(grower: Grower, sharedRows: i32): bool {
  grower.buds[0].node = 0;
  grower.nodeCount = 1;
  grower.categoryCount = 0;
  grower.leafWeightCount = 0;
  grower.handedOverCount = 0;
  grower.pausedCount = 0;
  if (grower.plan.maximumLeaves > 0) growBestFirst(grower);
  else growDepthFirst(grower, sharedRows > 0 ? max(sharedRows, INDEPENDENT_ROWS) : i32.MAX_VALUE);
  return !isCancelled(grower);
}
