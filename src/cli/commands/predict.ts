import type { Command } from 'commander';
import { TreefitError } from '../../core/errors.js';
import type { PredictOptions } from '../../core/options/run.js';
import { type OptionTable, pickOptions } from '../../core/options/table.js';
import type { Label } from '../../core/settings.js';
import { showValue } from '../../core/show-value.js';
import { withExposure } from '../../data/exposure.js';
import type { Table } from '../../data/table.js';
import { count } from '../../export/figures.js';
import { sourceSchema } from '../../features/columns.js';
import { INTERVAL_OPTIONS, type IntervalOptions, predictInterval, requireIntervals } from '../../inspect/intervals.js';
import {
  predictQuantiles,
  QUANTILE_OPTIONS,
  type QuantileOptions,
  requireKeptTargets,
} from '../../inspect/quantiles.js';
import { predictSurvival, requireCurves, SURVIVAL_OPTIONS } from '../../inspect/survival.js';
import { findUnseen } from '../../inspect/unseen.js';
import { Model, requireState } from '../../model/model.js';
import { predictRows, type Reading } from '../../model/predict/predict-rows.js';
import { decide, probabilitiesOf } from '../../model/predict/totals.js';
import { answerTargets, requireOneTarget } from '../../model/several-targets.js';
import { execute } from '../../parallel/execute.js';
import { loadModel } from '../../store/node-files.js';
import { interruption } from '../exit.js';
import { addFlags, type Flags, readFlags } from '../flags.js';
import { addDataArgument, readDataBatches } from '../input.js';
import { openTextOutput } from '../output.js';
import { type Answers, csvHeader, formatCsv, formatJson, type Heading } from '../predictions.js';
import { printNotice } from '../print.js';
import { addExamples } from '../program.js';
import { checkHeader, cutUp, ROW_OPTIONS, type RowOptions, withProgress } from '../row-by-row.js';

interface PredictFlags extends Flags {
  readonly proba?: boolean;
}

type ExtraOptions = QuantileOptions & IntervalOptions & { readonly times?: readonly number[] };

const PREDICT_OPTIONS: OptionTable = {
  quantiles: QUANTILE_OPTIONS.quantiles,
  coverage: INTERVAL_OPTIONS.coverage,
  times: SURVIVAL_OPTIONS.times,
  unknownCategory: {
    ...pickOptions('unknownCategory').unknownCategory,
    help: 'What a category not seen in training is: missing or error. Default: as the model was fitted.',
  },
  ...ROW_OPTIONS,
};
const MOST_NAMED_COLUMNS = 3;

export function define(command: Command): void {
  command
    .argument('<model>', 'A saved model.')
    .option('--proba', 'Add the probability of each class, or of each of several labels.')
    .option('-o, --out <file>', 'Write to a file instead of standard output.')
    .option('--json', 'Write JSON instead of CSV.');
  addFlags(command, PREDICT_OPTIONS);
  addDataArgument(command);
  addExamples(command.action(run), [
    'predict income.treefit people.csv',
    'predict income.treefit people.parquet --keep id --proba --out predictions.csv',
    'predict price.treefit houses.csv --quantiles 0.05,0.95',
    'predict price.treefit houses.csv --coverage 0.9',
    'predict survival.treefit patients.csv --times 365,730',
    'predict income.treefit - --json < people.csv',
  ]);
}

async function run(modelPath: string, dataPath: string, flags: PredictFlags): Promise<void> {
  const { proba, json, out } = flags;
  const {
    keep = [],
    quantiles,
    coverage,
    times,
    threads,
    unknownCategory,
  } = readFlags<PredictOptions & RowOptions & ExtraOptions>(flags, PREDICT_OPTIONS);
  const write = await openTextOutput(out, [modelPath, dataPath]);
  const saved = requireState(await loadModel(modelPath), 'predict');
  const model = new Model({ ...saved, unknownCategory: unknownCategory ?? saved.unknownCategory }, execute);
  if (proba && model.task !== 'classification') {
    const kind = model.task === 'anomaly-detection' ? 'an isolation forest' : `a ${model.task} model`;
    throw new TreefitError('WRONG_TASK', `--proba is for classification, and ${modelPath} is ${kind}.`);
  }

  if (quantiles || coverage) requireOneTarget(saved, quantiles ? '--quantiles' : '--coverage');
  if (quantiles) requireKeptTargets(requireState(model, 'predict'));
  if (coverage) requireIntervals(requireState(model, 'predict'));
  if (times) requireCurves(saved);
  const classes = proba ? model.classes : [];
  const extras =
    model.anomalyThreshold === null
      ? [
          ...(quantiles ?? []).map((each) => `quantile_${each}`),
          ...(coverage ? ['low', 'high'] : []),
          ...(times ?? []).map((time) => `survival_${time}`),
        ]
      : ['anomaly'];
  const heading = { kept: keep, targets: model.targets, extras, classes };
  checkHeader(json ? [...keep, 'prediction', ...extras, 'probabilities'] : csvHeader(heading), keep);

  const batches = readDataBatches(dataPath, flags, [
    ...withExposure(sourceSchema(saved.schema)).features.map(({ name }) => name),
    ...keep,
  ]);
  const answers = predictBatches(model, noteUnseen(model, batches), heading, {
    quantiles,
    coverage,
    times,
    threads,
    signal: interruption,
  });
  await write((json ? formatJson : formatCsv)(heading, withProgress(answers, 'Predicting', out)));
}

/** Passes the batches on, and then says how many rows had a category that counted as missing. */
async function* noteUnseen(model: Model, batches: AsyncIterable<Table>): AsyncGenerator<Table> {
  const examples = new Map<string, string>();
  let [unseenRows, rows] = [0, 0];
  for await (const batch of batches) {
    yield batch;
    const unseen = findUnseen(requireState(model, 'predict'), batch);
    [unseenRows, rows] = [unseenRows + unseen.rowCount, rows + batch.rowCount];
    for (const [column, text] of unseen.examples) examples.set(column, examples.get(column) ?? text);
  }
  if (unseenRows === 0) return;
  const named = [...examples]
    .slice(0, MOST_NAMED_COLUMNS)
    .map(([column, text]) => `${showValue(text)} in ${showValue(column)}`);
  const problem = `${unseenRows} of ${count(rows, 'row')} had unseen categories, which counted as missing`;
  printNotice('note', `${problem}, such as ${named.join(', ')}. See treefit check.`);
}

async function* predictBatches(
  model: Model,
  batches: AsyncIterable<Table>,
  { kept, extras = [], classes }: Heading,
  { quantiles, coverage, times, ...options }: ExtraOptions,
): AsyncGenerator<Answers> {
  const state = requireState(model, 'predict');
  // The label and the probabilities both come from the totals, so the trees are walked once.
  const reading: Reading<Label[], Label[][]> = {
    createList: (rowCount) => new Array(rowCount),
    read(totals, row, exposure) {
      if (model.targets) {
        const values = probabilitiesOf(totals, row, state);
        return answerTargets(values, state.schema).concat(classes.length > 0 ? values : []);
      }
      const decision = decide(totals, row, state) * exposure;
      if (model.anomalyThreshold !== null) return [decision, decision > model.anomalyThreshold];
      return [
        state.schema.classes?.[decision] ?? decision,
        ...(classes.length > 0 ? probabilitiesOf(totals, row, state) : []),
      ];
    },
  };
  for await (const part of cutUp(
    batches,
    kept.length + extras.length + classes.length + (model.targets?.length ?? 0) * 2,
  )) {
    const texts = kept.map((name) => part.text(name));
    const rows = await execute((engine) => predictRows(engine, state, part, reading), options);
    const levels = quantiles && (await predictQuantiles(model, part, { ...options, quantiles }));
    const bounds = coverage ? await predictInterval(model, part, { ...options, coverage }) : undefined;
    const curves = times && (await predictSurvival(model, part, { ...options, times }));
    const extend = (row: Label[], index: number): Label[] =>
      row.concat(levels?.[index] ?? [], bounds?.[index] ?? [], curves?.[index] ?? []);
    yield { kept: texts, rows: levels || bounds || curves ? rows.map(extend) : rows };
  }
}
