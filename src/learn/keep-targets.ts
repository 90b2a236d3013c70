// `keepTargets`: every training row goes down every tree, whether the tree drew it or not.

import { TreefitError } from '../core/errors.js';
import { takeValues } from '../data/column.js';
import { inSlices } from '../data/slices.js';
import { findLeavesJob } from '../jobs/quantiles.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { runRanges } from '../kernel/ranges.js';
import type { Work } from '../kernel/work.js';
import { type KeptTargets, numberLeaves, reachesEveryLeaf } from '../model/kept-targets.js';
import type { Forest } from '../model/kind.js';
import { packForest } from '../model/predict/packed-forest.js';
import { type CompactArray, compact, type Tree } from '../model/tree/tree.js';
import { refitKernels } from '../parallel/refit-kernels.js';
import type { Fitting } from './plan.js';
import { visitValues } from './stage/outside.js';
import { stageTargets, viewOrder } from './stage/stage.js';

const WALKS_PER_MILLISECOND = 30_000;
const CELLS_PER_JOB = 2 ** 19;

/** Fills the first `rowCount` of `stride` places of `output` for each tree. `forest` is packed with numbered leaves. */
export function findLeaves(
  { schema, trees }: Forest,
  query: { forest: Pointer; columns: Pointer; output: Pointer; stride: number },
  rowCount: number,
): Work<void> {
  const longest = Math.min(rowCount, Math.ceil(CELLS_PER_JOB / (schema.features.length + trees.length / 4)));
  return runRanges({
    job: findLeavesJob,
    milliseconds: (rowCount * trees.length) / WALKS_PER_MILLISECOND,
    // Leaves are found by the packed walk, whose scratch is that of trees that skip rows.
    workspaceBytes: refitKernels().predictionScratchBytes(query.forest, longest, true),
    count: rowCount,
    longest,
    inputOf: (rows) => ({ ...query, rows, output: query.output + rows.start * 4 }),
  });
}

/** Gives a run for each tree, of the leaves of the staged rows. */
function* findAllLeaves(fitting: Fitting, trees: readonly Tree[]): Work<Pointer> {
  const { engine, region, data } = fitting;
  const { rowCount } = data;
  const numbered = numberLeaves({ ...fitting.kind, trees });
  const forest = yield* packForest(engine, region, numbered);
  const leaves = region.allocate(trees.length * rowCount * 4);
  yield* visitValues(fitting, (columns, { start, end }) =>
    findLeaves(numbered, { forest, columns, output: leaves + start * 4, stride: rowCount }, end - start),
  );
  return leaves;
}

/** A curve needs only the last event that a censored row outlived, so the row gets that time, or else 0. `times` ascend. */
function* hideCensoring(times: Float64Array, events: Float64Array): Work<Float64Array> {
  const hidden = new Float64Array(times.length);
  let [next, latest] = [0, -1];
  yield* inSlices(times.length, (start, end) => {
    for (let place = start; place < end; place++) {
      for (; next < times.length && times[next] <= times[place]; next++) if (events[next]) latest = next;
      hidden[place] = times[latest] ?? 0;
    }
  });
  return hidden;
}

export function* keepTargets(fitting: Fitting, trees: readonly Tree[]): Work<KeptTargets> {
  const { engine, data, weights } = fitting;
  const { rowCount } = data;
  const sorted = yield* stageTargets(fitting, data.targets, { needsValues: false, isOrdered: true });
  const order = viewOrder(engine, sorted.order, rowCount) as Uint32Array;
  const found = yield* findAllLeaves(fitting, trees);
  const leaves: CompactArray[] = [];
  for (const [position, tree] of trees.entries()) {
    const staged = new Uint32Array(engine.memory.buffer, found + position * rowCount * 4, rowCount);
    // Staged rows that have an order have this one.
    leaves.push(compact(fitting.order ? staged : yield* takeValues(staged, order)));
    if (!reachesEveryLeaf(leaves[position], tree)) refuseOtherRows(position);
    yield;
  }
  const targets = yield* takeValues(data.targets, order);
  const events = data.events && (yield* takeValues(data.events, order));
  return {
    targets: compact(events ? yield* hideCensoring(targets, events) : targets),
    weights: compact(weights ? yield* takeValues(weights, order) : []),
    leaves,
    events: events && compact(events),
  };
}

function refuseOtherRows(position: number): never {
  const problem = `With \`keepTargets\`, a warm start needs the model's own training rows, and these leave a leaf of tree ${position} empty.`;
  throw new TreefitError('INVALID_DATA', `${problem} Include the earlier rows, or set \`keepTargets: false\`.`);
}
