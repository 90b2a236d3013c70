import type { Command } from 'commander';
import { showName } from '../../export/wording.js';
import { PRUNE_OPTIONS, type PruneOptions, prune, pruningPath } from '../../inspect/prune.js';
import { LABEL_OPTIONS } from '../../learn/rows/labelled-rows.js';
import type { Model } from '../../model/model.js';
import type { PruningPath } from '../../model/tree/weakest-links.js';
import { READ_OPTIONS } from '../../read/read-options.js';
import { loadModel } from '../../store/node-files.js';
import { describeSize, measureSize } from '../describe-model.js';
import { blocking } from '../exit.js';
import { addFlags, extendList, type Flags, readFlags, refuseFlags } from '../flags.js';
import { READ_NAMES, READING, withData } from '../input.js';
import { countColumn, figureColumn, formatFacts, formatTable } from '../layout.js';
import { openModelOutput } from '../output.js';
import { printResult } from '../print.js';
import { addExamples } from '../program.js';
import { registerFlag } from '../spell-flags.js';

interface PruneFlags extends Flags {
  readonly validation?: string;
  readonly nodes?: readonly string[];
}

const ALPHA_DIGITS = 4;

export function define(command: Command): void {
  command
    .argument('<model>', 'A saved model.')
    .option('-o, --out <file>', 'Where to save the pruned model.')
    .option('--json', 'Print the sizes, or the path, as JSON.')
    .option('--validation <data>', 'Reduced-error pruning: a file of held-out rows, or - for standard input.')
    .option('--nodes <ids>', 'The nodes to make leaves of, as treefit show --node-ids numbers them.', extendList);
  for (const name of ['validation', 'nodes']) registerFlag(name);
  addFlags(command, PRUNE_OPTIONS);
  addFlags(command, READ_OPTIONS, READING);
  addExamples(
    command.action(run),
    [
      'prune tree.treefit',
      'prune tree.treefit --ccp-alpha 0.01 --out small.treefit',
      'prune tree.treefit --validation held-out.csv --out small.treefit',
      'prune tree.treefit --nodes 3,8 --out small.treefit',
    ],
    'Without --ccp-alpha, --validation or --nodes, it lists the tree that each --ccp-alpha would leave.',
  );
}

async function run(modelPath: string, flags: PruneFlags): Promise<void> {
  const { validation, out } = flags;
  if (validation === undefined)
    refuseFlags(flags, [...Object.keys(LABEL_OPTIONS), ...READ_NAMES], 'needs --validation');
  const nodes = flags.nodes?.map((id) => (/^\d+$/.test(id) ? Number(id) : id));
  const options = readFlags<PruneOptions>({ ...flags, nodes, validation: undefined }, PRUNE_OPTIONS);
  const model = await loadModel(modelPath);
  if ((options.ccpAlpha ?? validation ?? nodes ?? out) === undefined) {
    const path = blocking(() => pruningPath(model, options));
    return printResult(flags, path, () => describePath(model, path, options));
  }

  const save = await openModelOutput(out, [modelPath, validation]);
  const cut = (more?: PruneOptions): Model => blocking(() => prune(model, { ...options, ...more }));
  const pruned =
    validation === undefined ? cut() : await withData(validation, flags, (table) => cut({ validation: table }));
  await save(pruned);
  const [before, after] = [model, pruned].map(measureSize);
  printResult(flags, { before, after, out: out ?? null }, () => [
    formatFacts([
      ['Before', describeSize(before)],
      ['After', describeSize(after)],
      ['Saved to', out !== undefined && showName(out)],
    ]),
  ]);
}

/** Upwards, so that the printed alpha makes the cut. */
function roundUp(alpha: number): number {
  const nearest = Number(alpha.toPrecision(ALPHA_DIGITS));
  const unit = 10 ** (Math.floor(Math.log10(alpha)) - ALPHA_DIGITS + 1);
  return nearest >= alpha ? nearest : Number((nearest + unit).toPrecision(ALPHA_DIGITS));
}

function describePath(
  { trees }: Model,
  { alphas, impurities, leaves }: PruningPath,
  { tree = 0 }: PruneOptions,
): string[][] {
  // An alpha makes every cut up to it, so the last of equal ones counts. But 0 makes none.
  const steps = new Map(alphas.map((alpha, step) => [roundUp(alpha), step])).set(0, 0);
  const at = (list: number[]): number[] => Array.from(steps.values(), (step) => list[step]);
  const table = formatTable([
    { title: '--ccp-alpha', cells: Array.from(steps.keys(), String) },
    countColumn('Leaves', at(leaves)),
    figureColumn('Impurity', at(impurities)),
  ]);
  return [table, trees.length > 1 ? [`Tree ${tree}, one of the ${trees.length} that the model combines.`] : []];
}
