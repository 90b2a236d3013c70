// Predicts each training row with the trees that did not draw it. Draws are repeated from the seeds and never stored.

import { treeSeed } from '../core/seeds.js';
import { markInBagJob } from '../jobs/grow.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { type Range, runRanges } from '../kernel/ranges.js';
import type { Work } from '../kernel/work.js';
import { withTrees } from '../model/kind.js';
import { type Checkpoints, voteAtCheckpoints } from '../model/predict/vote-at-checkpoints.js';
import type { Tree } from '../model/tree/tree.js';
import type { Fitting } from './plan.js';
import { visitValues } from './stage/outside.js';

const DRAWS_PER_MILLISECOND = 500_000;

/** The bits that it gives start at `firstRow`, a multiple of 8. */
function* markRowsInBag(
  { data, settings, plan }: Fitting,
  region: Region,
  group: Range,
  firstRow: number,
): Work<Pointer> {
  const trees = Array.from({ length: group.end - group.start }, (_, index) => ({
    seed: treeSeed(settings.seed, group.start + index),
    bits: region.allocate(Math.ceil(data.rowCount / 8)),
  }));
  yield* runRanges({
    job: markInBagJob,
    milliseconds: (trees.length * data.rowCount) / DRAWS_PER_MILLISECOND,
    workspaceBytes: 0,
    count: trees.length,
    inputOf: ({ start, end }) => ({ plan, trees: trees.slice(start, end) }),
  });
  return region.copyIn(Uint32Array.from(trees, ({ bits }) => bits + firstRow / 8));
}

/** Hands over the totals of the staged rows, after each of `stops` trees. `firstTree` is the number of `trees[0]`. */
export function voteOutOfBag(
  fitting: Fitting,
  trees: readonly Tree[],
  stops: number[],
  read: Checkpoints['read'],
  firstTree = 0,
): Work<void> {
  const { engine, data, kind, report } = fitting;
  const { rowCount } = data;
  let done = 0;
  return visitValues(fitting, (columns, { start, end }) =>
    voteAtCheckpoints(engine, withTrees(kind, trees), {
      columns,
      rowCount: end - start,
      stops,
      read: (checkpoint, totals, firstRow, count) => read(checkpoint, totals, start + firstRow, count),
      markInBag: (region, group) =>
        markRowsInBag(fitting, region, { start: firstTree + group.start, end: firstTree + group.end }, start),
      onVotes(votes) {
        done += votes;
        report({ phase: 'out-of-bag', done: Math.floor(done / trees.length), total: rowCount });
      },
    }),
  );
}
