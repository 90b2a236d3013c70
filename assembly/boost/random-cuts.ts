// Under `randomCuts`, a numeric feature offers a node only a few cuts, each beside a row drawn at random. As in extra
// trees, the cuts of successive trees then differ, and their sum is a smoother function than the best cuts would give.

import { MISSING_BIN } from '../columns/find-bins';
import { sumOfWords } from '../core/lanes';
import { randomAt, toIndex } from '../core/random';
import { FOUR_BINS_BYTES } from './dataset';
import { GrowingTree, rowsOf, Split, ThreadContext, TreeNode } from './growing-tree';
import { beats, scoreCuts, takeCut, totalsAt } from './scan';

/** So many fours of bins are compared sooner side by side than in a binary search. */
const SCANNED_FOURS = 8;

function rowsUpTo(totals: usize, bin: i32): i32 {
  return load<i32>(totals + (bin >> 2) * FOUR_BINS_BYTES + ((bin & 3) << 2), 32);
}

/** The first bin up to which there are at least `rows` rows. */
function findBinOfRow(totals: usize, binCount: i32, rows: i32): i32 {
  let first = 0;
  let length = (binCount + 3) >> 2;
  for (; length > SCANNED_FOURS; length -= length >> 1) {
    const middle = first + (length >> 1);
    first = select<i32>(middle, first, load<i32>(totals + middle * FOUR_BINS_BYTES - 4) < rows);
  }
  let below = i32x4.splat(0);
  for (let four = totals + first * FOUR_BINS_BYTES; length > 0; length--, four += FOUR_BINS_BYTES) {
    below = i32x4.sub(below, i32x4.lt_s(v128.load(four, 32), i32x4.splat(rows)));
  }
  return first * 4 + sumOfWords(below);
}

function tryCut(
  thread: ThreadContext,
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  bin: i32,
  skipped: v128,
  best: Split,
): void {
  scoreCuts(thread, tree, node, index, bin & ~3, 4, skipped);
  const score = thread.cutScores[bin & 3];
  if (score > 0 && beats(score, index, best)) takeCut(tree, node, index, bin, skipped, score, best);
}

/** Tries the cut above a bin that has some of the node's known rows, with the missing ones on either side. */
function tryBeside(thread: ThreadContext, tree: GrowingTree, node: TreeNode, index: i32, bin: i32, best: Split): void {
  const totals = node.histogram + tree.dataset.features[index].offset;
  const missing = totalsAt(totals, MISSING_BIN);
  // Nothing lies above the highest value, so a row that has it stands for the cut below it.
  const cut = rowsUpTo(totals, bin) === rowsOf(node.sums) ? findBinOfRow(totals, bin, rowsUpTo(totals, bin - 1)) : bin;
  tryCut(thread, tree, node, index, cut, missing, best);
  if (rowsOf(missing) > 0) tryCut(thread, tree, node, index, cut, i32x4.splat(0), best);
}

export function proposeRandomCuts(
  thread: ThreadContext,
  tree: GrowingTree,
  nodeIndex: i32,
  index: i32,
  best: Split,
): void {
  const node = tree.nodes[nodeIndex];
  const binCount = tree.dataset.features[index].binCount;
  const totals = node.histogram + tree.dataset.features[index].offset;
  const missing = totalsAt(totals, MISSING_BIN);
  const missingRows = rowsOf(missing);
  const knownRows = rowsOf(node.sums) - missingRows;
  if (knownRows === 0) return;
  // Being missing is often the signal, and a draw would seldom hit the one cut that tests it.
  if (missingRows > 0)
    tryCut(thread, tree, node, index, findBinOfRow(totals, binCount, rowsOf(node.sums)), missing, best);

  const place = (((nodeIndex + 1) as u64) << 48) + ((index as u64) << 24);
  for (let draw = 0; draw < tree.booster.randomCuts; draw++) {
    const bin = findBinOfRow(totals, binCount, missingRows + 1 + toIndex(randomAt(tree.seed, place + draw), knownRows));
    const rowsBelow = rowsUpTo(totals, bin - 1);
    const binRows = rowsUpTo(totals, bin) - rowsBelow;
    if (binRows === knownRows) return;
    tryBeside(thread, tree, node, index, bin, best);
    // Where most rows share a value, such as 0, most draws give the same cut. The other rows then get a draw too.
    if (binRows * 2 <= knownRows) continue;
    const row = missingRows + 1 + toIndex(randomAt(~tree.seed, place + draw), knownRows - binRows);
    tryBeside(
      thread,
      tree,
      node,
      index,
      findBinOfRow(totals, binCount, select<i32>(row + binRows, row, row > rowsBelow)),
      best,
    );
  }
}
