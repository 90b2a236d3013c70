import type { Feature } from '../data/schema.js';
import { buildTree, compact, TREE_FIELDS, type Tree, type TreeField } from '../model/tree.js';

/** Some of a tree, grown by one job. A node with one child stands for the next of `grafts`. */
export interface Part {
  tree?: Tree;
  readonly grafts: Part[];
}

interface Reader {
  readonly tree: Tree;
  readonly grafts: Iterator<Part>;
  /** How much of each field has been read. */
  readonly offsets: Uint32Array;
}

const FIELD = Object.fromEntries(TREE_FIELDS.map((field, index) => [field, index])) as Record<TreeField, number>;

function listTrees(part: Part): Tree[] {
  return [part.tree as Tree, ...part.grafts.flatMap(listTrees)];
}

/**
 * Joins the parts into the tree that one job would have grown. Each is breadth first, so each is read straight through.
 */
export function graftParts(root: Part, features: readonly Feature[], valuesAtSplits: boolean): Tree {
  if (root.grafts.length === 0) return root.tree as Tree;
  const trees = listTrees(root);
  const joined = TREE_FIELDS.map((field) => new Float64Array(trees.reduce((sum, tree) => sum + tree[field].length, 0)));
  const lengths = new Uint32Array(TREE_FIELDS.length);
  const open = ({ tree, grafts }: Part): Reader => ({
    tree: tree as Tree,
    grafts: grafts.values(),
    offsets: new Uint32Array(TREE_FIELDS.length),
  });

  /** Copies a reader's next numbers of one field, and returns the last. */
  function copy({ offsets }: Reader, source: ArrayLike<number>, field: number, count = 1): number {
    let value = 0;
    for (let index = 0; index < count; index++) {
      value = source[offsets[field]++];
      joined[field][lengths[field]++] = value;
    }
    return value;
  }

  const queue = [open(root)];
  for (let reader of queue) {
    while (reader.tree.childCounts[reader.offsets[FIELD.childCounts]] === 1) {
      reader.offsets[FIELD.childCounts]++;
      reader = open(reader.grafts.next().value);
    }
    const { tree } = reader;
    const isSplit = copy(reader, tree.childCounts, FIELD.childCounts) > 0;
    const hasClasses = joined[FIELD.classes].length > 0;
    if (isSplit) {
      copy(reader, tree.missingChildren, FIELD.missingChildren);
      if (!features[copy(reader, tree.features, FIELD.features)].categories)
        copy(reader, tree.thresholds, FIELD.thresholds);
      else copy(reader, tree.categories, FIELD.categories, copy(reader, tree.categoryCounts, FIELD.categoryCounts));
      queue.push(reader, reader);
    } else {
      copy(reader, tree.samples, FIELD.samples);
      const count = hasClasses ? copy(reader, tree.classCounts, FIELD.classCounts) : 1;
      if (hasClasses) copy(reader, tree.classes, FIELD.classes, count);
      copy(reader, tree.weights, FIELD.weights, count);
    }
    if (hasClasses || (isSplit && !valuesAtSplits)) continue;
    copy(reader, tree.values, FIELD.values);
    copy(reader, tree.impurities, FIELD.impurities);
  }
  return buildTree((_, field) => compact(joined[field].subarray(0, lengths[field])));
}
