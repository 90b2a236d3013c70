// Takes rows on from the packed nodes where they left a sliced tree, and adds their leaves to their totals.

import { Span } from '../../core/span';
import { Batch, offsetMaskOf, warmUp } from '../batch';
import { Forest } from '../forest';
import { addLeaves } from '../leaves';
import { placeChosenWalkers, WALKERS, walkToLeaves } from '../walk';
import { WALKS_ON } from './forest';

/** Many rows are near their leaves already. */
const FIRST_STEPS = 2;

/** `exits` has a byte for each row. */
export function voteFromExits(
  forest: Forest,
  tree: i32,
  batch: Batch,
  exits: usize,
  rowCount: i32,
  totals: Span<f64>,
): void {
  const table = changetype<Span<usize>>(forest.sliced.trees[tree].values);
  const rowBytes = forest.rowBytes(batch.secondRun !== 0) as i32;
  const totalsPerRow = forest.totalsPerRow;
  const walk = batch.walk;
  const leaves = batch.leaves;
  const rowCells = batch.rowCells;
  const shuffles = forest.shuffles;
  const lanes = i32x4(0, 1, 2, 3);
  const first = i32x4.splat(forest.outputOf(tree));
  for (let index = 0; index < WALKERS; index += 4) {
    batch.rows.setVector(
      index,
      i32x4.add(first, i32x4.mul(i32x4.add(lanes, i32x4.splat(index)), i32x4.splat(totalsPerRow))),
    );
  }
  warmUp(batch, changetype<usize>(forest.trees[tree].root), forest.trees[tree].bytes, rowCount);
  for (let start = 0; start < rowCount; start += WALKERS) {
    const count = min(WALKERS, rowCount - start);
    let cells = i32x4.add(
      i32x4.splat((batch.cells as i32) + start * rowBytes),
      i32x4.mul(lanes, i32x4.splat(rowBytes)),
    );
    let numbers = lanes;
    let end = walk;
    for (let index = 0, exit = exits + start; index < count; index += 4, exit += 4) {
      let nodes = v128.load32_zero(table.addressOf(load<u8>(exit)));
      nodes = v128.load32_lane(table.addressOf(load<u8>(exit, 1)), nodes, 1);
      nodes = v128.load32_lane(table.addressOf(load<u8>(exit, 2)), nodes, 2);
      nodes = v128.load32_lane(table.addressOf(load<u8>(exit, 3)), nodes, 3);
      const choice = i32x4.bitmask(i32x4.shl(nodes, 31)) & ((1 << min(count - index, 4)) - 1);
      nodes = v128.andnot(nodes, i32x4.splat(WALKS_ON as i32));
      leaves.setVector(index, nodes);
      rowCells.setVector(index, cells);
      end = inline.always(placeChosenWalkers(end, nodes, cells, numbers, choice, shuffles));
      cells = i32x4.add(cells, i32x4.splat(rowBytes * 4));
      numbers = i32x4.add(numbers, i32x4.splat(4));
    }
    const walking = ((end - walk) >> 2) as i32;
    warmUp(batch, rowCells[0], count * rowBytes, walking);
    walkToLeaves(walk, walking, rowCells, leaves, forest.hasMasks, offsetMaskOf(forest, batch), shuffles, FIRST_STEPS);
    addLeaves(forest, batch, count, totals.from(start * totalsPerRow));
  }
}
