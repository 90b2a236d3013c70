import { MODEL_LIMITS } from '../../core/model-limits.js';
import { isObject, isText } from '../../core/options/rules.js';
import type { Label } from '../../core/settings.js';
import { showValue } from '../../core/show-value.js';
import { FEATURE_TRAITS } from '../../data/feature-traits.js';
import { findRepeat } from '../../data/names.js';
import { type Feature, ROLES, type Roles, type Schema } from '../../data/schema.js';
import { SCHEMA_KEYS } from '../kind.js';
import { readSection, refuseModel } from './refusals.js';

export function readSchema(value: unknown): Schema {
  const schema = { ...readSection(value, 'its schema', SCHEMA_KEYS) };
  const { target, positive } = schema;
  const features = readList(schema.features, 'features', MODEL_LIMITS.features, readFeature);
  const names = features.map(({ name }) => name);
  if (names.length === 0) refuseModel('it has no features');
  checkDistinct(names, 'features');
  if (target !== null && !isText(target)) refuseModel('the name of its target is not text');
  const classes = schema.classes === null ? null : readClasses(schema.classes, schema.targets);
  const matrixNames = readNames(schema.matrixNames, 'matrix columns', Infinity);
  checkDistinct(matrixNames ?? [], 'matrix columns');
  if (matrixNames && new Set([...matrixNames, ...names]).size > matrixNames.length) {
    refuseModel('one of its features is not among its matrix columns');
  }
  if (positive !== undefined && (classes?.length !== 2 || (positive !== 0 && positive !== 1))) {
    refuseModel('its positive class is not one of two');
  }
  if (schema.targets !== undefined) {
    const targets = readNames(schema.targets, 'targets', MODEL_LIMITS.classes);
    if (!targets?.length || (classes && positive !== 1)) refuseModel('its targets are not of one kind');
    checkDistinct(targets, 'targets');
    schema.targets = targets;
  }
  if ((schema.isSparse ?? true) !== true || ![0, 1, undefined].includes(schema.firstIndex as number)) {
    refuseModel('its marks of sparse data are not valid');
  }
  if (schema.roles !== undefined) schema.roles = readRoles(schema.roles);
  return { ...schema, features, target, classes, matrixNames };
}

function readRoles(value: unknown): Roles {
  const roles = readSection(value, 'its roles', ROLES);
  if (Object.values(roles).some((name) => name !== null && !isText(name))) refuseModel('its roles are not names');
  return { ...roles };
}

function readFeature(value: unknown): Feature {
  const feature = readSection(value, 'a feature', ['name', 'categories', ...Object.keys(FEATURE_TRAITS)]);
  if (!isText(feature.name)) refuseModel('one of its features has no name');
  const what = `categories of ${showValue(feature.name)}`;
  const categories = readNames(feature.categories, what, MODEL_LIMITS.categories);
  checkAscending(categories ?? [], what);
  const { name } = feature;
  const traits = Object.entries(FEATURE_TRAITS).filter(([key]) => feature[key] !== undefined);
  if (
    traits.some(
      ([key, accepts]) => (key !== 'isText' && !categories === (key === 'isCoded')) || !accepts(feature[key]),
    ) ||
    (feature.isEmpty && traits.length > 1)
  ) {
    refuseModel(`it does not say validly how to read ${showValue(name)}`);
  }
  return { name, categories, ...Object.fromEntries(traits.map(([key]) => [key, feature[key]])) };
}

function readNames(value: unknown, what: string, limit: number): string[] | null {
  if (value === null) return null;
  return readList(value, what, limit, (name) => (isText(name) ? name : refuseModel(`its ${what} are not text`)));
}

/** The two classes of several targets may be in either order, since the positive one is second. */
function readClasses(value: unknown, targets: unknown): Label[] {
  const classes = readList(value, 'classes', MODEL_LIMITS.classes, readLabel);
  if (new Set(classes.map((label) => typeof label)).size !== 1) refuseModel('its classes are not of one type');
  if (!(targets && classes[0] > classes[1])) checkAscending(classes, 'classes');
  return classes;
}

function readLabel(label: unknown): Label {
  if (isText(label) || typeof label === 'boolean' || Number.isFinite(label)) return label as Label;
  if (isObject(label) && isText(label.bigint) && /^-?\d{1,1000}$/.test(label.bigint)) return BigInt(label.bigint);
  return refuseModel(`one of its classes is ${showValue(label)}`);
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
