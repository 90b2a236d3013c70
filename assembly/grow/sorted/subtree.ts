// Grows a whole subtree from its sorted orders, under squared error with whole weights and no limit on leaves.

import { MISSING_CODE } from '../../columns/column';
import { gatherCodes } from '../../columns/gather';
import { firstFloat, larger } from '../../core/lanes';
import { randomAt, toIndex } from '../../core/random';
import { keyOf } from '../../core/sort';
import { Span } from '../../core/span';
import { Criterion } from '../../impurity/criterion';
import { Scan, Statistics, scaleToUnit, setCost } from '../../impurity/statistics';
import { chanceGain } from '../../split/chance';
import { NO_GAIN } from '../../split/histogram';
import { startDraws } from '../feature-draw';
import { Grower, LEAF, Node, OpenNode } from '../grower';
import { padRows, summarizeNode } from '../node';
import { Plan } from '../plan';
import { allowsShortcuts } from '../shortcuts';
import { applySortedCut, bestGainsOf, countMissing } from './cuts';
import { CATEGORY_BITS, dealOrders, rowAt, rowOf, sortRows } from './orders';
import { applySortedSubset, rankCategories, sumRuns } from './subsets';

/** Above this, histograms are as quick. */
const MOST_ROWS = 512;
/** Keeps the orders near the size of the second-level cache. */
const MOST_CELLS = 65536;

export function mostSortedRows(plan: Plan, mostCategories: i32): i32 {
  if (!allowsShortcuts(plan) || plan.cutsAtRandom || plan.criterion !== Criterion.SquaredError) return 0;
  // Every order is dealt at every split, which pays only if every feature is tried.
  if (plan.featuresPerSplit < plan.featuresPerTree || mostCategories >= 1 << CATEGORY_BITS) return 0;
  return min(MOST_ROWS, MOST_CELLS / plan.featuresPerTree);
}

/** Gives each row its deviation, and `statistics` the node's weight, mean and cost. The cost is 0 if the node is pure. */
function summarize(statistics: Statistics, order: Span<u64>, count: i32): void {
  const end = order.addressOf(count);
  // Distances from the first target lose nothing to a large offset.
  const origin = rowOf(order[0]).target;
  let weight: f64 = 0;
  let sum: f64 = 0;
  let furthest = f64x2.splat(0);
  for (let entry = order.address; entry < end; entry += 8) {
    const row = rowAt(entry);
    const distance = row.target - origin;
    weight += row.weight;
    sum += row.weight * distance;
    furthest = f64x2.pmax(furthest, f64x2.abs(f64x2.splat(distance)));
  }
  const offset = sum / weight;
  const scale = scaleToUnit(firstFloat(furthest));
  let cost: f64 = 0;
  for (let entry = order.address; entry < end; entry += 8) {
    const row = rowAt(entry);
    const distance = (row.target - origin - offset) * scale;
    const deviation = row.weight * distance;
    // One store of both, since a load of both cannot be forwarded from two.
    v128.store(changetype<usize>(row), f64x2(row.weight, deviation));
    cost += deviation * distance;
  }
  statistics.weight = weight;
  statistics.center = origin + offset;
  statistics.targetScale = scale;
  statistics.reach = (firstFloat(furthest) + abs(offset)) * scale;
  setCost(statistics, cost);
}

function writeLeaf(grower: Grower, node: Node, count: i32, weight: f64, value: f64, impurity: f64): void {
  node.feature = LEAF;
  node.link = count;
  node.weight = weight;
  node.value = value;
  node.impurity = impurity;
  grower.leafWeightCount++;
}

/** Fills `gains` for the listed orders, and returns the best. `first` is the node's stretch of the first order. */
function scoreOrders(grower: Grower, first: Span<u64>, varying: Span<i32>, length: i32): f64 {
  const orders = grower.orders;
  const statistics = grower.search.statistics;
  const count = statistics.count;
  const weight = statistics.weight;
  const stride = orders.rowCount;
  const gains = orders.gains;
  let numericCount = length;
  while (numericCount > 0 && varying[numericCount - 1] >= orders.numericCount) numericCount--;
  for (let index = 0; index < numericCount; index += 2) {
    const second = first.from(varying[min(index + 1, numericCount - 1)] * stride);
    gains.setVector(index, inline.always(bestGainsOf(first.from(varying[index] * stride), second, count, weight)));
  }
  let best = NO_GAIN;
  for (let index = 0; index < length; index++) {
    const order = first.from(varying[index] * stride);
    if (index >= numericCount) {
      const categoryCount = sumRuns(orders, order, count);
      const discount = chanceGain(statistics, grower.plan.columns[orders.features[varying[index]]], categoryCount);
      const rival = best + discount - 2 * statistics.tolerance;
      gains[index] = rankCategories(orders, statistics, categoryCount, rival) - discount;
    } else if (keyOf(order[0]) === MISSING_CODE) {
      const missingCount = countMissing(order);
      const known = order.from(missingCount);
      gains[index] = larger(gains[index], firstFloat(bestGainsOf(known, known, count - missingCount, weight)));
    }
    best = larger(best, gains[index]);
  }
  return best;
}

/** Gives the place in `varying` of one of the orders that reach `tie`: the earliest column's, or one at random. */
function breakTie(grower: Grower, varying: Span<i32>, length: i32, tie: f64, seed: u64): i32 {
  const orders = grower.orders;
  const tied = orders.tied;
  let count = 0;
  for (let index = 0; index < length; index++) {
    tied[count] = index;
    count += i32(orders.gains[index] >= tie);
  }
  if (!grower.plan.tiesToEarliestColumn) return tied[toIndex(seed, count)];
  let earliest = tied[0];
  for (let index = 1; index < count; index++) {
    if (orders.features[varying[tied[index]]] < orders.features[varying[earliest]]) earliest = tied[index];
  }
  return earliest;
}

/**
 * `source` and `target` point to the node's stretch of the first order, in the two buffers. `inherited` lists the
 * orders that varied in its parent, and `varying` is room for its own list.
 */
function growSortedNode(
  grower: Grower,
  node: Node,
  source: Span<u64>,
  target: Span<u64>,
  count: i32,
  depth: i32,
  seed: u64,
  inherited: Span<i32>,
  length: i32,
  varying: Span<i32>,
): void {
  const plan = grower.plan;
  const orders = grower.orders;
  const statistics = grower.search.statistics;
  const stride = orders.rowCount;
  for (; ; depth++) {
    const anyOrder = source.from(inherited[0] * stride);
    const inheritedCount = length;
    length = 0;
    for (let index = 0; index < inheritedCount; index++) {
      const slot = inherited[index];
      const order = source.from(slot * stride);
      varying[length] = slot;
      length += i32(keyOf(order[0]) !== keyOf(order[count - 1]));
    }
    statistics.count = count;
    const maySplit = length > 0 && depth < plan.maximumDepth && count >= plan.minimumSplitRows;
    let slot: i32;
    let gain: f64 = 0;
    // Any feature that varies parts two rows perfectly.
    if (
      count === 2 &&
      maySplit &&
      !plan.tiesToEarliestColumn &&
      rowOf(anyOrder[0]).target !== rowOf(anyOrder[1]).target
    )
      slot = varying[toIndex(seed, length)];
    else {
      summarize(statistics, anyOrder, count);
      if (!maySplit || statistics.cost === 0) {
        const impurity = statistics.cost / statistics.weight / statistics.targetScale / statistics.targetScale;
        writeLeaf(grower, node, count, statistics.weight, statistics.center, impurity);
        return;
      }
      const tie = scoreOrders(grower, source, varying, length) - statistics.tolerance;
      const winner = breakTie(grower, varying, length, tie, seed);
      slot = varying[winner];
      gain = orders.gains[winner] - statistics.tolerance;
    }
    const order = source.from(slot * stride);
    node.feature = orders.features[slot];
    const leftCount =
      slot < orders.numericCount
        ? applySortedCut(statistics, node, order, gain)
        : applySortedSubset(grower, node, order);
    const firstChild = grower.nodeCount;
    node.link = firstChild;
    grower.nodeCount += 2;
    if (count === 2) {
      for (let place = 0; place < 2; place++) {
        const row = rowOf(order[place]);
        writeLeaf(grower, grower.nodes[firstChild + i32(row.goesRight !== 0)], 1, row.weight, row.target, 0);
      }
      return;
    }
    dealOrders(source, target, count, leftCount, varying, length, stride);
    const side = i32(leftCount * 2 > count);
    const smallerCount = min(leftCount, count - leftCount);
    const smaller = grower.nodes[firstChild + side];
    const start = leftCount & -side;
    if (smallerCount === 1) {
      const row = rowOf(target[slot * stride + start]);
      writeLeaf(grower, smaller, 1, row.weight, row.target, 0);
    } else {
      const smallerSeed = randomAt(~seed, side);
      const smallerSource = target.from(start);
      const smallerTarget = source.from(start);
      growSortedNode(
        grower,
        smaller,
        smallerSource,
        smallerTarget,
        smallerCount,
        depth + 1,
        smallerSeed,
        varying,
        length,
        varying.from(length + 1),
      );
    }
    const spare = source;
    source = target.from(leftCount - start);
    target = spare.from(leftCount - start);
    node = grower.nodes[firstChild + (side ^ 1)];
    count -= smallerCount;
    seed = randomAt(~seed, side ^ 1);
    inherited = varying;
  }
}

/** Adds an order for each feature of one kind that varies in the node, and returns the new number of orders. */
function sortFeatures(grower: Grower, openNode: OpenNode, areCategorical: bool, length: i32): i32 {
  const orders = grower.orders;
  const search = grower.search;
  const codes = search.current.codes;
  const count = openNode.count;
  for (let place = grower.constantCount; place < grower.plan.featuresPerTree; place++) {
    const feature = grower.drawOrder[place];
    const column = grower.blocks[openNode.block].columns[feature];
    if (column.categoryCount > 0 !== areCategorical) continue;
    gatherCodes(column, search.statistics.rows, count, codes);
    if (codes.lowest === codes.highest) continue;
    sortRows(orders, codes, orders.front.from(length * count), search.sortCounters);
    orders.varying[length] = length;
    orders.features[length++] = feature;
  }
  return length;
}

/** Returns false, having grown nothing, if the node is a leaf. */
export function growSortedSubtree(grower: Grower, openNode: OpenNode): bool {
  const orders = grower.orders;
  const statistics = grower.search.statistics;
  const displaced = padRows(grower, openNode);
  let length = 0;
  if (!summarizeNode(grower, openNode) && openNode.depth < grower.plan.maximumDepth) {
    startDraws(grower, openNode.constantCount);
    orders.numericCount = sortFeatures(grower, openNode, false, 0);
    length = sortFeatures(grower, openNode, true, orders.numericCount);
  }
  grower.rows.setVector(openNode.start + openNode.count, displaced);
  if (length === 0) return false;
  orders.rowCount = openNode.count;
  for (let index = 0; index < openNode.count; index++) {
    orders.rows[index].weight = statistics.sampleAt(index).weight;
    orders.rows[index].target = statistics.sampleAt(index).target;
  }
  statistics.scan = Scan.Moments;
  const list = orders.varying;
  growSortedNode(
    grower,
    grower.nodes[openNode.node],
    orders.front,
    orders.back,
    openNode.count,
    openNode.depth,
    openNode.seed,
    list,
    length,
    list,
  );
  return true;
}
