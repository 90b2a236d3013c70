// A forest of shallow trees needs no lists of walkers. A row goes down eight trees at once, in registers,
// for as many steps as the deepest tree has: a walker that has reached its leaf stays there.

import { Off, On } from '../core/flag';
import { Span } from '../core/span';
import { Batch, offsetMaskOf } from './batch';
import { Forest } from './forest';
import { addLeaf, sharesOfTwo } from './leaves';
import { chooseChild } from './route';

const TREES_AT_ONCE = 8;

/** In the order of the trees, as everywhere. */
function addEight(forest: Forest, batch: Batch, sums: Span<f64>): void {
  const leaves = batch.leaves;
  if (forest.classCount === 0) {
    let sum = sums[0];
    for (let tree = 0; tree < TREES_AT_ONCE; tree++) sum += reinterpret<f64>(leaves[tree].test);
    sums[0] = sum;
  } else if (forest.classCount === 2) {
    const pureShares = batch.pureShares;
    let pair = sums.vector(0);
    for (let tree = 0; tree < TREES_AT_ONCE; tree++) {
      const leaf = leaves[tree].test;
      pair = f64x2.add(pair, inline.always(sharesOfTwo(leaf, pureShares)));
    }
    sums.setVector(0, pair);
  } else {
    for (let tree = 0; tree < TREES_AT_ONCE; tree++) {
      const leaf = leaves[tree].test;
      inline.always(addLeaf(leaf, false, 1, sums));
    }
  }
  sums[forest.totalsPerRow - 1] += TREES_AT_ONCE;
}

function voteEight<WithMasks>(forest: Forest, firstTree: i32, batch: Batch, rowCount: i32, totals: Span<f64>): void {
  const rowBytes = forest.rowBytes(batch.secondRun !== 0);
  const mask = offsetMaskOf(forest, batch);
  for (let index = 0; index < rowCount; index++) {
    const row = batch.cells + (index as usize) * rowBytes;
    const trees = forest.trees;
    let first = trees[firstTree].root;
    let second = trees[firstTree + 1].root;
    let third = trees[firstTree + 2].root;
    let fourth = trees[firstTree + 3].root;
    let fifth = trees[firstTree + 4].root;
    let sixth = trees[firstTree + 5].root;
    let seventh = trees[firstTree + 6].root;
    let eighth = trees[firstTree + 7].root;
    for (let steps = forest.shallowDepth; steps > 0; steps--) {
      first = inline.always(chooseChild<WithMasks>(first, row, mask));
      second = inline.always(chooseChild<WithMasks>(second, row, mask));
      third = inline.always(chooseChild<WithMasks>(third, row, mask));
      fourth = inline.always(chooseChild<WithMasks>(fourth, row, mask));
      fifth = inline.always(chooseChild<WithMasks>(fifth, row, mask));
      sixth = inline.always(chooseChild<WithMasks>(sixth, row, mask));
      seventh = inline.always(chooseChild<WithMasks>(seventh, row, mask));
      eighth = inline.always(chooseChild<WithMasks>(eighth, row, mask));
    }
    const leaves = batch.leaves;
    leaves[0] = first;
    leaves[1] = second;
    leaves[2] = third;
    leaves[3] = fourth;
    leaves[4] = fifth;
    leaves[5] = sixth;
    leaves[6] = seventh;
    leaves[7] = eighth;
    const sums = totals.from(index * forest.totalsPerRow);
    inline.always(addEight(forest, batch, sums));
  }
}

/** Returns how many of the first trees have voted: none, unless the forest is shallow. */
export function voteShallow(forest: Forest, batch: Batch, rowCount: i32, totals: Span<f64>): i32 {
  let tree = 0;
  for (; forest.shallowDepth > 0 && tree + TREES_AT_ONCE <= forest.treeCount; tree += TREES_AT_ONCE) {
    if (forest.hasMasks) voteEight<On>(forest, tree, batch, rowCount, totals);
    else voteEight<Off>(forest, tree, batch, rowCount, totals);
  }
  return tree;
}
