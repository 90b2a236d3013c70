// Which statistics a column of categories, or a combination of such columns, is given.

import type { Steps } from '../../core/steps.js';
import type { CategoryStatistic, TrainingData } from '../../data/schema.js';
import { listExcessEvents } from '../survival/expected-events.js';
import type { Chosen } from './chosen.js';
import { dealParts } from './parts.js';
import { countCategories, type DerivationRules, listClassSets } from './plan.js';
import { type Grouping, HEAVIEST_PRIOR, type Response, Statistics, type Tally } from './statistics.js';

/** A combination is of no use if nearly every row has its own, or if one of its columns all but decides it. */
const MOST_COMBINATIONS_PER_ROW = 0.8;
const LEAST_GROWTH = 1.1;
/** A count tells trees how far to trust a mean. Where combinations have more rows than this, they can trust them all. */
const MOST_COUNTED_ROWS = 50;

type Classes = CategoryStatistic['classes'];

export class CategoryFeatures {
  readonly #data: TrainingData;
  readonly #rules: DerivationRules;
  readonly #responses = new Map<string, Response>();
  #statistics: Statistics | undefined;
  #classSets: readonly Classes[] | undefined;
  /** The statistics of one grouping are asked for one after another. */
  #last: { sources: string; grouping: Grouping } | undefined;

  constructor(data: TrainingData, rules: DerivationRules) {
    this.#data = data;
    this.#rules = rules;
  }

  /**
   * The statistics that go with the target. Any other would only give the trees noise to fit. They are weak if no
   * mean explains a hundredth of the variance.
   */
  *choose(sources: readonly number[], leastEvidence: number): Steps<{ chosen: Chosen[]; areWeak: boolean }> {
    const { schema, rowCount, times } = this.#data;
    const statistics = yield* this.#open();
    const grouping = yield* this.#group(sources);
    if (grouping.keys) {
      const largest = Math.max(...sources.map((source) => countCategories(schema.features[source])));
      const { length } = grouping.keys;
      if (length > rowCount * MOST_COMBINATIONS_PER_ROW || length < largest * LEAST_GROWTH)
        return { chosen: [], areWeak: true };
    }
    this.#classSets ??= schema.targets?.map((_, target) => [target]);
    this.#classSets ??= schema.classes ? listClassSets(yield* statistics.weighClasses()) : [undefined];
    const chosen: Chosen[] = [];
    let [countMatters, areWeak] = [false, true];
    for (const classes of this.#classSets) {
      const tally = yield* statistics.tally(grouping, yield* this.#respond(classes));
      if (tally.evidenceOfMeans >= leastEvidence) chosen.push(yield* this.#average(sources, classes, tally));
      areWeak &&= tally.evidenceOfMeans < leastEvidence || tally.priorWeight >= HEAVIEST_PRIOR;
      countMatters ||= Math.max(tally.evidenceOfMeans, tally.evidenceOfCounts) >= leastEvidence;
    }
    if (grouping.keys) countMatters &&= rowCount < grouping.keys.length * MOST_COUNTED_ROWS;
    // A count of all rows would tell an early row how often its category is going to come back.
    if (countMatters && !times) chosen.push(yield* this.#count(sources));
    return { chosen, areWeak };
  }

  /** The same statistic, of this data. */
  *repeat({ kind, sources, classes }: CategoryStatistic): Steps<Chosen> {
    if (kind === 'count') return yield* this.#count(sources);
    const tally = yield* (yield* this.#open()).tally(yield* this.#group(sources), yield* this.#respond(classes));
    return yield* this.#average(sources, classes, tally);
  }

  *#average(sources: readonly number[], classes: Classes, tally: Tally): Steps<Chosen> {
    const grouping = yield* this.#group(sources);
    const { table, values } = yield* (yield* this.#open()).average(grouping, yield* this.#respond(classes), tally);
    return { derivation: { kind: 'mean', sources, classes, keys: grouping.keys, table }, values };
  }

  *#count(sources: readonly number[]): Steps<Chosen> {
    const grouping = yield* this.#group(sources);
    const { table, values } = yield* (yield* this.#open()).count(grouping);
    return { derivation: { kind: 'count', sources, keys: grouping.keys, table }, values };
  }

  *#open(): Steps<Statistics> {
    if (!this.#statistics) {
      const data = this.#data;
      const targets = data.events ? yield* listExcessEvents(data) : data.targets;
      this.#statistics = new Statistics({ ...data, targets }, yield* dealParts(data, this.#rules));
      yield* this.#statistics.weighRows();
    }
    return this.#statistics;
  }

  *#group(sources: readonly number[]): Steps<Grouping> {
    if (this.#last?.sources !== String(sources)) {
      this.#last = { sources: String(sources), grouping: yield* (yield* this.#open()).group(sources) };
    }
    return this.#last.grouping;
  }

  *#respond(classes: Classes): Steps<Response> {
    const response = this.#responses.get(String(classes)) ?? (yield* (yield* this.#open()).respond(classes));
    this.#responses.set(String(classes), response);
    return response;
  }
}
