// Runs the rounds of boosting, a few at a time so that progress is reported and other work gets its turn.

import { TreefitError } from '../../core/errors.js';
import { RECORD_BYTES } from '../../core/kernel-constants.generated.js';
import { LIMITS } from '../../core/limits.js';
import { boostJob } from '../../jobs/boost.js';
import { runBatch, type Work } from '../../kernel/work.js';
import { treesPerRound } from '../../model/kind.js';
import type { Tree } from '../../model/tree/tree.js';
import { readTree } from '../../model/tree/tree-memory.js';
import { copyingMilliseconds } from '../../parallel/copies.js';
import type { Fitting } from '../plan.js';
import { boostElsewhere } from '../remote/node-elsewhere.js';
import type { LentBins } from './bins.js';
import { boostingKernels } from './kernels.js';
import { planBoosting } from './plan.js';
import type { RowSet } from './rows.js';
import { divideRows } from './validation.js';

/** Only between batches can a fit take up the threads that another has left. */
const BATCH_MILLISECONDS = 50;
/** Where workers get a copy of the memory for each batch, a batch lasts this many times as long as the copying. */
const WORK_PER_COPY = 4;
const MOST_OUTPUT_BYTES = 2 ** 24;
/** Where an emitted tree's record starts, in bytes. */
const RECORD_AT = 64;
const RAN_LOCALLY = 'Boosting ran locally, not on the workers: each of its rounds needs the one before.';

export interface Rounds {
  /** All the new trees, those after the best round too. */
  readonly trees: Tree[];
  /** The validation loss after each new round. */
  readonly losses: number[];
  /** How many of the trees to keep. With early stopping, they end at the round of the least validation loss. */
  readonly keptCount: number;
  readonly heldOut: RowSet;
}

export function checkTreeCount({ kind, settings: { nEstimators } }: Fitting): void {
  const treeCount = nEstimators * treesPerRound(kind);
  if (treeCount <= LIMITS.trees) return;
  const each = kind.schema.targets ? 'target' : 'class';
  const problem = `${nEstimators} rounds of a tree for each ${each} are ${treeCount} trees, above the limit of ${LIMITS.trees}.`;
  throw new TreefitError('LIMIT_EXCEEDED', `${problem} Lower \`nEstimators\`, or use a forest.`);
}

/** A fit on a fold has no `earlier` trees, and its `validation`, if it has one, is the test rows of that fold. */
export function* runRounds(
  fitting: Fitting,
  earlier: readonly Tree[],
  validation?: RowSet,
  lent?: LentBins,
): Work<Rounds> {
  const { engine, region, settings, report } = fitting;
  const exports = boostingKernels();
  const { nEstimators, earlyStopping } = settings;
  checkTreeCount(fitting);
  const sets = yield* divideRows(fitting, validation);
  // Only a fit on a fold goes to the queue's workers, which have its data and run it beside others. A lone fit would gain nothing.
  if (fitting.remote && fitting.origin?.source) {
    return { ...(yield* boostElsewhere(fitting, fitting.remote, validation !== undefined)), heldOut: sets[1] };
  }
  fitting.remote?.notes.add(RAN_LOCALLY);
  const { booster, outputs, millisecondsPerRound, startingLoss } = yield* planBoosting(fitting, sets, earlier, lent);
  const workspaceBytes = exports.layOutThread(booster, region.allocate(RECORD_BYTES));
  const treeBytes = exports.planTreeBytes(booster) >>> 0;
  const batchMilliseconds = Math.max(BATCH_MILLISECONDS, copyingMilliseconds(engine.arena) * WORK_PER_COPY);
  const longest = Math.ceil(
    Math.min(batchMilliseconds / millisecondsPerRound, MOST_OUTPUT_BYTES / treeBytes / outputs, nEstimators),
  );
  const output = region.allocate(longest * outputs * treeBytes);
  const losses = region.allocate(longest * 8);

  const first = earlier.length / outputs;
  const trees: Tree[] = [];
  const history: number[] = [];
  // A warm start may be at its best already, but a new model needs a round.
  const best = first > 0 ? { end: first, loss: startingLoss } : { end: 1, loss: Infinity };
  const lastRound = (): number => Math.min(nEstimators, earlyStopping ? best.end + earlyStopping : Infinity);
  report({ phase: 'grow', done: 0, total: nEstimators - first });
  for (let round = first; round < lastRound(); ) {
    const rounds = { start: round, end: Math.min(lastRound(), round + longest) };
    let joined = 0;
    exports.assembleThreads(booster);
    yield* runBatch({
      job: boostJob,
      milliseconds: millisecondsPerRound * nEstimators,
      workspaceBytes,
      next: (teamSize) => (joined++ < teamSize ? { booster, rounds, teamSize, output, losses } : undefined),
    });
    for (let index = 0; round < rounds.end; index++, round++) {
      for (let tree = index * outputs; tree < (index + 1) * outputs; tree++) {
        trees.push(readTree(engine.memory, output + tree * treeBytes + RECORD_AT).tree);
      }
      const [loss] = new Float64Array(engine.memory.buffer, losses + index * 8, 1);
      history.push(loss);
      if (loss < best.loss) Object.assign(best, { end: round + 1, loss });
      yield;
    }
    report({ phase: 'grow', done: (round < lastRound() ? round : nEstimators) - first, total: nEstimators - first });
  }
  const keptCount = earlyStopping ? (best.end - first) * outputs : trees.length;
  return { trees, losses: history, keptCount, heldOut: sets[1] };
}
