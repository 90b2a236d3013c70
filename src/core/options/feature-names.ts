import { showValue } from '../show-value.js';
import { suggest } from '../suggest.js';
import { refuseOption } from './check.js';
import type { FeatureKind } from './declare.js';

export function checkFeatureNames(option: string, given: Iterable<string>, features: readonly FeatureKind[]): void {
  const names = new Set(features.map(({ name }) => name));
  for (const name of given) {
    if (names.has(name)) continue;
    const nearest = suggest(name, names);
    refuseOption(
      `\`${option}\` names ${showValue(name)}, which is not a feature.${nearest ? ` Did you mean ${showValue(nearest)}?` : ''}`,
    );
  }
}
