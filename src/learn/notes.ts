// The notes of a fitted model: what its user should know of the fit, though nothing was refused.

import { hasCapability } from '../core/algorithms.js';
import type { Settings } from '../core/settings.js';
import type { TrainingData } from '../data/schema.js';
import type { Work } from '../kernel/work.js';
import { leafTargets, withTrees } from '../model/kind.js';
import { isOverlapNote } from '../model/overlap-notes.js';
import type { ModelState } from '../model/state.js';
import type { Tree } from '../model/tree/tree.js';
import { loadExtension } from './extensions/node-load.js';
import { noteGiveaway } from './giveaway.js';
import type { Fitting } from './plan.js';

const NO_OUT_OF_BAG = 'There is no out-of-bag score: the earlier trees were drawn from other rows, or in another way.';
const NO_SPLIT = 'No tree has a split, so every prediction is the same. With few rows, lower `minSamplesLeaf`.';
const STOPPED_EARLY = 'Early stopping kept';
const FUTURE_IN_BAG =
  'There is no out-of-bag score under `timeOrdered`, since trees learn from rows later than those that they leave out. Use `crossValidate`.';

/** `nEstimators` and `ccpAlpha` are those that the fit ended with. */
interface Course extends Pick<Settings, 'nEstimators' | 'ccpAlpha'> {
  readonly choosesAlpha: boolean;
  readonly hasSameDraws: boolean;
  /** The rows as the user's columns. */
  readonly source?: TrainingData;
  /** The model of a warm start. */
  readonly earlier?: ModelState;
}

const outlivesWarmStart = (note: string): boolean =>
  note !== NO_SPLIT && !note.startsWith(STOPPED_EARLY) && !isOverlapNote(note);

export function* listNotes(
  { engine, kind, data, settings }: Fitting,
  trees: readonly Tree[],
  { nEstimators, ccpAlpha, choosesAlpha, hasSameDraws, source, earlier }: Course,
): Work<string[]> {
  const notes = [...(earlier?.notes.filter(outlivesWarmStart) ?? []), ...data.notes];
  if (source && !earlier) notes.push(...noteGiveaway(engine, source, withTrees(kind, trees)));
  if (leafTargets(kind)) notes.push(...(yield* loadExtension('targets')).noteScales(kind, data));
  if (settings.interactionConstraints)
    notes.push(...(yield* loadExtension('boosting')).noteUnlisted(data.schema, settings));
  if (settings.oobScore && !hasSameDraws) notes.push(NO_OUT_OF_BAG);
  if (settings.oobScore && data.times) notes.push(FUTURE_IN_BAG);
  if (choosesAlpha) {
    const foldCount = (yield* loadExtension('refits')).countAlphaFolds(data);
    notes.push(`${foldCount}-fold cross-validation chose \`ccpAlpha: ${ccpAlpha}\`.`);
  }
  if (nEstimators < settings.nEstimators)
    notes.push(`${STOPPED_EARLY} ${nEstimators} of up to ${settings.nEstimators} rounds.`);
  if (hasCapability(settings, 'boosting') && trees.every(({ features }) => features.length === 0)) notes.push(NO_SPLIT);
  return [...new Set(notes)];
}
