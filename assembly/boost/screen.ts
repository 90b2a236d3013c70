// Rules out a feature in far fewer steps than scoring its splits would take. Most features lose.
//
// Let the sides' Hessians, each with the L2 penalty, be a and b, and their sum s. With the node's gradient G and the left
// side's L, a cut scores G² / s + (L - aG / s)² s / ab. So it can be compared with a given score without a division.

import { MISSING_BIN } from '../columns/find-bins';
import { firstFloat, secondFloat, shiftLanesUp, sumOfWords } from '../core/lanes';
import { BinnedFeature, FOUR_BINS_BYTES } from './dataset';
import { GrowingTree, pairOf, rowsOf, Screen, Split, ThreadContext, TreeNode } from './growing-tree';
import { sumLanes } from './objectives/vectors';
import { totalsAt } from './scan';

/** Added to a category's Hessian, which may have been rounded to 0. A side has at least 0.25, far more than 256 of these. */
const TINY_HESSIAN: f64 = 1e-9;

/** The margins cover the rounding of float32, both here and in `scoreEachCut`. */
function aimScreen(screen: Screen, tree: GrowingTree, node: TreeNode, score: f32): void {
  const gradient = firstFloat(pairOf(node.sums));
  const curvature = secondFloat(pairOf(node.sums)) + tree.quantizedL2 * 2;
  const step = gradient / curvature;
  const gain = (score as f64) * (1 - 4e-6) - gradient * step;
  const fewestRows = tree.booster.minimumLeafRows;
  screen.score = score;
  screen.search = tree.search;
  screen.passesAll = i32(!(gain > 0));
  screen.steps = f32x4.splat(step as f32);
  screen.whole = f32x4.splat((curvature * (1 - 1e-6 - (2e-10 * gradient * step) / gain)) as f32);
  screen.needed = f32x4.splat(((gain * (1 - 2e-3)) / curvature) as f32);
  screen.l2 = f32x4.splat(tree.quantizedL2 as f32);
  screen.rowShift = i32x4.splat(i32.MIN_VALUE - fewestRows);
  screen.mostShiftedRows = i32x4.splat(i32.MIN_VALUE + max(0, rowsOf(node.sums) - fewestRows * 2));
}

/** The best score that the node is known to reach, given the best split of the group under way. */
export function scoreToReach(node: TreeNode, best: Split): f32 {
  return select<f32>(best.score, node.scoreReached, best.score > node.scoreReached);
}

/** Tells the other groups what one has reached. This waits until the group is done, since every thread reads the nodes. */
export function shareScores(tree: GrowingTree, group: i32): void {
  for (let child = 0; child < 2; child++) {
    const node = tree.nodes[child === 0 ? tree.filled : tree.derived];
    const score = tree.proposals[group * 2 + child].score;
    if (score > 0 && score > node.scoreReached) node.scoreReached = score;
  }
}

/** Aims the thread's screen for the filled node, or for the derived one. */
export function updateScreen(thread: ThreadContext, tree: GrowingTree, child: i32, node: TreeNode, best: Split): void {
  const screen = thread.screens[child];
  const score = scoreToReach(node, best);
  if (score > screen.score || screen.search !== tree.search) aimScreen(screen, tree, node, score);
}

/** A mask of those of four cuts that may reach the score, given the sums of their left sides. */
export function screenFour(screen: Screen, gradients: v128, hessians: v128, rows: v128): v128 {
  const curvatures = f32x4.add(f32x4.convert_i32x4_s(hessians), screen.l2);
  const excess = f32x4.sub(f32x4.convert_i32x4_s(gradients), f32x4.mul(curvatures, screen.steps));
  const bar = f32x4.mul(f32x4.mul(curvatures, screen.needed), f32x4.sub(screen.whole, curvatures));
  const isBarred = i32x4.gt_s(i32x4.add(rows, screen.rowShift), screen.mostShiftedRows);
  return v128.andnot(f32x4.gt(f32x4.mul(excess, excess), bar), isBarred);
}

/** False only if no cut reaches the score with the missing values on the right. */
export function mayCutWithoutMissing(screen: Screen, totals: usize, binCount: i32): bool {
  const missing = totalsAt(totals, MISSING_BIN);
  const missingGradient = v128.shuffle<u32>(missing, missing, 0, 0, 0, 0);
  const missingHessian = v128.shuffle<u32>(missing, missing, 1, 1, 1, 1);
  const missingRows = v128.shuffle<u32>(missing, missing, 2, 2, 2, 2);
  for (; binCount > 0; binCount -= 4, totals += FOUR_BINS_BYTES) {
    const gradients = i32x4.sub(v128.load(totals), missingGradient);
    const hessians = i32x4.sub(v128.load(totals, 16), missingHessian);
    const rows = i32x4.sub(v128.load(totals, 32), missingRows);
    if (i32x4.bitmask(inline.always(screenFour(screen, gradients, hessians, rows))) !== 0) return true;
  }
  return false;
}

/**
 * False only if no subset reaches `score`. None gains more than a side for each category would. Categories of under
 * `fewestRows` stay together with the missing values, and `penalty` is the least that each further category costs.
 */
export function maySubsetReach(
  node: TreeNode,
  feature: BinnedFeature,
  fewestRows: i32,
  penalty: f64,
  score: f32,
): bool {
  const zero = i32x4.splat(0);
  const tiny = f32x4.splat(TINY_HESSIAN as f32);
  const enough = i32x4.splat(fewestRows - 1);
  let tooFew = i32x4.replace_lane(enough, MISSING_BIN as u8, i32.MAX_VALUE);
  let totals = node.histogram + feature.offset;
  let scores = zero;
  let counts = zero;
  let ownGradients = zero;
  let ownHessians = zero;
  for (let bin = 0, gradients = zero, hessians = zero, rows = zero; bin < feature.binCount; bin += 4) {
    const isOwn = i32x4.gt_s(i32x4.sub(v128.load(totals, 32), shiftLanesUp(rows, v128.load(totals, 32))), tooFew);
    const binGradients = v128.and(i32x4.sub(v128.load(totals), shiftLanesUp(gradients, v128.load(totals))), isOwn);
    const binHessians = v128.and(
      i32x4.sub(v128.load(totals, 16), shiftLanesUp(hessians, v128.load(totals, 16))),
      isOwn,
    );
    const pulls = f32x4.convert_i32x4_s(binGradients);
    scores = f32x4.add(scores, f32x4.div(f32x4.mul(pulls, pulls), f32x4.add(f32x4.convert_i32x4_s(binHessians), tiny)));
    counts = i32x4.sub(counts, isOwn);
    ownGradients = i32x4.add(ownGradients, binGradients);
    ownHessians = i32x4.add(ownHessians, binHessians);
    gradients = v128.load(totals);
    hessians = v128.load(totals, 16);
    rows = v128.load(totals, 32);
    tooFew = enough;
    totals += FOUR_BINS_BYTES;
  }
  const gradient = (i32x4.extract_lane(node.sums, 0) - sumOfWords(ownGradients)) as f64;
  const hessian = (i32x4.extract_lane(node.sums, 1) - sumOfWords(ownHessians)) as f64;
  const bound = (sumLanes(scores) + (gradient * gradient) / (hessian + TINY_HESSIAN)) * (1 + 2e-5);
  return bound - penalty * max(0, sumOfWords(counts) - 2) >= score;
}
