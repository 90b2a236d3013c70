import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { pythonFor } from './drivers/environments.js';
import { launchTreefit, type Process, startProcess, withProcesses } from './drivers/process.js';
import { withSource } from './drivers/write-set.js';
import { listOf, oneOf, runCommand, wholeNumber } from './flags.js';
import { formatRatio, formatScore, formatSeconds, MACHINE, markdownTable } from './format.js';
import type { SetSource } from './peers/protocol.js';
import { SET_NAMES } from './sets.js';
import { alternate, type Timing } from './timing.js';

interface Flags {
  readonly sets: string[];
  readonly threads: number[];
  readonly rounds: number;
  readonly repeats: number;
  readonly seed: number;
}

type Cells = Record<string, string>;

const PEERS = ['lightgbm', 'xgboost'];
/** OpenMP's threads spin for a while after a call, and would take a core from the next side. */
const SETTLING_MILLISECONDS = 220;

const command = new Command('npm run bench:boosting --')
  .description('Time gradient boosting beside LightGBM and XGBoost, with the same settings.')
  .option('--sets <list>', 'sets of the suite', listOf(oneOf(SET_NAMES)), [...SET_NAMES])
  .option('--threads <list>', 'thread counts', listOf(wholeNumber(1)), [2])
  .option('--rounds <count>', 'rounds of boosting', wholeNumber(1), 100)
  .option('--repeats <count>', 'timed calls of each side', wholeNumber(1), 3)
  .option('--seed <number>', 'seed of the generated sets and the models', wholeNumber(0), 0);

async function timeSides(
  sides: Process[],
  repeats: number,
  request: string,
  values?: object,
): Promise<[number[], number[]]> {
  const scores: number[] = [];
  const times = await alternate(sides, repeats, async (side) => {
    await setTimeout(SETTLING_MILLISECONDS);
    const reply = await side.ask<Timing & { score: number }>(request, values);
    scores[sides.indexOf(side)] = reply.score;
    return reply;
  });
  return [times, scores];
}

function toCells(set: string, threads: number, times: number[], scores: number[] = []): Cells {
  const cells = ['treefit', ...PEERS].map((name, side) => [
    name,
    formatSeconds(times[side]) + (scores.length > 0 ? ` (${formatScore(scores[side])})` : ''),
  ]);
  const ratio = formatRatio(Math.min(...times.slice(1)) / times[0]);
  return { Set: set, Threads: `${threads}`, ...Object.fromEntries(cells), Ratio: ratio };
}

function compare(source: SetSource, { threads, rounds, repeats, seed }: Flags): Promise<[Cells, Cells][]> {
  const script = fileURLToPath(new URL('peers/boosters.py', import.meta.url));
  const started = [
    startProcess('treefit', launchTreefit(new URL('peers/treefit-driver.js', import.meta.url))),
    ...PEERS.map((peer) => startProcess(peer, [pythonFor('boosting'), script, peer])),
  ];
  return withProcesses(started, async (sides) => {
    const rows: [Cells, Cells][] = [];
    for (const side of sides) await side.ask('load', source);
    for (const count of threads) {
      const job = { algorithm: 'gradient-boosting', trees: rounds, threads: count, seed };
      for (const side of sides) await side.ask('fit', { ...job, trees: Math.min(rounds, 5) });
      const [training] = await timeSides(sides, repeats, 'fit', job);
      const [first] = await timeSides(sides.slice(0, 1), 1, 'predict');
      for (const side of sides) await side.ask('predict');
      const [prediction, scores] = await timeSides(sides, repeats, 'predict');
      const predicted = { ...toCells(source.name, count, prediction), 'First call': formatSeconds(first[0]) };
      rows.push([toCells(source.name, count, training, scores), predicted]);
      for (const cells of rows[rows.length - 1]) console.error(Object.values(cells).join(' | '));
    }
    return rows;
  });
}

await runCommand(command, async (flags: Flags) => {
  const rows: [Cells, Cells][] = [];
  for (const name of flags.sets)
    rows.push(...(await withSource(name, { seed: flags.seed }, (source) => compare(source, flags))));
  console.log(`## Training\n\n${markdownTable(rows.map(([training]) => training))}\n`);
  console.log(`## Prediction\n\n${markdownTable(rows.map(([, prediction]) => prediction))}\n`);
  console.log(`Medians, with held-out accuracy or R2 in brackets. A ratio is the faster peer's time over treefit's.`);
  console.log(`Measured on ${MACHINE}.`);
});
