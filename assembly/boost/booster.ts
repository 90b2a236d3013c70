// What all rounds of one boosting fit share.

import { Span } from '../core/span';
import { Team } from '../core/team';
import { Dataset } from './dataset';
import { ObjectiveKind } from './objectives/index';
import { Objective } from './objectives/objective';

/** What a fit is to do with a binned dataset. The arrays have the dataset's rows, padded with zeros. */
@unmanaged
export class BoostingPlan {
  seed: u64;
  /** The value of the objective's own option, such as `quantile`. */
  parameter: f64;
  learningRate: f64;
  l1: f64;
  l2: f64;
  /** Each row's chance to be drawn for a round. */
  rowShare: f64;
  /** The least gain of a split, for weights in `weightUnit`. */
  minimumGain: f64;
  /** The weights have been divided by this power of two, so that float32 can hold them. */
  weightUnit: f64;

  dataset: Dataset;
  objectiveKind: ObjectiveKind;
  /** The number of trees in a round, and of scores for a row. */
  outputCount: i32;
  targets: Span<f64>;
  weights: Span<f64>;
  isWeighted: bool;
  /** All rows' scores for one output, and then for the next. */
  scores: Span<f64>;
  /** See `Objective`. */
  orderedRows: Span<i32>;
  runEnds: Span<i32>;
  /** Each feature's monotonic constraint: 1, -1 or 0. */
  directions: Span<i8>;
  /** Whether monotonic constraints or an L1 penalty keep a node from its Newton step. */
  isConstrained: bool;
  /** Each feature has `setWords` words of bits, which interactions.ts describes. */
  featureSets: Span<u32>;
  setWords: i32;

  maximumLeaves: i32;
  maximumDepth: i32;
  minimumSplitRows: i32;
  minimumLeafRows: i32;
  featuresPerTree: i32;
  featuresPerSplit: i32;
  /** How many cuts a numeric feature offers a node, or 0 for all. */
  randomCuts: i32;
}

@unmanaged
export class Booster extends BoostingPlan {
  /** The least weight of a training row, or 1 if that is less. */
  leastWeight: f64;
  objective: Objective;
  /** Each output's starting score, which the first round's trees add to their values. */
  baselines: Span<f64>;

  team: Team;
  /** Where the threads that mirror a tree post their proposals. */
  posts: usize;
  round: i32;
  /** Where this round's trees are written, `treeBytes` apart. */
  output: usize;
  treeBytes: usize;
  /** The most categories that the splits of one tree can list. */
  mostListed: i32;
}
