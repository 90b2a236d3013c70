import type { FeatureKind } from './declare.js';
import { checkFeatureNames } from './feature-names.js';
import { isListOf, NAMES, type Rule } from './rules.js';

export type InteractionSets = readonly (readonly string[])[];

const MOST_SETS = 10_000;

const isSet = (names: unknown): names is string[] => NAMES.accepts(names) && (names as string[]).length > 0;

export const INTERACTION_SETS: Rule = {
  allowed: `up to ${MOST_SETS} arrays of feature names, in an array`,
  accepts: (value) => isListOf(value, isSet) && value.length <= MOST_SETS,
};

/** No sets at all mean no constraint. */
export function resolveSets(sets: InteractionSets, features: readonly FeatureKind[]): InteractionSets | null {
  checkFeatureNames('interactionConstraints', sets.flat(), features);
  return sets.length > 0 ? sets : null;
}
