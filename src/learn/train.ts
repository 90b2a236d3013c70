import crc32 from 'crc-32';
import { TreefitError } from '../core/errors.js';
import { type FitOptions, impliedTask, resolveSettings } from '../core/options.js';
import type { Settings } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { TrainingData } from '../data/schema.js';
import { encodeTrainingData } from '../data/training-data.js';
import type { TrainingExports } from '../kernel/exports.js';
import { type Engine, type Work, withRegion } from '../kernel/work.js';
import { Model } from '../model/model.js';
import type { ModelState } from '../model/state.js';
import { execute } from '../parallel/execute.js';
import { growTrees } from './grow-trees.js';
import { scoreOutOfBag } from './out-of-bag.js';
import { makePlan } from './plan.js';
import { combineWeights } from './weights.js';

const NO_OUT_OF_BAG = 'There is no out-of-bag score: the earlier trees were drawn from other rows, or in another way.';

function readWarmStart({ warmStart }: FitOptions): ModelState | undefined {
  const state = warmStart && Model.stateOf(warmStart);
  if (warmStart && !state) throw new TreefitError('INVALID_OPTION', '`warmStart` must be a fitted or loaded model.');
  return state;
}

function checkPoissonTargets({ targets, inputRows }: TrainingData): void {
  const row = targets.findIndex((target) => target < 0);
  if (row < 0 && targets.some((target) => target > 0)) return;
  const found = row < 0 ? 'all are 0' : `row ${inputRows?.[row] ?? row} has ${targets[row]}`;
  throw new TreefitError(
    'INVALID_DATA',
    `\`criterion: 'poisson'\` needs targets of 0 or more, some above 0, but ${found}.`,
  );
}

/** Covers the rows and all that decides which of them a tree draws. */
function digestDraws(
  { targets }: TrainingData,
  weights: Float64Array | null,
  { seed, bootstrap, maxSamples }: Settings,
): number {
  let digest = crc32.str(JSON.stringify([seed, bootstrap, maxSamples]));
  for (const numbers of weights ? [targets, weights] : [targets]) {
    digest = crc32.buf(new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength), digest);
  }
  return digest >>> 0;
}

export function* train(engine: Engine<TrainingExports>, input: Data, options: FitOptions): Work<Model> {
  const earlier = readWarmStart(options);
  const data = yield* encodeTrainingData(input, { ...options, task: impliedTask(options) }, earlier?.schema);
  const settings = resolveSettings(options, data.schema.classes);
  if (settings.criterion === 'poisson') checkPoissonTargets(data);
  const weights = combineWeights(data, settings);
  const digest = digestDraws(data, weights, settings);
  const hasSameDraws = !earlier || earlier.trainingDigest === digest;
  const notes = [
    ...(earlier?.notes ?? []),
    ...data.notes,
    ...(settings.oobScore && !hasSameDraws ? [NO_OUT_OF_BAG] : []),
  ];

  return yield* withRegion(engine, function* (region) {
    const fitting = { engine, region, data, settings, weights, report: options.onProgress ?? (() => {}) };
    const plan = yield* makePlan(fitting);
    const earlierTrees = earlier?.trees ?? [];
    const trees = [...earlierTrees, ...(yield* growTrees(fitting, plan, earlierTrees.length))];
    const outOfBag = settings.oobScore && hasSameDraws ? yield* scoreOutOfBag(fitting, plan, trees) : undefined;
    const state = {
      schema: data.schema,
      settings,
      notes: [...new Set(notes)],
      oob: outOfBag?.summary ?? null,
      // A forest of mixed draws must match no later warm start either.
      trainingDigest: hasSameDraws ? digest : crc32.str(`${earlier.trainingDigest}`, digest) >>> 0,
      trees,
    };
    return new Model(state, execute, outOfBag?.predictions);
  });
}
