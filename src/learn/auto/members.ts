// Boosts one member of the blend on the features that it is offered.

import { range } from 'd3-array';
import { listIndexes } from '../../core/arrays.js';
import { treeSeed } from '../../core/seeds.js';
import type { Settings } from '../../core/settings.js';
import { columnsOf } from '../../features/columns.js';
import { pickColumns } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { type Work, withRegion } from '../../kernel/work.js';
import { compact } from '../../model/tree/tree.js';
import type { Context } from '../../parallel/context.js';
import { binFeatures } from '../boost/bins.js';
import { type Rounds, runRounds } from '../boost/boost.js';
import { makePlan } from '../plan.js';
import type { TestRows } from '../stage/fold.js';
import { keepFeatures, type Staged } from '../stage/stage.js';
import { COMMON_SETTINGS, isOfferedTo, type Member } from './efforts.js';

/** A share of very few features would leave most nodes without one that matters. */
const LEAST_FEATURES_PER_SPLIT = 3;

export interface Schedule extends Pick<Settings, 'learningRate' | 'nEstimators' | 'earlyStopping'> {
  /** Tells this fit's random numbers from every other's. */
  readonly stream: number;
}

/** Every bin costs time at every node, and a small table cannot tell neighbouring bins apart. */
const ROWS_PER_BIN = 32;
const FEWEST_BINS = 63;

function withBinsFor({ data }: Staged, settings: Settings): Settings {
  const wanted = Math.max(FEWEST_BINS, Math.floor(data.rowCount / ROWS_PER_BIN));
  return { ...settings, maxBins: Math.min(wanted, settings.maxBins as number) };
}

/** The rows that members learn from, and any that they stop by. */
export interface MemberData {
  readonly staged: Staged;
  readonly heldOut?: TestRows;
  /** The bins of all the features, unless they are sparse or other machines do the boosting. */
  readonly dataset?: Pointer;
}

/** Bins the rows once for all the members. */
export function* prepareMemberData(
  context: Context,
  staged: Staged,
  settings: Settings,
  heldOut?: TestRows,
): Work<MemberData> {
  if (context.remote || staged.sparse) return { staged, heldOut };
  const sets = [
    { columns: staged.columns, rows: listIndexes(staged.data.rowCount) },
    { columns: (heldOut ?? staged).columns, rows: listIndexes(heldOut?.targets.length ?? 0) },
  ];
  const dataset = yield* binFeatures({ ...context, ...staged, settings: withBinsFor(staged, settings) }, sets);
  return { staged, heldOut, dataset };
}

/** The trees test the features of `staged`. With `heldOut` rows, each round has their loss. */
export function boostMember(
  context: Context,
  { staged, heldOut, dataset }: MemberData,
  base: Settings,
  member: Member,
  { stream, ...schedule }: Schedule,
): Work<Rounds> {
  const { engine } = context;
  const { schema } = staged.data;
  const all = range(schema.features.length);
  const offered = all.filter((index) => isOfferedTo(member, schema.features[index], columnsOf(schema)));
  const indexes = offered.length > 0 ? offered : all;
  const drawn = Math.round((member.settings.maxFeatures as number) * indexes.length);
  const settings = {
    ...withBinsFor(staged, base),
    ...COMMON_SETTINGS,
    ...member.settings,
    ...schedule,
    maxFeatures: Math.min(indexes.length, Math.max(LEAST_FEATURES_PER_SPLIT, drawn)),
    seed: Number(BigInt.asUintN(48, treeSeed(base.seed, stream))),
  };
  return withRegion(engine, function* (region) {
    const own = { ...context, region };
    // Nothing is derived from sparse columns, so every member is offered them all.
    const fitting = yield* makePlan(own, staged.sparse ? staged : keepFeatures(own, staged, indexes), settings);
    const validation = heldOut && {
      ...heldOut,
      truth: heldOut,
      columns: heldOut.columns && pickColumns(engine, region, heldOut.columns, indexes),
      rows: listIndexes(heldOut.targets.length),
    };
    const rounds = yield* runRounds(fitting, [], validation, dataset ? { dataset, features: indexes } : undefined);
    const trees = rounds.trees.map((tree) => ({
      ...tree,
      features: compact(Uint32Array.from(tree.features, (feature) => indexes[feature])),
    }));
    return { ...rounds, trees };
  });
}

/** Small data gains little from a team of threads, so there its fits run side by side. */
export function countLanes({ data }: Staged, fits: number, threads: number): number {
  return data.rowCount * data.schema.features.length < MOST_LANE_CELLS ? Math.min(fits, threads) : 1;
}

const MOST_LANE_CELLS = 2 ** 22;
/** A rough guess, which decides only whether threads are worth starting. */
export const guessMilliseconds = ({ data }: Staged, rounds: number): number =>
  (rounds * (data.rowCount + 2000) * (data.schema.features.length + 8)) / 800_000;
