// What `importance` and `chart importance` share.
import type { Command } from 'commander';
import { TreefitError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import { nameLoss } from '../export/outputs.js';
import {
  PERMUTATION_OPTIONS,
  type PermutationOptions,
  permutationImportance,
} from '../inspect/permutation-importance.js';
import { permuteByProperScore, permuteOwnRows, RANKING_HELP } from '../inspect/rank-features.js';
import { restage } from '../inspect/restage.js';
import type { Work } from '../kernel/work.js';
import { encodeLabelledRows } from '../learn/rows/labelled-rows.js';
import { resolveScorer } from '../metrics/scoring.js';
import type { Importance } from '../model/importances.js';
import { type Model, requireState, requireSupervised } from '../model/model.js';
import { executeInContext } from '../parallel/context.js';
import { blocking } from './exit.js';
import { addFlags, type Flags, readFlags, refuseFlags } from './flags.js';
import { warnOfOverlap } from './held-out.js';
import { addDataArgument, READ_NAMES, withData } from './input.js';
import { onProgress } from './progress.js';

export interface Ranking {
  readonly method: 'impurity' | 'out-of-bag' | 'held-out';
  /** What an importance is, in words. */
  readonly measure: string;
  readonly importances: readonly Importance[];
}

const OOB_HELP = "Score each tree on the training rows that it left out. Default: on if the data is a forest's own.";

export function addImportanceFlags(command: Command): void {
  addFlags(command, {
    ...PERMUTATION_OPTIONS,
    oob: { ...PERMUTATION_OPTIONS.oob, help: OOB_HELP },
    scoring: { ...PERMUTATION_OPTIONS.scoring, help: RANKING_HELP },
  });
  addDataArgument(command, '[data]');
}

export async function measureImportances(model: Model, dataPath: string | undefined, flags: Flags): Promise<Ranking> {
  if (dataPath === undefined) {
    refuseFlags(flags, [...Object.keys(PERMUTATION_OPTIONS), ...READ_NAMES], 'needs data after the model');
    return { method: 'impurity', measure: 'Impurity decrease', importances: blocking(() => model.importances) };
  }
  const options = readFlags<PermutationOptions>({ ...flags, onProgress }, PERMUTATION_OPTIONS);
  const { oob, scoring, positive, repeats } = options;
  const isPlain = (scoring ?? positive ?? repeats) === undefined;
  return withData(dataPath, flags, async (table) => {
    if (oob && isPlain) return permuteOwn(model, table, options);
    // On its own rows a forest relies on noise too, so they must not pass for held-out ones. Other rows are refused.
    const isOpen = model.options.bootstrap && oob === undefined && isPlain;
    const own = isOpen && (await permuteOwn(model, table, options).catch(unlessRefused));
    if (own) return own;
    const isDefault = model.classes.length > 0 && !oob && (scoring ?? positive) === undefined;
    const ranking = await (isDefault ? permuteByDefault : permute)(model, table, options);
    warnOfOverlap(model, table, flags);
    return ranking;
  });
}

function permuteOwn(model: Model, table: Table, options: PermutationOptions): Promise<Ranking> {
  const state = requireSupervised(model, 'importance');
  return executeInContext(options, function* (context): Work<Ranking> {
    const fitting = yield* restage(context, state, table, options);
    return { method: 'out-of-bag', ...(yield* permuteOwnRows(fitting, state.trees, options.seed ?? 0)) };
  });
}

function unlessRefused(error: unknown): void {
  if (!(error instanceof TreefitError && error.code === 'INVALID_DATA')) throw error;
}

function permuteByDefault(model: Model, table: Table, options: PermutationOptions): Promise<Ranking> {
  const state = requireSupervised(model, 'importance');
  const { repeats = 5, seed = 0 } = options;
  return executeInContext(options, function* (context): Work<Ranking> {
    const rows = yield* encodeLabelledRows(state, table, options);
    return { method: 'held-out', ...(yield* permuteByProperScore(context, state, rows, { repeats, seed })) };
  });
}

async function permute(model: Model, table: Table, options: PermutationOptions): Promise<Ranking> {
  const importances = await permutationImportance(model, table, options);
  const { schema } = requireState(model, 'importance');
  const measure = nameLoss(resolveScorer(options.scoring, schema, options.positive, [model.options]));
  return { method: 'held-out', measure, importances };
}
