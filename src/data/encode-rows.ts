import { TreefitError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { type CategoryLookup, lookupFor, readKnownCodes, unknownError } from './categories.js';
import type { ColumnLabel } from './cell-error.js';
import {
  type CodedText,
  type Column,
  cellError,
  isList,
  isWritten,
  NOT_A_VALUE,
  numberAdvice,
  readNumbers,
  readText,
} from './column.js';
import { FeatureNames } from './feature-names.js';
import { type Data, type Input, openInput } from './input.js';
import { columnTitle, findColumn, listNames, listParents, missingColumnError } from './names.js';
import { findNested, hasKey } from './nested.js';
import { sparseReader } from './node-sparse-reader.js';
import type { EncodedRows, Feature, FeatureCells, NumberArray, Schema } from './schema.js';
import { inSlices, PARSE_COST, TEXT_COST } from './slices.js';
import { cellToText, isAmbiguousPoint, parseDecimal } from './text/spelling.js';
import { cellToNumber, type Reading } from './text/written-number.js';

type UnknownCategory = Settings['unknownCategory'];
/** Writes one value per feature: its number or NaN, or its category's code or 0. Free text goes to `texts`. */
export type RecordEncoder = (record: object | ArrayLike<unknown>, values: Float64Array, texts?: string[]) => void;

const DAY = 86_400_000;
const UNKNOWN_ADVICE = "Correct it, or set `unknownCategory` to 'missing'.";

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

/** How a numeric feature's cells are read at prediction. */
function readingOf({
  dateOrder,
  hasMonths,
  isTime,
  countsMinutes,
  decimal,
  unit,
  isDate,
  takesDates,
}: Feature): Reading {
  return {
    dateOrder,
    hasMonths,
    isTime,
    countsMinutes,
    decimal,
    unit,
    refusesDates: !(isDate || isTime || takesDates),
  };
}

/**
 * A plain number counts as milliseconds. But a spreadsheet's day number, Unix seconds and 20240131 would pass for moments
 * in 1970, and 930 or 9.5 for the first minute of a day.
 */
function isOtherClock({ isDate, isTime }: Feature, value: number): boolean {
  return isDate
    ? Math.abs(value) < 1e10 && value % DAY !== 0
    : isTime === true && Math.abs(value) < 1e5 && value % 1000 !== 0;
}

function refuseIfPlain(column: ColumnLabel, row: number, cell: unknown, { isDate }: Feature): void {
  if (parseDecimal(cellToText(cell)?.trim().replace(',', '.') ?? '') === undefined) return;
  const advice = isDate ? 'dates. Write it as YYYY-MM-DD.' : 'times. Write it as HH:MM:SS.';
  throw cellError(column, row, cell, `a plain number, but in training it held ${advice}`);
}

function* refuseOtherClocks(column: Column, feature: Feature, values: NumberArray): Steps<void> {
  const { cells } = column;
  const check = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      if (isOtherClock(feature, values[row]))
        refuseIfPlain(column, row, isWritten(cells) ? cells.textAt(row) : cells[row], feature);
    }
  };
  yield* inSlices(values.length, check, TEXT_COST);
}

function dropMarks(value: number, marks: readonly number[], { zeroWithin = -1 }: Feature): number {
  return marks.includes(value) || Math.abs(value) <= zeroWithin ? NaN : value;
}

/** An unknown category is refused with `advice`, or counts as missing if that is null. */
export function* readFeature(column: Column, feature: Feature, advice: string | null): Steps<FeatureCells> {
  const { categories, missing, groupsByPoint, isEmpty } = feature;
  if (isEmpty || (feature.isText && !categories)) return new Float32Array(column.cells.length).fill(NaN);
  if (categories) return yield* readKnownCodes(column, lookupFor(categories, feature.isCoded), advice);
  if (column.sparse && !(missing || feature.isDate || feature.isTime)) return column.sparse;
  if (groupsByPoint) yield* refuseAmbiguousPoints(column);
  const values = yield* readNumbers(column, readingOf(feature));
  if (feature.isDate || feature.isTime) yield* refuseOtherClocks(column, feature, values);
  if (!missing) return values;
  const marks = values instanceof Float32Array ? missing.map(Math.fround) : missing;
  const kept = new Float64Array(values.length);
  yield* inSlices(values.length, (start, end) => {
    for (let row = start; row < end; row++) kept[row] = dropMarks(values[row], marks, feature);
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

/** For a sparse model: fills in the zeros that records omit, and checks how a file counts its columns. */
export function* completeSparse(data: Data, input: Input, schema: Schema, names: FeatureNames): Steps<Input> {
  const records = Array.isArray(data) && !input.isMatrix ? data : undefined;
  return { ...input, columns: yield* sparseReader.fillZeros(input.columns, records, schema, names) };
}

/** Opens the features, and the columns that `isWanted` adds. */
export function* openBySchema(
  data: Data,
  schema: Schema,
  names: FeatureNames,
  isWanted?: (name: string) => boolean,
): Steps<Input> {
  const input = yield* openInput(
    data,
    (name) => isWanted?.(name) || names.isWanted(name),
    (width) => nameMatrixBySchema(schema, width),
  );
  return schema.isSparse ? yield* completeSparse(data, input, schema, names) : input;
}

/** Reads data as a model does. Types come from the schema, so a row's encoding never depends on the other rows. */
export function* encodeRows(data: Data, schema: Schema, unknownCategory: UnknownCategory): Steps<EncodedRows> {
  const { features } = schema;
  const names = new FeatureNames(schema);
  const input = yield* openBySchema(data, schema, names);
  // An empty array has no keys to show its columns by.
  const empty: Column | null =
    Array.isArray(data) && data.length === 0 ? { cells: [], title: '', place: String } : null;
  const advice = unknownCategory === 'error' ? UNKNOWN_ADVICE : null;
  const columns: FeatureCells[] = [];
  const findRespelled = names.matchRespelled(input.columns.keys());
  const texts: CodedText[] = [];
  for (const feature of features) {
    const { name } = feature;
    const given = input.columns.has(name) ? name : (findRespelled(name) ?? findNullParent(input.columns, name) ?? name);
    const column = empty ?? findColumn(input.columns, given);
    if (feature.isText) texts[columns.length] = yield* readText(column);
    columns.push(yield* readFeature(column, feature, advice));
  }
  return { rowCount: input.rowCount, columns, ...(texts.length > 0 && { texts }) };
}

/** A nested object that is null in every row has given no columns, and all its parts are missing. */
function findNullParent(columns: ReadonlyMap<string, Column>, name: string): string | undefined {
  return [...listParents([name])].find((parent) => {
    const cells = columns.get(parent)?.cells;
    return cells && !isWritten(cells) && Array.prototype.every.call(cells, (cell) => cellToText(cell) === '');
  });
}

export function createRecordEncoder(schema: Schema, unknownCategory: UnknownCategory): RecordEncoder {
  const names = schema.features.map(({ name }) => name);
  const lookups = schema.features.map(({ categories, isCoded }) => categories && lookupFor(categories, isCoded));
  const takesAnyNumber = schema.features.map(({ missing, isDate, isTime }) => !(missing || isDate || isTime));
  const positionsByWidth: number[][] = [];
  const featureNames = new FeatureNames(schema);

  const isText = schema.features.map((feature) => feature.isText === true);

  function encodeCell(cell: unknown, index: number, texts: string[] | undefined): number {
    if (texts && isText[index]) {
      const text = cellToText(cell);
      if (text === undefined) throw cellError(labelInRecord(names[index]), 0, cell, NOT_A_VALUE);
      texts[index] = text;
      if (lookups[index] === null) return NaN;
    }
    const lookup = lookups[index];
    if (lookup === null) {
      if (typeof cell === 'number' && takesAnyNumber[index]) return cell;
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
    const omitsZeros = schema.isSparse && featureNames.recognizes(keys);
    return (name) => {
      const key = findRespelled(name);
      if (key !== undefined) return (record as Record<string, unknown>)[key];
      if (omitsZeros) return 0;
      throw missingColumnError(`The record has no key ${showValue(name)} (give null for a missing value)`, name, keys);
    };
  }

  return (record, values, texts) => {
    if (isList(record)) {
      const positions = positionsByWidth[record.length] ?? findPositions(record.length);
      for (let index = 0; index < names.length; index++)
        values[index] = encodeCell(record[positions[index]], index, texts);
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
        cell = findNested(record, name);
        if (cell === undefined) {
          readRespelled ??= createRespelledReader(record);
          cell = readRespelled(name);
        }
      }
      values[index] = encodeCell(cell, index, texts);
    }
  };
}

const labelInRecord = (name: string): ColumnLabel => ({ title: columnTitle(name), place: () => 'the record' });

function convertCell(cell: unknown, feature: Feature, lookup: CategoryLookup | null, unknown: UnknownCategory): number {
  const { name, missing, isEmpty } = feature;
  if (isEmpty) return NaN;
  const converted = lookup ? cellToText(cell) : cellToNumber(cell, readingOf(feature));
  if (typeof converted === 'number' && isOtherClock(feature, converted))
    refuseIfPlain(labelInRecord(name), 0, cell, feature);
  if (typeof converted === 'number') return missing ? dropMarks(converted, missing, feature) : converted;
  const code = converted === undefined ? undefined : lookup?.find(converted);
  if (code !== undefined) return code;
  if (converted !== undefined && unknown === 'missing') return 0;
  const column = labelInRecord(name);
  if (converted !== undefined) throw unknownError(column, 0, converted, UNKNOWN_ADVICE);
  throw cellError(column, 0, cell, lookup ? NOT_A_VALUE : numberAdvice(cell, readingOf(feature)));
}
