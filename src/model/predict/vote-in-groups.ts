// Votes with a few trees at a time, packed only for as long as that takes.

import type { Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import type { Range } from '../../kernel/ranges.js';
import { type Engine, type Work, withRegion } from '../../kernel/work.js';
import { type Forest, treesPerRound, withTrees } from '../kind.js';
import type { Tree } from '../tree/tree.js';
import { packedBytes, packForest } from './packed-forest.js';
import { addShortcuts } from './shortcuts.js';
import { addVotes, type Vote } from './vote.js';

/** No figure here changes a prediction, and tests shrink them to take a large forest's path. */
export const PACKING = {
  /** The size of a group of packed trees. It is small, so that scoring adds little to the peak memory of a fit. */
  groupBytes: 2 ** 26,
  /** A larger forest is not packed whole. */
  forestBytes: 2 ** 31,
};

/** A group is whole rounds of `step` trees, each of which needs `extraBytes` beside its packed form. */
export function* groupsOf(trees: readonly Tree[], range: Range, extraBytes: number, step = 1): Generator<Range> {
  for (let start = range.start, end = start; start < range.end; start = end) {
    for (let bytes = 0; end < range.end && (bytes < PACKING.groupBytes || end % step > 0); end++) {
      bytes += packedBytes(trees[end]) + extraBytes;
    }
    yield { start, end };
  }
}

export interface GroupVote extends Omit<Vote, 'packed' | 'inBag'> {
  /** The number of rows in the columns. Each tree has a bit for each, set if it drew the row. */
  readonly rowCount: number;
  /** Gives the rows that each of some trees must skip. */
  markInBag?(region: Region, trees: Range): Work<Pointer>;
  onVotes?(votes: number): void;
}

export function* voteInGroups(engine: Engine, whole: Forest, range: Range, vote: GroupVote): Work<void> {
  const { trees } = whole;
  const { columns, rows, totals, rowCount, markInBag, onVotes } = vote;
  for (const group of groupsOf(trees, range, rowCount / 8, treesPerRound(whole))) {
    yield* withRegion(engine, function* (region) {
      const forest = withTrees(whole, trees.slice(group.start, group.end));
      const plain = yield* packForest(engine, region, forest);
      const packed = markInBag ? plain : yield* addShortcuts(engine, region, forest, plain, rows.end - rows.start);
      const inBag = markInBag ? yield* markInBag(region, group) : 0;
      const onRows = (voted: number): void => onVotes?.(voted * forest.trees.length);
      yield* addVotes(engine, forest, { packed, columns, rows, totals, inBag }, onRows);
    });
  }
}
