// The arrays of one `TreeEnsemble` operator. A tree is built from its leaves up.

import type { CompactArray } from '../../model/tree/tree.js';
import { floats, type Graph, type Value } from './graph.js';

/** A split's index, or the complement of a leaf's. */
export type Branch = number;

/** The operator's modes. A missing number fails every test, so no split needs a flag for it. */
export const AT_MOST = 0;
export const ABOVE = 3;
const MEMBER = 6;

/** In the file, at most: a split and a leaf. */
const BYTES_PER_SPLIT = 36;

export class Ensemble {
  readonly #graph: Graph;
  readonly #modes: Uint8Array;
  readonly #columns: Int32Array;
  readonly #thresholds: Float64Array;
  readonly #whenTrue: Int32Array;
  readonly #whenFalse: Int32Array;
  readonly #values: Float64Array;
  readonly #outputs: Int32Array;
  readonly #members: CompactArray[] = [];
  readonly #roots: number[] = [];
  #splitCount = 0;
  #leafCount = 0;

  /** No tree may have more leaves than one more than its splits. */
  constructor(graph: Graph, mostSplits: number, treeCount: number) {
    graph.reserve((mostSplits + treeCount) * BYTES_PER_SPLIT);
    this.#graph = graph;
    this.#modes = new Uint8Array(mostSplits);
    this.#columns = new Int32Array(mostSplits);
    this.#thresholds = new Float64Array(mostSplits);
    this.#whenTrue = new Int32Array(mostSplits);
    this.#whenFalse = new Int32Array(mostSplits);
    this.#values = new Float64Array(mostSplits + treeCount);
    this.#outputs = new Int32Array(mostSplits + treeCount);
  }

  /** It adds `value` to the column `output` of the result. */
  leaf(value: number, output: number): Branch {
    this.#values[this.#leafCount] = value;
    this.#outputs[this.#leafCount] = output;
    return ~this.#leafCount++;
  }

  split(column: number, mode: number, threshold: number, whenTrue: Branch, whenFalse: Branch): Branch {
    const split = this.#splitCount++;
    this.#columns[split] = column;
    this.#modes[split] = mode;
    this.#thresholds[split] = threshold;
    this.#whenTrue[split] = whenTrue;
    this.#whenFalse[split] = whenFalse;
    return split;
  }

  splitByCodes(column: number, codes: CompactArray, whenListed: Branch, otherwise: Branch): Branch {
    this.#graph.reserve((codes.length + 1) * 8);
    this.#members.push(codes);
    return this.split(column, MEMBER, 0, whenListed, otherwise);
  }

  /** A root must be a split, so a lone leaf becomes both sides of one. */
  addTree(root: Branch): void {
    this.#roots.push(
      root >= 0 ? root : this.split(0, AT_MOST, 0, root, this.leaf(this.#values[~root], this.#outputs[~root])),
    );
  }

  /** Gives each row's sums. */
  apply(cells: Value, outputCount: number): Value {
    const [splits, leaves] = [this.#splitCount, this.#leafCount];
    const indexes = (branches: Int32Array) => ({
      ints: branches.subarray(0, splits).map((each) => Math.max(each, ~each)),
    });
    const areLeaves = (branches: Int32Array) => ({ ints: branches.subarray(0, splits).map((each) => each >>> 31) });
    return this.#graph.apply('TreeEnsemble', [cells], {
      n_targets: outputCount,
      tree_roots: { ints: this.#roots },
      nodes_modes: { tensor: { type: 'uint8', shape: [splits], data: this.#modes.subarray(0, splits) } },
      nodes_featureids: { ints: this.#columns.subarray(0, splits) },
      nodes_splits: { tensor: floats(this.#thresholds.subarray(0, splits)) },
      nodes_truenodeids: indexes(this.#whenTrue),
      nodes_trueleafs: areLeaves(this.#whenTrue),
      nodes_falsenodeids: indexes(this.#whenFalse),
      nodes_falseleafs: areLeaves(this.#whenFalse),
      leaf_weights: { tensor: floats(this.#values.subarray(0, leaves)) },
      leaf_targetids: { ints: this.#outputs.subarray(0, leaves) },
      ...(this.#members.length > 0 && { membership_values: { tensor: floats(this.#joinMembers()) } }),
    });
  }

  /** NaN ends each list. */
  #joinMembers(): Float64Array {
    const joined = new Float64Array(this.#members.reduce((sum, { length }) => sum + length + 1, 0)).fill(Number.NaN);
    let start = 0;
    for (const codes of this.#members) {
      joined.set(codes, start);
      start += codes.length + 1;
    }
    return joined;
  }
}
