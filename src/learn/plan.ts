// Puts the data and the rules of one fit in the arena, where every thread reads them.

import { type Progress, resolveCounts } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { TrainingData } from '../data/schema.js';
import { orderRowsJob, rankJob } from '../jobs/rank.js';
import type { Region } from '../kernel/arena.js';
import { stageColumns } from '../kernel/columns.js';
import { CRITERIA, type Pointer, type TrainingExports } from '../kernel/exports.js';
import { dealRanges, type Engine, runBatch, type Work } from '../kernel/work.js';
import { countDraws } from './weights.js';

const CELLS_RANKED_PER_MILLISECOND = 100_000;
const CELLS_SEARCHED_PER_MILLISECOND = 300_000;

/** What the steps of one fit share. */
export interface Fitting {
  readonly engine: Engine<TrainingExports>;
  readonly region: Region;
  readonly data: TrainingData;
  readonly settings: Settings;
  /** Sample weight times class weight. */
  readonly weights: Float64Array | null;
  readonly report: (progress: Progress) => void;
}

export interface Plan {
  readonly pointer: Pointer;
  readonly columns: Pointer;
  /** Which row of the data each row of `columns` is, or 0 if they are in the same order. */
  readonly order: Pointer;
  readonly workspaceBytes: number;
  readonly millisecondsPerTree: number;
}

function* rankColumns({ engine, region, data, settings, report }: Fitting, order: Pointer): Work<Pointer> {
  const { rowCount, schema } = data;
  const columns = yield* stageColumns(engine, region, schema.features, data.columns, { start: 0, end: rowCount });
  const onlyToShrink = settings.algorithm === 'extra-trees';
  const features = schema.features.map(({ categories }, index) => ({
    index,
    codes: categories ? 0 : region.allocate(rowCount * (onlyToShrink ? 2 : 4)),
  }));
  const total = features.length;
  const milliseconds = (total * rowCount) / CELLS_RANKED_PER_MILLISECOND;
  const nextRange = dealRanges({ start: 0, end: total }, milliseconds);
  let done = 0;
  yield* runBatch({
    job: rankJob,
    milliseconds,
    workspaceBytes: engine.exports.rankScratchBytes(rowCount),
    next(threads) {
      const range = nextRange(threads);
      return range && { columns, rowCount, onlyToShrink, order, features: features.slice(range.start, range.end) };
    },
    accept(_, input) {
      done += input.features.length;
      report({ phase: 'rank', done, total });
    },
  });
  return columns;
}

/** The kernels find a class as one run of rows, and a median by counting along them. */
function* orderByTarget(
  { engine, region, data: { rowCount } }: Fitting,
  targets: Pointer,
  weights: Pointer,
): Work<Pointer> {
  const order = region.allocate(rowCount * 4);
  const inputs = [{ targets, weights, rowCount, order }];
  yield* runBatch({
    job: orderRowsJob,
    milliseconds: rowCount / CELLS_RANKED_PER_MILLISECOND,
    workspaceBytes: engine.exports.rankScratchBytes(rowCount),
    next: () => inputs.pop(),
  });
  return order;
}

export function* makePlan(fitting: Fitting): Work<Plan> {
  const { engine, region, data, settings, weights } = fitting;
  const { exports } = engine;
  const { rowCount } = data;
  const { features, classes } = data.schema;
  const counts = resolveCounts(settings, rowCount, features.length);
  const draws = countDraws(settings, rowCount, weights);

  const targets = region.copyIn(data.targets);
  const rowWeights = weights ? region.copyIn(weights) : 0;
  const isOrdered = classes !== null || settings.criterion === 'absolute-error';
  const order = isOrdered ? yield* orderByTarget(fitting, targets, rowWeights) : 0;
  const columns = yield* rankColumns(fitting, order);
  const pointer = region.allocate(exports.planBytes());
  exports.planData(pointer, columns, features.length, rowCount, classes?.length ?? 0, targets, rowWeights);

  const drawTableLength = weights && draws > 0 ? rowCount : 0;
  const balancesEachDraw = draws > 0 && settings.classWeight === 'balanced-subsample';
  exports.planDraws(
    pointer,
    draws,
    balancesEachDraw,
    region.allocate(drawTableLength * 8),
    region.allocate(drawTableLength * 4),
  );

  const { algorithm } = settings;
  const criterion = CRITERIA.indexOf(settings.criterion);
  exports.planSplits(
    pointer,
    criterion,
    algorithm === 'extra-trees',
    algorithm === 'cart',
    counts.maxFeaturesPerTree,
    counts.maxFeatures,
  );

  // Past the number of rows a limit means the same, and this keeps it within 32 bits.
  const capped = (limit: number): number => Math.min(limit, rowCount + 1);
  const maximumDepth = capped(settings.maxDepth ?? Infinity);
  exports.planStops(
    pointer,
    maximumDepth,
    capped(counts.minSamplesSplit),
    capped(counts.minSamplesLeaf),
    capped(settings.maxLeafNodes ?? 0),
    settings.minWeightFractionLeaf,
    settings.minImpurityDecrease,
  );

  const levels = Math.min(maximumDepth, Math.log2(rowCount + 1));
  const cellsPerTree = draws + rowCount + Math.min(rowCount, draws || rowCount) * levels * (counts.maxFeatures + 2);
  return {
    pointer,
    columns,
    order,
    workspaceBytes: exports.layOutWorkspace(pointer, region.allocate(exports.RECORD_BYTES.value)),
    millisecondsPerTree: cellsPerTree / CELLS_SEARCHED_PER_MILLISECOND,
  };
}
