// A survival tree learns relative risks: observed events over expected ones. A row's expected events are the hazard of
// all the rows at its time.

import type { Steps } from '../../core/steps.js';
import type { Truth } from '../../data/schema.js';
import { inSlices } from '../../data/slices.js';
import { orderByValue } from '../../data/sort-rows.js';

/** A row that was censored before any event has this share of the first step of the hazard, since no leaf may weigh nothing. */
const LEAST_SHARE = 1e-9;
/** If even the heaviest weight is below this, all are scaled up. */
const LEAST_HEAVIEST = 1e-100;
/** No weight is less than this share of the heaviest. */
const LEAST_WEIGHT_SHARE = 1e-30;

/** A weight times a hazard is about the square of a ratio of weights, which must neither vanish nor overflow. */
export function boundWeights(weights: Float64Array | null): Float64Array | null {
  if (!weights) return null;
  const heaviest = weights.reduce((most, weight) => Math.max(most, weight));
  const unit = heaviest < LEAST_HEAVIEST ? heaviest : 1;
  return weights.map((weight) => Math.max(weight / unit, (heaviest / unit) * LEAST_WEIGHT_SHARE));
}

/** Nelson and Aalen's hazard at each row's time, negated if the row was censored. `order` lists the rows by time. */
export function* listExpectedEvents({ targets, events, weights }: Truth, order: Uint32Array): Steps<Float64Array> {
  const expectedEvents = new Float64Array(order.length);
  const last = order.length - 1;
  let [atRisk, observed, firstStep] = [0, 0, 1];
  yield* inSlices(order.length, (start, end) => {
    for (let place = last - start; place > last - end; place--) {
      const row = order[place];
      const weight = weights ? weights[row] : 1;
      atRisk += weight;
      observed += weight * (events as Float64Array)[row];
      if (observed === 0 || (place > 0 && targets[order[place - 1]] === targets[row])) continue;
      firstStep = expectedEvents[place] = observed / atRisk;
      observed = 0;
    }
  });
  let hazard = 0;
  yield* inSlices(order.length, (start, end) => {
    for (let place = start; place < end; place++) {
      hazard += expectedEvents[place];
      expectedEvents[place] = (hazard || firstStep * LEAST_SHARE) * (events?.[order[place]] ? 1 : -1);
    }
  });
  return expectedEvents;
}

/** Each row's observed less expected events. Its mean is 0 at an average risk, however long rows were followed. */
export function* listExcessEvents(truth: Truth): Steps<Float64Array> {
  const { targets } = truth;
  const order = yield* orderByValue(targets);
  const expectedEvents = yield* listExpectedEvents(truth, order);
  const excesses = new Float64Array(order.length);
  yield* inSlices(order.length, (start, end) => {
    for (let place = start; place < end; place++) {
      excesses[order[place]] = expectedEvents[place] > 0 ? 1 - expectedEvents[place] : expectedEvents[place];
    }
  });
  return excesses;
}
