import { showValue } from '../show-value.js';
import type { Label } from '../tasks.js';
import { refuseOption } from './check.js';
import type { FeatureKind } from './declare.js';
import { checkFeatureNames } from './feature-names.js';
import { isListOf, isObject, type Rule } from './rules.js';

type Direction = 1 | 0 | -1;
export type Monotonic = Readonly<Record<string, Direction>> | ReadonlyMap<string, Direction> | readonly Direction[];
export type Directions = Readonly<Record<string, 1 | -1>>;

export const DIRECTIONS: Rule = {
  allowed: '1, -1 or 0 for each feature, in an object, a Map or a list',
  accepts(value) {
    const directions = value instanceof Map ? [...value.values()] : isObject(value) ? Object.values(value) : value;
    return isListOf(directions, (each): each is number => each === 1 || each === -1 || each === 0);
  },
};

function nameDirections(monotonic: Monotonic, features: readonly FeatureKind[]): Map<string, number> {
  if (!Array.isArray(monotonic)) return new Map(monotonic instanceof Map ? monotonic : Object.entries(monotonic));
  if (monotonic.length !== features.length) {
    refuseOption(
      `\`monotonic\` lists ${monotonic.length} directions for ${features.length} features. Give them by name.`,
    );
  }
  return new Map(features.map(({ name }, index) => [name, monotonic[index]]));
}

/** The constrained features alone, in their order, or null if there are none. */
export function resolveDirections(
  monotonic: Monotonic | null,
  features: readonly FeatureKind[],
  classes: readonly Label[] | null,
): Directions | null {
  if (!monotonic) return null;
  const directions = nameDirections(monotonic, features);
  checkFeatureNames('monotonic', directions.keys(), features);
  const constrained = features.filter(({ name }) => directions.get(name));
  if (constrained.length === 0) return null;
  const unordered = constrained.find(({ categories }) => categories);
  if (unordered) refuseOption(`\`monotonic\` names ${showValue(unordered.name)}, whose categories have no order.`);
  if (classes && classes.length > 2)
    refuseOption(`\`monotonic\` is for two classes or regression, and there are ${classes.length} classes.`);
  return Object.fromEntries(constrained.map(({ name }) => [name, directions.get(name) as 1 | -1]));
}
