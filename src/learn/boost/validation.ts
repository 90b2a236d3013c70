// The rows by which boosting stops early: a share of the training data, or data of their own.

import { listIndexes } from '../../core/arrays.js';
import { TreefitError } from '../../core/errors.js';
import { type CheckedOptions, refuseOption } from '../../core/options.js';
import { showValue } from '../../core/show-value.js';
import { takeValues } from '../../data/column.js';
import type { Data } from '../../data/input.js';
import { stageColumns } from '../../kernel/columns.js';
import type { Pointer } from '../../kernel/exports.js';
import type { Work } from '../../kernel/work.js';
import type { ModelKind } from '../../model/state.js';
import type { Context } from '../../parallel/context.js';
import type { Fitting } from '../plan.js';
import { createShuffle, listMembers, oneSet, selectParts } from '../rows/deal-rows.js';
import { encodeLabelledRows } from '../rows/labelled-rows.js';
import { combineWeights } from '../rows/weights.js';

/** Some rows of a table of columns, with their targets and weights. */
export interface RowSet {
  readonly columns: Pointer;
  readonly rows: Uint32Array;
  readonly targets: Float64Array;
  readonly weights: Float64Array | null;
}

export function* stageValidation({ engine, region }: Context, kind: ModelKind, options: CheckedOptions): Work<RowSet> {
  const { target, sampleWeight, dropMissingTarget } = options;
  if (typeof target !== 'string' || typeof sampleWeight === 'object') {
    refuseOption('With data as `validation`, `target` and `sampleWeight` must name columns of both. Or give a share.');
  }
  const labels = { target, sampleWeight, dropMissingTarget };
  const { rowCount, columns, classes, targets, weights } = yield* encodeLabelledRows(
    kind,
    options.validation as Data,
    labels,
  );
  const stranger = classes?.[kind.schema.classes?.length ?? 0];
  if (stranger !== undefined) {
    throw new TreefitError(
      'INVALID_DATA',
      `\`validation\` has the class ${showValue(stranger)}, which no training row has.`,
    );
  }
  const staged = yield* stageColumns(engine, region, kind.schema.features, columns, { start: 0, end: rowCount });
  return { columns: staged, rows: listIndexes(rowCount), targets, weights };
}

/** Each class gives its share, and keeps at least one row to train on. */
function* markValidationRows({ data, settings }: Fitting, share: number): Work<Uint32Array> {
  const { classes } = data.schema;
  const sets = classes ? { ofRow: data.targets, count: classes.length } : oneSet(data.rowCount);
  const rowsOf = yield* listMembers(sets);
  const shuffle = createShuffle(settings);
  const marks = new Uint32Array(data.rowCount);
  for (let set = 0, owed = 0; set < sets.count; set++) {
    const rows = rowsOf(set);
    const count = Math.max(0, Math.min(rows.length - 1, Math.ceil(owed + rows.length * share - 1e-6)));
    owed += rows.length * share - count;
    shuffle(rows);
    yield;
    for (const row of rows.subarray(0, count)) marks[row] = 1;
    yield;
  }
  return marks;
}

/** The rows to train on and those to validate on, weighed by class too. */
export function* divideRows(fitting: Fitting, given: RowSet | undefined): Work<[RowSet, RowSet]> {
  const { columns, data, settings, weights } = fitting;
  function* take(rows: Uint32Array): Work<RowSet> {
    const targets = yield* takeValues(data.targets, rows);
    return { columns, rows, targets, weights: weights && (yield* takeValues(weights, rows)) };
  }
  if (settings.validation === null) {
    const all = { columns, rows: listIndexes(data.rowCount), targets: data.targets, weights };
    return [
      all,
      given
        ? { ...given, weights: yield* combineWeights({ ...given, schema: data.schema }, settings, data) }
        : yield* take(new Uint32Array()),
    ];
  }
  const marks = yield* markValidationRows(fitting, settings.validation);
  const held = selectParts(marks, 1, 1);
  yield;
  if (held.length === 0) refuseOption('`earlyStopping` needs rows to validate on, and the data has none to spare.');
  return [yield* take(selectParts(marks, 0, 0)), yield* take(held)];
}
