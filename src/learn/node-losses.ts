import { truthOfTarget } from '../data/truth.js';
import { criterionNumber } from '../kernel/criterion.js';
import type { TrainingExports } from '../kernel/exports.generated.js';
import { NODE_LOSSES } from '../kernel/records.generated.js';
import { type Engine, type Work, withRegion } from '../kernel/work.js';
import type { Forest } from '../model/kind.js';
import { asRegression } from '../model/several-targets.js';
import { linkTree } from '../model/tree/linked-tree.js';
import { summarizeTree } from '../model/tree/summary.js';
import { type Tree, treeOfTarget } from '../model/tree/tree.js';
import { refitKernels } from '../parallel/refit-kernels.js';
import type { TestRows } from './stage/fold.js';

const ROWS_PER_STEP = 1 << 9;

/** Two numbers for each node: its loss as a leaf on the rows that reach it, and its loss on those that stop at it. */
export function measureNodeLosses(
  engine: Engine<TrainingExports>,
  forest: Forest,
  tree: Tree,
  { columns, targets, weights }: TestRows,
): Work<Float64Array> {
  return withRegion(engine, function* (region) {
    const exports = refitKernels();
    const length = tree.childCounts.length * 2;
    const linked = linkTree(engine, region, forest, tree);
    yield;
    const criterion = criterionNumber(forest.treeForm.impurity);
    const answers = region.copyIn(summarizeTree(forest, tree).values);
    yield;
    const losses = region.copyIn(new Float64Array(length));
    const rows = { columns, targets: region.copyIn(targets), weights: weights ? region.copyIn(weights) : 0 };
    const task = region.copyInRecord(NODE_LOSSES, { tree: linked, criterion, answers, ...rows, losses });
    const scratch = region.allocate(exports.traceBytes(linked, 0));
    for (let start = 0; start < targets.length; start += ROWS_PER_STEP) {
      const end = Math.min(targets.length, start + ROWS_PER_STEP);
      exports.addNodeLosses(task, start, end, scratch);
      yield;
    }
    return new Float64Array(engine.memory.buffer, losses, length).slice();
  });
}

/** As `measureNodeLosses`, with the squared errors of several targets summed. For labels that is the Brier score. */
export function* measureTargetLosses(
  engine: Engine<TrainingExports>,
  forest: Forest,
  tree: Tree,
  rows: TestRows,
): Work<Float64Array> {
  const losses = new Float64Array(tree.childCounts.length * 2);
  for (let target = 0; target < forest.output.count; target++) {
    const own = yield* measureNodeLosses(
      engine,
      asRegression(forest),
      treeOfTarget(tree, target),
      truthOfTarget(rows, target),
    );
    for (let place = 0; place < losses.length; place++) losses[place] += own[place];
  }
  return losses;
}
