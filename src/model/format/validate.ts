// Turns untrusted values into a model's state. Everything kept is a copy, so the caller cannot change it once checked.

import { MODEL_LIMITS } from '../../core/model-limits.js';
import { isBetween, isListOf, isObject, isText } from '../../core/options/rules.js';
import { showValue } from '../../core/show-value.js';
import { leafTargets, type ModelKind, sharesRows, sumsTrees, treesPerRound } from '../kind.js';
import {
  type ModelState,
  type Origin,
  type OutOfBagScore,
  VALIDATION_METHODS,
  VALIDATION_SCORINGS,
  type Validation,
} from '../state.js';
import { addPlaceholders, listUnstored } from '../tree/statistics.js';
import { type CompactArray, type Tree, treeOfTarget } from '../tree/tree.js';
import { copyFrozen } from './copy-frozen.js';
import { readDerived } from './derived.js';
import { estimatePositive } from './estimate-positive.js';
import { FORMAT_VERSION, type ModelHeader } from './header.js';
import { migrateVersion1 } from './migrate.js';
import { chooseSurvey } from './node-survey.js';
import { readSection, refuseModel, refuseNewer } from './refusals.js';
import { validateCalibration, validateKeptTargets } from './validate-kept.js';
import { readKind } from './validate-kind.js';
import { validateTree } from './validate-tree.js';

const isWhole = (value: unknown, least: number, most: number): value is number =>
  Number.isInteger(value) && isBetween(value, least, most);

export function validateVersion(version: unknown): number {
  if (!isWhole(version, 1, Infinity)) refuseModel(`its format version is ${showValue(version)}`);
  return version <= FORMAT_VERSION ? version : refuseNewer(`format version ${version}`);
}

/** Each is asked in order for all that the header promises, and must give arrays of its own. */
export interface ArrayReaders {
  readTable(index: number): CompactArray;
  readTree(position: number): Tree;
  readKeptArray(index: number): CompactArray;
}

export function validateModel(
  saved: unknown,
  version: number,
  { readTable, readTree, readKeptArray }: ArrayReaders,
): ModelState {
  if (!isObject(saved)) refuseModel('its header is not an object');
  const header = version === 1 ? migrateVersion1(saved) : saved;
  const described = readKind(header);
  const kind = { ...described, schema: readDerived(header.derived, described.schema, readTable) };
  const arrays = readArrayCounts(header.arrays, kind);
  const { notes } = header;
  if (!isListOf(notes, isText)) refuseModel('its notes are not a list of text');
  const record = {
    notes: [...notes],
    oob: readOutOfBag(header.oob),
    ...readValidation(header.validation),
    origin: readOrigin(header.origin),
    ...copyFrozen({ metadata: header.metadata, profile: header.profile, survival: header.survival }, 'metadata'),
  };
  const trees: Tree[] = [];
  const unstored = listUnstored(kind);
  for (let position = 0; position < arrays.trees; position++) {
    const tree = readTree(position);
    const stray = unstored.find((statistic) => tree[statistic].length > 0);
    if (stray) refuseModel(`tree ${position} has "${stray}", which the form of its trees does not list`);
    trees.push(addPlaceholders(kind, tree));
    validateTree(
      leafTargets(kind) ? readFirstTarget(trees[position], kind) : trees[position],
      position,
      kind,
      chooseSurvey(tree),
    );
  }
  const calibration =
    header.quantileCalibration === undefined ? undefined : validateCalibration(header.quantileCalibration);
  const kept = arrays.keptTargets && {
    kept: { ...validateKeptTargets(trees, readKeptArray, kind.output.task === 'survival'), calibration },
  };
  const state = { ...kind, trees, ...record, ...kept };
  if (kind.schema.classes?.length !== 2 || kind.schema.positive !== undefined) return state;
  return { ...state, schema: { ...kind.schema, positive: estimatePositive(state) } };
}

/** Checks the values of several targets. The rest of the tree is then checked as that of the first. */
function readFirstTarget(tree: Tree, { schema: { classes }, output }: ModelKind): Tree {
  const { values, samples } = tree;
  const isValue = (value: number): boolean => (classes ? isBetween(value, 0, 1) : Number.isFinite(value));
  if (values.length !== samples.length * output.count || !values.every(isValue)) {
    refuseModel('one of its trees lacks a valid value for each leaf and target');
  }
  return treeOfTarget(tree, 0);
}

function readArrayCounts(value: unknown, kind: ModelKind): ModelHeader['arrays'] {
  const { trees, keptTargets } = readSection(value, 'the list of its arrays', ['trees', 'keptTargets']);
  if (!isWhole(trees, 1, sharesRows(kind) ? 1 : MODEL_LIMITS.trees) || trees % treesPerRound(kind) !== 0) {
    refuseModel(`it cannot have ${showValue(trees)} trees`);
  }
  const canKeep = !(kind.schema.classes ?? kind.schema.targets) && kind.output.link === 'identity' && !sumsTrees(kind);
  if (keptTargets !== false && !(keptTargets === true && canKeep)) refuseModel('it cannot have kept targets');
  return { trees, keptTargets };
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

/** It only describes the model, so one of a kind that this release does not know is left out. */
function readValidation(validation: unknown): { validation?: Validation } {
  if (!isObject(validation)) return {};
  const { score, baseline } = validation;
  const scoring = VALIDATION_SCORINGS.find((known) => known === validation.scoring);
  const method = VALIDATION_METHODS.find((known) => known === validation.method);
  if (!method || !scoring) return {};
  if (!isBetween(score, -Number.MAX_VALUE, 1) || !isBetween(baseline, 0, 1))
    refuseModel('its validation is out of range');
  return { validation: { scoring, score, baseline, method } };
}

function readOrigin(origin: unknown): Origin | null {
  if (origin === null || origin === undefined) return null;
  const settings = isObject(origin) && isObject(origin.settings) && copyFrozen(origin.settings, 'settings');
  if (!isObject(origin) || !isObject(settings)) refuseModel('its origin has no settings');
  const { trainingDigest, groupColumn, sketches } = origin;
  if (!isWhole(trainingDigest, -(2 ** 31), 2 ** 32 - 1))
    refuseModel('its training digest is not a 32-bit whole number');
  if (groupColumn !== undefined && typeof groupColumn !== 'string') refuseModel('its column of groups is not a name');
  return { settings, trainingDigest, ...copyFrozen({ groupColumn, sketches }, 'sketches') };
}
