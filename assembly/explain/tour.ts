// A tour is a tree written out depth first, with all that does not depend on the row worked out.
//
// Its forks are binary. Several tests of one feature give the same SHAP values as one, so a multiway split is cut into
// halves. Where a row can stop at a split, there is one more branch, of no weight, to a leaf with the split's classes.

import { Span } from '../core/span';
import { LinkedNode, LinkedTree } from '../tree/linked';

/** Followed by the tour of its left side, and then that of its right. */
@unmanaged
export class Fork {
  /** Negative in a `Leaf`, which starts the same way. */
  feature: i32;
  /** The depth of the last fork above on the same feature, counted from 1, or 0. */
  earlier: i32;
  /** 0 if the feature is numeric. */
  categorical: LinkedNode;
  missingChild: i32;
  /** On the value, or on the number of the child that a category goes to. */
  threshold: f64;
  /** Of the fork's weight. */
  leftShare: f64;
  rightShare: f64;
  /** The product of the shares of the branches above that test the same feature. */
  cover: f64;
}

@unmanaged
export class Answer {
  value: f64;
  output: i32;
  padding: i32;
}

/** Followed by its answers, in order of output. An output that is not listed is 0. */
@unmanaged
export class Leaf {
  feature: i32;
  answerCount: i32;

  @inline
  answer(index: i32): Answer {
    return changetype<Answer>(changetype<usize>(this) + offsetof<Leaf>() + (index as usize) * offsetof<Answer>());
  }

  @inline
  get end(): usize {
    return changetype<usize>(this.answer(this.answerCount));
  }
}

/** Followed by its forks and leaves, and then its rule of quadrature. */
@unmanaged
export class Tour {
  tree: LinkedTree;
  depth: i32;
  answerCount: i32;
  pointCount: i32;
  points: Span<f64>;
  weights: Span<f64>;

  @inline
  get start(): usize {
    return changetype<usize>(this) + offsetof<Tour>();
  }
}

/** Each fork may add one point to the rule. */
export function tourBytes(leafCount: f64, answerCount: f64): f64 {
  const leafBytes = offsetof<Leaf>() + offsetof<Fork>() + 16;
  return (offsetof<Tour>() as f64) + leafCount * (leafBytes as f64) + answerCount * (offsetof<Answer>() as f64);
}
