// The rows by which boosting stops early: a share of the training data, or data of their own.

import { listIndexes } from '../../core/arrays.js';
import { TreefitError } from '../../core/errors.js';
import { type CheckedOptions, refuseOption } from '../../core/options.js';
import { showValue } from '../../core/show-value.js';
import { takeValues } from '../../data/column.js';
import type { Data } from '../../data/input.js';
import { ROLES } from '../../data/schema.js';
import { sparseOf } from '../../data/sparse-cells.js';
import { takeTruth, toRates, truthOf } from '../../data/truth.js';
import { holdOut } from '../../folds/hold-out.js';
import { stageColumns } from '../../kernel/columns.js';
import type { Work } from '../../kernel/work.js';
import { openOutcome, readRow } from '../../metrics/from-totals.js';
import { describeOrder } from '../../metrics/orders.js';
import { describeQuantile } from '../../metrics/quantile-baseline.js';
import { describeValidation } from '../../metrics/validation.js';
import type { ModelKind } from '../../model/kind.js';
import type { Validation } from '../../model/state.js';
import type { Tree } from '../../model/tree/tree.js';
import type { Context } from '../../parallel/context.js';
import type { Fitting } from '../plan.js';
import { encodeLabelledRows } from '../rows/labelled-rows.js';
import { combineWeights } from '../rows/weights.js';
import type { TrainingRows } from '../stage/stage.js';
import { type RowSet, voteOnRows } from './rows.js';

export function* stageValidation(
  { engine, region }: Context,
  kind: ModelKind,
  options: CheckedOptions,
  isSparse: boolean,
): Work<RowSet> {
  const { target, targets, sampleWeight, dropMissingTarget, exposure, event } = options;
  const roles = { exposure, event, groups: kind.output.task === 'ranking' ? options.groups : undefined };
  const array = ROLES.find((role) => typeof roles[role] === 'object');
  if (array) refuseOption(`With data as \`validation\`, \`${array}\` must name a column of both. Or give a share.`);
  if (typeof target === 'object' || typeof sampleWeight === 'object') {
    refuseOption('With data as `validation`, `target` and `sampleWeight` must name columns of both. Or give a share.');
  }
  const labels = { target, targets, sampleWeight, dropMissingTarget, ...roles };
  const { rowCount, columns, classes, ...truth } = yield* encodeLabelledRows(kind, options.validation as Data, labels);
  const stranger = classes?.[kind.schema.classes?.length ?? 0];
  if (stranger !== undefined) {
    throw new TreefitError(
      'INVALID_DATA',
      `\`validation\` has the class ${showValue(stranger)}, which no training row has.`,
    );
  }
  const set = { rows: listIndexes(rowCount), ...toRates(truth), truth };
  if (isSparse) return { ...set, columns: 0, sparse: columns.map(sparseOf) };
  return {
    ...set,
    columns: yield* stageColumns(engine, region, kind.schema.features, columns, { start: 0, end: rowCount }),
  };
}

function refuseHoldOut({ groups, times }: TrainingRows): never {
  const units = (groups && 'no whole group of `groups`') ?? (times && 'no latest time of `timeOrdered`') ?? 'none';
  return refuseOption(`\`earlyStopping\` needs rows to validate on, and the data has ${units} to spare.`);
}

/** The rows to train on and those to validate on, weighed by class too. */
export function* divideRows(fitting: Fitting, given: RowSet | undefined): Work<[RowSet, RowSet]> {
  const { columns, data, settings, weights } = fitting;
  function* take(rows: Uint32Array): Work<RowSet> {
    const truth = yield* takeTruth(truthOf(data), rows);
    return {
      columns,
      rows,
      targets: toRates(truth).targets,
      weights: weights && (yield* takeValues(weights, rows)),
      truth,
    };
  }
  if (settings.validation === null) {
    const all = { columns, rows: listIndexes(data.rowCount), targets: data.targets, weights, truth: truthOf(data) };
    return [
      all,
      given
        ? { ...given, weights: yield* combineWeights({ ...given, schema: data.schema }, settings, data) }
        : yield* take(new Uint32Array()),
    ];
  }
  const { train, test } = yield* holdOut(data, settings.validation, settings.seed);
  if (test.length === 0) refuseHoldOut(data);
  const sets: [RowSet, RowSet] = [yield* take(train), yield* take(test)];
  if (sets.some(({ truth }) => truth.events?.includes(1) === false)) {
    refuseOption('`earlyStopping` needs events both to train and to validate on, and the data has too few.');
  }
  return sets;
}

/** How the trees score on the rows that they stopped by. Class weights say what an error costs, and not how often it comes. */
export function* judgeHeldOut(fitting: Fitting, heldOut: RowSet, trees: readonly Tree[]): Work<Validation | null> {
  const { data, kind, settings } = fitting;
  const outcome = openOutcome(data.schema.classes, heldOut.truth, false);
  yield* voteOnRows(fitting, heldOut, trees, (place, totals, row) => readRow(outcome, kind, totals, row, place));
  if (settings.loss === 'quantile') return yield* describeQuantile(outcome, settings.quantile as number);
  return kind.output.task === 'ranking' || kind.output.task === 'survival'
    ? yield* describeOrder(outcome, 'held-out')
    : yield* describeValidation(outcome, 'held-out');
}
