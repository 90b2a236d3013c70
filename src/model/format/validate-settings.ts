// Checks what a model's own methods rely on in its settings. The others matter only to the main entry, which checks
// them with all the rules of `fit`: see `validateSettingsFully`.

import { refuseSettings } from '../../core/options/check.js';
import { CRITERION_TASKS, LOSS_TASKS, PREDICTION_OPTIONS } from '../../core/options/prediction.js';
import { findValueFault, isListOf, isObject, isText } from '../../core/options/rules.js';
import { isClassic, isSingleTree, type Settings } from '../../core/settings.js';
import { showValue } from '../../core/show-value.js';

/** A file may leave these out, as those of release 0.1.0 do. */
const IMPLIED_SETTINGS: Partial<Settings> = {
  ccpAlpha: 0,
  pruning: false,
  earlyStopping: false,
  keepTargets: false,
  confidenceFactor: null,
  loss: null,
  learningRate: null,
  maxBins: null,
  l2Regularization: null,
  quantile: null,
  validation: null,
  monotonic: null,
  contamination: null,
};

/** Gives a frozen copy. */
export function readSettings(value: unknown): Settings {
  if (!isObject(value)) refuseSettings(`they are ${showValue(value)}, not an object.`);
  // The first spread keeps the file's own order.
  const entries = Object.entries({ ...value, ...IMPLIED_SETTINGS, ...value });
  const settings = Object.fromEntries(entries.map(([name, each]) => [name, readSetting(name, each)]));
  for (const [name, { rule }] of Object.entries(PREDICTION_OPTIONS)) {
    const fault = findValueFault(name, rule, settings[name]);
    if (fault) refuseSettings(fault);
  }
  const { algorithm, task, criterion, loss, nEstimators, voting, keepTargets } = settings as unknown as Settings;
  const isBoosted = algorithm === 'gradient-boosting';
  const isIsolation = algorithm === 'isolation-forest';
  const fitting = {
    task: isIsolation === (task === 'anomaly-detection') && !(isClassic(algorithm) && task === 'regression'),
    criterion: isBoosted || isIsolation ? !criterion : criterion && CRITERION_TASKS[criterion] === task,
    loss: isBoosted ? loss && LOSS_TASKS[loss] === task : !loss,
    nEstimators: nEstimators === 1 || !isSingleTree(algorithm),
    voting: voting === 'soft' || (task === 'classification' && !isBoosted && !isSingleTree(algorithm)),
    keepTargets: !keepTargets || (task === 'regression' && !isBoosted),
  };
  for (const [name, fits] of Object.entries(fitting)) {
    if (!fits) refuseSettings(`\`${name}\` cannot be ${showValue(settings[name])} in ${algorithm} for ${task}.`);
  }
  return Object.freeze(settings) as unknown as Settings;
}

function isFiniteNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

function readSetting(name: string, value: unknown): unknown {
  if (value === null || isText(value) || typeof value === 'boolean' || isFiniteNumber(value)) return value;
  if (isListOf(value, isFiniteNumber)) return Object.freeze([...value]);
  if (isObject(value) && isListOf(Object.values(value), isFiniteNumber)) return Object.freeze({ ...value });
  return refuseSettings(`${showValue(name)} cannot be ${showValue(value)}.`);
}
