// Puts the rules of one fit in the arena, beside its staged data.

import { resolveCounts } from '../core/options.js';
import { isClassic, type Settings } from '../core/settings.js';
import { takeValues } from '../data/column.js';
import type { Schema } from '../data/schema.js';
import { criterionNumber, type Pointer } from '../kernel/exports.js';
import type { Work } from '../kernel/work.js';
import type { Context } from '../parallel/context.js';
import { combineWeights, countDraws } from './rows/weights.js';
import { type Staged, viewOrder } from './stage/stage.js';

const CELLS_SEARCHED_PER_MILLISECOND = 300_000;
/** Of searching a cell by absolute error, where two classes or a mean cost 1. */
const MEDIAN_COST = 6;

/** What the steps of one fit share. */
export interface Fitting extends Context, Staged {
  readonly settings: Settings;
  /** Sample weight times class weight, in the order of the data. */
  readonly weights: Float64Array | null;
  readonly plan: Pointer;
  readonly millisecondsPerTree: number;
}

/** For each feature: 1 or -1 if predictions may only rise or only fall with it, and otherwise 0. */
export function listDirections({ features }: Schema, { monotonic }: Settings): Int8Array {
  return Int8Array.from(features, ({ name }) => (monotonic && Object.hasOwn(monotonic, name) ? monotonic[name] : 0));
}

/** C4.5 counts weight as it is. ID3 has no least size of its own, so the scale of the weights must not stop it. */
function planClassic({ engine }: Context, plan: Pointer, settings: Settings, weights: Float64Array | null): void {
  const isC45 = settings.algorithm === 'c4.5';
  const lightest = weights?.reduce((least, weight) => (weight > 0 && weight < least ? weight : least), Infinity) ?? 1;
  const scoresByRatio = settings.criterion === 'gain-ratio';
  engine.exports.planClassic(plan, isC45, scoresByRatio, isC45 ? 1 : lightest, settings.confidenceFactor ?? 0);
}

export function* makePlan(context: Context, staged: Staged, settings: Settings): Work<Fitting> {
  const { engine, region } = context;
  const { exports } = engine;
  const { rowCount, schema } = staged.data;
  const { features, classes } = schema;
  const counts = resolveCounts(settings, rowCount, features.length);
  const weights = yield* combineWeights(staged.data, settings);
  const draws = countDraws(settings, rowCount, weights);

  const order = viewOrder(engine, staged.order, rowCount);
  const rowWeights = weights ? region.copyIn(order ? yield* takeValues(weights, order) : weights) : 0;
  const plan = region.allocate(exports.planBytes());
  exports.planData(plan, staged.columns, features.length, rowCount, classes?.length ?? 0, staged.targets, rowWeights);
  yield;

  const drawTableLength = weights && draws > 0 ? rowCount : 0;
  const balancesEachDraw = draws > 0 && settings.classWeight === 'balanced-subsample';
  exports.planDraws(
    plan,
    draws,
    balancesEachDraw,
    region.allocate(drawTableLength * 8),
    region.allocate(drawTableLength * 4),
  );
  yield;

  const { algorithm } = settings;
  exports.planSplits(
    plan,
    criterionNumber(settings.criterion),
    algorithm === 'extra-trees',
    algorithm === 'cart',
    counts.maxFeaturesPerTree,
    counts.maxFeatures,
    settings.monotonic ? region.copyIn(listDirections(schema, settings)) : 0,
  );
  if (isClassic(algorithm)) planClassic(context, plan, settings, weights);

  // Past the number of rows a limit means the same, and this keeps it within 32 bits. ID3 and C4.5 count weight.
  const capped = (limit: number): number => Math.min(limit, isClassic(algorithm) ? 2 ** 30 - 1 : rowCount + 1);
  const maximumDepth = capped(settings.maxDepth ?? Infinity);
  exports.planStops(
    plan,
    maximumDepth,
    capped(counts.minSamplesSplit),
    capped(counts.minSamplesLeaf),
    capped(settings.maxLeafNodes ?? 0),
    settings.minWeightFractionLeaf,
    settings.minImpurityDecrease,
  );

  const levels = Math.min(maximumDepth, Math.log2(rowCount + 1));
  const cellsPerTree = draws + rowCount + Math.min(rowCount, draws || rowCount) * levels * (counts.maxFeatures + 2);
  const cellCost = settings.criterion === 'absolute-error' ? MEDIAN_COST : Math.log2(Math.max(2, classes?.length ?? 0));
  const millisecondsPerTree = (cellsPerTree * cellCost) / CELLS_SEARCHED_PER_MILLISECOND;
  return { ...context, ...staged, settings, weights, plan, millisecondsPerTree };
}
