// The metrics as users call them: `metric(actual, predictedOrScores, options)`.

import { TreefitError } from '../core/errors.js';
import { isListOf, oneOf, type Rule, wholeNumber } from '../core/options/rules.js';
import type { OptionEntry, OptionTable } from '../core/options/table.js';
import { checkEach, refuseOption } from '../core/options.js';
import type { Label } from '../core/settings.js';
import { isList } from '../data/column.js';
import { type Average, type Focus, isLabel, labelOf, POSITIVE } from './averaging.js';
import { type Binning, type CalibrationCurve, calibrationCurveOf } from './calibration.js';
import { confusionOf } from './labels.js';
import type { Outcome } from './outcome.js';
import { plainAccuracy, plainMae, plainMse, plainR2, plainRmse } from './plain-lists.js';
import { type PrecisionRecallCurve, precisionRecallCurveOf, type RocCurve, rocCurveOf } from './probabilities.js';
import { type ArrayOptions, readAmounts, readFocus, readLabels } from './read-arrays.js';
import { readScores } from './read-scores.js';
import { METRICS, type MetricName } from './scoring.js';
import { type Sweep, sweepClass } from './sweep.js';

export interface MetricOptions {
  /** One for each row. A row of weight 0 does not count. */
  readonly weights?: ArrayLike<number>;
}

export interface ClassMetricOptions extends MetricOptions {
  /** The classes in order, such as a model's. Default: the labels found, sorted. */
  readonly classes?: readonly Label[];
}

export interface PositiveOptions extends ClassMetricOptions {
  /** The class to score against the rest. Default: of two classes, true, 1 or yes, or else the rarer in `actual`. */
  readonly positive?: Label;
}

export interface AverageOptions<Choice extends Average = Average> extends PositiveOptions {
  /** Scores all classes: each alike, by its rows, or pooled. Default: `'macro'` for more than two classes. */
  readonly average?: Choice;
}

/** Labels or numbers. The type is wider than what is accepted, so that a table's column can be passed as it is. */
type Values = ArrayLike<Label | null>;
/** For each row, the score of the positive class, or an array with one score for each class. */
type Scores = ArrayLike<number> | readonly ArrayLike<number>[];
type AreaOptions = AverageOptions<'macro' | 'weighted'>;

const entry = (rule: Rule): OptionEntry => ({ rule });
const WEIGHT_OPTIONS: OptionTable = {
  weights: entry({ allowed: 'an array with one weight per row', accepts: isList }),
};
const CLASS_OPTIONS: OptionTable = {
  ...WEIGHT_OPTIONS,
  classes: entry({
    allowed: 'an array of different labels',
    accepts: (value) => isListOf(value, isLabel) && new Set(value).size === value.length,
  }),
};
const POSITIVE_OPTIONS: OptionTable = { ...CLASS_OPTIONS, positive: POSITIVE };

function undefinedError(name: string, need: string): TreefitError {
  return new TreefitError('INVALID_DATA', `\`${name}\` is undefined on these rows: it needs ${need}.`);
}

const BOTH_SIDES = 'rows of the positive class and rows of another, of weight above 0';
const POSITIVE_ROWS = 'a row of the positive class, of weight above 0';

function scoreAmounts(name: MetricName, actual: unknown, predicted: unknown, options: unknown): number {
  const value = METRICS[name].score(readAmounts(actual, predicted, checkEach(options, WEIGHT_OPTIONS)), 'macro');
  if (Number.isNaN(value)) throw undefinedError(name, 'two rows or more');
  return value;
}

function readClassified(actual: unknown, predicted: unknown, options: unknown): Outcome {
  return readLabels(actual, predicted, checkEach(options, CLASS_OPTIONS));
}

function checkAveraged(name: MetricName, options: unknown): ArrayOptions {
  return checkEach(options, { ...POSITIVE_OPTIONS, average: entry(oneOf(...(METRICS[name].averages ?? []))) });
}

function scoreRatio(name: MetricName, actual: unknown, predicted: unknown, options: unknown): number {
  const checked = checkAveraged(name, options);
  const outcome = readLabels(actual, predicted, checked);
  return METRICS[name].score(outcome, readFocus(outcome, checked));
}

function scoreArea(name: MetricName, need: string, actual: unknown, scores: unknown, options: unknown): number {
  const { outcome, focus } = readScores(actual, scores, checkAveraged(name, options));
  const value = METRICS[name].score(outcome, focus);
  if (Number.isNaN(value)) throw undefinedError(name, need);
  return value;
}

function requireOneClass(focus: Focus): number {
  return typeof focus === 'number'
    ? focus
    : refuseOption('A curve is of one class against the rest. Name it in `positive`.');
}

function sweepScores(actual: unknown, scores: unknown, options: unknown): [Sweep, Label] {
  const { outcome, focus } = readScores(actual, scores, checkEach(options, POSITIVE_OPTIONS));
  return [sweepClass(outcome, requireOneClass(focus)), labelOf(outcome.classes, focus) as Label];
}

/**
 * Names the class that the metrics of these labels are of by default: true, 1 or yes, or else the rarer of two.
 *
 * @param actual The true label of each row.
 * @param options `weights` for the rows, and the `classes` in order.
 * @returns Null for more than two classes.
 * @example
 * positiveClass(['ok', 'ok', 'fraud']); // => 'fraud'
 */
export function positiveClass(actual: Values, options?: ClassMetricOptions): Label | null {
  const checked = checkEach<ArrayOptions>(options, CLASS_OPTIONS);
  const outcome = readLabels(actual, actual, checked);
  return labelOf(outcome.classes, readFocus(outcome, checked));
}

/**
 * Gives the share of rows that are predicted rightly.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options `weights` for the rows, and the `classes` in order.
 * @example
 * accuracy(['a', 'a', 'b', 'b'], ['a', 'b', 'b', 'b']); // => 0.75
 */
export function accuracy(actual: Values, predicted: Values, options?: ClassMetricOptions): number {
  return (
    plainAccuracy(actual, predicted, options) ??
    METRICS.accuracy.score(readClassified(actual, predicted, options), 'macro')
  );
}

/**
 * Gives the mean recall of the classes that have rows.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options `weights` for the rows, and the `classes` in order.
 */
export function balancedAccuracy(actual: Values, predicted: Values, options?: ClassMetricOptions): number {
  return METRICS.balancedAccuracy.score(readClassified(actual, predicted, options), 'macro');
}

/**
 * Counts the rows of each pair of a true and a predicted class.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options `weights` for the rows, and the `classes` in order.
 * @returns A row for each true class and a column for each predicted one, sorted or in the order of `classes`.
 * @example
 * confusionMatrix(['a', 'a', 'b'], ['a', 'b', 'b']); // => [[1, 1], [0, 1]]
 */
export function confusionMatrix(actual: Values, predicted: Values, options?: ClassMetricOptions): number[][] {
  return confusionOf(readClassified(actual, predicted, options));
}

/**
 * Gives the share of the rows predicted as the positive class that are of it, or 0 if there are none.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options The `positive` class or an `average` over all, `weights` and `classes`.
 */
export function precision(actual: Values, predicted: Values, options?: AverageOptions): number {
  return scoreRatio('precision', actual, predicted, options);
}

/**
 * Gives the share of the positive class's rows that are predicted as it, or 0 if there are none.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options The `positive` class or an `average` over all, `weights` and `classes`.
 */
export function recall(actual: Values, predicted: Values, options?: AverageOptions): number {
  return scoreRatio('recall', actual, predicted, options);
}

/**
 * Gives the harmonic mean of precision and recall.
 *
 * @param actual The true label of each row.
 * @param predicted The predicted label of each row.
 * @param options The `positive` class or an `average` over all, `weights` and `classes`.
 * @example
 * f1(['fraud', 'ok', 'ok', 'ok'], ['fraud', 'fraud', 'fraud', 'ok']); // => 0.5
 */
export function f1(actual: Values, predicted: Values, options?: AverageOptions): number {
  return scoreRatio('f1', actual, predicted, options);
}

/**
 * Gives the area under the ROC curve: the chance that a row of the positive class outscores another row.
 *
 * @param actual The true label of each row.
 * @param scores For each row, the score of the positive class, or an array with one for each class as `predictProba`
 *   gives.
 * @param options The `positive` class or an `average` over all, `weights` and `classes`.
 * @example
 * rocAuc(['no', 'no', 'yes', 'yes'], [0.1, 0.4, 0.3, 0.8]); // => 0.75
 */
export function rocAuc(actual: Values, scores: Scores, options?: AreaOptions): number {
  return scoreArea('rocAuc', BOTH_SIDES, actual, scores, options);
}

/**
 * Gives the area under the precision-recall curve, as a sum of steps.
 *
 * @param actual The true label of each row.
 * @param scores For each row, the score of the positive class, or an array with one for each class as `predictProba`
 *   gives.
 * @param options The `positive` class or an `average` over all, `weights` and `classes`.
 */
export function averagePrecision(actual: Values, scores: Scores, options?: AreaOptions): number {
  return scoreArea('averagePrecision', POSITIVE_ROWS, actual, scores, options);
}

/**
 * Gives the mean of minus the natural logarithm of the true class's probability.
 *
 * @param actual The true label of each row.
 * @param probabilities For each row, that of the positive class, or an array with one for each class.
 * @param options The `positive` class, `weights` and `classes`.
 */
export function logLoss(actual: Values, probabilities: Scores, options?: PositiveOptions): number {
  const { outcome, focus } = readScores(actual, probabilities, checkEach(options, POSITIVE_OPTIONS), true);
  return METRICS.logLoss.score(outcome, focus);
}

/**
 * Gives the false and true positive rates at each threshold, from the highest down.
 *
 * @param actual The true label of each row.
 * @param scores For each row, the score of the positive class, or an array with one for each class as `predictProba`
 *   gives.
 * @param options The `positive` class, `weights` and `classes`.
 */
export function rocCurve(actual: Values, scores: Scores, options?: PositiveOptions): RocCurve {
  const [sweep, positive] = sweepScores(actual, scores, options);
  if (sweep.positives === 0 || sweep.negatives === 0) throw undefinedError('rocCurve', BOTH_SIDES);
  return rocCurveOf(sweep, positive);
}

/**
 * Gives the precision and recall at each threshold, from the lowest up.
 *
 * @param actual The true label of each row.
 * @param scores For each row, the score of the positive class, or an array with one for each class as `predictProba`
 *   gives.
 * @param options The `positive` class, `weights` and `classes`.
 */
export function precisionRecallCurve(actual: Values, scores: Scores, options?: PositiveOptions): PrecisionRecallCurve {
  const [sweep, positive] = sweepScores(actual, scores, options);
  if (sweep.positives === 0) throw undefinedError('precisionRecallCurve', POSITIVE_ROWS);
  return precisionRecallCurveOf(sweep, positive);
}

/**
 * Gives the mean squared error.
 *
 * @param actual The true number of each row.
 * @param predicted The predicted number of each row.
 * @param options `weights` for the rows.
 */
export function mse(actual: Values, predicted: Values, options?: MetricOptions): number {
  return plainMse(actual, predicted, options) ?? scoreAmounts('mse', actual, predicted, options);
}

/**
 * Gives the root of the mean squared error.
 *
 * @param actual The true number of each row.
 * @param predicted The predicted number of each row.
 * @param options `weights` for the rows.
 * @example
 * rmse([1, 5], [3, 3]); // => 2
 */
export function rmse(actual: Values, predicted: Values, options?: MetricOptions): number {
  return plainRmse(actual, predicted, options) ?? scoreAmounts('rmse', actual, predicted, options);
}

/**
 * Gives the mean absolute error.
 *
 * @param actual The true number of each row.
 * @param predicted The predicted number of each row.
 * @param options `weights` for the rows.
 */
export function mae(actual: Values, predicted: Values, options?: MetricOptions): number {
  return plainMae(actual, predicted, options) ?? scoreAmounts('mae', actual, predicted, options);
}

/**
 * Gives the share of the variance that is explained. With a constant target, that is 1 for exact predictions and
 * otherwise 0.
 *
 * @param actual The true number of each row.
 * @param predicted The predicted number of each row.
 * @param options `weights` for the rows.
 */
export function r2(actual: Values, predicted: Values, options?: MetricOptions): number {
  return plainR2(actual, predicted, options) ?? scoreAmounts('r2', actual, predicted, options);
}

/**
 * The mean squared error of the positive class's probability. Of more than two classes, its sum over the classes.
 *
 * @param actual The true labels.
 * @param probabilities For each row, that of the positive class, or an array with one for each class.
 * @param options The rows' `weights`, the `classes` in order, and the `positive` class.
 */
export function brierScore(actual: Values, probabilities: Scores, options?: PositiveOptions): number {
  const { outcome, focus } = readScores(actual, probabilities, checkEach(options, POSITIVE_OPTIONS), true);
  return METRICS.brierScore.score(outcome, focus);
}

/**
 * Sorts rows into bins by their probability of the positive class, and gives the share of each bin that is of it.
 *
 * @param actual The true labels.
 * @param probabilities For each row, that of the positive class, or an array with one for each class.
 * @param options The number of `bins` and their `strategy`, beside the options of `brierScore`.
 */
export function calibrationCurve(
  actual: Values,
  probabilities: Scores,
  options?: PositiveOptions & Binning,
): CalibrationCurve {
  const binning = { bins: entry(wholeNumber(1, 10_000)), strategy: entry(oneOf('uniform', 'quantile')) };
  const checked = checkEach<ArrayOptions & Binning>(options, { ...POSITIVE_OPTIONS, ...binning });
  const { outcome, focus } = readScores(actual, probabilities, checked, true);
  return calibrationCurveOf(outcome, requireOneClass(focus), checked);
}
