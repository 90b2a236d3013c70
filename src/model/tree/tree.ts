/** Numbers held in the narrowest of these types that loses nothing. */
export type CompactArray = Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array;

/**
 * A tree as parallel arrays. Nodes are numbered breadth first, so siblings are adjacent and a split's first child is
 * 1 + the sum of the `childCounts` before it. "Per split" and "per leaf" arrays follow the same order.
 * Only leaves hold statistics: those of a split follow from the leaves below it.
 */
export interface Tree {
  /** Per node: 0 for a leaf. A split has 2, or in ID3 and C4.5 one for each category that it lists. */
  readonly childCounts: CompactArray;
  /** Per split: an index into the schema's features. */
  readonly features: CompactArray;
  /** Per split: the child (0 or 1) that takes missing values. Empty in ID3 and C4.5, which share them. */
  readonly missingChildren: CompactArray;
  /** Per numeric split: values at or below go to child 0. Infinity parts known values from missing ones. */
  readonly thresholds: CompactArray;
  /** Per categorical split: the length, at least 1, of its run in `categories`. */
  readonly categoryCounts: CompactArray;
  /** Runs of ascending codes, from 1. They go to the child that missing values do not, or each to its own. */
  readonly categories: CompactArray;
  /** Per leaf: how many distinct training rows reached it, above 0. A shared row counts by its share. */
  readonly samples: CompactArray;
  /** Per leaf of a classifier: the length, at least 1, of its run in `classes` and `weights`. */
  readonly classCounts: CompactArray;
  /** Runs of ascending class indexes. */
  readonly classes: CompactArray;
  /** Above zero. One beside each entry of `classes`, or one per leaf of a regressor. */
  readonly weights: CompactArray;
  /**
   * Per leaf of a regressor. Per node under absolute error and in boosting, where a split's does not follow. Unless it is
   * boosted, a tree of several targets has all its leaves' values for the first, then for the second, and so on.
   */
  readonly values: CompactArray;
  /** Beside `values`, or those of one target. Of several targets, it is the mean. */
  readonly impurities: CompactArray;
}

/** The order in which files and kernels lay the arrays out. */
export const TREE_FIELDS = [
  'childCounts',
  'features',
  'missingChildren',
  'thresholds',
  'categoryCounts',
  'categories',
  'samples',
  'classCounts',
  'classes',
  'weights',
  'values',
  'impurities',
] as const satisfies readonly (keyof Tree)[];

export type TreeField = (typeof TREE_FIELDS)[number];

export function buildTree(makeField: (field: TreeField, index: number) => CompactArray): Tree {
  const tree = {} as Record<TreeField, CompactArray>;
  for (let index = 0; index < TREE_FIELDS.length; index++)
    tree[TREE_FIELDS[index]] = makeField(TREE_FIELDS[index], index);
  return tree;
}

// Each of these loops sees one type of array, which makes it three times as fast.
function bitsOfWords(words: Uint32Array): number {
  let bits = 0;
  for (let index = 0; index < words.length; index++) bits |= words[index];
  return bits >>> 0;
}

/** Infinity unless all are whole numbers that a word holds. */
function bitsOfFloats(floats: Float64Array): number {
  let bits = 0;
  for (let index = 0; index < floats.length; index++) {
    const float = floats[index];
    if (float >>> 0 !== float) return Infinity;
    bits |= float;
  }
  return bits >>> 0;
}

/** Copies numbers into the narrowest array that holds them exactly. Equal numbers always give the same type. */
export function compact(numbers: ArrayLike<number>): CompactArray {
  const wide = numbers instanceof Uint32Array || numbers instanceof Float64Array ? numbers : new Float64Array(numbers);
  const bits = wide instanceof Uint32Array ? bitsOfWords(wide) : bitsOfFloats(wide);
  if (bits < Infinity) return new (bits < 2 ** 8 ? Uint8Array : bits < 2 ** 16 ? Uint16Array : Uint32Array)(wide);
  let index = 0;
  while (index < wide.length && Math.fround(wide[index]) === wide[index]) index++;
  return index < wide.length ? new Float64Array(wide) : new Float32Array(wide);
}

/** A tree of several targets, with the values of one. It shares the arrays. */
export function treeOfTarget(tree: Tree, target: number): Tree {
  const { length } = tree.samples;
  return { ...tree, values: tree.values.subarray(target * length, (target + 1) * length) };
}

export function countNodes(trees: readonly Tree[]): number {
  return trees.reduce((sum, tree) => sum + tree.childCounts.length, 0);
}
