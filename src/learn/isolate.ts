// Isolation forests. Random cuts isolate a strange row sooner than an ordinary one, so a leaf holds the length of its
// path, as a multiple of the mean for the rows that its tree drew.

import { quickselect } from 'd3-array';
import { refuseOption } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { TrainingData } from '../data/schema.js';
import { stageColumns } from '../kernel/columns.js';
import type { Work } from '../kernel/work.js';
import { predictTotals } from '../model/predict/predict-rows.js';
import { decide } from '../model/predict/totals.js';
import type { Forest, ModelState } from '../model/state.js';
import { compact, type Tree } from '../model/tree/tree.js';
import { listDepths } from '../model/tree/tree-index.js';
import type { Context } from '../parallel/context.js';
import { growTrees } from './grow/trees.js';
import { makePlan } from './plan.js';
import { countDraws } from './rows/weights.js';
import { checkCapacity } from './stage/capacity.js';

/** The score of a row whose paths are of the mean length. */
const MIDDLE_SCORE = 0.5;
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

function* growIsolating(context: Context, data: TrainingData, settings: Settings, firstTree: number): Work<Tree[]> {
  const { engine, region } = context;
  const { rowCount, schema } = data;
  const draws = Math.min(rowCount, countDraws({ ...settings, bootstrap: true }, rowCount, null));
  if (draws < 2) refuseOption('An isolation tree needs 2 rows or more, and has 1. Give more, or raise `maxSamples`.');
  checkCapacity(data, { needsValues: true, isOrdered: false });
  yield { claimedBytes: data.columns.reduce((bytes, cells) => bytes + cells.byteLength, 0) };
  // Ranking would cost more than the few rows that are drawn could repay.
  const columns = yield* stageColumns(engine, region, schema.features, data.columns, { start: 0, end: rowCount });
  const maxDepth = settings.maxDepth ?? 32 - Math.clz32(draws - 1);
  const asExtraTrees = { ...settings, algorithm: 'extra-trees', criterion: 'squared-error', maxDepth } as const;
  const fitting = yield* makePlan(context, { data, columns, targets: 0, order: 0, digests: [] }, asExtraTrees);
  engine.exports.planIsolation(fitting.plan, draws);
  const millisecondsPerTree = (draws * Math.log2(draws)) / STEPS_PER_MILLISECOND;
  const trees = yield* growTrees({ ...fitting, millisecondsPerTree }, firstTree);
  for (const [index, tree] of trees.entries()) {
    trees[index] = withPathLengths(context, tree, draws);
    yield;
  }
  return trees;
}

function* findThreshold({ engine }: Context, forest: Forest, data: TrainingData): Work<number> {
  const { contamination } = forest.settings;
  if (contamination === null) return MIDDLE_SCORE;
  const scores = new Float64Array(data.rowCount);
  yield* predictTotals(engine, forest, data, (totals, firstRow, count) => {
    for (let row = 0; row < count; row++) scores[firstRow + row] = decide(totals, row, forest);
  });
  const lastOrdinary = data.rowCount - 1 - Math.round(contamination * data.rowCount);
  quickselect(scores, lastOrdinary);
  return scores[lastOrdinary];
}

export function* isolate(
  context: Context,
  data: TrainingData,
  settings: Settings,
  { trees: earlier, notes }: Pick<ModelState, 'trees' | 'notes'> = { trees: [], notes: data.notes },
): Work<ModelState> {
  const trees = [...earlier, ...(yield* growIsolating(context, data, settings, earlier.length))];
  const forest = { schema: data.schema, settings, trees };
  const anomalyThreshold = yield* findThreshold(context, forest, data);
  return { ...forest, notes, oob: null, trainingDigest: 0, anomalyThreshold };
}
