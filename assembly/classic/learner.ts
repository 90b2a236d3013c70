// The state of one growing ID3 or C4.5 tree.
//
// A row that lacks the tested value goes down every branch, so a node holds entries: a row and the share of it that
// came this far. A row is in a node at most once.

import { Records, Span } from '../core/span';
import { Plan } from '../grow/plan';
import { Search } from '../split/search';

/** Weights and scores that differ by less than this are equal in C4.5. */
export const SLACK: f64 = 1e-6;

@unmanaged
export class Branch {
  weight: f64;
  /** The weight outside its heaviest class. */
  errors: f64;
  /** A feature, or `LEAF`. */
  feature: i32;
  /** In a numeric split, codes up to `cut` take the first branch, and `nextCode` is the lowest that did not. */
  cut: u32;
  nextCode: u32;
  /** Which of its parent's branches it is: a category's code, or 1 or 2 for the sides of a cut. */
  key: u32;
  /** Children are linked in order of key, since raising a subtree can add some. 0 ends the list. */
  firstChild: Branch;
  nextSibling: Branch;
  /** A leaf's run of class weights. */
  runStart: i32;
  runLength: i32;
  samples: f64;
  /** What it reported when it was last pruned, and how many entries it then had if all were whole rows, or else 0. */
  estimate: f64;
  wholeCount: i32;
}

/** A node on the path of a descent. */
@unmanaged
export class Frame {
  /** The sum of what its finished children reported. */
  total: f64;
  knownWeight: f64;
  node: Branch;
  /** Its entries. Once dealt, those that lack the value come first, and the others follow in order of key. */
  start: i32;
  missingCount: i32;
  end: i32;
  /** The first entry of its next child, and the address of the link to that child. */
  cursor: i32;
  link: usize;
  /** Where the entries are free from. */
  top: i32;
  /** Whether no row has been shared on the way here, so that every share is 1. */
  isWhole: i32;
}

/** The best split of one feature. */
@unmanaged
export class Candidate {
  gain: f64;
  splitInformation: f64;
  cut: u32;
  nextCode: u32;
  isValid: i32;
  /** The depth of the node on the present path in which the feature was found constant. */
  constantDepth: i32;
}

@unmanaged
export class Learner {
  /** The quantile of the normal distribution at 1 minus the confidence factor. */
  quantile: f64;
  plan: Plan;
  search: Search;
  cancelFlag: usize;
  /** Set when the tree needs more room than it was given. */
  hasOverflowed: bool;
  /** The classes that have any weight. In a fold, the plan also counts classes that only its test rows have. */
  classCount: i32;

  rows: Span<i32>;
  shares: Span<f64>;
  keys: Span<u32>;
  entryCapacity: i32;
  frames: Records<Frame>;
  nodes: Records<Branch>;
  nodeCount: i32;
  nodeCapacity: i32;
  leafClasses: Span<i32>;
  leafWeights: Span<f64>;
  leafWeightCount: i32;
  output: usize;

  candidates: Records<Candidate>;
  /** Whether the node that was last summarised holds only whole rows. */
  isWhole: i32;
  /** The shares of a node while they are being dealt. */
  oldShares: Span<f64>;
  /** For each class present: its weight where the feature is known, and the entropy terms of its two sides. */
  known: Span<f64>;
  terms: Span<v128>;
  /** Indexed by class. All zero between uses. */
  tally: Span<f64>;

  @inline
  weightOfEntry(entry: i32): f64 {
    const weights = this.plan.weights;
    return weights.address === 0
      ? this.shares[entry]
      : max(this.shares[entry] * weights[this.rows[entry]], f64.MIN_VALUE);
  }
}

export function exists(node: Branch): bool {
  return changetype<usize>(node) !== 0;
}
