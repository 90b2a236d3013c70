// Leaves that were grown to fit the targets understate their spread, and a blend of many trees can overstate it. So a
// fit under `keepTargets` grows its trees again without some rows, and learns from those how to read its quantiles.

import { listIndexes } from '../../core/arrays.js';
import { countPossibleFolds, type Fold, makeFolds } from '../../folds/folds.js';
import { cutTrees } from '../../jobs/cut.js';
import { type Work, withRegion } from '../../kernel/work.js';
import { numberLeaves } from '../../model/kept-targets.js';
import { withTrees } from '../../model/kind.js';
import { packForest } from '../../model/predict/packed-forest.js';
import { type QuantileCalibration, UNCALIBRATED } from '../../model/quantile-calibration.js';
import { keepTargets } from '../keep-targets.js';
import { type Fitting, type Grow, makePlan } from '../plan.js';
import { stageFold } from '../stage/fold.js';
import { layoutOf } from '../stage/stage.js';
import { findLevels, type Place } from './levels.js';
import { listPoolMembers, searchQuantiles } from './search.js';

const FOLDS = 5;
/** So many held-out rows fix the coverage of a 90% interval to about 0.6 points. No fold gives more than twice that. */
const ENOUGH_ROWS = 2500;
const FEWEST_ROWS = 20;
const MOST_TREES = 100;
const POOL_SIZES = [1, 3, 8, 20, 50, 125, 300, 750];
/** For data that has no rows to hold out. */
const UNTESTED_POOL_SIZE = 10;
/** No level can cover a target beyond all that its pools hold, so a pool size must leave few such rows. */
const MOST_BEYOND = 0.025;
/** The quantiles by whose pinball loss a pool size is judged. */
const JUDGED_LEVELS = [0.05, 0.5, 0.95];
const JUDGED_WEIGHTS = [1, 0.25, 1];

/** What the held-out rows have shown of one pool size. The sums are weighted. */
interface Trial {
  readonly poolSize: number;
  readonly places: Place[];
  weight: number;
  beyond: number;
  loss: number;
}

function addAnswers(trial: Trial, answers: Float64Array, targets: Float64Array, weights: Float64Array | null): void {
  for (const [row, target] of targets.entries()) {
    const weight = weights ? weights[row] : 1;
    const first = row * (JUDGED_LEVELS.length + 2);
    for (const [index, level] of JUDGED_LEVELS.entries()) {
      const error = target - answers[first + index];
      trial.loss += weight * JUDGED_WEIGHTS[index] * error * (error > 0 ? level : level - 1);
    }
    const [below, upTo] = answers.subarray(first + JUDGED_LEVELS.length);
    trial.places.push({ below, upTo, weight });
    trial.weight += weight;
    if (upTo === 0 || below === 1) trial.beyond += weight;
  }
}

/** The least loss among the sizes that leave few rows beyond their reach, or not many more than the best does. */
function chooseTrial(trials: readonly Trial[]): Trial {
  const fewest = Math.min(...trials.map(({ beyond }) => beyond));
  return trials
    .filter(({ beyond, weight }) => beyond <= Math.max(MOST_BEYOND * weight, fewest + (MOST_BEYOND * weight) / 2))
    .reduce((best, trial) => (trial.loss < best.loss ? trial : best));
}

/** The first fold adds pool sizes to `trials` until they get clearly worse. Later folds try the best and its neighbours. */
function tryFold(grow: Grow, whole: Fitting, { train, test }: Fold, ccpAlpha: number, trials: Trial[]): Work<void> {
  const { engine, remote } = whole;
  const settings = {
    ...whole.settings,
    nEstimators: Math.min(whole.settings.nEstimators, MOST_TREES),
    oobScore: false,
  };
  const count = Math.min(test.length, 2 * ENOUGH_ROWS);
  const fold = { train, test: listIndexes(count).map((index) => test[Math.floor((index * test.length) / count)]) };
  return withRegion(engine, function* (region) {
    const context = { engine, region, report: () => {}, remote };
    const { staged, test: held } = yield* stageFold(context, whole, fold, layoutOf(settings));
    const fitting = yield* makePlan(context, staged, settings);
    const trees = yield* cutTrees(withTrees(fitting.kind, yield* grow(fitting, 0)), { ccpAlpha });
    const kept = yield* keepTargets(fitting, trees);
    const numbered = numberLeaves(withTrees(fitting.kind, trees));
    const forest = yield* packForest(engine, region, numbered);
    const isFirst = trials.length === 0;
    for (const [index, poolSize] of (isFirst ? POOL_SIZES : trials.map((each) => each.poolSize)).entries()) {
      if (isFirst) trials.push({ poolSize, places: [], weight: 0, beyond: 0, loss: 0 });
      const trial = trials[index];
      yield* withRegion(engine, function* (scratch) {
        const source = yield* listPoolMembers(scratch, numbered, forest, kept, poolSize);
        const search = { source, columns: held.columns, rowCount: count, levels: JUDGED_LEVELS, actuals: held.targets };
        addAnswers(trial, yield* searchQuantiles(engine, scratch, numbered, search), held.targets, held.weights);
      });
      const best = chooseTrial(trials);
      const isWorse = best.beyond <= MOST_BEYOND * best.weight && trial.loss > best.loss * (1 + 2 / Math.sqrt(count));
      if (isFirst && (isWorse || poolSize * 2 > train.length)) break;
    }
    if (!isFirst) return;
    const best = trials.indexOf(chooseTrial(trials));
    trials.splice(best + 2);
    trials.splice(0, best - 1);
  });
}

export function* calibrateQuantiles(grow: Grow, fitting: Fitting, ccpAlpha: number): Work<QuantileCalibration> {
  const { data, settings } = fitting;
  const foldCount = countPossibleFolds(data, FOLDS);
  if (data.rowCount < FEWEST_ROWS || foldCount === 0) return { ...UNCALIBRATED, poolSize: UNTESTED_POOL_SIZE };
  const folds = yield* makeFolds(data, { folds: foldCount, seed: settings.seed });
  const trials: Trial[] = [];
  // In time order, the last folds are the most like the model. Rows of one group tell less than as many others.
  const enough = data.groups
    ? Math.min(ENOUGH_ROWS * (data.rowCount / data.groups.count), 10 * ENOUGH_ROWS)
    : ENOUGH_ROWS;
  for (let index = folds.count - 1; index >= 0 && (trials[0]?.places.length ?? 0) < enough; index--) {
    yield* tryFold(grow, fitting, folds.at(index), ccpAlpha, trials);
  }
  const { poolSize, places } = chooseTrial(trials);
  return { poolSize, levels: yield* findLevels(places) };
}
