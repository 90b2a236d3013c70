// Stages the parcels of pack-staged.ts. Kernels read with no bounds checks, so all that they rely on is checked first.

import { bytesOf } from '../../core/arrays.js';
import type { Parcel } from '../../core/executor.js';
import { LIMITS } from '../../core/limits.js';
import { isBetween, isListOf, isObject, isText } from '../../core/options/rules.js';
import { showValue } from '../../core/show-value.js';
import type { CodedText, Codes } from '../../data/column.js';
import type { Feature, Groups, NumberArray, TrainingData, TrainingRows } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { toRates } from '../../data/truth.js';
import { selectParts } from '../../folds/deal-rows.js';
import type { Fold } from '../../folds/folds.js';
import { pickColumns } from '../../kernel/columns.js';
import type { Work } from '../../kernel/work.js';
import { readSchema } from '../../model/format/validate-schema.js';
import type { CompactArray } from '../../model/tree/tree.js';
import type { Context } from '../../parallel/context.js';
import { stageDerivedFold } from '../derive/fold.js';
import type { DerivationPlan, DerivationRules } from '../derive/plan.js';
import { stageFold, type TestRows } from '../stage/fold.js';
import { keepFeatures, type Layout, type Source, type Staged, stageData } from '../stage/stage.js';
import { COLUMN_TYPES, SIDES } from './pack-staged.js';

/** The targets, weights, groups, times, exposures and events come before the columns. */
const ROW_ARRAYS = 6;

/** What a run of parcels gives. */
export interface Unpacked {
  readonly staged: Staged;
  /** The test rows of the fold that `staged` is the training rows of. */
  readonly test?: TestRows;
  /** A fold of `staged` that has not been staged itself. */
  readonly fold?: Fold;
}

export function refuseJob(cause: string): never {
  throw new Error(`The job is not valid: ${cause}.`);
}

const isCodes = (array: unknown): array is Codes =>
  array instanceof Uint8Array || array instanceof Uint16Array || array instanceof Uint32Array;

function checkAll(numbers: NumberArray, what: string, holds: (value: number) => boolean): Work<void> {
  return inSlices(numbers.length, (start, end) => {
    for (let index = start; index < end; index++) {
      if (!holds(numbers[index])) refuseJob(`its ${what} hold ${numbers[index]} at ${index}`);
    }
  });
}

function* checkCodes(codes: unknown, what: string, rowCount: number, lastCode: number): Work<Codes> {
  if (!isCodes(codes) || codes.length !== rowCount) refuseJob(`its ${what} are not a code for each row`);
  yield* checkAll(codes, what, (code) => code <= lastCode);
  return codes;
}

function readLayout(layout: unknown): Layout {
  if (!isObject(layout)) refuseJob('it does not say how its rows are laid out');
  const [needsValues, isOrdered, growsOnCodes, isBinned] = ['needsValues', 'isOrdered', 'growsOnCodes', 'isBinned'].map(
    (name) => layout[name] === true,
  );
  return { needsValues, isOrdered, growsOnCodes, isBinned };
}

function* readGroups(codes: CompactArray, rowCount: number): Work<Groups> {
  const ofRow = new Uint32Array(yield* checkCodes(codes, 'groups', rowCount, rowCount));
  let count = 0;
  yield* checkAll(ofRow, 'groups', (group) => {
    if (group === count) count++;
    return group < count;
  });
  return { ofRow, count };
}

function* readRows(savedSchema: unknown, arrays: Parcel['arrays']): Work<TrainingRows> {
  const schema = readSchema(savedSchema);
  const [targets, weights, groups, times, exposures, events] = arrays;
  if (!events || !isBetween(targets.length, 1, LIMITS.rows)) refuseJob('it has no targets');
  const rowCount = targets.length;
  for (const [what, { length }] of Object.entries({
    'a weight': weights,
    'a time': times,
    'an exposure': exposures,
    'an event': events,
  })) {
    if (length > 0 && length !== rowCount) refuseJob(`it does not have ${what} for each row`);
  }
  const { classes } = schema;
  yield* checkAll(targets, 'targets', (target) =>
    classes ? target >>> 0 === target && target < classes.length : Math.abs(target) <= LIMITS.magnitude,
  );
  for (const [what, numbers] of Object.entries({ weights, exposures })) {
    yield* checkAll(numbers, what, (number) => number > 0 && number <= LIMITS.magnitude);
  }
  yield* checkAll(events, 'events', (event) => event === 0 || event === 1);
  const widen = (numbers: CompactArray) => (numbers.length > 0 ? new Float64Array(numbers) : undefined);
  yield* checkAll(times, 'times', Number.isFinite);
  return {
    schema,
    rowCount,
    ...toRates({ targets: new Float64Array(targets), weights: widen(weights) ?? null, exposures: widen(exposures) }),
    events: widen(events),
    groups: groups.length > 0 ? yield* readGroups(groups, rowCount) : undefined,
    times: times.length > 0 ? times : undefined,
    inputRowCount: rowCount,
    inputRows: null,
    notes: [],
  };
}

function* readColumn(
  feature: Feature,
  type: unknown,
  [sent, table]: Parcel['arrays'],
  rowCount: number,
): Work<NumberArray> {
  const what = `cells of ${showValue(feature.name)}`;
  const Type = COLUMN_TYPES[type as number];
  if (!Number.isInteger(type) || !Type || !table) refuseJob(`its ${what} are not whole`);
  const cells = new Type(rowCount);
  if (table.length > 0) {
    const codes = yield* checkCodes(sent, what, rowCount, table.length - 1);
    yield* inSlices(rowCount, (start, end) => {
      for (let row = start; row < end; row++) cells[row] = table[codes[row]];
    });
  } else if (sent.byteLength === cells.byteLength) bytesOf(cells).set(bytesOf(sent));
  else refuseJob(`its ${what} are not whole`);
  if (feature.categories) return yield* checkCodes(cells, what, rowCount, feature.categories.length);
  if (cells.includes(Infinity) || cells.includes(-Infinity)) refuseJob(`its ${what} are not finite`);
  return cells;
}

function* readColumns(header: Record<string, unknown>, arrays: Parcel['arrays']): Work<TrainingData> {
  const rows = yield* readRows(header.schema, arrays);
  const { rowCount, schema } = rows;
  const { types, texts: lists } = header;
  if (!Array.isArray(types) || !Array.isArray(lists)) refuseJob('it does not say what its columns hold');
  const columns: NumberArray[] = [];
  const texts: CodedText[] = [];
  let nextText = ROW_ARRAYS + schema.features.length * 2;
  for (const [index, feature] of schema.features.entries()) {
    const first = ROW_ARRAYS + index * 2;
    columns.push(yield* readColumn(feature, types[index], arrays.slice(first, first + 2), rowCount));
    const list: unknown = lists[index];
    if (list === null) continue;
    if (!isListOf(list, isText)) refuseJob(`its texts of ${showValue(feature.name)} are not text`);
    texts[index] = { codes: yield* checkCodes(arrays[nextText++], 'texts', rowCount, list.length), texts: list };
  }
  return { ...rows, columns, texts };
}

function* readFold([sent]: Parcel['arrays'], rowCount: number): Work<Fold> {
  const sides = new Uint32Array(yield* checkCodes(sent, 'sides', rowCount, SIDES.test));
  const [train, test] = [SIDES.train, SIDES.test].map((side) => selectParts(sides, side, side));
  return train.length > 0 ? { train, test } : refuseJob('it has no training rows');
}

/** No kernel reads these. JSON has written each limit of Infinity as null. */
function readDerivation(value: unknown): [DerivationPlan, DerivationRules] {
  if (!isObject(value) || !isObject(value.plan) || !isObject(value.rules)) refuseJob('it has no plan for its features');
  const plan = Object.fromEntries(Object.entries(value.plan).map(([name, limit]) => [name, limit ?? Infinity]));
  if (!Object.values(plan).every((limit) => typeof limit !== 'object')) refuseJob('it has no plan for its features');
  return [plan as unknown as DerivationPlan, value.rules as DerivationRules];
}

function* unpackFold(context: Context, header: Record<string, unknown>, fold: Fold, source: Staged): Work<Unpacked> {
  const { rowCount, schema } = source.data;
  // Taking a fold needs two words of scratch for each category, beside one for each row.
  const mostCategories = (context.engine.exports.rankScratchBytes(rowCount) - rowCount * 4) / 8 - 16;
  if (schema.features.some(({ categories }) => categories && categories.length > mostCategories)) {
    refuseJob('it has more categories than rows');
  }
  const layout = header.layout === undefined ? undefined : readLayout(header.layout);
  if (source.origin?.layout.needsValues && !layout?.needsValues) refuseJob('its columns are not ranked');
  if (layout && !header.derivation) return yield* stageFold(context, source, fold, layout);
  if (source.origin?.source) refuseJob('its data is out of order');
  if (!layout) return { staged: source, fold };
  return yield* stageDerivedFold(context, source as Source, fold, layout, ...readDerivation(header.derivation));
}

/** `before` is what the parcel before this one gave. */
export function* unpackStaged(context: Context, { header, arrays }: Parcel, before?: Unpacked): Work<Unpacked> {
  if (!isObject(header)) refuseJob('its data has no header');
  if (!before && header.kind === 'columns') {
    return {
      staged: yield* stageData(
        context,
        yield* readColumns(header, arrays),
        readLayout(header.layout),
        false,
        undefined,
      ),
    };
  }
  if (!before || (header.kind !== 'features' && header.kind !== 'fold')) refuseJob('its data is out of order');
  const { staged, test } = before;
  const { rowCount, schema } = staged.data;
  if (header.kind === 'fold') return yield* unpackFold(context, header, yield* readFold(arrays, rowCount), staged);
  if (!isBetween(arrays[0]?.length, 1, schema.features.length)) refuseJob('it lists no features');
  const indexes = [...(yield* checkCodes(arrays[0], 'features', arrays[0].length, schema.features.length - 1))];
  return {
    staged: keepFeatures(context, staged, indexes),
    test: test && { ...test, columns: pickColumns(context.engine, context.region, test.columns, indexes) },
  };
}
