// The form of a forest that the kernels walk. It is derived from the trees.

import { FOREST_BYTES } from '../../core/kernel-constants.generated.js';
import type { Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { writeRecord } from '../../kernel/record.js';
import { FOREST, PACKED_TREE } from '../../kernel/records.generated.js';
import { type Engine, type Job, runBatch, type Work } from '../../kernel/work.js';
import { type Forest, sharesRows, sumsTrees, treesPerRound } from '../kind.js';
import { linkTree, stageCategoryCounts } from '../tree/linked-tree.js';
import { countNodes, type Tree } from '../tree/tree.js';
import { stagedTreeBytes, stageTree } from '../tree/tree-memory.js';

const NODES_PER_MILLISECOND = 100_000;
/** A job that the calling thread runs holds the event loop, and so does copying a job's trees to another. */
const LONGEST_JOB_MILLISECONDS = 3;
const NOTHING = new Uint8Array();

interface PackInput {
  readonly trees: readonly Tree[];
  /** The first tree's entry in the forest's table. */
  readonly entry: Pointer;
  readonly forest: Pointer;
  readonly votesHard: boolean;
}

export const packJob: Job<PackInput, void> = {
  name: 'pack',
  run({ exports, memory }, { trees, entry, forest, votesHard }, { workspace }) {
    trees.forEach((tree, index) => {
      const staged = workspace + exports.packingBytes(tree.childCounts.length);
      stageTree(memory, tree, staged);
      exports.packTree(staged, forest, votesHard, entry + index * PACKED_TREE.bytes, workspace);
    });
  },
};

/**
 * 16 bytes for a node, for a list, for each value of several targets, and for each class of a mixed leaf: at most twice
 * the classes beyond one a leaf.
 */
export function packedBytes({ childCounts, classes, classCounts, categories, categoryCounts, values }: Tree): number {
  const shares = values.length > childCounts.length ? values.length : (classes.length - classCounts.length) * 2;
  const records = childCounts.length + categoryCounts.length + shares;
  return records * 16 + categories.length * 4;
}

/** Leaves out the statistics that packing does not read, which would only be copied. */
function keepAnswers(tree: Tree): Tree {
  const weights = tree.classes.length > tree.classCounts.length ? tree.weights : NOTHING;
  return { ...tree, samples: NOTHING, impurities: NOTHING, weights };
}

export function* packForest(engine: Engine, region: Region, source: Forest): Work<Pointer> {
  const { schema, output, trees } = source;
  const linked = sharesRows(source) ? linkTree(engine, region, source, trees[0]) : 0;
  const entries = linked ? [] : trees.map((tree) => ({ root: region.allocate(packedBytes(tree)), bytes: 0 }));
  const treeTable = region.copyInRecords(PACKED_TREE, entries);
  const forest = writeRecord(engine.memory, region.allocate(FOREST_BYTES), FOREST, {
    featureCount: schema.features.length,
    categoryCounts: stageCategoryCounts(region, schema),
    classCount: schema.targets?.length === 1 ? 0 : ((schema.targets ?? schema.classes)?.length ?? 0),
    treesPerRound: treesPerRound(source),
    trees: treeTable,
    treeCount: trees.length,
    linked,
    isBoosted: sumsTrees(source),
    sliced: 0,
    // `prepareForest` sets these two.
    hasMasks: false,
    secondRun: 0,
  });
  engine.exports.prepareForest(forest);
  if (linked) return forest;

  const milliseconds = countNodes(trees) / NODES_PER_MILLISECOND;
  const treesPerJob = Math.ceil((trees.length * LONGEST_JOB_MILLISECONDS) / milliseconds);
  let end = 0;
  // `runRanges` would take `treefit/predict` over its size.
  yield* runBatch({
    job: packJob,
    // Sending trees takes about as long as packing them, so only those too large for a short job are handed over.
    milliseconds: treesPerJob > 1 ? 0 : milliseconds,
    workspaceBytes: trees.reduce(
      (most, tree) => Math.max(most, engine.exports.packingBytes(tree.childCounts.length) + stagedTreeBytes(tree)),
      0,
    ),
    next() {
      const start = end;
      if (start >= trees.length) return undefined;
      end += treesPerJob;
      const entry = treeTable + start * PACKED_TREE.bytes;
      return { trees: trees.slice(start, end).map(keepAnswers), entry, forest, votesHard: output.combine === 'vote' };
    },
  });
  return forest;
}
