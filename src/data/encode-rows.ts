import { TreefitError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type CategoryLookup, lookupFor, readKnownCodes, unknownError } from './categories.js';
import { type Column, cellError, isList, isWritten, NOT_A_VALUE, numberAdvice, readNumbers } from './column.js';
import { FeatureNames } from './feature-names.js';
import { type Data, openInput } from './input.js';
import { columnTitle, findColumn, listNames, missingColumnError } from './names.js';
import type { EncodedRows, Feature, NumberArray, Schema } from './schema.js';
import { inSlices, PARSE_COST } from './slices.js';
import { cellToNumber, cellToText, isAmbiguousPoint } from './spelling.js';

type UnknownCategory = Settings['unknownCategory'];
/** Writes one cell per feature: its value or NaN, or its category's code or 0. */
export type RecordEncoder = (record: object | ArrayLike<unknown>, cells: Float64Array) => void;

const UNKNOWN_ADVICE = "Correct it, or train with `unknownCategory` set to 'missing'.";

/** A row of values may be laid out as in training, as in training but without the target, or as the features alone. */
export function nameMatrixBySchema({ features, matrixNames, target }: Schema, width: number): readonly string[] {
  const featureNames = features.map(({ name }) => name);
  const layouts = matrixNames ? [matrixNames, matrixNames.filter((name) => name !== target)] : [];
  const names = [...layouts, featureNames].find(({ length }) => length === width);
  if (names) return names;
  const expected = layouts[1] ?? featureNames;
  const message = `A row has ${width} values, but the model needs ${expected.length}: ${listNames(expected)}.`;
  throw new TreefitError('INVALID_DATA', message);
}

/** An unknown category is refused with `advice`, or counts as missing if that is null. */
export function* readFeature(column: Column, feature: Feature, advice: string | null): Steps<NumberArray> {
  const { categories, dateOrder, missing, groupsByPoint, isEmpty } = feature;
  if (isEmpty) return new Float32Array(column.cells.length).fill(NaN);
  if (categories) return yield* readKnownCodes(column, lookupFor(categories), advice);
  if (groupsByPoint) yield* refuseAmbiguousPoints(column);
  const values = yield* readNumbers(column, dateOrder);
  if (feature.isDate && isWritten(column.cells)) yield* column.cells.refuseOtherClocks(column, values);
  if (!missing) return values;
  const marks = values instanceof Float32Array ? missing.map(Math.fround) : missing;
  const kept = new Float64Array(values.length);
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; row < end; row++) kept[row] = marks.includes(values[row]) ? NaN : values[row];
  });
  return kept;
}

function* refuseAmbiguousPoints(column: Column): Steps<void> {
  const { cells } = column;
  if (!isWritten(cells) || cells.style.stated || cells.style.decimal !== '.' || cells.style.options?.decimal) return;
  const problem = "and in training a point separated thousands. Read the file with `decimal` set to ',' or '.'.";
  const check = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      if (isAmbiguousPoint(cells.textAt(row))) throw cellError(column, row, cells.textAt(row), problem);
    }
  };
  yield* inSlices(cells.length, check, PARSE_COST);
}

/** Reads data as a model does. Types come from the schema, so a row's encoding never depends on the other rows. */
export function* encodeRows(data: Data, schema: Schema, unknownCategory: UnknownCategory): Steps<EncodedRows> {
  const { features } = schema;
  const names = new FeatureNames(schema);
  const input = yield* openInput(
    data,
    (name) => names.isWanted(name),
    (width) => nameMatrixBySchema(schema, width),
  );
  // An empty array has no keys to show its columns by.
  const empty: Column | null =
    Array.isArray(data) && data.length === 0 ? { cells: [], title: '', place: String } : null;
  const advice = unknownCategory === 'error' ? UNKNOWN_ADVICE : null;
  const columns: NumberArray[] = [];
  const findRespelled = names.matchRespelled(input.columns.keys());
  for (const feature of features) {
    const { name } = feature;
    const given = input.columns.has(name) ? name : (findRespelled(name) ?? name);
    columns.push(yield* readFeature(empty ?? findColumn(input.columns, given), feature, advice));
  }
  return { rowCount: input.rowCount, columns };
}

export function createRecordEncoder(schema: Schema, unknownCategory: UnknownCategory): RecordEncoder {
  const names = schema.features.map(({ name }) => name);
  const lookups = schema.features.map(({ categories }) => categories && lookupFor(categories));
  const hasMarks = schema.features.some(({ missing }) => missing);
  const positionsByWidth: number[][] = [];
  const featureNames = new FeatureNames(schema);

  function encodeCell(cell: unknown, index: number): number {
    const lookup = lookups[index];
    if (lookup === null) {
      if (typeof cell === 'number' && !hasMarks) return cell;
    } else if (typeof cell === 'string') {
      const code = lookup.find(cell);
      if (code !== undefined) return code;
    }
    return convertCell(cell, schema.features[index], lookup, unknownCategory);
  }

  function findPositions(width: number): number[] {
    const positions = new Map(nameMatrixBySchema(schema, width).map((name, position) => [name, position]));
    positionsByWidth[width] = names.map((name) => positions.get(name) as number);
    return positionsByWidth[width];
  }

  function createRespelledReader(record: object): (name: string) => unknown {
    const keys = Object.keys(record);
    const findRespelled = featureNames.matchRespelled(keys);
    return (name) => {
      const key = findRespelled(name);
      if (key !== undefined) return (record as Record<string, unknown>)[key];
      throw missingColumnError(`The record has no key ${showValue(name)} (give null for a missing value)`, name, keys);
    };
  }

  return (record, cells) => {
    if (isList(record)) {
      const positions = positionsByWidth[record.length] ?? findPositions(record.length);
      for (let index = 0; index < names.length; index++) cells[index] = encodeCell(record[positions[index]], index);
      return;
    }
    if (typeof record !== 'object' || record === null) {
      throw new TreefitError('INVALID_DATA', `A record must be an object or an array, not ${showValue(record)}.`);
    }
    let readRespelled: ((name: string) => unknown) | undefined;
    for (let index = 0; index < names.length; index++) {
      const name = names[index];
      let cell = (record as Record<string, unknown>)[name];
      if (typeof cell !== 'number' && typeof cell !== 'string' && !hasKey(record, name)) {
        readRespelled ??= createRespelledReader(record);
        cell = readRespelled(name);
      }
      cells[index] = encodeCell(cell, index);
    }
  };
}

/** Every object inherits `constructor` and `__proto__`, which does not make them its columns. */
function hasKey(record: object, name: string): boolean {
  return Object.hasOwn(record, name) || (name in record && !(name in Object.prototype));
}

const placeInRecord = (): string => 'the record';

function convertCell(
  cell: unknown,
  { name, dateOrder, missing, isEmpty }: Feature,
  lookup: CategoryLookup | null,
  unknown: UnknownCategory,
): number {
  if (isEmpty) return NaN;
  const converted = lookup ? cellToText(cell) : cellToNumber(cell, dateOrder);
  if (typeof converted === 'number') return missing?.includes(converted) ? NaN : converted;
  const code = converted === undefined ? undefined : lookup?.find(converted);
  if (code !== undefined) return code;
  if (converted !== undefined && unknown === 'missing') return 0;
  const column = { title: columnTitle(name), place: placeInRecord };
  if (converted !== undefined) throw unknownError(column, 0, converted, UNKNOWN_ADVICE);
  throw cellError(column, 0, cell, lookup ? NOT_A_VALUE : numberAdvice(cell));
}
