// Metrics by name, for the functions that compare models.

import { TreefitError } from '../core/errors.js';
import { isBetween, type Rule, SHARE, wholeNumber } from '../core/options/rules.js';
import type { OptionEntry, OptionTable } from '../core/options/table.js';
import { refuseOption } from '../core/options.js';
import type { Label, Settings, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import { finishSteps } from '../core/steps.js';
import { findVariancePower } from '../objectives/index.js';
import { maeOf, mseOf, pinballLossOf, r2Of, tweedieDevianceOf } from './amounts.js';
import { type Average, type ClassSet, type Focus, labelOf, POSITIVE, resolveFocus } from './averaging.js';
import { brierScoreOf } from './calibration.js';
import { accuracyOf, balancedAccuracyOf, RATIOS, ratioOf } from './labels.js';
import { measureConcordance, measureNdcg } from './orders.js';
import { type Outcome, weighClasses } from './outcome.js';
import { AREAS, areaOf, logLossOf } from './probabilities.js';
import { averageTargets, pooledRatioOf, SECOND_CLASS, scoreTargets } from './several-targets.js';

interface Metric {
  readonly reads: 'labels' | 'probabilities' | 'amounts' | 'ranks' | 'risks';
  readonly isLoss?: boolean;
  /** Only a metric that is a figure of one class has these. */
  readonly averages?: readonly Average[];
  /** A number that the metric takes, as in 'ndcg@10'. `ofLoss` gives the one that suits a fit, if its loss has one. */
  readonly parameter?: { readonly rule: Rule; readonly ofLoss?: (settings: Partial<Settings>) => number | undefined };
  readonly score: (outcome: Outcome, focus: Focus, parameter?: number) => number;
}

const TASK_OF_READING = {
  labels: 'classification',
  probabilities: 'classification',
  amounts: 'regression',
  ranks: 'ranking',
  risks: 'survival',
} as const;

const ratioMetric = (name: keyof typeof RATIOS): Metric => ({
  reads: 'labels',
  averages: ['macro', 'weighted', 'micro'],
  score: (outcome, focus) => ratioOf(RATIOS[name], outcome, focus),
});

const areaMetric = (name: keyof typeof AREAS): Metric => ({
  reads: 'probabilities',
  averages: ['macro', 'weighted'],
  score: (outcome, focus) => areaOf(AREAS[name], outcome, focus),
});

export type MetricName =
  | 'accuracy'
  | 'hammingLoss'
  | 'balancedAccuracy'
  | 'logLoss'
  | 'brierScore'
  | keyof typeof AREAS
  | keyof typeof RATIOS
  | 'rmse'
  | 'mse'
  | 'mae'
  | 'r2'
  | 'pinballLoss'
  | 'tweedieDeviance'
  | 'ndcg'
  | 'concordanceIndex';

export const METRICS: Readonly<Record<MetricName, Metric>> = {
  accuracy: { reads: 'labels', score: accuracyOf },
  hammingLoss: { reads: 'labels', isLoss: true, score: (outcome) => 1 - accuracyOf(outcome) },
  balancedAccuracy: { reads: 'labels', score: balancedAccuracyOf },
  logLoss: { reads: 'probabilities', isLoss: true, score: logLossOf },
  brierScore: { reads: 'probabilities', isLoss: true, score: brierScoreOf },
  rocAuc: areaMetric('rocAuc'),
  averagePrecision: areaMetric('averagePrecision'),
  precision: ratioMetric('precision'),
  recall: ratioMetric('recall'),
  f1: ratioMetric('f1'),
  rmse: { reads: 'amounts', isLoss: true, score: (outcome) => Math.sqrt(mseOf(outcome)) },
  mse: { reads: 'amounts', isLoss: true, score: mseOf },
  mae: { reads: 'amounts', isLoss: true, score: maeOf },
  // One row has no spread to explain, and a 0 for each would make leave-one-out look like a result.
  r2: { reads: 'amounts', score: (outcome) => (outcome.actual.length > 1 ? r2Of(outcome) : NaN) },
  pinballLoss: {
    reads: 'amounts',
    isLoss: true,
    parameter: { rule: SHARE, ofLoss: ({ loss, quantile }) => (loss === 'quantile' ? (quantile ?? 0.5) : undefined) },
    score: (outcome, _, quantile) => pinballLossOf(outcome, quantile),
  },
  tweedieDeviance: {
    reads: 'amounts',
    isLoss: true,
    parameter: {
      rule: { allowed: '0, or a number from 1 to 10', accepts: (value) => value === 0 || isBetween(value, 1, 10) },
      ofLoss: findVariancePower,
    },
    score: (outcome, _, power) => tweedieDevianceOf(outcome, power),
  },
  ndcg: {
    reads: 'ranks',
    parameter: { rule: wholeNumber(1) },
    score: (outcome, _, cutoff) => finishSteps(measureNdcg(outcome, cutoff)),
  },
  concordanceIndex: { reads: 'risks', score: (outcome) => finishSteps(measureConcordance(outcome)) },
};

function scoreOutcome(metric: MetricName, outcome: Outcome, focus: Focus, parameter?: number): number {
  if (outcome.byTarget && focus === 'micro') return pooledRatioOf(metric as keyof typeof RATIOS, outcome.byTarget);
  return scoreTargets(METRICS[metric].score, outcome, focus, parameter);
}

const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** What a user's scoring function is given, in the user's own labels. */
export interface Scored<L extends Label = Label> {
  readonly actual: L[];
  readonly predicted: L[];
  /** One array for each row, in the order of `classes`. Null for regression. */
  readonly probabilities: number[][] | null;
  readonly weights: number[] | null;
  /** Null for regression. */
  readonly classes: readonly L[] | null;
  /** The `positive` option, or its default for two classes. Otherwise null. */
  readonly positive: L | null;
  /** With `groups`: each row's group, numbered from 0. */
  readonly groups?: number[];
  /** In survival: 1 for each row whose event was observed, and otherwise 0. */
  readonly event?: number[];
}

type ScoringName =
  MetricName | `${keyof typeof RATIOS}${Capitalize<Average>}` | `${keyof typeof AREAS}${'Macro' | 'Weighted'}`;

/** A method, whose argument TypeScript lets a user narrow to their own type of label. */
type ScoringFunction = { score(scored: Scored): number }['score'];

/** A metric's name, also in kebab-case or as scikit-learn spells it; or a function, for which higher is better. */
export type Scoring = ScoringName | (string & {}) | ScoringFunction;

export interface Scorer {
  /** As `evaluate` spells it, or `'custom'`. */
  readonly name: string;
  /** The class that the score is of, or null if it is of no single class. */
  readonly positive: Label | null;
  /** The number that the metric takes, from its name or from the loss. */
  readonly parameter?: number;
  readonly higherIsBetter: boolean;
  readonly needsProbabilities: boolean;
  /** NaN where the metric is undefined on these rows. */
  score(outcome: Outcome): number;
}

/** scikit-learn's names, once case, separators and a leading `neg` are gone. */
const FOREIGN_NAMES = new Map([
  ['meansquarederror', 'mse'],
  ['rootmeansquarederror', 'rmse'],
  ['meanabsoluteerror', 'mae'],
  ['meanpinballloss', 'pinballloss'],
  ['meantweediedeviance', 'tweediedeviance'],
  ['brier', 'brierscore'],
  ['rocaucovr', 'rocaucmacro'],
  ['rocaucovrweighted', 'rocaucweighted'],
]);

function parseName(spelling: string): { metric: MetricName; average?: Average; parameter?: number } | undefined {
  const [name, number] = spelling.split(/@(?=[\d.]+$)/);
  const [, negation, plain] = /^(neg)?(.*)$/s.exec(name.toLowerCase().replace(/[_-]/g, '')) as string[];
  const key = FOREIGN_NAMES.get(plain) ?? plain;
  for (const metric of METRIC_NAMES) {
    const { isLoss, averages = [], parameter } = METRICS[metric];
    if (number && !parameter?.rule.accepts(Number(number))) continue;
    if (key === metric.toLowerCase() && (isLoss || !negation))
      return { metric, parameter: number ? Number(number) : undefined };
    const average = averages.find((average) => key === metric.toLowerCase() + average);
    if (average && !negation) return { metric, average };
  }
  return undefined;
}

const SCORING: OptionEntry = {
  rule: {
    allowed: `a function or one of ${METRIC_NAMES.join(', ')}, or an average over classes such as f1Macro or f1Weighted`,
    accepts: (value) => typeof value === 'function' || (typeof value === 'string' && parseName(value) !== undefined),
  },
  argument: 'name',
  help: 'The metric: accuracy (default), balanced-accuracy, log-loss, brier-score, roc-auc, average-precision, precision, recall, f1, f1-macro, ..., and for several labels hamming-loss; for regression r2 (default), rmse, mse, mae, pinball-loss (default for the quantile loss) or tweedie-deviance; for ranking ndcg, or ndcg@10; for survival concordance-index.',
};

export interface ScoringOptions {
  /** The metric. Default: accuracy, R2, NDCG or the concordance index, by the task, or the pinball loss of a quantile. */
  readonly scoring?: Scoring;
  /** The class that a metric of one class is of. Default: of two classes, true, 1 or yes, or else the rarer in training. */
  readonly positive?: Label;
}

export const SCORING_OPTIONS: OptionTable = { scoring: SCORING, positive: POSITIVE };

/** Of one target, the Hamming loss says only what the accuracy does. */
const listFitting = (task: Task, { targets }: Partial<ClassSet> = {}): MetricName[] =>
  METRIC_NAMES.filter((name) => TASK_OF_READING[METRICS[name].reads] === task && (name !== 'hammingLoss' || targets));

function taskOf({ classes, roles }: ClassSet): Task {
  if (roles?.groups !== undefined) return 'ranking';
  return roles?.event !== undefined ? 'survival' : classes ? 'classification' : 'regression';
}

/** All that `evaluate` gives for a model: the metrics of its task, and that of its loss. */
export function listScorings(classSet: ClassSet, settings: Partial<Settings>): string[] {
  const task = taskOf(classSet);
  if (task === 'ranking') return ['ndcg', ...[1, 3, 5, 10].map((cutoff) => `ndcg@${cutoff}`)];
  const names = listFitting(task, classSet).filter((name) => {
    const { parameter } = METRICS[name];
    return !parameter || parameter.ofLoss?.(settings) !== undefined;
  });
  return classSet.targets && classSet.classes ? [...names, 'f1Micro'] : names;
}

/** Scores by one of `listScorings`. */
export function scoreByName(scoring: string, outcome: Outcome, focus: Focus, settings: Partial<Settings>): number {
  const { metric, average, parameter } = parseName(scoring) as NonNullable<ReturnType<typeof parseName>>;
  return scoreOutcome(metric, outcome, average ?? focus, parameter ?? METRICS[metric].parameter?.ofLoss?.(settings));
}

/** The number that the loss of `fits` gives a metric, if they all agree on it. */
function findParameter(metric: MetricName, fits: readonly Partial<Settings>[]): number | undefined {
  const numbers = [...new Set(fits.map((settings) => METRICS[metric].parameter?.ofLoss?.(settings)))];
  return numbers.length === 1 ? numbers[0] : undefined;
}

/** Among models of a quantile, R2 would favour whichever is nearest the mean. */
function chooseRegressionMetric(fits: readonly Partial<Settings>[]): MetricName {
  return findParameter('pinballLoss', fits) === undefined ? 'r2' : 'pinballLoss';
}

/**
 * `scoring` has passed `SCORING`. `positive` names the class that a metric of one class is of. A metric that takes a
 * number and is given none takes that of the loss in `fits`, if they all agree on it.
 */
export function resolveScorer(
  scoring: Scoring | undefined,
  classSet: ClassSet,
  positive?: Label,
  fits: readonly Partial<Settings>[] = [],
): Scorer {
  const { classes } = classSet;
  if (typeof scoring === 'function') {
    const label = labelOf(classes, resolveFocus(classSet, positive));
    const score = (outcome: Outcome): number =>
      outcome.byTarget
        ? averageTargets(outcome.byTarget, 'macro', (each) =>
            callScoring(scoring, each, labelOf(classes, SECOND_CLASS)),
          )
        : callScoring(scoring, outcome, label);
    return { name: 'custom', positive: label, higherIsBetter: true, needsProbabilities: classes !== null, score };
  }
  const task = taskOf(classSet);
  const fitting = listFitting(task, classSet);
  const { metric, average, parameter } =
    parseName(scoring ?? (task === 'regression' ? chooseRegressionMetric(fits) : fitting[0])) ??
    refuseOption(`\`scoring\` must be ${SCORING.rule.allowed}.`);
  if (!fitting.includes(metric)) {
    const problem = `\`scoring: '${scoring}'\` is not for ${task}.`;
    throw new TreefitError('WRONG_TASK', `${problem} Use one of: ${fitting.join(', ')}.`);
  }
  const { reads, isLoss, averages } = METRICS[metric];
  const suffix = average ? average[0].toUpperCase() + average.slice(1) : parameter === undefined ? '' : `@${parameter}`;
  const name = metric + suffix;
  const number = parameter ?? findParameter(metric, fits);
  if (positive !== undefined && (average || !averages)) {
    refuseOption(`\`positive\` is for a metric of one class, such as f1, and ${name} is not one. Leave it out.`);
  }
  const focus = average ?? resolveFocus(classSet, positive);
  const label = averages ? labelOf(classes, focus) : null;
  // Without a row of its class, F1 is 0 for the best of models, which would drag down a mean over folds.
  const lacksClass = (outcome: Outcome): boolean => label !== null && weighClasses(outcome)[focus as number] === 0;
  return {
    name,
    positive: label,
    parameter: number,
    higherIsBetter: !isLoss,
    needsProbabilities: reads === 'probabilities',
    score: (outcome) => (lacksClass(outcome) ? NaN : scoreOutcome(metric, outcome, focus, number)),
  };
}

/** The function gets copies, since the same arrays serve other scores. */
function callScoring(scoring: ScoringFunction, outcome: Outcome, positive: Label | null): number {
  const { classes, actual, predicted, probabilities, weights, groups, events } = outcome;
  const toLabels = (values: Float64Array): Label[] => Array.from(values, (value) => (classes ? classes[value] : value));
  const width = classes?.length ?? 0;
  let rows: number[][] | null | undefined;
  const result: unknown = scoring({
    actual: toLabels(actual),
    predicted: toLabels(predicted),
    // An array for each row costs more than most metrics, so it is made only if it is read.
    get probabilities() {
      rows ??=
        probabilities && Array.from(actual, (_, row) => [...probabilities.subarray(row * width, (row + 1) * width)]);
      return rows;
    },
    weights: weights && Array.from(weights),
    classes: classes && [...classes],
    positive,
    ...(groups && { groups: Array.from(groups.ofRow) }),
    ...(events && { event: Array.from(events) }),
  });
  if (typeof result === 'number') return result;
  const found = result instanceof Promise ? 'a promise' : showValue(result);
  return refuseOption(`The \`scoring\` function must return a number, but it returned ${found}.`);
}
