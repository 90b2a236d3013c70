// Checks the arrays that a user gives to a metric, and encodes them.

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
import { inferTarget, type Target } from '../data/target.js';
import { type Average, type Focus, resolveFocus } from './averaging.js';
import { allocateProbabilities, type Outcome } from './outcome.js';

export interface ArrayOptions {
  readonly weights?: ArrayLike<number>;
  readonly classes?: readonly Label[];
  readonly positive?: Label;
  readonly average?: Average;
}

/** Probabilities that were rounded for print may miss a sum of 1 by this much. */
const SUM_TOLERANCE = 0.02;

function refuse(message: string): never {
  throw new TreefitError('INVALID_DATA', message);
}

function openArray(name: string, cells: unknown, rowCount?: number): Column & { cells: ArrayLike<unknown> } {
  const title = `\`${name}\``;
  if (!isList(cells)) refuse(`${title} must be an array, but it is ${showValue(cells)}.`);
  if (rowCount !== undefined && cells.length !== rowCount) {
    refuse(`${title} has ${cells.length} values, but \`actual\` has ${rowCount}.`);
  }
  if (cells.length === 0) refuse(`${title} is empty: there are no rows to score.`);
  checkLimit('rows', cells.length, title);
  return { cells, title, place: placeInArray };
}

function readFilled(column: Column, task: 'classification' | 'regression'): Target {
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
function renumber(indexes: Float64Array, table: readonly number[]): Float64Array {
  if (table.every((index, own) => index === own)) return indexes;
  for (let row = 0; row < indexes.length; row++) indexes[row] = table[indexes[row]];
  return indexes;
}

function readRowWeights({ weights }: ArrayOptions, rowCount: number): Float64Array | null {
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
function listClasses(labels: readonly Label[], { classes, positive }: ArrayOptions): readonly Label[] {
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
  return [...found].sort((a, b) => (a < b ? -1 : 1));
}

function toIndexes(column: Column, target: Target, classes: readonly Label[]): Float64Array {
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

export function readFocus(classes: readonly Label[], options: ArrayOptions): Focus {
  const { positive, average } = options;
  if (average && positive !== undefined) {
    refuseOption('`positive` scores one class, and `average` all of them. Leave one out.');
  }
  if (classes.length === 1 && !options.classes && !average && positive === undefined) {
    refuseOption(
      `The only class is ${showValue(classes[0])}, which may or may not be the positive one. Set \`positive\`.`,
    );
  }
  return average ?? resolveFocus(classes, positive);
}

type Listed = ReturnType<typeof openArray>;

function readScore(column: Column, row: number, score: unknown, areProbabilities: boolean): number {
  if (typeof score === 'number' && (areProbabilities ? score >= 0 && score <= 1 : Number.isFinite(score))) return score;
  const need = areProbabilities ? 'number from 0 to 1' : 'finite number';
  throw cellError(column, row, score, `where a ${need} is needed.`);
}

function readScoreLists(column: Listed, classCount: number, areProbabilities: boolean): Float64Array {
  const probabilities = allocateProbabilities(column.cells.length, classCount);
  for (let row = 0; row < column.cells.length; row++) {
    const cells = column.cells[row];
    if (!isList(cells) || cells.length !== classCount) {
      const found = isList(cells) ? `${cells.length} values` : showValue(cells);
      const problem = `${column.title} has ${found} in row ${row}, for ${classCount} classes.`;
      refuse(`${problem} Give a value for each class, and name them in \`classes\`, as in \`classes: model.classes\`.`);
    }
    let sum = 0;
    for (let index = 0; index < classCount; index++) {
      const score = readScore(column, row, cells[index], areProbabilities);
      probabilities[row * classCount + index] = score;
      sum += score;
    }
    if (areProbabilities && Math.abs(sum - 1) > SUM_TOLERANCE) {
      refuse(`${column.title} add up to ${sum} in row ${row}, where they must add up to 1.`);
    }
  }
  return probabilities;
}

/** As the second of two classes. */
function readPositiveScores(column: Listed, areProbabilities: boolean): Float64Array {
  const { cells } = column;
  const probabilities = allocateProbabilities(cells.length, 2);
  for (let row = 0; row < cells.length; row++) {
    const score = readScore(column, row, cells[row], areProbabilities);
    probabilities[2 * row] = 1 - score;
    probabilities[2 * row + 1] = score;
  }
  return probabilities;
}

/** `scores` holds one number for each row, of the positive class, or an array with one for each class. */
export function readScores(
  actual: unknown,
  scores: unknown,
  options: ArrayOptions,
  areProbabilities = false,
): { outcome: Outcome; focus: Focus } {
  const truthColumn = openArray('actual', actual);
  const rowCount = truthColumn.cells.length;
  const column = openArray(areProbabilities ? 'probabilities' : 'scores', scores, rowCount);
  const truth = readFilled(truthColumn, 'classification');
  const classes = listClasses(truth.classes as Label[], options);
  const indexes = toIndexes(truthColumn, truth, classes);
  const rest = { predicted: new Float64Array(0), weights: readRowWeights(options, rowCount) };
  if (isList(column.cells[0])) {
    const probabilities = readScoreLists(column, classes.length, areProbabilities);
    return { outcome: { ...rest, classes, actual: indexes, probabilities }, focus: readFocus(classes, options) };
  }

  const positive = readFocus(classes, options);
  if (typeof positive !== 'number') {
    const problem = `${column.title} has one number for each row, which can be of one class only.`;
    refuseOption(
      `${problem} Name that class in \`positive\`, or give an array for each row, as \`predictProba\` does.`,
    );
  }
  const probabilities = readPositiveScores(column, areProbabilities);
  const sides = classes.map((_, index) => Number(index === positive));
  return { outcome: { ...rest, classes: [false, true], actual: renumber(indexes, sides), probabilities }, focus: 1 };
}
