import { sum } from 'd3-array';
import type { Steps } from '../../core/steps.js';
import type { Schema, TrainingData } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { fillFeatures, repeatFeatures } from './derive.js';
import type { DerivationRules } from './plan.js';

/**
 * Gives rows to train on under a model's own schema, whose tables must stay as they are. The tables may have learned
 * from these very rows, so their statistics are made afresh. The model's training data gets the values that it had.
 */
export function* deriveAgain(data: TrainingData, schema: Schema, rules: DerivationRules): Steps<TrainingData> {
  if (!schema.columns) return data;
  const chosen = yield* repeatFeatures(data, schema, rules);
  for (const [index, { derivation, values }] of chosen.entries()) {
    const earlier = schema.features[index].derivation;
    if (derivation.kind !== 'count' || earlier?.kind !== 'count' || !values) continue;
    // The earlier trees know counts on the scale of their own data.
    const ratio = sum(earlier.table) / sum(derivation.table);
    yield* inSlices(values.length, (start, end) => {
      for (let row = start; row < end; row++) values[row] *= ratio;
    });
  }
  return yield* fillFeatures(data, schema, chosen);
}
