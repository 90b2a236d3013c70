// The best cut of one numeric feature of a boosted node, four cuts at a time in float32.

import { MISSING_BIN } from '../columns/find-bins';
import { isOn, Off, On } from '../core/flag';
import { highestWord } from '../core/lanes';
import { Span } from '../core/span';
import { FOUR_BINS_BYTES } from './dataset';
import { GrowingTree, rowsOf, Split, ThreadContext, TreeNode } from './growing-tree';
import { clampFour } from './objectives/vectors';

/** The sums of a feature's bins up to and including `bin`. */
export function totalsAt(totals: usize, bin: i32): v128 {
  const address = totals + (bin >> 2) * FOUR_BINS_BYTES + ((bin & 3) << 2);
  return i32x4(load<i32>(address), load<i32>(address, 16), load<i32>(address, 32), 0);
}

/** A tie goes to the earliest column, however the columns are grouped. */
export function beats(score: f32, feature: i32, best: Split): bool {
  return score > best.score || (score === best.score && feature < best.feature);
}

function shrinkFour(gradients: v128, l1: v128): v128 {
  return f32x4.sub(gradients, clampFour(gradients, f32x4.neg(l1), l1));
}

/** Twice the fall in loss that four steps bring, before any L1 penalty. */
function scoreSteps(steps: v128, gradients: v128, hessians: v128): v128 {
  return f32x4.mul(steps, f32x4.sub(f32x4.add(gradients, gradients), f32x4.mul(hessians, steps)));
}

/**
 * Scores every cut and returns the best score. `skipped` is the sums of the missing values if they go right, and
 * otherwise zeros. A cut that is not allowed scores 0.
 */
function scoreEachCut<Constrained>(
  tree: GrowingTree,
  node: TreeNode,
  totals: usize,
  binCount: i32,
  skipped: v128,
  direction: i32,
  scores: Span<f32>,
): f32 {
  const skippedGradient = v128.shuffle<u32>(skipped, skipped, 0, 0, 0, 0);
  const skippedHessian = v128.shuffle<u32>(skipped, skipped, 1, 1, 1, 1);
  const skippedRows = v128.shuffle<u32>(skipped, skipped, 2, 2, 2, 2);
  const gradient = i32x4.splat(i32x4.extract_lane(node.sums, 0));
  const hessian = i32x4.splat(i32x4.extract_lane(node.sums, 1));
  const rows = i32x4.splat(rowsOf(node.sums));
  const tooFewRows = i32x4.splat(tree.booster.minimumLeafRows - 1);
  const tooLight = i32x4.splat(tree.leastQuantizedHessian - 1);
  const isPenalized = tree.l1 > 0;
  const l1 = f32x4.splat(tree.l1 as f32);
  const l2 = f32x4.splat(tree.quantizedL2 as f32);
  const least = f32x4.splat(-node.highest as f32);
  const most = f32x4.splat(-node.lowest as f32);
  const sign = f32x4.splat(direction as f32);
  let best = i32x4.splat(0);
  let score = scores.address;
  const end = scores.addressOf(binCount);
  do {
    const wholeGradient = i32x4.sub(v128.load(totals), skippedGradient);
    const wholeHessian = i32x4.sub(v128.load(totals, 16), skippedHessian);
    const otherHessian = i32x4.sub(hessian, wholeHessian);
    const leftRows = i32x4.sub(v128.load(totals, 32), skippedRows);
    let isAllowed = v128.and(
      i32x4.gt_s(i32x4.min_s(leftRows, i32x4.sub(rows, leftRows)), tooFewRows),
      i32x4.gt_s(i32x4.min_s(wholeHessian, otherHessian), tooLight),
    );
    const left = f32x4.convert_i32x4_s(wholeGradient);
    const right = f32x4.convert_i32x4_s(i32x4.sub(gradient, wholeGradient));
    const leftHessian = f32x4.add(f32x4.convert_i32x4_s(wholeHessian), l2);
    const rightHessian = f32x4.add(f32x4.convert_i32x4_s(otherHessian), l2);
    let four: v128;
    if (isOn<Constrained>()) {
      let leftPull = left;
      let rightPull = right;
      if (isPenalized) {
        leftPull = inline.always(shrinkFour(left, l1));
        rightPull = inline.always(shrinkFour(right, l1));
      }
      // These are minus the steps.
      const leftStep = clampFour(f32x4.div(leftPull, leftHessian), least, most);
      const rightStep = clampFour(f32x4.div(rightPull, rightHessian), least, most);
      const isInOrder = f32x4.ge(f32x4.mul(f32x4.sub(leftStep, rightStep), sign), f32x4.splat(0));
      const partsOnlyMissing = i32x4.eq(i32x4.sub(rows, leftRows), skippedRows);
      isAllowed = v128.and(isAllowed, v128.or(isInOrder, partsOnlyMissing));
      const leftScore = inline.always(scoreSteps(leftStep, left, leftHessian));
      four = f32x4.add(leftScore, inline.always(scoreSteps(rightStep, right, rightHessian)));
      if (isPenalized) {
        four = f32x4.sub(four, f32x4.mul(f32x4.add(f32x4.abs(leftStep), f32x4.abs(rightStep)), f32x4.add(l1, l1)));
      }
      // The score is measured from the node's own, which a bound can make negative.
      four = f32x4.pmax(f32x4.splat(0), f32x4.sub(four, f32x4.splat(node.scoreFloor)));
    } else {
      const crossed = f32x4.add(
        f32x4.mul(f32x4.mul(left, left), rightHessian),
        f32x4.mul(f32x4.mul(right, right), leftHessian),
      );
      four = f32x4.div(crossed, f32x4.mul(leftHessian, rightHessian));
    }
    four = v128.and(four, isAllowed);
    v128.store(score, four);
    // Floats that are not negative compare as their bits do.
    best = i32x4.max_s(best, four);
    score += 16;
    totals += FOUR_BINS_BYTES;
  } while (score < end);
  return reinterpret<f32>(highestWord(best));
}

/** Scores `binCount` cuts of a feature from the bin `first`, a multiple of four, into the thread's `cutScores`. */
export function scoreCuts(
  thread: ThreadContext,
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  first: i32,
  binCount: i32,
  skipped: v128,
): f32 {
  const totals = node.histogram + tree.dataset.features[index].offset + (first >> 2) * FOUR_BINS_BYTES;
  const scores = thread.cutScores;
  return tree.booster.isConstrained
    ? scoreEachCut<On>(tree, node, totals, binCount, skipped, tree.booster.directions[index], scores)
    : scoreEachCut<Off>(tree, node, totals, binCount, skipped, 0, scores);
}

/** Makes the cut after the bin `first` the best split. No earlier bin may give the same two sides. */
export function takeCut(
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  first: i32,
  skipped: v128,
  score: f32,
  best: Split,
): void {
  // A split of missing against known values has the known ones on the left, and the other pass finds that.
  if (first === MISSING_BIN) return;
  const feature = tree.dataset.features[index];
  const totals = node.histogram + feature.offset;
  const left = totalsAt(totals, first);
  let last = first;
  while (last + 1 < feature.binCount && rowsOf(totalsAt(totals, last + 1)) === rowsOf(left)) last++;
  best.score = score;
  best.feature = index;
  best.left = i32x4.sub(left, skipped);
  // The cut goes in the middle of any empty bins.
  best.cut = last + 1 === feature.binCount ? last : (first + last) >> 1;
  const anyMissing = rowsOf(totalsAt(totals, MISSING_BIN)) > 0;
  best.missingChild = anyMissing ? i32(rowsOf(skipped) > 0) : i32(rowsOf(left) * 2 <= rowsOf(node.sums));
}

export function tryCuts(
  thread: ThreadContext,
  tree: GrowingTree,
  node: TreeNode,
  index: i32,
  skipped: v128,
  best: Split,
): void {
  const binCount = tree.dataset.features[index].binCount;
  const score = inline.always(scoreCuts(thread, tree, node, index, 0, binCount, skipped));
  if (!beats(score, index, best)) return;
  const scores = thread.cutScores;
  let four = 0;
  while (!v128.any_true(f32x4.eq(scores.vector(four), f32x4.splat(score)))) four += 4;
  const first = four + ctz(i32x4.bitmask(f32x4.eq(scores.vector(four), f32x4.splat(score))));
  takeCut(tree, node, index, first, skipped, score, best);
}

export function proposeBinCut(thread: ThreadContext, tree: GrowingTree, node: TreeNode, index: i32, best: Split): void {
  const missing = totalsAt(node.histogram + tree.dataset.features[index].offset, MISSING_BIN);
  tryCuts(thread, tree, node, index, missing, best);
  if (rowsOf(missing) > 0) tryCuts(thread, tree, node, index, i32x4.splat(0), best);
}
