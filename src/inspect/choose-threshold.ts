import { TreefitError } from '../core/errors.js';
import { isBetween, isObject } from '../core/options/rules.js';
import type { OptionTable } from '../core/options/table.js';
import { checkEach, refuseOption } from '../core/options.js';
import type { Label, Task } from '../core/settings.js';
import { finishSteps } from '../core/steps.js';
import type { Data } from '../data/input.js';
import type { Outcome } from '../metrics/outcome.js';
import { resolveScorer, SCORING_OPTIONS, type Scoring } from '../metrics/scoring.js';
import { type Sweep, sweepClass } from '../metrics/sweep.js';
import { Model, requireSupervised } from '../model/model.js';
import { requireOneTarget } from '../model/several-targets.js';
import { execute } from '../parallel/execute.js';
import { checkHeldOutClasses } from './calibrate.js';
import { EVALUATE_OPTIONS, type EvaluateOptions, predictLabelled } from './evaluate.js';
import { noteOverlap } from './overlap.js';

export interface Costs {
  readonly falsePositive: number;
  readonly falseNegative: number;
}

export interface ThresholdOptions extends EvaluateOptions {
  /** A metric of predicted classes to raise, such as `'f1'`. A function is given four weighted rows, one of each outcome. */
  readonly scoring?: Scoring;
  /** What each kind of error costs, in place of `scoring`. */
  readonly costs?: Costs;
}

const isCost = (value: unknown): boolean => isBetween(value, Number.MIN_VALUE, Number.MAX_VALUE);

export const THRESHOLD_OPTIONS: OptionTable = {
  scoring: { ...SCORING_OPTIONS.scoring, help: 'The metric to raise: accuracy, balanced-accuracy, f1, f1-macro, ...' },
  costs: {
    rule: {
      allowed: '{ falsePositive, falseNegative }, both above 0',
      accepts: (value) =>
        isObject(value) &&
        Object.keys(value).length === 2 &&
        isCost(value.falsePositive) &&
        isCost(value.falseNegative),
    },
    argument: 'weights',
    help: 'What each kind of error costs, as in falsePositive=1,falseNegative=10.',
  },
  ...EVALUATE_OPTIONS,
};

/** From the weights of the true and false positives to a figure for which higher is better. */
type Merit = (truePositives: number, falsePositives: number) => number;

function createMerit(
  { scoring, costs }: ThresholdOptions,
  { classes }: Outcome,
  positive: number,
  sweep: Sweep,
): Merit {
  if (costs)
    return (truePositives, falsePositives) =>
      truePositives * costs.falseNegative - falsePositives * costs.falsePositive;
  const scorer = resolveScorer(scoring, { classes, positive });
  if (scorer.needsProbabilities && typeof scoring !== 'function') {
    refuseOption(`No threshold changes ${scorer.name}. Give a \`scoring\` of predicted classes, such as f1.`);
  }
  // A metric of predicted classes depends only on the confusion matrix, which four weighted rows stand for.
  const actual = Float64Array.of(positive, positive, 1 - positive, 1 - positive);
  const predicted = Float64Array.of(positive, 1 - positive, positive, 1 - positive);
  const weights = new Float64Array(4);
  return (truePositives, falsePositives) => {
    weights.set([truePositives, sweep.positives - truePositives, falsePositives, sweep.negatives - falsePositives]);
    return scorer.score({ classes, actual, predicted, probabilities: null, weights });
  };
}

/** Halfway between the last probability that passes and the first that does not, since new rows fall between them. */
function findBestThreshold({ thresholds, truePositives, falsePositives }: Sweep, merit: Merit): number {
  let best = { merit: -Infinity, threshold: 0.5 };
  for (let place = 0; place < thresholds.length; place++) {
    const [passing, failing] = [Math.min(1, thresholds[place]), thresholds[place + 1]];
    const middle = failing === undefined ? 0 : (passing + failing) / 2;
    const threshold = middle === failing ? passing : middle;
    // No threshold holds back a probability of 1.
    if (threshold === failing) continue;
    const found = merit(truePositives[place], falsePositives[place]);
    const isNearerEven = Math.abs(threshold - 0.5) < Math.abs(best.threshold - 0.5);
    if (found > best.merit || (found === best.merit && isNearerEven)) best = { merit: found, threshold };
  }
  return best.threshold;
}

/**
 * Gives a model of two classes whose `predict` names the positive class from the probability that does best on `data`.
 *
 * @param model A classifier of two classes. It is left as it is.
 * @param data Rows with their true classes, which the model did not learn from.
 * @param options Either `scoring` or `costs`.
 */
export function chooseThreshold<L extends Label, T extends Task, Row extends object = object>(
  model: Model<L, T, Row>,
  data: Data,
  options: ThresholdOptions,
): Model<L, T, Row> {
  const state = requireOneTarget(requireSupervised(model, 'chooseThreshold'), '`chooseThreshold`');
  const checked = checkEach<ThresholdOptions>(options, THRESHOLD_OPTIONS);
  const { scoring, costs, ...labels } = checked;
  if (model.classes.length !== 2) {
    const found = state.schema.classes ? `has ${model.classes.length}` : `is for ${state.output.task}`;
    throw new TreefitError('WRONG_TASK', `A threshold is for two classes, and this model ${found}.`);
  }
  if ((scoring === undefined) === (costs === undefined)) refuseOption('Give either `scoring` or `costs`.');
  const { outcome, focus, rows } = predictLabelled(state, data, labels);
  checkHeldOutClasses(state, { classes: outcome.classes, targets: outcome.actual });
  const positive = focus as number;
  const sweep = sweepClass(outcome, positive);
  const output = {
    ...state.output,
    threshold: findBestThreshold(sweep, createMerit(checked, outcome, positive, sweep)),
  };
  const notes = finishSteps(noteOverlap(state, rows, 'threshold'));
  // The scores were of the earlier decisions.
  return new Model(
    { ...state, schema: { ...state.schema, positive }, output, notes, oob: null, validation: null },
    execute,
  );
}
