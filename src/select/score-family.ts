// Fits one family of candidates on one fold, and predicts its test rows. The caller and the workers both run this.

import { hasCapability } from '../core/algorithms.js';
import { groupBy } from '../core/arrays.js';
import type { Fold } from '../folds/folds.js';
import { cutTrees } from '../jobs/cut.js';
import { type Work, withRegion } from '../kernel/work.js';
import { blend } from '../learn/auto/blend.js';
import { mayDerive, pickRules, planDerivation } from '../learn/derive/plan.js';
import { growTrees } from '../learn/grow/trees.js';
import { describeKind } from '../learn/origin.js';
import { makePlan } from '../learn/plan.js';
import { openBallot } from '../learn/remote/ballot.js';
import type { TestRows } from '../learn/stage/fold.js';
import { voteOnTestRows } from '../learn/stage/sparse.js';
import { layoutOf, type Origin, type Source, type Staged } from '../learn/stage/stage.js';
import { growAndPrune } from '../learn/train.js';
import { openOutcome, readTotals } from '../metrics/from-totals.js';
import type { Outcome } from '../metrics/outcome.js';
import { type Forest, type ModelKind, treesPerRound } from '../model/kind.js';
import type { Checkpoints } from '../model/predict/vote-at-checkpoints.js';
import type { Context } from '../parallel/context.js';
import { type Candidate, cutRuleOf, loosestSettings } from './families.js';

/** Takes what a candidate predicted for the test rows of a fold. */
export type OnOutcome = (candidate: Candidate, outcome: Outcome) => void;

/** A blend stages its own folds, and shares no trees with another candidate. */
export const isBlend = ([{ settings }]: readonly Candidate[]): boolean => hasCapability(settings, 'tuning');

/** How a fold is staged for a family. Families for which this is the same can share a staged fold. */
export function describeStaging({ data }: Source, family: readonly Candidate[]): Partial<Origin> {
  if (isBlend(family)) return {};
  const [{ settings }] = family;
  const plan = planDerivation(settings);
  const derivation = mayDerive(plan, data.schema.features) ? { plan, rules: pickRules(settings) } : undefined;
  return { layout: layoutOf(settings), derivation };
}

export const groupByStaging = (source: Source, families: Candidate[][]): Candidate[][][] =>
  groupBy(families, (family) => describeStaging(source, family));

/** Casts the votes of the test rows, and reads them at each of `stops`. */
type Vote = (checkpoints: Pick<Checkpoints, 'stops' | 'read'>) => Work<unknown>;

const voteHere =
  ({ engine }: Context, forest: Forest, test: TestRows): Vote =>
  (checkpoints) =>
    voteOnTestRows(engine, forest, test, checkpoints);

/** Hands over each candidate's predictions, which are those of the first `countTrees` trees. */
function* predictTestRows(
  kind: ModelKind,
  test: TestRows,
  candidates: readonly Candidate[],
  {
    countTrees,
    vote,
    wantsProbabilities,
    onOutcome,
  }: { countTrees(each: Candidate): number; vote: Vote; wantsProbabilities: boolean; onOutcome: OnOutcome },
): Work<void> {
  const stops = [...new Set(candidates.map(countTrees))].sort((left, right) => left - right);
  const outcomes = stops.map(() => openOutcome(kind.schema.classes, test, wantsProbabilities));
  yield* vote({ stops, read: (checkpoint, ...rows) => readTotals(outcomes[checkpoint], kind, ...rows) });
  for (const candidate of candidates) {
    onOutcome(candidate, outcomes[stops.indexOf(countTrees(candidate))]);
    yield;
  }
}

export function* predictByFamily(
  context: Context,
  staged: Staged,
  test: TestRows,
  family: readonly Candidate[],
  wantsProbabilities: boolean,
  onOutcome: OnOutcome,
): Work<void> {
  const { data } = staged;
  const fitting = yield* makePlan(context, staged, { ...loosestSettings(family, data), oobScore: false });
  const sets = groupBy(family, ({ settings }) => ({ ...settings, nEstimators: 0 }));
  // Where no tree is to be cut back, the workers that grow the trees vote with them, and keep them.
  const isUncut = sets.length === 1 && !family[0].choosesAlpha && family[0].settings.ccpAlpha === 0;
  const ballot = context.remote && isUncut && openBallot(fitting.kind, 'test', test.targets.length);
  if (ballot) {
    return yield* predictTestRows(fitting.kind, test, family, {
      countTrees: ({ settings }) => settings.nEstimators,
      vote: (checkpoints) => growTrees(fitting, 0, { ...ballot, checkpoints }),
      wantsProbabilities,
      onOutcome,
    });
  }
  const grown = (yield* growAndPrune(fitting, family[0])).trees;
  for (const alike of sets) {
    const { settings } = alike[0];
    const kind = describeKind(data.schema, settings);
    const countTrees = (each: Candidate): number =>
      Math.min(grown.length, each.settings.nEstimators * treesPerRound(kind));
    const whole = {
      ...kind,
      trees: grown.slice(
        0,
        alike.reduce((most, each) => Math.max(most, countTrees(each)), 0),
      ),
    };
    const trees = yield* cutTrees(whole, cutRuleOf(settings, fitting.settings, data));
    const vote = voteHere(context, { ...kind, trees }, test);
    yield* predictTestRows(kind, test, alike, { countTrees, vote, wantsProbabilities, onOutcome });
  }
}

export function predictByBlend(
  engine: Context['engine'],
  source: Source,
  fold: Fold,
  family: readonly Candidate[],
  wantsProbabilities: boolean,
  onOutcome: OnOutcome,
): Work<void> {
  return withRegion(engine, function* (region) {
    const context = { engine, region, report: () => {} };
    const { state, test } = yield* blend(context, source, fold, family[0].settings);
    const countTrees = (): number => state.trees.length;
    yield* predictTestRows(state, test, family, {
      countTrees,
      vote: voteHere(context, state, test),
      wantsProbabilities,
      onOutcome,
    });
  });
}
