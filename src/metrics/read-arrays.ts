// Checks the labels, amounts and weights that a user gives to a metric, and encodes them.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { refuseOption } from '../core/options.js';
import type { Label } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import { finishSteps } from '../core/steps.js';
import { checkLimit } from '../data/check-limit.js';
import { type Column, cellError, isList } from '../data/column.js';
import { placeInArray } from '../data/input.js';
import { readWeights } from '../data/kept-rows.js';
import { choosePositive } from '../data/positive-class.js';
import { inferTarget, sortLabels, type Target } from '../data/target.js';
import { type Average, type Focus, resolveFocus } from './averaging.js';
import type { Outcome } from './outcome.js';

export interface ArrayOptions {
  readonly weights?: ArrayLike<number>;
  readonly classes?: readonly Label[];
  readonly positive?: Label;
  readonly average?: Average;
}

export type Listed = Column & { cells: ArrayLike<unknown> };

export function refuse(message: string): never {
  throw new TreefitError('INVALID_DATA', message);
}

export function openArray(name: string, cells: unknown, rowCount?: number): Listed {
  const title = `\`${name}\``;
  if (!isList(cells)) refuse(`${title} must be an array, but it is ${showValue(cells)}.`);
  if (rowCount !== undefined && cells.length !== rowCount) {
    refuse(`${title} has ${cells.length} values, but \`actual\` has ${rowCount}.`);
  }
  if (cells.length === 0) refuse(`${title} is empty: there are no rows to score.`);
  checkLimit('rows', cells.length, title);
  return { cells, title, place: placeInArray };
}

export function readFilled(column: Column, task: 'classification' | 'regression'): Target {
  const target = finishSteps(inferTarget(column, task, false));
  if (!target.targets.includes(NaN)) return target;
  const row = target.targets.findIndex(Number.isNaN);
  return refuse(`${column.title} has no value in ${column.place(row)}. Fill it in, or drop the row.`);
}

/** Numbers that need no conversion are checked in one pass, and not copied. */
function readNumbers(column: Column): Float64Array {
  const { cells } = column;
  if (!(cells instanceof Float64Array)) return readFilled(column, 'regression').targets;
  let row = 0;
  for (const most = LIMITS.magnitude; row < cells.length && Math.abs(cells[row]) <= most; ) row++;
  return row === cells.length ? cells : readFilled(column, 'regression').targets;
}

/** Replaces each index by what `table` has there. */
export function renumber(indexes: Float64Array, table: readonly number[]): Float64Array {
  if (table.every((index, own) => index === own)) return indexes;
  for (let row = 0; row < indexes.length; row++) indexes[row] = table[indexes[row]];
  return indexes;
}

export function readRowWeights({ weights }: ArrayOptions, rowCount: number): Float64Array | null {
  if (weights === undefined) return null;
  const input = { rowCount, columns: new Map([['weights', openArray('weights', weights, rowCount)]]), isMatrix: false };
  const values = finishSteps(readWeights(input, { target: [], sampleWeight: 'weights' })) as Float64Array;
  return values.some((weight) => weight > 0) ? values : refuse('`weights` are all 0, which leaves no row to score.');
}

export function readAmounts(actual: unknown, predicted: unknown, options: ArrayOptions): Outcome {
  const targets = readNumbers(openArray('actual', actual));
  return {
    classes: null,
    actual: targets,
    predicted: readNumbers(openArray('predicted', predicted, targets.length)),
    probabilities: null,
    weights: readRowWeights(options, targets.length),
  };
}

/** A lone label may still tell the pair that it belongs to. */
export function listClasses(labels: readonly Label[], { classes, positive }: ArrayOptions): readonly Label[] {
  if (classes) return classes;
  const found = new Set(labels);
  const [first] = found;
  if (found.size === 1) {
    const pair = [
      [0, 1],
      [false, true],
      [0n, 1n],
    ].find((pair: Label[]) => pair.includes(first));
    if (pair) return pair;
    if (typeof positive === typeof first) found.add(positive as Label);
  }
  checkLimit('classes', found.size, 'The data');
  return sortLabels(found);
}

export function toIndexes(column: Column, target: Target, classes: readonly Label[]): Float64Array {
  const indexes = new Map(classes.map((label, index) => [label, index]));
  const indexOfOwn = (target.classes as Label[]).map((label, own) => {
    const index = indexes.get(label);
    if (index !== undefined) return index;
    throw cellError(column, target.targets.indexOf(own), label, 'which is not in `classes`. Add it there.');
  });
  return renumber(target.targets, indexOfOwn);
}

export function readLabels(actual: unknown, predicted: unknown, options: ArrayOptions): Outcome {
  const truthColumn = openArray('actual', actual);
  const rowCount = truthColumn.cells.length;
  const guessColumn = openArray('predicted', predicted, rowCount);
  const [truth, guess] = [truthColumn, guessColumn].map((column) => readFilled(column, 'classification'));
  const [truths, guesses] = [truth.classes as Label[], guess.classes as Label[]];
  if (typeof truths[0] !== typeof guesses[0]) {
    const problem = `\`actual\` holds ${typeof truths[0]}s and \`predicted\` holds ${typeof guesses[0]}s.`;
    refuse(`${problem} Labels must be of one type.`);
  }
  const isFraction = (label: Label): boolean => typeof label === 'number' && !Number.isInteger(label);
  if (!options.classes && guesses.some(isFraction) && !truths.some(isFraction)) {
    const problem = `\`predicted\` has ${guesses.find(isFraction)}, which looks like a score and not a class.`;
    refuse(`${problem} Give labels, or list the labels in \`classes\`.`);
  }
  const classes = listClasses([...truths, ...guesses], options);
  return {
    classes,
    actual: toIndexes(truthColumn, truth, classes),
    predicted: toIndexes(guessColumn, guess, classes),
    probabilities: null,
    weights: readRowWeights(options, rowCount),
  };
}

export function readFocus(
  { classes: listed, actual, weights }: Pick<Outcome, 'classes' | 'actual' | 'weights'>,
  options: ArrayOptions,
): Focus {
  const classes = listed as readonly Label[];
  const { positive, average } = options;
  if (average && positive !== undefined) {
    refuseOption('`positive` scores one class, and `average` all of them. Leave one out.');
  }
  if (classes.length === 1 && !options.classes && !average && positive === undefined) {
    refuseOption(
      `The only class is ${showValue(classes[0])}, which may or may not be the positive one. Set \`positive\`.`,
    );
  }
  if (average) return average;
  if (positive === undefined && classes.length === 2) return finishSteps(choosePositive(classes, [actual], weights));
  return resolveFocus({ classes }, positive);
}
