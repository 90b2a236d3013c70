// Split conformal intervals. Errors are measured in units of their usual size at the same prediction, so that an
// interval is narrow where the model is good, and all held-out rows still share one distribution.

import { bisectLeft, mean, sum } from 'd3-array';
import { listIndexes } from '../../core/arrays.js';
import { TreefitError } from '../../core/errors.js';
import type { Outcome } from '../../metrics/outcome.js';
import type { Intervals } from '../../model/adjustments.js';

const ROWS_PER_SPREAD = 200;
const MOST_SPREADS = 10;
/** The least spread, as a share of the mean error. A run of exact predictions must not make every other error look vast. */
const LEAST_SPREAD = 0.05;
/** Enough for a coverage of 0.999. */
const MOST_QUANTILES = 1999;
/** More rows would not move a quantile, and sorting them would hold the event loop. */
const MOST_ROWS = 40_000;

/** The value at a fractional index, on the line between its neighbours. */
function interpolate(values: readonly number[], place: number): number {
  const below = Math.max(0, Math.min(values.length - 1, Math.floor(place)));
  const step = (values[below + 1] ?? values[below]) - values[below];
  return values[below] + step * Math.max(0, place - below);
}

function spreadAt({ predictions, spreads }: Pick<Intervals, 'predictions' | 'spreads'>, prediction: number): number {
  const above = bisectLeft(predictions, prediction);
  if (above === 0 || above === predictions.length) return interpolate(spreads, above);
  const share = (prediction - predictions[above - 1]) / (predictions[above] - predictions[above - 1]);
  return interpolate(spreads, above - 1 + share);
}

/** Null without two rows, which the narrowest interval needs. */
export function fitIntervals({ actual, predicted, weights }: Outcome): Intervals | null {
  const count = Math.min(actual.length, MOST_ROWS);
  if (count < 2) return null;
  const rows = listIndexes(count).map((place) => Math.floor((place * actual.length) / count));
  const sizeOf = (row: number): number => Math.abs(actual[row] - predicted[row]);
  const least = LEAST_SPREAD * (mean(rows, sizeOf) as number) || 1;
  const binCount = Math.max(1, Math.min(MOST_SPREADS, Math.floor(count / ROWS_PER_SPREAD)));
  rows.sort((left, right) => predicted[left] - predicted[right]);
  const bins = Array.from({ length: binCount }, (_, bin) =>
    rows.subarray((bin * count) / binCount, ((bin + 1) * count) / binCount),
  );
  const curve = {
    predictions: bins.map((bin) => predicted[bin[bin.length >> 1]]),
    spreads: bins.map((bin) => Math.max(least, mean(bin, sizeOf) as number)),
  };

  const scaled = Array.from(rows, (row) => ({
    error: (actual[row] - predicted[row]) / spreadAt(curve, predicted[row]),
    weight: weights ? weights[row] : 1,
  })).sort((left, right) => left.error - right.error);
  const length = Math.min(count, MOST_QUANTILES);
  const total = sum(scaled, ({ weight }) => weight);
  let [place, passed] = [0, scaled[0].weight];
  const errors = Array.from({ length }, (_, index) => {
    while (passed < (total * (index + 1)) / (length + 1) && place < count - 1) passed += scaled[++place].weight;
    return Number(scaled[place].error.toPrecision(5)) + 0;
  });
  return { ...curve, errors, isNonNegative: actual.every((target) => target >= 0) };
}

/** Gives the function from a prediction to its interval, which misses as often on one side as on the other. */
export function createIntervalFinder(intervals: Intervals, coverage: number): (prediction: number) => [number, number] {
  const { errors, isNonNegative } = intervals;
  const place = ((errors.length + 1) * (1 - coverage)) / 2 - 1;
  if (place < -1e-9) {
    const most = Math.floor((1000 * (errors.length - 1)) / (errors.length + 1)) / 1000;
    const problem = `The model's held-out rows vouch for a \`coverage\` of at most ${most}, not ${coverage}.`;
    const advice = errors.length < MOST_QUANTILES ? 'Ask for less, or calibrate on more rows.' : 'Ask for less.';
    throw new TreefitError('INVALID_OPTION', `${problem} ${advice}`);
  }
  const [low, high] = [interpolate(errors, place), interpolate(errors, errors.length - 1 - place)];
  const floor = isNonNegative ? 0 : -Infinity;
  return (prediction) => {
    const spread = spreadAt(intervals, prediction);
    return [Math.max(floor, prediction + low * spread), Math.max(floor, prediction + high * spread)];
  };
}
