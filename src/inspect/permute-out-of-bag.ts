import { range } from 'd3-array';
import { TreefitError } from '../core/errors.js';
import { treeSeed } from '../core/seeds.js';
import { layOutPermutation, permuteOutOfBagJob } from '../jobs/permute.js';
import { runRanges } from '../kernel/ranges.js';
import { type Work, withRegion } from '../kernel/work.js';
import type { Fitting } from '../learn/plan.js';
import { type Importance, ImportanceTally } from '../model/importances.js';
import { packForest } from '../model/predict/packed-forest.js';
import { groupsOf } from '../model/predict/vote-in-groups.js';
import type { Tree } from '../model/tree/tree.js';

const CELLS_PER_MILLISECOND = 200_000;

/** Breiman's importance: the rise in each tree's error on the rows that it did not draw, averaged over the trees. */
export function* permuteOutOfBag(fitting: Fitting, trees: readonly Tree[], seed: number): Work<readonly Importance[]> {
  const { engine, data, plan, report } = fitting;
  const { schema, rowCount } = data;
  const featureCount = schema.features.length;
  // A tree on its own answers with its likeliest class.
  const settings = { ...fitting.settings, voting: 'hard' } as const;
  const tally = new ImportanceTally(schema.features);
  let done = 0;
  for (const group of groupsOf(trees, { start: 0, end: trees.length }, featureCount * 64)) {
    yield* withRegion(engine, function* (region) {
      const forest = yield* packForest(engine, region, {
        schema,
        settings,
        trees: trees.slice(group.start, group.end),
      });
      const rises = new Array<Float64Array | null>(group.end - group.start);
      const seedTree = (index: number) => ({
        index,
        drawSeed: treeSeed(settings.seed, group.start + index),
        shuffleSeed: treeSeed(seed, group.start + index),
      });
      yield* runRanges({
        job: permuteOutOfBagJob,
        milliseconds: (rises.length * rowCount * (featureCount + 30)) / 2 / CELLS_PER_MILLISECOND,
        workspaceBytes:
          layOutPermutation(featureCount, rowCount).scratch + engine.exports.importanceScratchBytes(forest),
        count: rises.length,
        inputOf: ({ start, end }) => ({ forest, plan, featureCount, rowCount, trees: range(start, end).map(seedTree) }),
        accept(found, { start }) {
          for (const [place, rise] of found.entries()) rises[start + place] = rise;
          done += found.length;
          report({ phase: 'permute', done, total: trees.length });
        },
      });
      for (const each of rises) tally.add(each);
    });
  }
  if (tally.count > 0) return tally.list();
  throw new TreefitError('INVALID_DATA', 'No tree left a row out of its bag. Use more rows or trees.');
}
