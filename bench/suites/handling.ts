import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { min, range } from 'd3-array';
import { accuracy, fit, load, mae, mse, r2 } from 'treefit';
import { pythonFor } from '../helpers/drivers/environments.js';
import { type Process, startProcess, withProcesses } from '../helpers/drivers/process.js';
import { listOf, oneOf, wholeNumber } from '../helpers/flags.js';
import { formatRatio, formatSeconds, MACHINE, markdownTable } from '../helpers/format.js';
import { generate } from '../helpers/synthetic.js';
import { withFolder } from '../helpers/temporary-folder.js';
import { alternate, timed } from '../helpers/timing.js';

const FEATURES = 20;
const MODELS = {
  'forest-classes': { algorithm: 'random-forest', classes: 2, peers: ['scikit-learn'] },
  'forest-numbers': { algorithm: 'random-forest', classes: 0, peers: ['scikit-learn'] },
  boosting: { algorithm: 'gradient-boosting', classes: 2, peers: ['lightgbm', 'xgboost'] },
} as const;
const METRICS = { mse, mae, r2, accuracy };
const CASES = [...Object.keys(MODELS), 'metrics'];
const DRIVER = fileURLToPath(new URL('../helpers/handling/peers.py', import.meta.url));

interface Flags {
  readonly cases: (keyof typeof MODELS | 'metrics')[];
  readonly rows: number;
  readonly trees: number;
  readonly values: number;
  readonly repeats: number;
}

type Line = Record<string, string>;
type Timer = () => Promise<{ seconds: number }>;

export const command = new Command()
  .description(
    "Time `load`, a loaded model's `importances` and simple metrics, beside scikit-learn, LightGBM and XGBoost.",
  )
  .option('--cases <list>', 'only these', listOf(oneOf(CASES)), CASES)
  .option('--rows <count>', 'generated rows that the models learn from', wholeNumber(100), 5000)
  .option('--trees <count>', 'trees of a forest, and rounds of boosting', wholeNumber(1), 100)
  .option('--values <count>', 'pairs that a metric scores', wholeNumber(2), 1_000_000)
  .option('--repeats <count>', 'timed calls of each side', wholeNumber(1), 21);

/** `timers` are treefit's and then each peer's. */
async function compare(name: string, peers: readonly string[], timers: Timer[], repeats: number): Promise<Line> {
  const [own, ...others] = await alternate(timers, repeats, (time) => time());
  const fastest = min(others) as number;
  return {
    ...{ Call: name, treefit: formatSeconds(own), 'Fastest peer': peers[others.indexOf(fastest)] },
    ...{ 'Its time': formatSeconds(fastest), Ratio: formatRatio(fastest / own) },
  };
}

const timeCall = async (call: () => unknown): ReturnType<Timer> => (await timed(call))[1];

function writeColumns(path: string, columns: readonly ArrayLike<number>[]): void {
  writeFileSync(path, Buffer.concat(columns.map((cells) => new Uint8Array(Float64Array.from(cells).buffer))));
}

async function timeModel(name: keyof typeof MODELS, path: string, python: Process, flags: Flags): Promise<Line[]> {
  const { algorithm, classes, peers } = MODELS[name];
  const { rows, trees, repeats } = flags;
  const { columns, target } = generate({ rows, features: FEATURES, classes }, 0, 'train');
  writeColumns(path, [...Object.values(columns), target]);
  await python.ask('read', { path, rows });
  for (const peer of peers) await python.ask('fit', { peer, trees, hasClasses: classes > 0 });
  // Every side's regression forest tries the square root of the features, which keeps the fits short.
  const sampling = algorithm === 'random-forest' && ({ maxFeatures: 'sqrt' } as const);
  const bytes = (await fit(columns, { target, algorithm, nEstimators: trees, ...sampling })).toBytes();
  const calls: Record<string, Timer> = {
    load: () => timeCall(() => load(bytes)),
    importances() {
      const model = load(bytes);
      return timeCall(() => model.importances);
    },
  };
  const lines: Line[] = [];
  for (const [call, own] of Object.entries(calls)) {
    const timers = peers.map((peer) => () => python.ask<{ seconds: number }>(call, { peer }));
    lines.push(await compare(`${name}: ${call}`, peers, [own, ...timers], repeats));
  }
  return lines;
}

async function timeMetrics(path: string, python: Process, { values, repeats }: Flags): Promise<Line[]> {
  const lines: Line[] = [];
  for (const [metric, score] of Object.entries(METRICS)) {
    const shape = { rows: values, features: 1, classes: score === accuracy ? 2 : 0 };
    const [actual, predicted] = range(2).map((part) => generate(shape, 0, `${part}`).target);
    writeColumns(path, [actual, predicted]);
    await python.ask('read', { path, rows: values });
    const timers = [() => timeCall(() => score(actual, predicted)), () => python.ask<never>('score', { metric })];
    lines.push(await compare(metric, ['scikit-learn'], timers, repeats));
  }
  return lines;
}

export async function run(flags: Flags): Promise<void> {
  const lines: Line[] = [];
  for (const name of flags.cases) {
    const driver = [pythonFor(name === 'boosting' ? 'boosting' : 'scikit-learn'), DRIVER];
    const time = (path: string, python: Process) =>
      name === 'metrics' ? timeMetrics(path, python, flags) : timeModel(name, path, python, flags);
    await withFolder((folder) =>
      withProcesses([startProcess('peers', driver)], async ([python]) => {
        lines.push(...(await time(join(folder, 'columns'), python)));
      }),
    );
  }
  console.log(`${markdownTable(lines)}\n`);
  console.log("Times are medians, and a ratio is the peer's over treefit's. Models load from bytes in memory.");
  console.log(`Measured on ${MACHINE}.`);
}
