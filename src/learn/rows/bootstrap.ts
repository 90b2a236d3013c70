// Plans which rows each tree draws. Rows, or whole groups, are drawn with equal odds whatever they weigh, so a heavy
// row neither crowds light ones out of the trees nor itself out of the out-of-bag score. Weights then go to the tree.

import type { Settings } from '../../core/settings.js';
import type { Steps } from '../../core/steps.js';
import { takeValues } from '../../data/column.js';
import { inSlices } from '../../data/slices.js';
import { countOtherWeights, sumWeights } from '../../data/weights.js';
import { TWIN_BYTES_PER_ROW, twinsJob } from '../../jobs/twins.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import type { Plan } from '../../kernel/records.generated.js';
import { runOneJob, type Work } from '../../kernel/work.js';
import type { Context } from '../../parallel/context.js';
import { type Staged, viewOrder } from '../stage/stage.js';
import { countDraws } from './weights.js';

/** The share of rows that a bootstrap draws: 1 - 1/e. */
const IN_BAG_SHARE = 0.632;
/** A light class keeps at least this share of its drawn rows, and a class of up to so many rows keeps them all. */
const LEAST_KEPT_SHARE = 0.2;
const FEWEST_THINNED_ROWS = 32;
/** Fewer groups make too few different bags, so rows are also sampled within each. */
const FEWEST_VARIED_GROUPS = 10;
/** The chance that a row of a table of counts joins a tree that did not draw it. It is then in nine trees of ten. */
const JOINING_CHANCE = 0.75;
/** Keeps a weight above 0 however far it is below the mean. */
const LIGHTEST = 1e-100;
const CELLS_HASHED_PER_MILLISECOND = 500_000;
/** Finding a row's hash in the table takes as long as hashing so many cells. */
const LOOK_UP_COST = 25;

/** The fields of the plan that say which rows a tree takes, and what they weigh. */
export type Draws = Pick<Plan, 'weights' | 'drawCount' | 'drawables' | 'drawableCount' | 'leaders' | 'keepChances'>;

const NO_DRAWS = { drawCount: 0, drawables: 0, drawableCount: 0, leaders: 0, keepChances: 0 } as const;

/** Each array is in the order of the staged rows. */
interface Rows {
  readonly count: number;
  readonly targets: Float64Array;
  readonly sampleWeights: Float64Array | null;
  /** Sample weight times class weight. */
  readonly weights: Float64Array | null;
}

/** About 1 - exp(-draws): the chance that a row is drawn at all, where it expects so many draws. */
const chanceOfAny = (draws: number): number => 1 - 1 / (1 + draws * (1 + draws * (1 / 2 + draws / 6)));

/**
 * A full tree ends in pure leaves, where weights change nothing. So a class weight acts by undersampling: the lighter
 * classes reach fewer trees, relative to the heaviest, as if rows were drawn by class weight. The power of 1.5 makes
 * up for the heaviest class being out of bag as often as any other, and gives at least the recall of such a draw.
 */
function* findKeptShares({ count, targets, sampleWeights, weights }: Rows, classCount: number): Steps<Float64Array> {
  const [factors, sizes] = [new Float64Array(classCount), new Float64Array(classCount)];
  let [total, sampleTotal] = [0, 0];
  yield* inSlices(count, (start, end) => {
    for (let row = start; row < end; row++) {
      const sampleWeight = sampleWeights ? sampleWeights[row] : 1;
      const weight = weights ? weights[row] : 1;
      if (sizes[targets[row]]++ === 0) factors[targets[row]] = weight / sampleWeight;
      total += weight;
      sampleTotal += sampleWeight;
    }
  });
  const chances = factors.map((factor) => chanceOfAny(factor / (total / sampleTotal)));
  const highest = chances.reduce((most, chance) => Math.max(most, chance));
  return chances.map((chance, label) => {
    const ratio = chance / highest || 0;
    return Math.min(1, Math.max(ratio * Math.sqrt(ratio), LEAST_KEPT_SHARE, FEWEST_THINNED_ROWS / sizes[label]));
  });
}

/**
 * In a table of counts, rows with equal features share out one cell's targets. A tree that lacks the heavy one gives
 * the light one the whole cell, so these rows are left out only as often as the out-of-bag score needs.
 */
function findCountedRows({ data: { rowCount, schema }, columns }: Staged, weights: Pointer): Work<Uint8Array> {
  const featureCount = schema.features.length;
  const milliseconds = (rowCount * (featureCount + LOOK_UP_COST)) / CELLS_HASHED_PER_MILLISECOND;
  const batch = { job: twinsJob, milliseconds, workspaceBytes: rowCount * TWIN_BYTES_PER_ROW };
  return runOneJob(batch, { columns, featureCount, rowCount, weights });
}

/** Null if every drawn row is kept and no other joins. See `keepChances` in assembly/grow/plan.ts. */
function* listKeepChances(
  staged: Staged,
  settings: Settings,
  rows: Rows,
  sampleWeights: Pointer,
): Work<Float32Array | null> {
  const { schema, groups } = staged.data;
  const { classWeight, maxSamples } = settings;
  const hasClassWeights = classWeight !== null && classWeight !== 'balanced-subsample';
  const ofClass = schema.classes && hasClassWeights ? yield* findKeptShares(rows, schema.classes.length) : null;
  const ofGroup = groups && groups.count < FEWEST_VARIED_GROUPS ? IN_BAG_SHARE : 1;
  const counted =
    sampleWeights && !groups && maxSamples === null ? yield* findCountedRows(staged, sampleWeights) : null;
  if (!ofClass && ofGroup === 1 && !counted?.includes(1)) return null;
  const chances = new Float32Array(rows.count);
  yield* inSlices(rows.count, (start, end) => {
    for (let row = start; row < end; row++) {
      chances[row] = counted?.[row] ? 1 + JOINING_CHANCE : ofGroup * (ofClass ? ofClass[rows.targets[row]] : 1);
    }
  });
  return chances;
}

/** Scales the weights to a mean of 1, and divides each by how often its row is taken. Null if all are then 1. */
function* weighDraws({ count, weights }: Rows, chances: Float32Array | null): Steps<Float64Array | null> {
  if (!weights || (yield* countOtherWeights(weights, weights[0])) === 0) return null;
  const mean = (yield* sumWeights(weights)) / count;
  const scaled = new Float64Array(count);
  yield* inSlices(count, (start, end) => {
    for (let row = start; row < end; row++) {
      const chance = chances ? chances[row] : 1;
      const taken = chance > 1 ? IN_BAG_SHARE + (1 - IN_BAG_SHARE) * JOINING_CHANCE : chance;
      scaled[row] = weights[row] && Math.max(LIGHTEST, weights[row] / mean / taken);
    }
  });
  return scaled;
}

/** A group is drawn by its leader, its first row with any weight. Without groups, each such row leads itself. */
function* listLeaders(
  { count, weights }: Rows,
  groupOfRow: Uint32Array | null,
): Steps<{ drawables: Uint32Array; leaders: Uint32Array }> {
  const leaderOfGroup = new Int32Array(count).fill(-1);
  const [drawables, leaders] = [new Uint32Array(count), new Uint32Array(count)];
  let found = 0;
  yield* inSlices(count, (start, end) => {
    for (let row = start; row < end; row++) {
      const group = groupOfRow ? groupOfRow[row] : row;
      if (leaderOfGroup[group] >= 0 || weights?.[row] === 0) continue;
      leaderOfGroup[group] = row;
      drawables[found++] = row;
    }
  });
  yield* inSlices(count, (start, end) => {
    for (let row = start; row < end; row++) {
      const leader = leaderOfGroup[groupOfRow ? groupOfRow[row] : row];
      leaders[row] = leader < 0 ? row : leader;
    }
  });
  return { drawables: drawables.subarray(0, found), leaders };
}

/** `weights` and `sampleWeights` are in the arena, in the order of the staged rows, or 0. */
export function* planDraws(
  context: Context,
  staged: Staged,
  settings: Settings,
  weights: Pointer,
  sampleWeights: Pointer,
): Work<Draws> {
  if (!settings.bootstrap) return { ...NO_DRAWS, weights };
  const { engine, region } = context;
  const { rowCount: count, groups } = staged.data;
  const view = (start: Pointer): Float64Array => new Float64Array(engine.memory.buffer, start, count);
  const rows = {
    count,
    targets: view(staged.targets),
    weights: weights ? view(weights) : null,
    sampleWeights: sampleWeights ? view(sampleWeights) : null,
  };
  const order = viewOrder(engine, staged.order, count);
  const groupOfRow = groups && order ? yield* takeValues(groups.ofRow, order) : (groups?.ofRow ?? null);
  const units = groups || rows.weights?.includes(0) ? yield* listLeaders(rows, groupOfRow) : null;
  const drawableCount = units?.drawables.length ?? count;
  const chances = yield* listKeepChances(staged, settings, rows, sampleWeights);
  const drawWeights = yield* weighDraws(rows, chances);
  return {
    weights: drawWeights ? region.copyIn(drawWeights) : 0,
    drawCount: Math.max(1, Math.round(countDraws(settings, count) * (drawableCount / count))),
    drawables: units ? region.copyIn(units.drawables) : 0,
    drawableCount,
    leaders: units && groups ? region.copyIn(units.leaders) : 0,
    keepChances: chances ? region.copyIn(chances) : 0,
  };
}
