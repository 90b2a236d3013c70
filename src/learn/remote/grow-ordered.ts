// The worker's side of grow-elsewhere.ts and boost-elsewhere.ts.

import { hasCapability } from '../../core/algorithms.js';
import { listIndexes } from '../../core/arrays.js';
import type { Order, Parcel } from '../../core/executor.js';
import { wholeNumber } from '../../core/options/rules.js';
import type { Settings } from '../../core/settings.js';
import type { Work } from '../../kernel/work.js';
import { treesPerRound, withTrees } from '../../model/kind.js';
import { voteAtCheckpoints } from '../../model/predict/vote-at-checkpoints.js';
import type { Context } from '../../parallel/context.js';
import { runRounds } from '../boost/boost.js';
import { growTrees } from '../grow/trees.js';
import { validateSettings } from '../origin.js';
import { makePlan } from '../plan.js';
import { checkTargets } from '../recipe.js';
import { mayLeaveTables } from '../stage/capacity.js';
import type { TestRows } from '../stage/fold.js';
import { layoutOf, type Staged } from '../stage/stage.js';
import { voteOutOfBag } from '../vote-out-of-bag.js';
import { castVotes, type Poll } from './cast-votes.js';
import { writeTrees } from './orders.js';
import { refuseJob, type Unpacked } from './unpack-staged.js';

/** Checks settings against the data that they are to be used on. */
export function readSettings(value: unknown, staged: Staged): Settings {
  const settings = validateSettings(value, staged.data.schema);
  if (!hasCapability(settings, 'supervision')) refuseJob(`workers do not train '${settings.algorithm}'`);
  const [needed, given] = [layoutOf(settings), staged.origin?.layout];
  const isLaidOut = needed.needsValues === given?.needsValues && needed.isOrdered === given.isOrdered;
  if (!isLaidOut || (staged.outside && !mayLeaveTables(needed))) refuseJob('its data is laid out for other options');
  checkTargets(settings, staged.data);
  return settings;
}

export function requireTestRows({ test }: Unpacked): TestRows {
  return test?.targets.length ? test : refuseJob('it has no test rows');
}

/** Grows a range of trees with this machine's threads, and casts their votes. */
export function* growOrdered(context: Context, unpacked: Unpacked, order: Order): Work<Parcel> {
  const settings = readSettings(order.settings, unpacked.staged);
  if (hasCapability(settings, 'boosting')) refuseJob('boosted trees cannot be grown apart');
  if (!wholeNumber(0, settings.nEstimators - 1).accepts(order.firstTree)) refuseJob('its range of trees is empty');
  const firstTree = order.firstTree as number;
  if (order.votes === 'out-of-bag' && !settings.bootstrap) refuseJob('no row is out of bag');
  const test = order.votes === 'test' ? requireTestRows(unpacked) : undefined;
  const fitting = yield* makePlan(context, unpacked.staged, settings);
  const trees = yield* growTrees(fitting, firstTree);
  if (!test && order.votes !== 'out-of-bag') return { header: null, arrays: writeTrees(trees) };

  const stops = [trees.length];
  const rowCount = test?.targets.length ?? fitting.data.rowCount;
  const poll: Poll = (forest, read) =>
    test
      ? voteAtCheckpoints(context.engine, forest, { columns: test.columns, rowCount, stops, read })
      : voteOutOfBag({ ...fitting, kind: forest }, forest.trees, stops, read, firstTree);
  const votes = yield* castVotes(withTrees(fitting.kind, trees), rowCount, poll);
  return { header: null, arrays: [...writeTrees(test ? [] : trees), ...votes] };
}

/** The reply's header is the number of rounds to keep, and its first array is each round's loss. */
export function* boostOrdered(context: Context, unpacked: Unpacked, order: Order): Work<Parcel> {
  const settings = readSettings(order.settings, unpacked.staged);
  if (!hasCapability(settings, 'boosting') || hasCapability(settings, 'tuning')) refuseJob('it is not one boosted fit');
  const test = order.stopsByTestRows ? requireTestRows(unpacked) : undefined;
  const fitting = yield* makePlan(context, unpacked.staged, settings);
  const validation = test && { ...test, truth: test, rows: listIndexes(test.targets.length) };
  const { trees, losses, keptCount } = yield* runRounds(fitting, [], validation);
  return { header: keptCount / treesPerRound(fitting.kind), arrays: [Float64Array.from(losses), ...writeTrees(trees)] };
}
