import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { reportFailure } from './exit.js';
import { addExamples, Program } from './program.js';
import { clearProgress } from './progress.js';

/** A command's module gives it its arguments, flags, examples and action. */
type Entry = readonly [name: string, load: () => Promise<{ define(command: Command): void }>, summary: string];

const COMMANDS: readonly Entry[] = [
  ['fit', () => import('./commands/fit.js'), 'Train a model and print its summary.'],
  ['predict', () => import('./commands/predict.js'), 'Print a prediction for each row, as CSV.'],
  ['evaluate', () => import('./commands/evaluate.js'), 'Score a model on rows whose true values are known.'],
  ['show', () => import('./commands/show.js'), 'Print or draw a tree, or the path of a record through it.'],
  ['gains', () => import('./commands/gains.js'), 'Print what splitting by each column would gain.'],
  ['importance', () => import('./commands/importance.js'), "Rank a model's features."],
  ['cv', () => import('./commands/cv.js'), 'Estimate a score on new rows by cross-validation.'],
  ['tune', () => import('./commands/tune.js'), 'Search for the options that cross-validate best.'],
  ['select', () => import('./commands/select.js'), 'Find the features that a forest needs.'],
  ['prune', () => import('./commands/prune.js'), "Make a model's trees smaller, or list how they would shrink."],
  ['export', () => import('./commands/export.js'), 'Write a model as ONNX, for other languages and runtimes.'],
  ['explain', () => import('./commands/explain.js'), 'Print what each feature adds to each prediction, as CSV.'],
  ['report', () => import('./commands/report.js'), 'Write a page of scores, importances and effects, as HTML.'],
  ['chart', () => import('./commands/chart.js'), 'Draw importances, errors, curves and more as SVG.'],
  ['worker', () => import('./commands/worker.js'), 'Grow trees for other machines, from a queue in Redis.'],
];

async function dispatch(words: readonly string[]): Promise<void> {
  const manifest = createRequire(import.meta.url)('treefit/package.json');
  const program = new Program('treefit')
    .description('Train decision trees and forests on tables, look into them, and predict with them.')
    .version(manifest.version);
  addExamples(program, [
    'fit people.csv --target income --out income.treefit',
    'predict income.treefit new-people.csv > predictions.csv',
    'fit --help',
  ]);
  // Only the command that is named is loaded, since loading takes longer than a small job.
  const named = words[0] === 'help' ? words[1] : words[0];
  for (const [name, load, summary] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name === named) (await load()).define(command);
  }
  await program.parseAsync(words, { from: 'user' });
}

/** Gives the exit code. */
export function runCommand(words: readonly string[]): Promise<number> {
  return dispatch(words)
    .then(() => 0, reportFailure)
    .finally(clearProgress);
}
