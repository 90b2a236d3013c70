// Scores candidates on folds. The data is ranked once, each fold is taken from those ranks once, and each family of
// candidates grows its trees once in each fold.

import { hasCapability } from '../core/algorithms.js';
import { TreefitError } from '../core/errors.js';
import type { Folds } from '../folds/folds.js';
import { runLanes, type Work, withRegion } from '../kernel/work.js';
import { stageFoldFor } from '../learn/derive/fold.js';
import type { TestRows } from '../learn/stage/fold.js';
import type { Source, Staged } from '../learn/stage/stage.js';
import type { Outcome } from '../metrics/outcome.js';
import type { Scorer } from '../metrics/scoring.js';
import type { Context } from '../parallel/context.js';
import { type Candidate, listFamilies, mostTreesOf } from './families.js';
import { scoreElsewhere } from './score-elsewhere.js';
import { groupByStaging, isBlend, type OnOutcome, predictByBlend, predictByFamily } from './score-family.js';

const CELLS_PER_MILLISECOND = 30_000;
/** Folds that go on side by side each hold a copy of the data, of about this many cells in all. */
const MOST_FOLD_CELLS = 2 ** 26;

/** With fewer whole fits than this for each worker, the last few would leave many idle. */
const FITS_PER_WORKER = 4;

export interface Judging {
  readonly scorer: Scorer;
  /** Is given each candidate's predictions on each fold, with the probabilities of any classes. */
  readonly keep?: (outcome: Outcome, rows: Uint32Array) => void;
}

/** A forest keeps the threads busy by itself. Side by side, the last few pieces would leave some idle. */
function countLanes(pieces: number, treesInPiece: number, threads: number): number {
  return pieces >= threads * 4 || treesInPiece < threads * 4 ? threads : 1;
}

/** Gives each candidate's score on each fold. */
export function* scoreFolds(
  { engine, report, remote }: Context,
  source: Source,
  folds: Folds,
  candidates: readonly Candidate[],
  judging: Judging,
): Work<number[][]> {
  const { scorer, keep } = judging;
  const scores = candidates.map(() => new Array<number>(folds.count));
  const all = listFamilies(candidates);
  const countTrees = (some: Candidate[][]): number => some.reduce((sum, family) => sum + mostTreesOf(family), 0);
  const total = countTrees(all) * folds.count;
  const wantsProbabilities = scorer.needsProbabilities || Boolean(keep);
  let done = 0;

  function advance(trees: number): void {
    done += trees;
    report({ phase: 'cross-validate', done, total });
  }

  function recordScore(fold: number, { index }: Candidate, score: number): void {
    if (Number.isNaN(score)) throw undefinedScoreError(scorer, fold, folds.at(fold).test.length);
    scores[index][fold] = score;
  }

  function recordFold(fold: number): OnOutcome {
    return (candidate, outcome) => {
      recordScore(fold, candidate, scorer.score(outcome));
      keep?.(outcome, folds.at(fold).test);
    };
  }

  function* fitFamily(staged: Staged, test: TestRows, family: Candidate[], fold: number): Work<void> {
    let counted = 0;
    const count: Context['report'] = (progress) => {
      if (progress.phase !== 'grow' || progress.done === counted) return;
      advance(progress.done - counted);
      counted = progress.done;
    };
    yield* withRegion(engine, (region) =>
      predictByFamily(
        { engine, region, report: count, remote },
        staged,
        test,
        family,
        wantsProbabilities,
        recordFold(fold),
      ),
    );
  }

  function* fitHere(families: Candidate[][]): Work<void> {
    const cells = source.data.rowCount * source.data.schema.features.length;
    const treesInFold = countTrees(families);
    const mostFolds = Math.max(1, Math.floor(MOST_FOLD_CELLS / cells));

    function* fitFold(fold: number): Work<void> {
      for (const family of families.filter(isBlend)) {
        yield* predictByBlend(engine, source, folds.at(fold), family, wantsProbabilities, recordFold(fold));
        advance(mostTreesOf(family));
      }
      for (const alike of groupByStaging(
        source,
        families.filter((family) => !isBlend(family)),
      )) {
        yield* withRegion(engine, function* (region) {
          const context = { engine, region, report };
          const { staged, test } = yield* stageFoldFor(context, source, folds.at(fold), alike[0][0].settings);
          yield* runLanes({
            count: alike.length,
            milliseconds: (cells * treesInFold) / CELLS_PER_MILLISECOND,
            lanes: (threads) => countLanes(alike.length, treesInFold / families.length, threads),
            waitingLanes: remote && (yield* remote.countLanes(treesInFold / families.length)),
            start: (index) => fitFamily(staged, test, alike[index], fold),
          });
        });
      }
    }

    yield* runLanes({
      count: folds.count,
      milliseconds: (cells * treesInFold * folds.count) / CELLS_PER_MILLISECOND,
      lanes: (threads) => Math.min(countLanes(folds.count, treesInFold, threads), mostFolds),
      waitingLanes: remote && Math.min(yield* remote.countLanes(treesInFold), mostFolds),
      start: fitFold,
    });
  }

  advance(0);
  let here = all;
  if (remote) {
    // Where whole fits are few, a forest is planned here and its trees are spread over the workers.
    const areFew = all.length * folds.count < (yield* remote.connect()).workers.length * FITS_PER_WORKER;
    const isSpread = ([{ settings }]: Candidate[]): boolean =>
      areFew && hasCapability(settings, 'ensemble') && hasCapability(settings, 'independentTrees');
    here = all.filter(isSpread);
    // A function cannot travel, so it is given the predictions here.
    const scoring = keep || scorer.name === 'custom' ? { wantsProbabilities } : { scorer };
    const whole = all.filter((family) => !isSpread(family));
    yield* scoreElsewhere({ engine, remote }, source, folds, whole, scoring, (fold, family, results) => {
      for (const [place, result] of results.entries()) {
        if (typeof result === 'number') recordScore(fold, family[place], result);
        else recordFold(fold)(family[place], result);
      }
      advance(mostTreesOf(family));
    });
  }
  if (here.length > 0) yield* fitHere(here);
  return scores;
}

function undefinedScoreError({ name }: Scorer, fold: number, rowCount: number): TreefitError {
  const problem = `The ${name} score is not defined on fold ${fold + 1}, whose ${rowCount} test rows are too few or too alike.`;
  return new TreefitError('INVALID_DATA', `${problem} Use fewer \`folds\`, or another \`scoring\`.`);
}
