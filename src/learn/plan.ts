// Puts the rules of one fit in the arena, beside its staged data.

import { hasCapability, traitsOf } from '../core/algorithms.js';
import { PLAN_BYTES } from '../core/kernel-constants.generated.js';
import { resolveCounts } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { takeValues } from '../data/column.js';
import type { Schema } from '../data/schema.js';
import { foldSlices } from '../data/slices.js';
import { criterionNumber } from '../kernel/criterion.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { writeRecord } from '../kernel/record.js';
import { PLAN } from '../kernel/records.generated.js';
import type { Work } from '../kernel/work.js';
import type { ModelKind } from '../model/kind.js';
import type { Tree } from '../model/tree/tree.js';
import type { Context } from '../parallel/context.js';
import { describeKind } from './origin.js';
import { planDraws } from './rows/bootstrap.js';
import { combineWeights, raiseLightWeights } from './rows/weights.js';
import { type Staged, viewOrder } from './stage/stage.js';
import { boundWeights, listExpectedEvents } from './survival/expected-events.js';

const CELLS_SEARCHED_PER_MILLISECOND = 300_000;
/** The cost of searching a cell by absolute error, where two classes or a mean cost 1. */
const MEDIAN_COST = 6;
/** This many targets add as much again to a search as one target takes. */
const TARGETS_PER_SEARCH = 6;

/** What the steps of one fit share. */
export interface Fitting extends Context, Staged {
  readonly settings: Settings;
  readonly kind: ModelKind;
  /** Sample weight times class weight, in the order of the data. */
  readonly weights: Float64Array | null;
  /** For survival trees: the staged rows' expected events, negated if censored. They are the plan's targets. */
  readonly expectedEvents?: Float64Array;
  readonly plan: Pointer;
  readonly millisecondsPerTree: number;
}

/** For each feature: 1 or -1 if predictions may only rise or only fall with it, and otherwise 0. */
export function listDirections({ features }: Schema, { monotonic }: Settings): Int8Array {
  return Int8Array.from(features, ({ name }) => (monotonic && Object.hasOwn(monotonic, name) ? monotonic[name] : 0));
}

/** C4.5 counts weight as it is. ID3 has no least size of its own, so the scale of the weights must not stop it. */
function* findCaseWeight(settings: Settings, weights: Float64Array | null): Work<number> {
  if (hasCapability(settings, 'binarySplits') || traitsOf(settings).followsC45 || !weights) return 1;
  const lower = (least: number, start: number, end: number): number =>
    weights.subarray(start, end).reduce((low, weight) => (weight > 0 && weight < low ? weight : low), least);
  return yield* foldSlices(weights.length, lower, Infinity);
}

export function* makePlan(context: Context, staged: Staged, settings: Settings): Work<Fitting> {
  const { engine, region } = context;
  const { exports } = engine;
  const { rowCount, schema } = staged.data;
  const { features, classes } = schema;
  const { cuts, tiesToEarliestColumn = false, followsC45 = false } = traitsOf(settings);
  const isClassic = !hasCapability(settings, 'binarySplits');
  const isLogRank = settings.criterion === 'log-rank';
  const counts = resolveCounts(settings, rowCount, features.length);
  const combined = yield* combineWeights(staged.data, settings);
  const weights = followsC45 ? yield* raiseLightWeights(combined) : isLogRank ? boundWeights(combined) : combined;

  const order = viewOrder(engine, staged.order, rowCount);
  function* stageWeights(values: Float64Array | null): Work<Pointer> {
    return values ? region.copyIn(order ? yield* takeValues(values, order) : values) : 0;
  }
  const rowWeights = yield* stageWeights(weights);
  // Only out-of-bag rows are scored, and `weights` is null where every sample weight is 1 and classes weigh alike.
  const given = settings.bootstrap && weights ? staged.data.weights : null;
  const sampleWeights = given === weights ? rowWeights : yield* stageWeights(given);
  const draws = yield* planDraws(context, staged, settings, rowWeights, sampleWeights);
  const expectedEvents = isLogRank && order ? yield* listExpectedEvents({ ...staged.data, weights }, order) : undefined;
  yield;

  // Past the number of rows a limit means the same, and this keeps it within 32 bits. ID3 and C4.5 count weight.
  const capped = (limit: number): number => Math.min(limit, isClassic ? 2 ** 30 - 1 : rowCount + 1);
  const maximumDepth = capped(settings.maxDepth ?? Infinity);
  const plan = writeRecord(engine.memory, region.allocate(PLAN_BYTES), PLAN, {
    columns: staged.columns,
    featureCount: features.length,
    rowCount,
    classCount: classes?.length ?? 0,
    targets: expectedEvents ? region.copyIn(expectedEvents) : staged.targets,
    sampleWeights,

    ...draws,
    balancesEachDraw: settings.bootstrap && settings.classWeight === 'balanced-subsample',
    isolates: false,

    criterion: criterionNumber(settings.criterion),
    cutsAtRandom: cuts === 'random',
    tiesToEarliestColumn,
    featuresPerTree: counts.maxFeaturesPerTree,
    featuresPerSplit: counts.maxFeatures,
    directions: settings.monotonic ? region.copyIn(listDirections(schema, settings)) : 0,

    isClassic,
    isC45: followsC45,
    scoresByRatio: settings.criterion === 'gain-ratio',
    caseWeight: yield* findCaseWeight(settings, weights),
    confidence: settings.confidenceFactor ?? 0,

    maximumDepth,
    minimumSplitRows: capped(counts.minSamplesSplit),
    minimumLeafRows: capped(counts.minSamplesLeaf),
    maximumLeaves: capped(settings.maxLeafNodes ?? 0),
    minimumWeightShare: settings.minWeightFractionLeaf,
    minimumDecrease: settings.minImpurityDecrease,
  });
  exports.preparePlan(plan);
  yield;

  const levels = Math.min(maximumDepth, Math.log2(rowCount + 1));
  const drawnRows = settings.bootstrap ? Math.ceil((draws.drawCount * rowCount) / draws.drawableCount) : 0;
  const cellsPerTree =
    drawnRows + rowCount + Math.min(rowCount, drawnRows || rowCount) * levels * (counts.maxFeatures + 2);
  const cellCost = settings.criterion === 'absolute-error' ? MEDIAN_COST : Math.log2(Math.max(2, classes?.length ?? 0));
  const millisecondsPerTree =
    (cellsPerTree * (cellCost + (schema.targets?.length ?? 0) / TARGETS_PER_SEARCH)) / CELLS_SEARCHED_PER_MILLISECOND;
  return {
    ...context,
    ...staged,
    settings,
    kind: describeKind(schema, settings),
    weights,
    expectedEvents,
    plan,
    millisecondsPerTree,
  };
}

/** The type of `growTrees`. It loads extensions, so an extension is given it and cannot import it. */
export type Grow = (fitting: Fitting, firstTree: number) => Work<Tree[]>;
