// Metrics of the order in which predictions put the rows.

import { TreefitError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { inSlices, PARSE_COST } from '../data/slices.js';
import { orderByValue, sortRows } from '../data/sort-rows.js';
import { listMembers, oneSet } from '../folds/deal-rows.js';
import type { Validation } from '../model/state.js';
import { MOST_RELEVANCE } from '../objectives/lambdarank.js';
import type { Outcome } from './outcome.js';

/** Sorts `rows` from the highest key down. Rows with equal keys share their discounts, so their order has no say. */
function sumDiscounted(rows: Uint32Array, keys: Float64Array, gains: Float64Array, cutoff: number): number {
  rows.sort((left, right) => keys[right] - keys[left]);
  let total = 0;
  for (let first = 0, rank = 0; first < Math.min(rows.length, cutoff); first = rank) {
    let [gain, discount] = [0, 0];
    do {
      gain += gains[rows[rank]];
      if (rank < cutoff) discount += 1 / Math.log2(rank + 2);
    } while (++rank < rows.length && keys[rows[rank]] === keys[rows[first]]);
    total += (gain * discount) / (rank - first);
  }
  return total;
}

/** As in LightGBM, a query has its rows' mean weight, and scores 1 if no row of it is relevant. */
export function* measureNdcg({ actual, predicted, weights, groups }: Outcome, cutoff = Infinity): Steps<number> {
  const gains = new Float64Array(actual.length);
  yield* inSlices(actual.length, (start, end) => {
    for (let row = start; row < end; row++) {
      const relevance = actual[row];
      gains[row] = 2 ** relevance - 1;
      if (!(relevance < 0 || relevance > MOST_RELEVANCE)) continue;
      const message = `NDCG needs relevances from 0 to ${MOST_RELEVANCE}, but one is ${relevance}.`;
      throw new TreefitError('INVALID_DATA', message);
    }
  });
  const queries = groups ?? oneSet(actual.length);
  const rowsOf = yield* listMembers(queries);
  let [sum, total] = [0, 0];
  const addQueries = (start: number, end: number): void => {
    for (let query = start; query < end; query++) {
      const rows = rowsOf(query);
      const weight = weights ? rows.reduce((all, row) => all + weights[row], 0) / rows.length : 1;
      const ideal = sumDiscounted(rows, actual, gains, cutoff);
      sum += weight * (ideal > 0 ? Math.min(1, sumDiscounted(rows, predicted, gains, cutoff) / ideal) : 1);
      total += weight;
    }
  };
  yield* inSlices(queries.count, addQueries, (PARSE_COST * actual.length) / queries.count);
  return sum / total;
}

/** For each row, how many values are below its own. */
function* rankValues(values: Float64Array): Steps<Uint32Array> {
  const order = yield* orderByValue(values);
  const ranks = new Uint32Array(values.length);
  yield* inSlices(values.length - 1, (start, end) => {
    for (let place = start; place < end; place++) {
      const [row, next] = [order[place], order[place + 1]];
      ranks[next] = values[next] === values[row] ? ranks[row] : place + 1;
    }
  });
  return ranks;
}

/**
 * Harrell's index: of the pairs in which one row is known to have had its event first, the share in which it has the
 * higher risk. Equal risks count half. A row censored at the time of an event outlived it.
 */
export function* measureConcordance({ actual, predicted, weights, events }: Outcome): Steps<number> {
  const hasEvent = (row: number): number => events?.[row] ?? 1;
  const rows = yield* sortRows(actual.length, (row, other) =>
    actual[row] === actual[other] ? hasEvent(row) < hasEvent(other) : actual[row] > actual[other],
  );
  const ranks = yield* rankValues(predicted);
  // A Fenwick tree of the weight of the rows that lasted longer, by the rank of their risk.
  const sums = new Float64Array(rows.length + 1);
  function weighBelow(rank: number): number {
    let weight = 0;
    for (let node = rank; node > 0; node &= node - 1) weight += sums[node];
    return weight;
  }
  let [concordant, pairs, longer, added] = [0, 0, 0, 0];
  const addPairs = (start: number, end: number): void => {
    for (let place = start; place < end; place++) {
      const row = rows[place];
      if (!hasEvent(row)) continue;
      for (; actual[rows[added]] > actual[row] || !hasEvent(rows[added]); added++) {
        const weight = weights?.[rows[added]] ?? 1;
        for (let node = ranks[rows[added]] + 1; node < sums.length; node += node & -node) sums[node] += weight;
        longer += weight;
      }
      const weight = weights?.[row] ?? 1;
      concordant += (weight * (weighBelow(ranks[row]) + weighBelow(ranks[row] + 1))) / 2;
      pairs += weight * longer;
    }
  };
  yield* inSlices(rows.length, addPairs, PARSE_COST);
  return Math.min(1, concordant / pairs);
}

/** Scores the unseen rows of a ranking or a survival, beside one score for all rows. Null if no order can be judged. */
export function* describeOrder(outcome: Outcome, method: Validation['method']): Steps<Validation | null> {
  const measure = outcome.events ? measureConcordance : measureNdcg;
  // Rounding keeps an engine's last bit of `Math.log2` out of the model.
  const score = Math.fround(yield* measure(outcome));
  const guesses = { ...outcome, predicted: new Float64Array(outcome.actual.length) };
  const baseline = outcome.events ? 0.5 : Math.fround(yield* measureNdcg(guesses));
  const scoring = outcome.events ? 'concordanceIndex' : 'ndcg';
  return Number.isNaN(score) ? null : { scoring, score, baseline, method };
}
