// `algorithm: 'auto'`. Trials on held-out rows give each member its rounds and weight. The members are then boosted on
// all rows at a lower rate, and their trees, scaled by those weights, make one ordinary summed model.

import { maxIndex, sum } from 'd3-array';
import { traitsOf } from '../../core/algorithms.js';
import type { Settings } from '../../core/settings.js';
import { takeValues } from '../../data/column.js';
import type { Fold } from '../../folds/folds.js';
import { runLanes, type Work, withRegion } from '../../kernel/work.js';
import type { Outcome } from '../../metrics/outcome.js';
import { describeValidation } from '../../metrics/validation.js';
import type { Calibration, Intervals } from '../../model/adjustments.js';
import type { ModelKind, Output } from '../../model/kind.js';
import type { ModelState } from '../../model/state.js';
import { compact, type Tree } from '../../model/tree/tree.js';
import type { Context } from '../../parallel/context.js';
import { fitIntervals } from '../adjust/conformal.js';
import { fitPlatt } from '../adjust/platt.js';
import { stageDerivedFold } from '../derive/fold.js';
import { planDerivation } from '../derive/plan.js';
import { describeKind } from '../origin.js';
import { combineWeights } from '../rows/weights.js';
import type { TestRows } from '../stage/fold.js';
import { layoutOf, type Source, type Staged } from '../stage/stage.js';
import { EFFORTS, type Effort, type EffortPlan, type Member, planAutoDerivation } from './efforts.js';
import { boostMember, countLanes, guessMilliseconds, prepareMemberData } from './members.js';
import { limitRounds, runTrials, type Trials } from './trials.js';
import { mixScores, weighMembers } from './weigh.js';

/** With all the rows and a lower rate, a member can learn this much longer than its trial before it overfits. */
const LONGER = 1.5;
/** The rounds of a trial, where no row could be held out to find them. */
const UNTRIED_ROUNDS = 30;
/** Members that stopped early are nearly calibrated already, so a change needs the evidence of many rows. */
const CALIBRATION_PRIOR = 150;
/** The final model has more rows and a lower rate than the trials, and so errs a little less than they did. */
const ERROR_RATIO = 0.97;
const NOTHING_HELD_OUT = 'No rows could be held out, so the rounds were not tuned, and there is no validation score.';

interface Part {
  readonly member: Member;
  readonly weight: number;
  readonly learningRate: number;
  readonly nEstimators: number;
}

/** What the held-out rows say of the blend. */
interface TrialSummary extends Pick<ModelState, 'validation'>, Pick<Output, 'calibration'> {
  readonly intervals?: Intervals;
  readonly weights: readonly number[];
}

function* summarizeTrials(
  { data }: Staged,
  trials: Trials,
  settings: Settings,
  { weightSteps }: EffortPlan,
): Work<TrialSummary> {
  const { classes } = data.schema;
  const { rows, scores, method } = trials;
  const actual = yield* takeValues(data.targets, rows);
  const costs = yield* combineWeights(data, settings);
  const heldOut = { actual, weights: costs && (yield* takeValues(costs, rows)) };
  const weights = yield* weighMembers(scores, heldOut, weightSteps);
  const logits = mixScores(scores, weights);
  const decideRow = (_: number, row: number): number =>
    maxIndex(logits.subarray(row * (classes as []).length, (row + 1) * (classes as []).length));
  const outcome: Outcome = {
    classes,
    actual,
    predicted: classes ? actual.map(decideRow) : logits,
    probabilities: null,
    weights: data.weights && (yield* takeValues(data.weights, rows)),
  };
  const validation = yield* describeValidation(outcome, method);
  if (!classes) {
    const found = fitIntervals(outcome);
    const intervals = found ? { ...found, spreads: found.spreads.map((spread) => spread * ERROR_RATIO) } : undefined;
    return { weights, validation, intervals };
  }
  return { weights, validation, calibration: yield* fitPlatt({ ...heldOut, logits }, CALIBRATION_PRIOR) };
}

function scheduleParts(
  plan: EffortPlan,
  rounds: readonly number[],
  weights: readonly number[],
  kind: ModelKind,
): Part[] {
  const { members, trialRate } = plan;
  // The rate times the rounds: how far a member has to learn.
  const distances = rounds.map((count) => count * trialRate * LONGER);
  const mostRounds = limitRounds(plan.mostRounds, kind);
  const rate = Math.max(plan.rate, sum(distances, (distance, index) => distance * weights[index]) / mostRounds);
  return members.flatMap((member, index) => {
    const weight = weights[index];
    if (weight === 0) return [];
    const learningRate = Number(Math.min(trialRate, rate / weight).toPrecision(2));
    const wanted = Math.ceil(distances[index] / learningRate);
    const nEstimators = Math.min(wanted, Math.floor(limitRounds(Infinity, kind) * weight) || 1);
    return { member, weight, learningRate, nEstimators };
  });
}

function* growParts(context: Context, staged: Staged, settings: Settings, parts: readonly Part[]): Work<Tree[][]> {
  const total = sum(parts, ({ nEstimators }) => nEstimators);
  const memberData = yield* prepareMemberData(context, staged, settings);
  const finished = parts.map(() => 0);
  const trees = parts.map((): Tree[] => []);
  yield* runLanes({
    count: parts.length,
    milliseconds: guessMilliseconds(staged, total),
    lanes: (threads) => countLanes(staged, parts.length, threads),
    waitingLanes: context.remote && parts.length,
    *start(index) {
      const { member, learningRate, nEstimators } = parts[index];
      const report: Context['report'] = ({ done }) => {
        finished[index] = done;
        context.report({ phase: 'grow', done: sum(finished), total });
      };
      const schedule = { learningRate, nEstimators, earlyStopping: false, stream: -1 - index } as const;
      trees[index] = (yield* boostMember({ ...context, report }, memberData, settings, member, schedule)).trees;
    },
  });
  return trees;
}

/** Gains are scaled too, so that importances count each member by its weight. */
function scaleTree(tree: Tree, factor: number): Tree {
  const scale = (numbers: Tree['values']): Tree['values'] =>
    compact(new Float64Array(numbers).map((each) => each * factor));
  return { ...tree, values: scale(tree.values), impurities: scale(tree.impurities) };
}

/** The scale goes into the trees and the shifts into the base scores, so that SHAP values add up to the final logits. */
function absorbShifts(output: Output, { shifts }: Calibration): Output {
  const baseScores = output.link === 'logit' ? [shifts[shifts.length - 1] - shifts[0]] : shifts;
  return { ...output, baseScores, calibration: { scale: 1, shifts: shifts.map(() => 0) } };
}

function describeParts(parts: readonly Part[]): string {
  const each = parts.map(
    ({ member, weight, learningRate, nEstimators }) =>
      `${Math.round(weight * 100)}% of ${nEstimators} rounds of ${member.settings.maxLeafNodes} leaves at a rate of ${learningRate}`,
  );
  return `The model is boosted trees: ${each.join(', and ')}.`;
}

/** Fits the training rows of `fold`, and stages its test rows as the model reads them. */
export function* blend(
  context: Context,
  source: Source,
  fold: Fold,
  settings: Settings,
): Work<{ state: ModelState; test: TestRows }> {
  const plan = EFFORTS[settings.effort as Effort];
  const staging = [layoutOf(settings), planAutoDerivation(plan, planDerivation(settings)), settings] as const;
  const { staged, test } = yield* stageDerivedFold(context, source, fold, ...staging);
  const trials = yield* withRegion(context.engine, (region) => {
    const own = { ...context, region };
    function* stagePart(part: Fold): ReturnType<typeof stageDerivedFold> {
      const rows = { train: yield* takeValues(fold.train, part.train), test: yield* takeValues(fold.train, part.test) };
      return yield* stageDerivedFold(own, source, rows, ...staging);
    }
    return runTrials(own, staged, stagePart, settings, plan);
  });
  const { weights, validation, calibration, intervals }: TrialSummary = trials
    ? yield* summarizeTrials(staged, trials, settings, plan)
    : { weights: plan.members.map(() => 1 / plan.members.length) };

  const kind = describeKind(staged.data.schema, settings);
  const parts = scheduleParts(plan, trials?.rounds ?? weights.map(() => UNTRIED_ROUNDS), weights, kind);
  const trees: Tree[] = [];
  for (const [index, grown] of (yield* growParts(context, staged, settings, parts)).entries()) {
    for (const tree of grown) {
      trees.push(scaleTree(tree, parts[index].weight * (calibration?.scale ?? 1)));
      yield;
    }
  }
  const { classes } = kind.schema;
  const output = classes
    ? absorbShifts(kind.output, calibration ?? { scale: 1, shifts: classes.map(() => 0) })
    : { ...kind.output, ...(intervals && { intervals }) };
  const notes = [...staged.data.notes, ...(trials ? [] : [NOTHING_HELD_OUT]), describeParts(parts)];
  const given = Object.entries(settings).filter(([name]) => traitsOf(settings).givenSettings?.includes(name));
  const origin = { settings: Object.freeze(Object.fromEntries(given)), trainingDigest: 0 };
  return { state: { ...kind, output, trees, notes, oob: null, validation, origin }, test };
}
