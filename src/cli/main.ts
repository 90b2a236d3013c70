#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { handleEarlyEnds, reportFailure } from './exit.js';
import { addFitCommand } from './fit.js';
import { addPredictCommand } from './predict.js';

const EXAMPLES = `
Examples:
  treefit fit people.csv --target income --out income.treefit
  treefit predict income.treefit new-people.csv > predictions.csv
  treefit fit --help`;

const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const program = new Command('treefit')
  .description('Train decision trees and random forests on CSV files, and predict with them.')
  .version(manifest.version)
  .addHelpText('after', EXAMPLES)
  .exitOverride();
addFitCommand(program);
addPredictCommand(program);

handleEarlyEnds();
program.parseAsync().catch(reportFailure);
