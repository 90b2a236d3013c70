// A forest's curves come from groups of training rows of like risk. Unlike the rows of a leaf, a group is large and is
// tied to no value of a feature, so the model lists no row.

import { bisectRight } from 'd3-array';
import { listIndexes } from '../../core/arrays.js';
import type { Steps } from '../../core/steps.js';
import { foldSlices, inSlices } from '../../data/slices.js';
import { listMembers } from '../../folds/deal-rows.js';
import type { Work } from '../../kernel/work.js';
import type { Checkpoints } from '../../model/predict/vote-at-checkpoints.js';
import type { RiskGroups } from '../../model/survival-curves.js';
import type { Tree } from '../../model/tree/tree.js';
import type { Fitting } from '../plan.js';
import { viewOrder } from '../stage/stage.js';
import { voteOutOfBag } from '../vote-out-of-bag.js';
import { voteOnStaged } from '../vote-staged.js';
import { thinSteps } from './thin-steps.js';

const FEWEST_GROUP_ROWS = 10;
/** A group spans at least this, since out of bag even rows with the same features get risks that differ a little. */
const LEAST_RISK_RATIO = 1.2;
const MOST_GROUPS = 32;
const MOST_PERIODS = 32;
/** The borders of groups are found among at most about this many risks. */
const SAMPLED_RISKS = 2 ** 15;

/** Rows by their places among the staged rows, which are in order of time. */
type Places = Uint32Array;

interface Cohort {
  readonly rowAt: Uint32Array;
  readonly times: Float64Array;
  readonly weights: Float64Array | null;
  /** By place, negated if the row was censored. */
  readonly expectedEvents: Float64Array;
}

interface Curve {
  readonly times: Float64Array;
  readonly chances: Float64Array;
  /** The observed events over the expected. */
  readonly risk: number;
  readonly eventCount: number;
}

/** Kaplan and Meier's estimate. */
function* traceCurve({ rowAt, times, weights, expectedEvents }: Cohort, places: Places): Steps<Curve> {
  // Both are filled from their ends.
  const [eventTimes, steps] = [new Float64Array(places.length), new Float64Array(places.length)];
  let first = places.length;
  let [outliving, ending, observed, expected, eventCount] = [0, 0, 0, 0, 0];
  const last = places.length - 1;
  yield* inSlices(places.length, (start, end) => {
    for (let index = last - start; index > last - end; index--) {
      const place = places[index];
      const [time, weight] = [times[rowAt[place]], weights ? weights[rowAt[place]] : 1];
      expected += weight * Math.abs(expectedEvents[place]);
      if (expectedEvents[place] > 0) {
        ending += weight;
        eventCount++;
      } else outliving += weight;
      if (ending === 0 || (index > 0 && times[rowAt[places[index - 1]]] === time)) continue;
      eventTimes[--first] = time;
      steps[first] = outliving / (outliving + ending);
      outliving += ending;
      observed += ending;
      ending = 0;
    }
  });
  const chances = steps.subarray(first);
  yield* inSlices(chances.length - 1, (start, end) => {
    for (let index = start; index < end; index++) chances[index + 1] *= chances[index];
  });
  return { times: eventTimes.subarray(first), chances, risk: observed / expected, eventCount };
}

/** Each staged row's risk, or NaN where every tree drew the row. */
function* predictRisks(fitting: Fitting, trees: readonly Tree[], isOutOfBag: boolean): Work<Float64Array> {
  const risks = new Float64Array(fitting.data.rowCount);
  const read: Checkpoints['read'] = (_, totals, firstRow, count) => {
    for (let row = 0; row < count; row++) risks[firstRow + row] = totals[row * 2] / totals[row * 2 + 1];
  };
  yield* isOutOfBag ? voteOutOfBag(fitting, trees, [trees.length], read) : voteOnStaged(fitting, trees, read);
  return risks;
}

/** The least risk of each group but the first. Groups are about equal, unless many rows have like risks. */
function chooseBorders(sorted: Float64Array, rowCount: number): number[] {
  let groupCount = 1;
  while (groupCount < MOST_GROUPS && (groupCount + 1) ** 3 <= rowCount) groupCount++;
  const size = Math.max(FEWEST_GROUP_ROWS, Math.floor(sorted.length / groupCount));
  const borders: number[] = [];
  for (let start = 0; ; ) {
    start = bisectRight(sorted, Math.max(sorted[start] * LEAST_RISK_RATIO, sorted[start + size - 1] ?? Infinity));
    if (sorted.length - start < Math.max(FEWEST_GROUP_ROWS, size / 2)) return borders;
    borders.push(sorted[start]);
  }
}

/** Leaves out the rows that have no risk. */
function* groupByRisk(risks: Float64Array): Steps<Places[]> {
  // An odd stride keeps clear of rows that alternate.
  const stride = Math.floor(risks.length / SAMPLED_RISKS) | 1;
  const sample = new Float64Array(Math.ceil(risks.length / stride)).map((_, index) => risks[index * stride]);
  const borders = chooseBorders(sample.filter((risk) => risk >= 0).sort(), risks.length);
  const count = borders.length + 1;
  const ofRow = new Uint8Array(risks.length);
  const deal = (start: number, end: number): void => {
    for (let place = start; place < end; place++)
      ofRow[place] = risks[place] >= 0 ? bisectRight(borders, risks[place]) : count;
  };
  yield* inSlices(risks.length, deal, 8);
  const placesOf = yield* listMembers({ ofRow, count: count + 1 });
  return Array.from({ length: count }, (_, group) => placesOf(group));
}

/** The chance of survival falls by about as much in each period. They are few, so that they single out no event. */
function choosePeriodEnds(chances: readonly number[], eventCount: number): number[] {
  const count = Math.min(MOST_PERIODS, Math.ceil(Math.sqrt(eventCount)));
  if (chances.length <= count) return [...chances.keys()];
  const fall = 1 - (chances.at(-1) as number);
  const passed = chances.map((chance) => Math.floor((count * (1 - chance)) / fall));
  return [...chances.keys()].filter((place) => passed[place] > (passed[place - 1] ?? 0) || place === passed.length - 1);
}

/** `hasSameDraws` says that every tree was drawn from these rows, as this fit would draw it. */
export function* estimateRiskGroups(fitting: Fitting, trees: readonly Tree[], hasSameDraws: boolean): Work<RiskGroups> {
  const { engine, data, order, weights, settings } = fitting;
  const rowAt = (viewOrder(engine, order, data.rowCount) as Uint32Array).slice();
  const cohort = { rowAt, times: data.targets, weights, expectedEvents: fitting.expectedEvents as Float64Array };
  const whole = yield* traceCurve(cohort, listIndexes(data.rowCount));
  const [times, chances] = [whole.times, whole.chances].map(thinSteps);
  const periodEnds = choosePeriodEnds(chances, whole.eventCount);

  const hasSplits = trees.some(({ features }) => features.length > 0);
  const outOfBag = hasSplits && settings.bootstrap && hasSameDraws ? yield* predictRisks(fitting, trees, true) : null;
  let found = 0;
  const isHonest = outOfBag?.some((risk) => risk >= 0 && ++found === FEWEST_GROUP_ROWS);
  const risks = outOfBag && isHonest ? outOfBag : yield* predictRisks(fitting, trees, false);
  const groups: { risk: number; chances: number[] }[] = [];
  for (const places of yield* groupByRisk(risks)) {
    const curve = yield* traceCurve(cohort, places);
    const total = yield* foldSlices(places.length, (sum, start, end) => {
      for (let index = start; index < end; index++) sum += risks[places[index]];
      return sum;
    });
    // Risks that rows gave themselves part the groups too well, so such a group stands for the risk that it shows.
    const risk = hasSplits && !isHonest ? curve.risk : total / places.length;
    const chanceAt = (end: number): number => curve.chances[bisectRight(curve.times, times[end]) - 1] ?? 1;
    groups.push({ risk, chances: periodEnds.map(chanceAt) });
  }
  groups.sort((left, right) => left.risk - right.risk);
  return {
    ...{ times, chances, periodEnds },
    risks: groups.map(({ risk }) => risk),
    groupChances: groups.map((group) => group.chances),
  };
}
