// Kernels walk a tree with no bounds checks, so each invariant written in tree.ts is enforced here.

import type { Schema } from '../../data/schema.js';
import { leafClasses, type ModelKind, sharesRows, storesEveryValue } from '../kind.js';
import type { CompactArray, Tree, TreeField } from '../tree/tree.js';
import { refuseModel } from './refusals.js';

export interface Bounds {
  readonly least: number;
  readonly most: number;
}

export interface Summary extends Bounds {
  readonly sum: number;
}

const FINITE: Bounds = { least: -Number.MAX_VALUE, most: Number.MAX_VALUE };
const COUNT: Bounds = { least: 1, most: 2 ** 32 - 1 };

/** `position` is the tree's place in the model, for messages. `survey` may give the bounds for numbers within them. */
export function validateTree(
  tree: Tree,
  position: number,
  kind: ModelKind,
  survey: (numbers: CompactArray, bounds: Bounds) => Summary = summarise,
): void {
  const { schema, output } = kind;
  const title = (field: TreeField): string => `in tree ${position}, "${field}"`;

  /** Checks a field's length and range, and gives its sum. */
  function checkNumbers(field: TreeField, length: number, bounds: Bounds, mustBeWhole = false): number {
    const numbers = tree[field];
    const { length: count } = numbers;
    if (mustBeWhole && numbers.BYTES_PER_ELEMENT > 2 && !(numbers instanceof Uint32Array))
      refuseModel(`${title(field)} must hold unsigned whole numbers`);
    if (count !== length) refuseModel(`${title(field)} holds ${count} numbers where ${length} belong`);
    if (count === 0) return 0;
    const found = survey(numbers, bounds);
    if (!(found.least >= bounds.least)) refuseModel(`${title(field)} holds ${found.least}, which is out of range`);
    if (!(found.most <= bounds.most)) refuseModel(`${title(field)} holds ${found.most}, which is out of range`);
    return found.sum;
  }

  const checkWholeNumbers = (field: TreeField, length: number, bounds: Bounds): number =>
    checkNumbers(field, length, bounds, true);

  const nodeCount = tree.childCounts.length;
  const isMultiway = sharesRows(kind);
  checkWholeNumbers('childCounts', nodeCount, { least: 0, most: isMultiway ? COUNT.most : 2 });
  if (!formsOneTree(tree.childCounts)) refuseModel(`${title('childCounts')} does not form one tree`);
  const branchCounts = isMultiway ? tree.childCounts.filter((count) => count > 0) : undefined;
  const splitCount = branchCounts?.length ?? (nodeCount - 1) / 2;
  const leafCount = nodeCount - splitCount;

  checkWholeNumbers('features', splitCount, { least: 0, most: schema.features.length - 1 });
  checkWholeNumbers('missingChildren', isMultiway ? 0 : splitCount, { least: 0, most: 1 });
  const lastCodes = listLastCodes(tree.features, schema);
  checkNumbers('thresholds', splitCount - lastCodes.length, { least: FINITE.least, most: Infinity });
  checkWholeNumbers('categories', checkWholeNumbers('categoryCounts', lastCodes.length, COUNT), COUNT);
  if (!runsAscend(tree.categories, tree.categoryCounts, lastCodes)) {
    refuseModel(`${title('categories')} holds a run that does not ascend, or passes its feature's last code`);
  }

  let run = 0;
  branchCounts?.forEach((count, split) => {
    const tested = schema.features[tree.features[split]].categories ? tree.categoryCounts[run++] : 2;
    if (count !== tested)
      refuseModel(`${title('childCounts')} gives a split more or fewer children than its test has outcomes`);
  });

  const rowCount = isMultiway
    ? checkNumbers('samples', leafCount, { ...COUNT, least: Number.MIN_VALUE })
    : checkWholeNumbers('samples', leafCount, COUNT);
  if (rowCount > COUNT.most) refuseModel(`${title('samples')} adds up to too many rows`);
  const classes = leafClasses(kind);
  const entryCount = checkWholeNumbers('classCounts', classes ? leafCount : 0, COUNT);
  checkWholeNumbers('classes', entryCount, { least: 0, most: (classes?.length ?? 0) - 1 });
  if (entryCount > leafCount && !runsAscend(tree.classes, tree.classCounts))
    refuseModel(`${title('classes')} holds a run that does not ascend`);
  const weight = checkNumbers('weights', classes ? entryCount : leafCount, { ...FINITE, least: Number.MIN_VALUE });
  if (weight === Infinity) refuseModel(`${title('weights')} adds up to infinity`);

  const regressorValueCount = storesEveryValue(kind) ? nodeCount : leafCount;
  const valueCount = classes ? 0 : regressorValueCount;
  checkNumbers('values', valueCount, output.task === 'anomaly-detection' ? { ...FINITE, least: 0 } : FINITE);
  checkNumbers('impurities', valueCount, { ...FINITE, least: 0 });
}

/** Every node must be the child of an earlier one, and every child must exist. */
function formsOneTree(childCounts: CompactArray): boolean {
  let reached = 1;
  for (let node = 0, { length } = childCounts; node < length; node++) {
    if (node >= reached || childCounts[node] === 1) return false;
    reached += childCounts[node];
  }
  return reached === childCounts.length;
}

/** The highest code of each categorical split's feature. */
function listLastCodes(features: CompactArray, schema: Schema): number[] {
  const lastCodes: number[] = [];
  if (features.length > schema.features.length && !schema.features.some((each) => each.categories)) return lastCodes;
  for (let split = 0; split < features.length; split++) {
    const { categories } = schema.features[features[split]];
    if (categories) lastCodes.push(categories.length);
  }
  return lastCodes;
}

/** The run lengths are at least 1 and add up to the length of `numbers`. */
function runsAscend(numbers: CompactArray, runLengths: CompactArray, ceilings?: readonly number[]): boolean {
  let index = 0;
  for (let run = 0; run < runLengths.length; run++) {
    const last = index + runLengths[run] - 1;
    for (; index < last; index++) if (numbers[index] >= numbers[index + 1]) return false;
    if (ceilings && numbers[last] > ceilings[run]) return false;
    index++;
  }
  return true;
}

/** A loop that meets five kinds of array is not optimised, so `summarise` reads them through a window of one kind. */
const window = /* @__PURE__ */ new Float64Array(1024);

/** A NaN makes the least and the sum NaN. */
export function summarise(numbers: CompactArray): Summary {
  let least = Infinity;
  let most = -Infinity;
  let sum = 0;
  for (let start = 0, { length } = numbers; start < length; start += window.length) {
    const count = Math.min(window.length, length - start);
    window.set(count === length ? numbers : numbers.subarray(start, start + count));
    for (let index = 0; index < count; index++) {
      const number = window[index];
      if (number < least) least = number;
      if (number > most) most = number;
      sum += number;
    }
  }
  return { least: Number.isNaN(sum) && numbers.includes(NaN) ? NaN : least, most, sum };
}
