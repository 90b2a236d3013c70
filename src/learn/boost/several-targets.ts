// Boosts several targets. Each has trees of its own, which are those of a fit on it alone, so no target's scale matters to
// another. The model's rounds have a tree of each, in the order of `targets`.

import { sum } from 'd3-array';
import { truthOfTarget } from '../../data/truth.js';
import { runLanes, type Work, withRegion } from '../../kernel/work.js';
import { asRegression } from '../../model/several-targets.js';
import { buildTree, type Tree } from '../../model/tree/tree.js';
import type { Fitting } from '../plan.js';
import { binFeatures } from './bins.js';
import { checkTreeCount, type Rounds, runRounds } from './boost.js';
import type { RowSet } from './rows.js';
import { divideRows } from './validation.js';

const CELLS_PER_MILLISECOND = 500_000;
/** Targets that are boosted side by side each have a row-major copy of the bins. The copies hold at most about this many cells. */
const MOST_CELLS = 2 ** 28;

/** Stands for the rounds after a target has stopped early: one leaf, which adds nothing. */
function makeIdleTree(): Tree {
  const numbers: Partial<Record<keyof Tree, number>> = {
    childCounts: 0,
    samples: 1,
    weights: 1,
    values: 0,
    impurities: 0,
  };
  return buildTree((field) => (field in numbers ? Uint8Array.of(numbers[field] as number) : new Uint8Array()));
}

/** The fit of one target. It poses as a regression, so that every target holds out the same rows, and keeps its loss. */
function narrowFitting(fitting: Fitting, target: number): Fitting {
  const kind = asRegression(fitting.kind);
  return { ...fitting, data: { ...truthOfTarget(fitting.data, target), schema: kind.schema }, kind };
}

export function* runRoundsOfTargets(
  fitting: Fitting,
  earlier: readonly Tree[],
  validation?: RowSet,
): Work<Omit<Rounds, 'losses'>> {
  const { engine, data, kind, settings, report } = fitting;
  const { count } = kind.output;
  checkTreeCount(fitting);
  const sets = yield* divideRows(fitting, validation);
  const bins = { dataset: yield* binFeatures(fitting, sets), features: [...data.schema.features.keys()] };
  const total = settings.nEstimators - earlier.length / count;
  const grown = new Array<Tree[]>(count);
  const roundsDone = new Float64Array(count);
  let reported = -1;

  function noteRounds(target: number, rounds: number): void {
    roundsDone[target] = rounds;
    const done = Math.floor(sum(roundsDone) / count);
    if (done > reported) report({ phase: 'grow', done, total });
    reported = done;
  }

  const boostTarget = (target: number): Work<void> =>
    withRegion(engine, function* (region) {
      const own: Fitting = {
        ...narrowFitting(fitting, target),
        region,
        report: ({ done }) => noteRounds(target, done),
      };
      const truth = validation && truthOfTarget(validation.truth, target);
      const { trees, keptCount } = yield* runRounds(
        own,
        earlier.filter((_, place) => place % count === target),
        truth && { ...validation, targets: truth.targets, truth },
        bins,
      );
      grown[target] = trees.slice(0, keptCount);
    });

  const cells = data.rowCount * data.schema.features.length;
  yield* runLanes({
    count,
    milliseconds: (count * total * (cells + 20_000)) / CELLS_PER_MILLISECOND,
    lanes: (threads) => Math.max(1, Math.min(threads, Math.floor(MOST_CELLS / cells))),
    start: boostTarget,
  });
  const rounds = Math.max(...grown.map(({ length }) => length));
  const idle = makeIdleTree();
  const trees = Array.from(
    { length: rounds * count },
    (_, place) => grown[place % count][Math.floor(place / count)] ?? idle,
  );
  return { trees, keptCount: trees.length, heldOut: sets[1] };
}
