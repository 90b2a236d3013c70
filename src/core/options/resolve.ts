// From options to a model's settings, by the declarations in the table, and the check that saved settings are such.

import { objectiveOf } from '../../objectives/index.js';
import { type Algorithm, type RowCounts, traitsOf } from '../algorithms.js';
import { TreefitError } from '../errors.js';
import { showValue } from '../show-value.js';
import type { Label, Task } from '../tasks.js';
import { refuseOption } from './check.js';
import type { Circumstances, FeatureKind, Setting } from './declare.js';
import { findConflict, findLackingCapability } from './faults.js';
import { findValueFault, isObject, isValidationData } from './rules.js';
import { OPTIONS, SETTING_NAMES, type Settings } from './table.js';
import type { CheckedOptions } from './types.js';

const declarationOf = (name: keyof Settings): Setting<unknown, unknown> => OPTIONS[name] as Setting<unknown, unknown>;

/** The value that the algorithm fixes, or else the one given, or else the default of the loss, algorithm or option. */
function resolveSetting(name: keyof Settings, circumstances: Circumstances): unknown {
  const { given, settings, rowCount, zeroCount } = circumstances;
  const { fixedWithout, resolve, ifNull, default: fallback } = declarationOf(name);
  const algorithm = given.algorithm as Algorithm | undefined;
  const lacking = findLackingCapability(name, algorithm);
  if (lacking) return fixedWithout?.[lacking];
  const value = given[name];
  if (value === null && ifNull !== undefined) return ifNull;
  if (value !== null && value !== undefined) return resolve ? resolve(value, circumstances) : value;
  return (
    (settings.loss && objectiveOf(settings.loss).parameters?.[name]) ??
    traitsOf({ algorithm }).defaults?.({ task: settings.task as Task, rowCount, zeroCount })[name] ??
    (typeof fallback === 'function' ? fallback(circumstances) : fallback)
  );
}

/** A setting's value when no option but the algorithm and task is set. */
export function defaultOf<Name extends keyof Settings>(
  name: Name,
  algorithm: Algorithm | undefined,
  counts: RowCounts = { rowCount: Infinity },
  task?: Task,
): Settings[Name] {
  return resolveSetting(name, {
    classes: null,
    features: [],
    ...counts,
    given: { algorithm },
    settings: { task },
  }) as Settings[Name];
}

export function resolveBootstrap({ bootstrap, warmStart, algorithm }: CheckedOptions): boolean {
  return bootstrap ?? warmStart?.options.bootstrap ?? defaultOf('bootstrap', algorithm);
}

/** Fills in the defaults of options that `checkOptions` gave. `classes` is null for regression. */
export function resolveSettings(
  options: CheckedOptions,
  classes: readonly Label[] | null,
  features: readonly FeatureKind[] = [],
  { rowCount, zeroCount }: RowCounts = { rowCount: Infinity },
): Settings {
  const earlier = options.warmStart?.options;
  // A warm start that turns the bootstrap off must not inherit the options that need one.
  const dropped = earlier?.bootstrap && !resolveBootstrap(options) && { maxSamples: undefined, oobScore: undefined };
  // A new `validation` turns early stopping on, as it does in a first fit.
  const unstopped = earlier?.earlyStopping === false && { earlyStopping: undefined };
  const saved = earlier && listSaved({ ...earlier });
  const given = { ...saved, ...dropped, ...unstopped, ...options };
  const settings: Record<string, unknown> = {};
  for (const name of SETTING_NAMES)
    settings[name] = resolveSetting(name, { classes, features, rowCount, zeroCount, given, settings });
  for (const name of ['monotonic', 'interactionConstraints', 'deriveFeatures'] as const) {
    if (!saved || JSON.stringify(saved[name]) === JSON.stringify(settings[name])) continue;
    refuseOption(
      `\`${name}\` cannot change in a warm start, since the model's trees were grown under it. Leave it out.`,
    );
  }
  const conflict = findConflict(settings);
  return conflict ? refuseOption(conflict) : freezeSettings(settings);
}

/** Checks the settings of a saved model, and gives a frozen copy with its keys in the order of the table. */
export function checkSettings(value: unknown): Settings {
  const fault = findSettingsFault(value);
  if (fault) throw new TreefitError('INVALID_MODEL', `The model's settings are not valid: ${fault}`);
  return freezeSettings(listSaved(value as Record<string, unknown>));
}

function freezeSettings(settings: Record<string, unknown>): Settings {
  const entries = Object.entries(settings).map(([name, setting]) => [
    name,
    setting && typeof setting === 'object' ? Object.freeze(structuredClone(setting)) : setting,
  ]);
  return Object.freeze(Object.fromEntries(entries));
}

/** Fills in the settings that are newer than the model. Its algorithm must be valid. */
function listSaved(saved: Record<string, unknown>): Record<string, unknown> {
  const read = (name: keyof Settings): unknown => {
    const { ifAbsent, fixedWithout } = declarationOf(name);
    if (name in saved || ifAbsent === undefined) return saved[name];
    const lacking = findLackingCapability(name, saved.algorithm as Algorithm);
    return lacking ? fixedWithout?.[lacking] : ifAbsent;
  };
  return Object.fromEntries(SETTING_NAMES.map((name) => [name, read(name)]));
}

/** Looks for what keeps a value from being `Settings`: each must be present, valid, resolved and free of conflict. */
export function findSettingsFault(value: unknown): string | undefined {
  if (!isObject(value)) return `they are ${showValue(value)}, not an object.`;
  const unknown = Object.keys(value).find((name) => !(SETTING_NAMES as readonly string[]).includes(name));
  if (unknown !== undefined) return `${showValue(unknown)} is not a setting.`;
  const algorithmFault = findValueFault('algorithm', OPTIONS.algorithm.rule, value.algorithm);
  if (algorithmFault) return algorithmFault;
  const settings = listSaved(value);
  for (const name of SETTING_NAMES) {
    const fault = findValueFault(name, OPTIONS[name].rule, settings[name]);
    if (fault) return fault;
  }
  const circumstances = { classes: null, features: [], rowCount: Infinity, given: settings, settings };
  // A null `validation` records that other data was given.
  const needed = SETTING_NAMES.find(
    (name) => settings[name] === null && name !== 'validation' && resolveSetting(name, circumstances) !== null,
  );
  if (needed) return `\`${needed}\` is null, and its algorithm needs it.`;
  if (settings.earlyStopping === true || isValidationData(settings.validation) || Array.isArray(settings.monotonic)) {
    return 'one of them has not been resolved.';
  }
  if (settings.ccpAlpha === 'cv') return 'no alpha has been chosen.';
  if (isObject(settings.classWeight)) return 'the class weights are not a list.';
  return findConflict(settings);
}
