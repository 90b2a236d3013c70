// Looks quantiles up in a forest and its kept targets, for prediction and for calibration.

import { listMembersJob, quantilesJob } from '../../jobs/quantiles.js';
import type { Region } from '../../kernel/arena.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { runRanges } from '../../kernel/ranges.js';
import { MEMBERS, QUANTILE_FOREST, QUANTILE_QUERY } from '../../kernel/records.generated.js';
import type { Work } from '../../kernel/work.js';
import type { KeptTargets } from '../../model/kept-targets.js';
import type { Forest } from '../../model/kind.js';
import type { Context } from '../../parallel/context.js';
import { refitKernels } from '../../parallel/refit-kernels.js';

const MEMBERS_PER_MILLISECOND = 30_000;
const SEARCHED_LEAVES_PER_MILLISECOND = 20_000;
const CELLS_PER_JOB = 2 ** 19;

/** Gives a `QuantileForest` record. `forest` is the packed form of the trees with numbered leaves. */
export function* listPoolMembers(
  region: Region,
  { trees }: Forest,
  forest: Pointer,
  kept: KeptTargets,
  poolSize: number,
): Work<Pointer> {
  refitKernels();
  const rowCount = kept.targets.length;
  const weights = kept.weights.length > 0 ? region.copyIn(new Float64Array(kept.weights)) : 0;
  const records = trees.map(({ samples }) => ({
    pools: region.allocate(samples.length * 4),
    starts: region.allocate((samples.length + 1) * 4),
    ranks: region.allocate(rowCount * 4),
    shares: weights && region.allocate(rowCount * 8),
  }));
  const members = region.copyInRecords(MEMBERS, records);
  const inputs = trees.map(({ childCounts }, index) => ({
    members: members + index * MEMBERS.bytes,
    pools: records[index].pools,
    childCounts,
    leaves: kept.leaves[index],
  }));
  yield* runRanges({
    job: listMembersJob,
    milliseconds: (trees.length * rowCount) / MEMBERS_PER_MILLISECOND,
    workspaceBytes: rowCount * 4,
    count: trees.length,
    inputOf: ({ start, end }) => ({ weights, poolSize, trees: inputs.slice(start, end) }),
  });
  const targets = region.copyIn(new Float64Array(kept.targets));
  return region.copyInRecord(QUANTILE_FOREST, { forest, members, targets, rowCount });
}

export interface Search {
  /** From `listPoolMembers`. */
  readonly source: Pointer;
  readonly columns: Pointer;
  readonly rowCount: number;
  readonly levels: readonly number[];
  /** With the rows' true targets, each row's answers end with its shares below its target, and up to it. */
  readonly actuals?: Float64Array;
  readonly onRows?: (count: number) => void;
}

/** Gives a run of answers for each row, as a view of `region`. */
export function* searchQuantiles(
  engine: Context['engine'],
  region: Region,
  { schema, trees }: Forest,
  search: Search,
): Work<Float64Array> {
  const { source, columns, rowCount, levels, actuals, onRows } = search;
  const width = levels.length + (actuals ? 2 : 0);
  const query = {
    source,
    columns,
    quantiles: region.copyIn(Float64Array.from(levels)),
    quantileCount: levels.length,
    actuals: actuals ? region.copyIn(actuals) : 0,
    answers: region.allocate(rowCount * width * 8),
  };
  const record = region.copyInRecord(QUANTILE_QUERY, query);
  const longest = Math.min(rowCount, Math.ceil(CELLS_PER_JOB / (schema.features.length + trees.length)));
  yield* runRanges({
    job: quantilesJob,
    milliseconds: (rowCount * trees.length * (levels.length + 1)) / SEARCHED_LEAVES_PER_MILLISECOND,
    workspaceBytes: refitKernels().quantileScratchBytes(source, longest),
    count: rowCount,
    longest,
    inputOf: (rows) => ({ query: record, rows }),
    accept: (_, rows) => onRows?.(rows.end - rows.start),
  });
  return new Float64Array(engine.memory.buffer, query.answers, rowCount * width);
}
