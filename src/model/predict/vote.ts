// Sends staged rows through a packed forest, and adds the trees' answers to their totals.

import type { Pointer } from '../../kernel/exports.generated.js';
import { type Range, runRanges } from '../../kernel/ranges.js';
import type { Engine, Job, Work } from '../../kernel/work.js';
import type { Forest } from '../kind.js';
import { totalsPerRow } from './totals.js';

/** A job turns its rows into cells and walks them through every tree. Both compete for the cache. */
const FEWEST_CELL_BYTES = 2 ** 20;
const MOST_CELL_BYTES = 2 ** 24;
/** With fewer rows than this, a job on wide data would miss the cache for each cell that it reads. */
const FEWEST_ROWS = 32;
/** Keeps a job short enough to cancel. */
const LONGEST_JOB_MILLISECONDS = 200;
const SPARSE_BATCH_ROWS = 256;
const STEPS_PER_MILLISECOND = 1_000_000;
const CYCLES_PER_STEP = 3;

export interface Vote {
  readonly packed: Pointer;
  readonly columns: Pointer;
  readonly rows: Range;
  /** Where the totals of `rows.start` are. Those of the later rows follow. */
  readonly totals: Pointer;
  /** For each tree, a bit set of the rows that it must skip. 0 for none. */
  readonly inBag: Pointer;
  /** If `columns` are `SparseRows`, how many of them are walked at once. */
  readonly batchRows?: number;
}

export const voteJob: Job<Vote, void> = {
  name: 'vote',
  run({ exports }, { packed, columns, rows, inBag, totals, batchRows }, { workspace }) {
    if (batchRows) exports.predictSparseRows(packed, columns, rows.start, rows.end, batchRows, totals, workspace);
    else exports.predictRows(packed, columns, rows.start, rows.end - rows.start, inBag, totals, workspace);
  },
};

/** As many sparse rows as fill the walkers, unless their cells would take too much room. */
export function countBatchRows({ schema }: Forest): number {
  return Math.min(SPARSE_BATCH_ROWS, Math.ceil(MOST_CELL_BYTES / 8 / (schema.features.length + 1)));
}

/** Adds the answers of a packed forest to the totals. */
export function addVotes(
  engine: Engine,
  { schema, trees }: Forest,
  vote: Vote,
  onRows?: (count: number) => void,
): Work<void> {
  const featureCount = schema.features.length;
  const rowCount = vote.rows.end - vote.rows.start;
  const slicedCycles = engine.exports.slicedCycles(vote.packed, rowCount, vote.inBag !== 0);
  const { batchRows } = vote;
  const walkedSteps = trees.length * (Math.log2(trees[0].childCounts.length) + 4);
  // Trees on sparse data are lopsided, and most rows take the long way down.
  const stepsPerRow = slicedCycles / CYCLES_PER_STEP || (batchRows ? walkedSteps * 4 : featureCount + walkedSteps);
  const milliseconds = (rowCount * stepsPerRow) / STEPS_PER_MILLISECOND;
  const cellBytes = Math.min(
    MOST_CELL_BYTES,
    Math.max(FEWEST_CELL_BYTES, FEWEST_ROWS * (featureCount + 1) * 8, trees.length * trees[0].childCounts.length * 8),
  );
  const fitting = Math.min(
    slicedCycles || batchRows ? Infinity : cellBytes / 8 / (featureCount + 1),
    (LONGEST_JOB_MILLISECONDS * STEPS_PER_MILLISECOND) / stepsPerRow,
  );
  const longest = Math.min(rowCount, Math.ceil(fitting));
  const first = vote.rows.start;
  return runRanges({
    job: voteJob,
    milliseconds,
    workspaceBytes: batchRows
      ? engine.exports.sparseScratchBytes(vote.packed, longest, batchRows)
      : engine.exports.predictionScratchBytes(vote.packed, longest, vote.inBag !== 0),
    count: rowCount,
    longest,
    wantsFewJobs: true,
    inputOf: ({ start, end }) => ({
      ...vote,
      rows: { start: first + start, end: first + end },
      totals: vote.totals + start * totalsPerRow(schema) * 8,
    }),
    accept: (_, { start, end }) => onRows?.(end - start),
  });
}
