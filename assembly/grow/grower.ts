// The state of one growing tree. It lives in a workspace that only one thread uses.

import { Column } from '../columns/column';
import { Records, Span } from '../core/span';
import { Sample } from '../impurity/statistics';
import { ListedScreen } from '../split/listed';
import { Search } from '../split/search';
import { Plan } from './plan';
import { RowMajor } from './row-major/copy';
import { Tests } from './row-major/tests';
import { Orders } from './sorted/orders';

/**
 * Below a node with at least this many rows, both children start afresh from their own record and rows. That lets
 * another thread take one over and grow exactly what this thread would have.
 */
export const INDEPENDENT_ROWS = 16384;

/** A node that has yet to become a split or a leaf. */
@unmanaged
export class OpenNode {
  seed: u64;
  rootWeight: f64;
  /** The gain of its split, once found, in true weight times impurity. */
  gain: f64;
  /** The bounds that monotonic constraints put on its mean, and on all below it. */
  lowestMean: f64;
  highestMean: f64;
  node: i32;
  /** Its rows are a range of `Grower.rows`, which its children divide between them. */
  start: i32;
  count: i32;
  depth: i32;
  leftCount: i32;
  /** The first this many features of the draw order are constant here. */
  constantCount: i32;
  /** Which copy of the columns its row numbers refer to. */
  block: i32;
  is16Bit: i32;
}

export const LEAF = -1;
/** Marks a node that another job will grow. */
export const HANDED_OVER = -2;

@unmanaged
export class Node {
  threshold: f64;
  value: f64;
  impurity: f64;
  /** A feature, `LEAF` or `HANDED_OVER`. */
  feature: i32;
  /** A split's first child, or a leaf's count of rows. */
  link: i32;
  /** A split's run of listed categories, or a leaf's run of weights. */
  runStart: i32;
  runLength: i32;
  missingChild: i32;
  /** Whether `threshold` still holds the codes on either side of the cut. */
  holdsCodes: i32;

  /** A regressor's leaf has its weight where a split has its threshold. */
  @inline
  get weight(): f64 {
    return this.threshold;
  }

  @inline
  set weight(weight: f64) {
    this.threshold = weight;
  }
}

/** A copy of some rows of the columns. Block 0 is the data itself. */
@unmanaged
export class Block {
  columns: Records<Column>;
  /** A 16-bit node reads `labelledCounts`, and any other reads `samples`. */
  samples: Records<Sample>;
  labelledCounts: Span<u32>;
  rowCount: i32;
  /** Where the next block's cells may start. */
  end: usize;
}

@unmanaged
export class Grower {
  plan: Plan;
  search: Search;
  listedScreen: ListedScreen;
  /** Nonzero once the fit has been cancelled. */
  cancelFlag: usize;

  rows: Span<i32>;

  /** A shuffle of the features that starts with this tree's, and its inverse for those. */
  drawOrder: Span<i32>;
  placeInDraw: Span<i32>;
  /** For each place that a constant or a drawn feature has taken, the place that it came from. */
  movedFrom: Span<i32>;
  /** The features from `constantCount` to `drawnEnd` of the draw order were drawn for this node. */
  constantCount: i32;
  drawnEnd: i32;
  /** A bit for each feature. All zero between uses. */
  drawnBits: Span<u64>;
  newConstants: Span<i32>;
  newConstantCount: i32;

  blocks: Records<Block>;
  bytesPerRow: i32;
  mostCopiedRows: i32;
  orders: Orders;
  /** A node of up to `mostFrameRows` that has two classes grows its whole subtree in these buffers. */
  frames: usize;
  trials: usize;
  mostFrameRows: i32;
  /** A node of up to `mostRowMajorRows` is searched in the row-major copy, with a list of the lanes that vary. */
  rowMajor: RowMajor;
  mostRowMajorRows: i32;
  tests: Records<Tests>;
  lanes: Span<i32>;

  openNodes: Records<OpenNode>;
  heap: Span<i32>;
  handedOver: Records<OpenNode>;
  handedOverCount: i32;
  /** The last this many of `handedOver` read the local blocks, so this workspace must grow them, in order. */
  pausedCount: i32;

  /** With more nodes or listed categories than this, growing pauses and the part so far is written out. */
  partSize: i32;
  nodes: Records<Node>;
  nodeCount: i32;
  categories: Span<u32>;
  categoryCount: i32;
  leafClasses: Span<i32>;
  leafWeights: Span<f64>;
  leafWeightCount: i32;
  /** Room to lay out a finished part, over the buffers of the search. */
  output: usize;
}
