// The last fit of a search. It is apart from train.ts, so that a page that only fits loads nothing of folds.

import { hasCapability } from '../core/algorithms.js';
import { listIndexes } from '../core/arrays.js';
import type { Work } from '../kernel/work.js';
import type { Model } from '../model/model.js';
import type { Context } from '../parallel/context.js';
import { stageFoldFor } from './derive/fold.js';
import type { Recipe } from './recipe.js';
import type { Source } from './stage/stage.js';
import { trainBlend, trainStaged } from './train.js';

/** Trains on all the rows of data that is ranked already, with nothing derived from it yet. */
export function* trainRanked(context: Context, source: Source, recipe: Recipe, metadata: unknown): Work<Model> {
  if (hasCapability(recipe.settings, 'tuning')) return yield* trainBlend(context, source, recipe, metadata);
  const all = { train: listIndexes(source.data.rowCount), test: new Uint32Array() };
  const { staged } = yield* stageFoldFor(context, source, all, recipe.settings);
  return yield* trainStaged(context, staged, recipe, { source: source.data, metadata });
}
