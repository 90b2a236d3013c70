import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { Settings } from '../../core/settings.js';
import type { Steps } from '../../core/steps.js';
import { inSlices } from '../../data/slices.js';
import { countOtherWeights, divideValues, sumWeights } from '../../data/weights.js';
import type { TrainingRows } from '../stage/stage.js';

type WeighedRows = Pick<TrainingRows, 'schema' | 'targets' | 'weights'>;

function* balancedWeights({ schema, targets, weights }: WeighedRows): Steps<Float64Array> {
  const totals = new Float64Array(schema.classes?.length ?? 0);
  yield* inSlices(targets.length, (start, end) => {
    for (let row = start; row < end; row++) totals[targets[row]] += weights ? weights[row] : 1;
  });
  const present = totals.filter((total) => total > 0);
  const each = present.reduce((sum, total) => sum + total, 0) / present.length;
  return totals.map((total) => each / total);
}

/** C4.5 counts weight as rows, so weights such as shares of 1 would stop it at the root. They get a mean of 1. */
export function* raiseLightWeights(weights: Float64Array | null): Steps<Float64Array | null> {
  const mean = weights ? (yield* sumWeights(weights)) / weights.length : 1;
  return weights && mean < 0.5 ? yield* divideValues(weights, mean) : weights;
}

/** Sample weight times the class weight that `training` gives, or null if every row weighs 1. */
export function* combineWeights(
  data: WeighedRows,
  { classWeight, bootstrap }: Pick<Settings, 'classWeight' | 'bootstrap'>,
  training: WeighedRows = data,
): Steps<Float64Array | null> {
  const { targets, weights } = data;
  if (classWeight === null || (classWeight === 'balanced-subsample' && bootstrap)) {
    return weights && (yield* countOtherWeights(weights, 1)) > 0 ? weights : null;
  }
  const factors = typeof classWeight === 'string' ? yield* balancedWeights(training) : classWeight;
  const combined = new Float64Array(targets.length);
  let heaviest = 0;
  yield* inSlices(targets.length, (start, end) => {
    for (let row = start; row < end; row++) {
      combined[row] = factors[targets[row]] * (weights ? weights[row] : 1);
      heaviest = Math.max(heaviest, combined[row]);
    }
  });
  if (!Number.isFinite(heaviest) || heaviest === 0) {
    const message = '`classWeight` times `sampleWeight` must be finite for every row, and above 0 for some row.';
    throw new TreefitError('INVALID_OPTION', message);
  }
  return combined;
}

/** How many rows each tree draws. */
export function countDraws({ maxSamples }: Settings, rowCount: number): number {
  if (maxSamples === null) return rowCount;
  if (maxSamples > 1 && Number.isInteger(maxSamples)) return maxSamples;
  const draws = Math.max(1, Math.floor(maxSamples * rowCount));
  if (draws <= LIMITS.rows) return draws;
  const problem = `\`maxSamples\` of ${maxSamples} times ${rowCount} rows is ${draws} draws, above the limit of ${LIMITS.rows}.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} Give it as a count of draws.`);
}
