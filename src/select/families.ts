// Candidates that can be scored from one set of grown trees. A smaller forest is the first trees of a larger one, a
// tree with tighter limits on depth or rows is the top of a tree without them, and pruning and voting come afterwards.

import { hasCapability } from '../core/algorithms.js';
import { groupBy } from '../core/arrays.js';
import { defaultOf, resolveCounts } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { countRows } from '../data/truth.js';
import type { CutRule } from '../jobs/cut.js';
import type { Recipe } from '../learn/recipe.js';
import type { TrainingRows } from '../learn/stage/stage.js';

export interface Candidate extends Recipe {
  /** Its place in the search. */
  readonly index: number;
}

/** Best-first growth, C4.5's pruning, monotonic bounds and the choice of alpha all depend on what lies below. */
function canBeCutShort({ settings, choosesAlpha }: Recipe): boolean {
  return (
    hasCapability(settings, 'binarySplits') &&
    settings.maxLeafNodes === null &&
    hasCapability(settings, 'independentTrees') &&
    !settings.monotonic &&
    !choosesAlpha
  );
}

export function listFamilies(candidates: readonly Candidate[]): Candidate[][] {
  return groupBy(candidates, (candidate) => {
    const nEstimators = candidate.settings.earlyStopping && candidate.settings.nEstimators;
    const later = { nEstimators, ccpAlpha: 0, voting: 0, oobScore: 0, unknownCategory: 0 };
    const stops = canBeCutShort(candidate) && { maxDepth: 0, minSamplesSplit: 0 };
    return [{ ...candidate.settings, ...later, ...stops }, candidate.choosesAlpha, candidate.choosesLeafSize];
  });
}

function stopsOf(settings: Settings, { rowCount, schema }: TrainingRows): Required<CutRule>['stops'] {
  const { minSamplesSplit } = resolveCounts(settings, rowCount, schema.features.length);
  return { maxDepth: settings.maxDepth ?? Infinity, minSamplesSplit };
}

export function mostTreesOf(family: readonly Candidate[]): number {
  return family.reduce((most, { settings }) => Math.max(most, settings.nEstimators), 1);
}

/** The settings of the trees from which all of a family's can be cut. */
export function loosestSettings(family: readonly Candidate[], data: TrainingRows): Settings {
  const stops = family.map(({ settings }) => stopsOf(settings, data));
  const maxDepth = stops.reduce((most, each) => Math.max(most, each.maxDepth), 1);
  const [{ settings, choosesLeafSize }] = family;
  return {
    ...settings,
    ...(choosesLeafSize && {
      minSamplesLeaf: defaultOf('minSamplesLeaf', settings.algorithm, countRows(data), settings.task),
    }),
    nEstimators: mostTreesOf(family),
    ccpAlpha: 0,
    maxDepth: maxDepth === Infinity ? null : maxDepth,
    minSamplesSplit: stops.reduce((least, each) => Math.min(least, each.minSamplesSplit), Infinity),
  };
}

export function cutRuleOf(settings: Settings, grown: Settings, data: TrainingRows): CutRule {
  const stops = stopsOf(settings, data);
  const isLoosest = settings.maxDepth === grown.maxDepth && stops.minSamplesSplit === grown.minSamplesSplit;
  return { stops: isLoosest ? undefined : stops, ccpAlpha: settings.ccpAlpha };
}
