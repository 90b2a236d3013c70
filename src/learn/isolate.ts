// Isolation forests. Random cuts isolate a strange row sooner than an ordinary one, so a leaf holds the length of its
// path, as a multiple of the mean for the rows that its tree drew.

import { sum } from 'd3-array';
import { refuseOption } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { TrainingData } from '../data/schema.js';
import { type Work, withRegion } from '../kernel/work.js';
import type { ModelState } from '../model/state.js';
import { compact, type Tree } from '../model/tree/tree.js';
import { listDepths } from '../model/tree/tree-index.js';
import type { Context } from '../parallel/context.js';
import { findAnomalyThreshold } from './anomaly-threshold.js';
import { describeKind } from './origin.js';
import { type Grow, makePlan } from './plan.js';
import { countDraws } from './rows/weights.js';
import { checkCapacity } from './stage/capacity.js';
import { stageValues } from './stage/sparse-columns.js';

/** The most trees of each fold's forest, by which a small table's default threshold is set. */
const MOST_FOLD_TREES = 100;
const STEPS_PER_MILLISECOND = 50_000;

function withPathLengths({ engine: { exports } }: Context, tree: Tree, draws: number): Tree {
  const depths = listDepths(tree).filter((_, node) => tree.childCounts[node] === 0);
  const mean = exports.meanPathLength(draws);
  // The rows that share a leaf would have taken more cuts.
  const values = Float64Array.from(depths).map(
    (depth, leaf) => (depth + exports.meanPathLength(tree.samples[leaf])) / mean,
  );
  return { ...tree, values: compact(values), impurities: new Uint8Array(values.length) };
}

function* growIsolating(
  grow: Grow,
  context: Context,
  data: TrainingData,
  settings: Settings,
  firstTree: number,
): Work<Tree[]> {
  const { engine } = context;
  const { rowCount, schema } = data;
  const draws = Math.min(rowCount, countDraws(settings, rowCount));
  if (draws < 2) refuseOption('An isolation tree needs 2 rows or more, and has 1. Give more, or raise `maxSamples`.');
  checkCapacity(data, { needsValues: true, isOrdered: false });
  yield { claimedBytes: data.columns.reduce((bytes, cells) => bytes + cells.byteLength, 0) };
  // Ranking would cost more than the few rows that are drawn could repay.
  const columns = yield* stageValues(context, schema.features, data);
  const maxDepth = settings.maxDepth ?? 32 - Math.clz32(draws - 1);
  const asExtraTrees = { ...settings, algorithm: 'extra-trees', criterion: 'squared-error', maxDepth } as const;
  const fitting = yield* makePlan(context, { data, columns, targets: 0, order: 0, digests: [] }, asExtraTrees);
  engine.exports.planIsolation(fitting.plan, draws);
  const millisecondsPerTree = (draws * Math.log2(draws)) / STEPS_PER_MILLISECOND;
  const trees = yield* grow({ ...fitting, millisecondsPerTree }, firstTree);
  for (const [index, tree] of trees.entries()) {
    trees[index] = withPathLengths(context, tree, draws);
    yield;
  }
  return trees;
}

export function* isolate(
  grow: Grow,
  context: Context,
  data: TrainingData,
  settings: Settings,
  { trees: earlier, notes }: Pick<ModelState, 'trees' | 'notes'> = { trees: [], notes: data.notes },
): Work<ModelState> {
  const trees = [...earlier, ...(yield* growIsolating(grow, context, data, settings, earlier.length))];
  const forest = { ...describeKind(data.schema, settings), trees };
  const threshold = yield* findAnomalyThreshold(context.engine, forest, settings, data, (rows) =>
    withRegion(context.engine, function* (region) {
      const part = { ...data, ...rows, targets: data.targets.subarray(0, rows.rowCount) };
      const maxSamples = Math.min(rows.rowCount, sum(trees[0].samples));
      const alike = { ...settings, maxSamples, nEstimators: Math.min(settings.nEstimators, MOST_FOLD_TREES) };
      return { ...forest, trees: yield* growIsolating(grow, { ...context, region, report: () => {} }, part, alike, 0) };
    }),
  );
  const output = { ...forest.output, threshold };
  return { ...forest, output, notes, oob: null, origin: { settings, trainingDigest: 0 } };
}
