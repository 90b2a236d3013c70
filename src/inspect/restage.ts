// A model holds no rows. What needs its out-of-bag rows is given the training data again, and repeats the draws.

import { TreefitError } from '../core/errors.js';
import { COLUMN } from '../core/options/rules.js';
import type { OptionTable } from '../core/options/table.js';
import { type FitOptions, refuseOption } from '../core/options.js';
import type { Data } from '../data/input.js';
import { toRates } from '../data/truth.js';
import { sourceSchema } from '../features/columns.js';
import type { Work } from '../kernel/work.js';
import { deriveAgain } from '../learn/derive/again.js';
import { digestDraws, digestRows, markTimeOrdered } from '../learn/digest.js';
import { findSettings } from '../learn/origin.js';
import { type Fitting, makePlan } from '../learn/plan.js';
import {
  encodeLabelledRows,
  LABEL_OPTIONS,
  type LabelledRows,
  type LabelOptions,
} from '../learn/rows/labelled-rows.js';
import { stageSparseColumns } from '../learn/stage/sparse-columns.js';
import { layoutOf, stageData } from '../learn/stage/stage.js';
import type { ModelState } from '../model/state.js';
import type { Context } from '../parallel/context.js';

/** What out-of-bag figures must be told again of the training data. */
export interface BagOptions extends LabelOptions {
  /** The `groups` of the fit. Default: the column that the fit was given. */
  readonly groups?: FitOptions['groups'];
}

export const BAG_OPTIONS: OptionTable = {
  ...LABEL_OPTIONS,
  groups: {
    rule: COLUMN,
    argument: 'column',
    help: 'The groups that the forest drew, or the queries of a ranking. Default: the column of its fit.',
  },
};

function refuseData(): never {
  const problem = 'Out-of-bag figures need the data that the model was trained on, and this data differs from it.';
  const advice = 'Give the same rows in the same order, with the same `sampleWeight` and `groups` if there were any.';
  throw new TreefitError('INVALID_DATA', `${problem} ${advice}`);
}

function* planAgain(context: Context, state: ModelState, rows: LabelledRows): Work<Fitting | null> {
  const { schema } = state;
  const settings = findSettings(state);
  if (!settings?.bootstrap || rows.classes?.length !== schema.classes?.length) return null;
  const source = {
    ...rows,
    ...toRates(rows),
    schema: sourceSchema(schema),
    inputRowCount: rows.rowCount,
    inputRows: null,
    notes: [],
  };
  const { columns, texts } = rows.source ?? rows;
  const data = yield* deriveAgain({ ...source, columns, texts }, schema, settings);
  // Nothing is grown, so nothing needs ranks.
  const staged = yield* stageData(
    context,
    data,
    { ...layoutOf(settings), needsValues: true },
    true,
    stageSparseColumns,
  );
  return yield* makePlan(context, staged, settings);
}

/** Null unless the rows are those that a forest with a bootstrap was trained on, and its draws can be repeated. */
export function* recogniseRows(context: Context, state: ModelState, rows: LabelledRows): Work<Fitting | null> {
  const fitting = yield* planAgain(context, state, rows);
  return fitting && (yield* digestDraws(fitting)) === state.origin?.trainingDigest ? fitting : null;
}

export function* restage(context: Context, state: ModelState, input: Data, options: BagOptions): Work<Fitting> {
  if (!state.origin) refuseOption('Out-of-bag figures need the record of a fit, and this model has none.');
  if (!findSettings(state)?.bootstrap)
    refuseOption('Out-of-bag figures need a forest that was trained with `bootstrap: true`.');
  const { trainingDigest, groupColumn } = state.origin;
  const rows = yield* encodeLabelledRows(state, input, { ...options, dropMissingTarget: true }, groupColumn);
  const fitting = (yield* planAgain(context, state, rows)) ?? refuseData();
  const digest = yield* digestDraws(fitting);
  if (digest === trainingDigest) return fitting;
  if (markTimeOrdered(digest) === trainingDigest) {
    const problem = 'This is the training data, and under `timeOrdered` none of its rows is out of bag.';
    refuseOption(`${problem} Judge the model on later rows.`);
  }
  if (fitting.weights && (yield* digestRows(fitting)) === trainingDigest) {
    const problem = 'This forest was trained by treefit 0.2.0 or earlier, which drew rows by their weights.';
    throw new TreefitError(
      'INVALID_MODEL',
      `${problem} Its out-of-bag rows would flatter it: train it again, or judge it on held-out rows.`,
    );
  }
  return refuseData();
}
