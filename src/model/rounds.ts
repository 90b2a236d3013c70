// What differs in a boosted model. Its trees hold numbers even when it classifies, and come in rounds: one tree for
// each score. Their sums are the scores, which the loss turns into predictions.

import type { Label } from '../core/settings.js';
import type { ModelKind } from './state.js';

export function isBoosted({ settings }: ModelKind): boolean {
  return settings.loss !== null;
}

/** Two classes have one score, that of the second, since the first's can be taken as 0. */
export function treesPerRound(kind: ModelKind): number {
  const classCount = kind.schema.classes?.length ?? 0;
  return isBoosted(kind) && classCount > 2 ? classCount : 1;
}

/** Null where leaves hold numbers. */
export function leafClasses(kind: ModelKind): readonly Label[] | null {
  return isBoosted(kind) ? null : kind.schema.classes;
}

/** Otherwise a split's value and impurity follow from its leaves. */
export function storesEveryValue(kind: ModelKind): boolean {
  return isBoosted(kind) || kind.settings.criterion === 'absolute-error';
}
