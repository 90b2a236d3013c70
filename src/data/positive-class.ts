// Precision, recall, F1 and the curves are figures of one class. This rule says which of two, when the user has not.

import type { Label } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import { inSlices } from './slices.js';
import { foldSpelling } from './text/spelling.js';

const AFFIRMATIVE = /^(?:\+?1(?:[.,]0+)?|\+|t|true|y|yes|on|pos|positive|j|ja|oui|s[iíì]|sim|wahr|vrai|verdadero)$/;
const NEGATIVE = /^(?:(?:0|-1)(?:[.,]0+)?|-|f|false|n|no|off|neg|negative|nein|nee|nej|non|n[aã]o|falsch|faux|falso)$/;

/** The index of true, 1 or yes, if the other of two labels is its opposite. */
export function findAffirmative(classes: readonly Label[]): number | undefined {
  const words = classes.map((label) => foldSpelling(String(label)));
  return [0, 1].find((index) => AFFIRMATIVE.test(words[index]) && NEGATIVE.test(words[1 - index]));
}

/**
 * The index of the positive one of two classes: true, 1 or yes, or else the rarer, or in a tie the later.
 * Each of `columns` holds indexes into `classes`.
 */
export function* choosePositive(
  classes: readonly Label[],
  columns: readonly Float64Array[],
  weights: Float64Array | null,
): Steps<number> {
  const affirmative = findAffirmative(classes);
  if (affirmative !== undefined) return affirmative;
  const [rows, totals] = [new Float64Array(2), new Float64Array(2)];
  for (const targets of columns)
    yield* inSlices(targets.length, (start, end) => {
      for (let row = start; row < end; row++) {
        const weight = weights ? weights[row] : 1;
        const index = targets[row] | 0;
        rows[index] += Number(weight > 0);
        totals[index] += weight;
      }
    });
  // Weights that are counts show a rare class that the rows hide, and weights that balance the classes hide one that
  // the rows show. The product of the two ratios follows whichever is the more lopsided.
  return (rows[0] / rows[1]) * (totals[0] / totals[1]) < 1 ? 0 : 1;
}
