import type { Work } from '../kernel/work.js';
import { withTrees } from '../model/kind.js';
import { type Checkpoints, voteAtCheckpoints } from '../model/predict/vote-at-checkpoints.js';
import type { Tree } from '../model/tree/tree.js';
import type { Fitting } from './plan.js';
import { visitValues } from './stage/outside.js';

/** Hands over the totals of the staged rows, from all the trees. */
export function voteOnStaged(fitting: Fitting, trees: readonly Tree[], read: Checkpoints['read']): Work<void> {
  const forest = withTrees(fitting.kind, trees);
  return visitValues(fitting, (columns, { start, end }) =>
    voteAtCheckpoints(fitting.engine, forest, {
      columns,
      rowCount: end - start,
      stops: [trees.length],
      read: (checkpoint, totals, firstRow, count) => read(checkpoint, totals, start + firstRow, count),
    }),
  );
}
