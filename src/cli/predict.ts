import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { TreefitError } from '../core/errors.js';
import { replaceFile } from '../core/node-replace-file.js';
import { checkRunOptions } from '../core/options.js';
import { loadModel } from '../index.js';
import { withoutInterruption } from './exit.js';
import { addDataArgument, checkOutput, readData, STANDARD_STREAM } from './files.js';
import { addOptionFlags, readOptionFlags } from './flags.js';
import { formatCsv, formatJson } from './predictions.js';

interface PredictFlags {
  readonly proba?: boolean;
  readonly out?: string;
  readonly json?: boolean;
}

const EXAMPLES = `
Examples:
  treefit predict income.treefit people.csv
  treefit predict income.treefit people.csv --proba --out predictions.csv
  cat people.csv | treefit predict income.treefit - --json`;

export function addPredictCommand(program: Command): void {
  const command = program
    .command('predict')
    .description('Print a prediction for each row, as CSV.')
    .argument('<model>', 'A saved model.')
    .option('--proba', 'Add the probability of each class.')
    .option('-o, --out <file>', 'Write to a file instead of standard output.')
    .option('--json', 'Write JSON instead of CSV.');
  addOptionFlags(command, ['threads']);
  addDataArgument(command);
  command.addHelpText('after', EXAMPLES).action(runPredict);
}

async function runPredict(modelPath: string, dataPath: string, flags: PredictFlags): Promise<void> {
  const { proba, json, out = STANDARD_STREAM } = flags;
  const options = checkRunOptions(readOptionFlags(flags, ['threads']));
  if (out !== STANDARD_STREAM) await checkOutput(out, [modelPath, dataPath]);
  const model = await loadModel(modelPath);
  if (proba && model.task === 'regression') {
    throw new TreefitError('WRONG_TASK', `--proba is for classification, and ${modelPath} is a regression model.`);
  }

  const table = await readData(dataPath, flags);
  const text = (json ? formatJson : formatCsv)({
    labels: await model.predictAsync(table, options),
    classes: (proba && model.classes) || [],
    probabilities: proba ? await model.predictProbaAsync(table, options) : [],
  });
  if (out === STANDARD_STREAM) await pipeline(text, process.stdout, { end: false });
  else await withoutInterruption(replaceFile(out, text));
}
