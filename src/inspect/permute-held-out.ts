import { TreefitError } from '../core/errors.js';
import { treeSeed } from '../core/seeds.js';
import type { EncodedRows } from '../data/schema.js';
import { inSlices } from '../data/slices.js';
import { columnsOf, isDerived, sourcesOf, takeColumnRows } from '../features/columns.js';
import { deriveRows } from '../features/derive-rows.js';
import { permuteRowsJob } from '../jobs/permute.js';
import type { Region } from '../kernel/arena.js';
import { joinColumns, pickColumns, stageColumns } from '../kernel/columns.js';
import type { Pointer } from '../kernel/exports.generated.js';
import { runRanges, slabsOf } from '../kernel/ranges.js';
import { SHUFFLED } from '../kernel/records.generated.js';
import { type Work, withRegion } from '../kernel/work.js';
import type { LabelledRows } from '../learn/rows/labelled-rows.js';
import type { TestRows } from '../learn/stage/fold.js';
import { stageValues } from '../learn/stage/sparse-columns.js';
import { openOutcome, readTotals } from '../metrics/from-totals.js';
import type { Scorer } from '../metrics/scoring.js';
import { type Importance, ImportanceTally } from '../model/importances.js';
import { type Forest, sharesRows } from '../model/kind.js';
import { isWorthNarrowing, narrowForest } from '../model/predict/narrow-forest.js';
import { packForest } from '../model/predict/packed-forest.js';
import { addShortcuts } from '../model/predict/shortcuts.js';
import { totalsPerRow } from '../model/predict/totals.js';
import { addVotes } from '../model/predict/vote.js';
import type { Context } from '../parallel/context.js';
import { inspectionKernels } from '../parallel/inspection-kernels.js';
import { linkChains } from './chains.js';

const WALKS_PER_MILLISECOND = 6000;
/** Keeps a job short enough to cancel, unless that would leave it too few rows to fill the walkers. */
const LONGEST_JOB_MILLISECONDS = 100;
const FEWEST_JOB_ROWS = 256;
/** Rounds to 2^-35. */
const ROUNDER = 1.5 * 2 ** 17;

interface Shuffling {
  readonly scorer: Scorer;
  readonly repeats: number;
  readonly seed: number;
  /** What to do if the score is not defined on the rows. */
  readonly advice?: string;
}

type StagedRows = TestRows & Pick<LabelledRows, 'classes' | 'source'>;

/**
 * The columns that trees use: shuffling any other changes nothing. The kernels can swap the features of most. But a
 * combination must be derived anew, and a multiway tree swaps one feature only, so some columns need a whole prediction.
 */
function listUsedColumns(forest: Forest): Record<'swapped' | 'rederived', number[]> {
  const { schema, trees } = forest;
  const isUsed = new Uint8Array(schema.features.length);
  for (const { features } of trees) for (let split = 0; split < features.length; split++) isUsed[features[split]] = 1;
  const [used, rederived] = [new Set<number>(), new Set<number>()];
  for (const [index, feature] of schema.features.entries()) {
    const sources = sourcesOf(schema, index);
    for (const source of isUsed[index] ? sources : []) {
      used.add(source);
      if (sources.length > 1 || (sharesRows(forest) && isDerived(feature))) rederived.add(source);
    }
  }
  return { swapped: [...used].filter((column) => !rederived.has(column)), rederived: [...rederived] };
}

/** The staged columns, with the features of one column derived from its donors' cells. */
function* stageRederived(
  { engine, region }: Context,
  { schema }: Forest,
  { columns, source }: StagedRows,
  column: number,
  donors: Uint32Array,
): Work<Pointer> {
  const changed = [...schema.features.keys()].filter((index) => sourcesOf(schema, index).includes(column));
  const features = changed.map((index) => schema.features[index]);
  const shuffled = yield* takeColumnRows(source as EncodedRows, [column], donors);
  const cells = (yield* deriveRows({ ...schema, features }, shuffled)).columns;
  const staged = yield* stageColumns(engine, region, features, cells, { start: 0, end: donors.length });
  let next = schema.features.length;
  const places = schema.features.map((_, index) => (changed[next - schema.features.length] === index ? next++ : index));
  return pickColumns(
    engine,
    region,
    joinColumns(engine, region, [columns, schema.features.length], [staged, changed.length]),
    places,
  );
}

function correctTotals(forest: Pointer, shuffled: Pointer, rowCount: number, treeCount: number): Work<void> {
  const rowsInTime = Math.max(FEWEST_JOB_ROWS, (LONGEST_JOB_MILLISECONDS * WALKS_PER_MILLISECOND) / treeCount);
  const longest = Math.floor(Math.min(inspectionKernels().permuterCapacity(forest), rowsInTime));
  return runRanges({
    job: permuteRowsJob,
    milliseconds: (rowCount * treeCount) / WALKS_PER_MILLISECOND,
    workspaceBytes: inspectionKernels().importanceScratchBytes(forest),
    count: rowCount,
    longest,
    wantsFewJobs: true,
    inputOf: (rows) => ({ forest, shuffled, rows }),
  });
}

/**
 * Swapping one leaf for another in a sum leaves a rounding error, which would break ties and push a probability of 0
 * to either side. Adding and taking away a large number rounds it off.
 */
function roundVotes(votes: Float64Array, rounded: Float64Array): Float64Array {
  for (let index = 0; index < votes.length; index++) rounded[index] = votes[index] + ROUNDER - ROUNDER;
  return rounded;
}

/** How much worse the whole model scores when a feature is shuffled among the rows, over several shuffles. */
export function* permuteHeldOut(
  context: Context,
  forest: Forest,
  rows: LabelledRows,
  shuffling: Shuffling,
): Work<readonly Importance[]> {
  const columns = yield* stageValues(context, forest.schema.features, rows);
  return (yield* permuteStaged(context, forest, { ...rows, columns }, shuffling)).importances;
}

/** As `permuteHeldOut`, for rows that are in the arena. `score` is that with nothing shuffled, negated if it is a loss. */
export function* permuteStaged(
  context: Context,
  forest: Forest,
  rows: StagedRows,
  { scorer, repeats, seed, advice = 'Give more rows, or another `scoring`.' }: Shuffling,
): Work<{ score: number; importances: readonly Importance[] }> {
  const { engine, region, report } = context;
  const { schema, trees } = forest;
  // Each pass writes a cell for every feature that the kernels see, and in wide data few are tested.
  const narrowed = !schema.columns && isWorthNarrowing(forest) ? narrowForest(forest) : undefined;
  const voting = narrowed?.forest ?? forest;
  const columns = narrowed ? pickColumns(engine, region, rows.columns, narrowed.indexes) : rows.columns;
  const rowCount = rows.targets.length;
  const width = totalsPerRow(schema);
  const length = rowCount * width;
  const view = (totals: Pointer): Float64Array => new Float64Array(engine.memory.buffer, totals, length);
  const outcome = openOutcome(rows.classes, rows, scorer.needsProbabilities);

  const rounded = new Float64Array(schema.classes ? length : 0);

  function* score(totals: Pointer): Work<number> {
    const read = (start: number, end: number): void => {
      const sums = view(totals).subarray(start * width, end * width);
      readTotals(
        outcome,
        forest,
        schema.classes && trees.length > 1 ? roundVotes(sums, rounded) : sums,
        start,
        end - start,
      );
    };
    yield* inSlices(rowCount, read, width);
    return scorer.score(outcome) * (scorer.higherIsBetter ? 1 : -1);
  }

  const packed = yield* packForest(engine, region, voting);
  const quickest = yield* addShortcuts(engine, region, voting, packed, rowCount);
  function* vote(home: Region, voters: Pointer): Work<Pointer> {
    const totals = home.allocate(length * 8);
    view(totals).fill(0);
    const rows = { start: 0, end: rowCount };
    yield* addVotes(engine, voting, { packed: quickest, columns: voters, rows, totals, inBag: 0 });
    return totals;
  }

  const plain = yield* vote(region, columns);
  const baseline = yield* score(plain);
  if (Number.isNaN(baseline)) {
    const message = `${scorer.name} is not defined on these ${rowCount} rows. ${advice}`;
    throw new TreefitError('INVALID_DATA', message);
  }

  const { swapped, rederived } = listUsedColumns(forest);
  const { links, firsts } = linkChains(region, schema, narrowed?.indexes);
  const total = repeats * (swapped.length + rederived.length);
  let done = 0;
  const donors = region.allocate(rowCount * 4);
  const tally = new ImportanceTally(columnsOf(schema));
  for (let repeat = 0; repeat < repeats; repeat++) {
    const drops = new Float64Array(columnsOf(schema).length);
    inspectionKernels().shuffleRows(treeSeed(seed, repeat), rowCount, donors);
    for (const slab of slabsOf(swapped.length, length * 8)) {
      yield* withRegion(engine, function* (slabRegion) {
        const used = swapped.slice(slab.start, slab.end);
        const features = Uint32Array.from(used, (column) => firsts.get(column) as number);
        const first = slabRegion.allocate(features.length * length * 8);
        const totalsOf = (place: number): Pointer => first + place * length * 8;
        yield* inSlices(
          features.length,
          (start, end) => {
            for (let place = start; place < end; place++) view(totalsOf(place)).set(view(plain));
          },
          length / 8,
        );
        const shuffled = slabRegion.copyInRecord(SHUFFLED, {
          columns,
          links,
          donors,
          rowCount,
          features: slabRegion.copyIn(features),
          featureCount: features.length,
          totals: first,
        });
        yield* correctTotals(packed, shuffled, rowCount, trees.length);
        for (const [place, column] of used.entries()) drops[column] = baseline - (yield* score(totalsOf(place)));
        done += used.length;
        report({ phase: 'permute', done, total });
      });
    }
    for (const column of rederived) {
      yield* withRegion(engine, function* (ownRegion) {
        const donorRows = new Uint32Array(engine.memory.buffer, donors, rowCount).slice();
        const shuffled = yield* stageRederived({ ...context, region: ownRegion }, forest, rows, column, donorRows);
        drops[column] = baseline - (yield* score(yield* vote(ownRegion, shuffled)));
        report({ phase: 'permute', done: ++done, total });
      });
    }
    tally.add(drops);
  }
  return { score: baseline, importances: tally.list() };
}
