import type { Command } from 'commander';
import { TreefitError } from '../../core/errors.js';
import { refuseOption } from '../../core/options/check.js';
import type { OptionTable } from '../../core/options/table.js';
import { confusionChart } from '../../export/charts/confusion.js';
import { precisionRecallChart, rocChart } from '../../export/charts/curves.js';
import { importanceChart } from '../../export/charts/importance.js';
import { binProbabilities, calibrationChart, thresholdChart } from '../../export/charts/probabilities.js';
import { oobChart, pruningChart } from '../../export/charts/traces.js';
import { CHART_OPTIONS, CONFUSION_CHART_OPTIONS, IMPORTANCE_CHART_OPTIONS } from '../../export/options.js';
import { type ClassCurves, classCurves, requireClassifier } from '../../inspect/class-curves.js';
import { EVALUATE_OPTIONS, evaluate, predictLabelled } from '../../inspect/evaluate.js';
import { OOB_CURVE_OPTIONS, oobCurve } from '../../inspect/oob-curve.js';
import { pruningPath } from '../../inspect/prune.js';
import { LABEL_OPTIONS } from '../../learn/rows/labelled-rows.js';
import type { Outcome } from '../../metrics/outcome.js';
import { precisionRecallCurveOf } from '../../metrics/probabilities.js';
import { sweepClass } from '../../metrics/sweep.js';
import type { Model } from '../../model/model.js';
import { TREE_OPTIONS } from '../../model/tree/pick-tree.js';
import { loadModel } from '../../store/node-files.js';
import { blocking } from '../exit.js';
import { addFlags, type Flags, readFlags } from '../flags.js';
import { withHeldOut } from '../held-out.js';
import { addDataArgument, withData } from '../input.js';
import { addImportanceFlags, measureImportances } from '../measure-importances.js';
import { checkExtension, openTextOutput } from '../output.js';
import { toJsonText } from '../printable.js';
import { addExamples } from '../program.js';
import { onProgress } from '../progress.js';

interface Chart<Figures> {
  readonly summary: string;
  /** What follows the model. */
  readonly example: string;
  readonly addInputs: (command: Command) => void;
  /** What `--json` gives. */
  readonly measure: (model: Model, dataPath: string, flags: Flags) => Figures | Promise<Figures>;
  readonly drawOptions?: OptionTable;
  readonly draw: (figures: Figures, options: object, model: Model) => string;
}

const dataAnd = (table: OptionTable) => (command: Command) => {
  addFlags(command, table);
  addDataArgument(command);
};

const CURVES = {
  example: 'held-out.csv',
  addInputs: dataAnd(EVALUATE_OPTIONS),
  measure: (model: Model, dataPath: string, flags: Flags): Promise<ClassCurves[]> =>
    withHeldOut(model, dataPath, flags, (table) =>
      blocking(() => classCurves(model, table, readFlags(flags, EVALUATE_OPTIONS))),
    ),
};

/** For a chart of one class. */
function measurePositive<Figures>(
  model: Model,
  dataPath: string,
  flags: Flags,
  measure: (outcome: Outcome, label: number) => Figures,
): Promise<Figures> {
  const state = requireClassifier(model, 'chart', ', and no curves');
  return withHeldOut(model, dataPath, flags, (table) => {
    const { outcome, focus } = blocking(() => predictLabelled(state, table, readFlags(flags, EVALUATE_OPTIONS)));
    if (typeof focus !== 'number' || focus >= model.classes.length)
      refuseOption("This chart is of one of the model's classes. Name it in `positive`.");
    if (outcome.actual.includes(focus)) return measure(outcome, focus);
    throw new TreefitError('INVALID_DATA', 'The data has no row of the positive class.');
  });
}

export function define(command: Command): void {
  const examples = [
    addChart(command, 'importance', {
      summary: 'Importances with error bars, measured as by treefit importance.',
      example: 'people.csv --top 10',
      addInputs: addImportanceFlags,
      measure: measureImportances,
      drawOptions: IMPORTANCE_CHART_OPTIONS,
      draw: ({ importances, measure }, options) => importanceChart(importances, { axisLabel: measure, ...options }),
    }),
    addChart(command, 'oob', {
      summary: 'Out-of-bag error against the number of trees. It needs the training data.',
      example: 'people.csv',
      addInputs: dataAnd(OOB_CURVE_OPTIONS),
      measure: (model, dataPath, flags) =>
        withData(dataPath, flags, (table) =>
          oobCurve(model, table, readFlags({ ...flags, onProgress }, OOB_CURVE_OPTIONS)),
        ),
      draw: oobChart,
    }),
    addChart(command, 'roc', {
      summary: 'The ROC curve of the positive class, or of each class.',
      ...CURVES,
      draw: (curves, options, { classes }) =>
        rocChart(new Map(curves.map(({ label, roc }) => [label, roc])), { classes, ...options }),
    }),
    addChart(command, 'precision-recall', {
      summary: 'The precision-recall curve of the positive class, or of each class.',
      ...CURVES,
      draw: (curves, options, { classes }) =>
        precisionRecallChart(new Map(curves.map(({ label, precisionRecall }) => [label, precisionRecall])), {
          classes,
          ...options,
        }),
    }),
    addChart(command, 'calibration', {
      summary: 'How often the positive class came true, against the probability that it was given.',
      ...CURVES,
      measure: (model, dataPath, flags) => measurePositive(model, dataPath, flags, binProbabilities),
      draw: (curve, options, { classes }) => calibrationChart(curve, { classes, ...options }),
    }),
    addChart(command, 'threshold', {
      summary: 'The precision, recall and F1 that each threshold would give the positive class.',
      ...CURVES,
      measure: (model, dataPath, flags) =>
        measurePositive(model, dataPath, flags, (outcome, label) =>
          precisionRecallCurveOf(sweepClass(outcome, label), model.classes[label]),
        ),
      draw: (curve, options, { threshold, positive }) =>
        thresholdChart(curve, {
          ...(threshold !== null && { threshold: curve.positive === positive ? threshold : 1 - threshold }),
          ...options,
        }),
    }),
    addChart(command, 'confusion', {
      summary: 'The confusion matrix.',
      example: 'held-out.csv --normalize',
      addInputs: dataAnd(LABEL_OPTIONS),
      async measure(model, dataPath, flags) {
        requireClassifier(model, 'chart', ' to confuse');
        const { classes, confusion } = await withHeldOut(model, dataPath, flags, (table) =>
          blocking(() => evaluate(model as Model<string, 'classification'>, table, readFlags(flags, LABEL_OPTIONS))),
        );
        return { classes, confusion };
      },
      drawOptions: CONFUSION_CHART_OPTIONS,
      draw: confusionChart,
    }),
    addChart(command, 'pruning', {
      summary: "A tree's size and impurity against --ccp-alpha.",
      example: "--title 'Cost and complexity'",
      addInputs: (chart) => addFlags(chart, TREE_OPTIONS),
      measure: (model, _, flags) => blocking(() => pruningPath(model, readFlags(flags, TREE_OPTIONS))),
      draw: pruningChart,
    }),
  ];
  addExamples(command, examples);
}

/** Adds a chart's subcommand, and gives its example for the parent's help. */
function addChart<Figures>(parent: Command, name: string, chart: Chart<Figures>): string {
  const { summary, drawOptions = CHART_OPTIONS } = chart;
  const example = `chart ${name} income.treefit ${chart.example} --out ${name}.svg`;
  const command = parent
    .command(name)
    .description(summary)
    .argument('<model>', 'A saved model.')
    .option('-o, --out <file>', 'Write to a file instead of standard output.')
    .option('--json', "Write the chart's figures as JSON instead of drawing them.");
  addFlags(command, drawOptions);
  chart.addInputs(command);
  addExamples(command, [example]);
  command.action(async () => {
    const [modelPath, dataPath] = command.args;
    const flags: Flags = command.opts();
    const options = readFlags(flags, drawOptions);
    if (!flags.json) checkExtension(flags.out, 'A chart', '.svg');
    const write = await openTextOutput(flags.out, [modelPath, dataPath]);
    const model = await loadModel(modelPath);
    const figures = await chart.measure(model, dataPath, flags);
    await write([flags.json ? `${toJsonText(figures)}\n` : chart.draw(figures, options, model)]);
  });
  return example;
}
