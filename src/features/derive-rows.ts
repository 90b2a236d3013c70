// Turns a model's columns into the features that its trees test: for a batch of rows, and for one record.

import type { Settings } from '../core/settings.js';
import type { Steps } from '../core/steps.js';
import type { CodedText } from '../data/column.js';
import { createRecordEncoder, encodeRows, type RecordEncoder } from '../data/encode-rows.js';
import type { Data } from '../data/input.js';
import type {
  CalendarPart,
  Derivation,
  EncodedRows,
  Feature,
  FeatureCells,
  NumberArray,
  Schema,
} from '../data/schema.js';
import { inSlices, PARSE_COST } from '../data/slices.js';
import { calendarPart, PART_NAMES } from './calendar.js';
import { sourceSchema } from './columns.js';
import { countCodes, findCombinations, slotsFor } from './slots.js';
import { listWords } from './words.js';

type UnknownCategory = Settings['unknownCategory'];
/** By text column: the feature of each of its words. */
type Vocabularies = Map<number, Map<string, number>>;

function listVocabularies(features: readonly Feature[]): Vocabularies {
  const vocabularies: Vocabularies = new Map();
  for (const [index, { derivation }] of features.entries()) {
    if (derivation?.kind !== 'word') continue;
    const [source] = derivation.sources;
    vocabularies.set(source, (vocabularies.get(source) ?? new Map()).set(derivation.word, index));
  }
  return vocabularies;
}

export function* deriveCalendarPart(part: CalendarPart, times: NumberArray): Steps<NumberArray> {
  const values = new (PART_NAMES[part] ? Uint8Array : Float32Array)(times.length);
  yield* inSlices(times.length, (start, end) => {
    for (let row = start; row < end; row++) values[row] = calendarPart(part, times[row]);
  });
  return values;
}

/** As `takeValues`, whose loop meets too many kinds of array to be optimised. */
function* lookUp(table: NumberArray, slots: NumberArray): Steps<NumberArray> {
  const values = new (table.constructor as typeof Float64Array)(slots.length);
  yield* inSlices(slots.length, (start, end) => {
    for (let row = start; row < end; row++) values[row] = table[slots[row]];
  });
  return values;
}

/** Sets a 1 in the feature of each word that a row has. A text that recurs is cut into words once. */
function markWords({ codes, texts }: CodedText, vocabulary: Map<string, number>, derived: NumberArray[]): Steps<void> {
  const featuresByCode = new Array<number[] | undefined>(texts.length + 1);
  featuresByCode[0] = [];
  const mark = (start: number, end: number): void => {
    for (let row = start; row < end; row++) {
      const code = codes[row];
      featuresByCode[code] ??= listWords(texts[code - 1]).map((word) => vocabulary.get(word) ?? -1);
      const features = featuresByCode[code];
      for (const feature of features) if (feature >= 0) derived[feature][row] = 1;
    }
  };
  return inSlices(codes.length, mark, PARSE_COST);
}

/**
 * `rows` holds the columns of `sourceSchema(schema)`, and the result holds the schema's features. A statistic whose table
 * is shorter than `tableLimit` is left for the kernels to look up.
 */
export function* deriveRows({ columns, features }: Schema, rows: EncodedRows, tableLimit = 0): Steps<EncodedRows> {
  if (!columns) return rows;
  const { rowCount } = rows;
  const derived: FeatureCells[] = [];
  const tables: NumberArray[] = [];
  let combination: { keys: NumberArray; slots: Uint32Array } | undefined;
  for (const feature of features) {
    const derivation = feature.derivation as Derivation;
    const cells = rows.columns[derivation.sources[0]];
    if (derivation.kind === 'column') derived.push(cells);
    else if (derivation.kind === 'calendar')
      derived.push(yield* deriveCalendarPart(derivation.part, cells as NumberArray));
    else if ('table' in derivation) {
      const { keys, sources, table } = derivation;
      if (keys && keys !== combination?.keys) {
        combination = { keys, slots: yield* findCombinations(columns, rows.columns, sources, keys) };
      }
      const slots = (keys ? combination?.slots : cells) as NumberArray;
      if (table.length < tableLimit) tables[derived.length] = table;
      derived.push(tables[derived.length] ? slots : yield* lookUp(table, slots));
    } else derived.push(new Uint8Array(rowCount));
    yield;
  }
  for (const [source, vocabulary] of listVocabularies(features)) {
    yield* markWords(rows.texts?.[source] as CodedText, vocabulary, derived as NumberArray[]);
  }
  return { rowCount, columns: derived, tables, source: rows };
}

/** Reads data as a model's trees see it. */
export function* encodeFeatures(data: Data, schema: Schema, unknownCategory: UnknownCategory): Steps<EncodedRows> {
  return yield* deriveRows(schema, yield* encodeRows(data, sourceSchema(schema), unknownCategory));
}

function createReader(derivation: Derivation, columns: readonly Feature[], cells: Float64Array): () => number {
  const { sources } = derivation;
  const [source] = sources;
  if (derivation.kind === 'column') return () => cells[source];
  if (derivation.kind === 'calendar') return () => calendarPart(derivation.part, cells[source]);
  if (!('table' in derivation)) return () => 0;
  const { keys, table } = derivation;
  if (!keys) return () => table[cells[source]];
  const slots = slotsFor(keys);
  return () => table[slots.find(sources.reduce((key, each) => key * countCodes(columns[each]) + cells[each], 0))];
}

/** Gives a function that writes a row's features, from the `cells` of its columns and their free texts. */
export function createDeriver(
  { columns, features }: Schema,
  cells: Float64Array,
): (values: Float64Array, texts: readonly string[]) => void {
  if (!columns) return (values) => values.set(cells);
  const readers = features.map(({ derivation }) => createReader(derivation as Derivation, columns, cells));
  const vocabularies = listVocabularies(features);
  return (values, texts) => {
    for (let index = 0; index < readers.length; index++) values[index] = readers[index]();
    for (const [source, vocabulary] of vocabularies) {
      for (const word of listWords(texts[source])) {
        const feature = vocabulary.get(word);
        if (feature !== undefined) values[feature] = 1;
      }
    }
  };
}

/** Reads one record as a model's trees see it. */
export function createFeatureEncoder(schema: Schema, unknownCategory: UnknownCategory): RecordEncoder {
  const encode = createRecordEncoder(sourceSchema(schema), unknownCategory);
  if (!schema.columns) return encode;
  const cells = new Float64Array(schema.columns.length);
  const derive = createDeriver(schema, cells);
  return (record, values) => {
    const texts: string[] = [];
    encode(record, cells, texts);
    derive(values, texts);
  };
}
