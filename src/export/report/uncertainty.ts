// The parts of a report that tell how far a single prediction can be trusted.

import { bisector, median, range, sum } from 'd3-array';
import { findQuantiles } from '../../inspect/quantiles.js';
import type { Work } from '../../kernel/work.js';
import { createIntervalFinder } from '../../learn/adjust/conformal.js';
import type { Outcome } from '../../metrics/outcome.js';
import { precisionRecallCurveOf } from '../../metrics/probabilities.js';
import { type Sweep, sweepClass } from '../../metrics/sweep.js';
import { readIntervals } from '../../model/format/validate-adjustments.js';
import { binProbabilities, calibrationChart, thresholdChart } from '../charts/probabilities.js';
import { showCount, showFigure } from '../figures.js';
import { showClass, showNumber, showWeight } from '../wording.js';
import { type Content, figure, gallery, html, type Markup, paragraph, section, table } from './html.js';
import { afford, describeSample, type Subject, sampleRows, WALK_STEPS } from './subject.js';

const THRESHOLDS = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9];
const COVERAGES = [0.5, 0.8, 0.9, 0.95, 0.99];

function tableThresholds(
  { thresholds, truePositives, falsePositives, positives, negatives }: Sweep,
  own: number,
  isWeighted: boolean,
): Markup {
  const show = isWeighted ? showWeight : showCount;
  const { right } = bisector((each: number, sought: number) => sought - each);
  const lines = [...new Set([...THRESHOLDS, own])]
    .sort((first, second) => first - second)
    .map((threshold) => {
      const place = right(thresholds, threshold) - 1;
      const [found, wrong] = [truePositives[place], falsePositives[place]];
      return [
        showNumber(threshold, 3) + (threshold === own ? ' (in use)' : ''),
        ...[found, positives - found, wrong].map((amount) => show(amount)),
        showFigure((found + negatives - wrong) / (positives + negatives), 1),
      ];
    });
  return table(['Threshold', 'Found', 'Missed', 'False alarms', 'Accuracy'], lines);
}

/** Of the positive class, if there is one. Only a model of two classes has a threshold. */
export function describeProbabilities({ state, focus }: Subject, outcome: Outcome): Content {
  const { classes, positive } = state.schema;
  if (!classes || typeof focus !== 'number') return null;
  const sweep = sweepClass(outcome, focus);
  if (sweep.positives === 0 || sweep.negatives === 0) return null;
  const name = showClass(classes[focus]);
  const calibration = figure(
    calibrationChart(binProbabilities(outcome, focus), { classes }),
    `Calibration. On the dashed line, the rows given a probability of 0.2 are ${name} one time in five.`,
  );
  if (classes.length > 2) return section('Calibration', gallery([calibration]));
  const { threshold: saved = 0.5 } = state.output;
  const threshold = focus === positive ? saved : 1 - saved;
  return section(
    'Calibration and threshold',
    paragraph(
      `The model predicts ${name} from a probability of ${showNumber(threshold, 3)}.`,
      'A lower threshold finds more such rows, and raises more false alarms.',
    ),
    gallery([
      calibration,
      figure(
        thresholdChart(precisionRecallCurveOf(sweep, classes[focus]), { threshold }),
        'The effect of the threshold. The upright dashed line is the one in use.',
      ),
      html`<div>${tableThresholds(sweep, threshold, outcome.weights !== null)}</div>`,
    ]),
  );
}

type Interval = readonly [low: number, high: number];

/** For each coverage that the model can vouch for, the intervals of the outcome's first rows. */
function* findIntervals(subject: Subject, { predicted }: Outcome): Work<Map<number, Interval[]>> {
  const { context, state } = subject;
  if (state.output.intervals) {
    const intervals = readIntervals(state.output.intervals);
    const { length } = intervals.errors;
    const vouched = COVERAGES.filter((coverage) => coverage <= (length - 1) / (length + 1));
    const found = new Map<number, Interval[]>();
    for (const coverage of vouched) {
      found.set(coverage, Array.from(predicted, createIntervalFinder(intervals, coverage)));
      yield;
    }
    return found;
  }
  const sample = yield* sampleRows(subject, afford(state.trees.length * WALK_STEPS * 25, 200, predicted.length));
  const ends = COVERAGES.flatMap((coverage) => [(1 - coverage) / 2, (1 + coverage) / 2]);
  const rows = yield* findQuantiles(context, state, sample, ends);
  return new Map(
    COVERAGES.map((coverage, place) => [coverage, rows.map((row) => [row[2 * place], row[2 * place + 1]])]),
  );
}

export function* describeIntervals(subject: Subject, outcome: Outcome): Work<Content> {
  const { state, training } = subject;
  const leaveOut = (reason: string): Markup => section('Intervals', paragraph(reason));
  if (!state.output.intervals) {
    if (!state.kept) return leaveOut('This model has none. Calibrating it on held-out rows would give it some.');
    if (training) return leaveOut('Their coverage needs held-out rows, since the model kept the targets of these.');
  }
  const found = yield* findIntervals(subject, outcome);
  const [first] = found.values();
  if (!first) return leaveOut('The model was calibrated on too few rows to vouch for any.');
  const { actual, weights } = outcome;
  const rows = range(first.length);
  const weightOf = (row: number): number => weights?.[row] ?? 1;
  const showShare = (isCounted: (row: number) => boolean): string =>
    `${((100 * sum(rows, (row) => weightOf(row) * Number(isCounted(row)))) / sum(rows, weightOf)).toFixed(1)}%`;
  const lines: string[][] = [];
  for (const [coverage, intervals] of found) {
    lines.push([
      `${Math.round(coverage * 100)}%`,
      showShare((row) => actual[row] >= intervals[row][0] && actual[row] <= intervals[row][1]),
      showShare((row) => actual[row] < intervals[row][0]),
      showShare((row) => actual[row] > intervals[row][1]),
      showFigure(median(intervals, ([low, high]) => high - low) as number),
    ]);
    yield;
  }
  return section(
    'Intervals',
    paragraph(
      `How often the true value lay inside the interval of each coverage, for ${describeSample(subject, rows.length)}.`,
      'Rows that the model was calibrated on would agree by design.',
    ),
    table(['Coverage', 'Inside', 'Below', 'Above', 'Median width'], lines),
  );
}
