// Puts all that the rounds of boosting share in the arena: bins, targets, weights, scores and rules.

import { max, min, sum } from 'd3-array';
import { LIMITS } from '../core/limits.js';
import { refuseOption, resolveCounts } from '../core/options.js';
import { treeSeed } from '../core/seeds.js';
import type { Settings } from '../core/settings.js';
import { binJob, bundleJob, interleaveJob, startScoresJob } from '../jobs/boost.js';
import type { Pointer } from '../kernel/exports.js';
import { type Dealer, dealRanges, runRanges } from '../kernel/ranges.js';
import { runBatch, runOneJob, type Work, withRegion } from '../kernel/work.js';
import { treesPerRound } from '../model/rounds.js';
import { totalsPerRow } from '../model/totals.js';
import type { Tree } from '../model/tree.js';
import { type Fitting, listDirections } from './plan.js';
import type { RowSet } from './validation.js';
import { voteInStages } from './vote-in-stages.js';

/** In the order of `Loss` in assembly/boost/booster.ts. */
const KERNEL_LOSSES = ['squared-error', 'huber', 'quantile', 'poisson', 'logistic', 'softmax'];
const CELLS_BINNED_PER_MILLISECOND = 300_000;
const CELLS_BOOSTED_PER_MILLISECOND = 800_000;

export interface BoostPlan {
  readonly booster: Pointer;
  readonly outputs: number;
  readonly millisecondsPerRound: number;
}

function kernelLoss({ loss }: Settings, classCount: number): number {
  if (loss === 'log-loss') return KERNEL_LOSSES.indexOf(classCount === 2 ? 'logistic' : 'softmax');
  return KERNEL_LOSSES.indexOf(loss === 'absolute-error' ? 'quantile' : (loss as string));
}

/** Dividing by it loses nothing. */
function powerOfTwoBelow(size: number): number {
  const bits = new BigUint64Array(Float64Array.of(size).buffer).map((word) => word & (0x7ffn << 52n));
  return new Float64Array(bits.buffer)[0] || 1;
}

const padded = (count: number): number => Math.ceil(count / 4) * 4;

/** As the kernels hold rows: those to train on, and then those to validate on, each padded with zeros. */
function joinRows<List extends Float64Array | Uint32Array>(List: new (length: number) => List, parts: List[]): List {
  const joined = new List(padded(parts[0].length) + padded(parts[1].length));
  joined.set(parts[0]);
  joined.set(parts[1], padded(parts[0].length));
  return joined;
}

function* planData(fitting: Fitting, booster: Pointer, sets: readonly RowSet[], scores: Pointer): Work<number> {
  const { engine, region, data, settings } = fitting;
  const [{ targets, weights }] = sets;
  const totalWeight = weights ? sum(weights) : targets.length;
  const weightUnit = powerOfTwoBelow(totalWeight / targets.length);
  const scaled = sets.map(
    (set) => set.weights?.map((weight) => weight / weightUnit) ?? new Float64Array(set.rows.length).fill(1),
  );
  yield;
  const spread = (): number => (max(targets) as number) - (min(targets) as number);
  const targetSize = data.schema.classes ? 1 : settings.loss === 'poisson' ? sum(targets) / targets.length : spread();
  yield;
  engine.exports.planBoosterData(
    booster,
    region.copyIn(
      joinRows(
        Float64Array,
        sets.map((set) => set.targets),
      ),
    ),
    region.copyIn(joinRows(Float64Array, scaled)),
    scores,
    weights !== null,
    weightUnit,
    powerOfTwoBelow(targetSize),
    region.copyIn(listDirections(data.schema, settings)),
  );
  return totalWeight / weightUnit;
}

function planRules({ engine, data, settings }: Fitting, booster: Pointer, rowCount: number, totalWeight: number): void {
  const counts = resolveCounts(settings, rowCount, data.schema.features.length);
  const maxSamples = settings.maxSamples ?? 1;
  const maxDepth = Math.min(settings.maxDepth ?? Infinity, LIMITS.boostedLeaves);
  const leaves = Math.min(
    settings.maxLeafNodes ?? Infinity,
    2 ** maxDepth,
    Math.ceil(rowCount / counts.minSamplesLeaf),
  );
  if (leaves > LIMITS.boostedLeaves) {
    refuseOption(`A boosted tree has at most ${LIMITS.boostedLeaves} leaves. Lower \`maxLeafNodes\` or \`maxDepth\`.`);
  }
  engine.exports.planBoosterRules(
    booster,
    treeSeed(settings.seed, 0),
    settings.learningRate as number,
    settings.l2Regularization as number,
    settings.quantile ?? 0.5,
    maxSamples > 1 ? maxSamples / rowCount : maxSamples,
    settings.minImpurityDecrease,
    totalWeight,
    counts.maxFeaturesPerTree,
    counts.maxFeatures,
    leaves,
    maxDepth,
    Math.min(counts.minSamplesSplit, rowCount + 1),
    Math.min(counts.minSamplesLeaf, rowCount + 1),
  );
}

function* binFeatures(fitting: Fitting, booster: Pointer, sets: readonly RowSet[], total: number): Work<void> {
  const { engine, region, data, settings } = fitting;
  const { exports } = engine;
  const { features } = data.schema;
  const rows = joinRows(
    Uint32Array,
    sets.map((set) => set.rows),
  );
  const milliseconds = (features.length * rows.length) / CELLS_BINNED_PER_MILLISECOND;
  const common = {
    booster,
    columns: sets[0].columns,
    validation: sets[1].columns,
    maxBins: settings.maxBins as number,
  };
  const mostCategories = max(features, ({ categories }) => categories?.length ?? 0) as number;
  yield* withRegion(engine, (listRegion) => {
    const listed = listRegion.copyIn(rows);
    return runRanges({
      job: binJob,
      milliseconds,
      workspaceBytes: exports.rankScratchBytes(data.rowCount + mostCategories),
      count: features.length,
      inputOf: (range) => ({ ...common, features: range, rows: listed }),
    });
  });
  const room = region.allocate(Math.floor(features.length / 2) * rows.length);
  const bundling = { job: bundleJob, milliseconds: milliseconds / 4, workspaceBytes: exports.BUNDLING_BYTES.value };
  const cells = region.allocate((yield* runOneJob(bundling, { booster, room })) * rows.length);
  let nextGroups: Dealer | undefined;
  // It is given the time of all the rounds, so that it is told of the threads that they will have.
  yield* runBatch({
    job: interleaveJob,
    milliseconds: total,
    workspaceBytes: 0,
    next(threads) {
      nextGroups ??= dealRanges(exports.planGroups(booster, threads, cells), milliseconds);
      const groups = nextGroups(threads);
      return groups && { booster, groups };
    },
  });
}

/** The scores that earlier trees give, added up in the order in which growing them did. */
function* resumeScores(
  fitting: Fitting,
  sets: readonly RowSet[],
  trees: readonly Tree[],
  scores: Float64Array,
): Work<void> {
  const { engine, data, settings } = fitting;
  const forest = { schema: data.schema, settings, trees };
  const outputs = treesPerRound(forest);
  const width = totalsPerRow(data.schema);
  for (const [index, { columns, rows }] of sets.entries()) {
    const rowCount = (rows.at(-1) ?? -1) + 1;
    const start = index * padded(sets[0].rows.length);
    let place = 0;
    yield* voteInStages(engine, forest, {
      columns,
      rowCount,
      stops: [trees.length],
      read(_, totals, firstRow, count) {
        for (; rows[place] < firstRow + count; place++) {
          const first = (rows[place] - firstRow + 1) * width - 1 - outputs;
          for (let output = 0; output < outputs; output++) {
            scores[(output * scores.length) / outputs + start + place] = totals[first + output];
          }
        }
      },
    });
  }
}

/** `sets` are the rows to train on and those to validate on. */
export function* planBoosting(fitting: Fitting, sets: readonly RowSet[], earlier: readonly Tree[]): Work<BoostPlan> {
  const { engine, region, data, settings } = fitting;
  const { exports } = engine;
  const { features, classes } = data.schema;
  const outputs = treesPerRound({ schema: data.schema, settings });
  const [rowCount, validationCount] = sets.map(({ rows }) => rows.length);
  const shape = [
    kernelLoss(settings, classes?.length ?? 0),
    outputs,
    features.length,
    rowCount,
    validationCount,
  ] as const;
  const booster = region.allocate(exports.layOutBooster(region.allocate(exports.RECORD_BYTES.value), ...shape));
  exports.layOutBooster(booster, ...shape);
  const scoreCount = outputs * (padded(rowCount) + padded(validationCount));
  const scores = region.allocate(scoreCount * 8);
  planRules(fitting, booster, rowCount, yield* planData(fitting, booster, sets, scores));
  yield;

  const millisecondsPerRound = (outputs * (rowCount + 2000) * (features.length + 8)) / CELLS_BOOSTED_PER_MILLISECOND;
  yield* binFeatures(fitting, booster, sets, millisecondsPerRound * settings.nEstimators);
  if (earlier.length > 0) {
    yield* resumeScores(fitting, sets, earlier, new Float64Array(engine.memory.buffer, scores, scoreCount).fill(0));
  } else {
    const milliseconds = scoreCount / CELLS_BINNED_PER_MILLISECOND;
    yield* runOneJob({ job: startScoresJob, milliseconds, workspaceBytes: rowCount * 16 }, { booster, outputs });
  }
  return { booster, outputs, millisecondsPerRound };
}
