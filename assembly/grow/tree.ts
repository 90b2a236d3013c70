// The loops that grow a tree: depth first, or leaf-wise (best gain first) when the number of leaves is limited.

import { randomAt } from '../core/random';
import { copyRecord } from '../core/span';
import { MOST_16_BIT_WEIGHT } from '../split/int16/rows';
import { listRootRows } from './bootstrap';
import { narrowBounds } from './bounds';
import { drawTreeFeatures } from './feature-draw';
import { Grower, HANDED_OVER, INDEPENDENT_ROWS, OpenNode } from './grower';
import { growNode, makeLeaf, makeLeafOfOneRow, padRows, summarizeNode } from './node';
import { tryToSplitPair } from './pair';
import { undealRows } from './partition';
import { growRowMajorNode, Outcome } from './row-major/node';
import { growSortedSubtree } from './sorted/subtree';
import { growTwoClassSubtree } from './two-classes/subtree';

/**
 * Children go to other jobs only if the smaller has one part in this many of the rows, or the copying gains nothing.
 */
const SMALLEST_SHARE = 16;

function isCancelled(grower: Grower): bool {
  return atomic.load<i32>(grower.cancelFlag) !== 0;
}

/** Turns a copy of a node that has been split into one of its children. */
function descend(grower: Grower, openNode: OpenNode, firstChild: i32, side: i32): void {
  if (grower.plan.isMonotonic) narrowBounds(grower, openNode, side);
  if (openNode.count >= INDEPENDENT_ROWS) openNode.constantCount = 0;
  openNode.seed = randomAt(~openNode.seed, side);
  openNode.node = firstChild + side;
  openNode.start += openNode.leftCount & -side;
  openNode.count = select<i32>(openNode.count - openNode.leftCount, openNode.leftCount, side);
  openNode.depth += 1;
}

function addChildNodes(grower: Grower, openNode: OpenNode): i32 {
  const firstChild = grower.nodeCount;
  grower.nodes[openNode.node].link = firstChild;
  grower.nodeCount += 2;
  return firstChild;
}

function handOver(grower: Grower, openNode: OpenNode): void {
  grower.nodes[openNode.node].feature = HANDED_OVER;
  grower.nodes[openNode.node].link = grower.handedOverCount;
  copyRecord<OpenNode>(grower.handedOver[grower.handedOverCount++], openNode);
}

/** As `growNode`, in the quickest way that suits the node. */
function splitNode(grower: Grower, openNode: OpenNode, mayCopy: bool): bool {
  // This leaves the other ways out of the modules for several targets and for survival.
  if (isDefined(TARGETS) || isDefined(SURVIVAL)) return growNode(grower, openNode, mayCopy);
  if (openNode.count <= grower.orders.mostRows && growSortedSubtree(grower, openNode)) return false;
  if (openNode.count <= grower.mostFrameRows && openNode.is16Bit && growTwoClassSubtree(grower, openNode)) return false;
  if (openNode.count === 2 && grower.plan.splitsEveryPair && tryToSplitPair(grower, openNode)) return true;
  if (openNode.count <= grower.mostRowMajorRows) {
    const outcome = growRowMajorNode(grower, openNode);
    if (outcome !== Outcome.Undecided) return outcome === Outcome.Split;
  }
  return growNode(grower, openNode, mayCopy);
}

function growDepthFirst(grower: Grower, sharedRows: i32): void {
  for (let top = 0; top >= 0 && !isCancelled(grower); ) {
    if (max(grower.nodeCount, grower.categoryCount) > grower.partSize) {
      for (grower.pausedCount = top + 1; top >= 0; top--) handOver(grower, grower.openNodes[top]);
      return;
    }
    const openNode = grower.openNodes[top];
    const isShared = openNode.count >= sharedRows;
    if (!splitNode(grower, openNode, !isShared)) {
      top--;
      continue;
    }
    const firstChild = addChildNodes(grower, openNode);
    const smallerSide = i32(openNode.leftCount * 2 > openNode.count);
    if (min(openNode.leftCount, openNode.count - openNode.leftCount) === 1 && !grower.plan.isMonotonic) {
      makeLeafOfOneRow(
        grower,
        openNode,
        firstChild + smallerSide,
        openNode.start + (openNode.leftCount & -smallerSide),
      );
      if (openNode.count === 2) {
        makeLeafOfOneRow(grower, openNode, firstChild + 1, openNode.start + 1);
        top--;
      } else descend(grower, openNode, firstChild, smallerSide ^ 1);
      continue;
    }
    const smaller = grower.openNodes[top + 1];
    copyRecord<OpenNode>(smaller, openNode);
    descend(grower, smaller, firstChild, smallerSide);
    descend(grower, openNode, firstChild, smallerSide ^ 1);
    if (isShared && smaller.count * SMALLEST_SHARE >= smaller.count + openNode.count) {
      handOver(grower, openNode);
      handOver(grower, smaller);
      top--;
    } else top++;
  }
}

function comesBefore(grower: Grower, left: i32, right: i32): bool {
  const leftGain = grower.openNodes[left].gain;
  return leftGain > grower.openNodes[right].gain || (leftGain === grower.openNodes[right].gain && left < right);
}

function pushToHeap(grower: Grower, size: i32, openNode: i32): void {
  const heap = grower.heap;
  let place = size;
  for (; place > 0 && comesBefore(grower, openNode, heap[(place - 1) >> 1]); place = (place - 1) >> 1) {
    heap[place] = heap[(place - 1) >> 1];
  }
  heap[place] = openNode;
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

/** An open node has the same index as its node. A split that is never taken up becomes a leaf. */
function growBestFirst(grower: Grower): void {
  let size = 0;
  if (growNode(grower, grower.openNodes[0], false)) pushToHeap(grower, size++, 0);
  for (let leaves = 1; size > 0 && !isCancelled(grower); leaves++) {
    const openNode = grower.openNodes[popFromHeap(grower, --size)];
    if (leaves >= grower.plan.maximumLeaves) {
      undealRows(grower, openNode);
      const displaced = padRows(grower, openNode);
      summarizeNode(grower, openNode);
      grower.rows.setVector(openNode.start + openNode.count, displaced);
      makeLeaf(grower, openNode);
      continue;
    }
    const firstChild = addChildNodes(grower, openNode);
    for (let side = 0; side < 2; side++) {
      const child = grower.openNodes[firstChild + side];
      copyRecord<OpenNode>(child, openNode);
      descend(grower, child, firstChild, side);
      // Other branches have reshuffled the constants since this one was searched.
      child.constantCount = 0;
      if (growNode(grower, child, false)) pushToHeap(grower, size++, firstChild + side);
    }
  }
}

/** Gives every class in the draw the same total weight. */
function balanceClasses(grower: Grower, root: OpenNode): void {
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

/** Draws the tree's features and rows, and makes them the first open node. */
export function plantRoot(grower: Grower, seed: u64): void {
  const plan = grower.plan;
  const root = grower.openNodes[0];
  drawTreeFeatures(grower, seed);
  // The weight of drawn groups is known only once the root has been summarised.
  const isLight =
    plan.leaders.address === 0 && (plan.drawCount > 0 ? plan.drawCount : plan.rowCount) <= MOST_16_BIT_WEIGHT;
  root.is16Bit = i32(plan.allows16Bit && isLight);
  root.count = listRootRows(plan, seed, grower.rows, grower.blocks[0], root.is16Bit === 0);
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
 * Grows the first open node, and returns false if cancelled. With `sharedRows` above zero, the children of a node that
 * has that many rows are left for other jobs.
 */
export function growTree(grower: Grower, sharedRows: i32): bool {
  grower.openNodes[0].node = 0;
  grower.nodeCount = 1;
  grower.categoryCount = 0;
  grower.leafWeightCount = 0;
  grower.handedOverCount = 0;
  grower.pausedCount = 0;
  if (grower.plan.maximumLeaves > 0) growBestFirst(grower);
  else growDepthFirst(grower, sharedRows > 0 ? max(sharedRows, INDEPENDENT_ROWS) : i32.MAX_VALUE);
  return !isCancelled(grower);
}
