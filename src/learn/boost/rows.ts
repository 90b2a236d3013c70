// What a booster holds for each row: its target, weight and scores.

import { sum } from 'd3-array';
import type { Truth } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import type { SparseCells } from '../../data/sparse-cells.js';
import { divideValues, sumWeights } from '../../data/weights.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import type { BoostingPlan } from '../../kernel/records.generated.js';
import type { Work } from '../../kernel/work.js';
import { treesPerRound } from '../../model/kind.js';
import { totalsPerRow } from '../../model/predict/totals.js';
import { type Checkpoints, voteAtCheckpoints } from '../../model/predict/vote-at-checkpoints.js';
import type { Tree } from '../../model/tree/tree.js';
import { findVariancePower } from '../../objectives/index.js';
import type { Fitting } from '../plan.js';
import { voteOnSparse } from '../stage/sparse.js';
import { voteOnStaged } from '../vote-staged.js';
import { boostingKernels } from './kernels.js';
import { listRuns } from './runs.js';

/** Some rows of a table of columns, with their targets and weights. */
export interface RowSet {
  readonly columns: Pointer;
  /** In place of `columns`, where the rows are not the fit's own and the fit is of sparse columns. */
  readonly sparse?: readonly SparseCells[];
  readonly rows: Uint32Array;
  readonly targets: Float64Array;
  readonly weights: Float64Array | null;
  /** The same rows as they were given, before any class weights and rates. */
  readonly truth: Truth;
}

export const padded = (count: number): number => Math.ceil(count / 4) * 4;

/** Joins the training rows' values and the validation rows', each padded with zeros, as the kernels hold them. */
export function joinRows<List extends Float64Array | Uint32Array>(
  List: new (length: number) => List,
  parts: List[],
): List {
  const joined = new List(padded(parts[0].length) + padded(parts[1].length));
  joined.set(parts[0]);
  joined.set(parts[1], padded(parts[0].length));
  return joined;
}

/**
 * Under the variance power p, a rate has the Tweedie deviance of its amount if it weighs exposure^(2 - p). The weights
 * hold the exposure once already, which leaves exposure^(1 - p).
 */
function* weighRates({ settings }: Fitting, { weights, truth: { exposures } }: RowSet): Work<Float64Array | null> {
  const power = findVariancePower(settings) ?? 1;
  if (!exposures || power === 1) return weights;
  const { expWithoutTable, logarithm } = boostingKernels();
  const weighed = new Float64Array(exposures.length);
  const weigh = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      weighed[row] = (weights?.[row] ?? 1) * expWithoutTable(logarithm(exposures[row]) * (1 - power));
    }
  };
  yield* inSlices(exposures.length, weigh, 16);
  return weighed;
}

type RunFields = Pick<BoostingPlan, 'orderedRows' | 'runEnds'>;

export function* copyInRuns(fitting: Fitting, [training, validation]: readonly RowSet[]): Work<RunFields> {
  const {
    region,
    settings: { task },
  } = fitting;
  if (task !== 'ranking' && task !== 'survival') return { orderedRows: 0, runEnds: 0 };
  const runs = [
    yield* listRuns(fitting, training.truth),
    yield* listRuns(fitting, validation.truth, padded(training.rows.length)),
  ];
  const copyIn = (part: 'rows' | 'ends'): Pointer =>
    region.copyIn(joinRows(Uint32Array, [runs[0][part], runs[1][part]]));
  return { orderedRows: copyIn('rows'), runEnds: copyIn('ends') };
}

type RowFields = Pick<BoostingPlan, 'targets' | 'weights' | 'isWeighted' | 'weightUnit'>;

/** Copies the targets and weights into the arena. The weights are put in a unit near their mean, as is their total. */
export function* copyInRows(fitting: Fitting, sets: readonly RowSet[]): Work<RowFields & { totalWeight: number }> {
  const { region } = fitting;
  const [{ targets }] = sets;
  yield;
  const allWeights = [yield* weighRates(fitting, sets[0]), yield* weighRates(fitting, sets[1])];
  const [weights] = allWeights;
  const totalWeight = weights ? yield* sumWeights(weights) : targets.length;
  const weightUnit = boostingKernels().powerOfTwoBelow(totalWeight / targets.length);
  const scaled: Float64Array[] = [];
  for (const [index, given] of allWeights.entries()) {
    scaled.push(given ? yield* divideValues(given, weightUnit) : new Float64Array(sets[index].rows.length).fill(1));
  }
  yield;
  // Under survival the kernels' target is the event. Times count only by their order, which the runs give.
  const allTargets = sets.map((set) => set.truth.events ?? set.targets);
  const stagedTargets = region.copyIn(joinRows(Float64Array, allTargets));
  yield;
  return {
    targets: stagedTargets,
    weights: region.copyIn(joinRows(Float64Array, scaled)),
    isWeighted: weights !== null,
    weightUnit,
    totalWeight: totalWeight / weightUnit,
  };
}

/** Predicts a set's rows, and hands over the totals of each with its place in the set. */
export function* voteOnRows(
  fitting: Fitting,
  { columns, rows, sparse = fitting.sparse }: Pick<RowSet, 'columns' | 'rows' | 'sparse'>,
  trees: readonly Tree[],
  read: (place: number, totals: Float64Array, row: number) => void,
): Work<void> {
  const forest = { ...fitting.kind, trees };
  const stops = [trees.length];
  let place = 0;
  const readSlice: Checkpoints['read'] = (_, totals, firstRow, count) => {
    for (; rows[place] < firstRow + count; place++) read(place, totals, rows[place] - firstRow);
  };
  if (rows.length === 0) return;
  if (sparse) yield* voteOnSparse(fitting.engine, forest, sparse, { stops, read: readSlice });
  else if (columns === fitting.columns) yield* voteOnStaged(fitting, trees, readSlice);
  else yield* voteAtCheckpoints(fitting.engine, forest, { columns, rowCount: rows.length, stops, read: readSlice });
}

/** Writes the scores that earlier trees give. They are added up in the order of growing, so the bits are the same. */
export function* resumeScores(
  fitting: Fitting,
  sets: readonly RowSet[],
  trees: readonly Tree[],
  pointer: Pointer,
): Work<void> {
  const { engine, data, kind } = fitting;
  const outputs = treesPerRound(kind);
  const width = totalsPerRow(data.schema);
  const stride = sum(sets, ({ rows }) => padded(rows.length));
  const scores = new Float64Array(engine.memory.buffer, pointer, stride * outputs).fill(0);
  for (const [index, set] of sets.entries()) {
    const start = index * padded(sets[0].rows.length);
    yield* voteOnRows(fitting, set, trees, (place, totals, row) => {
      const first = (row + 1) * width - 1 - outputs;
      for (let output = 0; output < outputs; output++) scores[output * stride + start + place] = totals[first + output];
    });
  }
}
