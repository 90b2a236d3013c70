// Grows a small subtree of a forest under Gini, once its rows have at most two classes. Most splits are here, and what
// they cost is branches and calls, so the subtree keeps no statistics but the sum of its rows' words.

import { Column } from '../../columns/column';
import { BumpAllocator } from '../../core/allocator';
import { storeChosen } from '../../core/compress';
import { randomAt } from '../../core/random';
import { Records } from '../../core/span';
import { startDraws } from '../feature-draw';
import { Grower, LEAF, Node, OpenNode } from '../grower';
import { allowsShortcuts } from '../shortcuts';
import { applyFrameSplit } from './apply';
import { Frame, frameBytes, LIST_BYTES, MOST_ROWS } from './frame';
import { searchFrame, TRIAL_BYTES } from './search';

/** Each frame copies the list of features, which past this many costs more than the frames save. */
const MOST_FEATURES = 1024;

/** Growing the smaller child first keeps the stack within the logarithm of the rows. */
const STACK_LENGTH = 8;

export function layOutFrames(grower: Grower, buffers: BumpAllocator): void {
  const plan = grower.plan;
  const featureCount = plan.featuresPerTree;
  const isForest = !plan.cutsAtRandom && !plan.tiesToEarliestColumn && featureCount <= MOST_FEATURES;
  if (!allowsShortcuts(plan) || !plan.allows16Bit || !isForest) return;
  grower.mostFrameRows = MOST_ROWS;
  grower.frames = buffers.bytes((frameBytes(featureCount) * STACK_LENGTH) as f64);
  grower.trials = buffers.bytes((featureCount * TRIAL_BYTES) as f64);
}

function isPure(total: u32): i32 {
  return i32((total & 0xffff) === 0) | i32(total >> 16 === 0);
}

/** `labels` has the first class in its low half and the second in its high, as `total` has their weights. */
function writeLeaf(grower: Grower, node: Node, count: i32, total: u32, labels: u32): void {
  const start = grower.leafWeightCount;
  const hasFirst = i32((total & 0xffff) !== 0);
  const length = hasFirst + i32(total >> 16 !== 0);
  node.feature = LEAF;
  node.link = count;
  node.runStart = start;
  node.runLength = length;
  grower.leafClasses[start] = labels & 0xffff;
  grower.leafWeights[start] = (total & 0xffff) as i32;
  grower.leafClasses[start + hasFirst] = labels >> 16;
  grower.leafWeights[start + hasFirst] = (total >> 16) as i32;
  grower.leafWeightCount = start + length;
}

/** Copies the rows that have a bit in `chosen`. The target may be the source. */
function keepRows(source: Frame, target: Frame, chosen: u32, shuffles: usize): void {
  let from = source.rows.address;
  let to = target.rows.address;
  let rest = chosen;
  do {
    storeChosen(to + LIST_BYTES, v128.load(from, LIST_BYTES), rest & 15, shuffles);
    to = storeChosen(to, v128.load(from), rest & 15, shuffles);
    from += 16;
    rest >>= 4;
  } while (rest !== 0);
  target.pad(popcnt(chosen));
}

/** Makes `child` one side of a frame that has been split. It may be that frame. */
function descend(grower: Grower, frame: Frame, child: Frame, side: i32, rows: u32, total: u32): void {
  keepRows(frame, child, rows, grower.search.statistics.shuffles);
  child.node = grower.nodes[frame.node.link + side];
  child.total = total;
  child.seed = randomAt(~frame.seed, side);
  child.depth = frame.depth + 1;
}

/** Returns by how many frames the stack grows, from -1 to 1. */
function growFrame(grower: Grower, columns: Records<Column>, frame: Frame, next: Frame, labels: u32): i32 {
  const plan = grower.plan;
  const count = frame.count;
  const node = frame.node;
  if (frame.depth >= plan.maximumDepth || count < plan.minimumSplitRows || !searchFrame(grower, columns, frame)) {
    writeLeaf(grower, node, count, frame.total, labels);
    return -1;
  }
  const right = applyFrameSplit(grower, frame, columns[node.feature].categoryCount > 0);
  const leftTotal = frame.total - frame.rightTotal;
  node.link = grower.nodeCount;
  grower.nodeCount += 2;
  // A pure side comes first, and otherwise the smaller.
  const side = i32((isPure(frame.rightTotal) - isPure(leftTotal)) * MOST_ROWS * 2 > (popcnt(right) as i32) * 2 - count);
  const firstRows = select<u32>(right, right ^ frame.allRows, side);
  const secondRows = firstRows ^ frame.allRows;
  const firstTotal = select<u32>(frame.rightTotal, leftTotal, side);
  const secondTotal = frame.total - firstTotal;
  if (isPure(firstTotal)) {
    writeLeaf(grower, grower.nodes[node.link + side], popcnt(firstRows), firstTotal, labels);
    if (isPure(secondTotal)) {
      writeLeaf(grower, grower.nodes[node.link + (side ^ 1)], popcnt(secondRows), secondTotal, labels);
      return -1;
    }
  } else {
    inline.always(descend(grower, frame, next, side, firstRows, firstTotal));
    next.setFeatures(frame.features, frame.featureCount);
  }
  inline.always(descend(grower, frame, frame, side ^ 1, secondRows, secondTotal));
  return isPure(firstTotal) ^ 1;
}

/** Returns false, having grown nothing, if the node has more than two classes. */
export function growTwoClassSubtree(grower: Grower, openNode: OpenNode): bool {
  const frame = changetype<Frame>(grower.frames);
  const block = grower.blocks[openNode.block];
  const count = openNode.count;
  const rows = grower.rows.from(openNode.start);
  const labelledCounts = block.labelledCounts;
  // The rows are in order of class.
  const firstLabel = labelledCounts[rows[0]] >> 16;
  const lastLabel = labelledCounts[rows[count - 1]] >> 16;
  let total: u32 = 0;
  for (let index = 0; index < count; index++) {
    const labelled = labelledCounts[rows[index]];
    const label = labelled >> 16;
    if (i32(label !== firstLabel) & i32(label !== lastLabel)) return false;
    const word = (labelled & 0xffff) << (i32(label !== firstLabel) << 4);
    frame.rows[index] = rows[index];
    frame.words[index] = word;
    total += word;
  }
  const labels = firstLabel | (lastLabel << 16);
  const node = grower.nodes[openNode.node];
  if (firstLabel === lastLabel) {
    writeLeaf(grower, node, count, total, labels);
    return true;
  }
  startDraws(grower, openNode.constantCount);
  frame.pad(count);
  frame.node = node;
  frame.total = total;
  frame.seed = openNode.seed;
  frame.depth = openNode.depth;
  frame.setFeatures(
    grower.drawOrder.from(openNode.constantCount),
    grower.plan.featuresPerTree - openNode.constantCount,
  );
  const stride = frameBytes(grower.plan.featuresPerTree);
  for (let top = grower.frames; top >= grower.frames; ) {
    top += stride * growFrame(grower, block.columns, changetype<Frame>(top), changetype<Frame>(top + stride), labels);
  }
  return true;
}
