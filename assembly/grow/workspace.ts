// Lays a grower and all its buffers out in one block. Sizes are for the worst case, since pages that are never touched
// cost nothing. But addresses are few, so the nodes and the local blocks each keep to about `room` bytes.

import { fillCompressions } from '../core/compress';
import { Span } from '../core/span';
import { newRecord, openAllocators } from '../core/workspace';
import { emittedBytes } from '../tree/output';
import { openDraws } from './feature-draw';
import { Grower, INDEPENDENT_ROWS, Node, OpenNode } from './grower';
import { layOutBlocks } from './local-block';
import { Plan } from './plan';
import { MOST_VECTORS } from './row-major/copy';
import { Tests } from './row-major/tests';
import { clearCategoryMarks, layOutListedScreen, layOutSearch, mostCategoriesOf } from './search-buffers';
import { layOutOrders } from './sorted/orders';
import { mostSortedRows } from './sorted/subtree';
import { layOutFrames } from './two-classes/subtree';

/** Growing the smaller child first keeps the stack within the logarithm of the rows. */
const STACK_LENGTH = 64;
/** How much of `room` goes to a node, with its share of the leaves' weights and the listed categories. */
const BYTES_PER_NODE = 64;

/**
 * A split lists the categories of its smaller side, which a row can be on once per halving, or those of the side
 * without missing values, which a row can be on once per feature. An isolation tree lists the larger side.
 */
function mostListedCategories(plan: Plan, mostSplits: f64, mostCategories: i32): f64 {
  if (plan.isolates) return mostSplits * mostCategories;
  let timesPerRow = 32 - clz(plan.rowCount);
  for (let feature = 0; feature < plan.featureCount; feature++)
    timesPerRow += i32(plan.columns[feature].categoryCount > 0);
  return min(mostSplits * mostCategories, (plan.rowCount as f64) * timesPerRow);
}

function mostLeavesOf(plan: Plan): f64 {
  let most = max(1, plan.rowCount / plan.minimumLeafRows);
  if (plan.maximumLeaves > 0) most = min(most, plan.maximumLeaves);
  return plan.maximumDepth < 30 ? min(most, 1 << plan.maximumDepth) : most;
}

/** Writes only to the first `RECORD_BYTES`, and returns the size of the whole. The grower is at the very start. */
export function layOutWorkspace(plan: Plan, workspace: usize, room: i32): f64 {
  const allocators = openAllocators(workspace);
  const records = allocators[0];
  const buffers = allocators[1];
  const grower = newRecord<Grower>(records);
  const rowCount = plan.rowCount as f64;
  const isBestFirst = plan.maximumLeaves > 0;
  grower.plan = plan;
  grower.partSize = isBestFirst ? i32.MAX_VALUE : room / BYTES_PER_NODE;
  const partSize = grower.partSize as f64;
  const mostCategories = mostCategoriesOf(plan);
  grower.orders = layOutOrders(plan, records, buffers, mostSortedRows(plan, mostCategories));
  layOutFrames(grower, buffers);
  // Growing pauses only between steps, and a step may be a whole subtree.
  const splitsPerStep = max(1, max(grower.orders.mostRows, grower.mostFrameRows)) as f64;
  const mostLeaves = min(mostLeavesOf(plan), ceil(partSize / 2) + splitsPerStep);
  const listedCategories = min(
    mostListedCategories(plan, mostLeaves * 2, mostCategories),
    partSize + splitsPerStep * mostCategories,
  );
  // A bounded leaf may be given a class that none of its rows has.
  const leafWeights = min(plan.isMonotonic ? Infinity : rowCount, mostLeaves * max(1, plan.classCount));
  grower.nodes = buffers.records<Node>(mostLeaves * 2);
  grower.categories = buffers.span<u32>(listedCategories);
  grower.leafClasses = buffers.span<i32>(leafWeights);
  grower.leafWeights = buffers.span<f64>(leafWeights);

  grower.openNodes = buffers.records<OpenNode>(isBestFirst ? mostLeaves * 2 : STACK_LENGTH);
  grower.heap = buffers.span<i32>(isBestFirst ? mostLeaves : 0);
  grower.handedOver = buffers.records<OpenNode>((rowCount * 16) / INDEPENDENT_ROWS + STACK_LENGTH);
  grower.rows = buffers.span<i32>(rowCount);
  grower.drawOrder = buffers.span<i32>(plan.featureCount);
  grower.placeInDraw = buffers.span<i32>(plan.featureCount);
  grower.movedFrom = buffers.span<i32>(plan.featureCount);
  grower.drawnBits = buffers.span<u64>((plan.featureCount >> 6) + 1);
  grower.newConstants = buffers.span<i32>(plan.featureCount);
  grower.tests = buffers.records<Tests>(MOST_VECTORS);
  grower.lanes = buffers.span<i32>(MOST_VECTORS * 4);
  grower.listedScreen = layOutListedScreen(plan, records, buffers);
  layOutBlocks(grower, records, buffers, room);

  // A part is written out between searches, so it takes their buffers from the first that carries nothing over.
  const searchStart = buffers.end;
  grower.search = layOutSearch(plan, records, buffers, mostCategories);
  grower.output = grower.search.statistics.classes.address;
  const outputStart = searchStart + ((grower.output - grower.search.statistics.shuffles) as f64);
  return max(buffers.end, outputStart + emittedBytes(mostLeaves, leafWeights, listedCategories)) - (workspace as f64);
}

/** Readies a workspace that may hold anything, for any number of trees. */
export function openWorkspace(plan: Plan, workspace: usize, room: i32, cancelFlag: usize): Grower {
  layOutWorkspace(plan, workspace, room);
  const grower = changetype<Grower>(workspace);
  grower.cancelFlag = cancelFlag;
  fillCompressions(changetype<Span<u32>>(grower.search.statistics.shuffles));
  clearCategoryMarks(plan, grower.search);
  openDraws(grower);
  return grower;
}
