import { TreefitError } from '../../core/errors.js';
import { OPTIONS, type OptionTable, pickOptions } from '../../core/options/table.js';
import type { FitOptions } from '../../core/options/types.js';
import { refuseOption } from '../../core/options.js';
import type { Label } from '../../core/settings.js';
import type { Steps } from '../../core/steps.js';
import { CategoryLookup } from '../../data/categories.js';
import { checkLimit } from '../../data/check-limit.js';
import { type Column, readText, takeRows } from '../../data/column.js';
import { openBySchema } from '../../data/encode-rows.js';
import { FeatureNames } from '../../data/feature-names.js';
import type { Data } from '../../data/input.js';
import { readKeptRows } from '../../data/kept-rows.js';
import { findColumn, listParents } from '../../data/names.js';
import { inheritRoles, readRelevances, readRoles } from '../../data/roles.js';
import { readRelations } from '../../data/row-relations.js';
import type { EncodedRows, Truth } from '../../data/schema.js';
import { readKnownTargets } from '../../data/several-targets.js';
import { inSlices } from '../../data/slices.js';
import { Table } from '../../data/table.js';
import { readKnownTarget, sortLabels, type Target } from '../../data/target.js';
import { cellToNumber } from '../../data/text/written-number.js';
import { sourceSchema } from '../../features/columns.js';
import { encodeFeatures } from '../../features/derive-rows.js';
import type { ModelKind } from '../../model/kind.js';

export interface LabelOptions extends Pick<FitOptions, 'sampleWeight' | 'exposure' | 'dropMissingTarget'> {
  /** The true values: a column's name, or an array with one per row. Default: the model's target column. */
  readonly target?: FitOptions['target'];
}

export const LABEL_OPTIONS: OptionTable = {
  target: { ...OPTIONS.target, help: "The column of true values. Default: the model's target column." },
  ...pickOptions('sampleWeight', 'dropMissingTarget'),
  exposure: { ...OPTIONS.exposure, help: "The column of exposures. Default: the model's own." },
};

/** For what can score a ranking or a survival too. Both default to the column of the fit. */
export interface TaskLabelOptions extends LabelOptions, Pick<FitOptions, 'groups' | 'event'> {}

export const TASK_LABEL_OPTIONS: OptionTable = {
  ...LABEL_OPTIONS,
  groups: { ...OPTIONS.groups, help: "For ranking, the column of queries. Default: the model's own." },
  event: { ...OPTIONS.event, help: "For survival, the column of events. Default: the model's own." },
};

export interface LabelledRows extends EncodedRows, Truth {
  /** The model's classes, and after them any that it never saw. Null for regression. */
  readonly classes: readonly Label[] | null;
}

/**
 * Reads data with its true values by a model's schema. It drops the rows that training would. `groupColumn` stands in
 * for `groups` where the data has that column.
 */
export function* encodeLabelledRows(
  { schema, output, unknownCategory }: ModelKind,
  data: Data,
  given: TaskLabelOptions,
  groupColumn?: string,
): Steps<LabelledRows> {
  const options = inheritRoles(given, schema.roles);
  const { targets: named } = schema;
  const target = options.target ?? schema.target ?? undefined;
  if (named && target)
    refuseOption('This model has several `targets`, and reads them from their own columns. Leave `target` out.');
  if (!named && target === undefined)
    refuseOption('`target` is required, since the model was trained on an array of labels.');
  const names = new FeatureNames(sourceSchema(schema));
  const others = [
    target,
    ...(named ?? []),
    options.sampleWeight,
    options.groups,
    options.exposure,
    options.event,
    groupColumn,
  ];
  const parents = listParents(others);
  const input = yield* openBySchema(
    data,
    sourceSchema(schema),
    names,
    (name) => others.includes(name) || parents.has(name),
  );
  if (input.rowCount === 0) throw new TreefitError('INVALID_DATA', 'The data is empty: it has no rows to score.');

  const labelled = yield* readKeptRows(input, { ...options, target, targets: named }, 'score', (column, all) =>
    named
      ? readKnownTargets(all, schema.classes)
      : schema.classes
        ? readClasses(column, schema.classes)
        : output.task === 'ranking'
          ? readRelevances(column)
          : readKnownTarget(column, null),
  );
  const { classes, targets, byTarget, weights, exposures, events, rows } = yield* readRoles(input, options, labelled);

  // Rows are dropped before features are read, so that what a dropped row holds is no error.
  const kept = new Map<string, Column>();
  for (const [name, cells] of input.columns) kept.set(name, yield* takeRows(cells, names.isWanted(name) ? rows : null));
  // A libsvm file has columns that it does not list.
  for (const { name } of sourceSchema(schema).features) {
    if (!kept.has(name) && input.columns.has(name))
      kept.set(name, yield* takeRows(findColumn(input.columns, name), rows));
  }
  const features = new Table(kept, rows?.length ?? input.rowCount);
  const grouping = options.groups ?? (input.columns.has(groupColumn as string) ? groupColumn : undefined);
  const { groups } = yield* readRelations(input, rows, { groups: grouping });
  return {
    ...(yield* encodeFeatures(features, schema, unknownCategory)),
    classes,
    targets,
    byTarget,
    weights,
    exposures,
    events,
    groups,
  };
}

function* readClasses(column: Column, known: readonly Label[]): Steps<Target> {
  const { codes, texts } = yield* readText(column);
  const lookup = new CategoryLookup(known.map(String));
  const labels = texts.map((text) => {
    const code = lookup.find(text);
    return code === undefined ? toLabelLike(known[0], text) : known[code - 1];
  });
  const present = sortLabels(labels.filter((label) => label !== undefined));
  const classes = [...new Set([...known, ...present])];
  checkLimit('classes', classes.length, column.title);
  const indexes = new Map(classes.map((label, index) => [label, index]));
  const indexOfCode = Float64Array.from([undefined, ...labels], (label) => indexes.get(label as Label) ?? NaN);
  const targets = new Float64Array(codes.length);
  yield* inSlices(codes.length, (start, end) => {
    for (let row = start; row < end; row++) targets[row] = indexOfCode[codes[row]];
  });
  return { classes, targets };
}

/** A new class takes the type of the model's classes, if its text can be read as that. */
function toLabelLike(example: Label, text: string): Label {
  if (typeof example === 'number') return cellToNumber(text) ?? text;
  if (typeof example === 'bigint' && /^-?\d+$/.test(text)) return BigInt(text);
  return typeof example === 'boolean' && /^(?:true|false)$/i.test(text) ? text.toLowerCase() === 'true' : text;
}
