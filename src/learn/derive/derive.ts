// From encoded columns to the features that a fit's trees test.

import { refuseOption } from '../../core/options.js';
import type { Label } from '../../core/settings.js';
import { showValue } from '../../core/show-value.js';
import type { Steps } from '../../core/steps.js';
import { checkLimit } from '../../data/check-limit.js';
import type { CalendarPart, Derivation, Feature, NumberArray, Schema, TrainingData } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { denseOf } from '../../data/sparse-cells.js';
import { calendarPart, DAY, PART_NAMES } from '../../features/calendar.js';
import { isDerived } from '../../features/columns.js';
import { deriveRows } from '../../features/derive-rows.js';
import { CategoryFeatures } from './category-features.js';
import type { Chosen } from './chosen.js';
import { countCategories, type DerivationPlan, type DerivationRules, listPairs, mayDerive } from './plan.js';
import { chooseWords, LEAST_WORD_ROWS } from './vocabulary.js';

/**
 * A category may matter only together with another column, or once a stronger one has been accounted for. Means miss
 * that and subsets find it, so a column with weak means is offered as it is too, if its categories have enough rows.
 */
const LEAST_ROWS_PER_CATEGORY = 20;
const MOST_SUBSET_CATEGORIES = 255;

/** Until dates span more days than this, a part does not recur, and says nothing that the date does not. */
const CYCLES: Readonly<Record<CalendarPart, number>> = { month: 366, 'day of year': 366, day: 62, weekday: 7, hour: 1 };

function* chooseCalendarParts(times: NumberArray): Steps<CalendarPart[]> {
  let [first, last] = [Infinity, -Infinity];
  yield* inSlices(times.length, (start, end) => {
    for (const time of times.subarray(start, end)) {
      if (time < first) first = time;
      if (time > last) last = time;
    }
  });
  const parts: CalendarPart[] = [];
  for (const part of Object.keys(CYCLES) as CalendarPart[]) {
    if (last - first <= CYCLES[part] * DAY) continue;
    const value = calendarPart(part, first);
    let varies = false;
    yield* inSlices(times.length, (start, end) => {
      for (let row = start; row < end && !varies; row++) {
        varies = !Number.isNaN(times[row]) && calendarPart(part, times[row]) !== value;
      }
    });
    if (varies) parts.push(part);
  }
  return parts;
}

function* chooseFeatures(data: TrainingData, plan: DerivationPlan, rules: DerivationRules): Steps<Chosen[]> {
  const columns = data.schema.features;
  const categoryFeatures = new CategoryFeatures(data, rules);
  const chosen: Chosen[] = [];
  for (const [index, column] of columns.entries()) {
    const sources = [index];
    const before = chosen.length;
    const text = data.texts?.[index];
    const isMonotonic = Object.hasOwn(rules.monotonic ?? {}, column.name);
    if (text && isMonotonic) refuseOption(`\`monotonic\` names ${showValue(column.name)}, which is free text.`);
    const categoryCount = countCategories(column);
    const statistics =
      categoryCount >= plan.leastCategories ? yield* categoryFeatures.choose(sources, plan.leastEvidence) : undefined;
    const needsSubsets =
      statistics?.areWeak && categoryCount <= Math.min(MOST_SUBSET_CATEGORIES, data.rowCount / LEAST_ROWS_PER_CATEGORY);
    if (column.categories ? categoryCount <= plan.mostRawCategories || needsSubsets : !text) {
      chosen.push({ derivation: { kind: 'column', sources } });
    }
    // A part of a date comes round again, which would break a constraint on the date.
    if (column.isDate && plan.hasCalendar && !isMonotonic) {
      for (const part of yield* chooseCalendarParts(denseOf(data.columns[index]))) {
        chosen.push({ derivation: { kind: 'calendar', sources, part } });
      }
    }
    chosen.push(...(statistics?.chosen ?? []));
    for (const word of text ? yield* chooseWords(text, plan.mostWords) : []) {
      chosen.push({ derivation: { kind: 'word', sources, word } });
    }
    // Every column keeps a feature, so that a `maxFeatures` that suits the columns suits the features.
    if (chosen.length === before) chosen.push({ derivation: { kind: 'constant', sources } });
  }
  for (const pair of listPairs(plan, columns))
    chosen.push(...(yield* categoryFeatures.choose(pair, plan.leastEvidence)).chosen);
  return chosen;
}

function nameFeature(derivation: Derivation, { features, target, targets, classes, roles }: Schema): string {
  const columns = derivation.sources.map((source) => features[source].name).join(' and ');
  if (derivation.kind === 'calendar') return `${derivation.part} of ${columns}`;
  if (derivation.kind === 'word') return `word '${derivation.word}' in ${columns}`;
  if (derivation.kind === 'count') return `count of ${columns}`;
  if (derivation.kind !== 'mean') return columns;
  if (roles?.event !== undefined) return `excess events by ${columns}`;
  if (!derivation.classes) return `mean ${target ?? 'target'} by ${columns}`;
  if (targets) return `${classes ? 'share of' : 'mean'} ${targets[derivation.classes[0]]} by ${columns}`;
  const labels = derivation.classes.map((label) => (classes as readonly Label[])[label]);
  const listed =
    labels.length > 3 ? `${labels.slice(0, 2).join(', ')} or ${labels.length - 2} more` : labels.join(' or ');
  return `share of ${target ?? 'class'} ${listed} by ${columns}`;
}

function describeFeatures(chosen: readonly Chosen[], schema: Schema): Feature[] {
  const taken = new Set(schema.features.map(({ name }) => name));
  return chosen.map(({ derivation }) => {
    if (derivation.kind === 'column') return { ...schema.features[derivation.sources[0]], derivation };
    let name = nameFeature(derivation, schema);
    while (derivation.kind !== 'constant' && taken.has(name)) name += "'";
    taken.add(name);
    return { name, categories: derivation.kind === 'calendar' ? PART_NAMES[derivation.part] : null, derivation };
  });
}

function noteUnused({ name, isText, categories }: Feature): string {
  const reason = categories
    ? `the target differs no more between its ${categories.length} categories than by chance`
    : `none of its words is in ${LEAST_WORD_ROWS} rows or more, and missing from others`;
  return `Column ${showValue(name)} is not used: ${reason}.${isText ? '' : ' `deriveFeatures: false` offers it as it is.'}`;
}

/** The data with the features of `schema`. `chosen` has an entry for each of them. */
export function* fillFeatures(data: TrainingData, schema: Schema, chosen: readonly Chosen[]): Steps<TrainingData> {
  const others = schema.features.filter((_, index) => !chosen[index].values);
  const derived = (yield* deriveRows({ ...schema, features: others }, data)).columns;
  let next = 0;
  const columns = chosen.map(({ values }) => values ?? derived[next++]);
  return { ...data, schema, columns, texts: undefined, source: data };
}

/**
 * Gives the data with derived features, or the same data if there are none. The features are chosen by `plan`, or are
 * those of a schema that other rows of the same columns gave, with tables made anew.
 */
export function* deriveFeatures(
  data: TrainingData,
  plan: DerivationPlan | Schema,
  rules: DerivationRules,
): Steps<TrainingData> {
  const columns = data.schema.features;
  const isRepeat = 'features' in plan;
  if (!mayDerive(plan, columns)) return data;
  const chosen = yield* isRepeat ? repeatFeatures(data, plan, rules) : chooseFeatures(data, plan, rules);
  const features = describeFeatures(chosen, data.schema);
  if (features.length === columns.length && !features.some(isDerived)) return data;
  checkLimit('features', features.length, 'With its derived features, the data');
  const unused = chosen.flatMap(({ derivation }) => (derivation.kind === 'constant' ? derivation.sources : []));
  const isCombined = (source: number): boolean =>
    chosen.some(({ derivation: { sources } }) => sources.length > 1 && sources.includes(source));
  const notes = [...data.notes, ...unused.filter((each) => !isCombined(each)).map((each) => noteUnused(columns[each]))];
  return yield* fillFeatures({ ...data, notes }, { ...data.schema, columns, features }, chosen);
}

export function* repeatFeatures(data: TrainingData, { features }: Schema, rules: DerivationRules): Steps<Chosen[]> {
  const categoryFeatures = new CategoryFeatures(data, rules);
  const chosen: Chosen[] = [];
  for (const feature of features) {
    const derivation = feature.derivation as Derivation;
    chosen.push('table' in derivation ? yield* categoryFeatures.repeat(derivation) : { derivation });
  }
  return chosen;
}
