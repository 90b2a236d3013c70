import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { mean, median, range } from 'd3-array';
import { type Algorithm, accuracy, fit, r2 } from 'treefit';
import { pythonFor } from '../helpers/drivers/environments.js';
import { startProcess, withProcesses } from '../helpers/drivers/process.js';
import { listOf, oneOf } from '../helpers/flags.js';
import { formatRatio, formatScore, formatSeconds, MACHINE, markdownTable } from '../helpers/format.js';
import type { Columns } from '../helpers/losses/cases.js';
import { addFoldFlags, type FoldFlags } from '../helpers/losses/flags.js';
import { divide, FIFTHS, loadRows, writeRows } from '../helpers/losses/table.js';
import { withFolder } from '../helpers/temporary-folder.js';
import { timed } from '../helpers/timing.js';

/** In both tables, the targets are the last columns. */
const TABLES = { 'water-quality': { hasLabels: false }, yeast: { hasLabels: true } };
const TARGET_NAME = /^(taxon_|Class)/;
const TREE_PEERS = ['scikit-learn'];
/** `xgboost-vector` grows one tree a round for all the targets, where the others grow one for each. */
const PEERS = {
  cart: TREE_PEERS,
  'random-forest': TREE_PEERS,
  'extra-trees': TREE_PEERS,
  'gradient-boosting': ['lightgbm', 'xgboost', 'xgboost-vector'],
} satisfies Partial<Record<Algorithm, string[]>>;
const REPEATS = 3;
const DRIVER = fileURLToPath(new URL('../helpers/targets/peers.py', import.meta.url));

interface Flags extends FoldFlags {
  readonly tables: (keyof typeof TABLES)[];
  readonly algorithms: (keyof typeof PEERS)[];
}

interface Run {
  readonly fitSeconds: number;
  /** Of a model's first prediction, which lays its trees out, and of those after it. */
  readonly firstSeconds: number;
  readonly laterSeconds: number;
  readonly predictions: number[][];
}

export const command = new Command()
  .description('Score and time several targets, beside scikit-learn, LightGBM and XGBoost.')
  .option('--tables <list>', 'only these', listOf(oneOf(Object.keys(TABLES))), Object.keys(TABLES))
  .option('--algorithms <list>', 'only these', listOf(oneOf(Object.keys(PEERS))), Object.keys(PEERS));
addFoldFlags(command, 'trees of a forest, and rounds of boosting');

async function compare(table: keyof typeof TABLES, path: string, flags: Flags): Promise<Record<string, string>[]> {
  const { threads, trees } = flags;
  const { hasLabels } = TABLES[table];
  const targets = Object.keys((await loadRows({ file: table, options: {} }, 1)).columns).filter((name) =>
    TARGET_NAME.test(name),
  );
  const rows = await loadRows({ file: table, options: { targets } }, flags.scale);
  writeRows(path, rows);
  const score = (test: Columns, predictions: number[][]): number =>
    mean(targets, (name, place) =>
      (hasLabels ? accuracy : r2)(
        test[name],
        predictions.map((row) => row[place]),
      ),
    ) as number;

  async function runOwn(algorithm: Algorithm, train: Columns, test: Columns): Promise<Run> {
    // No peer makes an out-of-bag score unasked.
    const sizes = algorithm === 'cart' ? {} : { nEstimators: trees, oobScore: false };
    const [model, training] = await timed(() => fit(train, { targets, algorithm, threads, ...sizes }));
    const predict = () => timed(() => model.predictAsync(test, { threads }));
    const [predictions, first] = await predict();
    const later: number[] = [];
    while (later.length < REPEATS) later.push((await predict())[1].seconds);
    const seconds = {
      fitSeconds: training.seconds,
      firstSeconds: first.seconds,
      laterSeconds: median(later) as number,
    };
    return { ...seconds, predictions: predictions as number[][] };
  }

  const lines: Record<string, string>[] = [];
  for (const algorithm of flags.algorithms) {
    const sides = ['treefit', ...PEERS[algorithm]].map((name) => ({ name, runs: [] as Run[], scores: [] as number[] }));
    const python = pythonFor(PEERS[algorithm] === TREE_PEERS ? 'scikit-learn' : 'boosting');
    await withProcesses([startProcess('peers', [python, DRIVER])], async ([peers]) => {
      await peers.ask('load', { path, targetCount: targets.length, hasLabels });
      // A first run is not timed, since it loads each side's code and starts its threads.
      const [first, second] = divide(rows, 0);
      await runOwn(algorithm, first, second);
      for (const name of PEERS[algorithm]) await peers.ask('warm-up', { name, algorithm, threads });
      for (const fifth of range(Math.min(flags.folds, FIFTHS))) {
        const [train, test] = divide(rows, fifth);
        for (const { name, runs, scores } of sides) {
          const run = await (name === 'treefit'
            ? runOwn(algorithm, train, test)
            : peers.ask<Run>('run', { name, algorithm, trees, threads, fifth }));
          runs.push(run);
          scores.push(score(test, run.predictions));
        }
      }
    });
    for (const side of sides) {
      const describeTime = (key: Exclude<keyof Run, 'predictions'>): string => {
        const [own, seconds] = [sides[0], side].map(({ runs }) => median(runs, (run) => run[key]) as number);
        return formatSeconds(seconds) + (side === sides[0] ? '' : `, ${formatRatio(seconds / own)}`);
      };
      lines.push({
        ...{ Table: table, Algorithm: algorithm, Side: side.name, Score: formatScore(mean(side.scores) as number) },
        Training: describeTime('fitSeconds'),
        'First prediction': describeTime('firstSeconds'),
        'Later ones': describeTime('laterSeconds'),
      });
    }
  }
  return lines;
}

export async function run(flags: Flags): Promise<void> {
  const lines: Record<string, string>[] = [];
  for (const table of flags.tables)
    lines.push(...(await withFolder((folder) => compare(table, join(folder, 'rows.csv'), flags))));
  console.log(`${markdownTable(lines)}\n`);
  console.log(
    "A score is the targets' mean R2 or accuracy. Times are medians, and a ratio is a peer's over treefit's.",
  );
  console.log(`Measured on ${MACHINE}.`);
}
