import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { Label, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { type Column, cellError, readNumbers, takeRows, takeValues } from './column.js';
import { nameMatrixBySchema, readFeature } from './encode-rows.js';
import { type Candidate, countFinite, type EncodedFeatures, inferFeatures } from './features.js';
import { type Data, type Input, openInput, placeInArray } from './input.js';
import { findColumn, findRepeat, positionalNames } from './names.js';
import type { NumberArray, Schema, TrainingData } from './schema.js';
import { inSlices } from './slices.js';
import { inferTarget, readKnownTarget } from './target.js';

export interface DataOptions {
  target: string | ArrayLike<Label | null | undefined>;
  task?: Task;
  features?: readonly string[];
  ignore?: readonly string[];
  categorical?: readonly string[];
  featureNames?: readonly string[];
  sampleWeight?: string | ArrayLike<number>;
  dropMissingTarget?: boolean;
}

/** Rows of the input, or null for all of them. */
type Rows = Uint32Array | null;

/** Infers a schema and encodes by it. Given a `schema`, for a warm start, it infers nothing. */
export function* encodeTrainingData(data: Data, options: DataOptions, schema?: Schema): Steps<TrainingData> {
  const isFeature = createFeatureTest(options, schema);
  const input = yield* openInput(
    data,
    (name) => isFeature(name) || name === options.target || name === options.sampleWeight,
    (width) => nameMatrix(width, options, schema),
  );
  checkInput(input, options);

  const allWeights = yield* readWeights(input, options);
  const weightedRows = allWeights && (yield* selectRows(allWeights, null, (weight) => weight > 0));
  if (weightedRows?.length === 0) {
    throw new TreefitError('INVALID_DATA', 'Every `sampleWeight` is 0, which leaves no row to learn from.');
  }
  const { classes, targets, rows, notes } = yield* readTarget(input, weightedRows, options, schema);
  const encoded = schema
    ? yield* readKnownFeatures(input, rows, schema)
    : yield* inferFeatures(yield* listCandidates(input, rows, options, isFeature));

  return {
    schema: schema ?? {
      features: encoded.features,
      target: typeof options.target === 'string' ? options.target : null,
      classes,
      matrixNames: input.isMatrix ? [...input.columns.keys()] : null,
    },
    rowCount: targets.length,
    columns: encoded.columns,
    targets,
    weights: allWeights && rows ? yield* takeValues(allWeights, rows) : allWeights,
    inputRowCount: input.rowCount,
    inputRows: rows,
    notes: [...notes, ...encoded.notes],
  };
}

function createFeatureTest(options: DataOptions, schema?: Schema): (name: string) => boolean {
  const named = schema?.features.map(({ name }) => name) ?? options.features;
  const chosen = named && new Set(named);
  if (typeof options.target === 'string' && chosen?.has(options.target)) {
    throw new TreefitError('INVALID_OPTION', `The target ${showValue(options.target)} cannot also be a feature.`);
  }
  const ignored = new Set(schema ? [] : options.ignore);
  return (name) =>
    !ignored.has(name) && (chosen ? chosen.has(name) : name !== options.target && name !== options.sampleWeight);
}

export function nameMatrix(width: number, { featureNames }: DataOptions, schema?: Schema): readonly string[] {
  if (!featureNames) return schema ? nameMatrixBySchema(schema, width) : positionalNames(width);
  if (featureNames.length !== width) {
    const message = `\`featureNames\` has ${featureNames.length} names, but the matrix has ${width} columns.`;
    throw new TreefitError('INVALID_OPTION', message);
  }
  const repeat = findRepeat(featureNames);
  if (repeat !== undefined)
    throw new TreefitError('INVALID_OPTION', `\`featureNames\` has ${showValue(repeat)} twice.`);
  return featureNames;
}

function checkInput(input: Input, options: DataOptions): void {
  for (const option of ['features', 'ignore', 'categorical'] as const) {
    if (input.columns.size > 0) for (const name of options[option] ?? []) findColumn(input.columns, name, option);
  }
  if (input.rowCount === 0) throw new TreefitError('INVALID_DATA', 'The data is empty: it has no rows to learn from.');
  if (options.featureNames && !input.isMatrix) {
    const message = '`featureNames` names the columns of a matrix. To choose among named columns, use `features`.';
    throw new TreefitError('INVALID_OPTION', message);
  }
}

/** The column that an option names or holds. */
export function resolveColumn(input: Input, option: string, value: string | ArrayLike<unknown>): Column {
  if (typeof value === 'string') return findColumn(input.columns, value, option);
  if (value.length !== input.rowCount) {
    const message = `\`${option}\` has ${value.length} values, but the data has ${input.rowCount} rows.`;
    throw new TreefitError('INVALID_DATA', message);
  }
  return { cells: value, title: `\`${option}\``, place: placeInArray };
}

export function* readWeights(input: Input, { sampleWeight }: DataOptions): Steps<Float64Array | null> {
  if (sampleWeight === undefined) return null;
  const column = resolveColumn(input, 'sampleWeight', sampleWeight);
  const weights = new Float64Array(yield* readNumbers(column));
  yield* inSlices(weights.length, (start, end) => {
    for (let row = start; row < end; row++) {
      if (weights[row] >= 0 && weights[row] <= LIMITS.magnitude) continue;
      throw cellError(column, row, weights[row], `but a weight must be a number from 0 to ${LIMITS.magnitude}.`);
    }
  });
  return weights;
}

/** Narrows `rows`, whose values are `values`. Gives `rows` itself when all are kept. */
export function* selectRows(values: Float64Array, rows: Rows, isKept: (value: number) => boolean): Steps<Rows> {
  const kept = new Uint32Array(values.length);
  let count = 0;
  yield* inSlices(values.length, (start, end) => {
    for (let index = start; index < end; index++) if (isKept(values[index])) kept[count++] = rows ? rows[index] : index;
  });
  return count === values.length ? rows : kept.slice(0, count);
}

function* readTarget(
  input: Input,
  weightedRows: Rows,
  { target, task, categorical, dropMissingTarget }: DataOptions,
  schema?: Schema,
): Steps<Pick<Schema, 'classes'> & { targets: Float64Array; rows: Rows; notes: readonly string[] }> {
  const column = yield* takeRows(resolveColumn(input, 'target', target), weightedRows);
  const isCategorical = typeof target === 'string' && categorical?.includes(target) === true;
  const {
    classes,
    targets,
    notes = [],
  } = schema ? yield* readKnownTarget(column, schema.classes) : yield* inferTarget(column, task, isCategorical);
  const isKnown = (value: number): boolean => !Number.isNaN(value);
  const rows = yield* selectRows(targets, weightedRows, isKnown);
  if (rows === null || rows === weightedRows) return { classes, targets, rows, notes };

  if (rows.length === 0) throw new TreefitError('MISSING_TARGET', `${column.title} has no values to learn from.`);
  const share = `${targets.length - rows.length} of ${targets.length} rows`;
  if (!dropMissingTarget) {
    const problem = `${column.title} has no value in ${share}, first in ${column.place(targets.findIndex(Number.isNaN))}.`;
    throw new TreefitError('MISSING_TARGET', `${problem} Fill them in, or set \`dropMissingTarget\` to drop them.`);
  }
  const known = yield* takeValues(targets, (yield* selectRows(targets, null, isKnown)) as Uint32Array);
  return { classes, targets: known, rows, notes: [...notes, `Dropped ${share} for having no target.`] };
}

/** In the order of `features` if that is given, and otherwise of the data. */
function* listCandidates(
  input: Input,
  rows: Rows,
  options: DataOptions,
  isFeature: (name: string) => boolean,
): Steps<Candidate[]> {
  const names = [...new Set(options.features ?? input.columns.keys())].filter(isFeature);
  if (names.length === 0) {
    const message = 'There is no feature to learn from: no column is left besides the target and those left out.';
    throw new TreefitError('INVALID_DATA', message);
  }
  checkLimit('features', names.length, 'The data');
  const categorical = new Set(options.categorical);
  const candidates: Candidate[] = [];
  for (const name of names) {
    const column = yield* takeRows(findColumn(input.columns, name), rows);
    const isCategorical = categorical.has(name);
    candidates.push({ name, column, isCategorical, isRequested: isCategorical || options.features !== undefined });
    yield;
  }
  return candidates;
}

function* readKnownFeatures(input: Input, rows: Rows, { features }: Schema): Steps<EncodedFeatures> {
  const columns: NumberArray[] = [];
  for (const feature of features) {
    const column = yield* takeRows(findColumn(input.columns, feature.name), rows);
    const values = yield* readFeature(column, feature, 'A warm start cannot add a category: train a new model.');
    if (!feature.categories) yield* countFinite(column, values);
    columns.push(values);
  }
  return { features: [...features], columns, notes: [] };
}
