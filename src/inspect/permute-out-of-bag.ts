import { TreefitError } from '../core/errors.js';
import { treeSeed } from '../core/seeds.js';
import { layOutPermutation, permuteOutOfBagJob } from '../jobs/permute.js';
import { dealRanges, runBatch, type Work, withRegion } from '../kernel/work.js';
import type { Fitting } from '../learn/plan.js';
import { type Importance, ImportanceTally } from '../model/importances.js';
import { packForest } from '../model/packed-forest.js';
import type { Tree } from '../model/tree.js';
import { groupsOf } from '../model/vote-in-groups.js';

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
      const milliseconds = (rises.length * rowCount * (featureCount + 30)) / 2 / CELLS_PER_MILLISECOND;
      const nextRange = dealRanges({ start: 0, end: rises.length }, milliseconds);
      yield* runBatch({
        job: permuteOutOfBagJob,
        milliseconds,
        workspaceBytes:
          layOutPermutation(featureCount, rowCount).scratch + engine.exports.importanceScratchBytes(forest),
        next(threads) {
          const range = nextRange(threads);
          if (!range) return undefined;
          const indexes = Array.from({ length: range.end - range.start }, (_, offset) => range.start + offset);
          const chosen = indexes.map((index) => ({
            index,
            drawSeed: treeSeed(settings.seed, group.start + index),
            shuffleSeed: treeSeed(seed, group.start + index),
          }));
          return { forest, plan, featureCount, rowCount, trees: chosen };
        },
        accept(found, input) {
          for (const [place, { index }] of input.trees.entries()) rises[index] = found[place];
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
