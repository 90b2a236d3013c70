import { max, range } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import { treeSeed } from '../core/seeds.js';
import { takeValues } from '../data/column.js';
import { columnsOf } from '../features/columns.js';
import { layOutPermutation, type PermutedTree, permuteOutOfBagJob } from '../jobs/permute.js';
import type { Region } from '../kernel/arena.js';
import { pickColumns } from '../kernel/columns.js';
import { type Range, runRanges } from '../kernel/ranges.js';
import { writeField } from '../kernel/record.js';
import { PLAN } from '../kernel/records.generated.js';
import { type Work, withRegion } from '../kernel/work.js';
import type { Fitting } from '../learn/plan.js';
import { viewOrder } from '../learn/stage/stage.js';
import { type Importance, ImportanceTally } from '../model/importances.js';
import type { Forest } from '../model/kind.js';
import { isWorthNarrowing, narrowForest } from '../model/predict/narrow-forest.js';
import { packForest } from '../model/predict/packed-forest.js';
import { groupsOf } from '../model/predict/vote-in-groups.js';
import { asRegression, decideLabel } from '../model/several-targets.js';
import { type Tree, treeOfTarget } from '../model/tree/tree.js';
import { inspectionKernels } from '../parallel/inspection-kernels.js';
import { type Chains, linkChains } from './chains.js';
import { scoreByShares } from './survival-shares.js';

const CELLS_PER_MILLISECOND = 200_000;

type Packed = Omit<PermutedTree, 'drawSeed' | 'shuffleSeed'> & Chains;

/** Each tree has rows of its own, so in wide data each is packed alone, with only its own features. */
function* packTrees({ engine, columns }: Fitting, region: Region, whole: Forest): Work<Packed[]> {
  const alone = whole.trees.map((tree) => ({ ...whole, trees: [tree] }));
  if (!alone.every(isWorthNarrowing)) {
    const forest = yield* packForest(engine, region, whole);
    const chains = linkChains(region, whole.schema);
    return alone.map((_, index) => ({ forest, index, columns, featureCount: whole.schema.features.length, ...chains }));
  }
  const packed: Packed[] = [];
  for (const each of alone) {
    const { forest, indexes } = narrowForest(each);
    const own = { columns: pickColumns(engine, region, columns, indexes), featureCount: indexes.length };
    packed.push({
      forest: yield* packForest(engine, region, forest),
      index: 0,
      ...own,
      ...linkChains(region, whole.schema, indexes),
    });
  }
  return packed;
}

/** Maps a column to the rise in one tree's error. Null for a tree that left no row out. */
type Rises = Map<number, number> | null;

/** Hands over each tree's rises, in the order of the trees. */
function* findRises(
  fitting: Fitting,
  trees: readonly Tree[],
  seed: number,
  note: (rises: Rises, tree: number) => void,
): Work<void> {
  const { engine, data, kind, settings, plan, report } = fitting;
  const { schema, rowCount } = data;
  // A tree on its own answers with its likeliest class.
  const output = { ...kind.output, combine: 'vote' } as const;
  let done = 0;

  function* permuteGroup(region: Region, group: Range): Work<void> {
    const packed = yield* packTrees(fitting, region, { ...kind, output, trees: trees.slice(group.start, group.end) });
    const widest = max(packed, ({ featureCount }) => featureCount) as number;
    const scratchBytes = max(packed, ({ forest }) => inspectionKernels().importanceScratchBytes(forest)) as number;
    const rises = new Array<Float64Array | null>(packed.length);
    const seedTree = (place: number): PermutedTree => {
      const { firsts: _, ...tree } = packed[place];
      const [drawSeed, shuffleSeed] = [settings.seed, seed].map((each) => treeSeed(each, group.start + place));
      return { ...tree, drawSeed, shuffleSeed };
    };
    yield* runRanges({
      job: permuteOutOfBagJob,
      milliseconds: (packed.length * rowCount * (widest + 30)) / 2 / CELLS_PER_MILLISECOND,
      workspaceBytes: layOutPermutation(widest, rowCount).scratch + scratchBytes,
      count: packed.length,
      inputOf: ({ start, end }) => ({ plan, rowCount, trees: range(start, end).map(seedTree) }),
      accept(found, { start }) {
        for (const [place, rise] of found.entries()) rises[start + place] = rise;
        done += found.length;
        report({ phase: 'permute', done, total: trees.length });
      },
    });
    for (const [place, { firsts }] of packed.entries()) {
      const found = rises[place];
      note(found && new Map(Array.from(firsts, ([column, first]) => [column, found[first]])), group.start + place);
    }
  }

  for (const group of groupsOf(trees, { start: 0, end: trees.length }, schema.features.length * 8)) {
    yield* withRegion(engine, (region) => permuteGroup(region, group));
  }
}

/** The mean over several targets, which all meet the same shuffles. The squared error of a label's 0 or 1 counts its errors. */
function* averageRises(fitting: Fitting, trees: readonly Tree[], seed: number): Work<Rises[]> {
  const { engine, region, data, plan, report } = fitting;
  const { byTarget = [], rowCount } = data;
  const { classes } = data.schema;
  const order = viewOrder(engine, fitting.order, rowCount);
  const pointer = region.allocate(rowCount * 8);
  writeField(engine.memory, plan, PLAN, 'targets', pointer);
  const means = trees.map((): Rises => null);
  for (const [target, values] of byTarget.entries()) {
    new Float64Array(engine.memory.buffer, pointer, rowCount).set(order ? yield* takeValues(values, order) : values);
    const own = trees.map((whole) => {
      const tree = treeOfTarget(whole, target);
      return classes ? { ...tree, values: tree.values.map((share) => decideLabel(share, classes)) } : tree;
    });
    const one: Fitting = {
      ...fitting,
      kind: asRegression(fitting.kind),
      report: (progress) =>
        report({ ...progress, done: target * trees.length + progress.done, total: byTarget.length * trees.length }),
    };
    yield* findRises(one, own, seed, (rises, tree) => {
      if (!rises) return;
      means[tree] ??= new Map();
      for (const [column, rise] of rises)
        means[tree].set(column, (means[tree].get(column) ?? 0) + rise / byTarget.length);
    });
  }
  return means;
}

/** Breiman's importance: the rise in each tree's error on the rows that it did not draw, averaged over the trees. */
export function* permuteOutOfBag(fitting: Fitting, grown: readonly Tree[], seed: number): Work<readonly Importance[]> {
  const { data, expectedEvents } = fitting;
  const trees = expectedEvents ? scoreByShares(fitting, expectedEvents, grown) : grown;
  const tally = new ImportanceTally(columnsOf(data.schema));
  if (data.byTarget) for (const rises of yield* averageRises(fitting, trees, seed)) tally.add(rises);
  else yield* findRises(fitting, trees, seed, (rises) => tally.add(rises));
  if (tally.count > 0) return tally.list();
  throw new TreefitError('INVALID_DATA', 'No tree left a row out of its bag. Use more rows or trees.');
}
