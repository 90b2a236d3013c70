import type { OptionTable } from '../core/options/table.js';
import { checkEach, refuseOption } from '../core/options.js';
import type { Label, Task } from '../core/settings.js';
import { finishSteps } from '../core/steps.js';
import type { Data } from '../data/input.js';
import { fullLocalEngine } from '../kernel/full-engine.js';
import { finishWork } from '../kernel/work.js';
import {
  encodeLabelledRows,
  type LabelledRows,
  TASK_LABEL_OPTIONS,
  type TaskLabelOptions,
} from '../learn/rows/labelled-rows.js';
import { type ClassSet, type Focus, labelOf, POSITIVE, resolveFocus } from '../metrics/averaging.js';
import { guessOutcome } from '../metrics/baseline.js';
import { openOutcome, readTotals } from '../metrics/from-totals.js';
import { confusionOf, RATIOS, tallyClasses } from '../metrics/labels.js';
import type { Outcome } from '../metrics/outcome.js';
import type { AREAS } from '../metrics/probabilities.js';
import { guessQuantile } from '../metrics/quantile-baseline.js';
import { listScorings, scoreByName } from '../metrics/scoring.js';
import { SECOND_CLASS } from '../metrics/several-targets.js';
import { type Model, requireSupervised } from '../model/model.js';
import { predictTotals } from '../model/predict/batch-walker.js';
import type { ModelState } from '../model/state.js';
import { measureOverlap } from './overlap.js';

export interface EvaluateOptions extends TaskLabelOptions {
  /** The class to score against the rest. Default: `model.positive` of two classes, or else every class. */
  readonly positive?: Label;
}

export const EVALUATE_OPTIONS: OptionTable = { ...TASK_LABEL_OPTIONS, positive: POSITIVE };

export interface ClassScores<L extends Label = Label> {
  readonly label: L;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** The number of rows of the class, or their weight. */
  readonly support: number;
}

interface Caveats<Metric extends string> {
  /** What each score would be for always guessing these rows' mean or quantile, or their commonest class and the classes' shares. */
  readonly baseline: Readonly<Record<Metric, number | null>>;
  /** Set if the model was trained on these rows, as `findOverlap` tells. */
  readonly warning: string | null;
}

type RegressionMetric = 'rmse' | 'mse' | 'mae' | 'r2';
type RankingMetric = 'ndcg' | `ndcg@${1 | 3 | 5 | 10}`;
type ClassMetric =
  'accuracy' | 'balancedAccuracy' | 'logLoss' | 'brierScore' | keyof typeof AREAS | keyof typeof RATIOS;

export interface ClassificationEvaluation<L extends Label = Label> extends Caveats<ClassMetric> {
  readonly accuracy: number;
  readonly balancedAccuracy: number;
  readonly logLoss: number;
  readonly brierScore: number;
  /** Null without rows on both sides. */
  readonly rocAuc: number | null;
  /** Null without a row of the positive class. */
  readonly averagePrecision: number | null;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** The class that the five figures above are of. Null when they are means over the classes. */
  readonly positive: L | null;
  readonly perClass: ClassScores<L>[];
  /** The model's classes, and after them any that it never saw. */
  readonly classes: readonly L[];
  /** Rows are true classes and columns predicted ones, in the order of `classes`. */
  readonly confusion: number[][];
  readonly rows: number;
}

export interface RegressionEvaluation extends Caveats<RegressionMetric> {
  readonly rmse: number;
  readonly mse: number;
  readonly mae: number;
  /** Null for a single row. */
  readonly r2: number | null;
  /** Under the Poisson, Tweedie or gamma loss, with its power. Null where a value is impossible under it. */
  readonly tweedieDeviance?: number | null;
  /** Under the quantile loss, of its quantile. */
  readonly pinballLoss?: number;
  readonly rows: number;
}

/** NDCG over whole queries, and over their first ranks. */
export interface RankingEvaluation extends Caveats<RankingMetric>, Readonly<Record<RankingMetric, number>> {
  readonly rows: number;
}

export interface SurvivalEvaluation extends Caveats<'concordanceIndex'> {
  /** Null unless some row outlived another's event. */
  readonly concordanceIndex: number | null;
  readonly rows: number;
}

/** Each score is the mean over the targets, but for `accuracy`, which is of rows whose labels are all right. */
type TargetScores<Own extends string, Overall extends string = never> = Caveats<Own | Overall> &
  Readonly<Record<Own | Overall, number | null>> & {
    /** In the order of `targets`. */
    readonly perTarget: ({ readonly target: string } & Readonly<Record<Own, number | null>>)[];
    readonly rows: number;
  };

export type MultiTargetEvaluation<T extends Task = Task> = [T] extends ['regression']
  ? TargetScores<RegressionMetric>
  : [T] extends ['classification']
    ? TargetScores<ClassMetric, 'hammingLoss' | 'f1Micro'>
    : Either<MultiTargetEvaluation<'regression'>, MultiTargetEvaluation<'classification'>>;

/** Where the types do not tell the task, either's figures may be asked for. */
type Either<A, B> =
  | (A & Partial<Record<Exclude<keyof B, keyof A>, undefined>>)
  | (B & Partial<Record<Exclude<keyof A, keyof B>, undefined>>);

export type Evaluation<L extends Label = Label, T extends Task = Task> = [T] extends ['regression']
  ? RegressionEvaluation
  : [T] extends ['classification']
    ? ClassificationEvaluation<L>
    : [T] extends ['ranking']
      ? RankingEvaluation
      : [T] extends ['survival']
        ? SurvivalEvaluation
        : Either<ClassificationEvaluation<L>, RegressionEvaluation>;

/**
 * Scores a model of several targets: the mean over them, and each one in `perTarget`.
 *
 * @param model A model that was fitted with `targets`.
 * @param data Rows that the model was not trained on, with their true values.
 * @param options `sampleWeight` and `dropMissingTarget`.
 */
export function evaluate<T extends Task>(
  model: { readonly targets: readonly string[]; readonly task: T },
  data: Data,
  options?: EvaluateOptions,
): MultiTargetEvaluation<T>;
/**
 * Scores a model against true values: accuracy, log loss, ROC AUC, F1 and more for classes, RMSE, MAE and R2 for
 * regression, NDCG for ranking, or the concordance index for survival.
 *
 * @param model A model that learned a target.
 * @param data Rows that the model was not trained on, with their true values.
 * @param options `positive`, `sampleWeight`, `dropMissingTarget`, and `target` if it is not the model's own column.
 * @example
 * const { train, test } = trainTestSplit(table, { target: 'income' });
 * const { accuracy, f1, positive } = evaluate(await fit(train, { target: 'income' }), test);
 * console.log(`Accuracy ${accuracy}, and F1 ${f1} for ${positive}`);
 */
export function evaluate<L extends Label, T extends Task>(
  model: Model<L, T>,
  data: Data,
  options?: EvaluateOptions,
): Evaluation<L, T>;
export function evaluate(given: object, data: Data, options?: EvaluateOptions): object {
  const model = given as Model;
  const state = requireSupervised(model, 'evaluate');
  const { outcome, focus, rows } = predictLabelled(state, data, options);
  const { classes } = outcome;
  const scoreAll = (scored: Outcome, classSet: ClassSet = state.schema, ofClass = focus): object =>
    Object.fromEntries(
      listScorings(classSet, model.options).map((name) => {
        const value = scoreByName(name, scored, ofClass, model.options);
        return [name, Number.isNaN(value) ? null : value];
      }),
    );
  const perTarget = outcome.byTarget?.map((each, place) => ({
    target: model.targets?.[place],
    ...scoreAll(each, { classes }, SECOND_CLASS),
  }));
  const details = perTarget
    ? { perTarget }
    : classes && {
        positive: labelOf(classes, focus),
        perClass: scoreClasses(outcome, classes),
        classes,
        confusion: confusionOf(outcome),
      };
  const { warning } = finishSteps(measureOverlap(state, rows));
  const baseline = { ...scoreAll(guessOutcome(outcome)), ...finishSteps(guessQuantile(outcome, model.options)) };
  return { ...scoreAll(outcome), ...details, rows: rows.rowCount, baseline, warning };
}

/** @internal Predicts rows that have true values. `focus` is the class, or the average, that their scores are of. */
export function predictLabelled(
  state: ModelState,
  data: Data,
  options: unknown,
): { outcome: Outcome; focus: Focus; rows: LabelledRows } {
  const { positive, ...labelOptions } = checkEach<EvaluateOptions>(options, EVALUATE_OPTIONS);
  // What is wrong with the options is said before any data is read.
  if (!state.schema.classes) resolveFocus(state.schema, positive);
  if (labelOptions.groups !== undefined && state.output.task !== 'ranking') {
    refuseOption('`groups` gives the queries of a ranking, and this model is not one. Leave it out.');
  }
  const rows = finishSteps(encodeLabelledRows(state, data, labelOptions));
  // The default is the model's, so neither a stray new class nor the balance of these rows changes what is scored.
  const focus = resolveFocus({ ...state.schema, classes: rows.classes }, positive);
  const outcome = openOutcome(rows.classes, rows, true);
  const work = predictTotals(fullLocalEngine(), state, rows, (...slice) => readTotals(outcome, state, ...slice));
  finishWork(fullLocalEngine(), work);
  return { outcome, focus, rows };
}

export function scoreClasses(outcome: Outcome, classes: readonly Label[]): ClassScores[] {
  const { correct, actual, predicted } = tallyClasses(outcome);
  return classes.map((label, index) => {
    const weights = [correct[index], actual[index], predicted[index]] as const;
    return {
      label,
      precision: RATIOS.precision(...weights),
      recall: RATIOS.recall(...weights),
      f1: RATIOS.f1(...weights),
      support: actual[index],
    };
  });
}
