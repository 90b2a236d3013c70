// Walks many (row, tree) pairs to their leaves together. Each pass takes every walker a few steps and drops those that
// have arrived. Walkers do not depend on each other and nothing branches, so their cache misses overlap.

import { Records } from '../core/span';
import { PackedNode, step, stepOnNumbers } from './route';

@unmanaged
export class Walker {
  node: PackedNode;
  row: usize;
  /** Where to write the leaf. */
  arrival: usize;
}

function walk(walkers: Records<Walker>, count: i32, onNumbers: bool): void {
  const start = changetype<usize>(walkers);
  let end = changetype<usize>(walkers[count]);
  while (end > start) {
    let kept = start;
    let address = start;
    do {
      const walker = changetype<Walker>(address);
      const row = walker.row;
      const arrival = walker.arrival;
      let node = walker.node;
      node = onNumbers ? inline.always(stepOnNumbers(node, row)) : inline.always(step(node, row));
      const isWalking = u32(node.cellAndFlags !== 0);
      node = onNumbers ? inline.always(stepOnNumbers(node, row)) : inline.always(step(node, row));
      store<usize>(arrival, changetype<usize>(node));
      changetype<Walker>(kept).node = node;
      changetype<Walker>(kept).row = row;
      changetype<Walker>(kept).arrival = arrival;
      kept += isWalking * offsetof<Walker>();
      address += offsetof<Walker>();
    } while (address < end);
    end = kept;
  }
}

export function walkToLeaves(walkers: Records<Walker>, count: i32, onNumbers: bool): void {
  if (onNumbers) inline.always(walk(walkers, count, true));
  else inline.always(walk(walkers, count, false));
}
