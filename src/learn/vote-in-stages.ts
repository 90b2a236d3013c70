import { inSlices } from '../data/slices.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.js';
import { type Engine, type Range, type Work, withRegion } from '../kernel/work.js';
import { type Forest, packedBytes, packForest } from '../model/packed-forest.js';
import { treesPerRound } from '../model/rounds.js';
import { addVotes, slabsOf, totalsPerRow } from '../model/totals.js';
import type { Tree } from '../model/tree.js';

/** Trees are packed a group at a time, so that scoring adds little to the peak memory of a fit. */
const GROUP_BYTES = 2 ** 26;

/** A group is whole rounds of `step` trees. */
export function* groupsOf(trees: readonly Tree[], range: Range, rowCount: number, step = 1): Generator<Range> {
  for (let start = range.start, end = start; start < range.end; start = end) {
    for (let bytes = 0; end < range.end && (bytes < GROUP_BYTES || end % step > 0); end++)
      bytes += packedBytes(trees[end]) + rowCount / 8;
    yield { start, end };
  }
}

export interface Stages {
  readonly columns: Pointer;
  readonly rowCount: number;
  /** Ascending numbers of trees, after each of which the totals are read. */
  readonly stops: readonly number[];
  /** Gives the rows that each of some trees must skip. */
  markInBag?(region: Region, trees: Range): Work<Pointer>;
  onVotes?(votes: number): void;
  /** The totals start at `firstRow`. */
  read(stage: number, totals: Float64Array, firstRow: number, count: number): void;
}

/** Predicts staged rows with the first so many trees, for several such numbers, at the cost of the largest. */
export function* voteInStages(engine: Engine, { schema, settings, trees }: Forest, stages: Stages): Work<void> {
  const { columns, rowCount, stops, markInBag, onVotes, read } = stages;
  const width = totalsPerRow(schema);
  for (const rows of slabsOf(rowCount, width * 8)) {
    yield* withRegion(engine, function* (slabRegion) {
      const count = rows.end - rows.start;
      const totals = slabRegion.allocate(count * width * 8);
      const sums = new Float64Array(engine.memory.buffer, totals, count * width).fill(0);
      for (const [stage, end] of stops.entries()) {
        for (const group of groupsOf(
          trees,
          { start: stops[stage - 1] ?? 0, end },
          rowCount,
          treesPerRound({ schema, settings }),
        )) {
          yield* withRegion(engine, function* (region) {
            const forest = { schema, settings, trees: trees.slice(group.start, group.end) };
            const packed = yield* packForest(engine, region, forest);
            const inBag = markInBag ? yield* markInBag(region, group) : 0;
            const onRows = (voted: number): void => onVotes?.(voted * forest.trees.length);
            yield* addVotes(engine, forest, { packed, columns, rows, totals, inBag }, onRows);
          });
        }
        const readSlice = (first: number, last: number): void =>
          read(stage, sums.subarray(first * width), rows.start + first, last - first);
        yield* inSlices(count, readSlice, width);
      }
    });
  }
}
