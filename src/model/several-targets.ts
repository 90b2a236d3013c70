// What reads a model of several targets, takes it apart or refuses it.

import { TreefitError } from '../core/errors.js';
import type { Label } from '../core/settings.js';
import type { Schema } from '../data/schema.js';
import { type ModelKind, sumsTrees } from './kind.js';

/** For what has no meaning, or no form, for several targets at once. */
export function requireOneTarget<Kind extends ModelKind>(kind: Kind, subject: string): Kind {
  if (!kind.schema.targets) return kind;
  const advice = '`selectTarget` or `treefit target` gives the model of one of them.';
  throw new TreefitError(
    'WRONG_TASK',
    `${subject} is for one target, and this model has several \`targets\`. ${advice}`,
  );
}

/** How to read the trees of one target by themselves. A label's share or score counts as a number. */
export function asRegression<Kind extends ModelKind>(kind: Kind): Kind {
  return {
    ...kind,
    schema: { ...kind.schema, targets: undefined, classes: null },
    output: { ...kind.output, task: 'regression', count: 1, baseScores: kind.output.baseScores.slice(0, 1) },
    treeForm: { ...kind.treeForm, impurity: sumsTrees(kind) ? 'gain' : 'squared-error' },
  };
}

/** The index of the likelier class, given the probability of the second. A tie goes to the lesser label, as with one target. */
export function decideLabel(probability: number, classes: readonly Label[]): number {
  return +(probability === 0.5 ? classes[1] < classes[0] : probability > 0.5);
}

/** The prediction for each target, from what `probabilitiesOf` gives. */
export function answerTargets(values: number[], { classes }: Schema): Label[] {
  return classes ? values.map((probability) => classes[decideLabel(probability, classes)]) : values;
}
