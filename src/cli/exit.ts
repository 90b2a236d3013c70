import { CommanderError } from 'commander';
import { type ErrorCode, TreefitError } from '../core/errors.js';
import { spellAsFlags } from './flags.js';
import { clearProgress, printNotice } from './terminal.js';

const EXIT = { failure: 1, usage: 2, data: 3, file: 4, model: 5, limit: 6, interrupted: 130, terminated: 143 } as const;

const EXIT_BY_ERROR: Readonly<Record<ErrorCode, number>> = {
  INVALID_OPTION: EXIT.usage,
  AMBIGUOUS_TASK: EXIT.usage,
  WRONG_TASK: EXIT.usage,
  INVALID_DATA: EXIT.data,
  MISSING_COLUMN: EXIT.data,
  MISSING_TARGET: EXIT.data,
  UNKNOWN_CATEGORY: EXIT.data,
  INVALID_FILE: EXIT.data,
  FILE_ACCESS: EXIT.file,
  INVALID_MODEL: EXIT.model,
  UNSUPPORTED_VERSION: EXIT.model,
  LIMIT_EXCEEDED: EXIT.limit,
  WORKER_FAILED: EXIT.failure,
};

const stopper = new AbortController();
/** Aborted by Ctrl-C. Work that feeds a file must heed it, since the file is waited for. */
export const interruption: AbortSignal = stopper.signal;

let pendingWrite: Promise<unknown> = Promise.resolve();

/** Makes Ctrl-C or a kill wait for a file that is being written, which would otherwise leave its temporary copy behind. */
export function withoutInterruption(write: Promise<void>): Promise<void> {
  const terminate = (): Promise<void> => stop(EXIT.terminated);
  process.once('SIGTERM', terminate);
  pendingWrite = Promise.allSettled([write]).then(() => process.off('SIGTERM', terminate));
  return write;
}

async function stop(exitCode: number): Promise<void> {
  stopper.abort();
  await pendingWrite;
  clearProgress();
  process.exit(exitCode);
}

export function handleEarlyEnds(): void {
  // Only once, so that a second Ctrl-C ends the process whatever it is waiting for.
  process.once('SIGINT', () => stop(EXIT.interrupted));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has all that it wants.
    if (error.code !== 'EPIPE') reportFailure(new TreefitError('FILE_ACCESS', `Cannot print: ${error.message}.`));
    process.exit();
  });
  // Notes that nobody reads are no reason to lose a model.
  process.stderr.on('error', () => {});
}

export function reportFailure(error: unknown): void {
  if (interruption.aborted) return;
  if (error instanceof CommanderError) {
    // Commander has printed its own message, or the help that was asked for.
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  } else if (error instanceof TreefitError) {
    printNotice('error', spellAsFlags(error.message));
    process.exitCode = EXIT_BY_ERROR[error.code];
  } else {
    printNotice('error', `treefit failed unexpectedly: ${error}`);
    process.exitCode = EXIT.failure;
  }
}
