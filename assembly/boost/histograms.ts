// Builds one group's share of a node's histogram from its rows, and of its sibling's by subtraction.
//
// In place of buckets, a kept histogram has running totals, four bins at a time: their gradients, their Hessians
// and their rows. That is the form that a scan reads.

import { MISSING_BIN } from '../columns/find-bins';
import { isOn, Off, On } from '../core/flag';
import { firstLanes, secondLanes } from '../core/lanes';
import { clearVectors, Records, Span } from '../core/span';
import { BUCKET_BYTES, fillGroup } from './buckets';
import { unbundle } from './bundles';
import { BinnedFeature, Dataset, FOUR_BINS_BYTES } from './dataset';
import { Drawn, GrowingTree, NO_NODE, NO_SPLIT, Proposal, Screen, Split, ThreadContext } from './growing-tree';
import { proposeRandomCuts } from './random-cuts';
import { beats, proposeBinCut, totalsAt, tryCuts } from './scan';
import { mayCutWithoutMissing, screenFour, shareScores, updateScreen } from './screen';
import { proposeBinSubset } from './subset';

/** Two values and the bin of missing ones. */
const ONE_CUT_BINS = 3;
/** Searching a feature costs as much as this many additions, however few its bins. */
const FEATURE_WORK: f64 = 64;

/**
 * Turns buckets into running totals, and clears them. With `Derives`, it subtracts them from the parent's too. With
 * `Screens`, it returns the `Drawn` bit of each node whose screen passes a cut with the missing values on the left.
 */
function addUp<Derives, Screens>(
  buckets: usize,
  binCount: i32,
  totals: usize,
  parentTotals: usize,
  screens: Records<Screen>,
): i32 {
  const zero = i32x4.splat(0);
  const filledScreen = screens[0];
  const derivedScreen = screens[1];
  let fourth = zero;
  let filledPasses = zero;
  let derivedPasses = zero;
  for (const end = buckets + (binCount << 4); buckets < end; buckets += 64) {
    const first = i32x4.add(fourth, v128.load(buckets));
    const second = i32x4.add(first, v128.load(buckets, 16));
    const third = i32x4.add(second, v128.load(buckets, 32));
    fourth = i32x4.add(third, v128.load(buckets, 48));
    v128.store(buckets, zero);
    v128.store(buckets, zero, 16);
    v128.store(buckets, zero, 32);
    v128.store(buckets, zero, 48);
    const front = v128.shuffle<u32>(first, second, 0, 4, 1, 5);
    const back = v128.shuffle<u32>(third, fourth, 0, 4, 1, 5);
    const gradients = firstLanes(front, back);
    const hessians = secondLanes(front, back);
    const rows = firstLanes(v128.shuffle<u32>(first, second, 2, 6, 3, 7), v128.shuffle<u32>(third, fourth, 2, 6, 3, 7));
    v128.store(totals, gradients);
    v128.store(totals, hessians, 16);
    v128.store(totals, rows, 32);
    totals += FOUR_BINS_BYTES;
    if (isOn<Screens>())
      filledPasses = v128.or(filledPasses, inline.always(screenFour(filledScreen, gradients, hessians, rows)));
    if (!isOn<Derives>()) continue;
    const otherGradients = i32x4.sub(v128.load(parentTotals), gradients);
    const otherHessians = i32x4.sub(v128.load(parentTotals, 16), hessians);
    const otherRows = i32x4.sub(v128.load(parentTotals, 32), rows);
    v128.store(parentTotals, otherGradients);
    v128.store(parentTotals, otherHessians, 16);
    v128.store(parentTotals, otherRows, 32);
    parentTotals += FOUR_BINS_BYTES;
    if (!isOn<Screens>()) continue;
    derivedPasses = v128.or(
      derivedPasses,
      inline.always(screenFour(derivedScreen, otherGradients, otherHessians, otherRows)),
    );
  }
  return i32(v128.any_true(filledPasses)) * Drawn.ForFilled + i32(v128.any_true(derivedPasses)) * Drawn.ForDerived;
}

export function keepTotals<Derives>(buckets: usize, binCount: i32, totals: usize, parentTotals: usize): void {
  addUp<Derives, Off>(buckets, binCount, totals, parentTotals, changetype<Records<Screen>>(0));
}

function hasAllCuts(tree: GrowingTree, feature: BinnedFeature): bool {
  return !feature.isCategorical && (tree.booster.randomCuts === 0 || feature.binCount <= ONE_CUT_BINS);
}

export function proposeFromTotals(
  thread: ThreadContext,
  tree: GrowingTree,
  nodeIndex: i32,
  index: i32,
  best: Split,
): void {
  const feature = tree.dataset.features[index];
  const node = tree.nodes[nodeIndex];
  if (feature.isCategorical) proposeBinSubset(thread, tree, node, index, best);
  else if (hasAllCuts(tree, feature)) proposeBinCut(thread, tree, node, index, best);
  else proposeRandomCuts(thread, tree, nodeIndex, index, best);
}

/** Scores only the cuts that the node's screen leaves in question. `passed` is what `addUp` found. */
function proposeScreened(
  thread: ThreadContext,
  tree: GrowingTree,
  child: i32,
  index: i32,
  passed: i32,
  best: Split,
): void {
  const node = tree.nodes[child === 0 ? tree.filled : tree.derived];
  const feature = tree.dataset.features[index];
  const screen = thread.screens[child];
  const totals = node.histogram + feature.offset;
  if (load<i32>(totals, 32) > 0 && (screen.passesAll || mayCutWithoutMissing(screen, totals, feature.binCount)))
    tryCuts(thread, tree, node, index, totalsAt(totals, MISSING_BIN), best);
  if (passed | screen.passesAll) tryCuts(thread, tree, node, index, i32x4.splat(0), best);
}

export function proposeFeature(thread: ThreadContext, tree: GrowingTree, index: i32, buckets: usize, group: i32): void {
  const feature = tree.dataset.features[index];
  const binCount = feature.binCount;
  const filled = tree.nodes[tree.filled];
  const derived = tree.nodes[tree.derived];
  const totals = filled.histogram + feature.offset;
  const drawn = tree.drawn[index] as i32;
  const proposals = tree.proposals;
  if (drawn === Drawn.ForTree || tree.booster.isConstrained || !inline.always(hasAllCuts(tree, feature))) {
    if (tree.derived === NO_NODE) keepTotals<Off>(buckets, binCount, totals, 0);
    else keepTotals<On>(buckets, binCount, totals, derived.histogram + feature.offset);
    if (drawn & Drawn.ForFilled) proposeFromTotals(thread, tree, tree.filled, index, proposals[group * 2]);
    if (drawn & Drawn.ForDerived) proposeFromTotals(thread, tree, tree.derived, index, proposals[group * 2 + 1]);
    return;
  }
  let passed: i32;
  inline.always(updateScreen(thread, tree, 0, filled, proposals[group * 2]));
  if (tree.derived === NO_NODE) passed = addUp<Off, On>(buckets, binCount, totals, 0, thread.screens);
  else {
    inline.always(updateScreen(thread, tree, 1, derived, proposals[group * 2 + 1]));
    passed = addUp<On, On>(buckets, binCount, totals, derived.histogram + feature.offset, thread.screens);
  }
  if (drawn & Drawn.ForFilled)
    inline.always(proposeScreened(thread, tree, 0, index, passed & Drawn.ForFilled, proposals[group * 2]));
  if (drawn & Drawn.ForDerived)
    inline.always(proposeScreened(thread, tree, 1, index, passed & Drawn.ForDerived, proposals[group * 2 + 1]));
}

/**
 * Whether a feature of two values, such as a word, has too few rows of one for any split of the parent. Both children's
 * totals are then given no rows, which says the same to their own children.
 */
function isSpent(tree: GrowingTree, feature: BinnedFeature): bool {
  if (feature.binCount !== ONE_CUT_BINS || tree.derived === NO_NODE) return false;
  const rows = changetype<Span<i32>>(tree.nodes[tree.derived].histogram + feature.offset + 32);
  if (rows[MISSING_BIN] > 0 || min(rows[1], rows[2] - rows[1]) >= tree.booster.minimumLeafRows) return false;
  rows.setVector(0, i32x4.splat(0));
  v128.store(tree.nodes[tree.filled].histogram + feature.offset, i32x4.splat(0), 32);
  return true;
}

/** The work of searching a node, counted as `runStep` counts it. */
export function searchWork(dataset: Dataset, rowCount: i32): f64 {
  const scanWork = (dataset.histogramBytes as f64) / 2 + dataset.featureCount * FEATURE_WORK;
  return scanWork + (rowCount as f64) * dataset.bundleCount;
}

/** The best for one child among `count` pairs of proposals. */
export function bestProposal(proposals: Records<Proposal>, count: i32, child: i32): Split {
  let best: Split = proposals[child];
  for (let pair = 1; pair < count; pair++) {
    const proposal = proposals[pair * 2 + child];
    if (proposal.feature !== NO_SPLIT && beats(proposal.score, proposal.feature, best)) best = proposal;
  }
  return best;
}

/** Fills one group's histograms, and leaves its best split of each node in `proposals`. */
export function searchGroup(thread: ThreadContext, tree: GrowingTree, piece: i32): void {
  const groupIndex = tree.firstGroup + piece;
  const group = tree.dataset.groups[groupIndex];
  for (let child = 0; child < 2; child++) {
    tree.proposals[groupIndex * 2 + child].feature = NO_SPLIT;
    tree.proposals[groupIndex * 2 + child].score = 0;
  }
  if (!fillGroup(thread, tree, group)) return;
  const sums = tree.nodes[tree.filled].sums;
  for (let place = 0; place < group.width; place++) {
    const bundle = tree.dataset.bundles[group.firstBundle + place];
    const buckets = thread.buckets + place * BUCKET_BYTES;
    if (bundle.tupleCount === 0 && tree.drawn[bundle.firstFeature] !== 0) {
      proposeFeature(thread, tree, bundle.firstFeature, buckets, groupIndex);
      continue;
    }
    for (let index = bundle.firstFeature; index >= 0; index = tree.dataset.features[index].next) {
      if (tree.drawn[index] === 0 || isSpent(tree, tree.dataset.features[index])) continue;
      unbundle(
        tree.dataset.features[index],
        changetype<Span<v128>>(buckets),
        sums,
        changetype<Span<v128>>(thread.featureBuckets),
      );
      proposeFeature(thread, tree, index, thread.featureBuckets, groupIndex);
    }
    clearVectors(buckets, bundle.codeCount << 4);
  }
  shareScores(tree, groupIndex);
}
