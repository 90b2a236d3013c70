// Has an executor's workers grow the trees of a forest, a range to each job.

import { max } from 'd3-array';
import type { Parcel, Session } from '../../core/executor.js';
import type { Range } from '../../kernel/ranges.js';
import type { Work } from '../../kernel/work.js';
import type { Tree } from '../../model/tree/tree.js';
import type { Remote } from '../../parallel/remote.js';
import type { Fitting } from '../plan.js';
import { type Ballot, openBallot, readCast, Tally, VOTE_ARRAYS } from './ballot.js';
import { Orders, readTrees, withShared } from './orders.js';

/** Shorter jobs would be mostly overhead. Longer ones would tell progress seldom, and cost more to repeat. */
const SHORTEST_JOB_MILLISECONDS = 25;
const LONGEST_JOB_MILLISECONDS = 8000;
/** Each job reads every row to vote, so it is at least this share of a worker's trees, unless that makes it long. */
const LEAST_SHARE = 1 / 8;
const LONG_ENOUGH_MILLISECONDS = 800;

/** The ranges shrink towards the finish, so that the workers end together. None runs past one of `stops`. */
export function listRanges(
  millisecondsPerTree: number,
  firstTree: number,
  stops: readonly number[],
  workers: Session['workers'],
): Range[] {
  const end = stops[stops.length - 1];
  const perWorker = (end - firstTree) / workers.length;
  // A tree for each of a worker's threads, unless that would leave other workers with none.
  const step = Math.min(max(workers) as number, Math.ceil(perWorker));
  const [shortest, longEnough, most] = [
    SHORTEST_JOB_MILLISECONDS,
    LONG_ENOUGH_MILLISECONDS,
    LONGEST_JOB_MILLISECONDS,
  ].map((time) => time / millisecondsPerTree);
  const fewest = Math.max(shortest, Math.min(longEnough, (perWorker / step) * LEAST_SHARE));
  const ranges: Range[] = [];
  let start = firstTree;
  for (const stop of stops) {
    for (; start < stop; start = ranges[ranges.length - 1].end) {
      const steps = Math.max(fewest, Math.min(most, (end - start) / step / workers.length / 2));
      ranges.push({ start, end: Math.min(stop, start + Math.ceil(steps) * step) });
    }
  }
  return ranges;
}

function* collectTrees(
  fitting: Fitting,
  session: Session,
  data: string[],
  firstTree: number,
  ballot?: Ballot,
): Work<Tree[]> {
  const { kind, settings, millisecondsPerTree, report } = fitting;
  const total = settings.nEstimators - firstTree;
  const stops = ballot?.checkpoints?.stops ?? [settings.nEstimators];
  const ranges = listRanges(millisecondsPerTree, firstTree, stops, session.workers);
  const trees: Tree[][] = [];
  /** Each range's votes, while they wait for those of earlier trees. */
  const votes = new Map<number, Parcel['arrays']>();
  let [done, counted] = [0, 0];
  const tally = ballot && new Tally(ballot.totals);

  function* countVotes({ totals, checkpoints }: Ballot, open: Tally): Work<void> {
    for (let cast = votes.get(counted); cast; cast = votes.get(++counted)) {
      votes.delete(counted);
      const { start, end } = ranges[counted];
      yield* open.add(cast, end - start);
      const checkpoint = stops.indexOf(end);
      if (checkpoint < 0) continue;
      yield* open.settle();
      if (checkpoints) yield* readCast(kind, totals, checkpoint, checkpoints.read);
    }
  }

  const orders = new Orders(session);
  for (const [index, { start, end }] of ranges.entries()) {
    const order = { data, settings: { ...settings, nEstimators: end }, firstTree: start, votes: ballot?.rows };
    orders.send({ task: 'grow', ...order }, function* ({ arrays }) {
      const count = ballot?.rows === 'test' ? 0 : end - start;
      trees[index] = yield* readTrees(kind, ballot ? arrays.slice(0, -VOTE_ARRAYS) : arrays, count, start);
      if (ballot && tally) {
        votes.set(index, arrays.slice(-VOTE_ARRAYS));
        yield* countVotes(ballot, tally);
      }
      done += end - start;
      report({ phase: 'grow', done, total });
    });
    yield;
  }
  yield* orders.collect();
  return trees.flat();
}

/** Without a `ballot`, the workers vote out of bag, if the trees that they grow are the whole and final forest. */
export function* growElsewhere(fitting: Fitting, remote: Remote, firstTree: number, ballot?: Ballot): Work<Tree[]> {
  const { data, kind, settings, report } = fitting;
  report({ phase: 'grow', done: 0, total: settings.nEstimators - firstTree });
  const isFinal = firstTree === 0 && settings.ccpAlpha === 0;
  const votesOutOfBag = !ballot && isFinal && settings.oobScore && !data.times;
  const outOfBag = votesOutOfBag ? openBallot(kind, 'out-of-bag', data.rowCount) : undefined;
  const trees = yield* withShared(fitting, remote, (session, names) =>
    collectTrees(fitting, session, names, firstTree, ballot ?? outOfBag),
  );
  if (outOfBag) remote.outOfBag.set(fitting, { trees, totals: outOfBag.totals });
  return trees;
}
