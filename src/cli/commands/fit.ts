import type { Command } from 'commander';
import { checkOptions } from '../../core/options/check-fit.js';
import { OPTIONS } from '../../core/options/table.js';
import type { FitOptions } from '../../core/options/types.js';
import type { Table } from '../../data/table.js';
import { showCount, showFigure } from '../../export/figures.js';
import { showName } from '../../export/wording.js';
import { columnsOf } from '../../features/columns.js';
import { fit } from '../../learn/fit.js';
import { type Model, requireState } from '../../model/model.js';
import { loadModel } from '../../store/node-files.js';
import { describeSize, formatImportances, IMPURITY_CAVEAT, measureSize } from '../describe-model.js';
import { blocking } from '../exit.js';
import { addTrainingFlags, type Flags, readFlags } from '../flags.js';
import { addDataArgument, NO_ROWS, readData, withData } from '../input.js';
import { formatFacts, listBriefly } from '../layout.js';
import { openModelOutput } from '../output.js';
import { printNotes, printResult } from '../print.js';
import { addExamples } from '../program.js';
import { onProgress } from '../progress.js';
import { addQueueFlags, readQueueFlags } from '../queue-flags.js';

interface FitFlags extends Flags {
  readonly warmStart?: string;
}

const VALIDATION_HELP = 'The rows that early stopping judges by: a share to hold out, or a file. Default: 0.1.';
const TOP_FEATURE_COUNT = 10;

export function define(command: Command): void {
  command.option('-o, --out <file>', 'Where to save the model.').option('--json', 'Print the summary as JSON.');
  addTrainingFlags(command, { ...OPTIONS, validation: { ...OPTIONS.validation, help: VALIDATION_HELP } });
  addQueueFlags(command);
  addDataArgument(command);
  addExamples(command.action(run), [
    'fit people.csv --target income --out income.treefit',
    'fit houses.csv.gz --target price --ignore id,address --n-estimators 300 --out price.treefit',
    'fit people.csv --target income --algorithm c4.5 --out tree.treefit',
    'fit payments.csv --algorithm isolation-forest --contamination 0.01 --out strange.treefit',
    'fit - --target income --class-weight balanced --json < people.csv',
  ]);
}

async function run(dataPath: string, flags: FitFlags): Promise<void> {
  const queue = await readQueueFlags(flags);
  const warmStart = flags.warmStart === undefined ? undefined : await loadModel(flags.warmStart);
  const heldOutPath = typeof flags.validation === 'string' ? flags.validation : undefined;
  const validation = heldOutPath === undefined ? flags.validation : NO_ROWS;
  let options = checkOptions(readFlags({ ...flags, warmStart, validation, onProgress, ...queue }, OPTIONS));
  // The new model has all the trees of a warm start, so it may take that file's place.
  const save = await openModelOutput(flags.out, [dataPath, heldOutPath]);
  if (heldOutPath !== undefined) options = { ...options, validation: await readData(heldOutPath, flags) };
  const [model, table] = await withData(
    dataPath,
    flags,
    async (rows) => [await fit(rows, options as FitOptions), rows] as const,
  );
  printNotes(model.notes);
  await save(model);
  const summary = blocking(() => summarize(model, table, flags));
  printResult(flags, summary, () => describe(summary, flags));
}

function summarize(model: Model, table: Table, { sampleWeight, out }: Flags) {
  const { task, algorithm, features, classes, importances, options, notes, anomalyThreshold } = model;
  const { schema } = requireState(model, 'fit');
  const { target, targets } = schema;
  const columns = columnsOf(schema);
  const used = new Set([...features, target, ...(targets ?? []), sampleWeight, ...Object.values(schema.roles ?? {})]);
  const [numeric, categorical] = [true, false].map((isNumeric) =>
    columns.flatMap(({ name, categories, isText }) => (!isText && !categories === isNumeric ? name : [])),
  );
  const text = columns.flatMap(({ name, isText }) => (isText ? name : []));
  return {
    ...{ task, algorithm, target, targets, classes, rows: table.rowCount, features, numeric, categorical, text },
    leftOut: table.names.filter((name) => !used.has(name)),
    size: measureSize(model),
    oob: model.oob && { score: model.oob.score, coverage: model.oob.coverage },
    validation: model.validation,
    ...{ anomalyThreshold, importances, options, notes, out: out ?? null },
  };
}

type Summary = ReturnType<typeof summarize>;

function describe(summary: Summary, flags: Flags): string[][] {
  const { task, target, classes, algorithm, size, anomalyThreshold, out } = summary;
  const facts = formatFacts([
    ['Task', target === null ? task : `${task} of ${showName(target)}`],
    ['Targets', listBriefly(summary.targets ?? [])],
    ['Classes', listBriefly(classes)],
    ['Rows', showCount(summary.rows)],
    ['Features', showCount(summary.features.length)],
    ['  Numeric', listBriefly(summary.numeric)],
    ['  Categorical', listBriefly(summary.categorical)],
    ['  Text', listBriefly(summary.text)],
    ['Left out', listBriefly(summary.leftOut)],
    ['Model', `${algorithm}, ${describeSize(size)}`],
    anomalyThreshold === null
      ? ['Score', describeScore(summary, flags)]
      : ['Anomalies', `scores above ${showFigure(anomalyThreshold)}`],
    ['Saved to', out !== null && showName(out)],
  ]);
  const top = summary.importances.slice(0, TOP_FEATURE_COUNT).filter(({ importance }) => importance > 0);
  if (top.length === 0 || anomalyThreshold !== null) return [facts];
  return [
    facts,
    formatImportances(top, 'Impurity decrease'),
    [IMPURITY_CAVEAT, 'For a fairer ranking, run treefit importance <model> <data>.'],
  ];
}

const SCORE_TITLES = {
  accuracy: 'accuracy',
  r2: 'R2',
  pinballLoss: 'pinball loss',
  ndcg: 'NDCG',
  concordanceIndex: 'concordance',
};

function describeScore({ validation, oob }: Summary, { timeOrdered }: Flags): string {
  if (!validation)
    return oob && !timeOrdered ? 'none: too few rows were out of bag' : 'none out of bag; treefit cv gives one';
  const { method, scoring, score, baseline } = validation;
  const scope = oob && oob.coverage < 1 ? `, on ${Math.floor(oob.coverage * 1000) / 10}% of the rows` : '';
  return `${method} ${SCORE_TITLES[scoring]} ${showFigure(score)}${scope}; always guessing gives ${showFigure(baseline)}`;
}
