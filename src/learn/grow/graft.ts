// Joins parts into the tree that one job would have grown. Each part is breadth first, so it is read straight through,
// and each level of the whole is a few stretches of the parts' levels.

import type { Steps } from '../../core/steps.js';
import type { Feature, Schema } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import type { Part } from '../../jobs/grow.js';
import {
  buildTree,
  type CompactArray,
  compact,
  TREE_FIELDS,
  type Tree,
  type TreeField,
} from '../../model/tree/tree.js';

type Offsets = Record<TreeField, number>;

interface Reader {
  readonly tree: Tree;
  readonly grafts: Iterator<Part>;
  /** How much of each field has been read. */
  readonly read: Offsets;
}

interface Stretch {
  readonly tree: Tree;
  readonly start: Offsets;
  readonly end: Offsets;
}

export function listParts(root: Part): Part[] {
  const parts = [root];
  for (const { grafts } of parts) for (const graft of grafts) parts.push(graft);
  return parts;
}

function openReader({ tree, grafts }: Part): Reader {
  const read = Object.fromEntries(TREE_FIELDS.map((field) => [field, 0])) as Offsets;
  return { tree: tree as Tree, grafts: grafts.values(), read };
}

/** Reads up to `count` nodes, and stops short of a graft. */
function readNodes({ tree, read }: Reader, count: number, features: readonly Feature[], valuesAtSplits: boolean): void {
  const hasClasses = tree.classes.length > 0;
  const hasValues = tree.values.length > 0;
  for (const end = read.childCounts + count; read.childCounts < end && tree.childCounts[read.childCounts] !== 1; ) {
    const isLeaf = tree.childCounts[read.childCounts++] === 0;
    if (hasValues && (isLeaf || valuesAtSplits)) read.impurities = ++read.values;
    if (isLeaf) {
      read.samples++;
      read.weights += hasClasses ? tree.classCounts[read.classCounts++] : 1;
    } else if (features[tree.features[read.features++]].categories) {
      read.categories += tree.categoryCounts[read.categoryCounts++];
    } else read.thresholds++;
  }
  read.missingChildren = read.features;
  if (hasClasses) read.classes = read.weights;
}

function* listStretches(root: Part, features: readonly Feature[], valuesAtSplits: boolean): Steps<Stretch[]> {
  const stretches: Stretch[] = [];
  const queue: [Reader, number][] = [[openReader(root), 1]];

  /** Takes a reader's next nodes, with the root of each graft in its place, and queues their children. */
  function takeNodes(reader: Reader, count: number): void {
    const { tree, grafts, read } = reader;
    for (const last = read.childCounts + count; read.childCounts < last; ) {
      if (tree.childCounts[read.childCounts] === 1) {
        read.childCounts++;
        takeNodes(openReader(grafts.next().value), 1);
        continue;
      }
      const start = { ...read };
      readNodes(reader, last - read.childCounts, features, valuesAtSplits);
      stretches.push({ tree, start, end: { ...read } });
      const children = (read.features - start.features) * 2;
      if (children > 0) queue.push([reader, children]);
    }
  }

  for (const [reader, count] of queue) yield* inSlices(count, (start, end) => takeNodes(reader, end - start));
  return stretches;
}

/** The field has `runs` runs of equal length, which are joined one by one: the values have a run for each target. */
function* joinField(stretches: readonly Stretch[], field: TreeField, runs: number): Steps<CompactArray> {
  const joined = new Float64Array(runs * stretches.reduce((sum, { start, end }) => sum + end[field] - start[field], 0));
  for (let run = 0, length = 0; run < runs; run++) {
    for (const { tree, start, end } of stretches) {
      const skipped = (run * tree[field].length) / runs;
      const numbers = tree[field].subarray(skipped + start[field], skipped + end[field]);
      yield* inSlices(numbers.length, (first, last) => joined.set(numbers.subarray(first, last), length + first));
      length += numbers.length;
    }
  }
  return compact(joined);
}

export function* graftParts(root: Part, { features, targets }: Schema, valuesAtSplits: boolean): Steps<Tree> {
  if (root.grafts.length === 0) return root.tree as Tree;
  const stretches = yield* listStretches(root, features, valuesAtSplits);
  const fields: CompactArray[] = [];
  for (const field of TREE_FIELDS)
    fields.push(yield* joinField(stretches, field, field === 'values' && targets ? targets.length : 1));
  return buildTree((_, index) => fields[index]);
}
