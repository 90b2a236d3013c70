// Precision, recall, F1 and the areas under curves are figures of one class. These rules make one figure of them.

import type { OptionEntry } from '../core/options/table.js';
import { refuseOption } from '../core/options.js';
import type { Label } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import { lookupFor } from '../data/categories.js';
import { listNames } from '../data/names.js';
import type { Schema } from '../data/schema.js';

export type Average = 'macro' | 'weighted' | 'micro';

/** The index of the one class to score, or how to average over all. */
export type Focus = number | Average;

export function isLabel(value: unknown): value is Label {
  return ['string', 'number', 'boolean', 'bigint'].includes(typeof value);
}

export const POSITIVE: OptionEntry = {
  rule: { allowed: 'a class label', accepts: isLabel },
  argument: 'name',
  help: 'The class that precision, recall, F1 and the curves are of. Default: true, 1 or yes, or else the rarer of two; of more, their mean.',
};

/** Some classes, with the index of the one that is positive by default if they are two. */
export type ClassSet = Pick<Schema, 'classes' | 'positive' | 'roles' | 'targets'>;

/** `positive` is the user's choice, which overrides the default. */
export function resolveFocus({ classes, positive: byDefault, targets }: ClassSet, positive?: Label): Focus {
  if (targets && positive !== undefined)
    refuseOption('`positive` is for one `target`. The scores of several `targets` are of `model.positive`.');
  if (targets) return 'macro';
  if (positive === undefined) return byDefault ?? 'macro';
  if (!classes) refuseOption('`positive` is for classification. Leave it out.');
  // By text, since that is all that a flag can give.
  const names = classes.map(String);
  const code = lookupFor(names).find(String(positive));
  if (code) return code - 1;
  return refuseOption(`\`positive\` is ${showValue(positive)}, which is not one of the classes: ${listNames(names)}.`);
}

/** The class in focus, or null for an average. */
export function labelOf(classes: readonly Label[] | null, focus: Focus): Label | null {
  return classes && typeof focus === 'number' ? classes[focus] : null;
}

/** The mean of `figureOf` over the classes that `counts`, each once or by its `support`. */
export function averageClasses(
  support: Float64Array,
  average: Average,
  counts: (index: number) => boolean,
  figureOf: (index: number) => number,
): number {
  let sum = 0;
  let total = 0;
  for (let index = 0; index < support.length; index++) {
    if (!counts(index)) continue;
    const weight = average === 'weighted' ? support[index] : 1;
    sum += weight * figureOf(index);
    total += weight;
  }
  return sum / total;
}
