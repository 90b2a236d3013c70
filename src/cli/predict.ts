import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { TreefitError } from '../core/errors.js';
import { replaceFile } from '../core/node-replace-file.js';
import { checkRunOptions, type RunOptions, refuseOption } from '../core/options.js';
import { NAMES } from '../core/options-rules.js';
import type { Label } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import { findRepeat } from '../data/names.js';
import { loadModel, type Model, type Table } from '../index.js';
import { requireState } from '../model/model.js';
import { predictRows, type Reading } from '../model/predict-rows.js';
import { decide, probabilitiesOf } from '../model/totals.js';
import { execute } from '../parallel/execute.js';
import { interruption, withoutInterruption } from './exit.js';
import { addDataArgument, checkOutput, readDataBatches, STANDARD_STREAM } from './files.js';
import { addFlags, addOptionFlags, readOptionFlags } from './flags.js';
import { type Answers, csvHeader, formatCsv, formatJson, type Heading } from './predictions.js';

interface PredictFlags {
  readonly proba?: boolean;
  readonly keep?: readonly string[];
  readonly out?: string;
  readonly json?: boolean;
}

/** Bounds the answers that are in memory at once, however many classes there are. A row's list costs as much as some cells. */
const MOST_CELLS = 1 << 20;
const CELLS_PER_LIST = 8;

const EXAMPLES = `
Examples:
  treefit predict income.treefit people.csv
  treefit predict income.treefit people.parquet --keep id --proba --out predictions.csv
  cat people.csv | treefit predict income.treefit - --json`;

export function addPredictCommand(program: Command): void {
  const command = program
    .command('predict')
    .description('Print a prediction for each row, as CSV.')
    .argument('<model>', 'A saved model.')
    .option('--proba', 'Add the probability of each class.')
    .option('-o, --out <file>', 'Write to a file instead of standard output.')
    .option('--json', 'Write JSON instead of CSV.');
  addFlags(command, {
    keep: { rule: NAMES, argument: 'columns', help: 'Columns to copy to the output, such as an id.' },
  });
  addOptionFlags(command, ['threads']);
  addDataArgument(command);
  command.addHelpText('after', EXAMPLES).action(runPredict);
}

async function runPredict(modelPath: string, dataPath: string, flags: PredictFlags): Promise<void> {
  const { proba, json, keep = [], out = STANDARD_STREAM } = flags;
  const options = checkRunOptions({ ...readOptionFlags(flags, ['threads']), signal: interruption });
  if (out !== STANDARD_STREAM) await checkOutput(out, [modelPath, dataPath]);
  const model = await loadModel(modelPath);
  if (proba && model.task === 'regression') {
    throw new TreefitError('WRONG_TASK', `--proba is for classification, and ${modelPath} is a regression model.`);
  }

  const classes = proba ? model.classes : [];
  const heading = { kept: keep, classes };
  const repeat = findRepeat(json ? [...keep, 'prediction', 'probabilities'] : csvHeader(heading));
  if (repeat !== undefined) refuseOption(`--keep would give the output two columns named ${showValue(repeat)}.`);

  const batches = readDataBatches(dataPath, flags, [...model.features, ...keep]);
  const text = (json ? formatJson : formatCsv)(heading, predictBatches(model, batches, heading, options));
  if (out === STANDARD_STREAM) await pipeline(text, process.stdout, { end: false });
  else await withoutInterruption(replaceFile(out, text));
}

async function* predictBatches(
  model: Model,
  batches: AsyncIterable<Table>,
  { kept, classes }: Heading,
  options: RunOptions,
): AsyncGenerator<Answers> {
  const state = requireState(model, 'predict');
  // The label and the probabilities both come from the totals, so the trees are walked once.
  const reading: Reading<Label[], Label[][]> = {
    createList: (rowCount) => new Array(rowCount),
    read(totals, row) {
      const decision = decide(totals, row, state.schema);
      return [state.schema.classes?.[decision] ?? decision, ...probabilitiesOf(totals, row, classes.length)];
    },
  };
  const mostRows = Math.ceil(MOST_CELLS / (kept.length + classes.length + CELLS_PER_LIST));
  for await (const batch of batches) {
    for (const part of cutUp(batch, mostRows)) {
      const texts = kept.map((name) => part.text(name));
      yield { kept: texts, rows: await execute((engine) => predictRows(engine, state, part, reading), options) };
    }
  }
}

function* cutUp(table: Table, mostRows: number): Generator<Table> {
  if (table.rowCount <= mostRows) return yield table;
  for (let start = 0; start < table.rowCount; start += mostRows) {
    yield table.take(Uint32Array.from({ length: Math.min(mostRows, table.rowCount - start) }, (_, row) => start + row));
  }
}
