// `ccpAlpha: 'cv'`. Each fold grows one tree. Every node of it is a leaf over one range of alphas, so one pass of the
// test rows gives the fold's loss at all of them.

import { refuseOption } from '../core/options.js';
import { takeValues } from '../data/column.js';
import { toRates } from '../data/truth.js';
import { countPossibleFolds, makeFolds } from '../folds/folds.js';
import { listCandidates, listLossChanges } from '../jobs/alphas.js';
import { runLanes, type Work, withRegion } from '../kernel/work.js';
import type { Tree } from '../model/tree/tree.js';
import { measureNodeLosses, measureTargetLosses } from './node-losses.js';
import { describeKind } from './origin.js';
import { type Fitting, type Grow, makePlan } from './plan.js';
import { stageFold } from './stage/fold.js';
import { layoutOf, type TrainingRows } from './stage/stage.js';

const ALPHA_FOLDS = 5;

export const countAlphaFolds = (data: TrainingRows): number => countPossibleFolds(data, ALPHA_FOLDS);

/** The alpha with the least held-out loss, and of those the one that leaves the smallest tree. */
export function* chooseAlpha(grow: Grow, fitting: Fitting, tree: Tree): Work<number> {
  const { engine, data, settings, weights, report, remote } = fitting;
  const candidates = yield* listCandidates({ ...fitting.kind, trees: [tree] });
  if (candidates.length === 1) return 0;
  const foldCount = countAlphaFolds(data);
  if (foldCount === 0) {
    const cause = data.times
      ? 'by `timeOrdered` all training rows have one time'
      : 'by `groups` all training rows are one group';
    refuseOption(`\`ccpAlpha: 'cv'\` needs rows to hold out, but ${cause}. Give \`ccpAlpha\` a number.`);
  }
  const folds = yield* makeFolds(data, { folds: foldCount, seed: settings.seed });
  const changesByFold = new Array<Float64Array>(folds.count);
  let done = 0;
  yield* runLanes({
    count: folds.count,
    milliseconds: folds.count * fitting.millisecondsPerTree,
    lanes: (threads) => threads,
    waitingLanes: remote && folds.count,
    start: (index) =>
      withRegion(engine, function* (region) {
        const context = { engine, region, report: () => {}, remote };
        const fold = folds.at(index);
        const { staged, test } = yield* stageFold(context, fitting, fold, layoutOf(settings));
        const [grown] = yield* grow(yield* makePlan(context, staged, settings), 0);
        const forest = { ...describeKind(staged.data.schema, settings), trees: [grown] };
        // Class weights say what an error costs, so they count here too.
        const rows = {
          ...test,
          targets: toRates(test).targets,
          weights: weights && (yield* takeValues(weights, fold.test)),
        };
        const losses = yield* (rows.byTarget ? measureTargetLosses : measureNodeLosses)(engine, forest, grown, rows);
        changesByFold[index] = yield* listLossChanges(forest, losses, candidates);
        report({ phase: 'cross-validate', done: ++done, total: folds.count });
      }),
  });
  let loss = 0;
  const losses = candidates.map((_, step) => {
    for (const changes of changesByFold) loss += changes[step];
    return loss;
  });
  const least = losses.reduce((lowest, each) => Math.min(lowest, each));
  const rounding = Math.max(losses[0], loss) * 1e-12;
  return candidates[losses.findLastIndex((each) => each <= least + rounding)];
}
