import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { max, mean, median, min, range } from 'd3-array';
import { fit, predictSurvival } from 'treefit';
import { pythonFor } from '../helpers/drivers/environments.js';
import { type Process, startProcess, withProcesses } from '../helpers/drivers/process.js';
import { listOf, oneOf } from '../helpers/flags.js';
import { formatRatio, formatScore, formatSeconds, MACHINE, markdownTable } from '../helpers/format.js';
import { CASES, type Case, type Columns } from '../helpers/losses/cases.js';
import { addFoldFlags, type FoldFlags } from '../helpers/losses/flags.js';
import { divide, FIFTHS, loadRows, writeRows } from '../helpers/losses/table.js';
import { withFolder } from '../helpers/temporary-folder.js';
import { timed } from '../helpers/timing.js';

interface Flags extends FoldFlags {
  readonly cases: string[];
}

interface Run {
  readonly fitSeconds: number;
  readonly predictSeconds: number;
  readonly predictions: ArrayLike<number>;
}

/** ranger predicts nothing but whole curves, so treefit's forests give curves too, at as many times as they can. */
const CURVE_TIMES = 1000;
const pathOf = (helper: string): string => fileURLToPath(new URL(`../helpers/losses/${helper}`, import.meta.url));
const isForest = ({ peers }: Case): boolean => peers.includes('ranger');

export const command = new Command()
  .description('Score and time claims, ranking and survival, beside LightGBM, XGBoost and ranger.')
  .option('--cases <list>', 'only these', listOf(oneOf(Object.keys(CASES))), Object.keys(CASES));
addFoldFlags(command, 'of the forests; at a scale of 10, ranger takes 200 MB for each');

async function runOwn(task: Case, train: Columns, test: Columns, { threads, trees }: Flags): Promise<Run> {
  const options = { ...task.options, threads, ...(isForest(task) && { nEstimators: trees }) };
  const latest = max(train[options.target as string] as Float64Array) as number;
  const times = range(CURVE_TIMES).map((step) => (latest * (step + 1)) / CURVE_TIMES);
  const [model, training] = await timed(() => fit(train, options));
  const [predictions, prediction] = await timed(async () => {
    if (isForest(task)) await predictSurvival(model, test, { times, threads });
    return model.predictAsync(test, { threads });
  });
  return { fitSeconds: training.seconds, predictSeconds: prediction.seconds, predictions: predictions as Float64Array };
}

function startPeers(task: Case, path: string, { trees, threads }: Flags): Process {
  if (!isForest(task)) return startProcess('peers', [pythonFor('boosting'), pathOf('peers.py')]);
  const { target, event } = task.options;
  return startProcess('ranger', ['Rscript', pathOf('ranger.R'), ...[path, target, event, trees, threads].map(String)]);
}

async function compare(name: string, path: string, flags: Flags): Promise<Record<string, string>> {
  const task = CASES[name];
  const rows = await loadRows(task, flags.scale);
  writeRows(path, rows);
  const sides = ['treefit', ...task.peers].map((side) => ({ side, runs: [] as Run[], scores: [] as number[] }));
  await withProcesses([startPeers(task, path, flags)], async ([peers]) => {
    if (!isForest(task)) await peers.ask('load', { path, options: task.options });
    for (const fifth of range(Math.min(flags.folds, FIFTHS))) {
      const [train, test] = divide(rows, fifth);
      // A peer goes first, so that treefit does not run while the peer's process starts.
      for (const { side, runs, scores } of sides.toReversed()) {
        const run = await (side === 'treefit'
          ? runOwn(task, train, test, flags)
          : peers.ask<Run>('run', { name: side, threads: flags.threads, fifth }));
        runs.push(run);
        scores.push(task.score(test, run.predictions));
      }
    }
  });
  const describeTime = (key: 'fitSeconds' | 'predictSeconds'): string => {
    const [own, ...others] = sides.map(({ runs }) => median(runs, (run) => run[key]) as number);
    return `${formatSeconds(own)}, ${formatRatio((min(others) as number) / own)}`;
  };
  return {
    ...{ Case: name, Metric: task.metric, treefit: '', lightgbm: '', xgboost: '', ranger: '' },
    ...Object.fromEntries(sides.map(({ side, scores }) => [side, formatScore(mean(scores) as number)])),
    Training: describeTime('fitSeconds'),
    Prediction: describeTime('predictSeconds'),
  };
}

export async function run(flags: Flags): Promise<void> {
  const rows: Record<string, string>[] = [];
  for (const name of flags.cases)
    rows.push(await withFolder((folder) => compare(name, join(folder, 'rows.csv'), flags)));
  console.log(`${markdownTable(rows)}\n`);
  console.log(
    `Scores are means over the folds, and times are medians. A ratio is the faster peer's time over treefit's.`,
  );
  console.log(`Measured on ${MACHINE}.`);
}
