import { TreefitError } from '../core/errors.js';
import type { Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Steps } from '../core/steps.js';
import { checkLimit } from './check-limit.js';
import { type Column, readText, takeRows } from './column.js';
import { completeSparse, nameMatrixBySchema, readFeature } from './encode-rows.js';
import { FeatureNames } from './feature-names.js';
import { type Candidate, type EncodedFeatures, inferFeatures } from './features.js';
import { type Data, type Input, openInput } from './input.js';
import { type RowOptions, type Rows, readKeptRows } from './kept-rows.js';
import { findColumn, findRepeat, listNames, listParents, positionalNames } from './names.js';
import { openManyRecords } from './node-many-records.js';
import { refuseInfinities } from './numeric-feature.js';
import { choosePositive } from './positive-class.js';
import { describeRoles, inheritRoles, type RoleOptions, readRelevances, readRoles, refuseDates } from './roles.js';
import { type RelationOptions, readRelations } from './row-relations.js';
import type { Schema, TrainingData } from './schema.js';
import { inferTargets, putPositiveSecond, readKnownTargets } from './several-targets.js';
import { inferTrainingTarget, readKnownTarget, type Target } from './target.js';
import { toRates } from './truth.js';

const FAULTS_OF_DATA = ['INVALID_DATA', 'MISSING_TARGET', 'AMBIGUOUS_TASK'];
const NO_EVENTS = 'By `event`, no event was observed in any row, so there is nothing to learn from.';
const NO_PAIRS = 'By `groups`, every row is a query of its own, so there is nothing to rank.';
const RATES = '`exposure` is an array and not a column, so predictions are for an exposure of 1.';

/** The columns that options have a use for, and that are not features unless `features` names them. */
const listReserved = ({ target, targets = [], sampleWeight, groups, exposure, event }: DataOptions): unknown[] => [
  target,
  ...targets,
  sampleWeight,
  groups,
  exposure,
  event,
];

/** Without `target` or `targets`, every row's is 0. */
export interface DataOptions extends RowOptions, RelationOptions, Omit<RoleOptions, 'groups'> {
  task?: Task;
  features?: readonly string[];
  ignore?: readonly string[];
  categorical?: readonly string[];
  text?: readonly string[];
  /** Whether columns that `text` does not name are read as free text too, where they look like it. */
  findsText?: boolean;
  featureNames?: readonly string[];
  /** Room for features that come from records, if the result is not read after the call. */
  borrowColumn?: (rowCount: number) => Float64Array;
}

/** Infers a schema and encodes by it. Given a `schema`, for a warm start, it infers nothing. */
export function* encodeTrainingData(data: Data, own: DataOptions, schema?: Schema): Steps<TrainingData> {
  if (schema) checkSameTargets(own, schema);
  const given = schema ? inheritRoles(own, schema.roles) : own;
  const isWanted = createWantedTest(given, schema);
  const names = schema?.isSparse && new FeatureNames(schema);
  const isRead = (name: string): boolean => isWanted(name) || Boolean(names?.isWanted(name));
  // A model may keep what it is given of any column that is not just a feature.
  const reserved = [...listReserved(given), given.timeOrdered];
  const borrow = (name: string, rowCount: number) =>
    reserved.includes(name) ? undefined : own.borrowColumn?.(rowCount);
  const opened = yield* openManyRecords(data, isRead, borrow) ??
    openInput(data, isRead, (width) => nameMatrix(width, given, schema));
  const input = names ? yield* completeSparse(data, opened, schema, names) : opened;
  const options = listNestedColumns(given, input);
  const isFeature = createFeatureTest(options, schema);
  checkInput(input, options);

  const { target } = options;
  function* readFeatures(rows: Rows): Steps<EncodedFeatures> {
    if (schema) return yield* readKnownFeatures(input, rows, schema);
    return yield* inferFeatures(yield* listCandidates(input, rows, options, isFeature), options.timeOrdered);
  }
  const kept =
    target === undefined && !options.targets
      ? {
          classes: null,
          byTarget: undefined,
          targets: new Float64Array(input.rowCount),
          weights: null,
          rows: null,
          notes: [],
        }
      : yield* reportTogether(
          readKeptRows(input, options, 'learn from', (column, all) =>
            options.targets ? readTargets(all, options, schema) : readTarget(column, options, schema),
          ),
          readFeatures(null),
        );
  const { classes, rows, notes, ...truth } = yield* readRoles(
    input,
    options,
    schema ? kept : yield* putPositiveSecond(kept),
  );
  const { targets, byTarget, weights, events } = truth;
  const encoded = yield* readFeatures(rows);
  const relations = yield* readRelations(input, rows, options);
  if (events?.includes(1) === false) throw new TreefitError('INVALID_DATA', NO_EVENTS);
  if (options.task === 'ranking' && relations.groups?.count === targets.length) {
    throw new TreefitError('INVALID_DATA', NO_PAIRS);
  }

  return {
    schema: schema ?? {
      features: encoded.features,
      target: typeof target === 'string' ? target : null,
      ...(options.targets && { targets: [...options.targets] }),
      ...describeRoles(options, options.task === 'ranking'),
      classes,
      ...(classes?.length === 2 && { positive: byTarget ? 1 : yield* choosePositive(classes, [targets], weights) }),
      matrixNames: input.isMatrix ? [...input.columns.keys()] : null,
      ...(encoded.features.every(({ name }) => input.columns.get(name)?.sparse) && { isSparse: true }),
      ...('firstIndex' in input.columns && { firstIndex: input.columns.firstIndex ?? 1 }),
    },
    rowCount: targets.length,
    columns: encoded.columns,
    ...(encoded.texts.length > 0 && { texts: encoded.texts }),
    ...toRates(truth),
    byTarget,
    events,
    ...relations,
    inputRowCount: input.rowCount,
    inputRows: rows,
    notes: [...notes, ...encoded.notes, ...(typeof options.exposure === 'object' ? [RATES] : [])],
  };
}

function checkSameTargets({ targets }: DataOptions, schema: Schema): void {
  if (JSON.stringify(targets) === JSON.stringify(schema.targets)) return;
  const needed = schema.targets ? `its \`targets\`, in their order: ${listNames(schema.targets)}` : 'one `target`';
  throw new TreefitError('INVALID_OPTION', `To add to the \`warmStart\` model, give ${needed}.`);
}

/** Runs `target`. If it finds a fault in the data, adds those that `features` finds, so that one more run is enough. */
function* reportTogether<Result>(target: Steps<Result>, features: Steps<unknown>): Steps<Result> {
  try {
    return yield* target;
  } catch (error) {
    if (!(error instanceof TreefitError) || !FAULTS_OF_DATA.includes(error.code)) throw error;
    try {
      yield* features;
    } catch (other) {
      if (other instanceof TreefitError) throw new TreefitError(error.code, `${error.message}\n${other.message}`);
    }
    throw error;
  }
}

/** The columns that may be needed, and the nested objects that may hold them. */
function createWantedTest(options: DataOptions, schema?: Schema): (name: string) => boolean {
  const isFeature = createFeatureTest(options, schema);
  const chosen = new Set(schema?.features.map(({ name }) => name) ?? options.features);
  const others = [...listReserved(options), options.timeOrdered];
  const parents = listParents([...chosen, ...others]);
  const isPartOfChosen = (name: string): boolean => [...listParents([name])].some((parent) => chosen.has(parent));
  return (name) => isFeature(name) || others.includes(name) || parents.has(name) || isPartOfChosen(name);
}

/** In a list of columns, the name of a nested object stands for all the columns that it gave. */
function listNestedColumns(options: DataOptions, { columns }: Input): DataOptions {
  const expand = (name: string): string[] => {
    const parts = columns.has(name) ? [] : [...columns.keys()].filter((each) => each.startsWith(`${name}.`));
    return parts.length > 0 ? parts : [name];
  };
  const [features, ignore, categorical, text] = [
    options.features,
    options.ignore,
    options.categorical,
    options.text,
  ].map((names) => names?.flatMap(expand));
  return { ...options, features, ignore, categorical, text };
}

/** A group's name tells nothing about new groups, so its column is no feature unless `features` has it. */
function createFeatureTest(options: DataOptions, schema?: Schema): (name: string) => boolean {
  const named = schema?.features.map(({ name }) => name) ?? options.features;
  const chosen = named && new Set(named);
  const target = (options.targets ?? [options.target]).find((name) => chosen?.has(name as string));
  if (target !== undefined) {
    throw new TreefitError('INVALID_OPTION', `The target ${showValue(target)} cannot also be a feature.`);
  }
  if (typeof options.event === 'string' && chosen?.has(options.event)) {
    throw new TreefitError('INVALID_OPTION', `The \`event\` ${showValue(options.event)} cannot also be a feature.`);
  }
  const reserved = listReserved(options);
  const ignored = new Set(schema ? [] : options.ignore);
  return (name) => !ignored.has(name) && (chosen ? chosen.has(name) : !reserved.includes(name));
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
  for (const option of ['features', 'ignore', 'categorical', 'text'] as const) {
    if (input.columns.size > 0) for (const name of options[option] ?? []) findColumn(input.columns, name, option);
  }
  if (input.rowCount === 0) throw new TreefitError('INVALID_DATA', 'The data is empty: it has no rows to learn from.');
  if (options.featureNames && !input.isMatrix) {
    const message = '`featureNames` names the columns of a matrix. To choose among named columns, use `features`.';
    throw new TreefitError('INVALID_OPTION', message);
  }
}

function* readTarget(
  column: Column,
  { target, task, categorical, event }: DataOptions,
  schema?: Schema,
): Steps<Target> {
  if (task === 'ranking') return yield* readRelevances(column);
  const isCategorical = typeof target === 'string' && categorical?.includes(target) === true;
  const found = yield* schema
    ? readKnownTarget(column, schema.classes)
    : inferTrainingTarget(column, task && task !== 'classification' ? 'regression' : task, isCategorical);
  if (event !== undefined) refuseDates(column, found.targets, 'a survival time');
  return found;
}

function readTargets(
  columns: readonly Column[],
  { targets, task, categorical }: DataOptions,
  schema?: Schema,
): Steps<Target> {
  if (schema) return readKnownTargets(columns, schema.classes);
  const areCategorical = targets?.some((name) => categorical?.includes(name));
  return inferTargets(columns, task ?? (areCategorical ? 'classification' : undefined));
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
  const text = new Set(options.text);
  for (const name of text) {
    const clash = categorical.has(name) ? '`categorical` names too' : !isFeature(name) && 'is not among the features';
    if (clash) throw new TreefitError('INVALID_OPTION', `\`text\` names ${showValue(name)}, which ${clash}.`);
  }
  const candidates: Candidate[] = [];
  for (const name of names) {
    const column = yield* takeRows(findColumn(input.columns, name), rows);
    const isCategorical = categorical.has(name);
    const isText = text.has(name);
    const isRequested = isCategorical || isText || options.features !== undefined;
    candidates.push({
      name,
      column,
      isCategorical,
      isRequested,
      isText,
      mayBeText: options.findsText && !isCategorical,
    });
    yield;
  }
  return candidates;
}

function* readKnownFeatures(input: Input, rows: Rows, { features }: Schema): Steps<EncodedFeatures> {
  const { columns, texts }: Pick<EncodedFeatures, 'columns' | 'texts'> = { columns: [], texts: [] };
  for (const feature of features) {
    const column = yield* takeRows(findColumn(input.columns, feature.name), rows);
    const values = yield* readFeature(column, feature, 'A warm start cannot add a category: train a new model.');
    if (feature.isText) texts[columns.length] = yield* readText(column);
    if (!feature.categories) yield* refuseInfinities(column, values);
    columns.push(values);
  }
  return { features: [...features], columns, texts, notes: [] };
}
