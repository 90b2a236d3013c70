// Turns untrusted values into a model's state. Everything kept is a copy, so the caller cannot change it once checked.

import { TreefitError } from '../../core/errors.js';
import { MODEL_LIMITS } from '../../core/model-limits.js';
import { isBetween, isListOf, isObject, isText } from '../../core/options/rules.js';
import { checkSettings } from '../../core/options.js';
import type { Label, Settings } from '../../core/settings.js';
import { showValue } from '../../core/show-value.js';
import { findRepeat } from '../../data/names.js';
import type { Feature, Schema } from '../../data/schema.js';
import { validateKeptTargets } from '../kept-targets.js';
import { treesPerRound } from '../rounds.js';
import type { ModelKind, ModelState, OutOfBagScore } from '../state.js';
import type { CompactArray, Tree } from '../tree/tree.js';
import { FORMAT_VERSION } from './header.js';
import { readSettings } from './validate-settings.js';
import { refuseModel, validateTree } from './validate-tree.js';

export function validateVersion(version: unknown): void {
  if (version === FORMAT_VERSION) return;
  if (!Number.isInteger(version) || !isBetween(version, FORMAT_VERSION, Infinity)) {
    refuseModel(`its format version is ${showValue(version)}`);
  }
  throw new TreefitError(
    'UNSUPPORTED_VERSION',
    `The model has format version ${version}, and this release of treefit reads version ${FORMAT_VERSION}. Update treefit to load it.`,
  );
}

/** The readers are asked in order for all that the header promises, and must give arrays of their own. */
export function validateModel(
  header: unknown,
  readTree: (position: number) => Tree,
  readKeptArray: (index: number) => CompactArray,
): ModelState {
  if (!isObject(header)) refuseModel('its header is not an object');
  const settings = readSettings(header.settings);
  const schema = readSchema(header.schema);
  validateTask({ schema, settings });
  const { notes, trainingDigest } = header;
  if (!isListOf(notes, isText)) refuseModel('its notes are not a list of text');
  if (!Number.isInteger(trainingDigest) || !isBetween(trainingDigest, -(2 ** 31), 2 ** 32 - 1)) {
    refuseModel('its training digest is not a 32-bit whole number');
  }
  const oob = readOutOfBag(header.oob);
  const threshold = settings.task === 'anomaly-detection' && {
    anomalyThreshold: readThreshold(header.anomalyThreshold),
  };
  const trees: Tree[] = [];
  for (let position = 0; position < settings.nEstimators * treesPerRound({ schema, settings }); position++) {
    trees.push(readTree(position));
    validateTree(trees[position], position, { schema, settings });
  }
  const kept = settings.keepTargets && { kept: validateKeptTargets(trees, readKeptArray) };
  return { schema, settings, notes: [...notes], oob, trainingDigest, ...threshold, trees, ...kept };
}

function validateTask({ schema, settings }: ModelKind): void {
  if ((settings.task === 'classification') !== (schema.classes !== null)) {
    refuseModel(`its classes do not fit its task, ${settings.task}`);
  }
}

/** Checks settings by all the rules of `fit`, and that they belong with a valid schema. Gives them in their order. */
export function validateSettingsFully(value: unknown, schema: Schema): Settings {
  const settings = checkSettings(value);
  validateTask({ schema, settings });
  if (Array.isArray(settings.classWeight) && settings.classWeight.length !== schema.classes?.length) {
    refuseModel('it does not have one class weight per class');
  }
  const constrained = schema.features.filter(
    ({ name, categories }) => !categories && Object.hasOwn(settings.monotonic ?? {}, name),
  );
  if (settings.monotonic && (constrained.length === 0 || constrained.length < Object.keys(settings.monotonic).length)) {
    refuseModel('its monotonic constraints are not on its numeric features');
  }
  return settings;
}

export function readSchema(schema: unknown): Schema {
  if (!isObject(schema)) refuseModel('it has no schema');
  const features = readList(schema.features, 'features', MODEL_LIMITS.features, readFeature);
  const names = features.map(({ name }) => name);
  if (names.length === 0) refuseModel('it has no features');
  checkDistinct(names, 'features');
  const { target } = schema;
  if (target !== null && !isText(target)) refuseModel('the name of its target is not text');
  const classes = schema.classes === null ? null : readClasses(schema.classes);
  const matrixNames = readNames(schema.matrixNames, 'matrix columns', Infinity);
  checkDistinct(matrixNames ?? [], 'matrix columns');
  if (matrixNames && new Set([...matrixNames, ...names]).size > matrixNames.length) {
    refuseModel('one of its features is not among its matrix columns');
  }
  return { features, target, classes, matrixNames };
}

const isTrue = (value: unknown): boolean => value === true;

/** What a numeric feature may say about how it is read. */
const NUMERIC_TRAITS: Record<Exclude<keyof Feature, 'name' | 'categories'>, (value: unknown) => boolean> = {
  isDate: isTrue,
  dateOrder: (value) => value === 'day-first' || value === 'month-first',
  missing: (value) => Array.isArray(value) && value.every(Number.isFinite),
  groupsByPoint: isTrue,
  isEmpty: isTrue,
};

function readFeature(feature: unknown): Feature {
  if (!isObject(feature) || !isText(feature.name)) refuseModel('one of its features has no name');
  const what = `categories of ${showValue(feature.name)}`;
  const categories = readNames(feature.categories, what, MODEL_LIMITS.categories);
  checkAscending(categories ?? [], what);
  const { name } = feature;
  const traits = Object.entries(NUMERIC_TRAITS).filter(([key]) => feature[key] !== undefined);
  if (traits.some(([key, accepts]) => categories || !accepts(feature[key])) || (feature.isEmpty && traits.length > 1)) {
    refuseModel(`it does not say validly how to read ${showValue(name)}`);
  }
  return { name, categories, ...Object.fromEntries(traits.map(([key]) => [key, feature[key]])) };
}

function readNames(value: unknown, what: string, limit: number): string[] | null {
  if (value === null) return null;
  return readList(value, what, limit, (name) => (isText(name) ? name : refuseModel(`its ${what} are not text`)));
}

function readClasses(value: unknown): Label[] {
  const classes = readList(value, 'classes', MODEL_LIMITS.classes, readLabel);
  if (new Set(classes.map((label) => typeof label)).size !== 1) refuseModel('its classes are not of one type');
  checkAscending(classes, 'classes');
  return classes;
}

function readLabel(label: unknown): Label {
  if (isText(label) || typeof label === 'boolean' || Number.isFinite(label)) return label as Label;
  if (isObject(label) && isText(label.bigint) && /^-?\d{1,1000}$/.test(label.bigint)) return BigInt(label.bigint);
  return refuseModel(`one of its classes is ${showValue(label)}`);
}

function readOutOfBag(oob: unknown): OutOfBagScore | null {
  if (oob === null) return null;
  if (isObject(oob)) {
    const { score, coverage } = oob;
    if ((score === null || isBetween(score, -Number.MAX_VALUE, 1)) && isBetween(coverage, 0, 1)) {
      return { score, coverage };
    }
  }
  return refuseModel('its out-of-bag score or coverage is out of range');
}

function readThreshold(threshold: unknown): number {
  return isBetween(threshold, 0, 1) ? threshold : refuseModel('its anomaly threshold is not a score from 0 to 1');
}

function readList<Item>(value: unknown, what: string, limit: number, readItem: (item: unknown) => Item): Item[] {
  if (!Array.isArray(value)) refuseModel(`its ${what} are not a list`);
  if (value.length > limit) refuseModel(`it has ${value.length} ${what}, above the limit of ${limit}`);
  return Array.from(value, readItem);
}

function checkDistinct(items: readonly string[], what: string): void {
  const repeat = findRepeat(items);
  if (repeat !== undefined) refuseModel(`${showValue(repeat)} is among its ${what} twice`);
}

function checkAscending(items: readonly Label[], what: string): void {
  if (items.some((item, index) => index > 0 && item <= items[index - 1])) refuseModel(`its ${what} do not ascend`);
}
