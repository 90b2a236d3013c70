import type { Command } from 'commander';
import { listOnnxColumns, ONNX_OPTIONS, type OnnxOptions, toOnnx } from '../../export/onnx/to-onnx.js';
import { showName } from '../../export/wording.js';
import { requireState } from '../../model/model.js';
import { loadModel } from '../../store/node-files.js';
import { blocking } from '../exit.js';
import { addFlags, type Flags, readFlags } from '../flags.js';
import { formatFacts } from '../layout.js';
import { openBytesOutput } from '../output.js';
import { printResult } from '../print.js';
import { addExamples } from '../program.js';

export function define(command: Command): void {
  command
    .argument('<model>', 'A saved model.')
    .requiredOption('-o, --out <file>', 'Where to save the ONNX file.')
    .option('--json', 'Print the columns of its inputs as JSON.');
  addFlags(command, ONNX_OPTIONS);
  addExamples(command.action(run), [
    'export income.treefit --out income.onnx',
    'export income.treefit --out income.onnx --input-type float32',
  ]);
}

async function run(modelPath: string, flags: Flags & { readonly out: string }): Promise<void> {
  const { out } = flags;
  const { inputType = 'float64' } = readFlags<OnnxOptions>(flags, ONNX_OPTIONS);
  const save = await openBytesOutput(out, [modelPath]);
  const model = await loadModel(modelPath);
  await save(blocking(() => toOnnx(model, { inputType })));
  const { numbers, categories } = listOnnxColumns(requireState(model, 'export'));
  const list = (names: string[]): string | false => names.length > 0 && names.map(showName).join(', ');
  printResult(flags, { inputType, numbers, categories, classes: model.classes, out }, () => [
    formatFacts([
      [`Input numbers (${inputType})`, list(numbers)],
      ['Input categories (string)', list(categories)],
      ['Output probabilities', list(model.classes.map(String))],
      ['Saved to', showName(out)],
    ]),
  ]);
}
