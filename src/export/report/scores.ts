import type { Label } from '../../core/settings.js';
import { takeValues } from '../../data/column.js';
import { scoreClasses } from '../../inspect/evaluate.js';
import type { Work } from '../../kernel/work.js';
import type { Fitting } from '../../learn/plan.js';
import type { LabelledRows } from '../../learn/rows/labelled-rows.js';
import { viewOrder } from '../../learn/stage/stage.js';
import { voteOutOfBag } from '../../learn/vote-out-of-bag.js';
import { guessOutcome } from '../../metrics/baseline.js';
import { openOutcome, readTotals } from '../../metrics/from-totals.js';
import { confusionOf } from '../../metrics/labels.js';
import type { Outcome } from '../../metrics/outcome.js';
import { precisionRecallCurveOf, rocCurveOf } from '../../metrics/probabilities.js';
import { guessQuantile } from '../../metrics/quantile-baseline.js';
import { listScorings, scoreByName } from '../../metrics/scoring.js';
import { sweepClass } from '../../metrics/sweep.js';
import { predictTotals } from '../../model/predict/batch-walker.js';
import { totalsPerRow } from '../../model/predict/totals.js';
import { confusionChart } from '../charts/confusion.js';
import { precisionRecallChart, rocChart } from '../charts/curves.js';
import { scatterChart } from '../charts/scatter.js';
import { count, metricTitle, showCount, showFigure } from '../figures.js';
import { describeValidation } from '../outputs.js';
import { showName, showWeight } from '../wording.js';
import { type Content, type Fact, facts, figure, gallery, paragraph, section, table } from './html.js';
import {
  afford,
  chooseClasses,
  describeClassChoice,
  describeSample,
  MOST_SAMPLED_ROWS,
  type Subject,
  sampleRows,
  WALK_STEPS,
} from './subject.js';
import { describeIntervals, describeProbabilities } from './uncertainty.js';

const MOST_TABLED_CLASSES = 30;
const MOST_DOTS = 2000;
/** The cost of ranking one row for one class. */
const RANKING_STEPS = 500;

function* scoreDirectly({ context, state }: Subject, sample: LabelledRows): Work<Outcome> {
  const outcome = openOutcome(sample.classes, sample, true);
  yield* predictTotals(context.engine, state, sample, (...slice) => readTotals(outcome, state, ...slice));
  return outcome;
}

/** Leaves out the rows that every tree drew. */
function* scoreOutOfBag({ state, drawn }: Subject, training: Fitting, sample: LabelledRows): Work<Outcome> {
  const width = totalsPerRow(state.schema);
  const places = new Map(Array.from(drawn.subarray(0, sample.rowCount), (row, place) => [row, place]));
  const order = viewOrder(training.engine, training.order, training.data.rowCount);
  const totals = new Float64Array(sample.rowCount * width);
  yield* voteOutOfBag(training, state.trees, [state.trees.length], (_, slice, first, rowCount) => {
    for (let row = 0; row < rowCount; row++) {
      const place = places.get(order ? order[first + row] : first + row);
      if (place !== undefined) totals.set(slice.subarray(row * width, (row + 1) * width), place * width);
    }
  });
  const covered = Uint32Array.from(places.values()).filter((place) => totals[(place + 1) * width - 1] > 0);
  const weights = sample.weights && (yield* takeValues(sample.weights, covered));
  const outcome = openOutcome(sample.classes, { targets: yield* takeValues(sample.targets, covered), weights }, true);
  for (const [row, place] of covered.entries()) readTotals(outcome, state, totals.subarray(place * width), row, 1);
  return outcome;
}

function drawCurves(subject: Subject, outcome: Outcome, classes: readonly Label[]): Content[] {
  const all = chooseClasses(subject).map((index) => [classes[index], sweepClass(outcome, index)] as const);
  const sweeps = all.filter(([, { positives, negatives }]) => positives > 0 && negatives > 0);
  if (sweeps.length === 0) return [];
  const absent = all.filter(([, { positives }]) => positives === 0).map(([label]) => showName(label));
  const against = classes.length > 2 ? ' Each class is against the rest.' : '';
  const scope = against + (absent.length > 0 ? ` No row is of ${absent.join(' or ')}.` : '');
  const roc = new Map(sweeps.map(([label, sweep]) => [label, rocCurveOf(sweep, label)]));
  const precisionRecall = new Map(sweeps.map(([label, sweep]) => [label, precisionRecallCurveOf(sweep, label)]));
  return [
    figure(rocChart(roc, { classes }), `ROC curve.${scope}`),
    figure(precisionRecallChart(precisionRecall, { classes }), `Precision against recall.${scope}`),
  ];
}

function describeClasses(subject: Subject, outcome: Outcome, classes: readonly Label[]): Content {
  const fits = classes.length <= MOST_TABLED_CLASSES;
  const scores = scoreClasses(outcome, classes);
  const shown = fits
    ? scores
    : scores.sort((first, second) => second.support - first.support).slice(0, MOST_TABLED_CLASSES);
  const lines = shown.map(({ label, precision, recall, f1, support }) => [
    showName(label),
    outcome.weights ? showWeight(support) : showCount(support),
    ...[precision, recall, f1].map((score) => showFigure(score, 1)),
  ]);
  const confusion = fits && figure(confusionChart({ classes, confusion: confusionOf(outcome) }), 'Confusion matrix.');
  return [
    gallery([...drawCurves(subject, outcome, classes), confusion]),
    !fits && paragraph(`These are the ${shown.length} commonest of ${showCount(classes.length)} classes.`),
    table(['Class', outcome.weights ? 'Weight' : 'Rows', 'Precision', 'Recall', 'F1'], lines),
  ];
}

function describeNumbers({ state }: Subject, { actual, predicted }: Outcome): Content {
  const [truths, predictions] = [actual, predicted].map((values) => Array.from(values.subarray(0, MOST_DOTS)));
  return gallery([
    figure(
      scatterChart(truths, predictions, state.schema.target),
      `A dot for each of ${count(truths.length, 'row')}. Perfect predictions would lie on the line.`,
    ),
  ]);
}

export function* describeScores(subject: Subject): Work<Content> {
  const { state, settings, training, focus, rows } = subject;
  const { classes } = rows;
  const steps =
    (training ? 0 : state.trees.length * WALK_STEPS) +
    (classes?.length ?? 1) * RANKING_STEPS +
    rows.columns.length * 10;
  const sample = yield* sampleRows(subject, afford(steps, 1000, MOST_SAMPLED_ROWS));
  const outcome = yield* training ? scoreOutOfBag(subject, training, sample) : scoreDirectly(subject, sample);
  const uncovered = sample.rowCount - outcome.actual.length;
  if (outcome.actual.length === 0) return section('Scores', paragraph('No tree left out any of these rows.'));
  const guessed = guessOutcome(outcome);
  const ofQuantile = yield* guessQuantile(outcome, settings);
  const { validation } = state;
  const scores: Fact[] = [];
  for (const name of listScorings({ classes }, settings)) {
    const show = (score: number): string => showFigure(score, classes || name === 'r2' ? 1 : undefined);
    const score = show(scoreByName(name, outcome, focus, settings));
    const baseline = show(ofQuantile[name] ?? scoreByName(name, guessed, focus, settings));
    const estimate = validation?.scoring === name && `Own estimate: ${show(validation.score)}`;
    scores.push([metricTitle(name), score, `Guessing: ${baseline}`, estimate]);
    yield;
  }
  const whose =
    typeof focus === 'number' ? `those of the class ${showName(classes?.[focus] as Label)}` : 'means over the classes';
  const main = section(
    training ? 'Scores out of bag' : 'Scores',
    paragraph(
      `On ${describeSample(subject, sample.rowCount)}${uncovered > 0 ? `, but for ${showCount(uncovered)} that every tree drew` : ''}.`,
      classes !== null && `ROC AUC, average precision, precision, recall and F1 are ${whose}.`,
      `Guessing is always answering ${classes ? "the commonest class, with the classes' shares as probabilities" : 'the mean'}.`,
      'pinballLoss' in ofQuantile && "For the pinball loss, it is the rows' own quantile.",
      describeClassChoice(subject),
    ),
    validation ? paragraph(`The model's own estimate, from its fit, is ${describeValidation(validation)}.`) : null,
    facts('scores', scores),
    classes ? describeClasses(subject, outcome, classes) : describeNumbers(subject, outcome),
  );
  return [main, classes ? describeProbabilities(subject, outcome) : yield* describeIntervals(subject, outcome)];
}
