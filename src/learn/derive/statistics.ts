// The count and the mean target of each category, or combination of categories. Each comes as a table, which new rows
// look up, and as values for the training rows, in which no row has had a say about itself.

import type { Steps } from '../../core/steps.js';
import { takeValues } from '../../data/codes.js';
import type { NumberArray, TrainingData } from '../../data/schema.js';
import { foldSlices, inSlices } from '../../data/slices.js';
import { denseOf } from '../../data/sparse-cells.js';
import { divideValues, sumWeights } from '../../data/weights.js';
import { countCodes, findSlots, KeySlots, listKeys } from '../../features/slots.js';
import { listMembers } from '../../folds/deal-rows.js';
import { type CompactArray, compact } from '../../model/tree/tree.js';
import type { Parts } from './parts.js';

/** The prior counts as this many rows, at least and at most. */
const LIGHTEST_PRIOR = 0.5;
export const HEAVIEST_PRIOR = 100;

/** The rows of the data, divided by their category or combination. */
export interface Grouping {
  readonly slots: Uint32Array;
  readonly keys?: CompactArray;
  /** By slot, of the rows that statistics learn from. */
  readonly counts: Uint32Array;
  readonly weights: Float64Array;
}

/** What is averaged: the target, or whether a row is of some classes. */
export interface Response {
  readonly mean: number;
  /** The standard deviation, or 1 if that is 0. */
  readonly scale: number;
  /** For each row: its weight times its standardized response. */
  readonly residuals: Float64Array;
}

export interface Statistic {
  readonly table: CompactArray;
  readonly values: NumberArray;
}

/** A response summed by slot, and what that says of the grouping. */
export interface Tally {
  readonly sums: Float64Array;
  readonly priorWeight: number;
  /** In standard errors: how far the slots' means differ, and how far the response goes with the count. */
  readonly evidenceOfMeans: number;
  readonly evidenceOfCounts: number;
}

export class Statistics {
  readonly #data: TrainingData;
  readonly #parts: Parts;
  /** 0 for a row that is held out. */
  #weights: Float64Array;
  #totalWeight = 0;

  constructor(data: TrainingData, parts: Parts) {
    this.#data = data;
    this.#parts = parts;
    this.#weights = new Float64Array(data.rowCount);
  }

  /** Scales the weights to add up to the effective number of rows, so that the prior is measured in rows. */
  *weighRows(): Steps<void> {
    const [given, weights] = [this.#data.weights, this.#weights.fill(1)];
    const { heldOut } = this.#parts;
    if (given) weights.set(given);
    for (const row of heldOut) weights[row] = 0;
    this.#totalWeight = weights.length - heldOut.length;
    if (!given) return;
    const largest = yield* foldSlices(weights.length, (most, start, end) =>
      Math.max(most, ...weights.subarray(start, end)),
    );
    const shares = yield* divideValues(weights, largest);
    const [sum, squares] = [yield* sumWeights(shares), yield* sumProducts(shares, shares)];
    this.#weights = yield* divideValues(shares, squares / sum);
    this.#totalWeight = (sum * sum) / squares;
  }

  *weighClasses(): Steps<Float64Array> {
    const { schema, targets } = this.#data;
    const labels = new Uint32Array(targets);
    const sizes = new Float64Array(schema.classes?.length ?? 0);
    yield* this.#visit((rows) => addUp(rows, labels, this.#weights, sizes));
    return sizes;
  }

  *group(sources: readonly number[]): Steps<Grouping> {
    const { schema, columns, rowCount } = this.#data;
    let slots: Uint32Array;
    let keys: CompactArray | undefined;
    if (sources.length > 1) {
      const rowKeys = yield* listKeys(schema.features, columns, sources);
      const possible = sources.reduce((product, source) => product * countCodes(schema.features[source]), 1);
      const known = new KeySlots(Math.min(rowCount, possible));
      yield* this.#visit((rows) => {
        for (let place = 0; place < rows.length; place++) known.add(rowKeys[rows[place]]);
      });
      slots = yield* findSlots(rowKeys, known);
      keys = compact(known.keys.slice(1, known.count + 1));
    } else slots = new Uint32Array(denseOf(columns[sources[0]]));
    const counts = new Uint32Array(keys ? keys.length + 1 : countCodes(schema.features[sources[0]]));
    const weights = new Float64Array(counts.length);
    yield* this.#visit((rows) => countUp(rows, slots, this.#weights, counts, weights));
    return { slots, keys, counts, weights };
  }

  /** Without `classes`, the response is the target. Of several targets, they name one. */
  *respond(classes?: readonly number[]): Steps<Response> {
    const { schema, targets, byTarget, rowCount } = this.#data;
    const weights = this.#weights;
    const isListed = new Float64Array(schema.classes?.length ?? 0);
    for (const label of classes ?? []) isListed[label] = 1;
    const own = classes ? byTarget?.[classes[0]] : targets;
    const values = own ?? (yield* takeValues(isListed, new Uint32Array(targets)));
    const mean = (yield* sumProducts(weights, values)) / this.#totalWeight;
    const deviations = new Float64Array(rowCount);
    const squares = yield* foldSlices(rowCount, (sum, start, end) => {
      for (let row = start; row < end; row++) {
        deviations[row] = weights[row] * (values[row] - mean);
        sum += deviations[row] * (values[row] - mean);
      }
      return sum;
    });
    const scale = Math.sqrt(squares / this.#totalWeight) || 1;
    return { mean, scale, residuals: yield* divideValues(deviations, scale) };
  }

  *tally(grouping: Grouping, { residuals }: Response): Steps<Tally> {
    const sums = new Float64Array(grouping.counts.length);
    yield* this.#visit((rows) => addUp(rows, grouping.slots, residuals, sums));
    return { sums, ...analyseVariance(grouping, sums, this.#totalWeight) };
  }

  /** Each mean is drawn towards the mean of all rows by the prior. */
  *average(grouping: Grouping, { mean, scale, residuals }: Response, { sums, priorWeight }: Tally): Steps<Statistic> {
    const { slots, weights } = grouping;
    const { rows: parts, heldOut, isOrdered } = this.#parts;
    const prior = { mean, scale, weight: priorWeight };
    const Values = scale > Math.abs(mean) * 1e-3 && scale > 1e-30 && scale < 1e30 ? Float32Array : Float64Array;
    const table = new Values(sums.length);
    for (let slot = 0; slot < table.length; slot++) table[slot] = estimate(prior, sums[slot], weights[slot]);
    const values = new Values(slots.length);
    for (const row of heldOut) values[row] = table[slots[row]];

    // Each slot's sum and weight: of the earlier parts if the parts are ordered, and otherwise of the row's own part.
    const added = new Float64Array(sums.length * 2);
    const whole = isOrdered ? undefined : { sums, weights };
    const add = (rows: Uint32Array): void => addPairs(rows, slots, residuals, this.#weights, added);
    const read = (rows: Uint32Array): void => readEstimates(rows, slots, added, whole, prior, values);
    for (const part of parts) {
      for (const step of isOrdered ? [read, add] : [add, read]) yield* this.#visit(step, [part]);
      if (!isOrdered) added.fill(0);
    }
    return { table, values };
  }

  /** A training row's count leaves out the row itself, or its whole group, as the count of a new row would. */
  *count({ slots, counts }: Grouping): Steps<Statistic> {
    const { groups } = this.#data;
    const values = new Float32Array(slots.length);
    if (groups) {
      const rowsOf = yield* listMembers(groups);
      const own = new Uint32Array(counts.length);
      const countOthers = (start: number, end: number): void => {
        for (let group = start; group < end; group++) {
          const rows = rowsOf(group);
          for (const row of rows) own[slots[row]]++;
          for (const row of rows) values[row] = counts[slots[row]] - own[slots[row]];
          for (const row of rows) own[slots[row]] = 0;
        }
      };
      yield* inSlices(groups.count, countOthers, slots.length / groups.count);
    } else {
      yield* inSlices(slots.length, (start, end) => {
        for (let row = start; row < end; row++) values[row] = counts[slots[row]] - 1;
      });
    }
    for (const row of this.#parts.heldOut) values[row] = counts[slots[row]];
    return { table: compact(counts), values };
  }

  *#visit(work: (rows: Uint32Array) => void, parts = this.#parts.rows): Steps<void> {
    for (const rows of parts) yield* inSlices(rows.length, (start, end) => work(rows.subarray(start, end)));
  }
}

function sumProducts(left: Float64Array, right: Float64Array): Steps<number> {
  return foldSlices(left.length, (sum, start, end) => {
    for (let row = start; row < end; row++) sum += left[row] * right[row];
    return sum;
  });
}

// These loops take their arrays as arguments, each of one type, which makes them several times as fast as closures.

function addUp(rows: Uint32Array, slots: Uint32Array, amounts: Float64Array, totals: Float64Array): void {
  for (let place = 0; place < rows.length; place++) totals[slots[rows[place]]] += amounts[rows[place]];
}

function countUp(
  rows: Uint32Array,
  slots: Uint32Array,
  weights: Float64Array,
  counts: Uint32Array,
  totals: Float64Array,
): void {
  for (let place = 0; place < rows.length; place++) {
    const slot = slots[rows[place]];
    counts[slot]++;
    totals[slot] += weights[rows[place]];
  }
}

function addPairs(
  rows: Uint32Array,
  slots: Uint32Array,
  residuals: Float64Array,
  weights: Float64Array,
  pairs: Float64Array,
): void {
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    const first = slots[row] * 2;
    pairs[first] += residuals[row];
    pairs[first + 1] += weights[row];
  }
}

interface Prior extends Pick<Response, 'mean' | 'scale'> {
  readonly weight: number;
}

const estimate = (prior: Prior, sum: number, weight: number): number =>
  prior.mean + (prior.scale * sum) / (weight + prior.weight);

/** From the sums and weights in `pairs`, or from what they leave of `whole`. */
function readEstimates(
  rows: Uint32Array,
  slots: Uint32Array,
  pairs: Float64Array,
  whole: Record<'sums' | 'weights', Float64Array> | undefined,
  prior: Prior,
  values: NumberArray,
): void {
  for (let place = 0; place < rows.length; place++) {
    const slot = slots[rows[place]];
    const sum = pairs[slot * 2];
    const weight = pairs[slot * 2 + 1];
    values[rows[place]] = whole
      ? estimate(prior, whole.sums[slot] - sum, whole.weights[slot] - weight)
      : estimate(prior, sum, weight);
  }
}

/** A one-way analysis of variance. The response has a mean of 0 and a variance of 1 over a weight of `total`. */
function analyseVariance({ counts, weights }: Grouping, sums: Float64Array, total: number): Omit<Tally, 'sums'> {
  let [used, rows, between, pairs, squaredSums, squaredWeights] = [0, 0, 0, 0, 0, 0];
  let [sizeSum, sizeSquares, sizeProducts] = [0, 0, 0];
  for (let slot = 0; slot < sums.length; slot++) {
    const weight = weights[slot];
    if (weight === 0) continue;
    const size = 32 - Math.clz32(counts[slot]);
    used++;
    rows += counts[slot];
    between += (sums[slot] * sums[slot]) / weight;
    pairs += weight * weight * (1 - 1 / counts[slot]);
    squaredSums += sums[slot] * sums[slot];
    squaredWeights += weight * weight;
    sizeSum += weight * size;
    sizeSquares += weight * size * size;
    sizeProducts += sums[slot] * size;
  }
  const within = Math.max(0, total - between) / Math.max(1, rows - used);
  const varianceOfMeans = (between - (used - 1) * within) / (total - squaredWeights / total);
  // Empirical Bayes: the prior weighs the variance within a slot over the variance between slots.
  const priorWeight = varianceOfMeans > 0 ? within / varianceOfMeans : Infinity;
  // The F test finds many small slots that differ, and the score test a few large ones.
  const byFTest = ((between * rows) / total - used) / Math.sqrt((2 * used * (rows - used + 1)) / rows);
  const byScoreTest = (squaredSums - total) / Math.sqrt(2 * pairs + total);
  return {
    priorWeight: Math.min(HEAVIEST_PRIOR, Math.max(LIGHTEST_PRIOR, priorWeight)),
    evidenceOfMeans: Math.max(byFTest, byScoreTest),
    evidenceOfCounts: Math.abs(sizeProducts) / Math.sqrt(Math.max(1, sizeSquares - (sizeSum * sizeSum) / total)),
  };
}
