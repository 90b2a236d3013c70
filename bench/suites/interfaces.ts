import { availableParallelism } from 'node:os';
import { Command } from 'commander';
import { listOf, oneOf, wholeNumber } from '../helpers/flags.js';
import { MACHINE, markdownTable } from '../helpers/format.js';
import { compareForms, writeCsv } from '../helpers/interfaces/forms.js';
import { timeNewProcess } from '../helpers/interfaces/new-process.js';
import { compareThreads, measureSerialShare } from '../helpers/interfaces/threads.js';
import { type Columns, generateSet } from '../helpers/sets.js';
import { withFolder } from '../helpers/temporary-folder.js';

type Row = Record<string, string>;

interface Flags {
  readonly tables: string[];
  readonly rows: number;
  readonly repeats: number;
  readonly seed: number;
  readonly against?: string;
}

const FEATURES = 28;
const SMALL_SIZES = [150, 1000, 20_000];

const generate = (rows: number, seed: number): Columns =>
  generateSet({ rows, features: FEATURES, classes: 2 }, seed).train;

async function measureSizes(
  sizes: number[],
  seed: number,
  measure: (columns: Columns) => Promise<Row | Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const size of sizes) {
    for (const row of [await measure(generate(size, seed))].flat())
      rows.push({ Rows: size.toLocaleString('en-US'), ...row });
  }
  return rows;
}

/** The order matters: records leave a large heap behind them, and many threads a large pool. */
const TABLES: Record<string, [title: string, measure: (flags: Flags, folder: string) => Promise<Row[]>]> = {
  start: [
    'The first calls of a new process',
    ({ repeats, seed, against }, folder) =>
      measureSizes(SMALL_SIZES, seed, (columns) => timeNewProcess(writeCsv(columns, folder), 2 * repeats + 1, against)),
  ],
  serial: [
    'The share of a fit outside the workers',
    ({ rows, seed }) => measureSizes([rows, 10 * rows], seed, measureSerialShare),
  ],
  forms: [
    'Each form of input, and its ratio to typed columns',
    ({ rows, repeats, seed }, folder) => compareForms(generate(rows, seed), folder, repeats),
  ],
  threads: [
    'More threads than cores, with the same bytes',
    ({ rows, repeats, seed }) => compareThreads(generate(rows, seed), 8 * availableParallelism(), repeats),
  ],
};
const NAMES = Object.keys(TABLES);

export const command = new Command()
  .description('Time what surrounds the kernels in training, with default options.')
  .option('--tables <list>', 'tables to print', listOf(oneOf(NAMES)), NAMES)
  .option('--rows <count>', 'rows of a large fit', wholeNumber(100), 100_000)
  .option('--repeats <count>', 'timed calls of each side', wholeNumber(1), 3)
  .option('--against <folder>', 'another release of the package, whose first calls are timed too')
  .option('--seed <number>', 'seed of the data', wholeNumber(0), 0);

export async function run(flags: Flags): Promise<void> {
  console.log(`${MACHINE}. ${FEATURES} features, two classes, and ${flags.rows} rows unless a table says otherwise.`);
  for (const name of flags.tables) {
    const [title, measure] = TABLES[name];
    console.log(`\n${title}:\n\n${markdownTable(await withFolder((folder) => measure(flags, folder)))}`);
  }
}
