// Going local. A node's rows are scattered over the columns, so deep in a tree every cell is a cache miss. Once a node
// has a small share of its block's rows, its cells are copied side by side and the whole subtree reads the copy.

import { copyCells, copyColumn } from '../columns/copy';
import { Records } from '../core/span';
import { Sample } from '../impurity/statistics';
import { Bud, Grower } from './grower';

export const DEEPEST_BLOCK = 6;
const SHRINK_FACTOR = 4;
/** A block this small stays in the second-level cache as it is. */
const CACHED_BYTES: f64 = 1048576;
const FEWEST_ROWS = 32;

export function blockCellBytes(grower: Grower): f64 {
  const plan = grower.plan;
  const cells = ((plan.rowCount as f64) * grower.bytesPerRow) / (SHRINK_FACTOR - 1);
  return cells + ((DEEPEST_BLOCK * 48 * plan.featureCount) as f64);
}

export function isWorthCopying(grower: Grower, bud: Bud): bool {
  const plan = grower.plan;
  const blockRows = grower.blocks[bud.block].rowCount;
  if (bud.count < FEWEST_ROWS || bud.count * SHRINK_FACTOR > blockRows || bud.block === DEEPEST_BLOCK) return false;
  if ((blockRows as f64) * grower.bytesPerRow <= CACHED_BYTES) return false;
  // The copy reads every column once, where the subtree reads only those that it draws.
  const levels = min(32 - clz(bud.count), plan.maximumDepth - bud.depth);
  return plan.featuresPerTree - grower.constantCount <= plan.featuresPerSplit * levels;
}

/** Depth first, the block below this one is free: every node that used it has been finished. */
export function goLocal(grower: Grower, bud: Bud): void {
  const source = grower.blocks[bud.block];
  const block = grower.blocks[bud.block + 1];
  const rows = grower.rows.from(bud.start);
  block.samples = changetype<Records<Sample>>(source.end);
  copyCells<v128>(changetype<usize>(source.samples), rows, bud.count, source.end);
  let cells = changetype<usize>(block.samples[bud.count]);
  for (let place = grower.constantCount; place < grower.plan.featuresPerTree; place++) {
    const feature = grower.drawOrder[place];
    copyColumn(source.columns[feature], rows, bud.count, block.columns[feature], cells);
    cells += ((bud.count + 3) * source.columns[feature].cellBytes + 15) & ~15;
  }
  for (let index = 0; index < bud.count; index++) rows[index] = index;
  rows.setVector(bud.count, i32x4.splat(0));
  block.rowCount = bud.count;
  block.end = cells;
  bud.block += 1;
  grower.search.statistics.samples = block.samples;
}
