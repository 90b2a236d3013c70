// From options and encoded data to what a fit is to do, refusing what the targets do not allow.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { type CheckedOptions, resolveSettings } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Schema } from '../data/schema.js';
import { countRows } from '../data/truth.js';
import { objectiveOf } from '../objectives/index.js';
import type { RowSet } from './boost/rows.js';
import type { TrainingRows } from './stage/stage.js';

const MOST_FRACTIONAL_CLASSES = 20;

/** All that decides a model but the data. */
export interface Recipe {
  readonly settings: Settings;
  /** `ccpAlpha: 'cv'`. The settings then have 0. */
  readonly choosesAlpha: boolean;
  /** `minSamplesLeaf` was left to its default, which depends on the rows. */
  readonly choosesLeafSize?: boolean;
  /** `groups`, if it names a column. */
  readonly groupColumn?: string;
  /** Data of its own for boosting to stop by. */
  readonly validation?: RowSet;
}

export function checkTargets(
  { criterion, loss }: Settings,
  { schema, targets, byTarget, amounts, inputRows }: TrainingRows,
): void {
  // These criteria of trees and forests take the same targets as a loss.
  const name = criterion === 'poisson' ? criterion : criterion === 'log-rank' ? 'cox' : loss;
  for (const [place, values] of (byTarget ?? [amounts?.targets ?? targets]).entries()) {
    const describeRow = (row: number): string => `row ${inputRows?.[row] ?? row} has ${values[row]}`;
    const fault = name && objectiveOf(name).findTargetFault?.(values, describeRow);
    if (!fault) continue;
    const column = schema.targets?.[place] ?? schema.target;
    const where = column === null ? '' : `, in the target ${showValue(column)}`;
    const subject = name === 'cox' ? 'Survival' : `The '${name}' loss`;
    throw new TreefitError('INVALID_DATA', `${subject} needs ${fault}${where}.`);
  }
}

/** An algorithm or criterion that only classifies must not turn measurements into classes unasked. */
function checkImpliedClasses({ task, categorical = [], warmStart }: CheckedOptions, { classes, target }: Schema): void {
  if (
    task ||
    warmStart ||
    !classes ||
    classes.length <= MOST_FRACTIONAL_CLASSES ||
    categorical.includes(target as string)
  )
    return;
  if (classes.every((label) => typeof label !== 'number' || Number.isInteger(label))) return;
  const problem = `The target has ${classes.length} different numbers, some with fractions, and this method only classifies.`;
  throw new TreefitError('WRONG_TASK', `${problem} If they are classes, list the target in \`categorical\`.`);
}

function checkKeptSize({ keepTargets, nEstimators }: Settings, rowCount: number): void {
  if (!keepTargets || rowCount * nEstimators <= LIMITS.keptTargets) return;
  const problem = `\`keepTargets\` notes a leaf for each row in each tree, and ${rowCount} rows times ${nEstimators} trees is above the limit of ${LIMITS.keptTargets}.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} Use fewer rows, or a lower \`nEstimators\`.`);
}

export function resolveRecipe(options: CheckedOptions, data: TrainingRows): Recipe {
  checkImpliedClasses(options, data.schema);
  const settings = resolveSettings(options, data.schema.classes, data.schema.features, countRows(data));
  checkKeptSize(settings, data.rowCount);
  checkTargets(settings, data);
  return {
    settings,
    choosesAlpha: options.ccpAlpha === 'cv',
    choosesLeafSize: options.minSamplesLeaf === undefined,
    groupColumn: typeof options.groups === 'string' ? options.groups : undefined,
  };
}
