import type { Command } from 'commander';
import { TreefitError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import { OPTION_NAMES } from '../core/options-table.js';
import { fit, loadModel, saveModel } from '../index.js';
import { withoutInterruption } from './exit.js';
import { addDataArgument, checkOutput, readData, STANDARD_STREAM } from './files.js';
import { addOptionFlags, readOptionFlags, spellAsFlags } from './flags.js';
import { toJsonText } from './json-text.js';
import { formatSummary, summarise } from './summary.js';
import { clearProgress, printNotice, showProgress } from './terminal.js';

interface FitFlags {
  readonly out?: string;
  readonly json?: boolean;
  readonly warmStart?: string;
}

const EXAMPLES = `
Lists are separated by commas. --no-bootstrap and --no-oob-score turn those off.

Examples:
  treefit fit people.csv --target income --out income.treefit
  treefit fit houses.csv.gz --target price --ignore id,address --n-estimators 300 --out price.treefit
  treefit fit people.csv --target income --algorithm cart --max-depth 4 --json
  cat people.csv | treefit fit - --target income --class-weight balanced --out income.treefit`;

export function addFitCommand(program: Command): void {
  const command = program
    .command('fit')
    .description('Train a model and print its summary.')
    .option('-o, --out <file>', 'Where to save the model.')
    .option('--json', 'Print the summary as JSON.');
  addOptionFlags(command, OPTION_NAMES);
  addDataArgument(command);
  command.addHelpText('after', EXAMPLES).action(runFit);
}

async function runFit(dataPath: string, flags: FitFlags): Promise<void> {
  const { out, json, warmStart } = flags;
  // All that can fail without the data does so before the data is read.
  const earlier = warmStart === undefined ? undefined : await loadModel(warmStart);
  const options = checkOptions({
    ...readOptionFlags(flags, OPTION_NAMES),
    warmStart: earlier,
    onProgress: showProgress,
  });
  if (out === STANDARD_STREAM) throw new TreefitError('INVALID_OPTION', '--out needs a file: a model is not text.');
  if (out !== undefined) await checkOutput(out, [dataPath]);

  const table = await readData(dataPath, flags);
  const model = await fit(table, options);
  clearProgress();
  if (out !== undefined) await withoutInterruption(saveModel(model, out));

  for (const note of model.notes) printNotice('note', spellAsFlags(note));
  if (out === undefined) printNotice('note', 'The model was not saved. Add --out <file> to keep it.');
  const summary = summarise(model, table.rowCount, out ?? null);
  process.stdout.write(`${json ? toJsonText(summary) : formatSummary(summary)}\n`);
}
