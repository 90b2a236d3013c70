// The state of one growing boosted tree, and of a thread that works on it.
//
// Gradients and Hessians are quantized: scaled and rounded to whole numbers whose sums fit 32 bits. Sums are then exact
// in any order, and a child's histogram is exactly its parent's less its sibling's. "Sums" are a vector of a quantized
// gradient, a quantized Hessian and a count of rows. A "pair" is a gradient and a Hessian alone.

import { firstFloat, secondFloat } from '../core/lanes';
import { Records, Span } from '../core/span';
import { Member } from '../core/team';
import { Booster } from './booster';
import { Dataset } from './dataset';

export const NO_SPLIT = -1;
export const NO_NODE = -1;

@unmanaged
export class Split {
  /** The sums of the left side. */
  left: v128;
  /** A split on categories has a bit for each bin that goes to the side that missing values do not take. */
  lowListed: v128;
  highListed: v128;
  /** Twice the fall in loss, in the units of the sums while the tree grows. */
  gain: f64;
  /** The midpoint of the two sides' steps, at which a monotonic constraint bounds the nodes below. */
  middle: f64;
  /** A node's splits are compared by this: the gain, plus an amount that is the same for all of them. */
  score: f32;
  feature: i32;
  /** Known bins up to this go left. */
  cut: i32;
  missingChild: i32;

  @inline
  get listed(): Span<i32> {
    return changetype<Span<i32>>(changetype<usize>(this) + 16);
  }

  @inline
  lists(bin: i32): i32 {
    return (this.listed[bin >> 5] >> bin) & 1;
  }
}

/** A group's two proposals fill three cache lines, which no other thread writes to. */
@unmanaged
export class Proposal extends Split {
  padding: v128;

  /** In a posted proposal, the address of the search that it answers. */
  @inline
  get stamp(): usize {
    return changetype<usize>(this) + offsetof<Proposal>('padding');
  }
}

/** A node's record begins with its best split. */
@unmanaged
export class TreeNode extends Split {
  sums: v128;
  /** The range that monotonic constraints and the longest step leave for its value. */
  lowest: f64;
  highest: f64;
  value: f64;
  weight: f64;
  depth: i32;
  /** A leaf has 0. */
  firstChild: i32;
  /** The node's kept histogram, or 0 if there was no room for it. */
  histogram: usize;
  /** Where a leaf's rows start in `residualPairs`. */
  firstPair: i32;
  /** Under constraints, this is taken off the scores of the node's splits, so that none is negative. */
  scoreFloor: f32;
  /** Whether rounding may have hidden a better split than the one that it has. */
  isInDoubt: i32;
  /** A score that one of its splits has. Threads may overwrite each other's, since any such score serves. */
  scoreReached: f32;
  /** A large node's rows, as masks.ts describes. */
  mask: usize;
  /** Whether its runs hold its rows. A large node's may only keep the room for them. */
  isListed: bool;
  padding: v128;
}

/** A node has two runs of rows in each shard: those that the tree learns from, and those that it only scores. */
@unmanaged
export class RowRun {
  start: i32;
  end: i32;
}

@unmanaged
export class GrowingTree {
  // What changes at every split comes first. It fills one cache line, which is all that other threads must fetch again.
  /** A bit for each bin that goes right, in the node being split. */
  sides: Span<i32>;
  /** That node, and each row's bin of its feature. */
  parent: i32;
  parentBins: Span<u8>;
  /** The node whose histogram is filled from its rows, and its sibling, whose is found by subtraction, or `NO_NODE`. */
  filled: i32;
  derived: i32;
  /** The first of the groups being searched. */
  firstGroup: i32;
  /** A large node's rows are added up in parts, and these are the parts' buckets. A small node has none. */
  parts: Span<usize>;
  partCount: i32;
  nodeCount: i32;
  maskCount: i32;
  histogramCount: i32;
  /** Tells the search under way from every other of the fit. */
  search: u64;
  seed: u64;

  /** What a quantized gradient and Hessian of 1 stand for, in the objective's units. */
  gradientUnit: f64;
  hessianUnit: f64;

  // The next figures are in the units of the sums.
  l1: f64;
  l2: f64;
  /** The L2 penalty of quantized searches, which is above 0 wherever a leaf's Hessian may round to 0. */
  quantizedL2: f64;
  /** What a free choice of categories gains by chance, for each degree of freedom. */
  chanceGain: f64;
  /** The mean Hessian of a row. */
  meanHessian: f64;
  /** A row's Hessian below this is coarse: a leaf of such rows could be lost in rounding. */
  fineHessian: f64;
  /** The least Hessian of a leaf, as it is and rounded down. */
  leastHessian: f64;
  leastQuantizedHessian: i32;

  /** The tree's place in the model, from 1. */
  serial: u64;
  /** Unless it is 0, the number of shares among the threads that mirror the tree. See mirrors.ts. */
  shareCount: i32;
  hasCoarseHessians: bool;
  /** Whether the search under way reads the unquantized gradients. */
  isSearchExact: bool;

  booster: Booster;
  dataset: Dataset;
  output: i32;
  /** Each row's gradient and Hessian, in float32 and quantized. */
  gradientPairs: Span<u64>;
  quantizedPairs: Span<u64>;
  /** What each shard added up in the last step. */
  shardSums: Span<v128>;
  /** The root has a list of its own, which serves every tree unless rows are drawn. */
  rootRows: Span<i32>;
  /** Partitions go from one list to the other, so another node's rows are in the list of its depth's parity. */
  evenRows: Span<i32>;
  oddRows: Span<i32>;
  runs: Records<RowRun>;
  masks: usize;
  /** The mask of the rows that the tree learns from. */
  drawnMask: usize;
  bitPlaces: usize;
  /** Whether the lists have yet to be written. */
  isNew: bool;
  /** Room for the objective's (residual, weight) pairs. */
  residualPairs: Span<v128>;

  nodes: Records<TreeNode>;
  /** The finished nodes' values, side by side for other threads to read. */
  values: Span<f64>;
  histograms: usize;
  histogramCapacity: i32;

  shuffles: usize;
  /** Each group's best split of the filled node, and of the derived one. */
  proposals: Records<Proposal>;
  /** A shuffle of the features, which starts with those drawn for this tree. */
  drawOrder: Span<i32>;
  /** Each feature's bits of `Drawn`. */
  drawn: Span<u8>;
  /** Each node's bits of the interaction sets that are still open to it. */
  openSets: Span<u32>;
  /** In a sparse dataset, the label of the histogram that each training row is summed in. */
  rowLabels: Span<u16>;

  @inline
  runsOf(node: i32): Records<RowRun> {
    return changetype<Records<RowRun>>(this.runs[node * this.dataset.shardCount * 2]);
  }

  /** The list that a node's runs are ranges of. */
  @inline
  rowListOf(node: i32): Span<i32> {
    if (node === 0) return this.rootRows;
    return this.nodes[node].depth & 1 ? this.oddRows : this.evenRows;
  }

  /** Gives the left child of the node being split the start of one of its runs, and the right child the rest. */
  divideRun(index: i32, middle: i32): void {
    const run = this.runsOf(this.parent)[index];
    const left = this.runsOf(this.nodes[this.parent].firstChild)[index];
    const right = this.runsOf(this.nodes[this.parent].firstChild + 1)[index];
    left.start = run.start;
    left.end = middle;
    right.start = middle;
    right.end = run.end;
  }

  @inline
  gradientPairOf(row: i32): v128 {
    return f64x2.promote_low_f32x4(v128.load64_zero(this.gradientPairs.addressOf(row)));
  }

  /** Turns a gain in the units of the sums into the objective's. */
  @inline
  get gainUnit(): f64 {
    return this.gradientUnit * this.stepUnit;
  }

  /** Turns a gain in the objective's units into one of the loss itself. */
  @inline
  get lossUnit(): f64 {
    const objective = this.booster.objective;
    return objective.scoreUnit * objective.scoreUnit * objective.hessianUnit;
  }

  /** Turns minus a gradient over a Hessian into a step in the objective's `scoreUnit`. */
  @inline
  get stepUnit(): f64 {
    return this.gradientUnit / this.hessianUnit;
  }
}

export const enum Drawn {
  ForTree = 1,
  ForFilled = 2,
  ForDerived = 4,
}

/** What screen.ts compares a node's cuts with, in every lane. */
@unmanaged
export class Screen {
  steps: v128;
  whole: v128;
  needed: v128;
  l2: v128;
  /** A side's rows are too few or too many if adding the first gives more than the second. */
  rowShift: v128;
  mostShiftedRows: v128;
  /** The search and the score that it was made for. */
  search: u64;
  score: f32;
  passesAll: i32;
}

/** One thread's place in the team, and its scratch. */
@unmanaged
export class ThreadContext extends Member {
  booster: Booster;
  tree: GrowingTree;
  /** Whether the thread takes every step by itself, while others grow their own trees or mirrors. */
  isAlone: bool;
  /** Its copy of the latest tree that it mirrored, a bit for each share that it searches, and its count of searches. */
  mirror: GrowingTree;
  shares: i32;
  turn: i32;
  /** The raw histograms of this thread's part of a large node, and the search and first group that they are for. */
  blockBuckets: usize;
  partSearch: u64;
  partGroup: i32;
  /** The raw histograms of a group, and of one feature of a bundle. They are zero between uses. */
  buckets: usize;
  featureBuckets: usize;
  chunk: Span<i32>;
  /** In a sparse dataset, room for each row's bin of one feature. */
  spreadBins: Span<u8>;
  screens: Records<Screen>;
  cutScores: Span<f32>;
  /** The histogram of one feature: each bin's quantized sums, and its pair in float64. */
  binSums: Span<v128>;
  binPairs: Span<v128>;
  /** For each cut of that feature's bins, the pair of the right side. */
  rightPairs: Span<v128>;
  candidate: Split;
  candidateScore: f64;
  /** Bins in the order in which they are cut, each tagged with its key, and the room to sort them. */
  binOrder: Span<u64>;
  spareWords: Span<u64>;
  sortCounters: Span<i32>;
}

/** The gradient and the Hessian of some sums, in float64. */
export function pairOf(sums: v128): v128 {
  return f64x2.convert_low_i32x4_s(sums);
}

export function rowsOf(sums: v128): i32 {
  return i32x4.extract_lane(sums, 2);
}

export function smallerSideOf(node: TreeNode): i32 {
  return i32(rowsOf(node.left) * 2 > rowsOf(node.sums));
}

/** Missing values have no place in a feature's order, so a split that parts only them may lean either way. */
export function directionOf(booster: Booster, split: Split): i32 {
  const feature = booster.dataset.features[split.feature];
  return split.cut + 1 === feature.binCount ? 0 : booster.directions[split.feature];
}

/** The L1 penalty draws a sum of gradients towards 0, and no further. */
function shrink(tree: GrowingTree, gradient: f64): f64 {
  return copysign(max(abs(gradient) - tree.l1, 0), gradient);
}

/** The Newton step for a pair of sums, within a node's range. */
export function stepOf(tree: GrowingTree, pair: v128, node: TreeNode): f64 {
  const curvature = max(secondFloat(pair) + tree.l2, tree.leastHessian);
  return min(max(-shrink(tree, firstFloat(pair)) / curvature, node.lowest), node.highest);
}

/** Twice the fall in loss that a node's own step brings. Without constraints, the longest step is ignored. */
export function ownScoreOf(tree: GrowingTree, node: TreeNode): f64 {
  const gradient = firstFloat(pairOf(node.sums));
  const curvature = max(secondFloat(pairOf(node.sums)) + tree.quantizedL2, tree.leastHessian);
  if (!tree.booster.isConstrained) return (gradient * gradient) / curvature;
  const step = min(max(-shrink(tree, gradient) / curvature, node.lowest), node.highest);
  return -step * (2 * gradient + curvature * step) - 2 * tree.l1 * abs(step);
}
