import type { Command } from 'commander';
import { wholeNumber } from '../flags.js';
import { FIFTHS } from './table.js';

export interface FoldFlags {
  readonly threads: number;
  readonly folds: number;
  readonly scale: number;
  readonly trees: number;
}

/** The flags of a suite that holds out fifths of the tasks' tables. `trees` says what its `--trees` counts. */
export function addFoldFlags(command: Command, trees: string): Command {
  return command
    .option('--threads <count>', 'threads of every side', wholeNumber(1), 2)
    .option('--folds <count>', 'how many of the fifths are held out in turn', wholeNumber(1), FIFTHS)
    .option('--scale <count>', 'generate tables this many times the size of the real ones', wholeNumber(1), 1)
    .option('--trees <count>', trees, wholeNumber(1), 100);
}
