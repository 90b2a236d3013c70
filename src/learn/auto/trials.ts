// Tries every member on held-out rows, at a high rate, to find how long it should learn and how good it then is.

import { range, sum } from 'd3-array';
import { LIMITS } from '../../core/limits.js';
import type { Settings } from '../../core/settings.js';
import type { Steps } from '../../core/steps.js';
import { countPossibleFolds, type Fold, makeFolds } from '../../folds/folds.js';
import { holdOut } from '../../folds/hold-out.js';
import { runLanes, type Work } from '../../kernel/work.js';
import type { ModelKind } from '../../model/kind.js';
import { writeLogits } from '../../model/predict/totals.js';
import type { Validation } from '../../model/state.js';
import type { Context } from '../../parallel/context.js';
import type { Rounds } from '../boost/boost.js';
import { describeKind } from '../origin.js';
import type { TestRows } from '../stage/fold.js';
import { voteOnTestRows } from '../stage/sparse.js';
import type { Staged, TrainingRows } from '../stage/stage.js';
import type { EffortPlan } from './efforts.js';
import { boostMember, countLanes, guessMilliseconds, type MemberData, prepareMemberData } from './members.js';

const FOLDS = 5;
/** More would tell the members apart no better, and the trials would rather learn from them. */
const MOST_HELD_OUT_ROWS = 30_000;
const MOST_HELD_OUT_SCORES = 2 ** 22;

export type StageFold = (fold: Fold) => Work<{ staged: Staged; test: TestRows }>;

export interface Trials {
  /** The held-out rows, fold after fold. */
  readonly rows: Uint32Array;
  readonly method: Validation['method'];
  /** For each member: its best number of rounds, and each held-out row's number or its logit for each class. */
  readonly rounds: readonly number[];
  readonly scores: readonly Float64Array[];
}

/** Empty if no row can be held out, as when all rows are one group. */
function* listFolds(data: TrainingRows, { heldOutRows }: EffortPlan, seed: number): Steps<Fold[]> {
  const count = Math.min(FOLDS, Math.ceil((heldOutRows * FOLDS) / data.rowCount));
  // Earlier folds in time would learn from too few rows to say how long all the rows need.
  if (count > 1 && !data.times && countPossibleFolds(data, FOLDS) === FOLDS) {
    const folds = yield* makeFolds(data, { folds: FOLDS, seed });
    return range(count).map((index) => folds.at(index));
  }
  const most = Math.min(MOST_HELD_OUT_ROWS, MOST_HELD_OUT_SCORES / (data.schema.classes?.length ?? 1));
  const fold = yield* holdOut(data, Math.min(1 / FOLDS, most / data.rowCount), seed);
  return fold.test.length > 0 ? [fold] : [];
}

/**
 * One number of rounds serves all folds, since each fold's own best would flatter its score. A gain of less than one row's
 * loss is chance, so on a small table the earliest round that is so near the best is taken.
 */
function chooseRounds(fits: readonly Rounds[], rowCount: number): number {
  const longest = Math.max(...fits.map(({ losses }) => losses.length));
  const totals = range(longest).map((round) => sum(fits, ({ losses }) => losses[Math.min(round, losses.length - 1)]));
  const least = Math.min(...totals);
  return (
    Math.max(
      0,
      totals.findIndex((total) => total <= least + Math.abs(least) / rowCount),
    ) + 1
  );
}

export function limitRounds(rounds: number, { output }: ModelKind): number {
  return Math.max(1, Math.min(rounds, Math.floor(LIMITS.trees / output.count)));
}

/** `whole` is the data from whose rows `stageFold` takes folds. */
export function* runTrials(
  context: Context,
  whole: Staged,
  stageFold: StageFold,
  settings: Settings,
  plan: EffortPlan,
): Work<Trials | null> {
  const { members, trialRate, mostTrialRounds, patience } = plan;
  const folds = yield* listFolds(whole.data, plan, settings.seed);
  if (folds.length === 0) return null;
  const parts: { memberData: MemberData; test: TestRows; kind: ModelKind }[] = [];
  for (const fold of folds) {
    const { staged, test } = yield* stageFold(fold);
    const memberData = yield* prepareMemberData(context, staged, settings, test);
    parts.push({ memberData, test, kind: describeKind(staged.data.schema, settings) });
  }

  const total = members.length * parts.length;
  const fits = members.map((): Rounds[] => []);
  let done = 0;
  context.report({ phase: 'try', done, total });
  yield* runLanes({
    count: total,
    milliseconds: guessMilliseconds(whole, (total * mostTrialRounds) / 2),
    lanes: (threads) => countLanes(whole, total, threads),
    waitingLanes: context.remote && total,
    *start(stream) {
      const [member, part] = [Math.floor(stream / parts.length), stream % parts.length];
      const { memberData, kind } = parts[part];
      const schedule = {
        learningRate: trialRate,
        nEstimators: limitRounds(mostTrialRounds, kind),
        earlyStopping: patience,
        stream,
      };
      fits[member][part] = yield* boostMember(
        { ...context, report: () => {} },
        memberData,
        settings,
        members[member],
        schedule,
      );
      context.report({ phase: 'try', done: ++done, total });
    },
  });

  const rows = Uint32Array.from(folds.flatMap(({ test }) => [...test]));
  const rounds = fits.map((own) => chooseRounds(own, rows.length));
  const width = whole.data.schema.classes?.length ?? 1;
  const scores = members.map(() => new Float64Array(rows.length * width));
  for (const [member, own] of scores.entries()) {
    let start = 0;
    for (const [part, { test, kind }] of parts.entries()) {
      const trees = fits[member][part].trees.slice(0, rounds[member] * kind.output.count);
      yield* voteOnTestRows(context.engine, { ...kind, trees }, test, {
        stops: [trees.length],
        read(_, totals, firstRow, count) {
          for (let row = 0; row < count; row++) writeLogits(totals, row, kind, own, (start + firstRow + row) * width);
        },
      });
      start += test.targets.length;
    }
  }
  return { rows, method: folds.length > 1 ? 'out-of-fold' : 'held-out', rounds, scores };
}
