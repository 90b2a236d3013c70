import { hasCapability } from '../../core/algorithms.js';
import { RECORD_BYTES } from '../../core/kernel-constants.generated.js';
import { treeSeed } from '../../core/seeds.js';
import { type Grower, type GrowInput, growJob, type Part, rowMajorJob } from '../../jobs/grow.js';
import type { Region } from '../../kernel/arena.js';
import type { AllExports, Pointer } from '../../kernel/exports.generated.js';
import { dealRanges } from '../../kernel/ranges.js';
import { runBatch, runOneJob, type Work, withRegion } from '../../kernel/work.js';
import type { Tree } from '../../model/tree/tree.js';
import { loadExtension } from '../extensions/node-load.js';
import type { Fitting } from '../plan.js';
import type { Ballot } from '../remote/ballot.js';
import { growElsewhere } from '../remote/node-elsewhere.js';
import { BUDGET } from '../stage/capacity.js';
import { resolveThresholds } from '../stage/outside.js';
import { graftParts, listParts } from './graft.js';

/**
 * Each part of a shared tree repeats its draw and must be grafted, so sharing needs this many threads for each tree.
 */
const FEWEST_SHARING_THREADS = 2;
/** A shared tree has a part for each of its threads and this many more, so that the threads end together. */
const SPARE_PARTS = 6;
const BYTES_COPIED_PER_MILLISECOND = 1_000_000;

/** Where a job's parts belong. */
interface Destination {
  readonly firstTree: number;
  readonly parts: readonly Part[];
}

/** Gives 0 if the trees read no row-major copy of the features. */
function* copyByRows({ engine, plan }: Fitting, region: Region): Work<Pointer> {
  const bytes = engine.exports.rowMajorBytes(plan);
  if (bytes === 0) return 0;
  const rowMajor = region.allocate(bytes);
  const batch = { job: rowMajorJob, milliseconds: bytes / BYTES_COPIED_PER_MILLISECOND, workspaceBytes: 0 };
  return (yield* runOneJob(batch, { plan, rowMajor })) ? rowMajor : 0;
}

function* chooseGrower(fitting: Fitting, region: Region): Work<Grower> {
  const { data, settings, plan } = fitting;
  if (data.byTarget) return yield* (yield* loadExtension('targets')).stageTargetsGrower(fitting, region);
  if (settings.criterion === 'log-rank') return (yield* loadExtension('survival')).survivalGrower(plan);
  return { plan, rowMajor: yield* copyByRows(fitting, region) };
}

/** Gives whole trees to a job, or parts of one when there are far more threads than trees. */
function* growBinaryTrees(fitting: Fitting, firstTree: number, region: Region): Work<Tree[]> {
  const { engine, data, settings, report } = fitting;
  const grower = yield* chooseGrower(fitting, region);
  const layOutWorkspace = (engine.exports as AllExports)[grower.layOut ?? 'layOutWorkspace'];
  const room = BUDGET.workspaceRoom;
  const total = settings.nEstimators - firstTree;
  const milliseconds = total * fitting.millisecondsPerTree;
  const nextRange = dealRanges(total, milliseconds);
  const roots: Part[] = Array.from({ length: total }, () => ({ grafts: [] }));
  const partsLeft = new Uint32Array(total).fill(1);
  const destinations = new Map<GrowInput, Destination>();
  const waiting: GrowInput[] = [];
  let done = 0;

  function takePart(grown: Part, input: GrowInput, part: Part, index: number): void {
    Object.assign(part, grown, { openNode: undefined });
    const ungrown = listParts(part).filter(({ openNode }) => openNode);
    for (const graft of ungrown) {
      const graftInput = { ...input, seeds: [treeSeed(settings.seed, firstTree + index)], openNode: graft.openNode };
      destinations.set(graftInput, { firstTree: index, parts: [graft] });
      waiting.push(graftInput);
    }
    partsLeft[index] += ungrown.length - 1;
    if (partsLeft[index] === 0) done++;
  }

  report({ phase: 'grow', done, total });
  yield* runBatch({
    job: growJob,
    count: total,
    milliseconds,
    workspaceBytes: layOutWorkspace(grower.plan, region.allocate(RECORD_BYTES), room),
    next(threads) {
      const range = nextRange(threads);
      // The largest open node goes first, so that the threads end together.
      if (!range)
        return waiting
          .sort((left, right) => (left.openNode?.[1].length ?? 0) - (right.openNode?.[1].length ?? 0))
          .pop();
      const parts = roots.slice(range.start, range.end);
      const threadsPerTree = threads / total;
      const input = {
        ...grower,
        room,
        seeds: parts.map((_, index) => treeSeed(settings.seed, firstTree + range.start + index)),
        sharedRows:
          threadsPerTree < FEWEST_SHARING_THREADS ? 0 : Math.ceil(data.rowCount / (threadsPerTree + SPARE_PARTS)),
      };
      destinations.set(input, { firstTree: range.start, parts });
      return input;
    },
    accept(grown, input) {
      const destination = destinations.get(input) as Destination;
      const doneBefore = done;
      destinations.delete(input);
      for (const [index, part] of grown.entries())
        takePart(part, input, destination.parts[index], destination.firstTree + index);
      if (done > doneBefore) report({ phase: 'grow', done, total });
    },
  });
  const trees: Tree[] = [];
  // Each root is let go of as it is joined, so that no more than one tree is held twice.
  for (let root = roots.pop(); root; root = roots.pop()) {
    const tree = yield* graftParts(root, data.schema, settings.criterion === 'absolute-error');
    trees.push(yield* resolveThresholds(fitting, tree));
  }
  return trees.reverse();
}

/** Grows the trees from `firstTree` on. Only other machines fill in a `ballot`. */
export function* growTrees(fitting: Fitting, firstTree: number, ballot?: Ballot): Work<Tree[]> {
  const { engine, settings, remote } = fitting;
  if (remote && fitting.origin) return yield* growElsewhere(fitting, remote, firstTree, ballot);
  if (!hasCapability(settings, 'binarySplits'))
    return [yield* (yield* loadExtension('classic')).growClassicTree(fitting)];
  return yield* withRegion(engine, (region) => growBinaryTrees(fitting, firstTree, region));
}
